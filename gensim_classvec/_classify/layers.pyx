"""The steps of the network's prediction for which NumPy would make several passes: its evidence, and its pooling."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy


cdef inline float half(float x) noexcept nogil:
    """Rounded to float16's precision, in which training keeps its evidence."""
    cdef uint32_t bits
    memcpy(&bits, &x, 4)
    bits = (bits + 0xFFFu + (bits >> 13 & 1)) & 0xFFFFE000u
    memcpy(&x, &bits, 4)
    return x


def evidence(logs, const float[::1] known not None, grams, const int64_t[::1] tokens not None):
    """See `Evidence.at`. An n-gram's ratio for a class is `logs[n-gram, class] - known[n-gram]`."""
    cdef const float[::1] values = logs.data
    cdef const int32_t[::1] classes = logs.indices, ends = logs.indptr, types = grams.types, chars = grams.chars
    cdef const int32_t[:, ::1] slots = grams.slots
    cdef const int64_t[::1] starts = grams.starts
    cdef Py_ssize_t t, s, i, j, c, kind, counted, n = logs.shape[1]
    if not logs.shape[0] == known.shape[0] == len(grams.keys):
        raise ValueError("the evidence is of other n-grams")
    cdef float[:, :, ::1] result = np.zeros((tokens.shape[0], 5, n + 1), np.float32)
    cdef int64_t[::1] first = np.full(starts.shape[0], -1, np.int64)  # the token at which each type was worked out
    cdef float* row
    cdef float total
    with nogil:
        for t in range(tokens.shape[0]):
            for s in range(4):
                i, row = slots[tokens[t], s], &result[t, s, 0]
                if i >= 0:
                    total = half(-known[i])
                    for c in range(n):
                        row[c] = total
                    for j in range(ends[i], ends[i + 1]):
                        row[classes[j]] = half(values[j] - known[i])
                    row[n] = -total / 4
            kind, row = types[tokens[t]], &result[t, 4, 0]
            if first[kind] >= 0:
                memcpy(row, &result[first[kind], 4, 0], (n + 1) * sizeof(float))
                continue
            first[kind], total, counted = t, 0, 0
            for s in range(starts[kind], starts[kind + 1]):
                i = chars[s]
                total += known[i]
                counted += known[i] > 0  # only these weigh in, so a held-out text is treated as a new one is
                for j in range(ends[i], ends[i + 1]):
                    row[classes[j]] += values[j]
            for c in range(n):
                row[c] = half(2 * (row[c] - total) / (counted + 2))
            row[n] = half(total / 2 / (counted + 2))
    return np.asarray(result)


def pool(const float[:, :, ::1] taps not None, const float[::1] bias not None, const int64_t[::1] lengths not None):
    """Each filter's strongest response to each text, or 0. `taps[k, t]` is token t's part as a window's kth."""
    cdef Py_ssize_t text, t, k, f, source, start = 0, width = taps.shape[0], filters = taps.shape[2]
    if filters != bias.shape[0] or np.sum(lengths) != taps.shape[1]:
        raise ValueError("the responses are of other texts or filters")
    cdef float[:, ::1] result = np.zeros((lengths.shape[0], filters), np.float32)
    cdef float[::1] scratch = np.empty(filters, np.float32)
    cdef float* response = &scratch[0]
    cdef float* best
    cdef const float* tap
    with nogil:
        for text in range(lengths.shape[0]):
            best = &result[text, 0]
            for t in range(lengths[text]):
                memcpy(response, &bias[0], filters * sizeof(float))
                for k in range(width):
                    source = t + k - (width - 1) // 2
                    if 0 <= source < lengths[text]:
                        tap = &taps[k, start + source, 0]
                        for f in range(filters):
                            response[f] += tap[f]
                for f in range(filters):
                    best[f] = best[f] if best[f] > response[f] else response[f]
            start += lengths[text]
    return np.asarray(result)
