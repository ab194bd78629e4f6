"""Turning a use of a word into a vector. The statistics see only this interface."""

from collections.abc import Iterable

import numpy as np

from ..._support.values import Word
from ..text import Spans


class Uses:
    affordable = 20_000  # how many uses may be read only to learn what is usual in the text
    typical_words, typical_uses = 500, 2000  # the same for the typical word's distance: words, and uses of each

    def at(self, spans: Spans) -> np.ndarray:
        """A row of length 1 for each use, or of zeros where it has no context."""
        raise NotImplementedError

    def halves(self, spans: Spans) -> tuple[np.ndarray, np.ndarray]:
        """The same for two halves of each context, which have no word in common."""
        raise NotImplementedError

    def of_words(self, words: list[Word]) -> np.ndarray:
        """For each word, the direction in which a use lies when that word is near it."""
        raise NotImplementedError

    def prepare(self, spans: Iterable[Spans]) -> None:
        """These uses are about to be read."""

    def method(self) -> str:
        """What a use is, in words that finish the sentence "Each use was represented by"."""
        raise NotImplementedError
