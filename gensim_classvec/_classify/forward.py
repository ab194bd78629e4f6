"""The networks' predictions in NumPy, from Keras's weights, so that serving needs no framework."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, softmax

from .layers import pool


def tower(vectors: np.ndarray, lengths: np.ndarray, weights: Sequence[np.ndarray]) -> np.ndarray:
    """As `cnn.tower`, for texts laid end to end. `weights` has a kernel and a bias for each width."""
    pairs = zip(weights[::2], weights[1::2], strict=True)
    return np.hstack([pool(vectors @ kernel, bias, lengths) for kernel, bias in pairs])


def finish(pooled: list[np.ndarray], weights: Sequence[np.ndarray], several: bool) -> np.ndarray:
    """Log-probabilities, or log-odds where a text has several labels. The last two weights are the last layer's."""
    logits = (np.hstack(pooled) @ weights[-2] + weights[-1]).astype(float)
    p = expit(logits) if several else softmax(logits, axis=1)
    return np.log(p + 1e-7) - (np.log(1 - p + 1e-7) if several else 0)
