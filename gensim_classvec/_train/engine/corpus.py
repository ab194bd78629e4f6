"""A user's corpus as the kernel's texts: encoded once where it cannot change, and read again where it can."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..._support.files import FilePath
from ..._support.notices import warn
from ..._support.numbering import ids_in, renumber, renumber_in_place
from ..._support.spool import Spool
from ..._support.values import Sentence
from .blocks import BlockReader
from .chunks import Chunk, Schema, read_rows
from .counting import VocabularyCounter
from .sources import Watch, cannot_change, check_source, file_of, is_one_shot, second_pass_error

COUNTED_SENTENCES = 20_000  # at a time, so that a corpus on disk stays there


class Index(NamedTuple):
    """Where a model keeps the rows of words, tags and attribute values."""

    words: dict[Hashable, int]
    tag_rows: Callable[[list[Hashable]], np.ndarray]
    values: dict[str, dict[Hashable, int]]

    def encode(self, chunk: Chunk) -> "Encoded":
        if unknown := [name for name in chunk.values if name not in self.values and chunk.values[name].keys]:
            warn(f"the attributes {unknown} are not learned: call build_vocab(update=True) on these sentences first")
        words = chunk.words.ids
        if not chunk.is_numbered:
            words = renumber(words, ids_in(self.words, chunk.words.keys))
        values = [
            renumber(chunk.values[name].ids, ids_in(index, chunk.values[name].keys))
            if name in chunk.values
            else np.full_like(words, -1)
            for name, index in self.values.items()
        ]
        tags = renumber(chunk.tags.ids, self.tag_rows(chunk.tags.keys))
        return Encoded(words, chunk.offsets, tags, chunk.tag_offsets, values)


class Encoded(NamedTuple):
    """Sentences as a model's row numbers."""

    words: np.ndarray
    offsets: np.ndarray
    tags: np.ndarray
    tag_offsets: np.ndarray
    values: list[np.ndarray]

    @property
    def sentences(self) -> int:
        return len(self.offsets) - 1

    def between(self, first: int, stop: int) -> "Encoded":
        """The sentences from `first` to `stop`, in views of these arrays."""
        offsets, tag_offsets = self.offsets[first : stop + 1], self.tag_offsets[first : stop + 1]
        tokens = slice(offsets[0], offsets[-1])
        tags = self.tags[tag_offsets[0] : tag_offsets[-1]]
        values = [column[tokens] for column in self.values]
        return Encoded(self.words[tokens], offsets - offsets[0], tags, tag_offsets - tag_offsets[0], values)

    def tag_counts(self, n_tags: int, n_words: int) -> sparse.csr_matrix:
        """Tags x words: how often the sentences with each tag hold each known word."""
        counts = sparse.csr_matrix((n_tags, n_words), dtype=np.int64)
        for first in range(0, self.sentences, COUNTED_SENTENCES):
            rows = slice(first, first + COUNTED_SENTENCES + 1)
            tags = _bags(self.tags, self.tag_offsets[rows], n_tags)
            counts += tags.T @ _bags(self.words, self.offsets[rows], n_words)
        return counts


def _bags(ids: np.ndarray, offsets: np.ndarray, width: int) -> sparse.csr_matrix:
    """Sentences x ids: how often each sentence holds each id other than -1."""
    ids = ids[offsets[0] : offsets[-1]]
    known = (ids >= 0).astype(np.int64)
    return sparse.csr_matrix((known, np.maximum(ids, 0), offsets - offsets[0]), (len(offsets) - 1, width))


class Store:
    """Chunks laid end to end."""

    def __init__(self, folder: FilePath | None) -> None:
        self.folder = folder
        self.words = Spool(np.int32, folder)
        self.tags = Spool(np.int32, folder)
        self.offsets = Spool(np.int64, folder)
        self.tag_offsets = Spool(np.int64, folder)
        self.values: dict[str, Spool] = {}
        self.offsets.append(np.zeros(1))
        self.tag_offsets.append(np.zeros(1))

    def append(
        self,
        words: np.ndarray,
        offsets: np.ndarray,
        tags: np.ndarray,
        tag_offsets: np.ndarray,
        values: dict[str, np.ndarray],
    ) -> None:
        for name, ids in values.items():
            self._column(name).append(ids)
        self.offsets.append(offsets[1:] + self.words.length)
        self.tag_offsets.append(tag_offsets[1:] + self.tags.length)
        self.words.append(words)
        self.tags.append(tags)

    def _column(self, name: str) -> Spool:
        column = self.values.setdefault(name, Spool(np.int32, self.folder))
        column.pad(self.words.length)
        return column

    def encoded(self, names: Iterable[str]) -> Encoded:
        values = [self._column(name).array() for name in names]
        return Encoded(self.words.array(), self.offsets.array(), self.tags.array(), self.tag_offsets.array(), values)

    def close(self) -> None:
        for spool in (self.words, self.tags, self.offsets, self.tag_offsets, *self.values.values()):
            spool.close()


class Corpus:
    """The corpus of one call. Close it, to free its temporary files."""

    def __init__(
        self,
        rows: Any,
        path: FilePath | None,
        schema: Schema,
        workers: int,
        cache: bool | None,
        folder: FilePath | None,
    ) -> None:
        check_source(rows, path)
        self.rows = rows
        self.path = path
        self.schema = schema
        self.workers = workers
        self.folder = folder
        self.cache = (path is not None or cannot_change(rows)) if cache is None else cache
        self._lines = file_of(rows, schema) if path is None else path  # which all the workers can read
        self._may_be_edited = cache is None and not getattr(rows, "one_shot", False)
        self._watch: Watch | None = None
        self._store = Store(folder)
        self._counter: VocabularyCounter | None = None  # whose ids the store holds, until the model's rows are known
        self._encoded: Encoded | None = None
        self.is_counted = False  # whether the vocabulary was made from it, as it is now

    def __iter__(self) -> Iterator[Sentence]:
        """For a user's method that is given the constructor's corpus."""
        return iter(self.rows)

    def require(self, passes: int) -> None:
        """Refuse, before any work, a corpus that cannot be read this often."""
        if passes > 1 and is_one_shot(self.rows):
            raise second_pass_error(self.rows)

    def watch(self) -> None:
        """Before a user's code runs."""
        if self.cache and self._may_be_edited:
            self._watch = Watch(self.rows, self.path)

    def forget_if_edited(self) -> None:
        """After it has run."""
        if self._watch is not None and not self._watch.is_unchanged():
            self._watch = None  # first, to free what it holds
            self.close()
            self.watch()

    def _chunks(self, reader: BlockReader) -> Iterator[Chunk]:
        if self._lines is not None:
            return reader.read_file(self._lines, self.schema, 0 if self.rows is None else self.rows.max_sentence_length)
        if type(self.rows) is list and self.schema.tags != "documents":
            return reader.read_list(self.rows, self.schema)
        return read_rows(self.rows, self.schema)

    def _read(self, index: Index) -> Iterator[Encoded]:
        return map(index.encode, self._chunks(BlockReader(self.workers, partial(ids_in, index.words))))

    def count(self, counter: VocabularyCounter, keep: bool, tick: Callable[[int], object]) -> None:
        """Count the vocabulary. With `keep`, this pass serves to encode the corpus too."""
        self.close()
        self.is_counted = True
        self._counter = counter if keep and self.cache and not counter.max_words else None
        reader = BlockReader(self.workers, None if counter.max_words else counter.words.add)
        for chunk in map(counter.add, self._chunks(reader)):
            if self._counter:
                values = {name: column.ids for name, column in chunk.values.items()}
                self._store.append(chunk.words.ids, chunk.offsets, chunk.tags.ids, chunk.tag_offsets, values)
            tick(len(chunk.words.ids))
        reader.add_counts_to(counter.words.counts[:, 0])

    def texts(self, index: Index) -> Iterator[Encoded]:
        """One pass over the corpus."""
        if not self.cache:
            return self._read(index)
        if self._encoded is None:
            self._encoded = self._renumber(self._counter, index) if self._counter else self._encode(index)
            self._counter = None
        return iter([self._encoded])

    def _encode(self, index: Index) -> Encoded:
        for words, offsets, tags, tag_offsets, values in self._read(index):
            self._store.append(words, offsets, tags, tag_offsets, dict(zip(index.values, values, strict=True)))
        return self._store.encoded(index.values)

    def _renumber(self, counter: VocabularyCounter, index: Index) -> Encoded:
        """Turn the counter's ids into the model's rows, in place."""
        encoded = self._store.encoded(index.values)
        columns = [
            (encoded.words, ids_in(index.words, list(counter.words.index))),
            (encoded.tags, index.tag_rows(list(counter.tags.index))),
        ]
        for (name, rows), ids in zip(index.values.items(), encoded.values, strict=True):
            columns.append((ids, ids_in(rows, list(counter.values[name].index) if name in counter.values else [])))
        for ids, new in columns:
            renumber_in_place(ids, new, self.workers)
        return encoded

    def close(self) -> None:
        self._store.close()
        self._store = Store(self.folder)
        self._counter = None
        self._encoded = None
