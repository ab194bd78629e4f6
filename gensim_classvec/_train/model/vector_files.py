"""A file of vectors, known by what it holds. It is read as gensim's loaders read it."""

import os
import pickle
import re
import shutil
import struct
import tempfile
import zipfile
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

import numpy as np
import smart_open
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.utils import SaveLoad

from ..._fast.vector_text import load_word2vec_format
from ..._support.notices import warn
from ..._support.packing import SUFFIXES, compression_of, is_pickle, unpacked
from ..._support.vectors import keyed
from ..._text.tokenizer import encodable
from . import saving

FACEBOOK = struct.pack("<i", 793712314)  # the first bytes of fastText's .bin
HEADER = re.compile(rb"\s*(\d+)[ \t]+(\d+)[ \t\r]*\n")
SAMPLE_BYTES = 1 << 20
DAMAGE = ValueError, EOFError, AssertionError, NotImplementedError, struct.error, pickle.PickleError, zipfile.BadZipFile


class NotUnpacked(Exception):
    """An archive, which is sound, but from which the user must take the file."""


def _only_member(archive: zipfile.ZipFile) -> IO[bytes]:
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
    if len(names) != 1:
        raise NotUnpacked(f"an archive of {len(names)} files ({', '.join(names[:5])})")
    return archive.open(names[0])


@contextmanager
def _for_gensim(path: str) -> Iterator[str]:
    """gensim unpacks a file by its name, so a zip, or a file whose name misleads, is read from a plain copy."""
    with ExitStack() as stack:
        packed = stack.enter_context(smart_open.open(path, "rb", compression="disable"))
        suffix = os.path.splitext(path)[1]
        is_zip = packed.read(4) == b"PK\3\4"
        packed.seek(0)
        if not is_zip and compression_of(packed) == (suffix if suffix in SUFFIXES else None):
            yield path
            return
        plain = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "vectors")
        with open(plain, "wb") as copy:
            shutil.copyfileobj(_only_member(zipfile.ZipFile(packed)) if is_zip else unpacked(packed), copy)
        yield plain


def _is_text(sample: bytes) -> bool:
    """Whether these rows are text, if perhaps damaged. About one byte in nine of raw floats is a control character."""
    first = sample.lstrip(b"\r\n").partition(b"\n")[0]
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x1f]", sample))
    return bool(re.search(rb"[ \t][-+]?(\d[-+.,\deE]*|\.\d+|nan|inf)\s*$", first[-64:])) and 100 * controls <= len(
        sample
    )


def _lines(path: str, has_header: bool) -> Iterator[bytes]:
    with smart_open.open(path, "rb") as file:
        lines = (line.removeprefix(BOM_UTF8) for line in file if line.strip())
        if has_header:
            next(lines)
        yield from lines


def _loose_text(path: str, header: re.Match[bytes] | None) -> KeyedVectors:
    """What gensim cannot read: words with spaces in them, as GloVe has, tabs, blank lines and a byte-order mark."""
    size = int(header[2]) if header else len(next(_lines(path, False), b"").split()) - 1
    if size < 1:
        raise ValueError("its first line is neither 'count size' nor a word and its numbers")
    rows, number = dict[str, np.ndarray](), 0
    for number, line in enumerate(_lines(path, bool(header)), 1):
        word, *values = line.rstrip().rsplit(None, size)
        if len(values) != size:
            raise ValueError(f"row {number} does not have a word and {size} numbers")
        if re.fullmatch(rb"\S+\s+[-+]?\.?\d[-+.\deE]*", word):
            raise ValueError(f"row {number} has more than {size} numbers")
        rows.setdefault(word.decode(errors="surrogateescape"), np.array(values, np.float32))
    if header and int(header[1]) != number:
        raise ValueError(f"its first line promises {int(header[1])} words, but it has {number}")
    return keyed(list(rows), np.array(list(rows.values()), np.float32).reshape(len(rows), size))


def _word2vec(path: str, sample: bytes) -> KeyedVectors:
    header = HEADER.match(sample.removeprefix(BOM_UTF8))
    if sample.startswith(BOM_UTF8):
        return _loose_text(path, header)
    options: dict[str, Any] = {"unicode_errors": "surrogateescape"}
    try:
        kv = load_word2vec_format(path, no_header=not header, **options)
    except (ValueError, EOFError, TypeError):
        if header and not _is_text(sample[header.end() :]):
            return load_word2vec_format(path, binary=True, **options)
        return _loose_text(path, header)
    if not kv.vector_size:
        return _loose_text(path, header)
    # gensim spreads a lone number over the whole row, as where a file was cut short.
    has_flat_row = kv.vector_size > 1 and (kv.vectors == kv.vectors[:, :1]).all(axis=1).any()
    if has_flat_row and any(line.rstrip().count(b" ") == 1 for line in _lines(path, bool(header))):
        raise ValueError(f"a row has one number, and not {kv.vector_size}")
    return kv


def _sound_rows(kv: KeyedVectors, path: str) -> KeyedVectors:
    """gensim leaves an empty row for each word that is listed twice. The C tool cuts long words in mid-letter."""
    words = [word for word in kv.index_to_key if word is not None]
    sound = [word for word in words if word.isascii() or encodable(word) == word]
    if len(sound) < len(words):
        warn(f"{len(words) - len(sound):,} of the {len(words):,} words in {path} are not UTF-8, and are left out")
    return kv if len(sound) == len(kv) else keyed(sound, kv.vectors[[kv.key_to_index[word] for word in sound]])


def _read(path: str) -> SaveLoad:
    with smart_open.open(path, "rb", compression="disable") as packed:
        if is_pickle(packed):  # it may have files beside it, so it is not copied
            return saving.load(path)
    with _for_gensim(path) as plain:
        with smart_open.open(plain, "rb") as file:
            sample = file.read(SAMPLE_BYTES)
        if sample[257:262] == b"ustar" and b"\0" in sample[:257] or sample.startswith(pickle.PROTO):
            raise NotUnpacked("an archive")
        if sample.startswith(FACEBOOK):
            return load_facebook_vectors(plain)
        return _sound_rows(_word2vec(plain, sample), path)


def read(path: str) -> SaveLoad:
    """KeyedVectors or a model, from word2vec's text or binary, GloVe's text, Facebook's .bin, or gensim's own file."""
    try:
        return _read(path)
    except NotUnpacked as error:
        raise ValueError(f"{path} is {error}: unpack it, and name the file of vectors") from None
    except DAMAGE as error:
        raise ValueError(
            f"{path} is damaged, or is not vectors in the format of word2vec, GloVe, fastText or gensim "
            f"({error!s:.150})"
        ) from error
