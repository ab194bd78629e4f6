"""A column of cells to the labels that its owner meant."""

import ast
import json
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from itertools import compress

from . import review
from .cells import Cell, FileLabel
from .matching import canonical, is_gap, without_gaps
from .table import NotText

BITS = {"0": False, "1": True, "false": False, "true": True}
VERDICT = re.compile(r"(?i)(\w+[_ .])?(answer|verdict|status|decision|judge?ment)")  # a column's name
ACCEPTED = re.compile(r"(?i)accept(ed)?|approved?|validated|submitted")
REJECTED = re.compile(r"(?i)reject(ed)?|ignored?|skip(ped)?|discard(ed)?")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BRACKETED = re.compile(
    r"(?:array\()?\[(.*)\](?:, dtype=[^)]*)?\)?|c?\((.*)\)|\{(.*)\}|(?:set\(|character\(0)()\)", re.DOTALL
)
_NUMPY_SCALAR = re.compile(rf"np\.\w+\(({_QUOTED}|[^()]*)\)|np\.(True|False)_")
_SCALAR = r"(?:[-+]?[\d.]+(?:e[-+]?\d+)?|true|false)"
_SCALARS = re.compile(rf"\s*(?:{_SCALAR}(?:[\s,]+{_SCALAR})*)?[\s,]*", re.IGNORECASE)
_NESTED = re.compile(rf"\[\s*[\[{{]|\{{\s*(?:{_QUOTED})\s*:")  # an object, or a list of lists or objects
_BARE_BITS = re.compile(r"(?![01],[01]$)[01](\.0)?([ ,;|]+[01](\.0)?)+")  # "1,0" is a number in much of the world


def _items(cell: str, unquoted: bool) -> list[str] | None:
    """The items of a list as Python, NumPy, JSON or Spark write it. Only with `unquoted` may words stand bare."""
    if not (found := _BRACKETED.fullmatch(cell)):
        return None
    if _NESTED.match(cell):
        with suppress(ValueError):
            match json.loads(cell):
                case {"choices": [*items]} | {"labels": [*items]} if all(isinstance(item, str) for item in items):
                    return items  # as Label Studio writes them
    inside = _NUMPY_SCALAR.sub(lambda scalar: scalar[1] or scalar[2] or "", found[found.lastindex or 0])
    if _SCALARS.fullmatch(inside) and (cell[0] != "(" or "," in inside or not inside):
        return [item.removesuffix(".") for item in inside.replace(",", " ").split()]  # NumPy writes 1.
    if re.fullmatch(rf"(?:\s*(?:{_QUOTED}|{_SCALAR})\s*:\s*[\w.\"]+\s*,?)+", inside):  # {"a": 1, "b": 0}
        pairs = re.findall(rf"({_QUOTED}|[\w.]+)\s*:\s*\"?([\w.]+)", inside)
        if all(canonical(value).lower() in BITS for _, value in pairs):
            return [_unquoted(name) for name, value in pairs if BITS[canonical(value).lower()]]
    if re.fullmatch(rf"[\s,]*(?:(?:{_QUOTED}|{_SCALAR}|None|null|nan)(?:[\s,]+|$))+", inside):
        items = re.findall(rf"{_QUOTED}|[^\s,]+", inside)
        return [_unquoted(item) for item in items if item not in ("None", "null", "nan")]
    return inside.split(",") if unquoted and cell[0] in "[{" and not _NESTED.match(cell) else None


def _unquoted(item: str) -> str:
    if item[0] not in "'\"":
        return item
    text = ast.literal_eval(item.replace("\\/", "/").replace("\n", "\\n"))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # JSON escapes an emoji as a pair


def _parsed(cells: set[str], separator: str | None) -> dict[str, list[str] | None]:
    """Each distinct cell's items, or None for a single label."""
    # "[spam]" is a label, unless others show that the column holds lists.
    bare = all(cell[0] in "[{" for cell in cells) and any("," in cell or len(cell) == 2 for cell in cells)
    bare = bare or any({item.strip() for item in _items(cell, True) or ()} & cells for cell in cells if "," in cell)
    lists = {cell: _items(cell, bare) for cell in cells}
    if separator:
        separator = {"\\n": "\n", "\\t": "\t"}.get(separator, separator)  # as they are typed in a shell
        return {cell: cell.split(separator) if items is None else items for cell, items in lists.items()}
    if all(map(_BARE_BITS.fullmatch, cells)):
        return {cell: re.split("[ ,;|]+", cell) for cell in cells}
    return lists


def _from_cells(cells: list[Cell], separator: str | None) -> list[FileLabel]:
    """A string, a list of them, or None for each cell. A 0/1 vector gives the places of its ones, from "0"."""
    cells = without_gaps([cell if isinstance(cell, list) else str(cell).strip() for cell in cells])
    parsed = _parsed({cell for cell in cells if isinstance(cell, str) and cell}, separator)
    labels: list[FileLabel] = []
    for cell in cells:
        items = cell if isinstance(cell, list) else parsed.get(cell)
        if items is None:
            labels.append(canonical(str(cell)) or None)
        else:
            labels.append(list(filter(None, map(canonical, map(str, items)))))
    given = [label for label in labels if label is not None]
    if given and all(isinstance(label, list) and all(item.lower() in BITS for item in label) for label in given):
        widths = set(map(len, given))
        if max(widths) > 2 and len(widths - {0}) > 1:
            raise ValueError(f"the labels are 0/1 vectors of different lengths, {sorted(widths)}: give each the same")
        if max(widths) > 2 or widths == {2}:  # [0], [1] and [0, 1] together are sets of classes
            return [label and [str(at) for at, item in enumerate(label) if BITS[item.lower()]] for label in labels]
    return labels


def from_cells(cells: list[Cell], separator: str | None, exact: bool) -> list[FileLabel]:
    """Without `exact`, what can hardly be a label of its own is refused."""
    labels = _from_cells(cells, separator)
    given = [label for label in labels if label is not None]
    counts = Counter(item for label in given for item in (label if isinstance(label, list) else [label]))
    if not exact and (nested := next(filter(_NESTED.match, counts), None)):
        raise ValueError(
            f"the label {nested!r:.60} is an object or a list of them: name the field that holds the labels, as in "
            "--label answer.choices, or pass --exact-labels to take it as it is"
        )
    review.labels(counts, len(given), exact)
    return labels


def _ticks(name: str, cells: list[Cell]) -> list[bool | None]:
    """A column of 0 and 1; or one that is empty but for one mark, such as an x or the option's own name."""
    values = ["" if is_gap(cell) else canonical(str(cell)).lower() for cell in cells]
    marks = set(values) - {""}
    if marks <= BITS.keys():
        return [BITS.get(value) for value in values]
    if len(marks) == 1 and "" in values and "no" not in marks:
        return [bool(value) or None for value in values]
    number, odd = next((number, value) for number, value in enumerate(values, 1) if value and value not in BITS)
    raise ValueError(
        f"several --label columns must each hold 0 or 1, but row {number} of {name!r} holds {odd!r:.40}: "
        "name one column"
    )


def from_columns(columns: dict[str, list[Cell]], exact: bool = False, missing: Collection[str] = ()) -> list[FileLabel]:
    """The names of the columns that each row ticks. A row that is empty in all of them has no label.

    Where no one typed a 0, such a row may instead have none of the labels, and `exact` or `missing` must say which.
    """
    ticks = list(zip(*(_ticks(name, cells) for name, cells in columns.items()), strict=True))
    is_empty = [all(tick is None for tick in row) for row in ticks]
    is_unclear = any(is_empty) and not all(is_empty) and not any(False in row for row in ticks) and "" not in missing
    if is_unclear and not exact:
        raise ValueError(
            f"row {is_empty.index(True) + 1} is empty in every --label column: pass --exact-labels if such a row has "
            'none of the labels, or --missing "" if it has not been coded yet'
        )
    rows = zip(ticks, is_empty, strict=True)
    return [None if empty and not is_unclear else list(compress(columns, row)) for row, empty in rows]


def without_rejected(
    labels: list[FileLabel], name: str, verdicts: list[Cell], missing: Collection[str]
) -> list[FileLabel]:
    """In a file of proposed labels, a column may say which of them a person accepted."""
    said = {str(verdict).strip() for verdict in verdicts} - {""}
    rejected = {verdict for verdict in said if REJECTED.fullmatch(verdict)}
    if not rejected or not all(map(ACCEPTED.fullmatch, said - rejected)):
        return labels
    if unsaid := sorted(rejected.difference(missing)):
        raise ValueError(
            f"the column {name!r} seems to turn some labels down: pass {' '.join(f'--missing {v}' for v in unsaid)} "
            "to leave those rows unlabelled, or --exact-labels to keep their labels"
        )
    return [None if str(own).strip() in rejected else label for label, own in zip(labels, verdicts, strict=True)]


def categories(name: str, cells: list[Cell], role: str, exact: bool = True) -> list[str | None]:
    """Groups or strata."""
    if odd := next((cell for cell in cells if isinstance(cell, NotText)), None):
        raise ValueError(f"the column {name!r} holds objects, such as {odd:.60}: name one field, as in {name}.id")
    values = [canonical(str(cell)) or None for cell in without_gaps(cells)]
    review.categories(Counter(filter(None, values)), role, exact)
    return values
