"""Polarity words, and the class vectors V(class) that Kuang and Davison derive from them."""

import numpy as np
from scipy import sparse

from .._support.log_ratios import typical_words
from .._support.notices import warn
from .._support.vectors import unit
from .state import ClassState

FOUND_WORDS = 3  # for a class that was given none


def class_vectors(vectors: np.ndarray, polarity: list[np.ndarray], topn: int) -> np.ndarray:
    """For each class, the mean of the `topn` vectors nearest to its polarity words, those words aside.

    Args:
        vectors: The general vectors.
        polarity: For each class, the rows of its polarity words. A class with none gets zeros.
        topn: How many neighbours are averaged.
    """
    norms = np.maximum(np.linalg.norm(vectors, axis=1), 1e-30)
    result = np.zeros((len(polarity), vectors.shape[1]), np.float32)
    first: dict[tuple[int, ...], int] = {}  # classes that share their text share their words, and cost one search
    for label, rows in enumerate(polarity):
        n = min(topn, len(vectors) - len(rows))
        if (twin := first.setdefault(tuple(rows), label)) != label:
            result[label] = result[twin]
        elif len(rows) and n:
            distance = -np.einsum("ij,j->i", vectors, unit(vectors[rows]).mean(axis=0)) / norms
            distance[rows] = np.inf
            result[label] = vectors[np.argpartition(distance, n - 1)[:n]].mean(axis=0)
    return result


def choose_words(model: ClassState, counts: sparse.csr_matrix) -> None:
    """Give each class of a model the words that the user named, or else its most typical ones."""
    for at, label in enumerate(model.classes):
        if counts.indptr[at] == counts.indptr[at + 1]:
            warn(f"the class {label!r} has no word in the vocabulary (min_count={model.min_count})")
        if model.polarity is not None:
            model.polarity_words[label] = list(model.polarity.get(label, ()))
        elif not model.polarity_words.get(label):
            rows = typical_words(counts, model.wv.expandos["count"], at, FOUND_WORDS)
            model.polarity_words[label] = [model.wv.index_to_key[row] for row in rows]


def check_words(model: ClassState) -> None:
    for label, words in model.polarity_words.items():
        if unknown := [word for word in words if word not in model.wv.key_to_index]:
            raise ValueError(
                f"the polarity word {unknown[0]!r} of {label!r} is not in the vocabulary (min_count={model.min_count})"
            )
