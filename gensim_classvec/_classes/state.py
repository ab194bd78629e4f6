"""What a model of classes holds."""

from typing import Any

import numpy as np

from ..word2vec import Word2Vec


class ClassState(Word2Vec):
    method: str
    polarity: dict[Any, list[Any]] | None
    polarity_topn: int
    class_rate: float | None

    # ClassTables looks after these.
    classes: list[Any]
    polarity_words: dict[Any, list[Any]]
    pair_start: np.ndarray
    pair_word: np.ndarray
    pair_count: np.ndarray
    pair_vectors: np.ndarray
    shift_vectors: np.ndarray
    split_start: np.ndarray
    _settled: int  # the classes whose V(class) is fixed and whose rows have started from it
