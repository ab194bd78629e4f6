"""Class evidence: at each position of a text, how much its n-grams speak for each class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..._support.log_ratios import log_lift
from .. import layers
from .ngrams import Ngrams

PRIOR = 2.0  # texts' worth of smoothing
FOLDS = 10


@dataclass
class Evidence:
    """For each n-gram, the weight of the texts that hold it: in each class, and in the last column in all."""

    counts: sparse.csr_matrix

    @classmethod
    def of(cls, presence: sparse.csr_matrix, targets: np.ndarray, weights: np.ndarray) -> "Evidence":
        columns = sparse.csr_matrix(np.c_[targets, np.ones(len(targets))] * weights[:, None], dtype=np.float32)
        return cls(sparse.csr_matrix(presence.T @ columns))

    @cached_property
    def _logs(self) -> tuple[sparse.csr_matrix, np.ndarray]:
        """A ratio is the difference of two logarithms: one for the class, which is mostly 0, and one for all."""
        totals = np.asarray(self.counts.sum(axis=0)).ravel() + 1
        logs = self.counts.copy()
        logs.data = log_lift(np.maximum(logs.data, 0), (totals / totals[-1])[logs.indices], PRIOR)
        return logs[:, :-1], logs[:, -1].toarray().ravel()

    def at(self, grams: Ngrams, tokens: np.ndarray) -> np.ndarray:
        """Tokens x 5 x (classes + 1): for a token's four word n-grams, and the mean of its character n-grams.

        Each has the smoothed log p(class | n-gram) / p(class), and then how well known the n-gram is.
        """
        return layers.evidence(*self._logs, grams, tokens)


def out_of_fold(
    grams: Ngrams,
    presence: sparse.csr_matrix,
    targets: np.ndarray,
    weights: np.ndarray,
    tokens: np.ndarray,
    rng: np.random.Generator,
    group: np.ndarray,
) -> np.ndarray:
    """`Evidence.at` for training texts. Counted with the labels of a text's own group, it would look too sure."""
    folds = rng.permutation(group.max() + 1)[group] % FOLDS
    token_folds = folds[np.searchsorted(grams.offsets, tokens, side="right") - 1]
    result = np.zeros((len(tokens), 5, targets.shape[1] + 1), np.float16)
    for fold in np.unique(token_folds):
        others = Evidence.of(presence, targets, weights * (folds != fold))
        result[token_folds == fold] = others.at(grams, tokens[token_folds == fold])
    return result
