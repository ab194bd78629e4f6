"""The two loops of a contrast: each use of a word as a vector, and shuffles of the labels of its groups."""

import numpy as np

from libc.math cimport fabs, sqrt
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from .._train.kernel.random cimport GOLDEN, below, mix


cdef inline void add(float* to, const float* row, float scale, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(size):
        to[k] += scale * row[k]


cdef inline double square(const float* row, Py_ssize_t size) noexcept nogil:
    """In eight sums, which a compiler may keep in vectors."""
    cdef float sums[8]
    cdef Py_ssize_t k, lane, whole = size - size % 8
    cdef double total = 0
    memset(sums, 0, sizeof(sums))
    for k in range(0, whole, 8):
        for lane in range(8):
            sums[lane] += row[k + lane] * row[k + lane]
    for k in range(whole, size):
        total += row[k] * row[k]
    for lane in range(8):
        total += sums[lane]
    return total


cdef class Uses:
    """A text whose token t has the row `rows[words[t]]` of `vectors`, or none if that is -1."""

    cdef const int32_t[::1] words, rows
    cdef const int64_t[::1] offsets
    cdef const float[:, ::1] vectors
    cdef int64_t window, size

    def __cinit__(self, words, offsets, rows, vectors, int window):
        self.words, self.offsets, self.rows, self.vectors = words, offsets, rows, vectors
        self.window, self.size = window, vectors.shape[1]
        if not (0 <= np.min(words, initial=0) and np.max(words, initial=-1) < len(rows)
                and np.max(rows, initial=-1) < len(vectors)
                and 0 <= np.min(offsets) and np.max(offsets) <= len(words)):
            raise ValueError("the text does not fit its vectors")

    def __reduce__(self):
        return Uses, (*map(np.asarray, (self.words, self.offsets, self.rows, self.vectors)), self.window)

    cdef bint use(self, float* out, int64_t t, int64_t sentence) noexcept nogil:
        """The context's vectors, each weighing 1 / its distance, at unit length. False if there is none."""
        cdef int64_t j, row
        cdef double length
        memset(out, 0, self.size * sizeof(float))
        for j in range(max(t - self.window, self.offsets[sentence]), min(t + self.window + 1, self.offsets[sentence + 1])):
            row = self.rows[self.words[j]]
            if row >= 0 and j != t:
                add(out, &self.vectors[row, 0], 1 / fabs(j - t), self.size)
        length = sqrt(square(out, self.size))
        if length > 0:
            add(out, out, 1 / length - 1, self.size)
        return length > 0

    def at(self, const int64_t[::1] positions not None):
        """The uses at these positions, with zeros where there is no context, and their sentences."""
        if np.min(positions, initial=0) < 0 or np.max(positions, initial=-1) >= self.offsets[len(self.offsets) - 1]:
            raise ValueError("a position is outside the text")
        cdef int64_t[::1] sentences = (np.searchsorted(self.offsets, positions, side="right") - 1).astype(np.int64)
        cdef float[:, ::1] found = np.zeros((len(positions), self.size), np.float32)
        cdef Py_ssize_t i
        for i in range(len(positions)):
            self.use(&found[i, 0], positions[i], sentences[i])
        return np.asarray(found), np.asarray(sentences)

    def sums(self, const int32_t[::1] slots not None, const int32_t[::1] cells not None):
        """The sums and numbers of uses, by each word's slot and each sentence's cell. -1 leaves one out."""
        if len(slots) != len(self.rows) or len(cells) != len(self.offsets) - 1:
            raise ValueError("each word needs a slot, and each sentence a cell")
        shape = np.max(slots, initial=-1) + 1, np.max(cells, initial=-1) + 1
        cdef float[:, :, ::1] sums = np.zeros((*shape, self.size), np.float32)
        cdef int64_t[:, ::1] counts = np.zeros(shape, np.int64)
        cdef float[::1] one = np.empty(self.size, np.float32)
        cdef int64_t s, t, slot
        with nogil:
            for s in range(cells.shape[0]):
                for t in range(self.offsets[s], self.offsets[s + 1] if cells[s] >= 0 else 0):
                    slot = slots[self.words[t]]
                    if slot >= 0 and self.use(&one[0], t, s):
                        add(&sums[slot, cells[s], 0], &one[0], 1, self.size)
                        counts[slot, cells[s]] += 1
        return np.asarray(sums), np.asarray(counts)

    def tally(self, const int64_t[::1] sentences not None, const int32_t[::1] groups not None):
        """Each word's uses in these sentences, and the groups that use it. A group's sentences must come together."""
        if len(groups) != len(self.offsets) - 1 or not (
                0 <= np.min(sentences, initial=0) and np.max(sentences, initial=-1) < len(groups)):
            raise ValueError("each sentence needs a group")
        cdef int64_t[:, ::1] counts = np.zeros((2, len(self.rows)), np.int64)
        cdef int32_t[::1] last = np.full(len(self.rows), -1, np.int32)
        cdef int64_t i, s, t, word
        with nogil:
            for i in range(sentences.shape[0]):
                s = sentences[i]
                for t in range(self.offsets[s], self.offsets[s + 1]):
                    word = self.words[t]
                    counts[0, word] += 1
                    counts[1, word] += last[word] != groups[s]
                    last[word] = groups[s]
        return np.asarray(counts)


def shuffles(const float[:, ::1] x not None, const double[::1] w not None, labels, const int64_t[::1] first not None,
             uint64_t seed, int64_t most, int64_t enough):
    """Shuffle the labels until `enough` shuffles spread the classes as far as they are, or `most` times.

    Unit i has the mean use x[i] and the weight w[i], and swaps labels with the units from first[i] to i. Each label
    must have two units or more. Returns how many shuffles did as well, and how many were made.

    The spread is sum_{a<b} W_a W_b |m_a - m_b|^2 / W over the classes' means m and weights W. No unit is multiplied
    by itself, so a class whose units are only noisier does not seem to differ (Chen and Qin 2010).
    """
    cdef int32_t[::1] label = np.array(labels, np.int32)
    cdef Py_ssize_t n = x.shape[0], size = x.shape[1], i, j, c, classes = np.max(label) + 1
    if not (n == len(w) == len(label) == len(first) and np.bincount(label).min() > 1
            and (np.asarray(first) <= np.arange(n)).all() and np.min(first) >= 0):
        raise ValueError("each unit needs a weight, a block, and a label that another has too")
    cdef double[::1] own = np.einsum("ij,ij->i", x, x) * np.square(w)
    cdef float[:, ::1] sums = np.empty((classes, size), np.float32)
    cdef double[:, ::1] totals = np.empty((classes, 3))  # weights, squared weights, and units' products with themselves
    cdef double whole = np.sum(w), slack = 1e-5 * np.sum(own) / whole, spread, observed = 0, weight, length
    cdef int64_t made = -1, as_far = 0
    with nogil:
        while made < most and as_far < enough:
            memset(&sums[0, 0], 0, classes * size * sizeof(float))
            memset(&totals[0, 0], 0, classes * 3 * sizeof(double))
            for i in range(n):
                c = label[i]
                add(&sums[c, 0], &x[i, 0], w[i], size)
                totals[c, 0] += w[i]
                totals[c, 1] += w[i] * w[i]
                totals[c, 2] += own[i]
            spread = 0  # less a term that no shuffle changes
            for c in range(classes):
                weight, length = totals[c, 0], square(&sums[c, 0], size)
                spread += weight * (1 - weight / whole) * (length - totals[c, 2]) / (weight * weight - totals[c, 1])
                spread += length / whole
            made += 1
            if made:
                as_far += spread >= observed - slack  # a tie counts, whatever the rounding
            else:
                observed = spread
            for i in range(n):
                seed += GOLDEN
                j = first[i] + below(i - first[i] + 1, mix(seed))
                label[i], label[j] = label[j], label[i]
    return as_far, made
