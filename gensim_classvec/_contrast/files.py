"""A file's columns as the arguments of a contrast."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from .._support.files import FilePath
from .._support.notices import needs
from .._support.values import Label
from .._tables.cells import Bins, Cell, Column, FileLabel
from .._tables.matching import Matcher, is_gap
from .._tables.order import natural

with needs("cli"):
    from .._tables import bins, groups, labels, values
    from .._tables.columns import each_of, expected, find, joined_texts
    from .._tables.opening import columns_of, opened
    from .._tables.values import Notation

Cells = dict[str, list[Cell]]  # by the column's name


@dataclass(frozen=True)
class StudyColumns:
    """`contrast_file` describes them."""

    text: Column | Sequence[Column]
    label: Column
    along: Column
    by: Column
    group: Column | bool
    within: Column | Sequence[Column]
    controls: Column | Sequence[Column]
    order: Iterable[Label] | None
    bins: Bins | None
    within_bins: Bins | Mapping[str, Bins] | None
    by_bins: Bins | None
    notation: Notation
    label_separator: str | None
    exact_labels: bool

    def __post_init__(self) -> None:
        if self.along is not None and (self.label is not None or self.bins is not None or self.order is not None):
            raise ValueError("--along takes the place of --label, --bins and --order: give it or those")
        if self.by is None and self.by_bins is not None:
            raise ValueError("--by-bins needs --by")

    def roles(self) -> list[tuple[str, Column]]:
        """Each column that was asked for. The text and the label may be None, for the usual ones."""
        roles = [("text", name) for name in each_of(self.text)]
        roles.append(("label", self.label) if self.along is None else ("along", self.along))
        roles += [("by", name) for name in _several(self.by)]
        roles += [("within", name) for name in _several(self.within)]
        roles += [("control", name) for name in _several(self.controls)]
        return roles + [("group", name) for name in _several(None if self.group is False else self.group)]


@contextmanager
def _in_column(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"the column {name!r}: {error}") from error


def _binned(name: str, cells: list[Cell], widths: Bins, notation: Notation) -> list[str | None]:
    with _in_column(name):
        return bins.binned(cells, widths, notation)


def _has_values(cells: list[Cell], notation: Notation) -> bool:
    """Whether it is a column of dates or numbers, though perhaps with a cell that cannot be read."""
    keys = [key for key in map(values.key_of, cells) if key != "" and not is_gap(key)]
    try:
        return bool(keys and values.readings(keys[:1], notation))
    except ValueError:
        return False


def _strata(
    cells: Cells, widths: Bins | Mapping[str, Bins] | None, columns: StudyColumns
) -> dict[str, list[str | None]]:
    if widths is not None and not isinstance(widths, Mapping):
        if not cells:
            raise ValueError("--within-bins needs --within")
        names = [name for name, column in cells.items() if len(cells) == 1 or _has_values(column, columns.notation)]
        if len(names) != 1:
            raise ValueError(f"say which column --within-bins is for, as in --within-bins {next(iter(cells))}=20")
        widths = {names[0]: widths}
    widths = {list(cells)[find(list(cells), "within", name)]: width for name, width in (widths or {}).items()}
    strata = {}
    for name, column in cells.items():
        if name in widths:
            strata[name] = _binned(name, column, widths[name], columns.notation)
        else:
            strata[name] = labels.categories(name, column, f"{name} value", columns.exact_labels)
    return strata


def _by_value(
    found: list[FileLabel], cells: list[Cell], notation: Notation
) -> tuple[list[FileLabel], list[str] | None]:
    """Labels that are dates or typed numbers, without their gaps, and their order. Others are left as they are."""
    cell_of = {
        label: cell for label, cell in zip(found, cells, strict=True) if isinstance(label, str) and not is_gap(label)
    }
    order = values.in_order(cell_of, notation) if len(cell_of) > 1 else None
    if order is None:
        return found, None
    return [None if isinstance(label, str) and label not in cell_of else label for label in found], order


def _chosen(found: list[FileLabel], order: Iterable[Label]) -> list[str]:
    classes = natural({name for label in found for name in (label if isinstance(label, list) else [label]) if name})[0]
    match, order = Matcher(classes), list(order)
    if unknown := [name for name in order if match(name) is None]:
        raise KeyError(f"no row has the label {unknown[0]!r}; the labels are {classes!s:.300}")
    return [classes[match(name) or 0] for name in order]


def _several(given: Column | Sequence[Column]) -> list[Column]:
    return [] if given is None else [given] if isinstance(given, str | int) else list(given)


def _refuse_guesses(names: Sequence[str], label: Column) -> None:
    """`predict` writes its guess, and beside it how sure it is."""
    if label is not None:
        place = find(names, "label", label)
        if re.fullmatch(r"predicted(_new)*,(probability|margin)(_new)*", ",".join(names[place : place + 2])):
            raise ValueError(
                f"the column {names[place]!r} holds labels that were guessed from the words, so a contrast would find "
                "differences even where there are none: use labels that people gave"
            )


def _cells(
    path: FilePath, columns: StudyColumns, missing: Collection[str], options: dict[str, Any]
) -> dict[str, Cells]:
    """By role. The roles "author" and "names" are for columns that might be the group."""
    roles = columns.roles()
    options.setdefault("expect", expected(name for _, name in roles))
    with opened(path, typed=True, **options) as table:
        _refuse_guesses(table.names, columns.label)
        spare = []
        if columns.group is None:
            used = {table.names[find(table.names, role, name)] for role, name in roles}
            spare = [("author", name) for name in _several(groups.author_column(table.names, used))]
            spare += [("names", name) for name in groups.name_columns(table, used)]
        found = columns_of(table, roles + [("label", name) for _, name in spare], missing)  # a label may be empty
    by_role: dict[str, Cells] = defaultdict(dict)
    for (role, _), (name, cells) in zip(roles + spare, found, strict=True):
        by_role[role][name] = cells
    return by_role


def _labels(name: str, cells: list[Cell], columns: StudyColumns) -> tuple[list[FileLabel], list[str] | None]:
    """Each row's, and the classes if they have been chosen or are dates."""
    if columns.bins is None:
        with _in_column(name):
            found = labels.from_cells(cells, columns.label_separator, columns.exact_labels)
            found, classes = _by_value(found, cells, columns.notation)
    else:
        found = list(_binned(name, cells, columns.bins, columns.notation))
        classes = None
    return found, classes if columns.order is None else _chosen(found, columns.order)


def _numbers(name: str, cells: list[Cell], notation: Notation) -> list[float | None]:
    with _in_column(name):
        return values.as_numbers(cells, notation)


def _likely_group(cells: dict[str, Cells], texts: list[Cell], arguments: dict[str, Any]) -> str | None:
    """An author's column, or else the coarsest of those that divide each class's rows."""
    for name, column in cells["author"].items():
        if groups.is_filled(column, texts):
            return name
    if "along" in arguments:
        tested, fewest = arguments["along"], 4
    else:
        tested = [tuple(label) if isinstance(label, list) else label for label in arguments["labels"]]
        fewest = len(set(tested) - {None}) + 2  # with no more names than classes, it is the label again
    sizes = {
        name: len(set(map(str, column)))
        for name, column in cells["names"].items()
        if groups.is_filled(column, texts) and groups.divides(column, tested, fewest)
    }
    return min(sizes, key=sizes.__getitem__, default=None)


def read_study(
    path: FilePath, columns: StudyColumns, missing: Collection[str] = (), **options: Any
) -> tuple[Iterator[Cell], dict[str, Any]]:
    """The texts, and those of a study's options that the file gives."""
    cells = _cells(path, columns, missing, options)
    notation = columns.notation
    texts = joined_texts(list(cells["text"].values()))
    text_name = ", ".join(cells["text"])
    if not any("".join(text).strip() for text in texts):
        raise ValueError(f"the column {text_name!r} has no text in any row: pick one with --text")

    arguments: dict[str, Any] = {
        "within": _strata(cells["within"], columns.within_bins, columns),
        "controls": {name: _numbers(name, column, notation) for name, column in cells["control"].items()},
    }
    for name, column in cells["label"].items():
        arguments["labels"], arguments["classes"] = _labels(name, column, columns)
    for name, column in cells["along"].items():
        arguments["along"] = _numbers(name, column, notation)
    for levels in _strata(cells["by"], columns.by_bins, columns).values():
        arguments["by"] = levels
    for name, column in cells["group"].items():
        arguments["groups"] = labels.categories(name, column, "group")
    if (group := _likely_group(cells, texts, arguments)) is not None:
        cells["group"][group] = (cells["names"] | cells["author"])[group]
        arguments["groups"] = groups.taken(group, cells["group"][group])

    roles = "text", "label", "along", "by", "group", "within", "control"
    arguments["columns"] = {role: list(cells[role]) for role in roles if cells[role]}
    left = deque(texts)  # the study keeps each text on disk, so it need not stay in memory once it is read
    return (left.popleft() for _ in range(len(left))), arguments
