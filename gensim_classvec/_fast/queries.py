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


def _sum(kv: KeyedVectors, keys: Any, weights: Any, normalize: bool, skip: bool) -> tuple[np.ndarray, float] | None:
    if type(keys) not in (list, tuple) or not keys or not _is_usual(kv):
        return None
    if weights is not None:
        weights = np.array(weights) if type(weights) is list else weights
        if type(weights) is not np.ndarray or weights.dtype != np.float64 or weights.shape != (len(keys),):
            return None
        weights = np.ascontiguousarray(weights)
    if normalize:
        kv.fill_norms()
        if kv.norms.dtype != np.float32:
            return None
    is_fasttext = type(kv) is not KeyedVectors  # which makes a vector for any word
    norms = kv.norms if normalize else None
    return weighted_sum(keys, weights, kv.key_to_index, kv.vectors, norms, skip and not is_fasttext)


def get_mean_vector(
    kv: KeyedVectors,
    keys: Any,
    weights: Any = None,
    pre_normalize: bool = True,
    post_normalize: bool = False,
    ignore_missing: bool = True,
) -> np.ndarray:
    """`kv.get_mean_vector`."""
    found = _sum(kv, keys, weights, pre_normalize, ignore_missing)
    if found is None:
        return originals.get_mean_vector(kv, keys, weights, pre_normalize, post_normalize, ignore_missing)
    mean, total_weight = found
    if total_weight > 0:
        mean = mean / np.float64(total_weight)
    return matutils.unitvec(mean).astype(np.float32) if post_normalize else mean
