"""One word's regression, beside the drift that all words share."""

from functools import cached_property

import numpy as np

from .distance import Gap
from .drift import Drift
from .regression import Fit, Layout, pairwise_squares
from .score_test import ScoreTest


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
