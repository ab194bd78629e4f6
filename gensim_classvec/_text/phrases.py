"""Tokens that go together: phrases, and the words of scripts that are written without spaces."""

from collections.abc import Callable, Iterable, Iterator

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS

from .._fast.phrases import find_phrases, with_phrases
from .tokenizer import is_punctuation
from .unspaced import UNIT, FoundWords

JOIN = "\0"  # between the parts, until they are named
FEWEST_USES = 10  # of a phrase
RowSource = Callable[[], Iterator[list[str]]]


def _with_words(rows: RowSource) -> RowSource:
    words = FoundWords(rows)
    return lambda: ([JOIN.join(parts) for parts in words.split(row)] for row in rows())


def _with_phrases(rows: RowSource) -> RowSource:
    found = find_phrases(rows(), delimiter=JOIN, min_count=FEWEST_USES, connector_words=ENGLISH_CONNECTOR_WORDS)
    found.phrasegrams = {
        phrase: score for phrase, score in found.phrasegrams.items() if not any(map(is_punctuation, phrase.split(JOIN)))
    }
    return lambda: with_phrases(found, rows())


def joined(rows: RowSource, characters: bool, phrases: bool) -> Iterable[list[tuple[str, int]]]:
    """Each row as its words and phrases, with the number of tokens that each covers."""
    if characters:
        rows = _with_words(rows)
    if phrases:
        rows = _with_phrases(rows)
    for row in rows():
        split = (word.split(JOIN) for word in row)
        yield [(("" if all(map(UNIT.match, parts)) else "_").join(parts), len(parts)) for parts in split]
