"""Weighs the models' scores into calibrated probabilities, by likelihood on held-out rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

# Priors, which are all that decides when few rows are held out.
WEIGHT_SPREAD, BIAS_SPREAD = 1.0, 0.25


class Blend(NamedTuple):
    weights: np.ndarray  # one a model
    bias: np.ndarray  # one a class
    several: bool

    def logits(self, scores: np.ndarray) -> np.ndarray:
        """`scores` is models x texts x classes."""
        return np.tensordot(self.weights, scores, 1) + self.bias

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return expit(logits) if self.several else softmax(logits, axis=1)

    @classmethod
    def fit(
        cls,
        scores: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        several: bool,
        trust: ArrayLike = 1,
    ) -> tuple["Blend", float]:
        """The likeliest blend, and its mean loss. `trust` scales each model's prior weight."""
        n = len(scores)
        prior = np.r_[np.full(n, 0.7) * trust if n > 1 else 1, np.zeros(targets.shape[1])]
        precision = np.r_[np.full(n, WEIGHT_SPREAD), np.full(targets.shape[1], BIAS_SPREAD)] ** -2

        def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
            blend = cls(x[:n], x[n:], several)
            z = blend.logits(scores)
            each = np.logaddexp(0, z) - targets * z if several else -targets * log_softmax(z, axis=1)
            error = weights[:, None] * (blend.probabilities(z) - targets)
            gradient = np.r_[np.tensordot(scores, error, 2), error.sum(axis=0)] + precision * (x - prior)
            return weights @ each.sum(axis=1) + precision @ (x - prior) ** 2 / 2, gradient

        best = minimize(loss, prior, jac=True, bounds=[(0.01, None)] * n + [(None, None)] * targets.shape[1])
        return cls(best.x[:n], best.x[n:], several), float(best.fun / max(weights.sum(), 1))
