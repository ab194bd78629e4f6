"""A linear SVM on TF-IDF n-grams, each scaled by its naive Bayes log-ratio (Wang and Manning 2012)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..._support.log_ratios import log_lift
from ..features.evidence import PRIOR
from ..features.hashes import Columns
from ..features.ngrams import CHAR_KEYS, Ngrams
from ..features.texts import Texts
from ..svm import descend, tfidf
from ..targets import Labels
from ..training_set import TrainingSet
from .member import Member

COST = 0.25  # the SVM's C
HALF_TRUSTED = 50  # texts of a class
TOLERANCE, MOST_PASSES, SUPPORT_PASSES = 0.05, 50, 4
STEP = 2**-8  # coefficients are multiples of this, so most are 0 and a file compresses


def _tfidf(keys: np.ndarray, presence: sparse.csr_matrix, idf: np.ndarray) -> sparse.csr_matrix:
    """Characters and words are normalised apart, or the many character n-grams would drown the words."""
    values = tfidf(presence.indices, presence.indptr, idf, int(keys.searchsorted(np.uint64(CHAR_KEYS))))
    return sparse.csr_matrix((values, presence.indices, presence.indptr), presence.shape)


def _idf(grams: Ngrams, uses: np.ndarray, count: int) -> np.ndarray:
    idf = (np.log((1 + count) / (1 + uses)) + 1) * (uses > 0)
    idf[grams.slots[:, 3][grams.slots[:, 3] >= 0]] /= 2  # a trigram mostly repeats its bigrams
    return idf.astype(np.float32)


def plain_features(texts: Texts) -> sparse.csr_matrix:
    """For a few labels. With no IDF, since the word that marks a large class is a common one."""
    grams, presence = texts.ngrams()
    return _tfidf(grams.keys, presence, (presence.getnnz(axis=0) > 1).astype(np.float32)) * np.float32(0.5**0.5)


def _variance(keys: np.ndarray, presence: sparse.csr_matrix, uses: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """How large each coefficient of a class may be, and last its intercept.

    With few texts the log-ratios are noise, and character n-grams carry over to new texts better than words do.
    """
    ours = presence[inside > 0].T @ inside[inside > 0]
    few = min(inside.sum(), (1 - inside).sum())
    share = np.clip(ours.sum() / uses.sum(), 1e-6, 1 - 1e-6)
    trust = few / (few + HALF_TRUSTED)
    ratio = log_lift(ours, share, PRIOR) - log_lift(uses - ours, 1 - share, PRIOR)
    scale = trust * (0.5 + np.abs(ratio)) + (1 - trust) * np.where(keys < CHAR_KEYS, np.float32(2), np.float32(1))
    return np.append(scale**2, np.float32(1))


def svm(x: sparse.csr_matrix, y: np.ndarray, cost: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The w that minimises sum(w² / variance) / 2 + sum(cost * max(0, 1 - y * (x @ w[:-1] + w[-1]))²)."""
    w = np.zeros(len(variance), np.float32)
    alpha = np.zeros(len(y), np.float32)
    rng = np.random.default_rng(0)

    def settled(rows: np.ndarray) -> bool:
        order = rng.permutation(np.flatnonzero(rows))
        return descend(x.data, x.indices, x.indptr, y, cost, variance, order, alpha, w) < TOLERANCE

    for _ in range(MOST_PASSES):
        if settled(cost > 0):
            break
        any(settled(alpha > 0) for _ in range(SUPPORT_PASSES))  # among many classes, these rows are few
    return w


@dataclass(eq=False)
class Linear(Member):
    keys: np.ndarray
    idf: np.ndarray
    coefficients: np.ndarray  # n-grams x classes
    intercepts: np.ndarray

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple["Linear", np.ndarray]:
        presence = training.texts.ngrams()[1]
        scores = training.cross_validate(lambda held: cls._fit(training, ~held).scores_of(presence[held]))
        return cls._fit(training, training.trainable), scores

    @classmethod
    def _fit(cls, training: TrainingSet, known: np.ndarray) -> "Linear":
        targets, weights = training.targets[known], training.weights[known]
        return cls.with_vectors(training.labels, training.texts, np.flatnonzero(known), targets, weights)[0]

    @classmethod
    def with_vectors(
        cls,
        labels: Labels,
        texts: Texts,
        places: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        vectors: np.ndarray | None = None,
        vector_variances: ArrayLike = (),
    ) -> tuple["Linear", np.ndarray]:
        """Learn from the texts at these places. With a vector for each text, it also gives their coefficients."""
        grams, presence = texts.ngrams()
        presence = presence[places]
        uses = presence.T @ np.ones(len(targets), np.float32)
        idf = _idf(grams, uses, len(targets))
        features, width = _tfidf(grams.keys, presence, idf), 0
        if vectors is not None:
            features = sparse.hstack([features, sparse.csr_matrix(vectors[places])], "csr", np.float32)
            width = vectors.shape[1]
        coefficients = np.zeros((len(idf) + width, targets.shape[1]), np.float32)
        intercepts = 2 * targets[0] - 1  # which stands for a class that every text has, or none
        mirrored = targets.shape[1] == 2 and (targets.sum(axis=1) == 1).all()
        for at, inside in enumerate(targets.T[: 1 if mirrored else None]):
            if 0 < inside[weights > 0].mean() < 1:
                variance = np.insert(_variance(grams.keys, presence, uses, inside), -1, vector_variances)
                w = svm(features, 2 * inside - 1, (COST * weights).astype(np.float32), variance)
                coefficients[:, at], intercepts[at] = np.round(w[:-1] / STEP) * STEP + 0, w[-1]  # + 0 leaves no -0
        if mirrored:
            coefficients[:, 1], intercepts[1] = -coefficients[:, 0], -intercepts[0]
        return cls(labels, grams.keys, idf, coefficients[: len(idf)], intercepts), coefficients[len(idf) :]

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self.keys)

    def scores_of(self, presence: sparse.csr_matrix) -> np.ndarray:
        return _tfidf(self.keys, presence, self.idf) @ self.coefficients + self.intercepts

    def scores(self, texts: Texts) -> np.ndarray:
        return self.scores_of(texts.ngrams(self._columns)[1])
