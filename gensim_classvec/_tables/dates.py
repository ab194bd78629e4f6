"""A column of dates. A cell is read whole or refused; only a name, such as a file's, gives just its year."""

import itertools
import math
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

import pandas as pd
from dateutil import parser

from .._support.notices import warn
from .months import WORD, is_calendar_word, months_of

NO_YEAR = 4  # a leap year that no text has
DAY_AND_MONTH = re.compile(r"(?<![\d:/.-])(\d\d?)[-/. ]+(\d\d?)[-/. ]+\d\d(?!:)")
YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
PLAIN_YEAR = re.compile(
    r"(-?\d{1,4})(?:\.0)?|(\d{3}0)'?s|(\d{4})\s*(?:[-–/]|to)\s*\d{4}"
)  # a span counts from its start
SHORT_SPAN = re.compile(r"(\d{4})[-–/](\d\d)")
PART_OF_YEAR = [  # as in 2020Q3, Q3 2020 and 3Q2020; and likewise halves, months and ISO's weeks
    re.compile(r"(?i)(?P<year>\d{4})\W?(?P<kind>[QHMW])(?P<number>\d\d?)(?:-?(?P<day>[1-7]))?"),
    re.compile(r"(?i)(?P<kind>[QHW])(?P<number>\d\d?)\W{0,2}(?P<year>\d{4})"),
    re.compile(r"(?i)(?P<number>\d)(?P<kind>[QH])\W?(?P<year>\d{4})"),
]
DATE_IN_NAME = re.compile(r"(?<!\d)((?:1\d|20)\d\d)(?:[-_M]|(?=\d{4}(?!\d)))(0[1-9]|1[0-2])(?:[-_]?([0-3]\d))?(?!\d)")
FILE_NAME = re.compile(r".+\.(?:[a-z]{2,4}|[A-Z]{3})(?:\.gz)?")
COMPACT = {6: ["%Y%m"], 8: ["%Y%m%d", "%d%m%Y", "%m%d%Y"], 12: ["%Y%m%d%H%M"], 14: ["%Y%m%d%H%M%S"]}
SECONDS_A_YEAR = 366 * 86400


class Value(NamedTuple):
    number: float  # a date is its year, with a fraction
    month: int | None = None  # where the cell names one
    is_date: bool = False

    @classmethod
    def of(cls, time: date, has_month: bool = True) -> "Value":
        """A time with a zone is taken as its writer's clock showed it."""
        seconds = 86400.0 * (time.toordinal() - date(time.year, 1, 1).toordinal())
        if isinstance(time, datetime):
            seconds += 3600 * time.hour + 60 * time.minute + time.second + time.microsecond / 1e6
        return cls(time.year + seconds / SECONDS_A_YEAR, time.month if has_month else None, True)


Interpretation = dict[Any, Value]  # one way to read a column, by each cell's text or typed value


def _unread(cell: str) -> ValueError:
    return ValueError(
        f"{cell!r:.40} cannot be put in a bin or in order: it is no number, nor a date that can be read whole. Pass "
        "--date-format, such as %d.%m.%Y; or --date-language, such as de; or --missing if it marks a gap"
    )


def _part_of_year(cell: str) -> Value | None:
    for found in filter(None, (pattern.fullmatch(cell) for pattern in PART_OF_YEAR)):
        year = int(found["year"])
        kind = found["kind"].upper()
        number = int(found["number"])
        day = found.groupdict().get("day")
        with suppress(ValueError):
            if kind == "W":
                return Value.of(date.fromisocalendar(year, number, int(day or 1)), has_month=bool(day))
            if not day:
                return Value.of(date(year, {"M": 1, "Q": 3, "H": 6}[kind] * (number - 1) + 1, 1), kind == "M")
    return None


def _parsed(cell: str, day_first: bool) -> Value | None:
    """By dateutil, which accounts for every word, but fills in what is missing from a default."""
    cell = re.sub(r"(?<=^\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$", "", cell)  # a week, as pandas writes it
    cell = re.sub(r"[日일]", " ", re.sub(r"[年月년월]\s*", "-", cell)).rstrip("-")
    cell = re.sub(r"(?<=\d)\. (?=\d)", ".", cell).rstrip(".")
    options: dict[str, Any] = {"ignoretz": True, "dayfirst": day_first and bool(DAY_AND_MONTH.search(cell))}
    try:
        time = parser.parse(cell, default=datetime(NO_YEAR, 1, 1), **options)
        has_month = time.month > 1 or parser.parse(cell, default=datetime(NO_YEAR, 3, 1), **options).month == 1
    except (ValueError, OverflowError):
        return None
    has_year = str(time.year) in cell if time.year > datetime.now().year else time.year > NO_YEAR
    return Value.of(time) if has_year and has_month else None


def _whole(cell: str, day_first: bool) -> Value | None:
    if found := PLAIN_YEAR.fullmatch(cell):
        return Value(float(found[found.lastindex or 0]))
    return _part_of_year(cell) or _parsed(cell, day_first)


def _is_name(cell: str, among_dates: bool) -> bool:
    """Whether what the cell holds besides its year is no part of a date."""
    if FILE_NAME.fullmatch(cell):
        return True
    rest = YEAR.sub(" ", cell)
    words = WORD.findall(rest)
    if re.search(r"\d", rest):
        is_like_a_date = among_dates or re.match(r"\W*\d\d?\b", cell) or re.search(r"\d[.,:/]\d", cell)
        return not is_like_a_date and any(len(word) > 2 for word in words) and not any(map(is_calendar_word, words))
    telling = [word for word in words if len(word) > 2] or words
    return not among_dates and not all(len(word) < 2 or is_calendar_word(word) for word in telling)


def _in_name(cell: str, among_dates: bool) -> Value:
    if (inside := DATE_IN_NAME.search(cell)) and WORD.search(cell) and not re.search(r"\d:\d", cell):
        with suppress(ValueError):
            return Value.of(date(int(inside[1]), int(inside[2]), int(inside[3] or 1)))
    name = re.sub(r"(?<=\d{4})\s*(?:[-–/]|to)\s*(?:\d{4}|\d\d)(?![\d/-])", "", cell)  # a span counts from its start
    if len(years := set(YEAR.findall(name))) != 1 or not _is_name(name, among_dates):
        raise _unread(cell)
    return Value(float(years.pop()))


def _one_by_one(cells: dict[str, str], day_first: bool) -> Interpretation:
    """`cells` gives each in English."""
    found = {cell: _whole(english, day_first) for cell, english in cells.items()}
    spans = {cell: span for cell in cells if (span := SHORT_SPAN.fullmatch(cell))}
    if any(int(span[2]) > 12 for span in spans.values()):  # then 2011-12 is a span too, and not December
        for cell, span in spans.items():
            found[cell] = Value(float(span[1])) if 0 < (int(span[2]) - int(span[1])) % 100 <= 10 else None
    among_dates = any(value and value.month for value in found.values())
    return {cell: value or _in_name(cell, among_dates) for cell, value in found.items()}


def _alike(cells: list[str], day_first: bool) -> Interpretation | None:
    """Where one format fits every cell, which pandas reads many times as fast as dateutil reads each."""
    clocks = pd.Series(cells).str.replace(r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|[-+]\d\d:?\d\d)\b", r"\1", regex=True)
    form = pd.tseries.api.guess_datetime_format(clocks[0], dayfirst=day_first) or ""
    if ("%d" in form.partition("%m")[0]) != day_first and "%m" in form:
        return None
    if "%Y" not in form or not re.search("%[mbB]", form) or "%z" in form.lower() or re.match(r"%Y\W%d", form):
        return None
    times = pd.to_datetime(clocks, format=form, errors="coerce")
    if times.isna().any():
        return None
    return dict(zip(cells, map(Value.of, pd.DatetimeIndex(times).to_pydatetime()), strict=True))


def readings(cells: list[str], day_first: bool | None, language: str | None) -> list[Interpretation]:
    """Each way in which the whole column can be read."""
    english = {cell: months_of(language).plain(cell) if language else cell for cell in cells}
    pairs = [(int(pair[1]), int(pair[2]), cell) for cell in cells if (pair := DAY_AND_MONTH.search(cell))]
    pairs = [pair for pair in pairs if not FILE_NAME.fullmatch(pair[2])]
    allowed = [True, False] if day_first is None else [day_first]
    orders = [first for first in allowed if all((second if first else start) <= 12 for start, second, _ in pairs)]
    if not orders:
        misfit = next(cell for start, second, cell in pairs if (second if allowed[0] else start) > 12)
        raise ValueError(
            f"its dates are not all day first, nor all month first, or not in the order that was named: see "
            f"{misfit!r}. If the year comes first, pass --date-format"
        )
    found = []
    for first in orders if pairs else [False]:
        alike = None if language else _alike(cells, first)
        found.append(alike or _one_by_one(english, first))
    for cell in itertools.filterfalse(YEAR.search, cells):
        if str(year := math.floor(found[0][cell].number)) not in cell:
            warn(f"{cell!r} does not say its century, and is taken to be in {year}")
            break
    return found


def by_format(cells: Collection[str], form: str, language: str | None) -> dict[str, Value | None]:
    """None for each cell that does not fit."""
    months = months_of(language or "en")
    found = dict[str, Value | None].fromkeys(cells)
    form = form.replace("%b", "%B").replace("%a", "%A")  # `in_english` writes names in full
    has_names = bool(re.search("%[AB]", form))
    has_month = bool(re.search("%[mBjuw]", form))
    for cell in cells:
        with suppress(ValueError):
            found[cell] = Value.of(datetime.strptime(months.in_english(cell) if has_names else cell, form), has_month)
    return found


def _compact(digits: dict[str, str], form: str) -> Interpretation | None:
    found = {}
    for cell, text in digits.items():
        try:
            time = datetime.strptime(text, form)
        except ValueError:
            return None
        if not 1400 <= time.year <= 2100:
            return None
        found[cell] = Value.of(time)
    return found


def from_digits(numbers: dict[str, float], day_first: bool | None) -> list[Interpretation]:
    """Dates without marks between their parts, and Unix times in seconds or their thousandths."""
    if all(number.is_integer() and number > 0 for number in numbers.values()):
        width = len(str(int(max(numbers.values()))))
        width += width == 7  # a spreadsheet drops the zero of 01102012
        digits = {cell: str(int(number)).zfill(width) for cell, number in numbers.items()}
        ruled_out = {None: None, True: "%m%d%Y", False: "%d%m%Y"}[day_first]
        if found := [
            column for form in COMPACT.get(width, []) if form != ruled_out and (column := _compact(digits, form))
        ]:
            return found
    for unit in (1, 1e3, 1e6, 1e9):
        # Most must lie from 1979 to 2096. Ordinary amounts can be as large as such seconds, so of those nearly all.
        seconds = [number / unit for number in numbers.values()]
        recent = sum(second > 3e8 for second in seconds) / len(seconds)
        if max(map(abs, seconds)) < 4e9 and (recent >= 0.9 or unit > 1 and recent > 0):
            epoch = datetime(1970, 1, 1)
            return [{cell: Value.of(epoch + timedelta(seconds=number / unit)) for cell, number in numbers.items()}]
    return []


def from_serials(column: Interpretation) -> Interpretation | None:
    """A spreadsheet's dates, if that is what these numbers could be: it counts days, and here from 1927 to 2091."""
    if not all(1e4 <= value.number < 7e4 for value in column.values()):
        return None
    return {cell: Value.of(datetime(1899, 12, 30) + timedelta(value.number)) for cell, value in column.items()}
