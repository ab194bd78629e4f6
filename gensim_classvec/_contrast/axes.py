"""A word's place between two lists of words."""

from collections.abc import Hashable

import numpy as np

from .._support.values import Word
from .._support.vectors import unit
from .analysis import MOST_USES, Analysis
from .distance import t_quantile
from .drift import by_level
from .regression import Fit
from .results import Axis, Score
from .score_test import ScoreTest
from .terms import TermFinder
from .text import Spans

UNKNOWN = Score(np.nan, np.nan, np.nan)


def _score(fit: Fit, at: int) -> Score:
    mean = fit.estimate({at: 1})
    value, t = float(mean.value[0]), t_quantile(mean.freedom)
    half = t * mean.noise**0.5 if np.isfinite(t) else np.inf
    return Score(value, max(value - half, min(value, -1)), min(value + half, max(value, 1)))


class Poles:
    """The line from one list of words to another. A use's score is its cosine with that line."""

    def __init__(self, analysis: Analysis, first: list[Word], second: list[Word]) -> None:
        self._analysis = analysis
        self._first = first
        self._second = second
        finder = TermFinder(analysis.text)
        ends = [unit(analysis.uses.of_words(finder.units(terms)).mean(axis=0)) for terms in (first, second)]
        if np.allclose(ends[0], ends[1], atol=1e-5):
            raise ValueError("the two ends of the axis are the same")
        self.direction = unit(ends[0] - ends[1])[:, None]
        self._shared = self._by_class(analysis.drift.cells, analysis.drift.x @ self.direction)

    def _by_class(self, cells: np.ndarray, scores: np.ndarray) -> dict[Hashable, Score]:
        """Each class has a mean of its own, even where the classes are ranges of a number."""
        design = self._analysis.design
        names = [(label, level) for level in design.levels for label in design.classes] or design.classes
        found = dict.fromkeys(names, UNKNOWN)
        for level, (uses, layout) in by_level(design, cells).items():
            fit = Fit(layout, scores[uses])
            for at in np.flatnonzero(layout.comparable.any(axis=1) | (len(layout.classes) == 1)).tolist():
                found[names[level * len(design.classes) + layout.classes[at]]] = _score(fit, at)
        return found

    def place(self, word: Word, spans: Spans) -> Axis:
        """By the study's own regression, of the scores in place of the vectors."""
        analysis = self._analysis
        p = 1.0
        scores = np.zeros((0, 1), np.float32)
        spans, x = analysis.read(spans)
        if len(x):
            layout = analysis.layout(spans)
            shared = analysis.drift.shown_by(Fit(layout, x))
            scores = (x - shared[layout.kind[layout.cell]]) @ self.direction
            p = ScoreTest(Fit(layout, scores)).p() if layout.basis.size else 1.0
        by_class = self._by_class(analysis.compared.cells(spans), scores)
        return Axis(p, by_class, dict(self._shared), word, self._first, self._second)

    def of_each(self, spans: Spans) -> np.ndarray:
        """Each use's score, less the drift as in `place`. It is NaN where the use has no context."""
        analysis = self._analysis
        scores = np.full(len(spans.rows), np.nan)
        sample, x = analysis.read(spans)
        if not len(x):
            return scores
        shared = analysis.drift.shown_by(Fit(analysis.layout(sample), x))
        for at, part in enumerate(spans.batches(MOST_USES)):
            x = analysis.uses.at(part)
            kinds = analysis.design.kind[analysis.compared.cells(part)]
            found = np.where(x.any(axis=1), (x - shared[kinds]) @ self.direction[:, 0], np.nan)
            scores[at * MOST_USES : (at + 1) * MOST_USES] = found
        return scores
