"""A user's path as a table, with errors that name the file."""

import csv
import logging
import lzma
import os
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError

from .._support.checks import at_least, one_of
from .._support.files import FilePath
from . import formats, records
from .cells import Cell, Column
from .columns import checked_texts, find, key
from .sources import ROW_LIMIT, too_long
from .table import FileTable, Options

FORMATS = ("csv", "tsv", "xlsx", "jsonl", "parquet", "arrow", "stata", "fasttext", "label-first", "lines", "folder")
SAMPLED = 1000  # rows
column_log = logging.getLogger("gensim_classvec.columns")
_DAMAGE = zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, ParseError, struct.error, EOFError, KeyError


@contextmanager
def opened(path: FilePath, **given: Any) -> Iterator[FileTable]:
    """The table, in a block whose errors name the file."""
    options = Options(**given)
    where = "standard input" if path == "-" else os.fspath(path)
    one_of((None, *FORMATS), format=options.format)
    at_least(0, max_gb=options.max_gb)
    try:
        "".encode(encoding := options.encoding)
    except LookupError:
        raise ValueError(f"--encoding {encoding} is no known encoding: try utf-8, cp1252, latin-1 or utf-16") from None
    try:
        with ExitStack() as stack:
            if not (table := formats.open_table(os.path.expanduser(path), options, stack)).names:
                raise ValueError("it is empty")
            yield records.with_fields(table, options.expect)
    except UnicodeError as error:
        hint = "name its encoding with --encoding, such as cp1252, latin-1 or utf-16"
        raise ValueError(f"{where} is not {encoding} text ({error}): {hint}") from error
    except RecursionError:
        raise ValueError(f"{where}: its values are nested too deeply") from None
    except _DAMAGE as error:
        raise ValueError(f"{where} is damaged, or not in the format that its name says ({error})") from error
    except (ValueError, csv.Error, NotImplementedError) as error:
        raise ValueError(f"{where}: {error}") from error


def rows_of(table: FileTable, wanted: Sequence[int], keep_empty: bool) -> Iterator[list[Cell]]:
    for number, row in enumerate(table.rows(wanted), 1):
        if row is not None and sum(map(len, row)) > ROW_LIMIT:
            raise too_long(f"row {number}")
        if row is not None or keep_empty:
            yield [""] * len(wanted) if row is None else row


def columns_of(
    table: FileTable, chosen: Sequence[tuple[str, Column]], missing: Collection[str]
) -> list[tuple[str, list[Cell]]]:
    """The name and the cells of each (role, column)."""
    places = [find(table.names, role, name) for role, name in chosen]
    found = []
    columns = list(zip(*rows_of(table, places, False), strict=True)) or [()] * len(places)
    for (role, _), name, cells in zip(chosen, (table.names[at] for at in places), columns, strict=True):
        if cells and not any("".join(map(str, cell)).strip() for cell in cells) and role not in ("label", "text"):
            raise ValueError(f"the column {name!r} is empty in every row: choose another with --{role}")
        gaps = ("" if isinstance(cell, str) and cell.strip() in missing else cell for cell in cells)
        found.append((name, checked_texts(list(cells), name) if role == "text" else list(gaps)))
    for (role, asked), (name, column) in zip(chosen, found, strict=True):
        if role == "label" and str(asked).isdigit() and str(asked) != name and name and name in column:
            raise ValueError(
                f"the header of column {asked}, {name!r}, is one of its labels too: pass --no-header if the first "
                "row is data, or else choose the column by its name"
            )
        if asked is None and role == "text":
            _check_not_a_prompt(table, name, column)
        if asked is None:
            _log_taken(role, name, column)
    return found


def _variety(cells: Iterable[Cell]) -> int:
    """How many different passages there are."""
    return len({cell for cell in cells if isinstance(cell, str) and cell.count(" ") > 1})


def _check_not_a_prompt(table: FileTable, name: str, cells: list[Cell]) -> None:
    """A question that repeats is not the text, if the answers do not repeat."""
    distinct = len(set(map(str, cells[:SAMPLED])))
    if key(name) != "text" and 4 * distinct <= len(cells[:SAMPLED]):
        sample = islice(rows_of(table, range(len(table.names)), False), SAMPLED)
        for other, column in zip(table.names, zip(*sample, strict=True), strict=True):
            if _variety(column) > 2 * distinct:
                raise ValueError(
                    f"the column {name!r} repeats a few texts, and {other!r} has many: choose one with --text"
                )


def _log_taken(role: str, name: str, cells: list[Cell]) -> None:
    """The command shows this, for each column that was found by its usual name."""
    first = next((cell for cell in cells if cell), "")
    column_log.info("the %s is the column %r, which starts with %.60r", role, name, first)
