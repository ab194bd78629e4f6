"""Finding the columns of text and labels among a table's names."""

from collections.abc import Iterable, Sequence

from .cells import Cell, Column
from .table import NotText

USUAL = {
    "text": ("text", "tweet", "sentence", "review", "message", "comment", "content", "body", "document", "question"),
    "label": ("label", "class", "labels", "category", "sentiment", "target", "topic", "intent"),
}


def key(name: object) -> str:
    return str(name).strip().casefold()


def has_usual(names: Sequence[str], role: str) -> bool:
    return any(key(name) in USUAL[role] for name in names)


def usual_places(names: Sequence[str], role: str) -> list[int]:
    """Of the columns with the plainest of the role's usual names."""
    usual = USUAL.get(role, ())
    for allowed in ((role,), usual[:2], usual):
        if found := [at for at, name in enumerate(names) if key(name) in allowed]:
            return found
    return []


def find(names: Sequence[str], role: str, chosen: str | int | None) -> int:
    """The place of the column with this role: the one `chosen` by name or number, or the one with a usual name."""
    keys = [key(name) for name in names]
    if chosen is None:
        found = usual_places(names, role)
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


def checked_texts(cells: list[Cell], name: str) -> list[Cell]:
    """Each must be a text, or a list of tokens."""
    for number, cell in enumerate(cells, 1):
        items = cell if isinstance(cell, list) else [cell]
        passages = cell is items and sum(str(item).count(" ") for item in items) > 2 * len(items)
        if passages or any(isinstance(item, NotText | list) for item in items):
            raise ValueError(
                f"row {number} of the column {name!r} is neither a text nor a list of tokens: {cell!s:.60}. Choose "
                f"another with --text; a dotted name, such as {name}.body, reaches inside an object"
            )
    return cells


def each_of(chosen: Column | Sequence[Column]) -> list[Column]:
    """One column or several, each once."""
    return [chosen] if chosen is None or isinstance(chosen, str | int) else list(dict.fromkeys(chosen)) or [None]


def expected(chosen: Iterable[object]) -> list[str]:
    """Those that are names, which help to find the header."""
    return [name for name in chosen if isinstance(name, str) and not name.isdigit()]


def _one_text(cells: Sequence[Cell]) -> Cell:
    filled = [cell for cell in cells if cell]
    if filled and all(isinstance(cell, list) for cell in filled):
        return [token for tokens in filled for token in tokens]
    return "\n\n".join(" ".join(cell) if isinstance(cell, list) else cell for cell in filled)


def joined_texts(columns: Sequence[list[Cell]]) -> list[Cell]:
    """Several columns of text, such as a title and a body, as one."""
    return columns[0] if len(columns) == 1 else list(map(_one_text, zip(*columns, strict=True)))


def of_text(chosen: Column | Sequence[Column], remembered: Sequence[str], names: Iterable[str]) -> list[Column]:
    """The columns that are chosen, or else those that a model was trained on, if the table has any of them."""
    if each_of(chosen) == [None] and not set(map(key, remembered)).isdisjoint(map(key, names)):
        return list(remembered)
    return each_of(chosen)
