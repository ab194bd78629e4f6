"""The regression's columns, and which rows are one piece of evidence."""

import numpy as np
from scipy.special import gammaln

from .variables import Variables


def combined(*columns: np.ndarray) -> np.ndarray:
    """A number for each distinct combination of values, in the order in which they first occur."""
    ids = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        values = np.unique(column, return_inverse=True)[1]
        _, first, ids = np.unique(ids * (values.max(initial=0) + 1) + values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[ids]


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


def smallest_p(sizes: np.ndarray) -> float:
    """One over the number of ways to deal groups into classes of these sizes. No test of them can honestly go lower."""
    sizes = sizes[sizes > 0]
    ways = gammaln(sizes.sum() + 1) - gammaln(sizes + 1).sum() - gammaln(np.bincount(sizes) + 1).sum()
    return float(np.exp(-ways))


class Design:
    """A *cell* is the rows of one group that have the same values of everything. Each array has a value a cell.

    `cell` gives each row of the study's text its cell, or -1 if it is not compared.
    """

    def __init__(self, variables: Variables, numbers: np.ndarray, lengths: np.ndarray, sizes: np.ndarray) -> None:
        """Row r is the user's `numbers[r]`. It has `lengths[r]` tokens, of which `sizes[r]` are not repeats."""
        self.classes, self.ordered = variables.label.names, variables.ordered
        self.strata, self.control_names = list(variables.strata), list(variables.controls)
        usable = variables.usable[numbers]
        self.left_out = variables.left_out | {"are empty": int((usable & (lengths == 0)).sum())}
        rows = np.flatnonzero(usable & (sizes > 0))
        if not len(rows):
            raise ValueError("no row has both words and a label")
        kept = self._comparable(variables, numbers[rows])
        rows, own = rows[kept], numbers[rows[kept]]

        group = np.arange(len(own)) if variables.group is None else combined(variables.group.ids[own])
        label, stratum = variables.label.ids[own], self._stratum(variables, own)
        values = [column[own] for column in (variables.along, *variables.controls.values()) if column is not None]
        self.cell = np.full(len(numbers), -1)
        self.cell[rows] = cell = combined(group, label, stratum, *values)
        first = np.unique(cell, return_index=True)[1]
        self.group, self.label, self.stratum = group[first], label[first].astype(np.int64), stratum[first]
        self.rows, self.groups = len(rows), int(group.max()) + 1
        self.tokens = np.bincount(label, sizes[rows], len(self.classes))
        self.group_names = None
        if variables.group is not None:
            named = variables.group.ids[own[np.unique(group, return_index=True)[1]]]
            self.group_names = [variables.group.names[at] for at in named]
        values = [_standard(column[first]) for column in values]
        self.along = None if variables.along is None else values.pop(0)
        self.controls = np.array(values).reshape(len(values), len(first)).T
        self._check_controls()
        self._find_shares(np.bincount(cell, sizes[rows]))

    @staticmethod
    def _stratum(variables: Variables, own: np.ndarray) -> np.ndarray:
        return combined(0 * own, *(column.ids[own] for column in variables.strata.values()))

    def _comparable(self, variables: Variables, own: np.ndarray) -> np.ndarray:
        """Which of these rows are in a stratum that has something to compare them with."""
        tested = (variables.label.ids if variables.along is None else variables.along)[own]
        if tested.min() == tested.max():
            only = self.classes[variables.label.ids[own[0]]]
            raise ValueError(f"a contrast needs text in two classes or more, and only {only!r} has any of its own")
        stratum, names = self._stratum(variables, own), " and ".join(self.strata)
        varied = np.bincount(stratum[np.unique(combined(stratum, tested), return_index=True)[1]]) > 1
        if not varied.any():
            raise ValueError(
                f"each value of {names} has rows of only one class, so nothing can be compared within it: leave it "
                "out, or use wider categories"
            )
        reason = f"are in the {(~varied).sum():,} of {len(varied):,} values of {names} that have only one class"
        self.left_out[reason] = int((~varied[stratum]).sum())
        return varied[stratum]

    def dummies(self, cells: np.ndarray) -> np.ndarray:
        return (self.label[cells, None] == np.unique(self.label[cells])).astype(float)

    def tested(self, cells: np.ndarray) -> np.ndarray:
        """The columns whose effect is in question."""
        return self.dummies(cells) if self.along is None else self.along[cells, None]

    def held(self, cells: np.ndarray) -> np.ndarray:
        """The columns that are held equal, besides the strata."""
        shares = self._shares[self._spanning[self.group[cells]]]
        return np.hstack([self.controls[cells], shares[:, shares.any(axis=0)]])

    def _check_controls(self) -> None:
        if not self.control_names:
            return
        columns = np.hstack([self.controls, self.tested(np.arange(len(self.group)))])
        means = np.stack([np.bincount(self.stratum, own) / np.bincount(self.stratum) for own in columns.T], axis=1)
        columns = columns - means[self.stratum]
        products, count = columns.T @ columns, len(self.control_names)

        def rank(chosen: list[int]) -> int:
            return int(np.linalg.matrix_rank(products[np.ix_(chosen, chosen)], 1e-9 * len(columns))) if chosen else 0

        tested = list(range(count, len(products)))
        for chosen in (*([at] for at in range(count)), list(range(count))):
            if rank(chosen + tested) - rank(chosen) < rank(tested):
                names = " and ".join(repr(self.control_names[at]) for at in chosen)
                what = "label" if self.along is None else "value of along"
                raise ValueError(
                    f"the control {names} fixes a row's {what}, so it cannot be held equal while "
                    "that differs: leave it out"
                )

    def _find_shares(self, sizes: np.ndarray) -> None:
        """A group with rows in several classes is compared with itself, by holding its mix of classes equal.

        Mundlak (1978) showed that this does the work of a column for each such group.
        """
        pairs = np.unique(combined(self.group, self.label), return_index=True)[1]
        spans = (np.bincount(self.group[pairs]) > 1) & (self.along is None)
        self.spanning_groups = int(spans.sum())
        self._spanning = np.where(spans, spans.cumsum(), 0)
        shares = np.zeros((self.spanning_groups + 1, len(self.classes)))
        np.add.at(shares, (self._spanning[self.group], self.label), sizes)
        self._shares = shares / shares.sum(axis=1, keepdims=True).clip(1) * (np.arange(len(shares)) > 0)[:, None]

    def smallest_p(self, cells: np.ndarray) -> float:
        """The least p-value that the groups of these cells allow."""
        groups, first = np.unique(self.group[cells], return_index=True)
        if self.along is not None:
            if len(np.unique(self.along[cells] + 1j * self.group[cells])) > len(groups):  # it varies within groups
                return 2.0 ** (1 - len(groups))
            sizes = np.unique(self.along[cells][first], return_counts=True)[1]
            return min(2 * float(np.exp(gammaln(sizes + 1).sum() - gammaln(len(groups) + 1))), 1)
        spans = self._spanning[groups] > 0
        either_way = float(len(self.classes)) ** -max(spans.sum() - spans.all(), 0)
        return smallest_p(np.bincount(self.label[cells][first][~spans])) * either_way
