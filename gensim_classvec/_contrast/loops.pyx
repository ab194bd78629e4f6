"""The loops of a contrast that pass over every token or every use."""

import numpy as np

from libc.stdint cimport int32_t, int64_t

ctypedef fused position:
    int32_t
    int64_t


cdef inline void add(float* to, const float* row, float scale, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(size):
        to[k] += scale * row[k]


def counts(const int32_t[::1] ids not None, int64_t count):
    """`np.bincount` of those from 0 to below `count`, which would first copy them all."""
    cdef int64_t[::1] found = np.zeros(count, np.int64)
    cdef int64_t at
    for at in range(ids.shape[0]):
        if 0 <= ids[at] < count:
            found[ids[at]] += 1
    return np.asarray(found)


def sort_positions(const int32_t[::1] ids not None, int64_t[::1] places not None, position[::1] positions not None):
    """Write the positions of id i from `positions[places[i]]` on, and move that place along."""
    cdef int64_t at
    for at in range(ids.shape[0]):
        if 0 <= ids[at] < places.shape[0] and 0 <= places[ids[at]] < positions.shape[0]:
            positions[places[ids[at]]] = at
            places[ids[at]] += 1


def contexts(const int32_t[::1] ids not None, const float[:, ::1] vectors not None, const float[::1] weights not None,
             const int64_t[:, ::1] spans not None):
    """For each (lo, start, stop, hi), the sum of the vectors of the tokens from lo to start, and from stop to hi.

    The nearest on each side weighs `weights[0]`, and so on. An id that has no vector, such as -1, adds nothing.
    """
    cdef float[:, ::1] sums = np.zeros((spans.shape[0], vectors.shape[1]), np.float32)
    cdef int64_t i, k, at, side
    if spans.shape[1] != 4 or np.min(spans, initial=0) < 0 or np.max(spans, initial=0) > len(ids):
        raise ValueError("a span is outside the text")
    with nogil:
        for i in range(spans.shape[0]):
            for k in range(weights.shape[0]):
                for side in range(2):
                    at = spans[i, 2] + k if side else spans[i, 1] - 1 - k
                    if spans[i, 0] <= at < spans[i, 3] and 0 <= ids[at] < vectors.shape[0]:
                        add(&sums[i, 0], &vectors[ids[at], 0], weights[k], vectors.shape[1])
    return np.asarray(sums)


def sums(const int64_t[::1] ids not None, const float[:, ::1] rows not None, const double[::1] weights not None,
         int64_t count):
    """For each id below `count`, the weighted sum of the rows that have it."""
    cdef float[:, ::1] found = np.zeros((count, rows.shape[1]), np.float32)
    cdef int64_t i
    if not ids.shape[0] == rows.shape[0] == weights.shape[0]:
        raise ValueError("each row needs an id and a weight")
    with nogil:
        for i in range(ids.shape[0]):
            if 0 <= ids[i] < count and weights[i]:
                add(&found[ids[i], 0], &rows[i, 0], weights[i], rows.shape[1])
    return np.asarray(found)
