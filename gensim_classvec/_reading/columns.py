"""Finding a table's header, and the columns of text and labels in it."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from .._notices import warn

USUAL = {
    "text": ("text", "tweet", "sentence", "review", "message", "comment", "content", "body", "document", "question"),
    "label": ("label", "class", "labels", "category", "sentiment", "target", "topic", "intent"),
}
HEADER_ROWS = 10  # how far down a header is looked for


def key(name: Any) -> str:
    return str(name).strip().casefold()


def filled(row: Sequence[Any]) -> int:
    return sum(bool(str(cell).strip()) for cell in row)


def header_at(rows: Sequence[Sequence[Any]], wanted: Collection[str]) -> tuple[int, int]:
    """Which of these rows is the header, and how many of its names are known. Those above it are a title."""
    names = {*USUAL["text"], *USUAL["label"], *map(key, wanted)}
    known = [sum(key(cell) in names for cell in row) for row in rows[:HEADER_ROWS]]
    first_wide = next((at for at, row in enumerate(rows[:HEADER_ROWS]) if filled(row) > 1), 0)
    # Below a row as wide as itself, one known name is more likely a text or a label than a header.
    likely = [
        count
        if count > 1 or all(filled(above) < filled(rows[at]) for above in rows[:at]) or filled(rows[at]) == 1
        else 0
        for at, count in enumerate(known)
    ]
    return (likely.index(max(likely)), max(likely)) if any(likely) else (first_wide, 0)


def with_header(
    numbered: Iterable[tuple[int, list[Any]]], header: bool, wanted: Collection[str]
) -> tuple[list[str], list[list[Any]]]:
    """The names and rows of a grid whose rows come with their line numbers. Empty rows are left out."""
    grid = [(line, row) for line, row in numbered if filled(row)]
    if not grid:
        return [], []
    if header:
        at = header_at([row for _, row in grid[:HEADER_ROWS]], wanted)[0]
        if at:
            warn(f"the header is on line {grid[at][0]}; what is above it is left out")
        names = [str(name).strip() for name in grid[at][1]]
        grid = [(line, row) for line, row in grid[at + 1 :] if row != grid[at][1]]  # joined files repeat it
    else:
        names = [str(number + 1) for number in range(len(grid[0][1]))]
    while not names[-1] and not any(filled(row[len(names) - 1 :]) for _, row in grid):
        names.pop()
    for line, row in grid:
        if len(row) > len(names) and filled(row[len(names) :]):
            raise ValueError(
                f"line {line} has {len(row)} cells, but there are {len(names)} columns: quote any text "
                "that holds the separator, or name the separator with --separator"
            )
    return names, [[*row[: len(names)], *itertools.repeat("", len(names) - len(row))] for _, row in grid]


def find(names: Sequence[str], role: str, chosen: str | int | None) -> int:
    """The place of the "text" or "label" column: the one `chosen` by name or number, or the one with a usual name."""
    keys = [key(name) for name in names]
    if chosen is None:
        found = [at for at, name in enumerate(keys) if name == role]
        found = found or [at for at, name in enumerate(keys) if name in USUAL[role][:2]]
        found = found or [at for at, name in enumerate(keys) if name in USUAL[role]]
    else:
        found = [at for at, name in enumerate(names) if name == chosen]
        found = found or [at for at, name in enumerate(keys) if name == key(chosen)]
        found = found or [at for at in range(len(names)) if str(at + 1) == str(chosen)]
    if len(found) == 1:
        return found[0]
    problem = f"several columns could hold the {role}" if found else f"there is no {role} column"
    problem += "" if chosen is None else f" named {chosen!r}"
    listed = ", ".join(f"{name!r:.40}" for name in names[:30])
    hint = "" if found else ", and add --no-header if the first row is data"
    if len(names) == 1 and set(names[0]) & set(",;\t|"):
        hint = ", or name the character between cells with --separator"
    raise ValueError(f"{problem}. The columns are {listed}: pick one by name or number with --{role}{hint}")
