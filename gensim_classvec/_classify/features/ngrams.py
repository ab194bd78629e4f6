"""Word and character n-grams, as hashes. Saved classifiers hold these hashes, so they must never change."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.utils import murmurhash3_32

from ..._engine.chunks import ids_in
from ...tokens import encodable

CHAR_KEYS = 2**30  # keys below this are character n-grams, and the rest word n-grams
LONGEST_WORD = 40
MOST_KEYS = 1 << 20
_CHARS = HashingVectorizer(
    analyzer="char_wb",
    ngram_range=(2, 5),
    n_features=CHAR_KEYS,
    alternate_sign=False,
    lowercase=False,
    norm=None,
    binary=True,
    dtype=np.float32,
)


def _join(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    mixed = (left ^ left >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + right
    return mixed | np.uint64(CHAR_KEYS)


def _places(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Where each key is in the sorted `known`, or -1."""
    at = np.searchsorted(known, keys)
    return np.where(known.take(at, mode="clip") == keys, at, -1).astype(np.int32)


class Ngrams(NamedTuple):
    """The n-grams of some texts, as columns of a table whose sorted `keys` are given."""

    keys: np.ndarray
    offsets: np.ndarray  # text i has the tokens offsets[i]:offsets[i + 1]
    slots: np.ndarray  # for each token: its word, the bigrams on its left and right, and the trigram around it
    types: np.ndarray  # for each token, its row of `chars`
    chars: sparse.csr_matrix

    @classmethod
    def of(cls, texts: Sequence[list[str]], keys: np.ndarray | None = None) -> "Ngrams":
        """Without `keys`, every n-gram of these texts gets a column."""
        index: dict[str, int] = {}
        types = ids_in(index, list(itertools.chain.from_iterable(texts)), grow=True)
        offsets = np.cumsum([0, *map(len, texts)])
        spellings = list(map(encodable, index))
        hashes = np.array([murmurhash3_32(word, positive=True) for word in spellings], np.uint64)
        word = (hashes << np.uint64(31) | np.uint64(CHAR_KEYS))[types]
        before, after, filled = np.roll(word, 1), np.roll(word, -1), np.diff(offsets) > 0
        before[offsets[:-1][filled]], after[offsets[1:][filled] - 1] = 1, 2
        slots = np.stack([word, _join(before, word), _join(word, after), _join(_join(before, word), after)], axis=1)
        chars = _CHARS.transform([word[:LONGEST_WORD] for word in spellings] or [""])
        char_keys = chars.indices.astype(np.uint64)
        if keys is None:
            keys = np.unique(np.concatenate([slots.ravel(), char_keys]))
        columns = _places(keys, char_keys)
        chars = sparse.csr_matrix(
            (chars.data * (columns >= 0), np.maximum(columns, 0), chars.indptr), (chars.shape[0], len(keys))
        )
        chars.eliminate_zeros()
        return cls(keys, offsets, _places(keys, slots), types, chars)

    @classmethod
    def commonest(cls, texts: Sequence[list[str]]) -> tuple["Ngrams", sparse.csr_matrix]:
        """The n-grams and their presence. Where there are too many, the rarest go, which bounds a model's size."""
        grams = cls.of(texts)
        if len(grams.keys) > MOST_KEYS:
            uses = grams.presence().getnnz(axis=0)
            grams = cls.of(texts, grams.keys[uses > np.sort(uses)[-MOST_KEYS - 1]])
        return grams, grams.presence()

    def presence(self) -> sparse.csr_matrix:
        """Texts x columns: 1 where a text has the n-gram."""
        n, known = len(self.offsets) - 1, self.slots.ravel() >= 0
        starts = np.r_[0, known.cumsum()][self.offsets * self.slots.shape[1]]
        words = sparse.csr_matrix(
            (np.ones(starts[-1], np.float32), self.slots.ravel()[known], starts), (n, len(self.keys))
        )
        types = sparse.csr_matrix(
            (np.ones(len(self.types), np.float32), self.types.copy(), self.offsets.copy()), (n, self.chars.shape[0])
        )
        types.sum_duplicates()
        result = words + types @ self.chars
        result.data[:] = 1
        return result
