"""A table's cells: their types, and how one stays text in a spreadsheet."""

import re
from collections.abc import Sequence

Cell = str | list[str]  # as it was typed
FileLabel = str | list[str] | None  # one label, several, or none
Column = str | int | None  # by name or number; or None for the one with a usual name
Bins = float | Sequence[float] | str  # a width, the values at which bins start, or "month"

_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?%?")


def _is_formula(cell: str) -> bool:
    """Numbers are none. Apostrophes before one do not count, so that `as_written` can undo `as_text`."""
    cell = cell.lstrip("'")
    starts_as_one = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    return starts_as_one and not _NUMBER.fullmatch(cell.strip())


def as_text(cell: str) -> str:
    """A cell that a spreadsheet would run gets a leading apostrophe."""
    return f"'{cell}" if _is_formula(cell) else cell


def as_written(cell: str) -> str:
    """Without the apostrophe that `as_text` adds."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell) else cell
