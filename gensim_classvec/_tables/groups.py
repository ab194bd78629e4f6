"""The column that groups a table's rows, where the user has named none."""

from collections.abc import Collection, Sequence
from typing import Any

from .._support.notices import warn
from . import labels
from .columns import key
from .table import NotText

AUTHORS = "speaker speaker_id speaker_name author author_id user_id username user_name screen_name user respondent"


def author_column(names: Sequence[str], used: Collection[str]) -> str | None:
    """The first column that is named like an author's and has no other role."""
    for usual in AUTHORS.split():
        for name in names:
            if key(name) == usual and name not in used:
                return name
    return None


def authors(name: str, cells: list[Any]) -> list[str | None] | None:
    """The cells of that column as groups, unless most of them name nobody."""
    named = sum(bool(cell) and not isinstance(cell, NotText) for cell in cells)
    if 2 * named <= len(cells):
        return None
    warn(f"the column {name!r} is taken as the group: name another with --group, or pass --no-group")
    return labels.categories(name, cells, "group")
