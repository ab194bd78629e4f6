"""Reads rows, or a file of lines, into chunks of int32 arrays. Each chunk numbers its own keys."""

import codecs
import itertools
import os
from array import array
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
import smart_open

from ..._support.files import FilePath
from ..._support.keys import number
from ..._support.notices import logger
from ..._support.numbering import renumber
from ..._support.pool import Pool
from ..._support.values import as_list, is_missing, is_several, present
from ...sentences import TaggedSentence, labels_of, words_of
from .lexicon import Lexicon

CHUNK_TOKENS = 1 << 19
BLOCK_BYTES = 1 << 21


class Schema(NamedTuple):
    """What a model reads from a row besides its words."""

    tags: Literal["labels", "documents"] | None = None
    attributes: tuple[str, ...] | None = ()  # None: all that a row carries
    strings: str | None = None  # gensim's warning for a row that is a string; None refuses the row
    tag_count: int | None = None  # that every document must have


class Column(NamedTuple):
    """Values as places in `keys`; -1 is missing."""

    keys: list[Any]
    ids: np.ndarray


class Chunk(NamedTuple):
    """Sentence s has `words[offsets[s]:offsets[s + 1]]`, tags likewise, and a value of each attribute a word."""

    words: Column
    offsets: np.ndarray
    tags: Column
    tag_offsets: np.ndarray
    values: dict[str, Column]


class _Builder:
    """A column while it grows."""

    def __init__(self) -> None:
        self.index: dict[Any, int] = {}
        self.ids = array("i")

    def add(self, keys: list[Any], row: int, what: str) -> None:
        try:
            number(keys, self.index, self.ids, True)
        except TypeError as error:
            raise TypeError(f"row {row}: {what} must be hashable, as a string is ({error})") from None

    def pad(self, length: int) -> None:
        self.ids.extend(array("i", [-1]) * (length - len(self.ids)))

    def column(self) -> Column:
        return Column(list(self.index), np.asarray(self.ids, np.int32))

    def without_missing(self, length: int) -> Column:
        self.pad(length)
        keys, ids = self.column()
        kept = np.array([not is_missing(key) for key in keys], bool)
        return Column(list(itertools.compress(keys, kept)), renumber(ids, np.where(kept, kept.cumsum() - 1, -1)))


def _document_tags(row: Any, at: int, schema: Schema) -> list[Any]:
    if getattr(row, "tags", None) is None:
        raise TypeError(f"row {at} is a {type(row).__name__} without tags: pass TaggedDocument(words, [tag])")
    tags = present(row.tags)
    if any(isinstance(tag, int | np.integer) and not 0 <= tag < 2**31 - 1 for tag in tags):
        raise ValueError(
            f"row {at} has the tags {tags}: an integer tag is a row number, so it cannot be negative or "
            "huge; make it a string"
        )
    if schema.tag_count not in (None, len(tags)):
        raise ValueError(f"row {at} has {len(tags)} tags, but dm_concat=1 needs dm_tag_count={schema.tag_count}")
    return tags


def _attributes(row: Any, at: int, length: int, schema: Schema) -> Iterator[tuple[str, list[Any]]]:
    """The wanted attributes that a row has, each as one value a word."""
    carried = row.attributes if isinstance(row, TaggedSentence) else {}
    for name in carried if schema.attributes is None else schema.attributes:
        if name in carried:
            values = as_list(carried[name]) if is_several(carried[name]) else [carried[name]] * length
            if len(values) != length:
                raise ValueError(f"row {at}: attribute {name!r} has {len(values)} values for {length} words")
            yield name, values
        elif name == "label" and (isinstance(row, TaggedSentence) or schema.tags != "documents"):
            yield name, list(itertools.islice(itertools.cycle(labels_of(row)), length))  # several take turns


def read_rows(rows: Iterable[Any], schema: Schema) -> Iterator[Chunk]:
    """One pass over a corpus of rows."""
    numbered, warned = enumerate(rows), False
    while True:
        words, tags = _Builder(), _Builder()
        values: dict[str, _Builder] = {}
        offsets, tag_offsets = [0], [0]
        for at, row in numbered:
            if schema.strings and not warned and isinstance(getattr(row, "words", row), str):
                logger.warning("%s Row %i is instead a plain string.", schema.strings, at)
                warned = True
            tokens = words_of(row, at, letters=bool(schema.strings))
            words.add(tokens, at, "a token")
            if schema.tags == "documents":
                tags.add(_document_tags(row, at, schema), at, "a tag")
            if type(row) is not list:
                if schema.tags == "labels":
                    tags.add(labels_of(row), at, "a label")
                    tags.ids[tag_offsets[-1] :] = array("i", dict.fromkeys(tags.ids[tag_offsets[-1] :]))
                for name, keys in _attributes(row, at, len(tokens), schema):
                    column = values.get(name) or values.setdefault(name, _Builder())
                    column.pad(offsets[-1])
                    column.add(keys, at, f"a value of attribute {name!r}")
            offsets.append(len(words.ids))
            tag_offsets.append(len(tags.ids))
            if offsets[-1] + len(offsets) >= CHUNK_TOKENS:
                break
        if len(offsets) > 1:
            columns = {name: column.without_missing(offsets[-1]) for name, column in values.items()}
            yield Chunk(
                words.column(), np.array(offsets, np.int64), tags.column(), np.array(tag_offsets, np.int64), columns
            )
        if offsets[-1] + len(offsets) < CHUNK_TOKENS:
            return


def _blocks(path: str, whole_lines: bool) -> Iterator[bytes]:
    """A file's bytes, cut at line ends. A line of several blocks is cut at a space, unless `whole_lines`."""
    with smart_open.open(path, "rb") as file:
        block = file.read(BLOCK_BYTES + len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        while block:
            block += file.readline(-1 if whole_lines else BLOCK_BYTES)
            following = file.read(BLOCK_BYTES)
            cut = block.rfind(b" ") + 1 if following and not block.endswith(b"\n") else len(block)
            if cut:
                yield block[:cut]
            block = block[cut:] + following


def _split(block: bytes) -> tuple[bytes, np.ndarray, np.ndarray]:
    lexicon = Lexicon()
    ids, ends = lexicon.split(block)
    return lexicon.new_words(), ids, ends


def _words(path: str, whole_lines: bool, workers: int, running: bool) -> Iterator[tuple[Column, np.ndarray]]:
    """Each block's words, and where its lines end. Threads split the blocks, a few ahead of their use."""
    lexicon = Lexicon()
    try:
        with Pool(workers) as pool:
            for words, ids, ends in pool.map(_split, _blocks(path, whole_lines)):
                if running:
                    ids = lexicon.split(words)[0].take(ids)
                    words = lexicon.new_words()
                yield Column(words.decode().split(), ids), ends
    except UnicodeDecodeError as error:
        found = error.object[max(error.start - 20, 0) : error.start + 20]
        raise ValueError(f"{path} is not UTF-8 text: it holds {found!r}") from error


def _cut(offsets: np.ndarray, longest: int) -> np.ndarray:
    """The offsets, with sentences cut after every `longest` words."""
    long = np.flatnonzero(np.diff(offsets) > longest)
    return np.unique(np.concatenate([offsets, *(np.arange(offsets[at], offsets[at + 1], longest) for at in long)]))


def read_file(path: FilePath, schema: Schema, workers: int, running: bool = False, longest: int = 0) -> Iterator[Chunk]:
    """One pass over a file in LineSentence's format. A document's tag is its line's number.

    With `running`, words are numbered on from chunk to chunk, and a chunk's keys are only those that are new.
    """
    documents, lines = schema.tags == "documents", 0
    if documents and schema.tag_count not in (None, 1):
        raise ValueError(f"a line of corpus_file has one tag, but dm_tag_count={schema.tag_count}")
    for words, ends in _words(os.fspath(path), documents or longest > 0, workers, running):
        offsets = np.concatenate([[0], ends], dtype=np.int64)
        if documents:
            tag_offsets = np.arange(len(offsets), dtype=np.int64)
            tags = Column(list(range(lines, lines + len(ends))), np.arange(len(ends), dtype=np.int32))
            lines += len(ends)
        else:
            offsets = _cut(offsets, longest or len(words.ids))  # which also drops blank lines
            tag_offsets, tags = np.zeros_like(offsets), _Builder().column()
        yield Chunk(words, offsets, tags, tag_offsets, {})
