"""A linear SVM on TF-IDF n-grams, each scaled by its naive Bayes log-ratio (Wang and Manning 2012)."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from ..features.evidence import PRIOR
from ..features.ngrams import CHAR_KEYS, Ngrams
from ..features.texts import Texts
from ..lesson import Lesson
from . import Member


def _tfidf(grams: Ngrams, presence: sparse.csr_matrix, idf: np.ndarray) -> sparse.csr_matrix:
    """Characters and words are normalised apart, or the many character n-grams would drown the words."""
    rows = np.arange(presence.shape[0]).repeat(np.diff(presence.indptr))
    part = 2 * rows + (presence.indices >= np.searchsorted(grams.keys, np.uint64(CHAR_KEYS)))
    values = idf[presence.indices]
    values /= np.maximum(np.sqrt(np.bincount(part, np.square(values))), 1e-30).astype(np.float32)[part]
    return sparse.csr_matrix((values, presence.indices, presence.indptr), presence.shape)


@dataclass(eq=False)
class Linear(Member):
    keys: np.ndarray
    idf: np.ndarray
    coefficients: np.ndarray  # n-grams x classes
    intercepts: np.ndarray

    @staticmethod
    def wanted(params: Any) -> bool:
        return params.recipe == "fast" or params.recipe == "blend" and params.linear

    @classmethod
    def fit(cls, lesson: Lesson) -> tuple["Linear", np.ndarray]:
        grams, presence = lesson.texts.ngrams()
        scores = lesson.judge(lambda held: cls._fit(lesson, ~held)._scores(grams, presence[held]))
        return cls._fit(lesson, lesson.everything), scores

    @classmethod
    def _fit(cls, lesson: Lesson, known: np.ndarray) -> "Linear":
        grams, presence = lesson.texts.ngrams()
        presence, targets, weights = presence[known], lesson.targets[known], lesson.weights[known]
        uses = presence.T @ np.ones(len(targets), np.float32)
        idf = (np.log((1 + len(targets)) / (1 + uses)) + 1) * (uses > 0)
        idf[np.unique(grams.slots[:, 3][grams.slots[:, 3] >= 0])] /= 2  # a trigram mostly repeats its bigrams
        features = _tfidf(grams, presence, idf.astype(np.float32))
        coefficients = np.zeros((len(idf), targets.shape[1]), np.float32)
        intercepts = 2 * targets[0] - 1  # which stands for a class that every text has, or none
        mirrored = targets.shape[1] == 2 and (targets.sum(axis=1) == 1).all()
        for at, inside in enumerate(targets.T[: 1 if mirrored else None]):
            if 0 < inside[weights > 0].mean() < 1:
                ours = presence.T @ inside
                share = np.clip(ours.sum() / uses.sum(), 1e-6, 1 - 1e-6)
                scale = 0.5 + np.abs(np.log1p(ours / (PRIOR * share)) - np.log1p((uses - ours) / (PRIOR * (1 - share))))
                scaled = sparse.csr_matrix(
                    (features.data * scale[features.indices], features.indices, features.indptr), features.shape
                )
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore", ConvergenceWarning)  # the blend's validation judges the fit
                    svm = LinearSVC(C=0.25, dual=True, tol=0.05, random_state=0).fit(scaled, inside, weights)
                coefficients[:, at], intercepts[at] = svm.coef_[0] * scale, svm.intercept_[0]
        if mirrored:
            coefficients[:, 1], intercepts[1] = -coefficients[:, 0], -intercepts[0]
        return cls(lesson.labels, grams.keys, idf.astype(np.float32), coefficients, intercepts)

    def _scores(self, grams: Ngrams, presence: sparse.csr_matrix) -> np.ndarray:
        return _tfidf(grams, presence, self.idf) @ self.coefficients + self.intercepts

    def scores(self, texts: Texts) -> np.ndarray:
        return self._scores(*texts.ngrams(self.keys))
