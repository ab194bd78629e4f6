"""Reads rows into chunks of int32 arrays. Each chunk numbers its own keys."""

import itertools
from array import array
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from ..._support.keys import number
from ..._support.notices import logger
from ..._support.numbering import renumber
from ..._support.values import as_list, is_missing, is_several, present
from ...sentences import TaggedSentence, labels_of, words_of

CHUNK_TOKENS = 1 << 19


class Schema(NamedTuple):
    """What a model reads from a row besides its words."""

    tags: Literal["labels", "documents"] | None = None
    attributes: tuple[str, ...] | None = ()  # None: all that a row carries
    strings: str | None = None  # gensim's warning for a row that is a string; None refuses the row
    tag_count: int | None = None  # that every document must have


class KeyColumn(NamedTuple):
    """Values as places in `keys`; -1 is missing."""

    keys: list[Any]
    ids: np.ndarray


class Chunk(NamedTuple):
    """Sentence s has `words[offsets[s]:offsets[s + 1]]`, tags likewise, and a value of each attribute a word."""

    words: KeyColumn
    offsets: np.ndarray
    tags: KeyColumn
    tag_offsets: np.ndarray
    values: dict[str, KeyColumn]
    is_numbered: bool = False  # whether the words already have the ids that the caller wants, and so no keys


class _Builder:
    """A column while it grows."""

    def __init__(self) -> None:
        self.index: dict[Hashable, int] = {}
        self.ids = array("i")

    def add(self, keys: list[Hashable], row: int, what: str) -> None:
        try:
            number(keys, self.index, self.ids, True)
        except TypeError as error:
            raise TypeError(f"row {row}: {what} must be hashable, as a string is ({error})") from None

    def pad(self, length: int) -> None:
        self.ids.extend(array("i", [-1]) * (length - len(self.ids)))

    def column(self) -> KeyColumn:
        return KeyColumn(list(self.index), np.asarray(self.ids, np.int32))

    def without_missing(self, length: int) -> KeyColumn:
        self.pad(length)
        keys, ids = self.column()
        kept = np.array([not is_missing(key) for key in keys], bool)
        return KeyColumn(list(itertools.compress(keys, kept)), renumber(ids, np.where(kept, kept.cumsum() - 1, -1)))


def _document_tags(row: Any, at: int, schema: Schema) -> list[Hashable]:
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


def _attributes(row: Any, at: int, length: int, schema: Schema) -> Iterator[tuple[str, list[Hashable]]]:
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


def read_rows(rows: Iterable[object], schema: Schema, first: int = 0) -> Iterator[Chunk]:
    """One pass over a corpus of rows, which messages count from `first`."""
    numbered, warned = enumerate(rows, first), False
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
