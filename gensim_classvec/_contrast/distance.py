"""The cosine distance between two classes' mean uses of a word, with its interval."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, stdtrit

from .regression import Estimate, Fit, weighted_sum
from .results import Distance

LEVEL = 0.95
RIDGE = 0.02  # is added to a squared mean: a word such as "the" has a mean near zero, with no direction to compare
UNKNOWN = Distance(np.nan, np.nan, np.nan)
GREATEST = 2.0
COVARIANCE_SHARE = 0.5  # on planted words, all of it made intervals a little narrow, and none of it a little wide


def t_quantile(freedom: float) -> float:
    """For an interval at the usual level. With less than one degree of freedom, nothing is known of the error."""
    return float(stdtrit(freedom, (1 + LEVEL) / 2)) if freedom > 1 - 1e-6 else np.inf


def chance_quantile(probability: float, dimensions: float) -> float:
    """Of a squared error in so many dimensions, over its mean."""
    return float(chdtri(dimensions, 1 - probability) / dimensions)


def _as_distance(ratio: float) -> float:
    """From |a - b|² / |m|², where a and b have one length and m is midway, to 1 - cos(a, b)."""
    return GREATEST if np.isinf(ratio) else GREATEST * max(ratio, 0) / (4 + max(ratio, 0))


def _errors_along(estimate: Estimate) -> np.ndarray:
    """Each cluster's part in its error, in the direction of its value."""
    return estimate.errors @ estimate.value / max(float(np.linalg.norm(estimate.value)), 1e-15)


def _stretch(difference: Estimate, middle: Estimate) -> float:
    """The part of a squared difference that is only one of length, which a cosine ignores."""
    product = float(difference.value @ middle.value - np.vdot(difference.errors, middle.errors))
    mean = middle.square + difference.square / 4
    first = max(mean + product, 0) + RIDGE
    second = max(mean - product, 0) + RIDGE
    return (first**0.5 - second**0.5) ** 2


@dataclass(frozen=True)
class Gap:
    """The difference between two mean uses, and the point midway."""

    difference: Estimate
    middle: Estimate
    shared: np.ndarray  # the part of the difference that is drift
    stretch: float
    dimensions: float  # of the noise

    @classmethod
    def between(cls, fit: Fit, a: int, b: int, shared: np.ndarray, dimensions: float) -> "Gap":
        """Two of the layout's classes. `shared` has a row for each of those."""
        difference = fit.estimate({a: 1, b: -1})
        middle = fit.estimate({a: 0.5, b: 0.5})
        return cls(difference, middle, shared[a] - shared[b], _stretch(difference, middle), dimensions)

    def change_to(self, other: "Gap") -> "Gap":
        """The difference between two gaps, which come from different uses."""
        difference = weighted_sum([other.difference, self.difference], [1, -1])
        middle = weighted_sum([other.middle, self.middle], [0.5, 0.5])
        return Gap(difference, middle, other.shared - self.shared, 0, self.dimensions)

    @property
    def _square(self) -> float:
        return self.difference.square - self.stretch - float(self.shared @ self.shared)

    @property
    def _scale(self) -> float:
        return max(self.middle.square - self.stretch / 4, 0) + RIDGE

    @property
    def _chance_variance(self) -> float:
        """Of the squared difference, where it is only drift. The noise that is taken from it is itself an estimate."""
        of_noise = 2 * self.difference.noise**2 / self.dimensions * (1 + 1 / max(self.difference.freedom, 1))
        along = _errors_along(self.difference)
        return of_noise + 4 * float(self.shared @ self.shared) * float(along @ along)

    def by_chance(self, deviations: float) -> float:
        """The distance that lies so many standard deviations above nothing."""
        return _as_distance(deviations * self._chance_variance**0.5 / self._scale)

    def distance(self, pairs: int = 1) -> Distance:
        """If this is the widest of several pairs, what the widest gains by chance is taken from it."""
        widest, usual = (chance_quantile(0.5 ** (1 / count), self.dimensions) for count in (pairs, 1))
        gain = (widest - usual) * (self._chance_variance * self.dimensions / 2) ** 0.5
        square = self._square
        ratios = (square - gain) / self._scale, self._limits(square - gain)[0], self._limits(max(square, 0))[1]
        return Distance(*map(_as_distance, ratios))

    def _limits(self, square: float) -> tuple[float, float]:
        """Fieller's: the ratios r for which (square - r * scale)² is at most t² times its variance, were r true.

        That variance is `_chance_variance` + r * `slope` + r² * `scale_variance`.
        """
        t, scale = t_quantile(self.difference.freedom), self._scale
        if np.isinf(t):
            return 0, np.inf
        square, middle_square = max(square, 0), scale - RIDGE
        of_difference = _errors_along(self.difference)
        of_middle = _errors_along(self.middle)
        covariance = 4 * (square * middle_square) ** 0.5 * float(of_difference @ of_middle)
        slope = max(4 * scale * float(of_difference @ of_difference) - 2 * COVARIANCE_SHARE * covariance, 0)
        scale_variance = 4 * middle_square * float(of_middle @ of_middle) + 2 * self.middle.noise**2 / self.dimensions
        # The inequality is a r² - b r + c <= 0.
        a = scale**2 - t**2 * scale_variance
        b = 2 * square * scale + t**2 * slope
        c = square**2 - t**2 * self._chance_variance
        root = max(b * b - 4 * a * c, 0) ** 0.5
        return 2 * c / (b + root) if c > 0 else 0, (b + root) / (2 * a) if a > 0 else np.inf
