"""The difference between the classes that all words share. That much is style or subject, and no word's own."""

import numpy as np

from .design import Design, Question
from .regression import Fit, Layout, sums
from .score_test import ScoreTest

REAL_P = 0.01  # drift that chance could give is not taken out, since that would only cost every word's test its power


def by_level(design: Design, cells: np.ndarray) -> dict[int, tuple[np.ndarray, Layout]]:
    """For each level of `by`, which of these uses are at it, and their classes' layout. Without `by` there is one."""
    levels, found = design.level[cells], {}
    for level in np.unique(levels).tolist():
        uses = np.flatnonzero(levels == level)
        found[level] = uses, Layout(design, cells[uses], Question.CLASSES)
    return found


def _departures(fit: Fit) -> np.ndarray:
    """Each class's mean less the mean of them all, shortened by what noise adds to its length."""
    count, rows = len(fit.layout.classes), []
    for at in range(count):
        departure = fit.estimate({other: (other == at) - 1 / count for other in range(count)})
        real_share = max(departure.square, 0) / max(departure.value @ departure.value, 1e-30)
        rows.append(departure.value * real_share**0.5)
    return np.array(rows)


class Drift:
    def __init__(self, design: Design, cells: np.ndarray, x: np.ndarray) -> None:
        """`x` is a sample of the uses of all words."""
        self.cells = cells
        self.x = x
        classes = len(design.classes)
        self.by_kind = np.zeros((max(len(design.levels), 1) * classes, x.shape[1]), np.float32)
        for level, (uses, layout) in by_level(design, cells).items():
            fit = Fit(layout, x[uses])
            if layout.basis.size and ScoreTest(fit).p() <= REAL_P:
                self.by_kind[level * classes + layout.classes] = _departures(fit)

    def through(self, layout: Layout, columns: np.ndarray) -> np.ndarray:
        """What these columns of a regression would give for a word that had the drift and nothing else."""
        weights = sums(layout.kind, columns, layout.roots)
        return weights.T @ self.by_kind[: len(weights)]

    def shown_by(self, fit: Fit) -> np.ndarray:
        """For each kind, the part of the drift that a word shows: from none of it to all, by least squares.

        To take all of it from every word would move a word that is the same in all classes the other way.
        """
        layout = fit.layout
        if not layout.basis.size:
            return 0 * self.by_kind
        effects = self.through(layout, layout.basis)
        part = np.vdot(fit.effects, effects) / max(np.vdot(effects, effects), 1e-30)
        centre = np.bincount(layout.kind, layout.weights, len(self.by_kind)) @ self.by_kind / layout.weights.sum()
        return (np.clip(part, 0, 1) * (self.by_kind - centre)).astype(np.float32)
