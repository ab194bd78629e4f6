"""P-values from a statistic's first three cumulants, which needs no shuffles and has no floor."""

from typing import Any

import numpy as np
from scipy.special import chdtrc

SAMPLED = 256  # groups whose products are taken one by one
LEAST_SKEW = 0.05


def tail(statistic: Any, variance: Any, third: Any) -> Any:
    """The chance of so high a value, for the shifted chi-square with mean 0 that has these cumulants."""
    variance = np.maximum(variance, 1e-60)
    freedom = 8 / np.maximum(third / variance**1.5, LEAST_SKEW) ** 2
    return chdtrc(freedom, np.maximum(freedom + statistic * np.sqrt(2 * freedom / variance), 0))


def _moments(rows: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """Of the products k of different rows: the sums of k_gh², of k_gh k_hi k_ig, and in the sample of k_gh³."""
    products = rows[sample] @ rows[sample].T
    np.fill_diagonal(products, 0)
    squared = products * products
    cubes = np.vdot(squared, products)
    if len(sample) == len(rows) <= 2 * rows.shape[1]:
        return np.array([squared.sum(), np.vdot(products @ products, products), cubes], float)
    rows = rows.astype(float)
    own, spread = np.einsum("ij,ij->i", rows, rows), rows.T @ rows
    triangles = np.vdot(spread @ spread, spread) - 3 * np.vdot((rows.T * own) @ rows, spread) + 2 * (own**3).sum()
    return np.array([np.vdot(spread, spread) - own @ own, triangles, cubes])


def quadratic_p(statistic: float, v: np.ndarray, z: np.ndarray) -> float:
    """For the sum, over different groups g and h, of (v_g . v_h) cos(z_g, z_h), where the labels tell nothing of z.

    Each group keeps the size of its own score, so a noisier class does not seem to differ. The cosines' moments are
    pooled over all groups, or a class of a few groups could never show more than those few signs can.
    """
    lengths = np.sqrt(np.einsum("ij,ij->i", z, z))
    if not lengths.any() or not v.any():
        return 1.0
    z, lengths = z / lengths.max(), (lengths / lengths.max())[:, None].astype(float)
    some, largest = np.arange(min(len(z), SAMPLED)), np.argsort(-np.einsum("ij,ij->i", v, v), kind="stable")[:SAMPLED]
    cosines = _moments(z, some) / np.maximum(_moments(lengths, some), 1e-30)
    pairs, triangles, cubes = _moments(v, largest) * cosines
    return float(tail(statistic, 2 * pairs, 8 * triangles + 4 * cubes)) if pairs > 1e-12 * np.vdot(v, v) ** 2 else 1.0
