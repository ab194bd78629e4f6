"""The arrays that training reads. Each is checked here, once, so that the loops need not."""

import numpy as np

from libc.stdlib cimport free, malloc

NO_COMMON_ROWS = np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, np.float32)


cdef int64_t _bounds(name, const int64_t[::1] starts, int64_t total) except -1:
    """The longest run between `starts`, which must climb from 0 to `total`."""
    cdef int64_t at, longest = 0
    if not len(starts) or starts[0] != 0 or starts[len(starts) - 1] != total:
        raise ValueError(f"{name} must run from 0 to {total}")
    for at in range(1, len(starts)):
        if starts[at] < starts[at - 1]:
            raise ValueError(f"{name} must not decrease")
        longest = max(longest, starts[at] - starts[at - 1])
    return longest


cdef class Noise:
    """Draws rows in proportion to `weights` by Walker's alias method; `starts` makes separate groups."""

    def __cinit__(self, weights, starts=None):
        cdef double[::1] mass = np.array(weights, dtype=np.float64)
        self.count = len(mass)
        self.starts = np.array([0, self.count] if starts is None else starts, dtype=np.int64)
        _bounds("the noise groups", self.starts, self.count)
        if not 0 < self.count < 2**31 or not np.isfinite(mass).all() or np.min(mass) < 0:
            raise ValueError("a noise distribution needs finite weights, none negative")
        self.slots = np.empty((self.count, 2), dtype=np.uint32)
        cdef uint32_t[:, ::1] slots = self.slots
        cdef int32_t[::1] small = np.empty(self.count, dtype=np.int32), large = np.empty_like(small)
        cdef int64_t lo, hi, i, j, n_small, n_large
        cdef double total
        for lo, hi in zip(self.starts, self.starts[1:]):
            total = np.sum(mass[lo:hi])
            n_small = n_large = 0
            for i in range(lo, hi):
                mass[i] = mass[i] * (hi - lo) / total if total > 0 else 1
                slots[i, 0], slots[i, 1] = 0, i
                if mass[i] < 1:
                    small[n_small] = i
                    n_small += 1
                else:
                    large[n_large] = i
                    n_large += 1
            while n_small and n_large:
                n_small -= 1
                i, j = small[n_small], large[n_large - 1]
                slots[i, 0], slots[i, 1] = <uint32_t>(mass[i] * 4294967295.0), j
                mass[j] = max(mass[j] - (1 - mass[i]), 0)
                if mass[j] < 1:
                    n_large -= 1
                    small[n_small] = j
                    n_small += 1
        self.slot = &slots[0, 0]
        self.slots.flags.writeable = self.starts.flags.writeable = False


cdef class Paths:
    """Each word's way down a Huffman tree: its nodes, and the turn taken at each."""

    def __cinit__(self, start, node, code):
        self.start, self.node, self.code = start, node, code
        self.longest = _bounds("the Huffman paths", start, len(node))
        if len(code) != len(node) or np.min(node, initial=0) < 0:
            raise ValueError("the Huffman codes do not match their nodes")
        self.count, self.nodes = len(start) - 1, np.max(node, initial=-1) + 1


cdef class Table:
    """Rows of float32. `locks` scale the updates, one for all rows or one a row; None freezes the table.

    `common` has the rows that each thread trains a copy of, as `CommonRows` describes them.
    """

    def __cinit__(self, vectors, locks=None, Noise noise=None, common=None):
        self.vectors = vectors
        self.count, self.size = vectors.shape
        self.learns = locks is not None
        self.locks = locks if self.learns else np.zeros(1, np.float32)
        self.noise = noise
        if not 0 < self.size < 2**24 or self.count >= 2**31 or not vectors.flags.aligned:
            raise ValueError(f"a table of shape {vectors.shape} cannot be trained")
        if self.learns and not vectors.flags.writeable:
            raise ValueError("a table that learns must be writable")
        if len(self.locks) not in (1, self.count):
            raise ValueError(f"{len(self.locks)} locks do not fit {self.count} rows")
        if noise is not None and noise.count != self.count:
            raise ValueError(f"a noise distribution over {noise.count} rows does not fit {self.count}")
        self.common, self.periods, self.dropped = NO_COMMON_ROWS if common is None else common
        if not len(self.common) == len(self.periods) == len(self.dropped) < 2**16:
            raise ValueError("each common row needs a period and a share to drop")
        for at in range(len(self.common)):
            if not 0 <= self.common[at] < self.count or not 0 < self.periods[at] < 2**32:
                raise ValueError("a common row is outside its table, or has no sound period")
        self.data, self.lock, self.lock_step = <float*>&self.vectors[0, 0], &self.locks[0], len(self.locks) > 1


cdef class Text:
    """Encoded sentences. An id outside its table, such as -1, is skipped like an unknown word."""

    def __cinit__(self, words, offsets, tags, tag_offsets, values=()):
        self.words, self.offsets, self.tags, self.tag_offsets = words, offsets, tags, tag_offsets
        self.longest = _bounds("the sentence offsets", offsets, len(words))
        self.most_tags = _bounds("the tag offsets", tag_offsets, len(tags))
        self.count = len(offsets) - 1
        if len(tag_offsets) != len(offsets) or any([len(column) != len(words) for column in values]):
            raise ValueError("tags and attributes must line up with the sentences")
        self.values = <const int32_t**>malloc((len(values) + 1) * sizeof(void*))
        if not self.values:
            raise MemoryError
        self.columns = []
        cdef const int32_t[::1] column
        for a, column in enumerate(values):
            self.columns.append(column)
            self.values[a] = &column[0]

    def __dealloc__(self):
        free(self.values)


cdef class Classes:
    """A row for each (class, word) pair; class c has the sorted words `word[start[c]:start[c + 1]]`.

    `shifts` are the class vectors that CBOW adds to its hidden vector. With `separate`, the output layer
    has a row for each pair too, so that classes share nothing.
    """

    def __cinit__(self, start, word, Table rows not None, Table shifts=None, bint separate=False):
        self.start, self.word, self.rows, self.shifts, self.separate = start, word, rows, shifts, separate
        self.count = len(start) - 1
        _bounds("the class offsets", start, len(word))
        if rows.count != len(word) or shifts is not None and (shifts.count, shifts.size) != (self.count, rows.size):
            raise ValueError("the class tables do not match the (class, word) pairs")


cdef class Subwords:
    """Word w has the rows `row[start[w]:start[w + 1]]` of `ngrams`, besides its own."""

    def __cinit__(self, start, row, Table ngrams not None):
        self.start, self.row, self.ngrams, self.count = start, row, ngrams, len(start) - 1
        self.longest = _bounds("the words' n-grams", start, len(row))
        if np.min(row, initial=0) < 0 or np.max(row, initial=-1) >= ngrams.count:
            raise ValueError("a word has an n-gram outside the table")
