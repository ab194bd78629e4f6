"""A column of numbers, written with any country's marks."""

import re
from collections.abc import Collection

from .order import NUMBER

UNIT = re.compile(r"^([-+]?)([$€£¥₹])\s?|\s?([%$€£¥₹])$")
MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[0-2])\.(19|20)\d\d|(19|20)\d\d\.(0[1-9]|1[0-2])")


def _pattern(decimal: str) -> re.Pattern[str]:
    """The other mark, a space or an apostrophe may part the thousands. India parts the higher digits in twos."""
    point, other = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"\d+|[1-9]\d?\d?(?P<mark>{other}|[\s'’])\d{{3}}((?P=mark)\d{{3}})*|[1-9]\d?({other}\d\d)+{other}\d{{3}}"
    return re.compile(rf"[-+]?(({whole})({point}\d*)?|{point}\d+)([eE][-+]?\d+)?")


PATTERNS = {decimal: _pattern(decimal) for decimal in ".,"}


def _bare(cell: str) -> str:
    return cell if cell[-1].isdigit() and cell[0].isdigit() else UNIT.sub(r"\1", cell.replace("\u2212", "-"))


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(_bare(cell)) for pattern in PATTERNS.values())


def _check_units(cells: Collection[str]) -> None:
    """Dollars cannot be compared with euros, and beside 5%, 0.05 could be the same or a hundredth of it."""
    by_unit = {(found[2] or found[3]) if (found := UNIT.search(cell)) else "": cell for cell in cells}
    if len(by_unit.keys() - {""}) > 1 or "%" in by_unit and "" in by_unit:
        first, second, *_ = (cell for _, cell in sorted(by_unit.items(), reverse=True))
        raise ValueError(f"{first!r} and {second!r} are in different units: write them in one")


def _value(bare: str, decimal: str) -> float:
    return float(re.sub(rf"[^-+\deE{decimal}]", "", bare).replace(",", "."))


def read(cells: Collection[str], decimal: str | None) -> dict[str, float] | None:
    """Each cell's value, if the column as a whole shows which mark is the decimal one. None if some are no numbers."""
    if all(map(str.isdecimal, cells)):
        return {cell: float(cell) for cell in cells}
    if not all(map(is_number, cells)):
        return None
    bare = {cell: _bare(cell) for cell in cells}
    misfits = []
    readings = []
    if list(bare) != list(bare.values()):
        _check_units(cells)
    for mark in decimal or ".,":
        if misfit := next((cell for cell in cells if not PATTERNS[mark].fullmatch(bare[cell])), None):
            misfits.append(misfit)
        elif mark == "." and all(map(NUMBER.fullmatch, bare.values())):
            readings.append({cell: float(bare[cell]) for cell in cells})
        else:
            readings.append({cell: _value(bare[cell], mark) for cell in cells})
    if not readings and decimal:
        raise ValueError(
            f"{misfits[0]!r} is no number with {decimal!r} as its decimal mark: mend it, or change --decimal"
        )
    if not readings:
        raise ValueError(f"{misfits[0]!r} and {misfits[1]!r} have different decimal marks: write them alike")
    if unclear := [cell for cell in cells if readings[0][cell] != readings[-1][cell]]:
        raise ValueError(
            f"in {unclear[0]!r} the mark could be for thousands or decimals: name the decimal mark with "
            '--decimal "." or --decimal ","'
        )
    if decimal is None and all(map(MONTH_AND_YEAR.fullmatch, cells)):
        raise ValueError(
            f'{min(cells)!r} could be a number, or a month and a year: pass --decimal ".", or --date-format with '
            "%m.%Y or %Y.%m"
        )
    return readings[0]
