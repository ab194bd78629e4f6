"""What the user knows of each row, as arrays: its class or number, its group, its stratum and its controls."""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .._support.numbering import ids_in, renumber
from .._support.values import as_list, is_missing, is_several, present
from .._tables.order import natural

RANGES = 5  # into which a number is cut, for counts and examples. The test uses the number itself
FEW_VALUES = 7  # a number with no more keeps each as a class


class Categories(NamedTuple):
    ids: np.ndarray  # -1 is missing
    names: list[Any]

    def hashes(self) -> np.ndarray:
        return np.array([*(zlib.crc32(ascii(name).encode()) for name in self.names), 0], np.uint64)[self.ids]


def _column(name: str, values: Any, rows: int) -> list[Any]:
    if not is_several(values) or isinstance(values, Mapping):
        raise TypeError(f"{name} must hold a value for each row, and {values!r:.40} does not")
    if len(values := as_list(values)) != rows:
        raise ValueError(f"there are {rows} rows, but {name} has {len(values)} values: each row needs one")
    return values


def categories(name: str, values: Any, rows: int) -> Categories:
    index: dict[Any, int] = {}
    values = _column(name, values, rows)
    try:
        ids = ids_in(index, values, grow=True)
    except TypeError as error:
        raise TypeError(f"{name} must hold one value for each row, such as a string or a number ({error})") from None
    known = np.array([not is_missing(value) for value in index], bool)
    return Categories(renumber(ids, np.where(known, known.cumsum() - 1, -1)), present(index))


def numbers(name: str, values: Any, rows: int) -> np.ndarray:
    values = _column(name, values, rows)
    try:
        found = np.array([np.nan if is_missing(value) else float(value) for value in values])
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers ({error}); for categories, use labels or within") from None
    if np.isinf(found).any():
        raise ValueError(f"row {np.isinf(found).argmax()} of {name} is infinite")
    return found


def _one_label(labels: Any, at: int) -> Any:
    if not isinstance(labels, list | set | np.ndarray):
        return labels
    if len(own := set(present(labels))) > 1:
        raise ValueError(
            f"row {at} has several labels, so its uses would count on both sides of a contrast: give each row one"
        )
    return own.pop() if own else None


def _ranges(along: np.ndarray) -> Categories:
    """About equally many rows in each."""
    known, values = along[~np.isnan(along)], np.unique(along[~np.isnan(along)])
    firsts = values
    if len(values) > FEW_VALUES:
        firsts = np.unique(np.quantile(known, np.arange(RANGES) / RANGES, method="higher"))
        firsts = firsts if len(firsts) > 1 else values[:2]
    lasts = values[np.searchsorted(values, [*firsts[1:], np.inf]) - 1] if len(values) else values
    digits = next(n for n in range(4, 18) if len({f"{value:.{n}g}" for value in firsts}) == len(firsts))

    def shown(value: float) -> Any:
        return int(value) if value.is_integer() else float(f"{value:.{digits}g}")

    pairs = zip(map(shown, firsts.tolist()), map(shown, lasts.tolist()), strict=True)
    names = [lo if len(firsts) == len(values) else f"{lo} to {hi}" if lo != hi else str(lo) for lo, hi in pairs]
    return Categories(np.where(np.isnan(along), -1, np.searchsorted(firsts, along, side="right") - 1), names)


def _named(name: str, given: Any) -> dict[str, Any]:
    """One column or several, by name."""
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        return {str(key): given[key] for key in given}
    return {} if given is None else {name: given}


class Variables:
    """In the user's order of rows. A row is `usable` if it has a value of everything."""

    def __init__(
        self, rows: int, labels: Any, along: Any, classes: Iterable[Any] | None, groups: Any, within: Any, controls: Any
    ) -> None:
        self.along = None if along is None else numbers("along", along, rows)
        if self.along is None:
            self.label, self.ordered, unlabelled = self._classes(labels, classes, rows)
        elif classes is not None:
            raise ValueError("classes chooses among labels, so it cannot be given with along")
        else:
            self.label, self.ordered, unlabelled = _ranges(self.along), True, np.isnan(self.along)
        if len(self.label.names) < 2:
            kind = "two classes" if along is None else "two values of along"
            raise ValueError(f"a contrast needs rows of {kind} or more, and has {self.label.names}")
        self.group = None if groups is None else categories("groups", groups, rows)
        self.strata = {name: categories(name, own, rows) for name, own in _named("within", within).items()}
        self.controls = {name: numbers(name, own, rows) for name, own in _named("controls", controls).items()}

        self.usable = self.label.ids >= 0
        self.left_out = {
            "have no label" if along is None else "have no value of along": int(unlabelled.sum()),
            "are of classes that were not chosen": int((~self.usable & ~unlabelled).sum()),
        }
        gaps = {} if self.group is None else {"groups": self.group.ids < 0}
        gaps |= {name: own.ids < 0 for name, own in self.strata.items()}
        for name, gap in (gaps | {name: np.isnan(own) for name, own in self.controls.items()}).items():
            if gap[self.usable].all():
                raise ValueError(f"row {self.usable.argmax()} has no value in {name}, and nor has any other")
            self.left_out[f"have no value in {name}"] = int((gap & self.usable).sum())
            self.usable &= ~gap

    @staticmethod
    def _classes(labels: Any, classes: Iterable[Any] | None, rows: int) -> tuple[Categories, bool, np.ndarray]:
        own = [_one_label(each, at) for at, each in enumerate(_column("labels", labels, rows))]
        ids, found = categories("labels", own, rows)
        chosen, ordered = natural(found)
        if classes is None and getattr(getattr(labels, "dtype", None), "ordered", False):  # pandas' ordered categories
            classes = [label for label in labels.dtype.categories if label in found]
        if classes is not None:
            chosen, ordered = list(dict.fromkeys(present(classes))), True
        if unknown := [label for label in chosen if label not in found]:
            raise KeyError(f"no row has the label {unknown[0]!r}; the labels are {found!s:.300}")
        places = ids_in({label: at for at, label in enumerate(chosen)}, found)
        return Categories(renumber(ids, places), chosen), ordered, ids < 0

    def prefer_order(self, known: Iterable[Any]) -> None:
        """List classes that have no order of their own as they are listed here."""
        if not self.ordered:
            names = [label for label in dict.fromkeys([*known, *self.label.names]) if label in self.label.names]
            places = ids_in({label: at for at, label in enumerate(names)}, self.label.names)
            self.label = Categories(renumber(self.label.ids, places), names)

    def ties(self) -> np.ndarray:
        """A number for each row that depends on its values, and not on where it stands."""
        columns = [own.hashes() for own in (self.label, self.group, *self.strata.values()) if own is not None]
        columns += [own.view(np.uint64) for own in (self.along, *self.controls.values()) if own is not None]
        ties = np.zeros(len(self.usable), np.uint64)
        for column in columns:
            ties = (ties ^ ties >> np.uint64(29) ^ column) * np.uint64(0xBF58476D1CE4E5B9)
        return ties
