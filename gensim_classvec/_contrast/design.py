"""The regression's columns, and which rows are one piece of evidence."""

from collections import Counter
from enum import Enum

import numpy as np
from scipy.special import gammaln

from .variables import Variables

FENCE = 3  # interquartile ranges beyond a quartile: Tukey's mark for a value that is "far out"
MOST_STRATA = 50  # whose mix is held equal within a group. Many more would use up the evidence
ONLY_REPEATS = "only repeat other rows"


class Question(Enum):
    """What a regression tests."""

    CLASSES = "Do the classes differ?"
    TREND = "Is there a trend along the number?"
    CHANGE = "Does the gap between the classes differ between the levels of `by`?"


def numbered(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def combined(*columns: np.ndarray) -> np.ndarray:
    """A number for each distinct combination of values, in the order in which they first occur."""
    ids = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        values = numbered(column)
        _, first, ids = np.unique(ids * (values.max(initial=0) + 1) + values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[ids]


def distinct(ids: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each id, how many different values go with it."""
    return np.bincount(ids[np.unique(combined(ids, values), return_index=True)[1]])


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


def _fenced(values: np.ndarray) -> np.ndarray:
    """With each value that is far out, such as 9999 for an unknown year, drawn in to the fence."""
    first, third = np.quantile(values, [0.25, 0.75])
    reach = FENCE * (third - first)
    return values.clip(first - reach, third + reach) if reach else values


def _dummies(values: np.ndarray) -> np.ndarray:
    return (values[:, None] == np.unique(values)).astype(float)


def _ways(sizes: np.ndarray) -> float:
    """The log of the number of ways to deal things into piles of these sizes. Each column is dealt apart."""
    return float(gammaln(sizes.sum(axis=0) + 1).sum() - gammaln(sizes + 1).sum())


class Design:
    """A *cell* is the rows of one group that have the same values of everything. Each array has a value a cell.

    `cell` gives each row of the study's text its cell, or -1 if it is not compared. A *cluster* is one independent
    piece of evidence: a group, or a matched set of groups. A *kind* is one class at one level of `by`.
    """

    def __init__(self, variables: Variables, numbers: np.ndarray, lengths: np.ndarray, sizes: np.ndarray) -> None:
        """Row r is the user's `numbers[r]`. It has `lengths[r]` tokens, of which `sizes[r]` are not repeats."""
        self.classes, self.ordered = variables.label.names, variables.ordered
        self.levels = [] if variables.by is None else variables.by.names
        self.strata = list(variables.strata)
        self.control_names = list(variables.controls)
        self.question = Question.CHANGE if self.levels else Question.CLASSES
        if variables.along is not None:
            self.question = Question.TREND

        usable = variables.usable[numbers]
        self.left_out = variables.left_out | {
            "are empty": int((usable & (lengths == 0)).sum()),
            ONLY_REPEATS: int((usable & (lengths > 0) & (sizes == 0)).sum()),
        }
        rows = np.flatnonzero(usable & (sizes > 0))
        if not len(rows):
            raise ValueError("no row has both words and a label")
        rows = rows[self._comparable(variables, numbers[rows])]
        self.rows, self.cell = len(rows), np.full(len(numbers), -1)
        self.cell[rows] = self._lay_out(variables, numbers[rows])

        cell_sizes = np.bincount(self.cell[rows], sizes[rows])
        self.tokens = np.bincount(self.label, cell_sizes, len(self.classes))
        self._find_spanning()
        self._find_clusters()

    def _comparable(self, variables: Variables, rows: np.ndarray) -> np.ndarray:
        """Which of the user's rows are in a stratum that has something to compare them with."""
        tested = (variables.label.ids if variables.along is None else variables.along)[rows]
        if tested.min() == tested.max():
            only = self.classes[variables.label.ids[rows[0]]]
            raise ValueError(f"a contrast needs text in two classes or more, and only {only!r} has any of its own")
        level = variables.level_ids()[rows]
        stratum = combined(level, *(column.ids[rows] for column in variables.strata.values()))
        varied = distinct(stratum, tested) > 1
        names = " and ".join(self.strata + ["by"] * bool(self.levels))
        if not varied.any():
            raise ValueError(
                f"each value of {names} has rows of only one class, so nothing can be compared within it: leave it "
                "out, or use wider categories"
            )
        if self.levels and len(np.unique(level[varied[stratum]])) < 2:
            raise ValueError("only one value of by has rows of two classes, so their gap has nothing to differ from")
        reason = f"are in the {(~varied).sum():,} of {len(varied):,} values of {names} that have only one class"
        self.left_out[reason] = int((~varied[stratum]).sum())
        return varied[stratum]

    def _lay_out(self, variables: Variables, rows: np.ndarray) -> np.ndarray:
        """Set each cell's values, and return the cell of each of the user's rows."""
        group = np.arange(len(rows)) if variables.group is None else combined(variables.group.ids[rows])
        label = variables.label.ids[rows].astype(np.int64)
        level = variables.level_ids()[rows]
        within = combined(0 * rows, *(column.ids[rows] for column in variables.strata.values()))
        numbers = [column[rows] for column in (variables.along, *variables.controls.values()) if column is not None]
        cell = combined(group, label, level, within, *numbers)
        first = np.unique(cell, return_index=True)[1]

        self.group = group[first]
        self.label = label[first]
        self.level = level[first]
        self.within = within[first]
        self.stratum = combined(self.within, self.level)
        self.kind = self.level * len(self.classes) + self.label
        self.groups = int(group.max()) + 1
        self.group_names = None
        if variables.group is not None:
            named = variables.group.ids[rows[np.unique(group, return_index=True)[1]]]
            self.group_names = [variables.group.names[at] for at in named]

        self.far_out: dict[str, float] = {}  # for each number that has such values, the farthest
        self.along = None
        if variables.along is not None:
            self.along = _standard(self._within_fences("along", variables.along[rows[first]]))
        controls = {name: column[rows[first]] for name, column in variables.controls.items()}
        self._check_controls([_standard(column) for column in controls.values()])
        columns = [part for name, column in controls.items() for part in self._control_columns(name, column)]
        self.controls = np.array(columns).reshape(len(columns), len(first)).T
        return cell

    def _within_fences(self, name: str, values: np.ndarray) -> np.ndarray:
        fenced = _fenced(values)
        if (fenced != values).any():
            self.far_out[name] = float(values[abs(values - fenced).argmax()])
        return fenced

    def _control_columns(self, name: str, values: np.ndarray) -> list[np.ndarray]:
        """Values beyond each fence get a slope of their own, so that a few of them cannot set the others' slope."""
        fenced = self._within_fences(name, values)
        beyond = np.maximum(values - fenced, 0), np.minimum(values - fenced, 0)
        return [_standard(fenced), *(_standard(part) for part in beyond if part.any())]

    def _check_controls(self, controls: list[np.ndarray]) -> None:
        if not controls:
            return
        columns = np.column_stack([*controls, _dummies(self.label) if self.along is None else self.along])
        sizes = np.bincount(self.stratum)
        means = np.column_stack([np.bincount(self.stratum, column) / sizes for column in columns.T])
        columns = columns - means[self.stratum]
        products, count = columns.T @ columns, len(controls)

        def rank(chosen: list[int]) -> int:
            return int(np.linalg.matrix_rank(products[np.ix_(chosen, chosen)], 1e-9 * len(columns)))

        tested = list(range(count, len(products)))
        for chosen in (*([at] for at in range(count)), list(range(count))):
            if rank(chosen + tested) - rank(chosen) < rank(tested):
                names = " and ".join(repr(self.control_names[at]) for at in chosen)
                what = "label" if self.along is None else "value of along"
                raise ValueError(
                    f"the control {names} fixes a row's {what}, so it cannot be held equal while "
                    "that differs: leave it out"
                )

    def _find_spanning(self) -> None:
        """A group with rows in several classes, or at several values of the number, is compared with itself."""
        self._class_panels = self._panels(self.label)
        self._trend_panels = self._class_panels if self.along is None else self._panels(self.along)
        self._spans = np.bincount(self.group, self._trend_panels >= 0) > 0
        self.spanning_groups = int(self._spans.sum())

    def _panels(self, tested: np.ndarray) -> np.ndarray:
        """A number for each group at each level of `by`, or -1 if what is tested does not vary there."""
        panel = combined(self.group, self.level)
        return np.where(distinct(panel, tested)[panel] > 1, panel, -1)

    def _own_means(self, cells: np.ndarray, panels: np.ndarray, weights: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Each spanning group's mean of the columns and the strata, over these cells, and zeros for the other groups.

        To hold those equal does the work of a column for each such group (Mundlak 1978). The cells must be one word's,
        since an author may use a word mostly in one class, however much they wrote in the other.
        """
        spans = panels[cells] >= 0
        if not spans.any():
            return np.zeros((len(cells), 0))
        panel = numbered(panels[cells])
        if 1 < len(np.unique(self.within[cells])) <= MOST_STRATA:
            columns = np.hstack([columns, _dummies(self.within[cells])])
        totals = np.bincount(panel, weights)
        means = np.column_stack([np.bincount(panel, weights * column) / totals for column in columns.T])
        return np.column_stack([means[panel], np.ones(len(cells))]) * spans[:, None]

    def _find_clusters(self) -> None:
        """A stratum with one group for each class, such as two manifestos at one election, is a matched set.

        Its groups' residuals are mirror images, so together they are one piece of evidence, as in a paired test. Along
        a number, a matched set is a stratum of two groups.
        """
        groups = distinct(self.stratum, self.group)
        if self.along is None:
            class_in_stratum = combined(self.stratum, self.label)
            shares_class = (distinct(class_in_stratum, self.group) > 1)[class_in_stratum]
            is_set = (groups > 1) & (np.bincount(self.stratum, shares_class) == 0)
        else:  # the classes are only ranges of the number
            is_set = groups == 2
        is_elsewhere_too = (distinct(self.group, self.stratum) > 1)[self.group]
        is_set &= np.bincount(self.stratum, is_elsewhere_too) == 0
        if is_set.sum() < 2 or self.levels and (distinct(self.level, self.stratum) == 1).any():
            is_set[:] = False  # a lone set would have no other to be compared with
        self.matched_sets = int(is_set.sum())
        self.cluster = combined(np.where(is_set[self.stratum], -1 - self.stratum, self.group))

    def columns(self, cells: np.ndarray, weights: np.ndarray, question: Question) -> tuple[np.ndarray, np.ndarray]:
        """The columns whose effect is in question, and those that are held equal besides the strata."""
        along = self.along if question is Question.TREND else None
        tested = _dummies(self.label[cells]) if along is None else along[cells, None]
        controls = self.controls[cells]
        panels = self._class_panels if along is None else self._trend_panels
        held = np.hstack([controls, self._own_means(cells, panels, weights, np.hstack([tested, controls]))])
        if question is not Question.CHANGE:
            return tested, held
        at_each_level = [held * level[:, None] for level in _dummies(self.level[cells]).T]
        return _dummies(self.kind[cells]), np.hstack([tested, *at_each_level])

    def smallest_p(self, cells: np.ndarray) -> float:
        """One over the number of ways to deal the labels to the groups of these cells, within their strata."""
        groups, first = np.unique(self.group[cells], return_index=True)
        if self.along is not None:
            along = self.along[cells]
            if (along != along[first][np.searchsorted(groups, self.group[cells])]).any():  # it varies within groups
                return 2.0 ** (1 - len(groups))
            return min(2 * float(np.exp(-_ways(np.unique(along[first], return_counts=True)[1]))), 1)
        spans = self._spans[groups]
        either_way = float(len(self.classes)) ** -max(spans.sum() - spans.all(), 0)
        if spans.all():
            return either_way
        label, stratum = self.label[cells][first][~spans], self.stratum[cells][first][~spans]
        if (self.stratum[cells] != self.stratum[cells][first][np.searchsorted(groups, self.group[cells])]).any():
            stratum = 0 * stratum  # a group in several strata cannot be dealt within one
        label, stratum = numbered(label), numbered(stratum)
        sizes = np.zeros((label.max() + 1, stratum.max() + 1), np.int64)
        np.add.at(sizes, (label, stratum), 1)
        alike = Counter(own.tobytes() for own in sizes)  # classes of the same sizes can change names
        swaps = sum(gammaln(count + 1) for count in alike.values())
        return min(float(np.exp(swaps - _ways(sizes))), 1) * either_way
