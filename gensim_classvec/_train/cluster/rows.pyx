"""Whole rows of a table, in one pass each: NumPy's fancy indexing would copy them several times a merge."""

import numpy as np

from libc.stdint cimport int32_t
from libc.string cimport memcmp


def differences(const float[:, ::1] before not None, const float[:, ::1] after not None, int first=0, int step=1):
    """Which of the rows `first::step` differ, and after - before for each."""
    cdef Py_ssize_t i = first, k, n = 0, size = before.shape[1]
    if len(before) != len(after) or size != after.shape[1]:
        raise ValueError("the tables differ in shape")
    if not 0 <= first < step:
        raise ValueError("the first row must be within a step of the start")
    most = len(before) // step + 1
    found = np.empty(most, np.int32), np.empty((most, size), np.float32)
    cdef int32_t[::1] rows = found[0]
    cdef float[:, ::1] change = found[1]
    with nogil:
        while i < before.shape[0]:
            if memcmp(&before[i, 0], &after[i, 0], size * sizeof(float)):
                for k in range(size):
                    change[n, k] = after[i, k] - before[i, k]
                rows[n] = i
                n += 1
            i += step
    return found[0][:n], found[1][:n]


def add_rows(float[:, ::1] table not None, const int32_t[::1] rows not None, const float[:, ::1] values not None,
             const float[::1] scales not None, float[:, ::1] twin=None):
    """table[rows] += scales * values; and then twin[rows] = table[rows]."""
    cdef Py_ssize_t i, k, size = table.shape[1]
    cdef float* row
    cdef float* copy
    cdef float scale
    twin = table if twin is None else twin
    if not (len(rows) == len(values) == len(scales) and size == values.shape[1] == twin.shape[1]
            and np.min(rows, initial=0) >= 0 and np.max(rows, initial=-1) < min(len(table), len(twin))):
        raise ValueError("the rows do not fit the table")
    with nogil:
        for i in range(rows.shape[0]):
            row, copy, scale = &table[rows[i], 0], &twin[rows[i], 0], scales[i]
            for k in range(size):
                row[k] += scale * values[i, k]
            for k in range(size):
                copy[k] = row[k]
