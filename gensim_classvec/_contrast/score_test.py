"""Do the tested columns explain a word's uses, beyond what is held equal?"""

from functools import cached_property

import numpy as np

from .regression import LEAST_KEPT, Fit, squares, sums
from .tails import cosine_moments, cumulants, tail


class ScoreTest:
    """A cluster's score is the sum of a ⊗ y over its cells, where a is the tested part of the design.

    By chance the scores are independent with mean 0, so their products with each other add up to about 0.
    """

    def __init__(self, fit: Fit) -> None:
        """The fit must have something to test."""
        self._fit, layout, a, y = fit, fit.layout, fit.layout.basis, fit.y
        self._leverages = np.maximum(np.bincount(layout.cluster, squares(a)), 1e-12)

        # Each score is taken as the product of a direction in the design and one among the uses. For a cluster of one
        # cell, or for two classes, that is exact. Otherwise the first is the score's own, in a fixed projection.
        usual = sums(layout.cluster, a, layout.roots)
        directions = usual if len(usual) == len(a) else sums(layout.cluster, a, y.sum(axis=1))
        directions = directions / np.sqrt(np.maximum(squares(directions), 1e-60))[:, None]
        is_reversed = np.einsum("ij,ij->i", directions, usual) < -1e-4  # a matched set's `usual` is only rounding
        self._directions = directions * np.where(is_reversed, -1, 1)[:, None]
        among_uses = sums(layout.cluster, y, np.einsum("ij,ij->i", a, self._directions[layout.cluster]))
        scales = np.sqrt(np.bincount(layout.cluster, layout.weights) / self._leverages)
        self._residuals = among_uses * scales[:, None].astype(np.float32)

    @cached_property
    def _cosines(self) -> np.ndarray:
        return cosine_moments(self._residuals)

    @property
    def dimensions(self) -> float:
        """In how many directions the clusters' mean uses vary, in effect."""
        return 1 / max(float(self._cosines[0]), 1 / self._residuals.shape[1])

    def _score_squares(self, y: np.ndarray) -> np.ndarray:
        layout = self._fit.layout
        return np.sum([squares(sums(layout.cluster, y, column)) for column in layout.basis.T], axis=0)

    def p(self, drift: np.ndarray | None = None) -> float:
        """The chance of so large an effect, if the true one were no larger than the effect `drift`."""
        fit, layout, a = self._fit, self._fit.layout, self._fit.layout.basis
        if len(layout.clusters) < 2:
            return 1.0
        score_squares = self._score_squares(fit.y)
        effect = squares(fit.effects).sum()
        kept = np.maximum(layout.kept_share(a, layout.held), LEAST_KEPT)
        expected = (score_squares / kept).sum()
        variance, third = cumulants(self._directions * np.sqrt(score_squares / kept)[:, None], self._cosines)
        if not variance:
            return 1.0
        if drift is not None and drift.any():  # as for a noncentral chi-square
            allowance = squares(drift).sum()
            expected += max(allowance - (self._score_squares(a @ drift) / kept).sum(), 0)
            products = np.einsum("ij,ij->i", fit.y - fit.residuals, fit.residuals)
            along = (np.bincount(layout.cluster, products) ** 2 / kept).sum() / max(effect, 1e-30)
            variance += 4 * allowance * along
            third += 24 * allowance * along**2

        # The bound is Cauchy and Schwarz's. It is reached where the tested columns explain everything.
        highest = a.shape[1] * (score_squares / self._leverages).sum()
        p = tail(effect - expected, variance, third, -expected, highest - expected)
        least = max(layout.design.smallest_p(layout.cells), 1e-300)  # the labels as they are count among all deals
        return float(least + (1 - least) * p)
