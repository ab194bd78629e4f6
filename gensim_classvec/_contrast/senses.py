"""Grouping a word's uses into senses. The labels play no part.

Many clusterings are made, each from half of the uses. Uses that keep falling together are a sense (Fred and Jain 2005),
so the arbitrary cuts that any one clustering makes through a large sense cancel out.
"""

import numpy as np
from scipy.cluster.hierarchy import ClusterNode, linkage, to_tree
from scipy.spatial.distance import squareform

from .._support.vectors import unit
from .analysis import evenly
from .tails import cosine_moments, cumulants, tail
from .text import Spans

SIZES, ROUNDS, STEPS = (3, 4, 5, 6), 10, 8  # each size of clustering is made so often, in so many steps
MOST_USES = 600  # from which the senses are found. The others then join the nearest
FEWEST_USES, SMALLEST, SMALLEST_SHARE = 12, 3, 0.02  # of a word that is split, and of a sense
SAME_CONTEXT = 10  # tokens between two uses
# Groups are split if their uses fall together less often than this, as a share of how often any two uses do.
SPLIT_BELOW = 0.8
THEMES_P = 0.02  # below which two halves of the contexts are taken to agree


def _centres(x: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Spherical k-means."""
    centres = x[rng.choice(len(x), k, replace=False)]
    for _ in range(STEPS):
        centres = unit(((x @ centres.T).argmax(axis=1) == np.arange(k)[:, None]) @ x)
    return centres


def _has_themes(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether one half of a use's context tells anything of the other, as it must if there are senses."""
    if not (first.any() and second.any()):  # the contexts are too short to tell
        return True
    first = first - first.mean(axis=0)
    second = second - second.mean(axis=0)
    products = first @ first.T, second @ second.T
    pairs = ~np.eye(len(first), dtype=bool)
    statistic = float((products[0][pairs] - products[0][pairs].mean()) @ products[1][pairs])
    highest = float(np.linalg.norm(products[0]) * np.linalg.norm(products[1]))
    variance, third = cumulants(first * np.linalg.norm(second, axis=1, keepdims=True), cosine_moments(second))
    return bool(variance) and tail(statistic, variance, third, -highest, highest) < THEMES_P


def _split(node: ClusterNode, usual: float, halves: list[np.ndarray]) -> list[list[int]]:
    """The uses under a node of the tree, in groups. Any two uses fall together as often as `usual`."""
    uses = node.pre_order()
    if node.dist > 1 - SPLIT_BELOW * usual and _has_themes(halves[0][uses], halves[1][uses]):
        return _split(node.left, usual, halves) + _split(node.right, usual, halves)
    return [uses]


def grouped(x: np.ndarray, halves: tuple[np.ndarray, np.ndarray], spans: Spans) -> np.ndarray:
    """Each use's sense, from 0 for the largest. `halves` are vectors of two halves of each context."""
    # Uses that share their context are alike whatever their sense.
    independent = (np.diff(spans.rows, prepend=-1) > 0) | (np.diff(spans.starts, prepend=0) > SAME_CONTEXT)
    one = np.zeros(len(x), np.int64)
    known = np.flatnonzero(x.any(axis=1) & independent)
    if len(known) < FEWEST_USES:
        return one
    some = known[evenly(len(known), MOST_USES)]
    rng = np.random.default_rng(0)
    members = []
    for k in SIZES * ROUNDS:
        centres = _centres(x[rng.permutation(some)[: len(some) // 2]], k, rng)
        members.append((x @ centres.T).argmax(axis=1)[:, None] == np.arange(k))
    member = np.hstack(members, dtype=np.float32)
    together = member[some] @ member[some].T / len(members)
    tree = to_tree(linkage(squareform(1 - together, checks=False), "average"))
    found = _split(tree, together.mean(), [half[some] for half in halves])
    large = [group for group in found if len(group) >= max(SMALLEST, SMALLEST_SHARE * len(some))]
    if len(large) < 2:
        return one
    senses = (member @ np.array([member[some[group]].mean(axis=0) for group in large]).T).argmax(axis=1)
    return np.argsort(np.argsort(-np.bincount(senses), kind="stable"))[senses]


def nearest(x: np.ndarray, known: np.ndarray, senses: np.ndarray) -> np.ndarray:
    """For uses that played no part in finding the `senses` of the `known` ones, that of the nearest mean."""
    means = unit(np.array([known[senses == sense].mean(axis=0) for sense in range(senses.max() + 1)]))
    return (x @ means.T).argmax(axis=1)
