"""What every format gives, and the options that it is given."""

import datetime
import json
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, cast

import numpy as np
import pandas as pd

from .._support.values import is_missing
from .cells import Cell
from .sources import MAX_GB, Budget


class FileTable(NamedTuple):
    """`rows(columns)` reads those columns, and spends next to nothing on the others.

    A cell is a string as typed, or a list of them. A row that is empty in every column is None.
    """

    names: list[str]
    rows: Callable[[Sequence[int]], Iterator[list[Cell] | None]]


@dataclass
class Options:
    """As `readers.read_table` describes them."""

    format: str | None = None
    encoding: str = "utf-8"
    separator: str | None = None
    header: bool = True
    quotes: bool | None = None
    sheet: str | None = None
    expect: Collection[str] = ()
    max_gb: float = MAX_GB
    keep_total: bool = False
    typed: bool = False  # whether a number or a date comes as `Typed`, which is slower

    def __post_init__(self) -> None:
        self.budget = Budget(self.max_gb)

    def cell(self, value: object) -> Cell:
        return typed_cell(value, self.encoding) if self.typed else cell(value, self.encoding)


class NotText(str):
    """An object or bytes, spelt out. It can be written again, but it is no text to learn from."""


class Typed(str):
    """A number, a date or a period that its file stores as one. It shows as text, which is never parsed again."""

    value: Hashable

    @classmethod
    def of(cls, shown: str, value: Hashable) -> "Typed":
        typed = cls(shown)
        typed.value = value
        return typed


def cell(value: object, encoding: str = "utf-8") -> Cell:
    """A typed value as the text that a CSV file would have."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return cast(list[str], [cell(item, encoding) for item in value])  # a list of lists is refused where it is used
    if isinstance(value, dict):
        return NotText(json.dumps(value, ensure_ascii=False, default=str))
    if isinstance(value, datetime.datetime) and value == value and value.timetz() == datetime.time():
        return value.date().isoformat()
    return "" if is_missing(value) else value.decode(encoding) if isinstance(value, bytes) else str(value)


def typed_cell(value: object, encoding: str = "utf-8") -> Cell:
    shown = cell(value, encoding)
    is_typed = isinstance(value, int | float | Decimal | np.number | datetime.date | pd.Period)
    return Typed.of(str(shown), value) if is_typed and shown else shown


def of_rows(names: list[str], read: Callable[[], Iterable[Sequence[Cell] | None]]) -> FileTable:
    return FileTable(names, lambda columns: (None if row is None else [row[at] for at in columns] for row in read()))
