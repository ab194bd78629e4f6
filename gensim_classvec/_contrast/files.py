"""A file's columns as the arguments of a contrast."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from .._support.files import FilePath
from .._support.notices import needs
from .._tables.matching import Matcher, is_gap
from .._tables.order import natural

with needs("cli"):
    from .._tables import dates, groups, labels
    from .._tables.columns import find
    from .._tables.opening import columns_of, opened

Column = str | int | None
Cells = dict[str, list[Any]]  # by the column's name


@dataclass(frozen=True)
class StudyColumns:
    """`contrast_file` describes them."""

    text: Column
    label: Column
    along: Column
    by: Column
    group: Column | bool
    within: Column | Sequence[Column]
    controls: Column | Sequence[Column]
    order: Iterable[Any] | None
    bins: Any
    within_bins: Any
    by_bins: Any
    day_first: bool | None
    label_separator: str | None

    def __post_init__(self) -> None:
        if self.along is not None and (self.label is not None or self.bins is not None or self.order is not None):
            raise ValueError("--along takes the place of --label, --bins and --order: give it or those")
        if self.by is None and self.by_bins is not None:
            raise ValueError("--by-bins needs --by")

    def roles(self) -> list[tuple[str, Column]]:
        """Each column that was asked for. The text and the label may be None, for the usual ones."""
        roles = [("text", self.text), ("label", self.label) if self.along is None else ("along", self.along)]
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


def _binned(name: str, cells: list[Any], bins: Any, day_first: bool | None) -> list[str | None]:
    with _in_column(name):
        return dates.binned(list(map(str, cells)), bins, day_first)


def _is_dated(cells: Iterable[Any]) -> bool:
    with suppress(ValueError):
        return any(dates.readings(set(map(str, cells)), None))
    return False


def _strata(columns: dict[str, list[Any]], bins: Any, day_first: bool | None) -> dict[str, list[str | None]]:
    if bins is not None and not isinstance(bins, Mapping):
        if not columns:
            raise ValueError("--within-bins needs --within")
        names = [name for name, cells in columns.items() if len(columns) == 1 or _is_dated(cells)]
        if len(names) != 1:
            raise ValueError(f"say which column --within-bins is for, as in --within-bins {next(iter(columns))}=20")
        bins = {names[0]: bins}
    bins = {list(columns)[find(list(columns), "within", name)]: own for name, own in (bins or {}).items()}
    return {
        name: _binned(name, cells, bins[name], day_first)
        if name in bins
        else labels.categories(name, cells, f"{name} value")
        for name, cells in columns.items()
    }


def _by_date(found: list[Any], day_first: bool | None) -> tuple[list[Any], list[Any] | None]:
    """Labels that are dates, without their gaps, and their order. Other labels are left as they are."""
    present = {label for label in found if isinstance(label, str) and not is_gap(label)}
    if len(present) < 2 or all(map(dates.NUMBER.fullmatch, present)) or not _is_dated(present):
        return found, None
    ways = dates.readings(present, day_first)
    if any(len(set(way.values())) < len(present) for way in ways):  # names that share a year
        return found, None
    order = dates.one_reading([sorted(present, key=lambda label: way[label].years) for way in ways])
    return [label if label in present else None for label in found], order


def _chosen(found: list[Any], order: Iterable[Any]) -> list[Any]:
    classes = natural({own for label in found for own in (label if isinstance(label, list) else [label]) if own})[0]
    match, order = Matcher(classes), list(order)
    if unknown := [own for own in order if match(own) is None]:
        raise KeyError(f"no row has the label {unknown[0]!r}; the labels are {classes!s:.300}")
    return [classes[match(own) or 0] for own in order]


def _several(given: Any) -> list[Column]:
    return [] if given is None else [given] if isinstance(given, str | int) else list(given)


def _cells(
    path: FilePath, columns: StudyColumns, missing: Collection[str], options: dict[str, Any]
) -> dict[str, Cells]:
    """By role. The roles "author" and "names" are for columns that might be the group."""
    roles = columns.roles()
    options.setdefault("expect", [name for _, name in roles if isinstance(name, str) and not name.isdigit()])
    with opened(path, **options) as table:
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


def _labels(name: str, cells: list[Any], columns: StudyColumns) -> tuple[list[Any], list[Any] | None]:
    """Each row's, and the classes if they have been chosen or are dates."""
    if columns.bins is None:
        with _in_column(name):
            found, classes = _by_date(labels.from_cells(cells, columns.label_separator), columns.day_first)
        labels.review(found)
    else:
        found, classes = _binned(name, cells, columns.bins, columns.day_first), None
    return found, classes if columns.order is None else _chosen(found, columns.order)


def _numbers(name: str, cells: list[Any], day_first: bool | None) -> list[float | None]:
    with _in_column(name):
        return dates.as_numbers([str(cell).strip() for cell in cells], day_first)


def _likely_group(cells: dict[str, Cells], texts: list[Any], arguments: dict[str, Any]) -> str | None:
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
) -> tuple[Iterator[Any], dict[str, Any]]:
    """The texts, and those of a study's options that the file gives."""
    cells, day_first = _cells(path, columns, missing, options), columns.day_first
    ((text_name, texts),) = cells["text"].items()
    if not any("".join(text).strip() for text in texts):
        raise ValueError(f"the column {text_name!r} has no text in any row: pick one with --text")

    arguments: dict[str, Any] = {
        "within": _strata(cells["within"], columns.within_bins, day_first),
        "controls": {name: _numbers(name, column, day_first) for name, column in cells["control"].items()},
    }
    for name, column in cells["label"].items():
        arguments["labels"], arguments["classes"] = _labels(name, column, columns)
    for name, column in cells["along"].items():
        arguments["along"] = _numbers(name, column, day_first)
    for levels in _strata(cells["by"], columns.by_bins, day_first).values():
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
