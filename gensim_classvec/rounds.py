"""Rounds of labelling on files: the rows that `suggest_file` wrote, once people have labelled them.

It needs the `cli` extra.
"""

import os
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ._classify.duplicates import text_hashes
from ._classify.features.texts import Reading, words_in
from ._classify.history import TEACH
from ._support.files import FilePath
from ._support.notices import needs, warn
from ._tables.cells import Cell, Column, FileLabel

with needs("cli"):
    import pandas as pd

    from ._tables.labelled import read_rows

if TYPE_CHECKING:
    from .classifier import ClassVecClassifier

__all__ = ["Round", "read_round", "shares_file", "with_earlier_labels"]

LABEL_OPTIONS = "text", "label", "label_separator", "exact_labels", "missing"  # that hold for a file of any format


class Round(NamedTuple):
    """Texts, with None or a label for each, and None, "teach" or "check" as its purpose: the arguments of `fit`."""

    texts: list[Cell]
    labels: list[Any]  # a file's, or an earlier classifier's
    purposes: list[str | None]

    def at(self, places: Iterable[int]) -> "Round":
        places = list(places)
        return Round(
            [self.texts[at] for at in places], [self.labels[at] for at in places], [self.purposes[at] for at in places]
        )

    def updated_by(self, later: "Round") -> "Round":
        """With the later rows after these. Where both label a text, only the later label counts."""
        labelled = [at for at, label in enumerate(self.labels) if label is not None] if later.texts else []
        labels = list(self.labels)
        for at in compress(labelled, np.isin(_hashes(self.at(labelled).texts), _hashes(later.texts))):
            labels[at] = None
        return Round(self.texts + later.texts, labels + later.labels, self.purposes + later.purposes)

    def labelled(self) -> "Round":
        return self.at(at for at, label in enumerate(self.labels) if label is not None)


def _hashes(texts: list[Cell]) -> np.ndarray:
    return text_hashes(words_in(Reading(lowercase=True).read(texts)))


def read_round(paths: Iterable[FilePath], remembered: Sequence[str] = (), **options: Any) -> Round:
    """The labelled rows of some files. Where two files label one text, the later counts.

    `remembered` are a classifier's `text_columns_`, and `options` are those of `readers.read_labelled`.
    """
    found = Round([], [], [])
    for path in paths:
        rows = read_rows(path, False, remembered=remembered, **options)
        new = Round(rows.texts, rows.labels, rows.purposes).labelled()
        if not new.texts:
            raise ValueError(f"{os.fspath(path)} has no label yet: type one in each row's `label` cell")
        found = found.updated_by(new).labelled()
    return found


def with_earlier_labels(earlier: "ClassVecClassifier", rows: Round) -> Round:
    """These rows, with every label that the earlier classifier had and they lack.

    A classifier keeps no text. So each is sought among the rows, and then in the files that its label came from.
    """
    history, rows = earlier._model.history, Round(*map(list, rows))
    if len(history.taught) and not len(history.labelled):
        warn("this model is from a release that kept no labels: give the earlier ones again with --labels")
    hashes = _hashes(rows.texts)
    lacking = np.setdiff1d(history.labelled, hashes)
    for source in history.files if len(lacking) else ():
        if os.path.isfile(source["path"]):
            texts = read_rows(source["path"], False, needs_labels=False, **source["options"]).texts
            own, first = np.unique(_hashes(texts), return_index=True)
            wanted = np.isin(own, lacking)
            rows.texts.extend(texts[at] for at in first[wanted])
            hashes, lacking = np.r_[hashes, own[wanted]], np.setdiff1d(lacking, own)
    if len(lacking):
        raise ValueError(
            f"{len(lacking)} texts that the earlier model had labels for are in none of these files, so their labels "
            "would be lost: give their file with --labels"
        )
    rows.labels.extend([None] * (len(hashes) - len(rows.labels)))
    rows.purposes.extend([None] * (len(hashes) - len(rows.purposes)))
    has_label = hashes[[label is not None for label in rows.labels]]
    distinct, first = np.unique(hashes, return_index=True)
    places = first[np.isin(distinct, history.labelled) & ~np.isin(distinct, has_label)]
    for at, labels in zip(places, history.labels(hashes[places]), strict=True):
        assert labels is not None
        rows.labels[at] = labels if earlier.multilabel_ else labels[0]
    return rows


def _placed(texts: list[Cell], sample: Round) -> list[FileLabel]:
    """A label for as many of each text's copies as the sample has, and None for the other texts."""
    waiting: dict[int, list[FileLabel]] = {}
    for number, label in zip(_hashes(sample.texts).tolist(), sample.labels, strict=True):
        waiting.setdefault(number, []).append(label)
    hashes = _hashes(texts)
    labels: list[FileLabel] = [None] * len(texts)
    for at in np.random.default_rng(0).permutation(np.flatnonzero(np.isin(hashes, list(waiting)))):
        if waiting[int(hashes[at])]:
            labels[at] = waiting[int(hashes[at])].pop()
    if absent := sum(map(len, waiting.values())):
        raise ValueError(f"{absent} of the checked rows are not in the corpus, so they are no random sample of it")
    return labels


def shares_file(
    classifier: "ClassVecClassifier", path: FilePath, labels: Sequence[FilePath] = (), by: Column = None, **options: Any
) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """`ClassVecClassifier.shares` of a file's texts: overall, and by a column if one is named.

    Args:
        classifier: A fitted one.
        path: The corpus. `options` are those of `readers.read_labelled`.
        labels: Files with a random sample of its rows. Rows whose `purpose` is "teach" are passed over. With no
            file, the corpus's own labels must be such a sample.
        by: A column, such as the month.
    """
    of_any_file = {name: value for name, value in options.items() if name in LABEL_OPTIONS}
    if labels:  # whose column of labels the corpus need not have
        options = options | {"label": None}
    rows = read_rows(path, by, needs_labels=False, remembered=classifier.text_columns_, **options)
    sample = [None if purpose == TEACH else label for label, purpose in zip(rows.labels, rows.purposes, strict=True)]
    if labels:
        given = read_round(labels, classifier.text_columns_, **of_any_file)
        sample = _placed(rows.texts, given.at(at for at, purpose in enumerate(given.purposes) if purpose != TEACH))
    overall = classifier.shares(rows.texts, sample)
    return overall, None if by is None else classifier.shares(rows.texts, sample, by=rows.groups)
