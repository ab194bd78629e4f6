"""Labels as users give them, to a matrix of texts x classes and back."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .._support.values import MOST_CLASSES, Label, as_list, is_no_label, is_several, labels_in, present
from .._tables.matching import Matcher, check_distinct
from .settings import ClassWeight

LabelColumn = Iterable[object]  # for each text a label, several, or None; or a 0/1 matrix
LabelForm = Literal["single", "sets", "indicator"]
ANSWERS = {"yes", "no", "y", "n", "true", "false", "0", "1"}


def plain_label(label: object) -> Label:
    label = label.item() if isinstance(label, np.generic) else label
    if not isinstance(label, str | int | float):
        raise TypeError(f"a label must be a string, a number or a boolean, not {label!r:.40}")
    return label


class GivenLabels(NamedTuple):
    rows: list[list[Label] | None]  # None where a text is unlabelled
    form: LabelForm  # an indicator matrix's labels are the places of its ones
    width: int = 0  # of an indicator matrix
    columns: list[Label] | None = None  # its columns' names, if it has any

    def distinct(self) -> list[Label]:
        return list(dict.fromkeys(label for row in self.rows for label in row or ()))

    def check_one_for_each(self, texts: Sized) -> None:
        if len(texts) != len(self.rows) or not texts:
            raise ValueError(f"there are {len(texts)} texts and {len(self.rows)} labels: each text needs one")


def _names(y: object) -> list[Label] | None:
    """A table's column names, unless they only count the columns."""
    names: list[Label] = [
        name if isinstance(name, int | float) else str(name) for name in as_list(getattr(y, "columns", []))
    ]
    return None if list(map(str, names)) == list(map(str, range(len(names)))) else names


def read_labels(y: Any, sets: bool = False) -> GivenLabels:
    """Every method takes its labels through this.

    With `sets`, rows such as [0, 1] hold the labels 0 and 1, though they look like a matrix.
    """
    if not is_several(y) or isinstance(y, Mapping):
        raise TypeError(f"y must hold a label for each text, and {y!r:.40} does not")
    y = y.toarray() if sparse.issparse(y) else y
    is_table = getattr(y, "ndim", 1) == 2
    rows = np.asarray(y).tolist() if is_table else as_list(y)
    if is_table and y.shape[1] == 1:
        rows = [row[0] for row in rows]
    if not any(map(is_several, rows)):
        return GivenLabels([None if is_no_label(label) else [plain_label(label)] for label in rows], "single")

    found = [
        list(map(plain_label, labels_in(row))) if is_several(row) or not is_no_label(row) else None for row in rows
    ]
    given = [row for row, labels in zip(rows, found, strict=True) if labels is not None]
    widths = {len(row) if isinstance(row, list | np.ndarray) else 0 for row in given}
    values = {value for labels in found for value in labels or ()}
    if not sets and len(widths) == 1 and min(widths) > 1:
        if values <= {0, 1} or values == {-1, 1}:
            return GivenLabels([_ones(row, at) for at, row in enumerate(rows)], "indicator", min(widths), _names(y))
        answers = {str(value).strip().lower() for value in values} <= ANSWERS
        numbers = not any(isinstance(value, str) for value in values)
        repeats = any(len(set(labels)) < len(labels) for labels in found if labels)  # each column is a question
        if answers or is_table and (numbers or repeats):
            raise ValueError(
                f"y is a matrix that holds {sorted(values, key=str)[:5]}: each column must be one label, with 1 where "
                "a text has it and 0 or -1 where it does not. For sets of labels, pass a list of sets"
            )
    return GivenLabels(found, "sets")


def _ones(row: Any, at: int) -> list[Label] | None:
    if not (known := present(row)):
        return None
    if len(known) < len(row):
        raise ValueError(f"row {at} of y has some values and lacks others: fill them in, or leave the whole row empty")
    return [column for column, value in enumerate(known) if value == 1]


def _refuse_minus_one(given: GivenLabels) -> None:
    """scikit-learn marks unlabelled rows with -1, and a rating may be -1 too. Only the first fills most rows."""
    others = set(given.distinct()) - {-1}
    are_codes = all(isinstance(label, int | float) and label >= 0 for label in others)
    is_coded = given.form == "single" and len(others) > 1 and are_codes
    if is_coded and given.rows.count([-1]) > (0.8 if others == {0, 1} else 0.5) * len(given.rows):
        raise ValueError(
            "most labels are -1: give an unlabelled text None, or if -1 is a class, pass the labels as strings"
        )


class Labels(NamedTuple):
    """The classes, and the form in which they came."""

    classes: list[Label]
    form: LabelForm
    cut: float = 0.5  # the probability from which one of several labels is chosen
    columns: list[Label] | None = None  # of an indicator matrix that had names for them

    @classmethod
    def of(cls, given: GivenLabels, more: Sequence[Label] = ()) -> "Labels":
        """`more` are classes that may have no row."""
        found = given.distinct()
        _refuse_minus_one(given)
        check_distinct(found, len(given.rows) - given.rows.count(None), refuse=True)
        classes = sorted({*found, *range(given.width), *more}, key=lambda label: (isinstance(label, str), label))
        if len(classes) < 2:
            raise ValueError(f"a classifier needs two classes or more, and the labels hold only {classes}")
        if len(classes) > MOST_CLASSES:
            raise ValueError(f"there are {len(classes):,} classes, and a classifier takes at most {MOST_CLASSES:,}")
        return cls(classes, given.form, columns=given.columns)

    @property
    def several(self) -> bool:
        return self.form != "single"

    def array(self) -> np.ndarray:
        return np.array(self.classes, object if len(set(map(type, self.classes))) > 1 else None)

    def matrix(self, rows: Sequence[Iterable[Label]]) -> np.ndarray:
        column = {label: at for at, label in enumerate(self.classes)}
        result = np.zeros((len(rows), len(self.classes)), np.float32)
        for at, row in enumerate(rows):
            result[at, [column[label] for label in row]] = 1
        return result

    def read(self, y: LabelColumn) -> GivenLabels:
        """The labels of more texts, with the columns of an indicator matrix matched to the classes."""
        given = read_labels(y)
        if given.form == "indicator" and self.form == "sets" and {0, 1} <= set(self.classes) and given.width == 2:
            return read_labels(y, sets=True)
        if given.form != "indicator":
            return given
        classes: dict[Label, Label] = dict(enumerate(self._classes_of_columns(given)))
        return given._replace(rows=[row and [classes[at] for at in row] for row in given.rows])

    def _classes_of_columns(self, given: GivenLabels) -> list[Label]:
        """By name where both have names, and otherwise as in `predict_proba`."""
        if given.columns:
            match = Matcher(self.columns or self.classes)
            places = [match(name) for name in given.columns]
            if None not in places:
                return [self.classes[at or 0] for at in places]
            if self.columns or self.form != "indicator" and any(at is not None for at in places):
                unknown = given.columns[places.index(None)]
                raise ValueError(f"y has a column {unknown!r}, which is not among {self.columns or self.classes}")
        if given.width != len(self.classes):
            raise ValueError(
                f"y is a matrix of {given.width} columns, and the classifier has {len(self.classes)} classes: "
                "encode it with the columns of the training labels"
            )
        return self.classes

    def compared(self, y: LabelColumn, chosen: np.ndarray) -> tuple[list[Label], np.ndarray, np.ndarray, np.ndarray]:
        """The labels in `y` that are no class; which rows have labels; and those and `chosen`, rows x all labels."""
        rows, match = self.read(y).rows, Matcher(self.classes)
        if len(rows) != len(chosen):
            raise ValueError(f"there are {len(chosen)} texts and {len(rows)} labels: each text needs one")
        new = sorted({label for row in rows for label in row or () if match(label) is None}, key=str)
        places = {label: at for at, label in enumerate(new, len(self.classes))}
        truth, predicted = (np.zeros((len(rows), len(self.classes) + len(new)), bool) for _ in range(2))
        for at, row in enumerate(rows):
            for label in row or ():
                place = match(label)
                truth[at, places[label] if place is None else match.first[place]] = True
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

    def weights(self, targets: np.ndarray, class_weight: ClassWeight, sample_weight: np.ndarray) -> np.ndarray:
        """Each row's weight: the mean of its classes', or as in scikit-learn the product of its columns'."""
        if class_weight is None:
            return np.ones(len(targets))
        if isinstance(class_weight, list) and self.several and len(class_weight) == len(self.classes):
            no = np.array([column.get(0, column.get(-1, 1)) for column in class_weight], float)
            yes = np.array([column.get(1, 1) for column in class_weight], float)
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


def checked_weights(weights: ArrayLike | None, n: int, name: str) -> np.ndarray:
    weights = np.ones(n) if weights is None else np.asarray(weights, float)
    weights = np.full(n, weights) if weights.ndim == 0 else weights
    if weights.shape != (n,) or not np.isfinite(weights).all() or weights.min(initial=0) < 0 or not weights.any():
        raise ValueError(f"{name} must give each of the {n} texts a finite weight, none negative and not all zero")
    return weights
