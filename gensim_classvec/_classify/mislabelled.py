"""Rows whose labels may be wrong."""

from collections.abc import Iterable
from itertools import compress
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .._support.values import RawText
from .duplicates import duplicate_groups
from .features.texts import Reading, words_in
from .splits import folds
from .targets import LabelColumn, Labels, read_labels


def least_likely_rows(X: Iterable[RawText], y: LabelColumn, model: BaseEstimator, seed: int) -> list[dict[str, Any]]:
    """The rows that `model` gets wrong when it is fitted without them, least likely first."""
    texts, given = words_in(Reading(True).read(X)), read_labels(y)
    given.check_one_for_each(texts)
    rows, labels = given.rows, Labels.of(given)
    places = np.flatnonzero([row is not None for row in rows])
    found = []
    targets = labels.matrix([row for row in rows if row is not None])
    for fold in folds(targets, duplicate_groups([texts[at] for at in places]), 5, np.random.default_rng(seed)):
        model.fit(
            [texts[at] for at in places[~fold]], targets[~fold] if labels.several else targets[~fold].argmax(axis=1)
        )
        p = np.zeros(targets[fold].shape)
        p[:, model.classes_] = model.predict_proba([texts[at] for at in places[fold]])
        fits = np.where(targets[fold], p, 1 - p if labels.several else 1).min(axis=1)  # of its least likely label
        for at, truth, chosen, fit in zip(places[fold], targets[fold] > 0, labels.decide(p), fits, strict=True):
            if (truth != chosen).any():
                held, suggested = (list(compress(labels.classes, row)) for row in (truth, chosen))
                pair = (held, suggested) if labels.several else (held[0], suggested[0])
                found.append({"row": int(at), "label": pair[0], "probability": float(fit), "suggested": pair[1]})
    return sorted(found, key=lambda row: row["probability"])
