"""Users' text stays text in a spreadsheet."""

import re

_NUMBER = re.compile(r"[+-]?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][+-]?[0-9]+)?%?")


def as_text(cell: str) -> str:
    """A cell that a spreadsheet would run gets a leading apostrophe. Numbers are left alone."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    return f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell.strip()) else cell
