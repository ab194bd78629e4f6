"""The quick, untested ranking of words by how far they move between classes. docs/classes.md explains the score."""

import numpy as np
from scipy import sparse

from .._support.vectors import unit

TRUSTED = 20  # uses in a class at which a row counts for half
NEIGHBOURS, POOL, SHORTLIST = 3, 5000, 3000
CANDIDATES = 32  # of a word's classes, among which its farthest pair is sought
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


def _farthest(counts: sparse.csr_matrix, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each word, its greatest trusted distance between two classes, and those. `rows` has one for each count."""
    word = counts.indices
    trust = _trust(counts.data)
    n = counts.shape[1]
    label = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    sizes = np.bincount(word, minlength=n)
    # Where many classes use a word, its pair is among those that are well known and far from the rest.
    mean = unit(sparse.csc_matrix((trust.astype(np.float32), word, np.arange(len(word) + 1)), (n, len(word))) @ rows)
    promise = trust * (1.1 - np.einsum("ij,ij->i", rows, mean[word])) * (sizes[word] > CANDIDATES)
    order = np.lexsort((-promise, word))
    first = sizes.cumsum() - sizes
    sizes = np.minimum(sizes, CANDIDATES)
    best, between = np.full(n, -np.inf), np.zeros((n, 2), np.int64)
    for k in np.unique(sizes[sizes > 1]):
        a, b = np.triu_indices(k, 1)
        for words in np.array_split(np.flatnonzero(sizes == k), (sizes == k).sum() // 2000 + 1):
            pairs = order[first[words, None] + np.arange(k)]
            each = np.arange(len(words))
            cosines = (rows[pairs] @ rows[pairs].transpose(0, 2, 1))[:, a, b]
            distances = (1 - cosines) * np.minimum(trust[pairs[:, a]], trust[pairs[:, b]])
            at = distances.argmax(axis=1)
            best[words] = distances[each, at]
            between[words] = label[np.c_[pairs[each, a[at]], pairs[each, b[at]]]]
    return best, between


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
    weights = [(_trust(n) * shared[used]).astype(np.float32) for used, n in zip(words, uses, strict=True)]
    rows = [unit(table - weight @ table / (weight.sum() + 10)) for table, weight in zip(rows, weights, strict=True)]

    best, between = _farthest(counts, np.concatenate(rows))
    listed = np.argsort(-best, kind="stable")[: min(max(SHORTLIST, topn), shared.sum())]

    # Noise moves a row too, but not towards the words that are particular to its class.
    scores = np.maximum(best[listed], 0)
    totals = np.array([max(n.sum(), 1) for n in uses])
    for label in range(len(rows)):
        at = np.flatnonzero((between[listed] == label).any(axis=1))
        if len(at):
            near = _neighbours(words[label], rows[label], uses[label], np.searchsorted(words[label], listed[at]))
            other = np.broadcast_to(between[listed[at]].sum(axis=1, keepdims=True) - label, near.shape)
            here, there = (counts[c, near].toarray() / totals[c] + RARE for c in (np.full_like(near, label), other))
            scores[at] *= np.logaddexp(0, np.log(here / there).mean(axis=1))
    return [(int(listed[at]), float(scores[at])) for at in np.argsort(-scores, kind="stable")[:topn]]
