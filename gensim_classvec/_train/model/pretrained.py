"""Starting words from vectors trained elsewhere."""

import os
import pickle
import re
import shutil
import struct
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import smart_open
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from ..._support.notices import logger, warn
from ..._support.numbering import ids_in
from ..._support.packing import SUFFIXES, compression_of, unpacked
from ..._support.vectors import keyed
from ..._text.tokenizer import encodable
from ..engine.tables import locks_of
from . import saving

FACEBOOK = struct.pack("<i", 793712314)  # the first bytes of fastText's .bin


def _split(line: bytes, size: int) -> tuple[bytes, np.ndarray]:
    """A word and its `size` numbers. GloVe has words with spaces in them."""
    word, *numbers = line.rstrip(b" \t\r\n").rsplit(None, size)
    if len(numbers) != size:
        raise ValueError(f"{len(numbers)} numbers follow {word[:40]!r}, not {size}")
    return word, np.array(numbers, np.float32)


def _is_text(line: bytes, size: int) -> bool:
    try:
        _split(line, size)
    except ValueError:
        return False
    return True


def _text(lines: Any, size: int, count: int | None) -> KeyedVectors:
    rows: dict[str, np.ndarray] = {}
    seen = 0
    for seen, line in enumerate(filter(bytes.strip, lines), 1):
        word, vector = _split(line, size)
        if b" " in word and _is_text(word, 1) and len(word.split()) == 2:
            raise ValueError(f"row {seen} has more than {size} numbers")
        rows.setdefault(word.decode(), vector)
    if count not in (None, seen):
        raise ValueError(f"its first line promises {count} words, but it has {seen}")
    return keyed(list(rows), np.array(list(rows.values()), np.float32).reshape(len(rows), size))


def _by_gensim(load: Callable[[str], KeyedVectors], path: str) -> KeyedVectors:
    """gensim's loaders unpack a file by its name, so one whose name misleads them is read from a plain copy."""
    with smart_open.open(path, "rb", compression="disable") as packed:
        suffix = os.path.splitext(path)[1]
        if compression_of(packed) == (suffix if suffix in SUFFIXES else None):
            return load(path)
        with tempfile.TemporaryDirectory() as folder:
            with open(os.path.join(folder, "vectors"), "wb") as copy:
                shutil.copyfileobj(unpacked(packed), copy)
            return load(copy.name)


def _read(path: str) -> Any:
    """By what the file holds, whatever its name."""
    with smart_open.open(path, "rb", compression="disable") as packed, unpacked(packed) as file:
        first = file.readline(1 << 20).removeprefix(b"\xef\xbb\xbf")
        if first.startswith(pickle.PROTO):
            return saving.load(path)
        if first.startswith(FACEBOOK):
            return _by_gensim(load_facebook_vectors, path)
        if not (header := re.fullmatch(rb"\s*(\d+)\s+(\d+)\s*", first)):
            if len(first.split()) < 2 or not _is_text(first, len(first.split()) - 1):
                raise ValueError("its first line is neither 'count size' nor a word and its numbers")
            return _text((line for part in ([first], file) for line in part), len(first.split()) - 1, None)
        count, size = map(int, header.groups())
        second = file.readline(1 << 20)
        # Raw floats are never all printable for long, so a line of text is text, if perhaps a damaged one.
        if _is_text(second, size) or re.fullmatch(rb"\S+([ \t]+[-+.,0-9eE]+){2,}\s*", second):
            return _text((line for part in ([second], file) for line in part), size, count)
    return _by_gensim(partial(KeyedVectors.load_word2vec_format, binary=True), path)


def load_vectors(source: Any) -> KeyedVectors:
    """KeyedVectors, a model's `wv`, or a file: word2vec's text or binary, GloVe's, Facebook's .bin, or gensim's own."""
    if isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        try:
            source = _read(path)
        except (ValueError, EOFError, AssertionError, NotImplementedError, struct.error, pickle.PickleError) as error:
            raise ValueError(
                f"{path} is damaged, or is not vectors in the format of word2vec, GloVe, fastText or gensim "
                f"({error!s:.150})"
            ) from error
    vectors = getattr(source, "wv", source)
    if not isinstance(vectors, KeyedVectors):
        raise TypeError(f"pretrained must be KeyedVectors or a path, not a {type(source).__name__}")
    return vectors


def start_from(wv: KeyedVectors, rows: str, pretrained: KeyedVectors, first: int, freeze: bool) -> np.ndarray:
    """Copy the vectors of the words in common to the array `rows` of `wv`, from row `first` on, and return their rows.

    With fastText's vectors, the other words start from their n-grams, and are not frozen.
    """
    theirs = ids_in(pretrained.key_to_index, wv.index_to_key[first:])
    ours = np.flatnonzero(theirs >= 0) + first
    vectors = pretrained.vectors[theirs[theirs >= 0]]
    if not np.isfinite(vectors).all():
        raise ValueError("the pretrained vectors hold NaN or infinity")
    getattr(wv, rows)[ours] = vectors
    for row in np.flatnonzero(theirs < 0) + first if getattr(pretrained, "bucket", 0) else ():
        word = wv.index_to_key[row]
        if isinstance(word, str) and len(word) + 2 >= pretrained.min_n:
            getattr(wv, rows)[row] = pretrained.get_vector(encodable(word))
    if freeze:
        locks = np.broadcast_to(locks_of(wv, "wv", rows), len(wv)).copy()
        locks[ours] = 0
        setattr(wv, f"{rows}_lockf", locks)
    logger.info(
        "pretrained vectors cover %i of %i new words (%.1f%%)",
        len(ours),
        len(theirs),
        100 * len(ours) / max(len(theirs), 1),
    )
    if len(wv) and not first and not len(ours) and not getattr(pretrained, "bucket", 0):
        warn("the pretrained vectors have no word in common with the vocabulary")
    return ours
