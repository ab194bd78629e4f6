"""What every format gives, and the options that it is given."""

import datetime
import json
from collections.abc import Callable, Collection, Iterator, Sequence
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


def cell(value: Any, encoding: str = "utf-8") -> Any:
    """A typed value as the text that a CSV file would have."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return [cell(item, encoding) for item in value]
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, datetime.datetime) and value == value and value.timetz() == datetime.time():
        return value.date().isoformat()
    return "" if is_missing(value) else value.decode(encoding) if isinstance(value, bytes) else str(value)
