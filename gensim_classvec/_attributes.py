"""The tables of attribute values: making them, growing them, and looking things up in them."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ._engine.tables import grow
from ._engine.vocabulary import add_keys


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1; a row of zeros stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-30))


def keyed_like(wv: KeyedVectors, vectors: np.ndarray) -> KeyedVectors:
    """Plain KeyedVectors with the words and row order of `wv`, which share nothing with it."""
    kv = KeyedVectors(vectors.shape[1])
    kv.index_to_key, kv.key_to_index, kv.next_index = list(wv.index_to_key), dict(wv.key_to_index), len(wv)
    kv.vectors, kv.expandos = vectors, {"count": np.array(wv.expandos["count"])}
    return kv


def nearest(
    keys: list[Any], vectors: np.ndarray, query: np.ndarray, topn: int, among: np.ndarray | None = None
) -> list[tuple[Any, float]]:
    """The keys whose rows have the highest cosine with `query`, of the rows `among` if given."""
    cosines = vectors @ unit(query) / np.maximum(np.linalg.norm(vectors, axis=1), 1e-30)
    rows = np.arange(len(keys)) if among is None else among
    return [(keys[row], float(cosines[row])) for row in rows[np.argsort(-cosines[rows], kind="stable")[:topn]]]


def add_values(
    av: KeyedVectors, usual: np.ndarray, values: list[Any], by_word: sparse.csr_matrix, seed: int, zeros: bool
) -> np.ndarray:
    """Give a row to each new value that occurs with a known word, commonest first.

    `usual` has, for each word, the row of its commonest value and how often they were seen together; the
    result is the same brought up to date.
    """
    counts, old = np.asarray(by_word.sum(axis=1)).ravel(), len(av)
    kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    rows = np.full(len(values), -1)
    rows[kept] = add_keys(av, [values[at] for at in kept])
    av.expandos["count"][rows[kept]] += counts[kept]
    grow(av, seed)
    if zeros:
        av.vectors[old:] = 0

    pairs = by_word.tocoo()
    usual = np.pad(usual, ((0, by_word.shape[1] - len(usual)), (0, 0)))
    together = pairs.data + np.where(usual[pairs.col, 0] == rows[pairs.row], usual[pairs.col, 1], 0)
    order = np.lexsort((-together, pairs.col))
    best = order[np.unique(pairs.col[order], return_index=True)[1]]
    best = best[together[best] > usual[pairs.col[best], 1]]
    usual[pairs.col[best]] = np.stack([rows[pairs.row[best]], together[best]], axis=1)
    return usual


def compose(wv: KeyedVectors, av: KeyedVectors, usual: np.ndarray) -> np.ndarray:
    """Each word's unit vector plus that of its commonest value, where it has one."""
    vectors, words = unit(wv.vectors), np.flatnonzero(usual[:, 1])
    vectors[words] += unit(av.vectors)[usual[words, 0]]
    return vectors
