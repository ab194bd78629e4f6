"""Counts what a corpus holds: its words, its tags, and which words go with each label and attribute value."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise
from typing import TypedDict

import numpy as np
from gensim.models import KeyedVectors
from gensim.utils import prune_vocab
from scipy import sparse

from ..._support.numbering import ids_in, renumber
from ..._support.values import Word
from .chunks import Chunk, KeyColumn, Schema


class VocabularyCounts(TypedDict):
    """What a corpus holds, besides its word counts. They are plain data, since a model may be saved holding them."""

    words: list[Hashable]
    tags: list[Hashable]
    tag_sentences: np.ndarray
    tag_tokens: np.ndarray
    label_words: sparse.csr_matrix  # tags x words
    values: dict[str, tuple[list[Hashable], sparse.csr_matrix]]  # values x words


class Tally:
    """Keys numbered in the order seen, with counts, and counts by word."""

    def __init__(self) -> None:
        self.index: dict[Hashable, int] = {}
        self.counts = np.zeros((0, 2), np.int64)  # uses, and tokens covered; there may be spare rows
        self.by_word = sparse.csr_matrix((0, 0), dtype=np.int64)

    def add(self, keys: list[Hashable], counts: np.ndarray | int = 0) -> np.ndarray:
        """Count distinct keys, and return their ids."""
        ids = ids_in(self.index, keys, grow=True)
        if len(self.index) > len(self.counts):
            self.counts = np.pad(self.counts, ((0, len(self.index) * 5 // 4 - len(self.counts)), (0, 0)))
        self.counts[ids] += counts
        return ids

    def add_pairs(self, ids: np.ndarray, words: np.ndarray, counts: np.ndarray, n_words: int) -> None:
        shape = len(self.index), n_words
        self.by_word.resize(shape)
        self.by_word += sparse.csr_matrix((counts, (ids, words)), shape, dtype=np.int64)

    def count_pairs(self, ids: np.ndarray, words: np.ndarray, n_words: int) -> None:
        """Count each token's (id, word), where it has an id."""
        pairs, counts = np.unique((ids.astype(np.int64) << 32 | words)[ids >= 0], return_counts=True)
        self.add_pairs(pairs >> 32, pairs & 0xFFFFFFFF, counts, n_words)

    def merge(self, other: "Tally", word_ids: np.ndarray, n_words: int) -> None:
        ids = self.add(list(other.index), other.counts[: len(other.index)])
        pairs = other.by_word.tocoo()
        self.add_pairs(ids[pairs.row], word_ids[pairs.col], pairs.data, n_words)

    def matrix(self, n_words: int) -> sparse.csr_matrix:
        self.by_word.resize(len(self.index), n_words)
        return self.by_word


class VocabularyCounter:
    """With `max_words`, rare words are pruned as gensim prunes them, and word ids do not last."""

    def __init__(self, schema: Schema, max_words: int | None = None, trim_rule: Callable[..., int] | None = None):
        self.labelled = schema.tags == "labels"
        self.max_words = max_words
        self.trim_rule = trim_rule
        self.words, self.tags = Tally(), Tally()
        self.values: dict[str, Tally] = {}
        self.n_tokens = self.n_sentences = 0
        self._pruned: Counter[Word] = Counter()
        self._floor = 1

    def add(self, chunk: Chunk) -> Chunk:
        """Count a chunk, and return it with the counter's ids. Words that have those already, their reader counts."""
        lengths = np.diff(chunk.offsets)
        n_tags = np.diff(chunk.tag_offsets)
        self.n_tokens += len(chunk.words.ids)
        self.n_sentences += len(lengths)
        words = chunk.words.ids
        if not chunk.is_numbered:
            ids = self.words.add(chunk.words.keys)
            self.words.counts[ids, 0] += np.bincount(words, minlength=len(ids))
            words = ids[words]
        tag_counts = [np.bincount(chunk.tags.ids, weights) for weights in (None, np.repeat(lengths, n_tags))]
        tags = self.tags.add(chunk.tags.keys, np.stack(tag_counts, axis=1).astype(np.int64))[chunk.tags.ids]
        if self.labelled:  # each label with each token of its sentence, at a cost that follows those pairs
            covered = np.repeat(lengths, n_tags)
            first = np.repeat(chunk.offsets[:-1], n_tags) - (covered.cumsum() - covered)
            tokens = np.arange(covered.sum()) + np.repeat(first, covered)
            self.tags.count_pairs(np.repeat(tags, covered), words[tokens], len(self.words.index))
        values = {}
        for name, column in chunk.values.items():
            tally = self.values.setdefault(name, Tally())
            values[name] = KeyColumn([], renumber(column.ids, tally.add(column.keys)))
            tally.count_pairs(values[name].ids, words, len(self.words.index))
        if self.max_words:
            self._prune(chunk, self.max_words)
        return Chunk(KeyColumn([], words), chunk.offsets, KeyColumn([], tags), chunk.tag_offsets, values)

    def _prune(self, chunk: Chunk, limit: int) -> None:
        keys, ids = chunk.words.keys, chunk.words.ids.tolist()
        for start, stop in pairwise(chunk.offsets.tolist()):
            self._pruned.update(map(keys.__getitem__, ids[start:stop]))
            if len(self._pruned) > limit:
                prune_vocab(self._pruned, self._floor, self.trim_rule)
                self._floor += 1
        kept = ids_in(self.words.index, list(self._pruned))
        for tally in (self.tags, *self.values.values()):
            tally.by_word = tally.matrix(len(self.words.index))[:, kept]
        self.words = Tally()
        self.words.add(list(self._pruned), np.array(list(self._pruned.values()), np.int64)[:, None])

    def merge(self, other: "VocabularyCounter") -> None:
        """Add the counts of another part of the corpus."""
        self.n_tokens += other.n_tokens
        self.n_sentences += other.n_sentences
        word_ids = self.words.add(list(other.words.index), other.words.counts[: len(other.words.index)])
        self.tags.merge(other.tags, word_ids, len(self.words.index))
        for name, tally in other.values.items():
            self.values.setdefault(name, Tally()).merge(tally, word_ids, len(self.words.index))

    def word_counts(self) -> Iterator[tuple[Word, int]]:
        return zip(self.words.index, self.words.counts[:, 0].tolist(), strict=False)

    def counts(self) -> VocabularyCounts:
        n_words = len(self.words.index)
        counts = self.tags.counts[: len(self.tags.index)]
        return VocabularyCounts(
            words=list(self.words.index),
            tags=list(self.tags.index),
            tag_sentences=counts[:, 0],
            tag_tokens=counts[:, 1],
            label_words=self.tags.matrix(n_words),
            values={name: (list(tally.index), tally.matrix(n_words)) for name, tally in self.values.items()},
        )


def in_vocabulary(counts: sparse.csr_matrix, words: list[Hashable], wv: KeyedVectors) -> sparse.csr_matrix:
    """Move counts whose columns are a counter's `words` to the rows of a model's `wv`."""
    pairs = counts.tocoo()
    columns = ids_in(wv.key_to_index, words)[pairs.col]
    known = columns >= 0
    return sparse.csr_matrix((pairs.data[known], (pairs.row[known], columns[known])), (counts.shape[0], len(wv)))
