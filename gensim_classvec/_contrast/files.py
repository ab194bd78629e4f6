"""A file's columns as the arguments of a contrast."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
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


def arguments(
    path: FilePath,
    *,
    text: Column,
    label: Column,
    along: Column,
    group: Column | bool,
    within: Column | Sequence[Column],
    controls: Column | Sequence[Column],
    order: Iterable[Any] | None,
    bins: Any,
    within_bins: Any,
    day_first: bool | None,
    label_separator: str | None,
    missing: Collection[str] = (),
    **options: Any,
) -> dict[str, Any]:
    """See `contrast_file`."""
    if along is not None and (label is not None or bins is not None or order is not None):
        raise ValueError("--along takes the place of --label, --bins and --order: give it or those")
    chosen = [("text", text), ("label", label) if along is None else ("along", along)]
    chosen += [("within", name) for name in _several(within)] + [("control", name) for name in _several(controls)]
    chosen += [] if group is None or group is False else [("group", group)]
    options.setdefault("expect", [name for _, name in chosen if isinstance(name, str) and not name.isdigit()])
    with opened(path, **options) as table:
        used = {table.names[find(table.names, *own)] for own in chosen}
        author = groups.author_column(table.names, used) if group is None else None
        guessed = [] if author is None else [author]
        found = columns_of(table, chosen + [("label", name) for name in guessed], missing)
    by_role: dict[str, dict[str, list[Any]]] = {
        role: {} for role in ("text", "label", "along", "within", "control", "group")
    }
    for (role, _), (name, cells) in zip(chosen + [("group", name) for name in guessed], found, strict=True):
        by_role[role][name] = cells

    (texts,), result = by_role["text"].values(), dict[str, Any]()
    if not any("".join(text).strip() for text in texts):
        raise ValueError(f"the column {next(iter(by_role['text']))!r} has no text in any row: pick one with --text")
    for name, cells in by_role["group"].items():
        result["groups"] = groups.authors(name, cells) if guessed else labels.categories(name, cells, "group")
    for name, cells in by_role["label"].items():
        if bins is None:
            with _in_column(name):
                result["labels"], result["classes"] = _by_date(labels.from_cells(cells, label_separator), day_first)
            labels.review(result["labels"])
        else:
            result["labels"] = _binned(name, cells, bins, day_first)
        if order is not None:
            result["classes"] = _chosen(result["labels"], order)
    numbers = {}
    for name, cells in (by_role["along"] | by_role["control"]).items():
        with _in_column(name):
            numbers[name] = dates.as_numbers([str(cell).strip() for cell in cells], day_first)
    result["controls"] = {name: numbers[name] for name in by_role["control"]}
    result["along"] = next((numbers[name] for name in by_role["along"]), None)
    left = deque(texts)  # the study keeps each text on disk, so it need not stay in memory once it is read
    result["texts"] = (left.popleft() for _ in range(len(left)))
    return result | {"within": _strata(by_role["within"], within_bins, day_first)}
