"""A word's place between two lists of words."""

from typing import Any

import numpy as np

from .._support.vectors import unit
from .analysis import Analysis
from .distance import margin
from .regression import Fit
from .results import Score
from .text import Spans


def placed(analysis: Analysis, spans: Spans, first: list[Any], second: list[Any]) -> tuple[float, list[Score]]:
    """The p-value, and each class's score: the same regression, of each use's cosine with the axis."""
    ends = [unit(analysis.uses.of_words(words).mean(axis=0)) for words in (first, second)]
    if np.allclose(ends[0], ends[1], atol=1e-5):
        raise ValueError("the two ends of the axis are the same")
    (spans, x), scores = analysis.read(spans), [Score(np.nan, np.nan, np.nan)] * len(analysis.design.classes)
    if not len(x):
        return 1.0, scores
    fit = Fit(analysis.layout(spans), x @ unit(ends[0] - ends[1])[:, None])
    known = fit.layout.comparable().any(axis=1) | (len(fit.layout.classes) == 1)
    for at in np.flatnonzero(known).tolist():
        mean = fit.mean(at)
        value, half = float(mean.value[0]), margin(float(np.square(mean.errors).sum()), mean.groups)
        scores[fit.layout.classes[at]] = Score(
            value, max(value - half, min(value, -1)), min(value + half, max(value, 1))
        )
    return fit.p(), scores
