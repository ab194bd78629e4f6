"""Which unlabelled texts get a guessed label, and which guesses are sure enough to learn from."""

import numpy as np

from .features.texts import Tokenized

MOST_TEXTS, MOST_TOKENS = 10_000, 1_000_000  # more guessed labels cost time, and teach no more


def pool(unlabelled: list[Tokenized], most: int = MOST_TEXTS) -> list[Tokenized]:
    """A random sample, since `fit` has shuffled them."""
    tokens = np.cumsum([len(text.words) for text in unlabelled[:most]])
    return unlabelled[: min(most, int(np.searchsorted(tokens, MOST_TOKENS)) + 1)]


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
