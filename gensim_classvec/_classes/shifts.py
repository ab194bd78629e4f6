"""How far a word's meaning moves between classes. docs/classes.md explains the score."""

from itertools import combinations

import numpy as np
from scipy import sparse

from .._vectors import unit

TRUSTED = 20  # uses in a class at which a row counts for half
NEIGHBOURS, POOL, SHORTLIST = 3, 5000, 3000
RARE = 1e-5  # a share of a class's tokens, below which differences mean little


def _trust(uses: np.ndarray) -> np.ndarray:
    return uses / (uses + TRUSTED)


def _neighbours(words: np.ndarray, rows: np.ndarray, uses: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The words nearest to the rows at `queries`, among those that the class uses often."""
    pool = np.argsort(-uses, kind="stable")[: min(POOL, max(np.count_nonzero(uses >= TRUSTED), 200))]
    cosines = rows[queries] @ rows[pool].T
    cosines[queries[:, None] == pool] = -2
    k = max(min(NEIGHBOURS, len(pool) - 1), 1)
    return words[pool[np.argpartition(-cosines, k - 1, axis=1)[:, :k]]]


def most_shifted(counts: sparse.csr_matrix, rows: list[np.ndarray], topn: int) -> list[tuple[int, float]]:
    """The words with the highest scores between any two classes.

    Args:
        counts: Classes x words.
        rows: For each class, the vectors of the words that it uses, in the order of `counts`.
        topn: How many are wanted.
    """
    words, uses = (np.split(part, counts.indptr[1:-1]) for part in (counts.indices, counts.data))
    # Every row of a class drifts the same way, which tells the class and not the sense.
    shared = np.bincount(counts.indices, minlength=counts.shape[1]) > 1
    weights = [(_trust(n) * shared[own]).astype(np.float32) for own, n in zip(words, uses, strict=True)]
    rows = [unit(table - weight @ table / (weight.sum() + 10)) for table, weight in zip(rows, weights, strict=True)]

    best, between = np.full(counts.shape[1], -np.inf), np.zeros((counts.shape[1], 2), int)
    for a, b in combinations(range(len(rows)), 2):
        both, i, j = np.intersect1d(words[a], words[b], assume_unique=True, return_indices=True)
        distance = (1 - np.einsum("ij,ij->i", rows[a][i], rows[b][j])) * _trust(np.minimum(uses[a][i], uses[b][j]))
        better = distance > best[both]
        best[both[better]], between[both[better]] = distance[better], (a, b)
    listed = np.argsort(-best, kind="stable")[: min(max(SHORTLIST, topn), shared.sum())]

    # Noise moves a row too, but not towards the words that are particular to its class.
    scores, totals = np.maximum(best[listed], 0), np.array([max(n.sum(), 1) for n in uses])
    for own in range(len(rows)):
        at = np.flatnonzero((between[listed] == own).any(axis=1))
        if len(at):
            near = _neighbours(words[own], rows[own], uses[own], np.searchsorted(words[own], listed[at]))
            other = np.broadcast_to(between[listed[at]].sum(axis=1, keepdims=True) - own, near.shape)
            here, there = (counts[c, near].toarray() / totals[c] + RARE for c in (np.full_like(near, own), other))
            scores[at] *= np.logaddexp(0, np.log(here / there).mean(axis=1))
    return [(int(listed[at]), float(scores[at])) for at in np.argsort(-scores, kind="stable")[:topn]]
