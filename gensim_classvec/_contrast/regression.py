"""One word's uses, regressed on the design. Nothing here knows where their vectors came from."""

from typing import NamedTuple

import numpy as np

from . import loops
from .design import Design
from .tails import quadratic_p

ALIKE = 0.3  # the correlation assumed between uses in one group, which therefore counts for about three at most
ALONE = 0.02  # a group whose residual keeps less than this share of its noise has nothing to be compared with


def sums(ids: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each id, the weighted sum of the rows that have it."""
    return loops.sums(ids, np.ascontiguousarray(rows, np.float32), np.ascontiguousarray(weights, float), ids.max() + 1)


def numbered(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows).astype(float)


class Mean(NamedTuple):
    """A class's mean use, with everything else held equal."""

    value: np.ndarray
    errors: np.ndarray  # a row for each group: its part in the value's error
    unseen: float  # the expected squared error that those lack, where a class has only one group
    groups: float  # how many independent ones it rests on, in effect

    def square(self) -> float:
        """Its squared length, less what its error adds to that."""
        return float(self.value @ self.value - np.vdot(self.errors, self.errors)) - self.unseen


class Layout:
    """The weighted design of some uses, each of which is in one of `cells`. Arrays have a row for each cell."""

    def __init__(self, design: Design, cells: np.ndarray, by_class: bool = False) -> None:
        """`by_class` takes the ranges of a number as classes."""
        self.design, (self.cells, self.cell) = design, np.unique(cells, return_inverse=True)
        self.classes, self.label = np.unique(design.label[self.cells], return_inverse=True)
        self.group, self.stratum = numbered(design.group[self.cells]), numbered(design.stratum[self.cells])
        self.unit = numbered(self.group * len(self.classes) + self.label)  # a group's part in one class
        self.n = np.bincount(self.cell)
        self.w = self.n / (1 + ALIKE * (np.bincount(self.unit, self.n)[self.unit] - 1))
        self.root, self.mass = np.sqrt(self.w), np.bincount(self.label, self.w)
        self._held = np.zeros((len(self.w), 0))
        self._held = self._axes(design.held(self.cells))[0]
        self.tested = design.dummies(self.cells) if by_class else design.tested(self.cells)
        self.basis, self.directions, self._sizes = self._axes(self.tested)
        # Where each class lies in the tested columns, from their mean.
        self.points = (self.label == np.arange(len(self.classes))[:, None]) @ (self.tested * self.w[:, None])
        self.points = self.points / self.mass[:, None] - self.w @ self.tested / self.w.sum()

    def partialled(self, columns: np.ndarray) -> np.ndarray:
        """Weighted, and less what the strata and the controls explain."""
        root, held = self.root[:, None].astype(columns.dtype), self._held.astype(columns.dtype)
        if self.stratum.any():
            means = sums(self.stratum, columns, self.w / np.bincount(self.stratum, self.w)[self.stratum])[self.stratum]
        else:
            means = (self.w / self.w.sum()).astype(columns.dtype) @ columns
        columns = (columns - means) * root
        return columns - held @ (held.T @ columns) if held.size else columns

    def _axes(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The singular value decomposition of what is left of these columns."""
        if not columns.size:
            return columns, np.zeros((0, 0)), np.zeros(0)
        left = self.partialled(columns)
        values, directions = np.linalg.eigh(left.T @ left)
        kept = values > 1e-9 * self.w.sum()
        return left @ directions[:, kept] / np.sqrt(values[kept]), directions[:, kept], np.sqrt(values[kept])

    def kept_share(self, columns: np.ndarray, fitted: np.ndarray) -> np.ndarray:
        """Fitting the strata and the orthonormal `fitted` takes a part of each group's sum over these columns away."""
        taken = sum(squares(sums(self.group, fitted, column)) for column in columns.T) if fitted.size else 0
        part = numbered(self.group * (self.stratum.max() + 1) + self.stratum) if self.stratum.any() else self.group
        cell = np.empty(part.max() + 1, np.int64)
        cell[part] = np.arange(len(part))
        by_part = squares(sums(part, columns, self.root)) / np.bincount(self.stratum, self.w)[self.stratum[cell]]
        taken = taken + np.bincount(self.group[cell], by_part)
        return 1 - taken / np.maximum(np.bincount(self.group, squares(columns)), 1e-12)

    @property
    def places(self) -> np.ndarray:
        """Each class's mean of the number, where there is one."""
        along = 0 if self.design.along is None else self.design.along[self.cells]
        return np.bincount(self.label, self.w * along) / self.mass

    def comparable(self) -> np.ndarray:
        """For each two classes, whether the design can tell their difference."""
        unknown = self.points - self.points @ self.directions @ self.directions.T
        own = squares(unknown)
        return (own[:, None] + own - 2 * unknown @ unknown.T < 1e-6) & ~np.eye(len(own), dtype=bool)

    def coefficients(self) -> np.ndarray:
        """Classes x cells: a class's mean is this row, times the root of the weights, times the cells' means."""
        return self.root / self.w.sum() + (self.points @ self.directions / self._sizes) @ self.basis.T


class Fit:
    """`x` has a row for each use of the layout."""

    def __init__(self, layout: Layout, x: np.ndarray) -> None:
        self.layout = layout
        self._x = sums(layout.cell, x, 1 / layout.n[layout.cell])
        self._noise = np.bincount(layout.cell, squares(x)) / layout.n  # the mean squared length of a cell's uses
        self._y = layout.partialled(self._x)
        basis = layout.basis.astype(np.float32)
        self._effects = basis.T @ self._y
        self._residuals = self._y - basis @ self._effects
        self._coefficients = layout.coefficients()
        self.values = (self._coefficients * layout.root).astype(np.float32) @ self._x

    def p(self) -> float:
        """Do the tested columns explain the uses, beyond what is held equal?"""
        layout, a = self.layout, self.layout.basis
        if not a.size or not layout.group.any():
            return 1.0
        # A group's score is the sum of a ⊗ y over its cells. Scores are independent, with mean 0 by chance.
        own = sum(squares(sums(layout.group, self._y, column)) for column in a.T)
        own = own / np.maximum(layout.kept_share(a, layout._held), ALONE)
        statistic = float(np.vdot(self._effects, self._effects)) - own.sum()
        # Each is taken as the product of a direction in the design and one among the uses, which it is for one cell.
        signs = np.cos(np.arange(self._y.shape[1], dtype=np.float32) ** 2)
        u = sums(layout.group, a, self._y @ signs) if len(own) < len(a) else sums(layout.group, a, layout.root)
        u *= np.where(np.einsum("ij,ij->i", u, sums(layout.group, a, layout.root)) < 0, -1, 1)[:, None]
        u = u / np.sqrt(np.maximum(squares(u), 1e-60))[:, None]
        reach = np.einsum("ij,ij->i", a, u[layout.group])
        z = sums(layout.group, self._y, reach)
        size = np.sqrt(np.maximum(np.bincount(layout.group, squares(a)), 1e-12) / np.bincount(layout.group, layout.w))
        p = quadratic_p(statistic, u * np.sqrt(own)[:, None], z / size[:, None].astype(np.float32))
        least = max(layout.design.smallest_p(layout.cells), 1e-300)  # the labels as they are count among all deals
        return float(least + (1 - least) * p)

    def noise(self) -> np.ndarray:
        """Roughly, the expected squared error of each class's mean."""
        layout = self.layout
        spread = np.bincount(layout.label, squares(self._residuals)) + 1
        return squares(self._coefficients) * spread / np.bincount(layout.label)

    def mean(self, at: int) -> Mean:
        """Of the layout's class `at`."""
        layout, column = self.layout, self._coefficients[at]
        kept = layout.kept_share(column[:, None], np.hstack([layout._held, layout.basis]))
        alone = kept < ALONE
        errors = sums(
            layout.group, self._residuals, column * np.where(alone, 0, kept.clip(ALONE) ** -0.5)[layout.group]
        )
        unseen = 0.0
        if alone.any():  # its uses' own spread is all that is known of its error
            within = np.where(layout.n > 1, (self._noise - squares(self._x)) / np.maximum(layout.n - 1, 1), self._noise)
            unseen = float((column**2 * layout.w * within)[alone[layout.group]].sum())
        shares = np.bincount(layout.group, column**2)
        groups = 1.0 if shares[alone].sum() > 0.1 * shares.sum() else shares.sum() ** 2 / (shares @ shares)
        return Mean(self.values[at], errors, unseen, groups)
