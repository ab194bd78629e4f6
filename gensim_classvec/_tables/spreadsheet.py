"""Users' text stays text in a spreadsheet."""

import re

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
