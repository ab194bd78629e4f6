"""The networks' predictions in NumPy, from Keras's weights, so that serving needs no framework."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, softmax


def tower(vectors: np.ndarray, lengths: np.ndarray, weights: Sequence[np.ndarray]) -> np.ndarray:
    """As `cnn.tower`, for texts laid end to end. `weights` has a kernel and a bias for each width."""
    gap, size = max(len(kernel) for kernel in weights[::2]) // 2, vectors.shape[1]
    at = np.arange(len(vectors)) + gap * (1 + np.arange(len(lengths)).repeat(lengths))
    spaced = np.zeros((len(vectors) + gap * (len(lengths) + 2) + 1, size), np.float32)  # zeros beyond each text's ends
    spaced[at] = vectors
    filled, pooled = lengths > 0, []
    for kernel, bias in zip(weights[::2], weights[1::2], strict=True):
        windows = spaced[at[:, None] + np.arange(len(kernel)) - (len(kernel) - 1) // 2]
        responses = windows.reshape(len(at), len(kernel) * size) @ kernel.reshape(-1, len(bias))
        pooled.append(np.zeros((len(lengths), len(bias)), np.float32))
        pooled[-1][filled] = np.maximum(np.maximum.reduceat(responses, (lengths.cumsum() - lengths)[filled]) + bias, 0)
    return np.hstack(pooled)


def finish(pooled: list[np.ndarray], weights: Sequence[np.ndarray], several: bool) -> np.ndarray:
    """Log-probabilities, or log-odds where a text has several labels. The last two weights are the last layer's."""
    logits = (np.hstack(pooled) @ weights[-2] + weights[-1]).astype(float)
    p = expit(logits) if several else softmax(logits, axis=1)
    return np.log(p + 1e-7) - (np.log(1 - p + 1e-7) if several else 0)
