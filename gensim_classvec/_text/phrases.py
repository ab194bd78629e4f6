"""Tokens that go together: phrases, and the words of scripts that are written without spaces."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

from .segments import UNIT
from .tokenizer import is_punctuation

JOIN = "\0"  # between the parts, until they are named
Rows = Callable[[], Iterator[list[str]]]


def _joined(rows: Rows, allowed: Callable[[list[str]], bool], **options: Any) -> Rows:
    found = Phrases(rows(), delimiter=JOIN, **options).freeze()
    found.phrasegrams = {phrase: score for phrase, score in found.phrasegrams.items() if allowed(phrase.split(JOIN))}
    return lambda: (found[row] for row in rows())


def _are_characters(parts: list[str]) -> bool:
    return all(map(UNIT.match, parts))


def joined(rows: Rows, characters: bool, phrases: bool) -> Iterable[list[tuple[str, int]]]:
    """Each row as its words and phrases, with the number of tokens that each covers."""
    if characters:
        for _ in range(2):  # which gives words of up to four
            rows = _joined(rows, _are_characters, min_count=5, threshold=0.4, scoring="npmi")
    if phrases:
        connectors = ENGLISH_CONNECTOR_WORDS
        rows = _joined(
            rows, lambda parts: not any(map(is_punctuation, parts)), min_count=10, connector_words=connectors
        )
    for row in rows():
        split = (word.split(JOIN) for word in row)
        yield [(("" if _are_characters(parts) else "_").join(parts), len(parts)) for parts in split]
