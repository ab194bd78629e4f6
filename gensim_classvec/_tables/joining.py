"""Several tables as one: the files of a folder, or the sheets of a workbook."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from .._support.notices import warn
from .cells import Cell
from .columns import USUAL, key, usual_places
from .table import FileTable, Options


class TablePart(NamedTuple):
    name: str
    table: FileTable
    known: dict[str, str]  # cells that its name gives to all its rows

    @property
    def header(self) -> tuple[str, ...]:
        return *self.table.names, *self.known


@contextmanager
def naming(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise (UnicodeError if isinstance(error, UnicodeError) else ValueError)(f"{name}: {error}") from error


def some(names: Sequence[str]) -> str:
    """For a message."""
    return ", ".join(names[:10]) + (f" and {len(names) - 10:,} more" if len(names) > 10 else "")


def _role(name: str) -> str | None:
    return next((role for role, usual in USUAL.items() if key(name) in usual), None)


def _place(name: str, names: list[str], common: Sequence[str]) -> int | None:
    """Of a column in one part, which may spell it in another case, or call its text or label by another usual name."""
    for spell in (str, key):
        if spell(name) in (spelt := list(map(spell, names))):
            return spelt.index(spell(name))
    if (role := _role(name)) is None:
        return None
    found = usual_places(["" if key(other) in map(key, common) else other for other in names], role)
    return found[0] if len(found) == 1 else None


def joined(parts: list[TablePart], options: Options, first: Sequence[str] = ()) -> FileTable:
    """`first` names columns that come before the others."""
    headers = dict.fromkeys(part.header for part in parts)
    common = set.intersection(*({key(name) for name in header} for header in headers))
    names, asked = list(first), set(map(key, options.expect))
    for header in headers:
        taken = {_place(name, list(header), list(common)) for name in names}
        names += [
            name for at, name in enumerate(header) if at not in taken or key(name) in asked - set(map(key, names))
        ]

    def rows(columns: Sequence[int]) -> Iterator[list[Cell] | None]:
        wanted = [names[column] for column in columns]
        places = {header: [_place(name, list(header), list(common)) for name in wanted] for header in headers}
        for at, name in enumerate(wanted):
            lacking = [part.name for part in parts if places[part.header][at] is None]
            if lacking and (key(name) in asked or _role(name)):
                warn(f"{len(lacking):,} of the tables have no column {name!r}, so it is empty there: {some(lacking)}")
        for part in parts:
            found, width = places[part.header], len(part.table.names)
            read = [place for place in found if place is not None and place < width]
            with naming(part.name):
                for row in part.table.rows(read):
                    cells = dict(enumerate(part.known.values(), width)) | dict(zip(read, row or (), strict=False))
                    yield None if row is None else ["" if place is None else cells[place] for place in found]

    return FileTable(names, rows)
