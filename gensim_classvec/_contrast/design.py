"""Which rows are one piece of evidence, and which pieces may swap their labels."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.special import gammaln

from .._support.numbering import ids_in
from .._support.values import as_list, is_missing, is_several

BUNDLES, FEWEST_BUNDLES = 256, 8  # about so many units in all, and so many of a class in a block


def _numbered(name: str, values: Iterable[Any], used: np.ndarray) -> tuple[np.ndarray, list[Any]]:
    """Each row's value as a number, and the values."""
    if not is_several(values):
        raise TypeError(f"{name} must hold a value for each row, and {values!r:.40} does not")
    index: dict[Any, int] = {}
    ids = ids_in(index, as_list(values), grow=True)
    if len(ids) != len(used):
        raise ValueError(f"there are {len(used)} rows, but {name} has {len(ids)} values: each row needs one")
    missing = np.array([is_missing(value) for value in index], bool)[ids] & used
    if missing.any():
        raise ValueError(f"row {missing.argmax()} has no value in {name}: give it one, or leave the row out")
    return ids, list(index)


def _distinct(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each distinct combination, in sorted order, and each row's combination."""
    combined = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        _, first, combined = np.unique(
            combined * (column.max(initial=0) + 1) + column, return_index=True, return_inverse=True
        )
    return first, combined


class Design:
    """A *unit* is the rows of one group in one class. Units swap labels within a *block*.

    A group with rows in several classes is a block of its own, so that an author is compared with herself. The others
    are blocked by the stratum (the value of `within`) that holds most of their rows. Where they are many, runs of them
    are bundled into one unit, which bounds the cost and leaves the test valid. A *cell* is a unit's part in a stratum.
    """

    def __init__(self, label: np.ndarray, groups: Iterable[Any] | None, within: Iterable[Any] | None) -> None:
        """`label` is each row's class, or -1."""
        used, self.grouped, self.stratified = label >= 0, groups is not None, within is not None
        self.group, self.group_names = np.arange(len(label), dtype=np.int32), None
        if groups is not None:
            self.group, self.group_names = _numbered("groups", groups, used)
        stratum = np.zeros(len(label), np.int32) if within is None else _numbered("within", within, used)[0]
        # A stratum with one class compares nothing.
        present = stratum[used][_distinct(stratum[used], label[used])[0]]
        used &= np.bincount(present, minlength=stratum.max(initial=0) + 1)[stratum] > 1
        self.label, self.cell = np.where(used, label, -1), np.full(len(label), -1, np.int32)
        label, group, stratum = label[used], self.group[used], stratum[used]

        first, unit = _distinct(group, label)
        mixed = np.bincount(group[first])[group[first]] > 1
        self.groups, self.mixed_groups = len(np.unique(group[first])), len(np.unique(group[first][mixed]))
        parts, part = _distinct(unit, stratum)
        largest = parts[np.lexsort((-np.bincount(part), unit[parts]))]
        home = stratum[largest[_distinct(unit[largest])[0]]]
        block = np.where(mixed, stratum.max(initial=0) + 1 + group[first].astype(np.int64), home)

        kind = _distinct(block, label[first])[1]
        order, sizes = np.argsort(kind, kind="stable"), np.bincount(kind)
        rank = np.empty_like(order)
        rank[order] = np.arange(len(order)) - np.repeat(sizes.cumsum() - sizes, sizes)
        bundles = np.minimum(np.maximum(sizes * BUNDLES // max(len(kind), 1), FEWEST_BUNDLES), sizes)
        firsts, bundle = _distinct(kind, rank * bundles[kind] // sizes[kind])
        self.unit_label, self.unit_block, self.unit_mixed = label[first][firsts], block[firsts], mixed[firsts]
        cells, self.cell[used] = _distinct(bundle[unit], stratum)
        self.cell_unit, self.cell_stratum = bundle[unit][cells], stratum[cells]

    def smallest_p(self) -> float:
        """One over the number of different ways in which the labels can be dealt, or 1 if a class has too few units."""
        if (np.bincount(self.unit_label) > 1).sum() < 2:
            return 1.0
        first, kind = _distinct(self.unit_block, self.unit_label)
        sizes, blocks = np.bincount(kind), np.unique(self.unit_block, return_counts=True)[1]
        ways = gammaln(blocks + 1).sum() - gammaln(sizes + 1).sum()
        # Classes with as many units as each other in every block may trade places, and nothing changes.
        patterns = [(self.unit_block[first][at].tobytes(), sizes[at].tobytes()) for at in self._by_label(first)]
        ways -= sum(gammaln(patterns.count(pattern) + 1) for pattern in set(patterns))
        return float(np.exp(-max(ways, 0)))

    def _by_label(self, units: np.ndarray) -> list[np.ndarray]:
        return [np.flatnonzero(self.unit_label[units] == label) for label in np.unique(self.unit_label)]
