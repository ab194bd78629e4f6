"""The arguments of `fit`, checked, as a `TrainingSet`."""

from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np

from .._support.checks import at_least, one_of
from .._support.notices import warn
from .._support.values import as_list, is_several
from .._tables.matching import Matcher
from .duplicates import duplicate_groups
from .features.texts import Reading, Tokenized
from .targets import Labels, checked_weights, label_rows
from .training_set import TrainingSet

NETWORK = "method vector_size pretrained embedding_options widths filters epochs patience batch_size max_length"
UNUSED = {"blend": [], "paper": ["class_tables"], "fast": [*NETWORK.split(), "linear"]}  # by each recipe


def check_params(params: Any) -> None:
    one_of(tuple(UNUSED), recipe=params.recipe)
    sizes = {name: getattr(params, name) for name in ("epochs", "patience", "batch_size", "max_length", "filters")}
    at_least(1, Integral, **sizes, widths=min(params.widths, default=0))
    if not 0 <= params.validation_fraction < 1:
        raise ValueError(f"validation_fraction must be from 0 to below 1, not {params.validation_fraction}")


def refuse_unused(params: Any, defaults: Any) -> None:
    for name in UNUSED[params.recipe]:
        given, default = getattr(params, name), getattr(defaults, name)
        if given is not None if default is None else not np.array_equal(given, default):
            raise ValueError(
                f"recipe={params.recipe!r} cannot use {name}={given!r:.40}: leave it out, or use the blend"
            )


def _read(reading: Reading, X: Any, y: Any) -> tuple[list[Tokenized], list[Any], str, int]:
    texts, (rows, form, width) = reading.read(X), label_rows(y)
    if len(texts) != len(rows) or not texts:
        raise ValueError(f"there are {len(texts)} texts and {len(rows)} labels: each text needs one")
    return texts, rows, form, width


def _validation(reading: Reading, validation: Any, labels: Labels) -> tuple[list[Tokenized], list[Any]]:
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise TypeError("validation must be a pair: (texts, labels)")
    (texts, rows, *_), match = _read(reading, *validation), Matcher(labels.classes)
    if new := [label for row in rows for label in row or () if match(label) is None]:
        raise ValueError(f"the validation rows have the label {new[0]!r}, which no training row has")
    if not labels.several and any(row is not None and len(row) != 1 for row in rows):
        raise ValueError("each validation row needs one label, as the training rows have")
    known = [row is not None for row in rows]
    return list(compress(texts, known)), [[labels.classes[match(c) or 0] for c in row] for row in compress(rows, known)]


def training_set(
    params: Any,
    reading: Reading,
    X: Any,
    y: Any,
    weights: Any,
    unlabelled: Any,
    groups: Any,
    validation: Any,
    seed: int,
) -> TrainingSet:
    texts, rows, form, width = _read(reading, X, y)
    weights, extra = checked_weights(weights, len(texts), "sample_weight"), reading.read(unlabelled)
    if extra and params.recipe == "fast":
        raise ValueError("recipe='fast' learns no word vectors, so it cannot use unlabelled texts")
    if groups is not None and (not is_several(groups) or len(groups := as_list(groups)) != len(texts)):
        raise ValueError(f"groups must give each of the {len(texts)} texts a value")
    if missing := rows.count(None):
        outcome = "are left out" if params.recipe == "fast" else "train only the general word vectors"
        warn(f"{missing} of {len(rows)} texts have no label, so they {outcome}")
    labels = Labels.of([row for row in rows if row is not None], form, width)  # a class stays though it weighs nothing
    used = np.array([row is not None for row in rows]) & (weights > 0)
    extra = list(compress(texts, ~used)) + extra
    texts, rows, weights = list(compress(texts, used)), list(compress(rows, used)), weights[used]
    if not any(text.words for text in texts):
        raise ValueError("the labelled texts hold no words")
    count, (more, their_rows) = len(texts), ([], []) if validation is None else _validation(reading, validation, labels)
    group = duplicate_groups([text.words for text in texts + more], groups and list(compress(groups, used)))
    kept = np.r_[np.ones(count, bool), ~np.isin(group[count:], group[:count])]
    if validation is not None and not kept[count:].any():
        raise ValueError("the validation rows have no labelled text that is not a copy of a training text")
    if not kept.all():
        warn(f"{(~kept).sum()} of {len(more)} validation rows are copies of training texts, so they are left out")
    texts, rows = list(compress(texts + more, kept)), list(compress(rows + their_rows, kept))
    weights = np.r_[weights, np.full(len(texts) - count, weights.mean())]
    return TrainingSet(
        params, labels, texts, labels.matrix(rows), weights, extra, seed, group[kept], np.arange(len(texts)) >= count
    )
