"""How far a use's context reaches. A class with longer rows is read as if they were as short as the others'.

A context of five words differs from one of fifty even where the language is the same.
"""

import numpy as np

from .design import Design
from .text import Spans, StudyText

PERCENTILES = (np.arange(100) + 0.5) / 100
FEWEST_TOKENS = 1000  # of a class that may shorten the others. A stray label on a few short rows should not


def _scales(sizes: np.ndarray, kinds: np.ndarray, may_shorten: np.ndarray) -> np.ndarray:
    """For each row, the shortest class's length at the row's percentile of its own class, over its own class's."""
    lengths, percentile = {}, np.zeros(len(sizes), np.int64)
    for kind in np.unique(kinds).tolist():
        rows = np.flatnonzero(kinds == kind)
        rows = rows[np.argsort(sizes[rows], kind="stable")]
        ends = sizes[rows].cumsum()  # percentiles are of the tokens, since a long row has more uses
        lengths[kind] = sizes[rows][np.searchsorted(ends, PERCENTILES * ends[-1])]
        percentile[rows] = len(PERCENTILES) * (ends - sizes[rows] / 2) / ends[-1]
    scales = np.ones(len(sizes))
    if limits := [lengths[kind] for kind in lengths if may_shorten[kind]]:
        shortest = np.min(limits, axis=0)
        for kind, length in lengths.items():
            scales[kinds == kind] = np.minimum(shortest / length, 1)[percentile[kinds == kind]]
    return scales


class Reach:
    def __init__(self, text: StudyText, design: Design, sizes: np.ndarray) -> None:
        """Row r has `sizes[r]` tokens that are not repeats."""
        self._offsets, self.scales = text.offsets, np.ones(len(sizes))
        rows = np.flatnonzero(design.cell >= 0)
        rows = rows[np.argsort(design.within[design.cell[rows]], kind="stable")]
        cells = design.cell[rows]
        may_shorten = np.bincount(design.kind[cells], sizes[rows]) >= FEWEST_TOKENS
        for stratum in np.split(rows, np.flatnonzero(np.diff(design.within[cells])) + 1):
            self.scales[stratum] = _scales(sizes[stratum], design.kind[design.cell[stratum]], may_shorten)
        self.kept = float(np.average(self.scales[rows], weights=sizes[rows]))  # of a row's length, on average

    def edges(self, spans: Spans) -> tuple[np.ndarray, np.ndarray]:
        """Where each use's context may start, and where it must stop. A use keeps its relative place in its row."""
        scales = self.scales[spans.rows]
        before = (spans.starts - self._offsets[spans.rows] + 0.5) * scales
        after = (self._offsets[spans.rows + 1] - spans.stops + 0.5) * scales
        return spans.starts - before.astype(np.int64), spans.stops + after.astype(np.int64)

    def lengths(self, spans: Spans) -> np.ndarray:
        """How long each use's row is taken to be."""
        return np.ceil((self._offsets[spans.rows + 1] - self._offsets[spans.rows]) * self.scales[spans.rows]).astype(
            int
        )
