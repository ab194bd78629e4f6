"""The sum in `get_mean_vector`, rounded at each step as NumPy rounds it there."""

import numpy as np

from cpython.dict cimport PyDict_GetItem
from cpython.object cimport PyObject

ctypedef fused real:
    float
    double


def weighted_sum(keys, const real[::1] weights not None, dict index not None, const float[:, ::1] vectors,
                 const float[::1] norms, bint skip_missing):
    """The sum and its total weight; or None, if a key is no string, or is missing and may not be skipped."""
    cdef float[::1] total = np.zeros(vectors.shape[1], np.float32)
    cdef Py_ssize_t at = -1, row, k
    cdef real weight, total_weight = 0
    cdef float norm
    cdef PyObject* found
    for key in keys:
        at += 1
        if not isinstance(key, str) or at >= weights.shape[0]:
            return None
        found = PyDict_GetItem(index, key)
        if found == NULL:
            if skip_missing:
                continue
            return None
        row = <object>found
        if not 0 <= row < vectors.shape[0] or norms is not None and row >= norms.shape[0]:
            return None
        weight, norm = weights[at], 1 if norms is None else norms[row]
        for k in range(vectors.shape[1]):
            total[k] = <float>(total[k] + weight * <float>(vectors[row, k] / norm))
        total_weight += abs(weight)
    return np.asarray(total), total_weight
