"""Each class's share of a corpus, from a classifier's probabilities and a random sample that people labelled.

It is prediction-powered inference with a tuned weight (Angelopoulos, Duchi and Zrnic 2023): the sample measures the
classifier's error, so the classifier may be as biased as it likes.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats

FEWEST_CHECKED = 30  # rows of a group. With fewer, its interval is the exact one of their labels alone
UNSEEN_ERRORS = 2  # as in Agresti and Coull's interval: a sample may hide mistakes
MOST_WEIGHT = 3


class Group(NamedTuple):
    """Sums over a group's texts, and its sample."""

    known: np.ndarray  # each class's count among the texts whose labels trained the model
    n_known: int
    chances: np.ndarray  # each class's summed probability over the other texts
    n_others: int
    sampled_chances: np.ndarray  # sampled texts x classes
    sampled_truth: np.ndarray


def weights_for(chances: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """For each class, the multiple of its probability that best predicts its labels."""
    covariance = ((truth - truth.mean(axis=0)) * (chances - chances.mean(axis=0))).mean(axis=0)
    return np.clip(covariance / np.maximum(chances.var(axis=0), 1e-12), 0, MOST_WEIGHT)


def _of_others(group: Group, weights: np.ndarray, usual_error: np.ndarray) -> np.ndarray:
    """The share, low and high among the texts that did not train the model."""
    n, hits = len(group.sampled_truth), group.sampled_truth.sum(axis=0)
    predicted = weights * group.chances / group.n_others
    if n == group.n_others:
        return np.tile(hits / n, (3, 1))
    errors = group.sampled_truth - weights * group.sampled_chances
    if n < FEWEST_CHECKED:
        low = np.where(hits > 0, stats.beta.ppf(0.025, np.maximum(hits, 1), n - hits + 1), 0)
        high = np.where(hits < n, stats.beta.ppf(0.975, hits + 1, np.maximum(n - hits, 1)), 1)
        return np.array([np.clip(predicted + usual_error, low, high), low, high])
    share = predicted + errors.mean(axis=0)
    variance = (errors.var(axis=0, ddof=2) / n + UNSEEN_ERRORS / n**2) * (1 - n / group.n_others)
    half = stats.t.ppf(0.975, n - 2) * np.sqrt(variance)
    share = np.clip(share, 0, 1)
    return np.clip([share, share - half, share + half], 0, 1)


def estimate(group: Group, weights: np.ndarray, usual_error: np.ndarray) -> np.ndarray:
    """The share, and the ends of its 95% interval, x classes. `usual_error` is the whole sample's mean error."""
    counts = group.n_others * _of_others(group, weights, usual_error) if group.n_others else np.zeros((3, 1))
    return (group.known + counts) / (group.n_known + group.n_others)
