"""Labelled text from files, and tables back to CSV. It needs the `cli` extra.

Each option has the name of the command's flag, which is how the messages spell it: `--no-header` is `header=False`.
"""

import csv
import gzip
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Collection
from typing import IO, Any

from ._checks import one_of
from ._files import FilePath
from ._notices import needs
from ._reading import columns, formats
from ._reading.formats import ROW_LIMIT

with needs("cli"):
    import pandas as pd

__all__ = ["FORMATS", "ROW_LIMIT", "labels_in", "read_labelled", "read_table", "texts_in", "write_csv"]

FORMATS = ("csv", "tsv", "xlsx", "jsonl", "parquet", "fasttext", "label-first", "lines", "folder")
_SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".tar": "folder",
    ".tgz": "folder",
}
_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?%?")


def _grid(
    path: str,
    format: str | None,
    encoding: str,
    separator: str | None,
    header: bool,
    quotes: bool,
    sheet: str | None,
    wanted: Collection[str],
) -> formats.Grid:
    suffix = os.path.splitext(path.lower().removesuffix(".gz"))[1]
    if suffix in (".xls", ".ods", ".numbers") and format is None:
        raise ValueError(f"{suffix} files cannot be read: save it as .xlsx or .csv")
    format = format or ("folder" if os.path.isdir(path) else _SUFFIXES.get(suffix))
    if format == "folder":
        return formats.folder(path, encoding)
    if format in ("xlsx", "parquet"):
        with needs("cli"):
            return formats.parquet(path) if format == "parquet" else formats.workbook(path, sheet, header, wanted)
    lines = formats.read_lines(path, encoding)
    first = next(filter(None, map(str.strip, lines)), "")
    format = format or ("jsonl" if first.startswith("{") else "fasttext" if formats.PREFIX in first else "csv")
    if format in ("csv", "tsv"):
        separator = "\t" if separator in ("\\t", "tab") or (format, separator) == ("tsv", None) else separator
        return formats.delimited(lines, separator, header, quotes, wanted)
    return {
        "jsonl": formats.json_lines,
        "fasttext": formats.fasttext,
        "label-first": formats.label_first,
        "lines": formats.plain_lines,
    }[format](lines)


def read_table(
    path: FilePath,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    header: bool = True,
    quotes: bool = True,
    sheet: str | None = None,
    expect: Collection[str] = (),
) -> pd.DataFrame:
    """Read a file into a DataFrame whose cells are strings as typed, or lists of them. Empty rows are left out.

    Args:
        path: A file, which may be gzipped; a folder or tar archive with a folder for each class; or "-" for
            standard input.
        format: One of `FORMATS`. By default the suffix decides, and failing that the first line.
        encoding: The text's encoding.
        separator: Between cells. By default, whichever of comma, semicolon, tab and bar fits.
        header: Whether a row names the columns. If not, they are named 1, 2, 3.
        quotes: Whether double quotes enclose cells.
        sheet: A workbook's sheet; by default the first with a known column.
        expect: Names that the header holds, which help to find it under a title.
    """
    path = os.fspath(path)
    one_of((None, *FORMATS), format=format)
    where = "standard input" if path == "-" else path
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(f"--encoding {encoding} is no known encoding: try utf-8, cp1252, latin-1 or utf-16") from None
    try:
        names, rows = _grid(path, format, encoding, separator, header, quotes, sheet, expect)
        if not names:
            raise ValueError("it is empty")
        for number, row in enumerate(rows, 1):
            if sum(map(len, row)) > ROW_LIMIT:
                raise formats.too_long(f"row {number}")
    except UnicodeError as error:
        raise ValueError(
            f"{where} is not {encoding} text ({error}): name its encoding with --encoding, such as "
            "cp1252, latin-1 or utf-16"
        ) from error
    except (zipfile.BadZipFile, gzip.BadGzipFile, tarfile.TarError, zlib.error, EOFError, KeyError) as error:
        raise ValueError(f"{where} is damaged, or not in the format that its name says ({error})") from error
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{where}: {error}") from error
    return pd.DataFrame(rows, columns=names, dtype=object)


def texts_in(table: pd.DataFrame, text: str | int | None = None) -> list[Any]:
    """The column of texts: the one named or numbered (from 1), or else the one with a usual name."""
    return table.iloc[:, columns.find(list(table.columns), "text", text)].tolist()


def labels_in(table: pd.DataFrame, label: str | int | None = None, label_separator: str | None = None) -> list[Any]:
    """The column of labels, without spaces around them. An empty cell is None; a cell of several is a list."""
    cells = table.iloc[:, columns.find(list(table.columns), "label", label)].tolist()
    if label_separator:
        cells = [cell.split(label_separator) if isinstance(cell, str) and cell.strip() else cell for cell in cells]
    return [
        [part.strip() for part in map(str, cell) if part.strip()] if isinstance(cell, list) else cell.strip() or None
        for cell in cells
    ]


def read_labelled(
    path: FilePath,
    *,
    text: str | int | None = None,
    label: str | int | None = None,
    label_separator: str | None = None,
    **options: Any,
) -> tuple[list[Any], list[Any]]:
    """The texts and labels of a file, as `ClassVecClassifier.fit` takes them. `options` are `read_table`'s."""
    table = read_table(path, expect=[name for name in (text, label) if isinstance(name, str)], **options)
    return texts_in(table, text), labels_in(table, label, label_separator)


def _as_text(cell: str) -> str:
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    return f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell.strip()) else cell


def write_csv(table: pd.DataFrame, file: IO[str], *, separator: str = ",", escape_formulas: bool = True) -> None:
    """Write a table to a file opened with `newline=""`. A list's items are joined by "|".

    With `escape_formulas`, a cell that a spreadsheet would run gets a leading apostrophe. Numbers are left alone.
    """
    writer = csv.writer(file, delimiter=separator)
    for row in (table.columns, *table.itertuples(index=False, name=None)):
        cells = ("|".join(map(str, cell)) if isinstance(cell, list) else str(cell) for cell in row)
        writer.writerow(map(_as_text, cells) if escape_formulas else cells)
