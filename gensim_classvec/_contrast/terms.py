"""Finding what a user asks for: a word however it tokenises, a phrase, a prefix, or several as one concept."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from .._support.values import Word
from .._text.spelling import plain
from .._text.tokenizer import lower, split
from .text import Spans, StudyText

TAGGED = re.compile(r"(.+)[_/|][A-Za-z$]{1,5}")  # as in bank_NN


def loose(term: Word) -> Word:
    """The same for the ways in which one term may be typed."""
    return " ".join(lower(split(term.replace("_", " ")))) if isinstance(term, str) else term


class TermFinder:
    def __init__(self, text: StudyText) -> None:
        self._text, self._source = text, text.source

    @cached_property
    def _spellings(self) -> dict[str, list[int]]:
        """Token lists keep their capitals and tags, which the person who asks need not know."""
        found = defaultdict(list)
        for at, key in enumerate(self._source.keys):
            if isinstance(key, str) and not self._source.has_strings:
                spelt, tagged = plain(key).casefold(), TAGGED.fullmatch(key)
                for spelling in {spelt, spelt.replace("_", " "), tagged[1].casefold() if tagged else spelt}:
                    found[spelling].append(at)
        return found

    def _words(self, token: Word) -> list[int]:
        """The words that a token may stand for."""
        if isinstance(token, str) and len(token) > 1 and token.endswith("*"):
            start = lower([plain(token[:-1])])[0]
            keys = enumerate(self._source.keys)
            return [at for at, key in keys if isinstance(key, str) and key.lower().startswith(start)]
        if (word := self._source.index.get(self._source.word_of(token))) is not None:
            return [word]
        return self._spellings.get(plain(token).casefold(), []) if isinstance(token, str) else []

    def _readings(self, term: Word) -> set[tuple[Word, ...]]:
        if not isinstance(term, str):
            return {(term,)}
        stem = term.removesuffix("*") or term
        readings = [stem], stem.split(), split(stem), split(stem.replace("_", " "))
        return {(*tokens[:-1], tokens[-1] + term[len(stem) :]) for tokens in readings if tokens}

    def _matches(self, tokens: tuple[Word, ...]) -> Spans:
        text, (first, *rest) = self._text, map(self._words, tokens)
        found = text.spans(np.concatenate([np.zeros(0, np.int64), *(text.by_word[at] for at in first)]), len(tokens))
        found = found.take(found.stops <= text.offsets[found.rows + 1])
        for step, words in enumerate(rest, 1):
            found = found.take(np.isin(text.words[found.starts + step], words))
        return found

    def find(self, terms: Iterable[Word]) -> Spans:
        """The uses of any of the terms, in order. Where several overlap, the first and longest stands for them."""
        parts = [self._matches(tokens) for term in terms for tokens in self._readings(term)]
        found = Spans(*map(np.concatenate, zip(*parts, strict=True)))
        found = found.take(np.lexsort((-found.stops, found.starts)))
        return found.take(found.starts >= np.r_[0, np.maximum.accumulate(found.stops)][:-1])

    def units(self, terms: list[Word]) -> list[Word]:
        """The words of the vocabulary that the terms' uses are made of. A term that has no use is an error."""
        text, found = self._text, list[Word]()
        if not terms:
            raise ValueError("each end of an axis needs a word")
        for term in terms:
            if not len((spans := self.find([term])).rows):
                raise KeyError(f"no row has the word {term!r}")
            units = text.units[np.r_[spans.starts, spans.stops - 1]]
            found += [text.keys[unit] for unit in np.unique(units[units >= 0])]
        return list(dict.fromkeys(found))
