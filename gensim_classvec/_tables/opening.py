"""A user's path as a table, with errors that name the file."""

import csv
import gzip
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any
from xml.etree.ElementTree import ParseError

from .._support.checks import at_least, one_of
from .._support.files import FilePath
from . import formats
from .sources import MAX_GB, ROW_LIMIT, too_long
from .table import FileTable

FORMATS = ("csv", "tsv", "xlsx", "jsonl", "parquet", "fasttext", "label-first", "lines", "folder")


@contextmanager
def opened(
    path: FilePath,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    header: bool = True,
    quotes: bool | None = None,
    sheet: str | None = None,
    expect: Collection[str] = (),
    max_gb: float = MAX_GB,
) -> Iterator[FileTable]:
    """The table, in a block whose errors name the file."""
    path = os.fspath(path)
    one_of((None, *FORMATS), format=format)
    at_least(0, max_gb=max_gb)
    where = "standard input" if path == "-" else path
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(f"--encoding {encoding} is no known encoding: try utf-8, cp1252, latin-1 or utf-16") from None
    options = {"encoding": encoding, "separator": separator, "header": header, "quotes": quotes, "sheet": sheet}
    try:
        with ExitStack() as stack:
            table = formats.open_table(os.path.expanduser(path), format, max_gb, stack, expect=expect, **options)
            if not table.names:
                raise ValueError("it is empty")
            yield table
    except UnicodeError as error:
        raise ValueError(
            f"{where} is not {encoding} text ({error}): name its encoding with --encoding, such as "
            "cp1252, latin-1 or utf-16"
        ) from error
    except RecursionError:
        raise ValueError(f"{where}: its values are nested too deeply") from None
    except (*_DAMAGE, OSError) as error:
        if isinstance(error, OSError) and error.errno:  # the system's, and not a decompressor's
            raise
        raise ValueError(f"{where} is damaged, or not in the format that its name says ({error})") from error
    except (ValueError, csv.Error, NotImplementedError) as error:
        raise ValueError(f"{where}: {error}") from error


_DAMAGE = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    ParseError,
    EOFError,
    KeyError,
)


def rows_of(table: FileTable, wanted: Sequence[int], keep_empty: bool) -> Iterator[list[Any]]:
    for number, row in enumerate(table.rows(wanted), 1):
        if row is not None and sum(map(len, row)) > ROW_LIMIT:
            raise too_long(f"row {number}")
        if row is not None or keep_empty:
            yield [""] * len(wanted) if row is None else row
