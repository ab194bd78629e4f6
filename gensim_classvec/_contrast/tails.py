"""P-values from a statistic's first three cumulants, which needs no shuffles."""

import numpy as np
from scipy.special import betainc

SAMPLED = 256  # clusters whose products are taken one by one. More would cost time, and change p by little


def _beta_tail(deviations: float, room: float, odds: float) -> float:
    """The upper end lies `room` standard deviations above the mean, which is `odds` times as far as the lower end."""
    total, mean = room**2 / odds - 1, odds / (1 + odds)
    if total <= 0:  # no distribution between those ends varies so much
        return 0.0
    return float(betainc(total * mean, total * (1 - mean), np.clip(mean * (1 - deviations / room), 0, 1)))


def tail(statistic: float, variance: float, third: float, lowest: float, highest: float) -> float:
    """The chance of so high a value, for a statistic with mean 0 that has these cumulants and these ends.

    It is the larger of two beta distributions' answers. One has both ends, and in one dimension is the t-test. The
    other has the upper end and the skew, which decides the far tail.
    """
    deviation = variance**0.5
    skew = max(third / deviation**3, 0)
    room = max(highest / deviation, skew + 2)  # with less, there may be no distribution of that skew
    by_skew = _beta_tail(statistic / deviation, room, (skew * room**2 + 2 * room) / (2 * room - skew))
    return max(by_skew, _beta_tail(statistic / deviation, room, room * deviation / -lowest))


def _moments(rows: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Of the products k of different rows: the sums of k_gh², of k_gh k_hi k_ig, and in the sample of k_gh³."""
    products = rows[sample] @ rows[sample].T
    np.fill_diagonal(products, 0)
    squared = products * products
    cubes = np.vdot(squared, products)
    if len(sample) == len(rows) <= 2 * rows.shape[1]:
        return np.array([squared.sum(), np.vdot(products @ products, products), cubes], float)
    # With many rows, the same sums come faster from the columns' products.
    rows = rows.astype(float)
    squares = np.einsum("ij,ij->i", rows, rows)
    spread = rows.T @ rows
    with_a_row_twice = 3 * np.vdot((rows.T * squares) @ rows, spread) - 2 * (squares**3).sum()
    triangles = np.vdot(spread @ spread, spread) - with_a_row_twice
    return np.array([np.vdot(spread, spread) - squares @ squares, triangles, cubes])


def cosine_moments(z: np.ndarray) -> np.ndarray:
    """Over different rows, weighted by their lengths: the means of cos², of a triangle's three cosines, and of cos³."""
    lengths = np.sqrt(np.einsum("ij,ij->i", z, z))
    if not lengths.any():
        return np.zeros(3)
    z = z / lengths.max()
    lengths = (lengths / lengths.max())[:, None].astype(float)
    sample = np.arange(min(len(z), SAMPLED))
    return _moments(z, sample) / np.maximum(_moments(lengths, sample), 1e-30)


def cumulants(v: np.ndarray, cosines: np.ndarray) -> tuple[float, float]:
    """The second and third of the sum, over different clusters g and h, of (v_g . v_h) cos(z_g, z_h), by chance.

    Each cluster keeps the size of its own score, so a noisier class does not seem to differ. The cosines' moments are
    pooled over all clusters, or a class of a few could never show more than those few signs can.
    """
    largest = np.argsort(-np.einsum("ij,ij->i", v, v), kind="stable")[:SAMPLED]
    pairs, triangles, cubes = _moments(v, largest) * cosines
    if pairs <= 1e-12 * np.vdot(v, v) ** 2:  # only rounding
        return 0, 0
    return 2 * pairs, 8 * triangles + 4 * cubes
