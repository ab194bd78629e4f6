"""A text, a design and a way to read uses: together they measure any set of uses."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import distance
from .design import Design
from .distance import UNKNOWN, Distance, Drift
from .regression import Fit, Layout
from .text import Spans, StudyText
from .uses import Uses

MOST_USES = 20_000  # of one word. Beyond that, a sample tells as much


class Measure(NamedTuple):
    p: float
    distance: Distance
    pair: tuple[int, int] | None  # of the design's classes


def evenly(count: int, most: int) -> np.ndarray:
    """The rows of a study are in random order, so evenly spaced uses are a fair sample."""
    return np.arange(count) if count <= most else np.arange(most) * count // most


class Compared:
    """The part of a text that a design compares."""

    def __init__(self, text: StudyText, design: Design) -> None:
        self.text, self.design = text, design

    def only(self, spans: Spans) -> Spans:
        return spans.take(self.design.cell[spans.rows] >= 0)

    def of_unit(self, unit: int) -> Spans:
        return self.only(self.text.spans(self.text.by_unit[unit], self.text.lengths[unit]))

    def labels(self, spans: Spans) -> np.ndarray:
        return self.design.label[self.design.cell[spans.rows]]

    def groups(self, spans: Spans) -> np.ndarray:
        return self.design.group[self.design.cell[spans.rows]]

    def counts(self, spans: Spans) -> np.ndarray:
        return np.bincount(self.labels(spans), minlength=len(self.design.classes))

    def sample(self, spans: Spans, most: int = MOST_USES) -> Spans:
        """A class that has few uses keeps them all."""
        if len(spans.rows) <= most:
            return spans
        labels = self.labels(spans)
        parts = [np.flatnonzero(labels == label) for label in np.unique(labels)]
        return spans.take(np.sort(np.concatenate([own[evenly(len(own), -(-most // len(parts)))] for own in parts])))

    def usual(self, sizes: np.ndarray, most: int) -> Spans:
        """A sample of all the uses of all words, as large in each class. Row r has `sizes[r]` tokens of its own."""
        label, starts = np.append(self.design.label, -1)[self.design.cell], []
        for rows in (np.flatnonzero(label == at) for at in np.unique(self.design.label)):
            ends = sizes[rows].cumsum()
            tokens = evenly(ends[-1], max(most // len(self.design.classes), 50))
            places = np.searchsorted(ends, tokens, side="right")
            for row, place in zip(rows[places].tolist(), (tokens - ends[places]).tolist(), strict=True):
                lo, hi = self.text.offsets[row : row + 2].tolist()
                starts.append(
                    hi + place if sizes[row] == hi - lo else lo + np.flatnonzero(self.text.words[lo:hi] >= 0)[place]
                )
        return self.text.spans(np.sort(starts))


class Analysis:
    def __init__(self, compared: Compared, uses: Uses, usual: Spans) -> None:
        self.compared, self.design, self.text, self.uses, self._usual = (
            compared,
            compared.design,
            compared.text,
            uses,
            usual,
        )

    @cached_property
    def drift(self) -> Drift:
        spans, x = self.read(self._usual, len(self._usual.rows))
        if not len(x):
            raise ValueError("no word has another beside it in its row, so there are no contexts to compare")
        return Drift(self.design, self.design.cell[spans.rows], x)

    def read(self, spans: Spans, most: int = MOST_USES) -> tuple[Spans, np.ndarray]:
        """Those of the uses that have a context, and their vectors."""
        spans = self.compared.sample(spans, most)
        x = self.uses.at(spans) if len(spans.rows) else np.zeros((0, 1), np.float32)
        return (spans, x) if (known := x.any(axis=1)).all() else (spans.take(known), x[known])

    def layout(self, spans: Spans, by_class: bool = False) -> Layout:
        return Layout(self.design, self.design.cell[spans.rows], by_class)

    def measure(self, spans: Spans) -> Measure:
        spans, x = self.read(spans)
        if not len(x) or (pair := distance.farthest(fit := Fit(self.layout(spans), x))) is None:
            return Measure(1.0, UNKNOWN, None)
        a, b, choices = pair
        first, second = fit.layout.classes[[a, b]].tolist()
        return Measure(fit.p(), distance.between(fit, a, b, self.drift, choices), (first, second))
