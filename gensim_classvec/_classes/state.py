"""What the class tables may read and write of a model."""

from typing import Protocol

import numpy as np

from .._support.values import Label, Word
from .._train.model.state import ModelState


class ClassState(ModelState, Protocol):
    """`ClassTables` says what the arrays hold."""

    polarity: dict[Label, list[Word]] | None
    polarity_topn: int
    class_rate: float | None
    classes: list[Label]
    polarity_words: dict[Label, list[Word]]
    pair_start: np.ndarray
    pair_word: np.ndarray
    pair_count: np.ndarray
    pair_vectors: np.ndarray
    shift_vectors: np.ndarray
    split_start: np.ndarray
    syn1neg: np.ndarray
    _settled: int
    _pair_words: list[Word]
