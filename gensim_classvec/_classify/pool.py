"""The unlabelled texts from which a classifier teaches itself."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import stats

from .features.texts import Tokenized, words_in
from .features.topics import TopicSpace

MOST_TEXTS, MOST_TOKENS = 10_000, 1_000_000  # more pseudo-labels cost time, and teach no more
FEWEST_COMPARED = 4  # labelled texts
RARE = 0.02  # the share of texts on the subject that may be passed over
LEAST_RELATED = 0.04


def sample(unlabelled: list[Tokenized]) -> list[Tokenized]:
    """It is a random one, since `fit` has shuffled them."""
    tokens = np.cumsum([len(text.words) for text in unlabelled[:MOST_TEXTS]])
    return unlabelled[: min(MOST_TEXTS, int(np.searchsorted(tokens, MOST_TOKENS)) + 1)]


class Pool(NamedTuple):
    """Texts that could be of the labelled ones' classes. A pseudo-label for any other teaches only noise."""

    texts: list[Tokenized]
    relatedness: float = 1  # nearer 0 if their subject is only close to that of the labelled texts


def _places(known: np.ndarray, unknown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each text lies on the line from the unlabelled texts' mean to the labelled ones'."""
    origin = unknown.mean(axis=0)
    mean_of_others = (known.sum(axis=0) - known) / (len(known) - 1)  # or a text would draw the line towards itself
    return (known * (mean_of_others - origin)).sum(axis=1), unknown @ (known.mean(axis=0) - origin)


def _relatedness(known: np.ndarray, unknown: np.ndarray) -> float:
    """Of texts from one source, half would lie beyond the labelled texts' median."""
    known_places, places = _places(known, unknown)
    return min(2 * float((places >= np.median(known_places)).mean()), 1)


def related(labelled: list[Tokenized], unlabelled: list[Tokenized], space: TopicSpace) -> Pool:
    """Only the labelled texts' words count here, and not their labels."""
    if len(labelled) < FEWEST_COMPARED or not unlabelled:
        return Pool(sample(unlabelled))
    unlabelled = unlabelled[: 5 * MOST_TEXTS]
    known, unknown = (space.vectors(words_in(texts[: 5 * MOST_TEXTS])) for texts in (labelled, unlabelled))
    if _relatedness(known, unknown) < LEAST_RELATED:
        return Pool([], 0)
    known_places, places = _places(known, unknown)
    kept = places >= known_places.mean() + stats.t.ppf(RARE, len(known) - 1) * known_places.std(ddof=1)
    return Pool(sample(list(itertools.compress(unlabelled, kept))), _relatedness(known, unknown[kept]))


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
