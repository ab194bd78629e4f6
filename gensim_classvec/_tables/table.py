"""What every format gives, and the options that it is given."""

import datetime
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._support.values import is_missing
from .sources import Budget


class FileTable(NamedTuple):
    """`rows(columns)` reads those columns, and spends next to nothing on the others.

    A cell is a string as typed, or a list of them. A row that is empty in every column is None.
    """

    names: list[str]
    rows: Callable[[Sequence[int]], Iterator[list[Any] | None]]


@dataclass(frozen=True)
class Options:
    """As `readers.read_table` describes them."""

    budget: Budget
    encoding: str
    separator: str | None
    header: bool
    quotes: bool | None
    sheet: str | None
    expect: Collection[str]


class NotText(str):
    """An object or bytes, spelt out. It can be written again, but it is no text to learn from."""


def cell(value: Any, encoding: str = "utf-8") -> Any:
    """A typed value as the text that a CSV file would have."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return [cell(item, encoding) for item in value]
    if isinstance(value, dict):
        return NotText(json.dumps(value, ensure_ascii=False, default=str))
    if isinstance(value, datetime.datetime) and value == value and value.timetz() == datetime.time():
        return value.date().isoformat()
    return "" if is_missing(value) else value.decode(encoding) if isinstance(value, bytes) else str(value)


def with_columns(table: FileTable, more: dict[str, tuple[int, Callable[[Any], Any]]]) -> FileTable:
    """Each further column is a function of the cell in one of the table's own."""
    makers = [*((at, lambda own: own) for at in range(len(table.names))), *more.values()]

    def rows(columns: Sequence[int]) -> Iterator[list[Any] | None]:
        for row in table.rows([makers[at][0] for at in columns]):
            yield row and [makers[at][1](own) for at, own in zip(columns, row, strict=True)]

    return FileTable([*table.names, *more], rows) if more else table


def of_rows(names: list[str], read: Callable[[], Iterable[Sequence[Any] | None]]) -> FileTable:
    return FileTable(names, lambda columns: (None if row is None else [row[at] for at in columns] for row in read()))
