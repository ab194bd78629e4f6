"""Reads a file of lines, or a list of token lists, a block at a time on all the workers."""

import codecs
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import smart_open

from ..._support.files import FilePath
from ..._support.thread_pool import ThreadPool
from . import chunks
from .chunks import Chunk, KeyColumn, Schema
from .lexicon import Joined, Lexicon

BLOCK_BYTES = 1 << 21
NO_TAGS = KeyColumn([], np.zeros(0, np.int32))
Block = bytes | Joined


def _file_blocks(path: str, whole_lines: bool) -> Iterator[bytes]:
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


def _cut(offsets: np.ndarray, longest: int) -> np.ndarray:
    """The offsets, with sentences cut after every `longest` words, and without blank ones."""
    lengths = np.diff(offsets)
    cuts = [np.arange(offsets[at] + longest, offsets[at + 1], longest) for at in np.flatnonzero(lengths > longest)]
    offsets = offsets[np.concatenate([[True], lengths > 0])]
    return np.sort(np.concatenate([offsets, *cuts])) if cuts else offsets


class BlockReader:
    """One pass over a corpus. Each thread has a lexicon of its own, and only words that are new to it wait their turn.

    Args:
        workers: How many threads read.
        number: Gives the ids of a list of words. It meets each word once, in the order of the corpus, and the chunks
            then have its ids. With None, each chunk numbers its own words.
    """

    def __init__(self, workers: int, number: Callable[[list[Any]], np.ndarray] | None) -> None:
        self.workers, self.number = workers, number
        self._shared = Lexicon()
        self._lexicons: dict[int, Lexicon] = {}  # by thread

    def add_counts_to(self, counts: np.ndarray) -> None:
        """Once the pass is over: the uses of each id that `number` gave."""
        for lexicon in self._lexicons.values():
            lexicon.add_counts_to(counts)

    def _read(self, block: Block, before: threading.Event, done: threading.Event) -> tuple[KeyColumn, np.ndarray]:
        try:
            lexicon = self._lexicons.setdefault(threading.get_ident(), Lexicon()) if self.number else Lexicon()
            ends = lexicon.split(block) if isinstance(block, bytes) else lexicon.take(block)
            if self.number:
                before.wait()
                lexicon.name_from(self._shared, self.number)
        finally:
            before.wait()
            done.set()
        return KeyColumn([] if self.number else lexicon.new_words(), lexicon.ids()), np.concatenate([[0], ends])

    def _words(self, blocks: Iterable[Block]) -> Iterator[tuple[KeyColumn, np.ndarray]]:
        """Each block's words, and its sentences' offsets."""

        def turns() -> Iterator[tuple[Block, threading.Event, threading.Event]]:
            done = threading.Event()
            done.set()
            for block in blocks:
                before, done = done, threading.Event()
                yield block, before, done

        with ThreadPool(self.workers) as pool:
            yield from pool.map(lambda turn: self._read(*turn), turns())

    def read_file(self, path: FilePath, schema: Schema, longest: int = 0) -> Iterator[Chunk]:
        """A file in LineSentence's format. A document's tag is its line's number."""
        documents, lines = schema.tags == "documents", 0
        if documents and schema.tag_count not in (None, 1):
            raise ValueError(f"a line of corpus_file has one tag, but dm_tag_count={schema.tag_count}")
        try:
            for words, offsets in self._words(_file_blocks(os.fspath(path), documents or longest > 0)):
                if documents:
                    count = len(offsets) - 1
                    tags = KeyColumn(list(range(lines, lines + count)), np.arange(count, dtype=np.int32))
                    lines += count
                    yield Chunk(words, offsets, tags, np.arange(count + 1, dtype=np.int64), {}, self.number is not None)
                else:
                    offsets = _cut(offsets, longest or len(words.ids))
                    yield Chunk(words, offsets, NO_TAGS, np.zeros_like(offsets), {}, self.number is not None)
        except UnicodeDecodeError as error:
            found = error.object[max(error.start - 20, 0) : error.start + 20]
            raise ValueError(f"{os.fspath(path)} is not UTF-8 text: it holds {found!r}") from error

    def read_list(self, rows: list[object], schema: Schema) -> Iterator[Chunk]:
        """From the first row that is not a plain list of strings, the rest are read one by one."""
        done = 0

        def blocks() -> Iterator[Joined]:
            nonlocal done
            while len((block := Joined(rows, done, chunks.CHUNK_TOKENS)).ends):
                done += len(block.ends)
                yield block

        for words, offsets in self._words(blocks()):
            yield Chunk(words, offsets, NO_TAGS, np.zeros_like(offsets), {}, self.number is not None)
        yield from chunks.read_rows(islice(rows, done, None), schema, done)
