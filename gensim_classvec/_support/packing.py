"""Compressed files: gzip, bzip2, xz, zstd and lz4. One is read by what it holds, and written as its name says."""

from typing import IO, Any

import filetype
from smart_open.compression import compression_wrapper, get_supported_extensions

SUFFIXES = get_supported_extensions()


def compression_of(file: IO[bytes]) -> str | None:
    """The suffix that the file's first bytes call for. It is left at its start."""
    suffix = f".{getattr(filetype.archive_match(file.read(512) or b' '), 'extension', '')}"
    file.seek(0)
    return suffix if suffix in SUFFIXES else None


def unpacked(file: IO[bytes]) -> Any:
    return compression_wrapper(file, "rb", compression_of(file) or "disable")
