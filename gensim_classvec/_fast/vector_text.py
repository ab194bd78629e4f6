"""Vectors in word2vec's text format. Anything unusual, and so every error, is left to gensim's own code."""

import itertools
import os
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np
from gensim import utils
from gensim.models import KeyedVectors
from numpy.typing import DTypeLike

from .._support.files import FilePath
from . import originals
from .floats import read_row, write_rows

BATCH_NUMBERS = 100_000


def _rows_in_order(kv: KeyedVectors, sort_attr: str) -> np.ndarray | None:
    """gensim writes the commonest first. None where its keys or their counts are of an unusual kind."""
    # Keys and rows apart, since a tuple for each word would set off the garbage collector.
    keys, rows = list(kv.key_to_index), list(kv.key_to_index.values())
    is_indexed = keys == list(kv.index_to_key) and rows == list(range(len(keys)))
    if not is_indexed or set(map(type, kv.index_to_key)) != {str} or kv.vectors.shape != (len(kv), kv.vector_size):
        return None
    counts = kv.expandos.get(sort_attr, np.zeros(len(kv), np.int64))
    return np.argsort(-counts, kind="stable") if counts.dtype.kind == "i" and len(counts) == len(kv) else None


def save_word2vec_format(
    kv: KeyedVectors,
    fname: FilePath,
    fvocab: FilePath | None = None,
    binary: bool = False,
    total_vec: int | None = None,
    write_header: bool = True,
    prefix: str = "",
    append: bool = False,
    sort_attr: str = "count",
) -> None:
    """`kv.save_word2vec_format`, with the same bytes in the file."""
    is_usual = not binary and fvocab is None and originals.is_plain_table(kv) and not np.get_printoptions()["legacy"]
    order = _rows_in_order(kv, sort_attr) if is_usual else None
    if order is None:
        originals.save_word2vec_format(kv, fname, fvocab, binary, total_vec, write_header, prefix, append, sort_attr)
        return
    with utils.open(fname, "ab" if append else "wb") as file:
        if write_header:
            file.write(f"{len(kv) if total_vec is None else total_vec} {kv.vector_size}\n".encode())
        for rows in np.array_split(order, kv.vectors.size // BATCH_NUMBERS + 1):
            keys = [f"{prefix}{kv.index_to_key[row]}".encode() for row in rows.tolist()]
            file.write(write_rows(keys, np.ascontiguousarray(kv.vectors[rows])))


def _lines(fname: FilePath) -> Generator[bytes, None, None]:
    with utils.open(fname, "rb") as file:
        yield from file


def _read(fname: FilePath, unicode_errors: str, limit: int | None, no_header: bool) -> KeyedVectors | None:
    with utils.open(fname, "rb") as lines:
        return _parsed(fname, lines, unicode_errors, limit, no_header)


def _parsed(
    fname: FilePath, lines: Iterator[bytes], unicode_errors: str, limit: int | None, no_header: bool
) -> KeyedVectors | None:
    if no_header:
        count = sum(1 for _ in itertools.islice(_lines(fname), limit))
        size = next(_lines(fname), b"").rstrip().count(b" ")
    elif len(header := next(lines, b"").split()) == 2 and all(map(bytes.isdigit, header)):
        count, size = map(int, header)
    else:
        return None
    kv = KeyedVectors(size, count := min(count, limit or count))
    for row, line in enumerate(itertools.islice(lines, count)):
        line = line.rstrip()
        end = line.find(b" ")
        if not read_row(line, end, kv.vectors, row):
            return None
        kv.index_to_key[row] = word = line[:end].decode("utf-8", unicode_errors)
        kv.key_to_index[word] = row
    if not count or len(kv.key_to_index) != count:  # a word is listed twice, or the file is cut short
        return None
    kv.next_index = count
    kv.expandos["count"] = np.arange(count, 0, -1, dtype=np.int64)
    return kv


def load_into(
    kind: type[KeyedVectors],
    fname: FilePath,
    fvocab: FilePath | None = None,
    binary: bool = False,
    encoding: str = "utf8",
    unicode_errors: str = "strict",
    limit: int | None = None,
    datatype: DTypeLike = np.float32,
    no_header: bool = False,
) -> KeyedVectors:
    """`kind.load_word2vec_format`."""
    is_usual = (
        kind is KeyedVectors
        and not binary
        and fvocab is None
        and encoding in ("utf8", "utf-8")
        and datatype is np.float32
        and (limit is None or isinstance(limit, int) and limit > 0)
        and isinstance(fname, str | os.PathLike)
        and os.path.isfile(fname)  # so that gensim can read it again
    )
    kv = _read(fname, unicode_errors, limit, no_header) if is_usual else None
    if kv is None:
        arguments = fname, fvocab, binary, encoding, unicode_errors, limit, datatype, no_header
        return originals.load_word2vec_format(kind, *arguments)
    message = f"loaded {kv.vectors.shape} matrix of type float32 from {fname}"
    kv.add_lifecycle_event("load_word2vec_format", msg=message, binary=binary, encoding=encoding)
    return kv


def load_word2vec_format(fname: FilePath, *arguments: Any, **options: Any) -> KeyedVectors:
    """`KeyedVectors.load_word2vec_format`, with the same words and the same floats."""
    return load_into(KeyedVectors, fname, *arguments, **options)
