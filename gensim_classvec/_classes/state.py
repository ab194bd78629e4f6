"""What the class tables may read and write of a model."""

from collections.abc import Hashable
from typing import Protocol

import numpy as np

from .._train.model.state import ModelState


class ClassState(ModelState, Protocol):
    """`ClassTables` says what the arrays hold."""

    polarity: dict[Hashable, list[Hashable]] | None
    polarity_topn: int
    class_rate: float | None
    classes: list[Hashable]
    polarity_words: dict[Hashable, list[Hashable]]
    pair_start: np.ndarray
    pair_word: np.ndarray
    pair_count: np.ndarray
    pair_vectors: np.ndarray
    shift_vectors: np.ndarray
    split_start: np.ndarray
    syn1neg: np.ndarray
    _settled: int
    _pair_words: list[Hashable]
