"""The queries that programs make once for each row of their data."""

from typing import Any

import numpy as np
from gensim import matutils
from gensim.models import KeyedVectors

from . import originals
from .means import weighted_sum

READERS = "get_vector", "get_index", "has_index_for", "fill_norms"


def _is_usual(kv: KeyedVectors) -> bool:
    """As `originals.is_plain_table`, for the methods that a query uses, and in a tenth of the time."""
    is_plain = type(kv) in originals.TABLES and vars(kv).keys().isdisjoint(READERS)
    return is_plain and kv.vectors.dtype == np.float32 and kv.vectors.flags.c_contiguous


def _mean(kv: KeyedVectors, keys: Any, weights: Any, normalize: bool, skip: bool) -> np.ndarray | None:
    """None for anything unusual, which is gensim's to answer or to refuse."""
    if type(keys) not in (list, tuple) or not keys or not _is_usual(kv):
        return None
    if weights is None or type(weights) is list:
        weights = np.ones(len(keys), np.float32) if weights is None else np.array(weights, np.float32)
    if type(weights) is not np.ndarray or weights.dtype.char not in "fd" or weights.shape != (len(keys),):
        return None
    if normalize:
        kv.fill_norms()
        if kv.norms.dtype != np.float32:
            return None
    is_fasttext = type(kv) is not KeyedVectors  # which makes a vector for any word
    norms = kv.norms if normalize else None
    found = weighted_sum(keys, weights.copy(), kv.key_to_index, kv.vectors, norms, skip and not is_fasttext)
    if found is None:
        return None
    total, weight = found
    return total / weights.dtype.type(weight) if weight > 0 else total


def get_mean_vector(
    kv: KeyedVectors,
    keys: Any,
    weights: Any = None,
    pre_normalize: bool = True,
    post_normalize: bool = False,
    ignore_missing: bool = True,
) -> np.ndarray:
    """`kv.get_mean_vector`."""
    mean = _mean(kv, keys, weights, pre_normalize, ignore_missing)
    if mean is None:
        return originals.get_mean_vector(kv, keys, weights, pre_normalize, post_normalize, ignore_missing)
    return matutils.unitvec(mean).astype(np.float32) if post_normalize else mean
