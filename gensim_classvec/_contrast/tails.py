"""P-values from a statistic's first three cumulants, which needs no shuffles."""

import numpy as np
from scipy.special import betainc

SAMPLED = 256  # clusters whose products are taken one by one. More would cost time, and change p by little


def tail(statistic: float, variance: float, third: float, highest: float) -> float:
    """The chance of so high a value, under the beta distribution that has mean 0, these cumulants and this upper end.

    In one dimension that is the t-test. As the upper end recedes, it becomes a shifted chi-square.
    """
    deviation = variance**0.5
    skew = max(third / deviation**3, 0)
    room = max(highest / deviation, skew + 2)  # in standard deviations. With less, there may be no such distribution
    odds = (skew * room**2 + 2 * room) / (2 * room - skew)
    total = room**2 / odds - 1
    mean = odds / (1 + odds)  # of the distance from the upper end, as a share of the whole range
    place = mean * (1 - statistic / (room * deviation))
    return float(betainc(total * mean, total * (1 - mean), np.clip(place, 0, 1)))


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
    own, spread = np.einsum("ij,ij->i", rows, rows), rows.T @ rows
    triangles = np.vdot(spread @ spread, spread) - 3 * np.vdot((rows.T * own) @ rows, spread) + 2 * (own**3).sum()
    return np.array([np.vdot(spread, spread) - own @ own, triangles, cubes])


def cosine_moments(z: np.ndarray) -> np.ndarray:
    """Over different rows, weighted by their lengths: the means of cos², of a triangle's three cosines, and of cos³."""
    lengths = np.sqrt(np.einsum("ij,ij->i", z, z))
    if not lengths.any():
        return np.zeros(3)
    z, lengths = z / lengths.max(), (lengths / lengths.max())[:, None].astype(float)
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
