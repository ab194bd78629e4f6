"""Class evidence: at each position of a text, how much its n-grams speak for each class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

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
    def _totals(self) -> np.ndarray:
        return np.asarray(self.counts.sum(axis=0)).ravel() + 1

    def _ratios(self, columns: np.ndarray) -> np.ndarray:
        """Smoothed log p(class | n-gram) / p(class), and then how well known the n-gram is."""
        totals = self._totals
        ratios = np.log1p(np.maximum(self.counts[columns].toarray(), 0) * (totals[-1] / totals / PRIOR))
        ratios[:, :-1] -= ratios[:, -1:]
        ratios[:, -1] /= 4
        return ratios

    def at(self, grams: Ngrams, tokens: np.ndarray) -> np.ndarray:
        """Tokens x 5 x (classes + 1): for a token's four word n-grams, and the mean of its character n-grams."""
        result = np.zeros((len(tokens), 5, self.counts.shape[1]), np.float16)
        columns, inverse = np.unique(grams.slots[tokens].ravel(), return_inverse=True)
        ratios = (self._ratios(columns) * (columns >= 0)[:, None]).astype(np.float16)
        result[:, :4] = ratios[inverse].reshape(result[:, :4].shape)
        types, inverse = np.unique(grams.types[tokens], return_inverse=True)
        chars = grams.chars[types]
        columns = np.unique(chars.indices)
        ratios = self._ratios(columns)
        # Only n-grams that were counted weigh in, so a held-out text is treated as a new one is.
        result[:, 4] = (2 * chars[:, columns] @ ratios / (chars[:, columns] @ (ratios[:, -1:] > 0) + 2))[inverse]
        return result


def out_of_fold(
    grams: Ngrams,
    presence: sparse.csr_matrix,
    targets: np.ndarray,
    weights: np.ndarray,
    tokens: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """`Evidence.at` for training texts. Counted with a text's own label, it would look far surer than it is."""
    folds = rng.permutation(len(targets)) % FOLDS
    token_folds = folds[np.searchsorted(grams.offsets, tokens, side="right") - 1]
    result = np.zeros((len(tokens), 5, targets.shape[1] + 1), np.float16)
    for fold in np.unique(token_folds):
        others = Evidence.of(presence, targets, weights * (folds != fold))
        result[token_folds == fold] = others.at(grams, tokens[token_folds == fold])
    return result
