"""Users' texts as tokens."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..._support.notices import warn
from ..._support.values import as_list, is_several
from ..._text.tokenizer import TOKENIZERS
from .hashes import Columns
from .ngrams import Ngrams

FLOATS = "float32", "float64"  # a row of features, not of tokens


class Tokenized(NamedTuple):
    words: list[str]
    written: list[str]  # before lower-casing
    raw: str | None = None  # unless it came as tokens

    def whole(self) -> str:
        return " ".join(self.written) if self.raw is None else self.raw


class Reading(NamedTuple):
    """How a classifier turns strings into tokens."""

    lowercase: bool
    tokenizer: int = max(TOKENIZERS)
    tokens_given: bool = False  # whether it was fitted to lists of tokens alone

    def read(self, texts: Any) -> list[Tokenized]:
        """Strings are tokenised; lists of tokens are taken as they are."""
        if sparse.issparse(texts):
            raise TypeError("the texts are a sparse matrix: pass strings or lists of tokens, with no vectoriser")
        if hasattr(texts, "columns"):
            if texts.shape[1] != 1:
                raise ValueError(f"the texts are a table of {texts.shape[1]} columns: pass the one that holds the text")
            texts = np.asarray(texts)[:, 0]
        if not is_several(texts):
            raise TypeError(f"pass a list of texts, not one {type(texts).__name__}")
        if getattr(texts, "ndim", 1) == 2 and texts.shape[1] == 1:
            texts = texts[:, 0]
        (split, lower), result = TOKENIZERS[self.tokenizer], []
        for at, text in enumerate(texts):
            if isinstance(text, str):
                written = split(text)
                result.append(Tokenized(lower(written) if self.lowercase else written, written, text))
            elif is_several(text) and not isinstance(text, Mapping) and str(getattr(text, "dtype", "")) not in FLOATS:
                words = list(map(str, as_list(getattr(text, "words", text))))
                result.append(Tokenized(words, words))
            else:
                raise ValueError(f"text {at} is {text!r:.40} ({type(text).__name__}), not a string or a list of tokens")
        if self.tokens_given and any(text.raw for text in result):
            warn("this classifier was fitted to lists of tokens, and its own tokens of a string may not match those")
        return result


class Texts:
    """Some texts, and their n-grams, which are found once for all the members."""

    def __init__(self, rows: list[Tokenized]) -> None:
        self.rows = rows
        self._ngrams: dict[int, tuple[Ngrams, sparse.csr_matrix]] = {}

    def ngrams(self, columns: Columns | None = None) -> tuple[Ngrams, sparse.csr_matrix]:
        """With their presence in each text. Without `columns`, the commonest n-grams of these texts get them."""
        which = id(columns and columns.keys)
        if which not in self._ngrams:
            words = [text.words for text in self.rows]
            grams = Ngrams.commonest(words) if columns is None else Ngrams.of(words, columns)
            self._ngrams[which] = grams, grams.presence()
        return self._ngrams[which]
