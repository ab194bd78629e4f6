"""A text, a design and a way to read uses: together they measure any set of uses."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from .design import Design, Question
from .distance import UNKNOWN, Gap
from .drift import Drift, by_level
from .pairs import Choice, widest_change, widest_pair
from .reach import Reach
from .regression import Layout
from .results import Distance
from .text import Spans, StudyText
from .uses import Uses
from .word_fit import WordFit

MOST_USES = 20_000  # of one word. Beyond that, a sample tells as much


class Measure(NamedTuple):
    p: float
    distance: Distance
    pair: tuple[int, int] | None = None  # of the design's classes
    levels: tuple[int, int] | None = None  # of `by`, between which the pair's gap changes most
    by_level: dict[int, Distance] | None = None  # the pair's distance at each


def evenly(count: int, most: int) -> np.ndarray:
    """The rows of a study are in random order, so evenly spaced uses are a fair sample."""
    return np.arange(count) if count <= most else np.arange(most) * count // most


class ComparedText:
    """The part of a text that a design compares."""

    def __init__(self, text: StudyText, design: Design, sizes: np.ndarray) -> None:
        """Row r has `sizes[r]` tokens that are not repeats."""
        self.text, self.design, self._sizes = text, design, sizes
        self.reach = Reach(text, design, sizes)

    def only(self, spans: Spans) -> Spans:
        return spans.take(self.design.cell[spans.rows] >= 0)

    def of_unit(self, unit: int) -> Spans:
        return self.only(self.text.spans(self.text.by_unit[unit], self.text.lengths[unit]))

    def cells(self, spans: Spans) -> np.ndarray:
        return self.design.cell[spans.rows]

    def labels(self, spans: Spans) -> np.ndarray:
        return self.design.label[self.cells(spans)]

    def groups(self, spans: Spans) -> np.ndarray:
        return self.design.group[self.cells(spans)]

    def counts(self, spans: Spans) -> np.ndarray:
        return np.bincount(self.labels(spans), minlength=len(self.design.classes))

    def sample(self, spans: Spans, most: int = MOST_USES) -> Spans:
        """A class that has few uses keeps them all."""
        if len(spans.rows) <= most:
            return spans
        kinds = self.design.kind[self.cells(spans)]
        parts = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]
        return spans.take(np.sort(np.concatenate([part[evenly(len(part), -(-most // len(parts)))] for part in parts])))

    def usual(self, most: int) -> Spans:
        """A sample of all the uses of all words, as large in each class at each level."""
        kinds = np.unique(self.design.kind)
        sizes = self._sizes
        starts = []
        kind_of_row = np.append(self.design.kind, -1)[self.design.cell]
        for rows in (np.flatnonzero(kind_of_row == kind) for kind in kinds):
            ends = sizes[rows].cumsum()
            tokens = evenly(ends[-1], -(-most // len(kinds)))
            places = np.searchsorted(ends, tokens, side="right")
            for row, place in zip(rows[places].tolist(), (tokens - ends[places]).tolist(), strict=True):
                lo, hi = self.text.offsets[row : row + 2].tolist()
                starts.append(
                    hi + place if sizes[row] == hi - lo else lo + np.flatnonzero(self.text.words[lo:hi] >= 0)[place]
                )
        return self.text.spans(np.sort(starts))


def _chosen_distance(gap: Gap, choice: Choice) -> Distance:
    distance = gap.distance(choice.among)
    return distance if choice.trusted else distance._replace(low=0.0)


class Analysis:
    def __init__(self, compared: ComparedText, uses: Uses, usual: Spans) -> None:
        self.compared, self.design, self.text = compared, compared.design, compared.text
        self.uses, self._usual = uses, usual

    @cached_property
    def drift(self) -> Drift:
        spans, x = self.read(self._usual, len(self._usual.rows))
        if not len(x):
            raise ValueError("no word has another beside it in its row, so there are no contexts to compare")
        return Drift(self.design, self.compared.cells(spans), x)

    def read(self, spans: Spans, most: int = MOST_USES) -> tuple[Spans, np.ndarray]:
        """Those of the uses that have a context, and their vectors."""
        spans = self.compared.sample(spans, most)
        x = self.uses.at(spans) if len(spans.rows) else np.zeros((0, 1), np.float32)
        known = np.flatnonzero(x.any(axis=1))
        return (spans, x) if len(known) == len(x) else (spans.take(known), x[known])

    def layout(self, spans: Spans, question: Question | None = None) -> Layout:
        """By default, for the study's own question."""
        return Layout(self.design, self.compared.cells(spans), question or self.design.question)

    def class_fit(self, spans: Spans) -> WordFit | None:
        """With a mean for each class, even where the classes are ranges of a number."""
        spans, x = self.read(spans)
        return WordFit(self.layout(spans, Question.CLASSES), x, self.drift) if len(x) else None

    def measure(self, spans: Spans) -> Measure:
        spans, x = self.read(spans)
        if not len(x) or not (layout := self.layout(spans)).basis.size:
            return Measure(1.0, UNKNOWN)
        if self.design.spanning_groups > 1 and layout.comparing_clusters < 2:  # one author's habit is no finding
            return Measure(1.0, UNKNOWN)
        word = WordFit(layout, x, self.drift)
        if layout.question is Question.CHANGE:
            return self._measure_change(word, x)
        if (choice := widest_pair(word)) is None:
            return Measure(1.0, UNKNOWN)
        first, second = layout.classes[list(choice.places)].tolist()
        if (gap := word.gap(first, second)) is None:
            return Measure(1.0, UNKNOWN)
        return Measure(word.p(), _chosen_distance(gap, choice), (first, second))

    def _measure_change(self, word: WordFit, x: np.ndarray) -> Measure:
        parts = by_level(self.design, word.layout.cells[word.layout.cell])
        fits = [WordFit(layout, x[uses], self.drift) for uses, layout in parts.values()]
        if (choice := widest_change(fits, word.test.dimensions)) is None:
            return Measure(1.0, UNKNOWN)
        earlier, later, first, second = choice.places
        gaps = {level: gap for level, fit in zip(parts, fits, strict=True) if (gap := fit.gap(first, second))}
        levels = list(parts)[earlier], list(parts)[later]
        change = _chosen_distance(gaps[levels[0]].change_to(gaps[levels[1]]), choice)
        distances = {level: gap.distance() for level, gap in gaps.items()}
        return Measure(word.p(), change, (first, second), levels, distances)
