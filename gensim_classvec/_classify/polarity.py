"""The words that a user gives each class, and the texts that hold them."""

import difflib
import itertools
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from .._support.values import Label, is_no_label, present
from .features.texts import Reading, Tokenized, words_in


class Phrase(NamedTuple):
    written: str
    tokens: tuple[str, ...]

    def is_in(self, folded: list[str]) -> bool:
        """A list of tokens may hold the whole phrase as one."""
        tokens = [token.casefold() for token in self.tokens]
        starts = (at for at, word in enumerate(folded) if word == tokens[0])
        return self.written.casefold() in folded or any(folded[at : at + len(tokens)] == tokens for at in starts)


def checked(polarity: object, reading: Reading, has_labels: bool) -> dict[Label, list[Phrase]]:
    """For each class, its words and phrases."""
    if not isinstance(polarity, Mapping):
        raise TypeError(f"polarity maps classes to words, as in {{'sport': 'football'}}; it is {polarity!r:.60}")
    phrases: dict[Label, list[Phrase]] = {}
    owners: dict[str, Label] = {}
    spellings: dict[str, Label] = {}
    for label in polarity:
        if is_no_label(label):
            raise ValueError(f"polarity has the key {label!r}, which means no label: give the class a name")
        if (twin := spellings.setdefault(str(label).strip().casefold(), label)) != label:
            raise ValueError(f"polarity has both {twin!r} and {label!r}: spell one class one way")
    for label, given in polarity.items():
        phrases[label] = []
        for written in present(given):
            if not isinstance(written, str):
                raise TypeError(f"polarity gives {label!r} the word {written!r}, which is not a string")
            if owners.setdefault(written.strip().casefold(), label) != label and written.strip():
                raise ValueError(f"polarity gives {written!r} to two classes, so it cannot tell them apart")
            if tokens := reading.tokenized(written).words:
                phrases[label].append(Phrase(written.strip(), tuple(tokens)))
            elif written.strip():
                raise ValueError(f"polarity gives {label!r} the word {written!r}, in which the tokeniser finds no word")
    if not any(phrases.values()) and not has_labels:
        raise ValueError("polarity gives no class a word")
    return phrases


def _near_spellings(phrase: Phrase, uses: Counter[str]) -> str:
    known = {word.casefold() for word in uses}
    lacking = [token.casefold() for token in phrase.tokens if token.casefold() not in known]
    if not lacking:
        return "Its words occur, but never in that order. To give several words, put each in a string of its own"
    near = difflib.get_close_matches(lacking[0], known, 5)
    return f"Did you mean {', '.join(map(repr, near))}?" if near else "Choose a word that the texts use"


def texts_with(phrases: list[Phrase], texts: list[Tokenized]) -> list[int]:
    """The places of the texts that hold one of the phrases, in any case."""
    starts = {start.casefold() for phrase in phrases for start in (phrase.written, phrase.tokens[0])}
    forms = {word for word in set(itertools.chain.from_iterable(words_in(texts))) if word.casefold() in starts}
    likely = (at for at, text in enumerate(texts) if not forms.isdisjoint(text.words))
    return [at for at in likely if any(own.is_in([word.casefold() for word in texts[at].words]) for own in phrases)]


def texts_by_class(phrases: dict[Label, list[Phrase]], texts: list[Tokenized]) -> list[list[int]]:
    """For each class that has words, the texts that hold one. Each word must be in some text."""
    every = [phrase for of_class in phrases.values() for phrase in of_class]
    places = texts_with(every, texts)
    holding = [texts[at] for at in places]
    for phrase in every:
        if not texts_with([phrase], holding):
            uses = Counter(itertools.chain.from_iterable(words_in(texts)))
            raise ValueError(f"no text holds the polarity word {phrase.written!r}. {_near_spellings(phrase, uses)}")
    return [[places[at] for at in texts_with(own, holding)] for own in phrases.values() if own]
