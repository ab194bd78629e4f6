"""The tables of attribute values: making them, growing them, and looking things up in them."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ..._support.vectors import grow, unit
from ..engine.vocabulary import add_keys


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
    if av.vector_size != wv.vector_size:
        raise ValueError("with dm_concat=1 a value is as wide as a whole window, so it cannot be added to a word")
    vectors, words = unit(wv.vectors), np.flatnonzero(usual[:, 1])
    vectors[words] += unit(av.vectors)[usual[words, 0]]
    return vectors


def output_vectors(model: Any) -> np.ndarray:
    """Each word as the output layer sees it."""
    if model.negative:
        return model.syn1neg
    # A tree has no row for a word; the signed sum of its path is the direction that makes it likelier.
    paths = zip(model.wv.expandos["point"], model.wv.expandos["code"], strict=True)
    return np.array([(1 - 2 * code.astype(np.float32)) @ model.syn1[point] for point, code in paths])
