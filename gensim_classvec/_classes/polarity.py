"""Polarity words, and the class vectors V(class) that Kuang and Davison derive from them."""

import numpy as np
from scipy import sparse

from .._support.notices import warn
from .._support.vectors import unit
from .state import ClassState

FOUND_WORDS = 3  # for a class that was given none
PRIOR_SHARE = 0.01  # of the corpus, as the weight of the prior
FLOOR = 0.25  # of the variance: words come in bursts, so no count makes a small ratio certain


def log_odds(counts: sparse.csr_matrix, totals: np.ndarray, label: int) -> tuple[np.ndarray, np.ndarray]:
    """A class's words, and how typical of it each is against the rest of the corpus.

    This is the z-score of a log-odds ratio with the corpus as a Dirichlet prior (Monroe, Colaresi and Quinn 2008),
    so a rare word needs a far more lopsided count than a common one. A floor under the variance keeps out words
    such as "the", which are common and only a little lopsided.

    Args:
        counts: Classes x words.
        totals: Each word's count in the whole corpus.
        label: The class's row.
    """
    row = counts[label]
    words, inside = row.indices, row.data.astype(float)
    outside = np.maximum(totals[words] - inside, 0)
    prior = PRIOR_SHARE * totals[words] + 0.01
    n_inside = inside.sum()
    n_outside = max(totals.sum() - inside.sum(), 0)
    n_prior = PRIOR_SHARE * totals.sum() + 0.01 * (len(totals) + 1)

    def logit(count: np.ndarray, n: float) -> np.ndarray:
        return np.log((count + prior) / np.maximum(n + n_prior - count - prior, 0.01))

    spread = np.sqrt(1 / (inside + prior) + 1 / (outside + prior) + FLOOR)
    return words, (logit(inside, n_inside) - logit(outside, n_outside)) / spread


def typical_words(counts: sparse.csr_matrix, totals: np.ndarray, label: int, topn: int) -> np.ndarray:
    """The rows of the `topn` words with the highest `log_odds`."""
    words, scores = log_odds(counts, totals, label)
    return words[np.argsort(-scores, kind="stable")[:topn]]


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
