"""The linear model's features, and its SVM."""

import numpy as np

from libc.math cimport fabs, sqrt
from libc.stdint cimport int32_t, int64_t

ctypedef fused index:
    int32_t
    int64_t


def tfidf(const index[::1] columns not None, const index[::1] starts not None, const float[::1] idf not None,
          Py_ssize_t chars):
    """`idf[columns]`, in which each row's first `chars` columns have length 1, and so have its others."""
    cdef Py_ssize_t row, i
    cdef float[::1] values = np.empty(columns.shape[0], np.float32)
    cdef double square
    cdef double sums[2]
    cdef float scales[2]
    with nogil:
        for row in range(starts.shape[0] - 1):
            sums[0] = sums[1] = 0
            for i in range(starts[row], starts[row + 1]):
                values[i] = idf[columns[i]]
                square = values[i] * values[i]
                sums[0] += square * (columns[i] < chars)
                sums[1] += square * (columns[i] >= chars)
            scales[0], scales[1] = 1 / max(sqrt(sums[0]), 1e-30), 1 / max(sqrt(sums[1]), 1e-30)
            for i in range(starts[row], starts[row + 1]):
                values[i] *= scales[columns[i] >= chars]
    return np.asarray(values)


def descend(const float[::1] x not None, const index[::1] columns not None, const index[::1] starts not None,
            const float[::1] y not None, const float[::1] cost not None, const float[::1] variance not None,
            const int64_t[::1] rows not None, float[::1] alpha not None, float[::1] w not None):
    """A pass over `rows` of dual coordinate descent on the squared hinge loss (Hsieh et al. 2008).

    Each weight has a prior `variance`, so no class needs its own scaled copy of x, as it would for liblinear.
    The last weight is the intercept. Returns the largest projected gradient met.
    """
    cdef Py_ssize_t r, i, j, last = w.shape[0] - 1
    cdef float gradient, curvature, step, worst = 0, even, odd
    with nogil:
        for r in range(rows.shape[0]):
            i, even, odd = rows[r], w[last], 0
            for j in range(starts[i], starts[i + 1] - 1, 2):  # two sums, so that neither waits for the other
                even += x[j] * w[columns[j]]
                odd += x[j + 1] * w[columns[j + 1]]
            if starts[i + 1] - starts[i] & 1:
                odd += x[starts[i + 1] - 1] * w[columns[starts[i + 1] - 1]]
            gradient = y[i] * (even + odd) - 1 + alpha[i] / (2 * cost[i])
            if gradient >= 0 and alpha[i] == 0:
                continue
            worst, curvature = max(worst, fabs(gradient)), variance[last] + 1 / (2 * cost[i])
            for j in range(starts[i], starts[i + 1]):
                curvature += x[j] * x[j] * variance[columns[j]]
            step = max(-alpha[i], -gradient / curvature)
            alpha[i] += step
            step *= y[i]
            for j in range(starts[i], starts[i + 1]):
                w[columns[j]] += step * x[j] * variance[columns[j]]
            w[last] += step * variance[last]
    return worst
