"""What the user knows of each row, as arrays: its class or number, its group, its stratum and its controls."""

import zlib
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .._support.numbering import ids_in, renumber
from .._support.values import Label, as_list, is_missing, is_no_label, is_several, labels_in, present
from .._tables.order import natural
from .options import StudyOptions

RANGES = 5  # into which a number is cut, for counts and examples. The test uses the number itself
FEW_VALUES = 7  # a number with no more keeps each as a class
MOST_CLASSES = 500  # times the levels of `by`. A word's time grows with their square


class Categories(NamedTuple):
    ids: np.ndarray  # -1 is missing
    names: list[Hashable]

    def hashes(self) -> np.ndarray:
        return np.array([*(zlib.crc32(ascii(name).encode()) for name in self.names), 0], np.uint64)[self.ids]


def _column(name: str, values: object, rows: int) -> list[Any]:
    if not is_several(values) or isinstance(values, Mapping):
        raise TypeError(f"{name} must hold a value for each row, and {values!r:.40} does not")
    if len(values := as_list(values)) != rows:
        raise ValueError(f"there are {rows} rows, but {name} has {len(values)} values: each row needs one")
    return values


def categories(name: str, values: object, rows: int) -> Categories:
    index: dict[Hashable, int] = {}
    values = _column(name, values, rows)
    try:
        ids = ids_in(index, values, grow=True)
    except TypeError as error:
        raise TypeError(f"{name} must hold one value for each row, such as a string or a number ({error})") from None
    known = np.array([not is_no_label(value) for value in index], bool)
    return Categories(renumber(ids, np.where(known, known.cumsum() - 1, -1)), labels_in(index))


def numbers(name: str, values: object, rows: int) -> np.ndarray:
    values = _column(name, values, rows)
    try:
        found = np.array([np.nan if is_missing(value) else float(value) for value in values])
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers ({error}); for categories, use labels or within") from None
    if np.isinf(found).any():
        raise ValueError(f"row {np.isinf(found).argmax()} of {name} is infinite")
    return found


def _one_label(labels: Label | list[Label], at: int) -> Label:
    if not isinstance(labels, list | set | np.ndarray):
        return labels
    if len(distinct := set(labels_in(labels))) > 1:
        raise ValueError(
            f"row {at} has several labels, so its uses would count on both sides of a contrast: give each row one"
        )
    return distinct.pop() if distinct else None


def _ranges(along: np.ndarray) -> Categories:
    """About equally many rows in each."""
    known = along[~np.isnan(along)]
    values = np.unique(along[~np.isnan(along)])
    firsts = values
    if len(values) > FEW_VALUES:
        firsts = np.unique(np.quantile(known, np.arange(RANGES) / RANGES, method="higher"))
        firsts = firsts if len(firsts) > 1 else values[:2]
    lasts = values[np.searchsorted(values, [*firsts[1:], np.inf]) - 1] if len(values) else values
    digits = next(n for n in range(4, 18) if len({f"{value:.{n}g}" for value in firsts}) == len(firsts))

    def shown(value: float) -> float:
        return int(value) if value.is_integer() else float(f"{value:.{digits}g}")

    pairs = zip(map(shown, firsts.tolist()), map(shown, lasts.tolist()), strict=True)
    names: list[Hashable] = [
        lo if len(firsts) == len(values) else f"{lo} to {hi}" if lo != hi else str(lo) for lo, hi in pairs
    ]
    return Categories(np.where(np.isnan(along), -1, np.searchsorted(firsts, along, side="right") - 1), names)


def _named(name: str, given: Any) -> dict[str, Any]:
    """One column or several, by name."""
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        return {str(key): given[key] for key in given}
    return {} if given is None else {name: given}


def _in_order(name: str, values: Any, given: Categories, chosen: Iterable[Label] | None) -> tuple[Categories, bool]:
    """The chosen categories, or all in their own order; and whether that order means something."""
    names, ordered = natural(given.names)
    if chosen is None and getattr(getattr(values, "dtype", None), "ordered", False):  # pandas' ordered categories
        chosen = [value for value in values.dtype.categories if value in given.names]
    if chosen is not None:
        names, ordered = list(dict.fromkeys(present(chosen))), True
    if unknown := set(names).difference(given.names):
        raise KeyError(f"no row has the {name} {min(unknown, key=names.index)!r}; the {name}s are {given.names!s:.300}")
    places = ids_in({value: at for at, value in enumerate(names)}, given.names)
    return Categories(renumber(given.ids, places), names), ordered


class Variables:
    """In the user's order of rows. A row is `usable` if it has a value of everything."""

    def __init__(self, rows: int, labels: Iterable[object], options: StudyOptions) -> None:
        along = options.along
        groups = options.groups
        within = options.within
        controls = options.controls
        self.along = None if along is None else numbers("along", along, rows)
        if self.along is None:
            one_each = [_one_label(each, at) for at, each in enumerate(_column("labels", labels, rows))]
            given = categories("labels", one_each, rows)
            self.label, self.ordered = _in_order("label", labels, given, options.classes)
            unlabelled = given.ids < 0
        else:
            self.label, self.ordered, unlabelled = _ranges(self.along), True, np.isnan(self.along)
        self.by = None
        if options.by is not None:
            self.by = _in_order("value", options.by, categories("by", options.by, rows), None)[0]
        self._check_classes()
        self._prefer_order(options.known_classes)
        self.group = None if groups is None else categories("groups", groups, rows)
        self.strata = {name: categories(name, values, rows) for name, values in _named("within", within).items()}
        self.controls = {name: numbers(name, values, rows) for name, values in _named("controls", controls).items()}

        self.usable = self.label.ids >= 0
        self.left_out = {
            "have no label" if along is None else "have no value of along": int(unlabelled.sum()),
            "are of classes that were not chosen": int((~self.usable & ~unlabelled).sum()),
        }
        named = [("groups", self.group), ("by", self.by), *self.strata.items()]
        gaps = [(name, column.ids < 0) for name, column in named if column is not None]
        gaps += [(name, np.isnan(column)) for name, column in self.controls.items()]
        for name, gap in gaps:
            if gap[self.usable].all():
                raise ValueError(f"row {self.usable.argmax()} has no value in {name}, and nor has any other")
            reason = f"have no value in {name}"
            self.left_out[reason] = self.left_out.get(reason, 0) + int((gap & self.usable).sum())
            self.usable &= ~gap

    def _check_classes(self) -> None:
        classes = len(self.label.names)
        if classes < 2:
            kind = "two classes" if self.along is None else "two values of along"
            raise ValueError(f"a contrast needs rows of {kind} or more, and has {self.label.names}")
        if classes > MOST_CLASSES:
            raise ValueError(
                f"there are {classes:,} classes, and the limit is {MOST_CLASSES}: check that this is the label, choose "
                "some with --order (classes=), or for numbers and dates use --bins or --along"
            )
        if self.by is not None and classes * len(self.by.names) > MOST_CLASSES:
            raise ValueError(
                f"{classes} classes at {len(self.by.names):,} values of by are more than the limit of {MOST_CLASSES}: "
                "use wider categories, as with --by-bins"
            )

    def level_ids(self) -> np.ndarray:
        """Without `by`, all rows are at one level."""
        return np.zeros(len(self.usable), np.int64) if self.by is None else self.by.ids.astype(np.int64)

    def _prefer_order(self, known: Iterable[Label]) -> None:
        """List classes that have no order of their own as they are listed here."""
        if not self.ordered:
            names = [label for label in dict.fromkeys([*known, *self.label.names]) if label in self.label.names]
            places = ids_in({label: at for at, label in enumerate(names)}, self.label.names)
            self.label = Categories(renumber(self.label.ids, places), names)

    def ties(self) -> np.ndarray:
        """A number for each row that depends on its values, and not on where it stands."""
        categorical = self.label, self.group, self.by, *self.strata.values()
        numeric = self.along, *self.controls.values()
        columns = [variable.hashes() for variable in categorical if variable is not None]
        columns += [variable.view(np.uint64) for variable in numeric if variable is not None]
        ties = np.zeros(len(self.usable), np.uint64)
        for column in columns:
            ties = (ties ^ ties >> np.uint64(29) ^ column) * np.uint64(0xBF58476D1CE4E5B9)
        return ties
