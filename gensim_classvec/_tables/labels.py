"""A column of cells to the labels that its owner meant, and warnings about those that look like mistakes."""

import ast
import difflib
import re
import unicodedata
from collections import Counter, defaultdict
from typing import Any

from .._support.notices import warn
from .._text.spelling import plain
from .matching import canonical, check_distinct, is_gap, without_gaps
from .table import NotText

BITS = {"0": False, "1": True, "false": False, "true": True}
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BRACKETED = re.compile(r"(?:array\()?\[(.*)\](?:, dtype=[^)]*)?\)?|\((.*)\)|\{(.*)\}|set\(()\)", re.DOTALL)
_NUMPY_SCALAR = re.compile(rf"np\.\w+\(({_QUOTED}|[^()]*)\)|np\.(True|False)_")
_SCALAR = r"(?:[-+]?[\d.]+(?:e[-+]?\d+)?|true|false)"
_SCALARS = re.compile(rf"\s*(?:{_SCALAR}(?:[\s,]+{_SCALAR})*)?[\s,]*", re.IGNORECASE)
_BARE_BITS = re.compile(r"(?![01],[01]$)[01](\.0)?([ ,;|]+[01](\.0)?)+")  # "1,0" is a number in much of the world


def _items(cell: str, unquoted: bool) -> list[str] | None:
    """The items of a list as Python, NumPy, JSON or Spark write it. Only with `unquoted` may words stand bare."""
    if not (found := _BRACKETED.fullmatch(cell)):
        return None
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
    return inside.split(",") if unquoted and cell[0] in "[{" else None


def _unquoted(item: str) -> str:
    if item[0] not in "'\"":
        return item
    text = ast.literal_eval(item.replace("\\/", "/").replace("\n", "\\n"))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # JSON escapes an emoji as a pair


def _parsed(cells: set[str], separator: str | None) -> dict[str, list[str] | None]:
    """Each distinct cell's items, or None for a single label."""
    # "[spam]" is a label, unless others show that the column holds lists.
    bare = all(cell[0] in "[{" for cell in cells) and any("," in cell or len(cell) == 2 for cell in cells)
    lists = {cell: _items(cell, bare) for cell in cells}
    if separator:
        return {cell: cell.split(separator) if items is None else items for cell, items in lists.items()}
    if all(map(_BARE_BITS.fullmatch, cells)):
        return {cell: re.split("[ ,;|]+", cell) for cell in cells}
    return lists


def from_cells(cells: list[Any], separator: str | None) -> list[Any]:
    """A string, a list of them, or None for each cell. A 0/1 vector gives the places of its ones, from "0"."""
    cells = without_gaps([cell if isinstance(cell, list) else str(cell).strip() for cell in cells])
    parsed = _parsed({cell for cell in cells if isinstance(cell, str) and cell}, separator)
    labels: list[Any] = []
    for cell in cells:
        items = cell if isinstance(cell, list) else parsed.get(cell)
        labels.append(canonical(cell) or None if items is None else list(filter(None, map(canonical, map(str, items)))))
    given = [label for label in labels if label is not None]
    if given and all(isinstance(label, list) and all(item.lower() in BITS for item in label) for label in given):
        widths = set(map(len, given))
        if max(widths) > 2 and len(widths - {0}) > 1:
            raise ValueError(f"the labels are 0/1 vectors of different lengths, {sorted(widths)}: give each the same")
        if max(widths) > 2 or widths == {2}:  # [0], [1] and [0, 1] together are sets of classes
            return [label and [str(at) for at, item in enumerate(label) if BITS[item.lower()]] for label in labels]
    return labels


def from_columns(columns: dict[str, list[Any]]) -> list[Any]:
    """The names of the columns in which each row has a 1. A row that is empty in all of them has no label."""
    rows: list[Any] = []
    for number, cells in enumerate(zip(*columns.values(), strict=True), 1):
        values = dict(zip(columns, ("" if is_gap(c) else canonical(str(c)).lower() for c in cells), strict=True))
        if odd := [name for name, value in values.items() if value and value not in BITS]:
            raise ValueError(
                f"several --label columns must each hold 0 or 1, but row {number} of {odd[0]!r} holds "
                f"{values[odd[0]]!r:.40}: name one column"
            )
        rows.append([name for name, value in values.items() if BITS.get(value)] if any(values.values()) else None)
    return rows


def _twins(counts: Counter[str]) -> tuple[str, str] | None:
    """Two labels that differ by case, spacing or punctuation at an end, or a rare one a letter off a common one."""
    spellings = defaultdict(list)
    for label in counts:
        usual = plain(unicodedata.normalize("NFKC", label)).casefold()
        if letters := re.sub(r"(?<=[^\W\d])[\s_-]+(?=[^\W\d])", "", usual).lstrip(",;*'\"`").rstrip(".,;:!?*'\"`。、 "):
            spellings[letters].append(label)
    if alike := next((labels for labels in spellings.values() if len(labels) > 1), None):
        return alike[0], alike[1]
    words = [label for label in counts if len(label) > 4 and label.isalpha()] if len(counts) < 300 else []
    for rare in words:
        common = [label for label in words if counts[label] >= 10 * counts[rare] and abs(len(label) - len(rare)) < 2]
        if near := difflib.get_close_matches(rare, common, 1, 0.85):
            return near[0], rare
    return None


def _joiner(counts: Counter[str]) -> tuple[str, str] | None:
    """A label that is made of others, and what joins them."""
    for mark in ("|", ";", ",", "+", "/", "&", " "):
        parts = {label: [part.strip() for part in label.split(mark)] for label in counts}
        uses = Counter(part for own in parts.values() for part in set(own))
        for label, own in parts.items():
            several = len(own) > 1 and all(own)
            if several and (any(uses[part] > 1 for part in own) if mark in "|;," else all(p in counts for p in own)):
                return label, mark
    return None


def review_values(counts: Counter[str], role: str) -> None:
    """For labels, groups and strata alike."""
    if twins := _twins(counts):
        warn(f"the {role}s {twins[0]!r} and {twins[1]!r} are taken to differ: if they are one, spell them alike")
    # With only one other value, nothing would be left to compare, so it must be meant.
    if len(counts) > 2 and (gaps := [value for value in counts if is_gap(value) and value != "none"]):
        warn(
            f"{gaps[0]!r} is taken as a {role}, in {counts[gaps[0]]} rows: if it marks a gap, pass --missing {gaps[0]}"
        )


def review(labels: list[Any]) -> None:
    given = [label for label in labels if label is not None]
    counts = Counter(item for label in given for item in (label if isinstance(label, list) else [label]))
    review_values(counts, "label")
    if joined := _joiner(counts):
        warn(f"labels such as {joined[0]!r} look like several in one: if so, pass --label-separator {joined[1]!r}")
    elif stray := [own for own in counts if re.search(r"""^['",;].|.[,;]$|^[^"]+"$|^\[[^])]*$|^[^[(]+\]$""", own)]:
        warn(f"the label {stray[0]!r} has stray punctuation: mend it, or check --separator and --label-separator")
    else:
        check_distinct(counts, len(given), refuse=False)


def categories(name: str, cells: list[Any], role: str) -> list[str | None]:
    """Groups or strata."""
    if odd := next((cell for cell in cells if isinstance(cell, NotText)), None):
        raise ValueError(f"the column {name!r} holds objects, such as {odd:.60}: name one field, as in {name}.id")
    values = [canonical(str(cell)) or None for cell in without_gaps(cells)]
    review_values(Counter(filter(None, values)), role)
    return values
