"""Dates as periods, and numbers as ranges."""

import bisect
import math
from collections.abc import Hashable, Sequence
from decimal import Decimal

from .cells import Bins
from .dates import Interpretation, from_serials
from .order import NUMBER
from .values import Notation, key_of, one_reading, readings


def _ranges(values: dict[Hashable, float], bins: float | Sequence[float]) -> dict[Hashable, str]:
    """Whole numbers are named as 1900-1949, and others as "0.5 to <1"."""
    exact = {cell: Decimal(str(value)) for cell, value in values.items()}  # so that 0.3 is not below 3 times 0.1
    first, last = min(exact.values()), max(exact.values())
    if isinstance(bins, Sequence):
        starts = [Decimal(str(start)) for start in bins]
    elif bins > 0:
        width = Decimal(str(bins))
        starts = [width * (math.floor(value / width) + step) for value in set(exact.values()) for step in (0, 1)]
    else:
        raise ValueError(f"a bin must be wider than 0, not {bins}")
    edges = sorted({first, *(start for start in starts if first < start <= last)})
    if all(number == int(number) for number in (*exact.values(), *edges)):
        pairs = zip(map(int, edges), map(int, [*edges[1:], last + 1]), strict=True)
        names = [str(lo) if lo == hi - 1 else f"{lo}-{hi - 1}" for lo, hi in pairs]
    else:
        ends = [*(f"<{float(edge):.10g}" for edge in edges[1:]), f"{float(last):.10g}"]
        names = [f"{float(lo):.10g} to {hi}" for lo, hi in zip(edges, ends, strict=True)]
    return {cell: names[bisect.bisect(edges, value) - 1] for cell, value in exact.items()}


def _width_or_year(given: str, column: Interpretation) -> float | list[float]:
    """The command's one number is a first year if it could be one of the column's, and otherwise a width."""
    number = float(given)
    if not given.isdecimal() or not 1000 <= number <= 2100:
        return number
    if all(value.is_date or value.number.is_integer() and value.number < 2200 for value in column.values()):
        return [number]
    years = [value.number for value in (from_serials(column) or {}).values()]
    if not years or not min(years) < number <= max(years):
        return number
    if number % 100 == 0:
        raise ValueError(
            f"{next(iter(column))!r} could be a spreadsheet's date or a plain number: write {given}, with its comma "
            f"for a first year, or {given}.0 for a width"
        )
    return [number]


def _names(column: Interpretation, bins: Bins) -> dict[Hashable, str]:
    if not column:
        return {}
    if bins == "month":
        column = from_serials(column) or column
        if vague := [cell for cell, value in column.items() if value.month is None]:
            raise ValueError(f"{vague[0]!r:.40} cannot be put in a bin of a month, since it names none")
        return {cell: f"{math.floor(value.number)}-{value.month:02}" for cell, value in column.items()}
    edges = _width_or_year(bins, column) if isinstance(bins, str) else bins
    if isinstance(edges, Sequence) and all(1900 < float(start) <= 2100 for start in edges):
        column = from_serials(column) or column
    numbers = {cell: math.floor(value.number) if value.is_date else value.number for cell, value in column.items()}
    return _ranges(numbers, edges)


def binned(cells: Sequence[object], bins: Bins, notation: Notation) -> list[str | None]:
    """See `contrast.binned`."""
    if isinstance(bins, str) and bins != "month" and not NUMBER.fullmatch(bins):
        raise ValueError(f"bins must be a width, a list of starts, or 'month', not {bins!r}")
    sizes = [bins] if isinstance(bins, str | int | float) else bins
    may_be_dates = bins == "month" or max(map(float, sizes), default=0) < 3000
    keys = list(map(key_of, cells))
    names = [_names(column, bins) for column in readings(keys, notation, may_be_dates)]
    return one_reading([[found.get(key) for key in keys] for found in names], keys)
