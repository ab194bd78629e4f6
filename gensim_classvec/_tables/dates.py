"""A column of dates or numbers: its values, and its bins. dateutil and pandas read the dates."""

import bisect
import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import pandas as pd
from dateutil import parser

from .._support.notices import warn
from .matching import is_gap
from .order import NUMBER

Bins = float | Sequence[float] | str
NO_YEAR = 4  # a leap year that no text has
DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)[-/. ](\d\d?)[-/. ]\d\d")
YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
MARKS = [(",", r"\."), (r"\.", ","), (r"[\s'’]", r"\."), (r"[\s'’]", ",")]  # of thousands, and of decimals
COMPACT = {6: ["%Y%m"], 8: ["%Y%m%d", "%d%m%Y", "%m%d%Y"], 12: ["%Y%m%d%H%M"], 14: ["%Y%m%d%H%M%S"]}


class When(NamedTuple):
    years: float  # as a number, such as 2012.83
    month: int | None  # where the cell names one

    @classmethod
    def of(cls, time: Any, has_month: bool = True) -> "When":
        since = time - datetime(time.year, 1, 1)
        return cls(time.year + since.total_seconds() / (366 * 86400), time.month if has_month else None)


def _written(cell: str, day_first: bool) -> When:
    """A time with a zone is taken as its writer's clock showed it."""
    options: dict[str, Any] = {"ignoretz": True, "dayfirst": day_first and bool(DAY_AND_MONTH.search(cell))}
    if re.fullmatch(r"-?\d{1,4}(\.0)?", cell):
        return When(float(cell), None)
    with suppress(ValueError, OverflowError):
        time = parser.parse(re.sub("[年月]", "-", cell).replace("日", " "), default=datetime(NO_YEAR, 1, 1), **options)
        if str(time.year) in cell and time.year != NO_YEAR or NO_YEAR < time.year <= datetime.now().year:
            return When.of(time)
    if quarter := re.fullmatch(r"(?i)(\d{4})\W?(Q[1-4])|(Q[1-4])\W?(\d{4})", cell):
        return When.of(pd.Period((quarter[1] or quarter[4]) + (quarter[2] or quarter[3])).start_time, False)
    if inside := re.search(r"(?<!\d)((?:1\d|20)\d\d)(?:[-_M]|(?=\d{4}\D))(0[1-9]|1[0-2])(?:[-_]?[0-3]\d)?(?!\d)", cell):
        return When.of(datetime(int(inside[1]), int(inside[2]), 1))
    years = YEAR.findall(re.sub(r"(?<=\d{4})\s*(?:[-–/]|to)\s*\d{4}(?!\d)", "", cell))  # a period counts from its start
    if len(set(years)) == 1:
        return When(float(years[0]), None)
    raise ValueError(
        f"{cell!r:.40} cannot be put in a bin or in order: it is no number, nor a date with its whole year"
    )


def _alike(cells: list[str], form: str | None) -> dict[str, When] | None:
    """Where one format fits every cell, which pandas reads many times as fast as dateutil reads each."""
    clocks = pd.Series(cells).str.replace(r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|[-+]\d\d:?\d\d)\b", r"\1", regex=True)
    form = form or pd.tseries.api.guess_datetime_format(clocks[0]) or ""
    if "%Y" not in form or not re.search("%[mbB]", form) or "%z" in form.lower():
        return None
    times = pd.to_datetime(clocks, format=form, errors="coerce")
    if times.isna().any() or form in sum(COMPACT.values(), []) and not times.dt.year.between(1400, 2100).all():
        return None
    return dict(zip(cells, map(When.of, times.dt.to_pydatetime()), strict=True))


def _from_digits(cells: list[str], day_first: bool | None) -> list[dict[str, When]]:
    """Dates without marks between their parts, and Unix times in seconds or their thousandths."""
    digits = [cell.removesuffix(".0") for cell in cells]
    width = max(map(len, digits))
    ruled_out = None if day_first is None else "%m%d%Y" if day_first else "%d%m%Y"
    forms = [form for form in COMPACT.get(width, []) if form != ruled_out]
    padded = [own.zfill(width) for own in digits]  # a spreadsheet drops the zero of 01102012
    if found := [own for form in forms if (own := _alike(padded, form))]:
        return [dict(zip(cells, map(own.__getitem__, padded), strict=True)) for own in found]
    for unit in (1, 1e3, 1e6, 1e9):
        if all(3e8 < float(cell) / unit < 4e9 for cell in cells):
            times = pd.to_datetime([float(cell) / unit for cell in cells], unit="s").to_pydatetime()
            return [dict(zip(cells, map(When.of, times), strict=True))]
    return []


def _as_numbers(cells: list[str]) -> dict[str, When] | None:
    """Thousands and decimals may have any country's marks, if the column as a whole shows which are which."""
    bare = [re.sub(r"^[$€£]\s?|\s?[%€]$", "", cell).replace("\u2212", "-") for cell in cells]
    ways = {tuple(bare)} if all(map(NUMBER.fullmatch, bare)) else set()
    for group, point in [] if ways else MARKS:
        if all(re.fullmatch(rf"[-+]?(\d+|[1-9]\d?\d?({group}\d{{3}})+)({point}\d+)?", own) for own in bare):
            ways.add(tuple(re.sub(point, ".", re.sub(group, "", own)) for own in bare))
    if len(ways) > 1:
        shown = next(own for own in bare if "," in own)
        raise ValueError(f"in {shown!r} the comma could mark thousands or decimals: write the numbers without it")
    return {cell: When(float(own), None) for way in ways for cell, own in zip(cells, way, strict=True)} or None


def _from_serials(found: dict[str, When]) -> dict[str, When]:
    """A spreadsheet's dates, if that is what these numbers are: it counts days, and here from 1927 to 2091."""
    if not all(1e4 <= when.years < 7e4 for when in found.values()):
        return found
    return {cell: When.of(datetime(1899, 12, 30) + timedelta(when.years)) for cell, when in found.items()}


def readings(cells: Collection[str], day_first: bool | None, dates: bool = True) -> list[dict[str, When]]:
    """Each way in which the whole column can be read. Without `dates`, digits are only numbers."""
    if not (cells := sorted({cell for cell in cells if cell and not is_gap(cell)})):
        return [{}]
    if numbers := _as_numbers(cells):
        return dates and all(map(NUMBER.fullmatch, cells)) and _from_digits(cells, day_first) or [numbers]
    odd = [cell for cell in cells if not NUMBER.fullmatch(cell)]
    if 2 * len(odd) < len(cells) and not all(re.fullmatch(r"-?\d+(\.0)?", cell) for cell in set(cells) - set(odd)):
        raise ValueError(f"{odd[0]!r:.40} is no number, as the other cells are: mend it, or pass it as --missing")
    pairs = [(int(pair[1]), int(pair[2])) for cell in cells if (pair := DAY_AND_MONTH.search(cell))]
    if not pairs and (alike := _alike(cells, None)):
        return [alike]
    orders = [
        first for first in (True, False) if all(pair[first] <= 12 for pair in pairs) and day_first in (None, first)
    ]
    if not orders:
        raise ValueError("its dates are not all day first, nor all month first, or not in the order that was named")
    found = [{cell: _written(cell, first) for cell in cells} for first in orders[: 2 if pairs else 1]]
    if short := [cell for cell, when in found[0].items() if str(math.floor(when.years)) not in cell]:
        warn(f"{short[0]!r} does not say its century, and is taken to be in {math.floor(found[0][short[0]].years)}")
    return found


def one_reading(results: list[Any]) -> Any:
    """What all the readings give."""
    if any(own != results[0] for own in results):
        raise ValueError("its dates could be day first or month first: choose with --day-first or --month-first")
    return results[0]


def as_numbers(cells: Sequence[str | None], day_first: bool | None = None) -> list[float | None]:
    """A date is its year, with a fraction."""
    found = one_reading(readings([cell or "" for cell in cells], day_first))
    return [found[cell].years if cell in found else None for cell in cells]


def _ranges(values: dict[str, float], bins: float | Sequence[float]) -> dict[str, str]:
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
    if all(own == int(own) for own in (*exact.values(), *edges)):
        pairs = zip(map(int, edges), map(int, [*edges[1:], last + 1]), strict=True)
        names = [str(lo) if lo == hi - 1 else f"{lo}-{hi - 1}" for lo, hi in pairs]
    else:
        ends = [*(f"<{float(edge):.10g}" for edge in edges[1:]), f"{float(last):.10g}"]
        names = [f"{float(lo):.10g} to {hi}" for lo, hi in zip(edges, ends, strict=True)]
    return {cell: names[bisect.bisect(edges, value) - 1] for cell, value in exact.items()}


def _bins(found: dict[str, When], bins: Bins) -> dict[str, str]:
    if bins == "month" or isinstance(bins, list | tuple) and all(1900 < float(start) <= 2100 for start in bins):
        found = _from_serials(found)
    if bins == "month":
        if vague := [cell for cell, when in found.items() if when.month is None]:
            raise ValueError(f"{vague[0]!r:.40} cannot be put in a bin of a month, since it names none")
        return {cell: f"{math.floor(when.years)}-{when.month:02}" for cell, when in found.items()}
    dated = any(when.month or "q" in cell.lower() for cell, when in found.items())
    values = {cell: math.floor(when.years) if dated else when.years for cell, when in found.items()}
    if isinstance(bins, str):  # the command's one number: a first year where it is one of the column's, or else a width
        is_year = 1000 <= float(bins) <= 2100 and all(own == int(own) and own < 2200 for own in values.values())
        bins = [float(bins)] if is_year else float(bins)
    return _ranges(values, bins) if values else {}


def binned(cells: Sequence[str | None], bins: Bins, day_first: bool | None = None) -> list[str | None]:
    """See `contrast.binned`."""
    if isinstance(bins, str) and bins != "month" and not NUMBER.fullmatch(bins):
        raise ValueError(f"bins must be a width, a list of starts, or 'month', not {bins!r}")
    dates = (
        bins == "month" or max(map(float, [bins] if isinstance(bins, str | int | float) else bins), default=0) < 3000
    )
    cells = [cell and str(cell).strip() for cell in cells]
    found = one_reading([_bins(own, bins) for own in readings([cell or "" for cell in cells], day_first, dates)])
    return [found.get(cell) for cell in cells]
