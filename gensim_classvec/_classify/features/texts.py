"""Users' texts as tokens."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..._support.notices import progress_bar, warn
from ..._support.values import RawText, Word, as_list, is_several
from ..._tables.sources import ROW_LIMIT, too_long
from ..._text.tokenizer import TOKENIZERS
from .hashes import Columns
from .ngrams import Ngrams

FLOATS = "float32", "float64"  # a row of features, not of tokens
PASSAGE_WORDS = 5  # a token may be a phrase, but seldom one so long
SAMPLED_ROWS = 100


class Tokenized(NamedTuple):
    words: list[str]
    written: list[str]  # before lower-casing
    raw: str | None = None  # unless it came as tokens

    def whole(self) -> str:
        return " ".join(self.written) if self.raw is None else self.raw


def words_in(texts: list[Tokenized]) -> list[list[str]]:
    return [text.words for text in texts]


def _is_tokens(text: object) -> bool:
    return is_several(text) and not isinstance(text, Mapping) and str(getattr(text, "dtype", "")) not in FLOATS


def _tokens(text: object) -> list[Word]:
    return as_list(getattr(text, "words", text))


def _is_one_string(row: object) -> bool:
    return isinstance(row, list) and len(row) == 1 and isinstance(row[0], str)


def _passage_in(rows: list[str | list[Word]]) -> str | None:
    """One of the passages, if those make up most of what these rows give as tokens."""
    tokens = [str(token) for row in rows if isinstance(row, list) for token in row]
    passages = [token for token in tokens if len(token.split()) >= PASSAGE_WORDS]
    return passages[0] if 2 * sum(map(len, passages)) > sum(map(len, tokens)) else None


class Reading(NamedTuple):
    """How a classifier turns strings into tokens. Every method takes its texts through `read`."""

    lowercase: bool
    tokenizer: int = max(TOKENIZERS)
    tokens_given: bool = False  # whether it was fitted to lists of tokens alone
    columns: tuple[str, ...] = ()  # of a file, from which its texts were joined

    def read(self, texts: Iterable[RawText]) -> list[Tokenized]:
        """Strings are tokenised; lists of tokens are taken as they are."""
        return list(map(self.tokenized, self.checked(texts)))

    def read_to_keep(self, texts: Iterable[RawText], progress: bool | None) -> list[Tokenized]:
        """As `read`, for a corpus: it shows progress, and holds each distinct token once."""
        rows, result = self.checked(texts), []
        with progress_bar(progress if rows else False, "reading", iterable=rows, unit=" texts") as bar:
            for text in map(self.tokenized, bar):
                words = list(map(sys.intern, text.words))
                written = words if text.written == words else list(map(sys.intern, text.written))
                result.append(Tokenized(words, written, text.raw))
        return result

    def tokenized(self, text: str | list[Word]) -> Tokenized:
        if len(text) > ROW_LIMIT:
            raise too_long("a text")
        if isinstance(text, str):
            split, lower = TOKENIZERS[self.tokenizer]
            written = split(text)
            return Tokenized(lower(written) if self.lowercase else written, written, text)
        words = list(map(str, text))
        return Tokenized(words, words)

    def checked(self, texts: Any) -> list[str | list[Word]]:
        """Each text, as a string or a list."""
        if sparse.issparse(texts):
            raise TypeError("the texts are a sparse matrix: pass strings or lists of tokens, with no vectoriser")
        if hasattr(texts, "columns"):
            if texts.shape[1] != 1:
                raise ValueError(f"the texts are a table of {texts.shape[1]} columns: pass the one that holds the text")
            texts = np.asarray(texts)[:, 0]
        if isinstance(texts, Mapping):
            raise TypeError(
                "the texts are a dict, which iterates over its keys: pass a list, such as list(texts.values())"
            )
        if not is_several(texts):
            raise TypeError(f"pass a list of texts, not one {type(texts).__name__}")
        if getattr(texts, "ndim", 1) == 2 and texts.shape[1] == 1:
            texts = texts[:, 0]
        rows: list[str | list[Word]] = []
        for at, text in enumerate(texts):
            if not isinstance(text, str) and not _is_tokens(text):
                raise ValueError(f"text {at} is {text!r:.40} ({type(text).__name__}), not a string or a list of tokens")
            rows.append(str(text) if isinstance(text, str) else _tokens(text))
        if not self.tokens_given and all(map(_is_one_string, rows)):  # one column, as a database gives it
            return [str(row[0]) for row in rows]
        passage = _passage_in(rows[:SAMPLED_ROWS])
        if passage and not self.tokens_given:
            raise ValueError(
                f"a text is a list, whose items are taken as tokens, but one is the passage {passage!r:.60}: "
                "pass each text as one string"
            )
        if self.tokens_given and (passage or any(row and isinstance(row, str) for row in rows)):
            warn("this classifier was fitted to lists of tokens, and its own tokens of a string may not match those")
        return rows


class Texts:
    """Some texts, and their n-grams, which are found once for all the members."""

    def __init__(self, rows: list[Tokenized], classes: int = 1) -> None:
        self.rows, self._classes = rows, classes
        self._ngrams: dict[int, tuple[Ngrams, sparse.csr_matrix]] = {}

    def ngrams(self, columns: Columns | None = None) -> tuple[Ngrams, sparse.csr_matrix]:
        """With their presence in each text. Without `columns`, the commonest n-grams of these texts get them."""
        which = id(columns and columns.keys)
        if which not in self._ngrams:
            words = words_in(self.rows)
            grams = Ngrams.commonest(words, self._classes) if columns is None else Ngrams.of(words, columns)
            self._ngrams[which] = grams, grams.presence()
        return self._ngrams[which]
