"""A column as numbers or dates. One reading explains all of it, or the error shows a cell and says what to pass."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar

import pandas as pd

from . import dates, numerals
from .cells import Cell
from .dates import Interpretation, Value
from .matching import is_gap
from .months import months_of
from .table import Typed, typed_cell

T = TypeVar("T")


@dataclass(frozen=True)
class Notation:
    """How dates and numbers are written, where the cells do not show it. `contrast.binned` describes each."""

    day_first: bool | None = None
    date_format: str | None = None
    date_language: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f'--decimal must be "." or ",", not {self.decimal!r}')
        if self.date_format is not None and not re.search("%[YyG]", self.date_format):
            raise ValueError(f"--date-format {self.date_format} has no year: write it as for strptime, as in %d.%m.%Y")
        if self.date_language is not None:
            months_of(self.date_language)


def _of_typed(value: Any) -> Value:
    if isinstance(value, pd.Period):
        return Value.of(value.start_time, has_month=not value.freqstr.startswith(("Y", "A", "Q")))
    return Value.of(value) if isinstance(value, date) else Value(float(value))


def _by_format(cells: list[str], notation: Notation) -> Interpretation | None:
    """None for a column of numbers that the format is not meant for."""
    assert notation.date_format is not None
    found = dates.by_format(cells, notation.date_format, notation.date_language)
    misfits = [cell for cell, value in found.items() if value is None]
    if len(misfits) == len(cells) and all(map(numerals.is_number, cells)):
        return None
    if misfits:
        raise ValueError(f"{misfits[0]!r:.40} does not fit --date-format {notation.date_format}: mend one or the other")
    return {cell: value for cell, value in found.items() if value is not None}


def _of_numbers(numbers: dict[Any, float], notation: Notation, may_be_dates: bool) -> list[Interpretation]:
    if endless := [cell for cell, number in numbers.items() if not math.isfinite(number)]:
        raise ValueError(f"{endless[0]!r:.40} is infinite: mend it, or pass it as --missing")
    as_dates = dates.from_digits(numbers, notation.day_first) if may_be_dates and numbers else []
    return as_dates or [{cell: Value(number) for cell, number in numbers.items()}]


def _of_written(cells: list[str], notation: Notation, may_be_dates: bool) -> list[Interpretation]:
    if notation.date_format is not None and (found := _by_format(cells, notation)) is not None:
        return [found]
    if (numbers := numerals.read(cells, notation.decimal)) is not None:
        return _of_numbers(numbers, notation, may_be_dates and all(map(numerals.NUMBER.fullmatch, cells)))
    # Among dates, only a year or a date without marks may stand as a number.
    numeric = {cell for cell in cells if numerals.is_number(cell)}
    if not all(re.fullmatch(r"-?(\d{1,4}|\d{8})(\.0)?", cell) for cell in numeric):
        odd = next(cell for cell in cells if cell not in numeric)
        raise ValueError(f"{odd!r:.40} is no number, as other cells are: mend it, or pass it as --missing")
    return dates.readings(cells, notation.day_first, notation.date_language)


def key_of(cell: object) -> Hashable:
    """By which a reading knows a cell. Two typed numbers may show alike, as 1.24 and 1.16 do with one decimal."""
    cell = cell if isinstance(cell, str) else typed_cell(cell)
    return cell.value if isinstance(cell, Typed) else str(cell).strip()


def readings(keys: Sequence[Hashable], notation: Notation, may_be_dates: bool = True) -> list[Interpretation]:
    """Each way in which the whole column can be read. Without `may_be_dates`, digits are only numbers."""
    distinct = dict.fromkeys(keys)
    written = sorted(key for key in distinct if isinstance(key, str) and key and not is_gap(key))
    typed = {key: _of_typed(key) for key in distinct if not isinstance(key, str)}
    times = {key: value for key, value in typed.items() if value.is_date}
    numbers = {key: value.number for key, value in typed.items() if not value.is_date}
    if notation.date_format is not None and numbers and all(number.is_integer() for number in numbers.values()):
        digits = {key: str(int(number)) for key, number in numbers.items()}
        if by_format := _by_format(list(digits.values()), notation):
            times = times | {key: by_format[text] for key, text in digits.items()}
            numbers = {}

    found = []
    for of_written in _of_written(written, notation, may_be_dates) if written else [{}]:
        for of_numbers in _of_numbers(numbers, notation, may_be_dates):
            found.append(times | of_written | of_numbers)
    if any(value.is_date for value in found[0].values()):
        for key, value in found[0].items():
            if not value.is_date and not (value.number.is_integer() and abs(value.number) <= 2100):
                raise ValueError(f"{key!r:.40} is a number, and other cells are dates: write them alike")
    return found


def one_reading(results: list[list[T]], keys: Sequence[Hashable]) -> list[T]:
    """What all the readings give. Each result has an item for each of `keys`."""
    for key, *items in zip(keys, *results, strict=True):
        if items.count(items[0]) < len(items):
            raise ValueError(
                f"{key!r:.40} could be read in more than one way: choose with --day-first or --month-first, or pass "
                "--date-format"
            )
    return results[0]


def as_numbers(cells: Sequence[object], notation: Notation) -> list[float | None]:
    """A date is its year, with a fraction."""
    keys = list(map(key_of, cells))
    results = [[found[key].number if key in found else None for key in keys] for found in readings(keys, notation)]
    return one_reading(results, keys)


def in_order(cell_of: Mapping[str, Cell], notation: Notation) -> list[str] | None:
    """Labels by the dates or the typed numbers that their cells are, or None if those are not all such."""
    label_of = {key_of(cell): label for label, cell in cell_of.items()}
    written = [key for key in label_of if isinstance(key, str)]
    if len(written) == len(label_of) and all(map(numerals.is_number, written)):
        return None
    if len(label_of) < len(cell_of) or not all(re.search(r"\d", key) for key in written):
        return None
    try:
        found = readings(list(label_of), notation)
    except ValueError:  # they are still good names for classes
        return None
    if any(len(set(reading.values())) < len(label_of) for reading in found):  # names that share a year
        return None
    orders = [sorted(label_of, key=lambda key: reading[key].number) for reading in found]
    return [label_of[key] for key in one_reading(orders, orders[0])]
