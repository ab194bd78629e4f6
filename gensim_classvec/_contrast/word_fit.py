"""One word's regression, beside the drift that all words share."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.special import ndtri

from .._support.values import Label
from .distance import LEVEL, Gap
from .drift import Drift
from .regression import Fit, Layout, pairwise_squares
from .results import Point, Trajectory
from .score_test import ScoreTest

# Chance gives about a normal distribution around 0, whose lower half is read as 0. These are its mean and its limit.
USUAL_DEVIATIONS = (2 * np.pi) ** -0.5
HIGH_DEVIATIONS = float(ndtri(LEVEL))


class WordFit:
    """The test and the distance ask one question: by how much is the word's squared difference above the drift's?"""

    def __init__(self, layout: Layout, x: np.ndarray, drift: Drift) -> None:
        self.layout = layout
        self.fit = Fit(layout, x)
        self._drift = drift

    @cached_property
    def test(self) -> ScoreTest:
        return ScoreTest(self.fit)

    def p(self) -> float:
        if not self.layout.basis.size:
            return 1.0
        return self.test.p(self._drift.through(self.layout, self.layout.basis))

    @cached_property
    def shared_by_class(self) -> np.ndarray:
        """The drift, as means of the layout's classes."""
        return self._drift.through(self.layout, self.layout.coefficients.T)

    def squared_gaps(self) -> np.ndarray:
        """Between each two of the layout's classes, with their noise."""
        return pairwise_squares(self.fit.means) - pairwise_squares(self.shared_by_class)

    def gap(self, first: int, second: int) -> Gap | None:
        """Between two of the design's classes, if the word's uses can compare them."""
        classes = self.layout.classes.tolist()
        if first not in classes or second not in classes:
            return None
        a, b = classes.index(first), classes.index(second)
        if not self.layout.comparable[a, b]:
            return None
        return Gap.between(self.fit, a, b, self.shared_by_class, self.test.dimensions)


def trajectory(word: WordFit | None, labels: list[Label]) -> Trajectory:
    """The word's distance from the first class in each later one."""
    points = Trajectory(Point(label, np.nan, np.nan, np.nan, np.nan) for label in labels)
    if word is None:
        return points
    classes, comparable = word.layout.classes, word.layout.comparable
    start = comparable.any(axis=1).argmax()
    first = int(classes[start])
    points[first] = Point(labels[first], 0.0, 0.0, 0.0, 0.0)
    for last, label in pairwise([first, *classes[comparable[start]].tolist()]):
        whole, step = word.gap(first, label), word.gap(last, label)
        assert whole and step
        chance = whole.by_chance(USUAL_DEVIATIONS), whole.by_chance(HIGH_DEVIATIONS)
        points[label] = Point(labels[label], whole.distance().distance, *chance, step.distance().distance)
    return points
