"""Word and character n-grams, as hashes. Saved classifiers hold these hashes, so they must never change."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..._support.numbering import ids_in
from ..._text.tokenizer import encodable
from .hashes import Columns, hashes, unions

CHAR_KEYS = 2**30  # keys below this are character n-grams, and the rest word n-grams
LONGEST_WORD = 40
MOST_KEYS = 1 << 20
MOST_COEFFICIENTS = 1 << 28  # n-grams x classes: a gigabyte


def _join(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    mixed = (left ^ left >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + right
    return mixed | np.uint64(CHAR_KEYS)


class Ngrams(NamedTuple):
    """The n-grams of some texts, as columns of a table whose sorted `keys` are given."""

    keys: np.ndarray
    offsets: np.ndarray  # text i has the tokens offsets[i]:offsets[i + 1]
    slots: np.ndarray  # for each token: its word, the bigrams on its left and right, and the trigram around it
    types: np.ndarray  # for each token, which distinct word it is
    chars: np.ndarray  # word j has the character n-grams chars[starts[j]:starts[j + 1]]
    starts: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[list[str]], columns: Columns | None = None) -> "Ngrams":
        """Without `columns`, every n-gram of these texts gets one."""
        index: dict[str, int] = {}
        types = ids_in(index, list(itertools.chain.from_iterable(texts)), grow=True)
        offsets = np.cumsum([0, *map(len, texts)], dtype=np.int64)
        spellings = [word if word.isascii() else encodable(word) for word in index]
        whole, char_keys, starts = hashes(spellings, LONGEST_WORD, CHAR_KEYS)
        word = (whole << np.uint64(31) | np.uint64(CHAR_KEYS))[types]
        before = np.roll(word, 1)
        after = np.roll(word, -1)
        filled = np.diff(offsets) > 0
        before[offsets[:-1][filled]], after[offsets[1:][filled] - 1] = 1, 2
        left = _join(before, word)
        slots = np.stack([word, left, _join(word, after), _join(left, after)], axis=1).ravel()
        if columns is None:
            keys = np.sort(np.concatenate([slots, char_keys]))  # np.unique's hashing takes several times as long
            columns = Columns(keys[np.r_[True, keys[1:] != keys[:-1]][: len(keys)]])
        each = np.arange(len(index) + 1, dtype=np.int64)
        none = np.zeros((len(index), 0), np.int32)
        chars = unions(columns.of(char_keys), starts, each[:-1].astype(np.int32), none, each, len(columns.keys))
        return cls(columns.keys, offsets, columns.of(slots).reshape(-1, 4), types, *chars)

    @classmethod
    def commonest(cls, texts: Sequence[list[str]], classes: int = 1) -> "Ngrams":
        """Where there are too many n-grams, the rarest go, which bounds a model's size."""
        grams = cls.of(texts)
        most = min(MOST_KEYS, MOST_COEFFICIENTS // classes)
        if len(grams.keys) > most:
            uses = grams.presence().getnnz(axis=0)
            grams = cls.of(texts, Columns(grams.keys[uses > np.sort(uses)[-most - 1]]))
        return grams

    def presence(self) -> sparse.csr_matrix:
        """Texts x columns: 1 where a text has the n-gram."""
        columns, starts = unions(self.chars, self.starts, self.types, self.slots, self.offsets, len(self.keys))
        shape = len(starts) - 1, len(self.keys)
        return sparse.csr_matrix((np.ones(len(columns), np.float32), columns, starts), shape)
