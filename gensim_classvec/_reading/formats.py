"""Each file format, read by its library into names and rows. A cell is a string as typed, or a list of them."""

import csv
import gzip
import io
import itertools
import json
import sys
import tarfile
from collections.abc import Collection, Iterator
from contextlib import nullcontext
from pathlib import Path, PurePosixPath
from typing import Any

from ..sentences import is_missing
from .columns import HEADER_ROWS, filled, header_at, with_header

Grid = tuple[list[str], list[list[Any]]]

ROW_LIMIT = 10_000_000  # characters
PREFIX = "__label__"


def too_long(where: str) -> ValueError:
    return ValueError(f"{where} is longer than the limit of {ROW_LIMIT:,} characters for a row")


def opened(path: str) -> Any:
    if path == "-":
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if path.lower().endswith(".gz") else open(path, "rb")


def read_lines(path: str, encoding: str) -> list[str]:
    """The lines with their ends. Only CR and LF end one."""
    lines: list[str] = []
    with opened(path) as file:
        text = io.TextIOWrapper(file, encoding, newline="")
        while line := text.readline(ROW_LIMIT + 1):
            if len(line) > ROW_LIMIT:
                raise too_long(f"line {len(lines) + 1}")
            if "\0" in line:
                raise UnicodeError(f"line {len(lines) + 1} holds a zero byte")
            lines.append(line.removeprefix("\ufeff"))
        text.detach()
    return lines


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return [_cell(item) for item in value]
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if is_missing(value) else value.decode() if isinstance(value, bytes) else str(value)


def _numbered_rows(lines: list[str], separator: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(lines, delimiter=separator, strict=True, **dialect), 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"the cell on line {line}") from None
        raise csv.Error(
            f"a quote on line {line} is not closed as it should be ({error}): mend it, or pass "
            "--no-quotes if quotes are only text in this file"
        ) from None


def _separator(lines: list[str], wanted: Collection[str]) -> str:
    """The one that gives the best header, and then the fewest rows that do not fit it."""

    def merit(separator: str) -> tuple[int, bool, int, int]:
        rows = list(itertools.islice(filter(filled, csv.reader(lines, delimiter=separator)), 10 * HEADER_ROWS))
        at, known = header_at(rows, wanted)
        width = len(rows[at]) if rows else 0
        return known, width > 1, -sum(len(row) != width for row in rows[at:]), width

    return max(",;\t|", key=merit)


def delimited(lines: list[str], separator: str | None, header: bool, quotes: bool, wanted: Collection[str]) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), ROW_LIMIT))
    separator = separator or _separator(lines, wanted)
    if len(separator) != 1:
        raise ValueError(f"the separator must be one character, not {separator!r}")
    literal = _numbered_rows(lines, separator, quoting=csv.QUOTE_NONE)
    first = next((line for line in lines if separator in line), "")
    spaced = separator != " " and first.count(separator) == first.count(f"{separator} ")  # as in `text, label`
    rows: Any = _numbered_rows(lines, separator, skipinitialspace=spaced) if quotes else literal
    if separator == "\t":
        # Spreadsheets quote in TSV and most programs do not. A quote that fails, or swallows rows, was only text.
        try:
            rows = list(rows)
            rows = literal if any("\n" in cell and "\t" in cell for _, row in rows for cell in row) else rows
        except csv.Error:
            rows = literal
    return with_header(rows, header, wanted)


def workbook(path: str, sheet: str | None, header: bool, wanted: Collection[str]) -> Grid:
    import pandas as pd

    with opened(path) as file, pd.ExcelFile(io.BytesIO(file.read()), engine="openpyxl") as book:
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(f"there is no sheet {sheet!r}; pick one of {book.sheet_names} with --sheet")

        def cells(name: Any, count: int | None = None) -> list[list[str]]:
            table = pd.read_excel(book, name, header=None, dtype=object, na_filter=False, nrows=count)
            return [[_cell(cell) for cell in row] for row in table.to_numpy().tolist()]

        # A cover sheet often comes first.
        headed = (name for name in book.sheet_names if header and header_at(cells(name, HEADER_ROWS), wanted)[1])
        return with_header(enumerate(cells(sheet or next(headed, 0)), 1), header, wanted)


def parquet(path: str) -> Grid:
    from pyarrow import BufferReader
    from pyarrow.parquet import ParquetFile

    with opened(path) as file:
        table = ParquetFile(BufferReader(file.read())).read()
    columns = (map(_cell, column.to_pylist()) for column in table.columns)
    return [name.strip() for name in table.column_names], list(map(list, zip(*columns, strict=True)))


def json_lines(lines: list[str]) -> Grid:
    records = []
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line.strip() or "{}", parse_int=str, parse_float=str, strict=False)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"line {number} is not JSON ({error}): JSON Lines has one object a line") from None
        if not isinstance(record, dict):
            raise ValueError(f"line {number} is not a JSON object: JSON Lines has one object a line")
        records += [{name.strip(): value for name, value in record.items()}] if record else []
    names = list(dict.fromkeys(name for record in records for name in record))
    return names, [[_cell(record.get(name)) for name in names] for record in records]


def fasttext(lines: list[str]) -> Grid:
    rows = []
    for words in filter(None, map(str.split, lines)):
        labels = [word.removeprefix(PREFIX) for word in words if word.startswith(PREFIX)]
        rows.append([" ".join(word for word in words if not word.startswith(PREFIX)), labels])
    if all(len(labels) <= 1 for _, labels in rows):
        rows = [[text, "".join(labels)] for text, labels in rows]
    return ["text", "label"], rows


def label_first(lines: list[str]) -> Grid:
    parts = (line.split(maxsplit=1) for line in lines)
    return ["label", "text"], [[part[0], "".join(part[1:]).strip()] for part in parts if part]


def plain_lines(lines: list[str]) -> Grid:
    return ["text"], [[line.rstrip("\r\n")] for line in lines if line.strip()]


def _files(path: str) -> Iterator[tuple[PurePosixPath, Any]]:
    if Path(path).is_dir():
        for member in filter(Path.is_file, Path(path).rglob("*")):
            with member.open("rb") as file:
                yield PurePosixPath(member.relative_to(path).as_posix()), file
    else:
        with tarfile.open(path) as archive:
            yield from (
                (PurePosixPath(member.name), archive.extractfile(member)) for member in archive if member.isfile()
            )


def folder(path: str, encoding: str) -> Grid:
    """Each file is a text, and the folder that holds it is its class. Hidden files, and any at the top, are not."""
    rows = []
    for name, file in _files(path):
        hidden = any(part.startswith((".", "__MACOSX")) for part in name.parts) or name.name in (
            "Thumbs.db",
            "desktop.ini",
        )
        if len(name.parts) > 1 and not hidden:
            try:
                text = io.TextIOWrapper(file, encoding).read(ROW_LIMIT + 1).removeprefix("\ufeff")
            except UnicodeError as error:
                raise UnicodeError(f"{name}: {error}") from None
            if len(text) > ROW_LIMIT:
                raise too_long(str(name))
            rows.append([str(name), text, name.parent.name])
    return ["file", "text", "label"], sorted(rows)
