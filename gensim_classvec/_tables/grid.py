"""Rows of cells, as in a CSV file or a sheet, to a table: finding the header, and the columns that are used."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from .._support.notices import warn
from .cells import Cell
from .columns import USUAL, key
from .table import FileTable, Options

HEADER_ROWS = 10  # how far down a header is looked for
NUMBERED = 256  # so far to the right, empty columns stay, so that the others keep their numbers
TOTAL = re.compile(
    r"(?i)\s*((grand )?totals?|total g[eé]n[eé]ral|totale|totaal|gesamt\w*|summe|итого|合[计計]|总计):?\s*"
)
FIGURE = re.compile(r"=.*|[\d\W]*")  # a number or a formula


class Row(NamedTuple):
    line: int
    cells: dict[int, str]  # by column, without the empty ones
    width: int | None = None  # of a line of text, which has only so many cells

    def filled(self) -> list[int]:
        return [column for column, cell in self.cells.items() if not cell.isspace()]


def head(rows: Iterator[Row], count: int = HEADER_ROWS) -> list[Row]:
    return list(itertools.islice(filter(Row.filled, rows), count))


def header_at(rows: Sequence[Row], expect: Collection[str]) -> tuple[int, int]:
    """Which of these rows is the header, and how many of its names are known. Those above it are a title.

    Texts and labels are often words such as "question", so the first row yields only to one that is wider, or to one
    that has just the names that were asked for or the plainest ones.
    """
    if not (rows := rows[:HEADER_ROWS]):
        return 0, 0
    expected = set(map(key, expect))
    names = [set(map(key, row.cells.values())) for row in rows]
    known = [len(in_row & {*USUAL["text"], *USUAL["label"], *expected}) for in_row in names]
    left = min(min(row.filled()) for row in rows)
    widths = [max(row.filled()) + 1 - left for row in rows]

    def likely(at: int) -> bool:
        roles = len(names[at] & expected) + sum(not (names[at] - expected).isdisjoint(u[:2]) for u in USUAL.values())
        plain = roles >= min(2, max(widths)) and not any(known[:at])
        return known[at] > max(known[:at], default=0) and (plain or widths[at] > max(widths[:at], default=0))

    if candidates := list(filter(likely, range(len(rows)))):
        at = max(
            candidates, key=lambda at: (bool(expected) and expected <= names[at], -at if known[0] > 1 else known[at])
        )
        return at, known[at]
    return next((at for at, width in enumerate(widths) if width > 1), 0), 0


def _describes(row: Row, header: Row) -> bool:
    """Whether this is one of the further header rows of a survey's export, as Qualtrics and SurveyMonkey write them."""
    spelt_out = any(" " in cell and cell.replace(" ", "") == header.cells.get(at) for at, cell in row.cells.items())
    return spelt_out or any(cell.startswith(('{"ImportId":', "Open-Ended Response")) for cell in row.cells.values())


def _is_total(row: Row) -> bool:
    first, *others = (row.cells[column] for column in sorted(row.filled()))
    return bool(TOTAL.fullmatch(first)) and all(map(FIGURE.fullmatch, others))


def as_table(read: Callable[[], Iterator[Row]], options: Options) -> FileTable:
    """`read` starts a pass. One is made here, so that a bad row is found before any is used."""
    if not (top := head(read())):
        return FileTable([], lambda columns: iter(()))
    at = header_at(top, options.expect)[0] if options.header else 0
    header, width = top[at], top[at].width
    if at:
        warn(f"the header is on line {header.line}; what is above it is left out")
    end = max(row.line for row in top[at : at + 3] if row is header or _describes(row, header))
    if end > header.line:
        warn(f"what lies below the header down to line {end} describes the columns, and is left out")
    first = end + 1 if options.header else 1
    used = set(header.filled())
    last = 0
    last_filled = None
    repeatable, repeats = options.header and len(header.cells) > 1, set()  # joined files repeat it; "text" is a text
    for row in itertools.dropwhile(lambda row: row.line < first, read()):
        options.budget.spend("cells", sum(map(len, row.cells.values())))
        used.update(filled := row.filled())
        if width is not None and filled and filled[-1] >= width:
            raise ValueError(
                f"line {row.line} has {row.width} cells, but there are {width} columns: quote any text "
                "that holds the separator, or name the separator with --separator. Only double quotes enclose a cell, "
                "and single quotes or a backslash do not"
            )
        if filled:
            last, last_filled = row.line, row
            if repeatable and row.cells == header.cells:
                repeats.add(row.line)
        elif row.width or width == 1:  # blank lines at the end are no rows
            last = row.line
    if repeats:
        warn(f"the header is repeated {len(repeats)} times, first on line {min(repeats)}; those rows are left out")
    if last_filled and len(used) > 1 and not options.keep_total and last_filled.line > first and _is_total(last_filled):
        last = last_filled.line - 1
        warn(f"line {last_filled.line} is a total, and is left out: pass --keep-total if it is a row like the others")
    places = sorted(used | set(range(min(max(used), NUMBERED))))
    names = [header.cells.get(place, "").strip() if options.header else str(place + 1) for place in places]

    def rows(columns: Sequence[int]) -> Iterator[list[Cell] | None]:
        wanted, line = [places[column] for column in columns], first
        for row in itertools.takewhile(lambda row: row.line <= last, read()):
            if row.line >= first:
                if width is None:  # a sheet does not store its empty rows
                    yield from itertools.repeat(None, row.line - line)
                line = row.line + 1
                if row.line not in repeats:
                    yield [row.cells.get(place, "") for place in wanted] if row.filled() else None

    return FileTable(names, rows)
