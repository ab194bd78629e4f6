"""Which two classes a word's distance is reported for, and with `by`, at which two levels."""

from typing import NamedTuple

import numpy as np

from .design import Question
from .distance import LEVEL, chance_quantile
from .regression import Fit, pairwise_squares, squares
from .word_fit import WordFit

TRUSTED = 10  # uses on each side. Among many pairs of fewer, one shared phrase makes the widest


class Choice(NamedTuple):
    places: tuple[int, ...]  # in the arrays that it was chosen from
    among: int
    trusted: bool


def _surest(gaps: np.ndarray, noise: np.ndarray, uses: np.ndarray, allowed: np.ndarray, dimensions: float) -> Choice:
    """The squared gap that most exceeds what chance could give. `uses` are those of its smallest side."""
    trusted = allowed & (uses >= TRUSTED)
    candidates = trusted if trusted.any() else allowed
    count = int(candidates.sum())
    excess = gaps - noise * chance_quantile(1 - (1 - LEVEL) / 2 / count, dimensions)
    places = np.unravel_index(np.where(candidates, excess, -np.inf).argmax(), gaps.shape)
    return Choice(tuple(map(int, places)), count, bool(trusted.any()) or count == 1)


def _noise(fit: Fit) -> np.ndarray:
    """Roughly, the expected squared error of the difference between each two of the layout's classes."""
    return squares(fit.residuals).mean() * pairwise_squares(fit.layout.coefficients)


def widest_pair(word: WordFit) -> Choice | None:
    """Two of the layout's classes. Along a number they are the lowest and the highest range."""
    layout, allowed = word.layout, np.triu(word.layout.comparable)
    if not allowed.any():
        return None
    uses = np.minimum.outer(layout.class_uses, layout.class_uses)
    if layout.question is Question.TREND or allowed.sum() == 1:
        trusted = allowed & (uses >= TRUSTED)
        first, second = np.nonzero(trusted if trusted.any() else allowed)
        return Choice((int(first.min()), int(second.max())), 1, True)
    return _surest(word.squared_gaps(), _noise(word.fit), uses, allowed, word.test.dimensions)


def widest_change(words: list[WordFit], dimensions: float) -> Choice | None:
    """Two of these fits, each of one level, and the two of the design's classes whose gap differs most between them."""
    shape = len(words), len(words[0].layout.design.classes)
    means, shared = np.zeros((2, *shape, words[0].fit.y.shape[1]))
    noise, uses, allowed = (np.zeros((*shape, shape[1]), kind) for kind in (float, float, bool))
    for at, word in enumerate(words):
        classes, counts = word.layout.classes, word.layout.class_uses
        means[at, classes], shared[at, classes] = word.fit.means, word.shared_by_class
        noise[at][np.ix_(classes, classes)] = _noise(word.fit)
        uses[at][np.ix_(classes, classes)] = np.minimum.outer(counts, counts)
        allowed[at][np.ix_(classes, classes)] = np.triu(word.layout.comparable)

    first, second = np.triu_indices(len(words), 1)
    allowed = allowed[first] & allowed[second]
    if not allowed.any():
        return None
    pairs = zip(first, second, strict=True)
    gaps = np.array([pairwise_squares(means[a] - means[b]) - pairwise_squares(shared[a] - shared[b]) for a, b in pairs])
    choice = _surest(gaps, noise[first] + noise[second], np.minimum(uses[first], uses[second]), allowed, dimensions)
    levels, one_class, another = choice.places
    return choice._replace(places=(int(first[levels]), int(second[levels]), one_class, another))
