"""The words that a user gives each class, and the texts that hold them."""

import difflib
import itertools
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._support.values import present
from .features.texts import Reading, Tokenized, words_in


class Phrase(NamedTuple):
    written: str
    tokens: tuple[str, ...]

    def is_in(self, folded: list[str]) -> bool:
        """A list of tokens may hold the whole phrase as one."""
        tokens = [token.casefold() for token in self.tokens]
        starts = (at for at, word in enumerate(folded) if word == tokens[0])
        return self.written.casefold() in folded or any(folded[at : at + len(tokens)] == tokens for at in starts)


def checked(polarity: Any, reading: Reading) -> dict[Any, list[Phrase]]:
    """For each class, its words and phrases."""
    if not isinstance(polarity, Mapping):
        raise TypeError(f"polarity maps classes to words, as in {{'sport': 'football'}}; it is {polarity!r:.60}")
    phrases: dict[Any, list[Phrase]] = {}
    owners: dict[str, Any] = {}
    for label, given in polarity.items():
        phrases[label] = []
        for written in present(given):
            if not isinstance(written, str):
                raise TypeError(f"polarity gives {label!r} the word {written!r}, which is not a string")
            if owners.setdefault(written.strip().casefold(), label) != label and written.strip():
                raise ValueError(f"polarity gives {written!r} to two classes, so it cannot tell them apart")
            if tokens := reading.tokenized(written).words:
                phrases[label].append(Phrase(written.strip(), tuple(tokens)))
    if not any(phrases.values()):
        raise ValueError("polarity gives no class a word")
    return phrases


def _near_spellings(phrase: Phrase, uses: Counter[str]) -> str:
    known = {word.casefold() for word in uses}
    lacking = [token.casefold() for token in phrase.tokens if token.casefold() not in known]
    if not lacking:
        return "Its words occur, but never in that order"
    near = difflib.get_close_matches(lacking[0], known, 5)
    return f"Did you mean {', '.join(map(repr, near))}?" if near else "Choose a word that the texts use"


def holders(phrases: dict[Any, list[Phrase]], texts: list[Tokenized]) -> dict[Any, set[int]]:
    """For each class that has words, the texts that hold one, in any case."""
    uses = Counter(itertools.chain.from_iterable(words_in(texts)))
    every = [phrase for of_class in phrases.values() for phrase in of_class]
    starts = {start.casefold() for phrase in every for start in (phrase.written, phrase.tokens[0])}
    forms = {word for word in uses if word.casefold() in starts}
    found: dict[Phrase, set[int]] = {phrase: set() for phrase in every}
    for at, text in enumerate(texts):
        if not forms.isdisjoint(text.words):
            folded = [word.casefold() for word in text.words]
            for phrase in every:
                if phrase.is_in(folded):
                    found[phrase].add(at)
    for phrase in every:
        if not found[phrase]:
            raise ValueError(f"no text holds the polarity word {phrase.written!r}. {_near_spellings(phrase, uses)}")
    return {label: set().union(*(found[phrase] for phrase in phrases[label])) for label in phrases if phrases[label]}
