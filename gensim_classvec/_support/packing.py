"""Compressed files: gzip, bzip2, xz, zstd and lz4. One is read by what it holds, and written as its name says."""

import pickle
from typing import IO, Any

import filetype
from backports import zstd
from smart_open.compression import compression_wrapper, get_supported_extensions

SUFFIXES = get_supported_extensions()


def compression_of(file: IO[bytes]) -> str | None:
    """The suffix that the file's first bytes call for. It is left at its start."""
    suffix = f".{getattr(filetype.archive_match(file.read(512) or b' '), 'extension', '')}"
    file.seek(0)
    return suffix if suffix in SUFFIXES else None


def unpacked(file: IO[bytes]) -> Any:
    if (suffix := compression_of(file)) == ".zst":  # public dumps are packed with a longer window than zstd's default
        return zstd.open(file, options={zstd.DecompressionParameter.window_log_max: 31})
    return compression_wrapper(file, "rb", suffix or "disable")


def is_pickle(file: IO[bytes]) -> bool:
    """Compressed or not. The command's refusal and the loaders share this, so that they cannot disagree."""
    with unpacked(file) as plain:
        return plain.read(1) == pickle.PROTO
