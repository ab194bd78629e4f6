"""From a few words for each class to some texts that are surely of it."""

import difflib
import itertools
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .._support.values import present
from .._support.vectors import unit
from . import guesses
from .features.texts import Reading, Tokenized, words_in
from .features.topics import TopicSpace

SEEDS = 50  # texts of each class
SEED_WEIGHT = 0.3  # beside a text whose label was given
MOST_HOLDERS = 1000  # of each class, that make its centroid
SURE_SHARE = 0.5
FAINTEST = 0.1  # this quantile of the holders' cosines is where "like no class" begins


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
    every = [phrase for own in phrases.values() for phrase in own]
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
    return {label: set().union(*(found[phrase] for phrase in own)) for label, own in phrases.items() if own}


def seeds(
    phrases: dict[Any, list[Phrase]],
    holding: dict[Any, set[int]],
    texts: list[Tokenized],
    space: TopicSpace,
    others: list[Any],
    rng: np.random.Generator,
) -> dict[Any, np.ndarray]:
    """For each class, the places of some texts. `others` are the classes with no word: if one, it gets texts too."""
    named = list(holding)
    first_holders = itertools.chain.from_iterable(sorted(rows)[:MOST_HOLDERS] for rows in holding.values())
    places = np.union1d(np.arange(len(guesses.pool(texts))), list(first_holders))
    x = space.vectors([texts[at].words for at in places])
    holds = np.array([[at in holding[label] for label in named] for at in places])
    alone = holds & (holds.sum(axis=1, keepdims=True) == 1)
    alone |= holds & ~alone.any(axis=0)  # a word that never comes without another class's
    own_words = space.vectors([[token for phrase in phrases[label] for token in phrase.tokens] for label in named])
    cosines = x @ unit(unit(alone.T @ x) + own_words).T

    if others:  # being nearest to a class's words then says nothing, since a text may be of none
        sure = {label: alone[:, at] for at, label in enumerate(named)}
        if len(others) == 1:
            unnamed = ~holds.any(axis=1)
            unlike = unnamed & (cosines.max(axis=1) < np.quantile(cosines[alone], FAINTEST))
            sure[others[0]] = unlike if unlike.any() else unnamed
    else:
        surest = np.isin(np.arange(len(x)), guesses.surest(cosines, SURE_SHARE))
        sure = {label: surest & (cosines.argmax(axis=1) == at) for at, label in enumerate(named)}
        sure = {label: rows if rows.any() else alone[:, named.index(label)] for label, rows in sure.items()}
    return {label: rng.permutation(places[rows])[:SEEDS] for label, rows in sure.items()}
