"""CSV and TSV."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast

from .._support.notices import warn
from .cells import Cell, as_written
from .grid import HEADER_ROWS, Row, as_table, head, header_at
from .sources import ROW_LIMIT, Source, too_long
from .table import FileTable, Options

LITERAL: dict[str, Any] = {"quoting": csv.QUOTE_NONE}
SPARK: dict[str, Any] = {"spark": True}


def _unescaped(lines: Iterable[str]) -> Iterator[str]:
    """Spark's lines as a spreadsheet would write them. It escapes with a backslash, but only inside quotes."""
    quoted = False
    for parts in (re.split(r'(\\["\\]|")', line) for line in lines):
        for at in range(1, len(parts), 2):
            quoted ^= parts[at] == '"'
            parts[at] = {'\\"': '""', "\\\\": "\\"}.get(parts[at], parts[at]) if quoted else parts[at]
        yield "".join(parts)


def _rows(
    lines: Iterable[str], separator: str, strict: bool = True, spark: bool = False, **dialect: Any
) -> Iterator[Row]:
    reader = csv.reader(_unescaped(lines) if spark else lines, delimiter=separator, strict=strict, **dialect)
    line = 1
    try:
        for cells in reader:
            yield Row(line, dict(itertools.compress(enumerate(cells), cells)), len(cells))
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(f"the cell on line {line}") from None
        raise csv.Error(
            f"a quote on line {line} is not closed as it should be ({error}): mend it, or pass "
            "--no-quotes if quotes are only text in this file"
        ) from None


def _separator(lines: list[str], options: Options) -> str:
    """The one that gives the best header, and then the fewest rows that do not fit it."""

    def merit(separator: str) -> tuple[int, bool, int, int]:
        rows = head(_rows(lines, separator, strict=False), 10 * HEADER_ROWS)
        at, known = header_at(rows, options.expect)
        width = rows[at].width or 0 if rows else 0
        return known, width > 1, -sum(row.width != width for row in rows[at:]), width

    return max(",;\t|", key=merit)


def _quoting(source: Source, separator: str, usual: dict[str, Any], options: Options) -> dict[str, Any]:
    """Spreadsheets double a quote, Spark escapes it, and in TSV most programs do neither."""

    def rows(dialect: dict[str, Any]) -> Iterator[Row]:
        return _rows(source.lines(options.encoding), separator, **dialect)

    def parses(dialect: dict[str, Any]) -> bool:
        try:
            return all(rows(dialect))
        except csv.Error:
            return False

    if options.quotes is False:
        return LITERAL
    if not any('"' in line for line in source.lines(options.encoding)):
        return usual
    if not parses(usual):
        raw = separator == "\t" and not source.name.startswith("part-")
        escaped = not raw and any('\\"' in line for line in source.lines(options.encoding)) and parses(SPARK)
        return SPARK if escaped else LITERAL if separator == "\t" else usual
    if separator != "\t" or options.quotes:
        return usual
    # A quote that opens one text and closes a later one swallows whole rows. So may a real quoted cell seem to.
    swallowed = (row.line for row in rows(usual) if any("\n" in cell and "\t" in cell for cell in row.cells.values()))
    if (suspect := next(swallowed, None)) is None or len({row.width for row in rows(LITERAL) if row.width}) > 1:
        return usual
    warn(f"the quote on line {suspect} is read as text: pass --quotes if it opens a cell of several lines")
    return LITERAL


def read(source: Source, options: Options, separator: str | None = None) -> FileTable:
    csv.field_size_limit(max(csv.field_size_limit(), ROW_LIMIT))
    lines = list(itertools.islice(filter(str.strip, source.lines(options.encoding)), 20 * HEADER_ROWS))
    chosen = "\t" if options.separator in ("\\t", "tab") else options.separator
    mark = chosen or separator or _separator(lines, options)
    if len(mark) != 1:
        raise ValueError(f"the separator must be one character, not {mark!r}")
    first = next((line for line in lines if mark in line), "")
    spaced = mark != " " and 0 < first.count(mark) == first.count(f"{mark} ")  # as in `text, label`
    dialect = _quoting(source, mark, {"skipinitialspace": spaced}, options)
    table = as_table(lambda: _rows(source.lines(options.encoding), mark, **dialect), options)

    def rows(columns: Sequence[int]) -> Iterator[list[Cell] | None]:
        return (row and list(map(as_written, cast("list[str]", row))) for row in table.rows(columns))

    return FileTable(list(map(as_written, table.names)), rows)
