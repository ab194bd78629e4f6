"""One word's uses, regressed on the design. Nothing here knows where their vectors came from.

The manual's page on the method has the equations, and `tests/contrast_reference.py` has them as plain code.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import loops
from .design import Design, Question, numbered

CORRELATION = 0.3  # that the weights assume between uses in one group, which therefore counts for about three at most
LEAST_KEPT = 0.02  # a cluster whose residual keeps less of its noise is fitted by a column of its own, in effect


def sums(ids: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each id, the weighted sum of the rows that have it."""
    return loops.sums(ids, np.ascontiguousarray(rows, np.float32), np.ascontiguousarray(weights, float), ids.max() + 1)


def squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows).astype(float)


class Estimate(NamedTuple):
    """A mean use, or a difference of them, with everything else held equal. The arrays have a row for each cluster."""

    value: np.ndarray
    clusters: np.ndarray  # the design's
    errors: np.ndarray  # each one's part in the value's error
    shares: np.ndarray  # each one's part in the value's variance, were all uses equally noisy
    kept: np.ndarray  # the share of each one's noise that the fit leaves in its residual
    alone: np.ndarray  # whether it has no other to be compared with, as where it is the whole of a class
    unseen: float  # the expected squared error of those

    @property
    def noise(self) -> float:
        """The expected squared length of its error."""
        return float(np.vdot(self.errors, self.errors)) + self.unseen

    @property
    def square(self) -> float:
        """Its squared length, less what its error adds to that."""
        return float(self.value @ self.value) - self.noise

    @property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom, which for two classes are Welch's. A cluster that is alone gives none."""
        squares = self.shares**2 / self.kept.clip(LEAST_KEPT)
        return float(self.shares.sum() * self.shares[~self.alone].sum() / squares.sum())


def weighted_sum(estimates: Sequence[Estimate], weights: Sequence[float]) -> Estimate:
    """Of estimates from different uses, which may be in the same clusters."""
    pairs = list(zip(estimates, weights, strict=True))
    clusters, places = np.unique(np.concatenate([each.clusters for each in estimates]), return_inverse=True)
    return Estimate(
        np.sum([weight * each.value for each, weight in pairs], axis=0),
        clusters,
        sums(places, np.vstack([weight * each.errors for each, weight in pairs]), np.ones(len(places))),
        np.bincount(places, np.concatenate([weight**2 * each.shares for each, weight in pairs])),
        np.bincount(places, np.concatenate([each.kept for each in estimates])) / np.bincount(places),
        np.bincount(places, np.concatenate([each.alone for each in estimates])) > 0,
        sum(weight**2 * each.unseen for each, weight in pairs),
    )


class Layout:
    """The weighted design of some uses, each of which is in one of `cells`. Arrays have a row for each cell."""

    def __init__(self, design: Design, cells: np.ndarray, question: Question) -> None:
        self.design, self.question = design, question
        self.cells, self.cell = np.unique(cells, return_inverse=True)
        self.classes, self.label = np.unique(design.label[self.cells], return_inverse=True)
        self.clusters, self.cluster = np.unique(design.cluster[self.cells], return_inverse=True)
        self.stratum, self.kind = numbered(design.stratum[self.cells]), design.kind[self.cells]
        # A unit is a group's part in one class, at one level.
        self.unit = numbered(design.group[self.cells] * (design.kind.max() + 1) + self.kind)
        self.uses = np.bincount(self.cell)
        self.weights = self.uses / (1 + CORRELATION * (np.bincount(self.unit, self.uses)[self.unit] - 1))
        self.roots = np.sqrt(self.weights)

        self._tested, held = design.columns(self.cells, self.weights, question)
        self.held = np.zeros((len(self.cells), 0))
        self.held = self._decomposed(held)[0]
        self.basis, self._singular_values, self._directions = self._decomposed(self._tested)

    def partialled(self, columns: np.ndarray) -> np.ndarray:
        """Weighted, and less what the strata and the controls explain."""
        roots = self.roots[:, None].astype(columns.dtype)
        held = self.held.astype(columns.dtype)
        shares = self.weights / np.bincount(self.stratum, self.weights)[self.stratum]
        if self.stratum.any():
            means = sums(self.stratum, columns, shares)[self.stratum]
        else:
            means = shares.astype(columns.dtype) @ columns
        columns = (columns - means) * roots
        return columns - held @ (held.T @ columns) if held.size else columns

    def _decomposed(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The singular value decomposition of what is left of these columns, without what is only rounding."""
        if not columns.size:
            return columns, np.zeros(0), np.zeros((0, 0))
        left = self.partialled(columns)
        eigenvalues, directions = np.linalg.eigh(left.T @ left)
        kept = eigenvalues > 1e-9 * self.weights.sum()
        values = np.sqrt(eigenvalues[kept])
        directions = directions[:, kept]
        return left @ directions / values, values, directions

    def kept_share(self, columns: np.ndarray, fitted: np.ndarray) -> np.ndarray:
        """Fitting the strata and the orthonormal `fitted` takes a part of each cluster's sum over these columns."""
        taken = np.zeros(len(self.clusters))
        if fitted.size:
            for column in columns.T:
                taken += squares(sums(self.cluster, fitted, column))
        # A part is a cluster's cells in one stratum.
        part = numbered(self.cluster * (self.stratum.max() + 1) + self.stratum) if self.stratum.any() else self.cluster
        cell = np.empty(part.max() + 1, np.int64)
        cell[part] = np.arange(len(part))
        stratum_weights = np.bincount(self.stratum, self.weights)[self.stratum[cell]]
        taken += np.bincount(self.cluster[cell], squares(sums(part, columns, self.roots)) / stratum_weights)
        return 1 - taken / np.maximum(np.bincount(self.cluster, squares(columns)), 1e-12)

    @property
    def comparing_clusters(self) -> int:
        """Those that bear on the tested columns. A spanning group that uses the word in only one class does not."""
        return int((np.bincount(self.cluster, squares(self.basis)) > 1e-9).sum())

    @cached_property
    def class_uses(self) -> np.ndarray:
        return np.bincount(self.label, self.uses)

    @cached_property
    def _points(self) -> np.ndarray:
        """Where each class lies in the tested columns, from their mean."""
        shares = self.weights / np.bincount(self.label, self.weights)[self.label]
        in_class = (self.label == np.arange(len(self.classes))[:, None]) * shares
        return (in_class - self.weights / self.weights.sum()) @ self._tested

    @cached_property
    def comparable(self) -> np.ndarray:
        """For each two classes, whether the design can tell their difference."""
        unknown = self._points - self._points @ self._directions @ self._directions.T
        return (pairwise_squares(unknown) < 1e-6) & ~np.eye(len(unknown), dtype=bool) & bool(self.basis.size)

    @cached_property
    def coefficients(self) -> np.ndarray:
        """Classes x cells: a class's mean is this row, times the root of the weights, times the cells' means."""
        effects = self._points @ self._directions / self._singular_values
        return self.roots / self.weights.sum() + effects @ self.basis.T


def pairwise_squares(rows: np.ndarray) -> np.ndarray:
    """The squared distance between each two rows."""
    lengths = squares(rows)
    return lengths[:, None] + lengths - 2 * rows @ rows.T


class Fit:
    """`x` has a row for each use of the layout."""

    def __init__(self, layout: Layout, x: np.ndarray) -> None:
        self.layout, self._x = layout, x
        self._cell_means = sums(layout.cell, x, 1 / layout.uses[layout.cell])
        self.y = layout.partialled(self._cell_means)
        self.effects = layout.basis.T.astype(np.float32) @ self.y

    @cached_property
    def residuals(self) -> np.ndarray:
        return self.y - self.layout.basis.astype(np.float32) @ self.effects

    @cached_property
    def means(self) -> np.ndarray:
        """A row for each of the layout's classes."""
        return (self.layout.coefficients * self.layout.roots).astype(np.float32) @ self._cell_means

    def estimate(self, weights: dict[int, float]) -> Estimate:
        """A weighted sum of the means of the layout's classes, with cluster-robust errors."""
        layout = self.layout
        classes = list(weights)
        factors = np.array(list(weights.values()))
        column = factors @ layout.coefficients[classes]
        kept = layout.kept_share(column[:, None], np.hstack([layout.held, layout.basis]))
        alone = kept < LEAST_KEPT
        inflation = np.where(alone, 0, kept.clip(LEAST_KEPT) ** -0.5)
        errors = sums(layout.cluster, self.residuals, column * inflation[layout.cluster])
        unseen = 0.0
        if alone.any():  # its uses' own spread is all that is known of its error
            unseen = float((column**2 * layout.weights * self._errors_within_cells())[alone[layout.cluster]].sum())
        value = factors.astype(np.float32) @ self.means[classes]
        return Estimate(value, layout.clusters, errors, np.bincount(layout.cluster, column**2), kept, alone, unseen)

    def _errors_within_cells(self) -> np.ndarray:
        """The squared error of each cell's mean, if its uses are independent. A single use may be all error."""
        uses = self.layout.uses
        mean_squares = np.bincount(self.layout.cell, squares(self._x)) / uses
        return np.where(uses > 1, (mean_squares - squares(self._cell_means)) / np.maximum(uses - 1, 1), mean_squares)
