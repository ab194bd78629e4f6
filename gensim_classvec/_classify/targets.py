"""Labels as users give them, to a matrix of texts x classes and back."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._support.values import as_list, is_missing, is_several, present
from .._tables.matching import Matcher, check_distinct


def _plain(label: Any) -> Any:
    label = label.item() if isinstance(label, np.generic) else label
    if not isinstance(label, str | int | float):
        raise TypeError(f"a label must be a string, a number or a boolean, not {label!r:.40}")
    return label


def label_rows(y: Any, sets: bool = False) -> tuple[list[list[Any] | None], str, int]:
    """Each row's labels, or None where it is unlabelled; the form of `y`; and an indicator matrix's width.

    With `sets`, rows such as [0, 1] hold the labels 0 and 1, though they look like a matrix.
    """
    if not is_several(y):
        raise TypeError(f"y must hold a label for each text, and {y!r:.40} does not")
    y = y.toarray() if sparse.issparse(y) else y
    is_table = getattr(y, "ndim", 1) == 2
    rows = np.asarray(y).tolist() if is_table else as_list(y)
    if is_table and y.shape[1] == 1:
        rows = [row[0] for row in rows]
    if not any(map(is_several, rows)):
        return [None if is_missing(label) else [_plain(label)] for label in rows], "single", 0
    lists = list(filter(is_several, rows))
    widths = {
        len(row) if isinstance(row, list | np.ndarray) else 0 for row in rows if is_several(row) or not is_missing(row)
    }
    values = {_plain(value) for row in lists for value in present(row)}
    if not sets and len(widths) == 1 and min(widths) > 1 and (values <= {0, 1} or values == {-1, 1}):
        return [_ones(row, at) for at, row in enumerate(rows)], "indicator", min(widths)
    if is_table and not sets and not any(isinstance(value, str) for value in values):
        raise ValueError(
            f"y is a matrix that holds {sorted(values)[:5]}: each column must be one label, with 1 where a text has it "
            "and 0 or -1 where it does not. For sets of labels, pass a list of sets"
        )
    return (
        [list(map(_plain, present(row))) if is_several(row) or not is_missing(row) else None for row in rows],
        "sets",
        0,
    )


def _ones(row: Any, at: int) -> list[int] | None:
    if not (known := present(row)):
        return None
    if len(known) < len(row):
        raise ValueError(f"row {at} of y has some values and lacks others: fill them in, or leave the whole row empty")
    return [column for column, value in enumerate(known) if value == 1]


class Labels(NamedTuple):
    """The classes, and the form in which they came: "single", "sets" or "indicator"."""

    classes: list[Any]
    form: str
    cut: float = 0.5  # the probability from which one of several labels is chosen
    columns: list[Any] | None = None  # of an indicator matrix that had names for them

    @classmethod
    def of(cls, rows: list[Any], form: str, width: int) -> "Labels":
        found = {label for row in rows for label in row or ()} | set(range(width))
        classes = sorted(found, key=lambda label: (isinstance(label, str), label))
        if len(classes) < 2:
            raise ValueError(f"a classifier needs two classes or more, and the labels hold only {classes}")
        check_distinct(len(classes), len(rows), refuse=True)
        return cls(classes, form)

    @property
    def several(self) -> bool:
        return self.form != "single"

    def array(self) -> np.ndarray:
        return np.array(self.classes, object if len(set(map(type, self.classes))) > 1 else None)

    def matrix(self, rows: list[Any]) -> np.ndarray:
        column, result = {label: at for at, label in enumerate(self.classes)}, np.zeros((len(rows), len(self.classes)))
        for at, row in enumerate(rows):
            result[at, [column[label] for label in row]] = 1
        return result.astype(np.float32)

    def compared(self, y: Any, chosen: np.ndarray) -> tuple[list[Any], np.ndarray, np.ndarray, np.ndarray]:
        """The labels in `y` that are no class; which rows have labels; and those and `chosen`, rows x all labels."""
        rows, form, width = label_rows(y)
        if form == "indicator" and self.form == "sets" and {0, 1} <= set(self.classes) and width == 2:
            rows, form, width = label_rows(y, sets=True)
        if len(rows) != len(chosen):
            raise ValueError(f"there are {len(chosen)} texts and {len(rows)} labels: each text needs one")
        match = Matcher(self.classes)
        if form == "indicator" and width == len(self.classes):  # its columns are those of predict_proba
            rows = [row and [self.classes[at] for at in row] for row in rows]
        new = sorted({label for row in rows for label in row or () if match(label) is None}, key=str)
        places = {label: at for at, label in enumerate(new, len(self.classes))}
        truth, predicted = (np.zeros((len(rows), len(self.classes) + len(new)), bool) for _ in range(2))
        for at, row in enumerate(rows):
            truth[at, [places[x] if (own := match(x)) is None else match.first[own] for x in row or ()]] = True
        texts, classes = np.nonzero(chosen)
        predicted[texts, np.array(match.first)[classes]] = True
        return new, np.array([row is not None for row in rows], bool), truth, predicted

    def decide(self, probabilities: np.ndarray, min_probability: float | None = None) -> np.ndarray:
        """The predictions, as a matrix."""
        if min_probability is not None and not 0 <= min_probability <= 1:
            raise ValueError(f"min_probability must be from 0 to 1, not {min_probability}")
        if self.several:
            return probabilities >= (self.cut if min_probability is None else min_probability)
        likeliest = probabilities.argmax(axis=1)[:, None] == np.arange(len(self.classes))
        return likeliest & (probabilities >= (min_probability or 0))

    def with_cut(self, targets: np.ndarray, probabilities: np.ndarray) -> "Labels":
        """The cut with the best micro-averaged F1 on these rows, and of equals the nearest to a half."""

        def merit(cut: float) -> tuple[float, float]:
            chosen = probabilities >= cut
            return (targets * chosen).sum() / max(targets.sum() + chosen.sum(), 1), -abs(cut - 0.5)

        return self._replace(cut=max((step / 20 for step in range(2, 15)), key=merit)) if self.several else self

    def as_given(self, chosen: np.ndarray) -> Any:
        if not self.several and not chosen.any(axis=1).all():
            return np.where(chosen.any(axis=1), self.array()[chosen.argmax(axis=1)].astype(object), np.array(None))
        if self.form == "sets":
            return [self.array()[row].tolist() for row in chosen]
        return chosen.astype(int) if self.several else self.array()[chosen.argmax(axis=1)]

    def weights(self, targets: np.ndarray, class_weight: Any, sample_weight: np.ndarray) -> np.ndarray:
        """Each row's weight: the mean of its classes', or as in scikit-learn the product of its columns'."""
        if class_weight is None:
            return np.ones(len(targets))
        if isinstance(class_weight, list) and self.several and len(class_weight) == len(self.classes):
            no, yes = np.array([(own.get(0, own.get(-1, 1)), own.get(1, 1)) for own in class_weight], float).T
            return checked_weights(np.prod(np.where(targets > 0, yes, no), axis=1), len(targets), "class_weight")
        if isinstance(class_weight, Mapping):
            unknown = [label for label in class_weight if label not in self.classes]
            if unknown and not all(label in class_weight for label in self.classes):  # as in scikit-learn
                raise ValueError(f"class_weight names {unknown[0]!r}, which is not among {self.classes}")
            each = np.array([class_weight.get(label, 1) for label in self.classes], float)
        elif class_weight == "balanced":
            totals = sample_weight @ targets
            each = totals.sum() / len(self.classes) / np.where(totals > 0, totals, 1)
        else:
            raise ValueError(
                f"class_weight must be None, 'balanced', a dict, or a dict for each column of y, not {class_weight!r}"
            )
        count = targets.sum(axis=1)
        return checked_weights(np.where(count, targets @ each / np.maximum(count, 1), 1), len(targets), "class_weight")


def checked_weights(weights: Any, n: int, name: str) -> np.ndarray:
    weights = np.ones(n) if weights is None else np.asarray(weights, float)
    weights = np.full(n, weights) if weights.ndim == 0 else weights
    if weights.shape != (n,) or not np.isfinite(weights).all() or weights.min(initial=0) < 0 or not weights.any():
        raise ValueError(f"{name} must give each of the {n} texts a finite weight, none negative and not all zero")
    return weights
