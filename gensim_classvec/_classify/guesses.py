"""Which unlabelled texts get a guessed label, and which guesses are sure enough to learn from."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import stats

from .features.texts import Tokenized, words_in
from .features.topics import TopicSpace

MOST_TEXTS, MOST_TOKENS = 10_000, 1_000_000  # more guessed labels cost time, and teach no more
MOST_COMPARED = 50_000  # unlabelled texts
FEWEST_COMPARED = 4  # labelled ones
RARE = 0.02  # the share of texts on the subject that may be passed over
LEAST_LIKENESS = 0.04


def pool(unlabelled: list[Tokenized], most: int = MOST_TEXTS) -> list[Tokenized]:
    """A random sample, since `fit` has shuffled them."""
    tokens = np.cumsum([len(text.words) for text in unlabelled[:most]])
    return unlabelled[: min(most, int(np.searchsorted(tokens, MOST_TOKENS)) + 1)]


class Guessable(NamedTuple):
    """The unlabelled texts that could be of the labelled ones' classes. A guess for any other teaches only noise."""

    texts: list[Tokenized]
    likeness: float  # 1 if they read like the labelled texts, and nearer 0 if their subject is only a related one


def _places(known: np.ndarray, unknown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each text lies on the line from the unlabelled texts' mean to the labelled ones'."""
    origin = unknown.mean(axis=0)
    mean_of_others = (known.sum(axis=0) - known) / (len(known) - 1)  # or a text would draw the line towards itself
    return (known * (mean_of_others - origin)).sum(axis=1), unknown @ (known.mean(axis=0) - origin)


def _likeness(known: np.ndarray, unknown: np.ndarray) -> float:
    """Of texts from one source, half would lie beyond the labelled texts' median."""
    known_places, places = _places(known, unknown)
    return min(2 * float((places >= np.median(known_places)).mean()), 1)


def guessable(labelled: list[Tokenized], unlabelled: list[Tokenized], space: TopicSpace) -> Guessable:
    if len(labelled) < FEWEST_COMPARED or not unlabelled:
        return Guessable(unlabelled, 1)
    unlabelled = unlabelled[:MOST_COMPARED]
    known = space.vectors(words_in(labelled[:MOST_COMPARED]))
    unknown = space.vectors(words_in(unlabelled))
    if _likeness(known, unknown) < LEAST_LIKENESS:
        return Guessable([], 0)
    known_places, places = _places(known, unknown)
    kept = places >= known_places.mean() + stats.t.ppf(RARE, len(known) - 1) * known_places.std(ddof=1)
    return Guessable(list(itertools.compress(unlabelled, kept)), _likeness(known, unknown[kept]))


def margins(scores: np.ndarray) -> np.ndarray:
    """How far each text's best class is ahead of the next."""
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T
    return first - second


def surest(scores: np.ndarray, share: float) -> np.ndarray:
    """The rows with the widest margins, taken class by class so that easy classes do not crowd out hard ones."""
    guess, margin = scores.argmax(axis=1), margins(scores)
    sure = np.zeros(len(scores), bool)
    for label in np.unique(guess):
        sure |= (guess == label) & (margin >= np.quantile(margin[guess == label], 1 - share))
    return np.flatnonzero(sure & (margin > 0))
