"""The classifier's n-grams: their hashes, their columns, and the texts that hold them."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t


cdef extern from "prefetch.h" nogil:
    void prefetch_to_read(const void* address)


cdef enum:
    AHEAD = 12  # keys between each stage of a look-up and the next
    SHORTEST = 2
    LONGEST = 5


cdef inline uint32_t scrambled(uint32_t k) noexcept nogil:
    k *= 0xCC9E2D51u
    return (k << 15 | k >> 17) * 0x1B873593u


cdef inline uint32_t murmur(const uint8_t* at, Py_ssize_t n) noexcept nogil:
    """MurmurHash3 (32 bits, seed 0), as scikit-learn has it. Calling that for each n-gram took most of a prediction."""
    cdef uint32_t h = 0, k = 0
    cdef Py_ssize_t i, whole = n & ~3
    for i in range(0, whole, 4):
        h ^= scrambled(at[i] | at[i + 1] << 8 | at[i + 2] << 16 | <uint32_t>at[i + 3] << 24)
        h = (h << 13 | h >> 19) * 5 + 0xE6546B64u
    for i in range(n - 1, whole - 1, -1):
        k = k << 8 | at[i]
    h ^= scrambled(k) ^ <uint32_t>n
    h = (h ^ h >> 16) * 0x85EBCA6Bu
    h = (h ^ h >> 13) * 0xC2B2AE35u
    return h ^ h >> 16


def hashes(list words not None, int longest, uint32_t char_keys):
    """Each word's hash; and the keys of the character n-grams of its first `longest` letters, with where they start.

    Those keys are below `char_keys`, a power of two.
    """
    cdef Py_ssize_t i, j, n, letters, count = 0
    cdef str word
    cdef bytes spelt
    cdef const uint8_t* at
    cdef int64_t h
    for word in words:
        count += 2 * min(len(word), longest) + 2
    cdef uint64_t[::1] whole = np.empty(len(words), np.uint64)
    cdef uint64_t[::1] keys = np.empty(count * (LONGEST - SHORTEST + 1), np.uint64)
    cdef int64_t[::1] starts = np.zeros(len(words) + 1, np.int64), edges = np.empty(longest + 3, np.int64)
    count = 0
    for i, word in enumerate(words):
        spelt = word.encode()
        whole[i] = murmur(spelt, len(spelt))
        for part in word[:longest].split():
            spelt = f" {part} ".encode()
            at, letters = spelt, 0
            for j in range(len(spelt) + 1):  # the closing zero ends the last letter
                edges[letters] = j
                letters += at[j] & 0xC0 != 0x80
            for n in range(SHORTEST, LONGEST + 1):
                for j in range(letters - n):
                    h = <int32_t>murmur(at + edges[j], edges[j + n] - edges[j])
                    keys[count] = <uint32_t>(-h if h < 0 else h) & char_keys - 1
                    count += 1
        starts[i + 1] = count
    return np.asarray(whole), np.asarray(keys[:count]), np.asarray(starts)


@cython.final
cdef class Columns:
    """Finds the places of keys in `keys`, by open addressing."""

    cdef readonly object keys
    cdef const uint64_t[::1] known
    cdef int32_t[::1] table
    cdef int bits

    def __init__(self, keys):
        cdef Py_ssize_t i
        self.keys = self.known = keys
        self.bits = len(keys).bit_length() + 1
        self.table = np.full(1 << self.bits, -1, np.int32)
        for i in range(self.known.shape[0]):
            self.table[self.slot(self.known[i])] = i

    cdef inline uint64_t home(self, uint64_t key) noexcept nogil:
        return key * 0x9E3779B97F4A7C15ull >> 64 - self.bits

    cdef inline uint64_t slot(self, uint64_t key) noexcept nogil:
        cdef uint64_t at = self.home(key)
        while self.table[at] >= 0 and self.known[self.table[at]] != key:
            at = at + 1 & self.table.shape[0] - 1
        return at

    def of(self, const uint64_t[::1] keys not None):
        """Each key's column, or -1."""
        cdef Py_ssize_t i
        cdef int32_t[::1] columns = np.empty(keys.shape[0], np.int32)
        with nogil:
            for i in range(keys.shape[0]):
                if i + 2 * AHEAD < keys.shape[0]:
                    prefetch_to_read(&self.table[self.home(keys[i + 2 * AHEAD])])
                    prefetch_to_read(&self.known[max(self.table[self.home(keys[i + AHEAD])], 0)])
                columns[i] = self.table[self.slot(keys[i])]
        return np.asarray(columns)


cdef inline Py_ssize_t gather(const int32_t* columns, Py_ssize_t count, int32_t* kept, uint8_t* seen) noexcept nogil:
    """Keep the columns not yet seen, and count them. `seen[-1]` is set, so -1 is never kept."""
    cdef Py_ssize_t i, n = 0
    for i in range(count):
        kept[n] = columns[i]
        n += not seen[columns[i]]
        seen[columns[i]] = True
    return n


def unions(const int32_t[::1] columns not None, const int64_t[::1] starts not None, const int32_t[::1] rows not None,
           const int32_t[:, ::1] extra not None, const int64_t[::1] offsets not None, Py_ssize_t width):
    """The distinct columns of each run `offsets[i]:offsets[i + 1]` of items, and where each run's start.

    An item has its `extra` columns, and those of its row: `columns[starts[row]:starts[row + 1]]`.
    """
    cdef Py_ssize_t run, i, n = 0, most = extra.shape[0] * extra.shape[1] + 1
    for i in range(rows.shape[0]):
        most += starts[rows[i] + 1] - starts[rows[i]]
    cdef int32_t[::1] kept = np.empty(most, np.int32)
    cdef int64_t[::1] ends = np.zeros(offsets.shape[0], np.int64)
    cdef uint8_t[::1] marks = np.zeros(width + 1, np.uint8)
    cdef uint8_t* seen = &marks[0] + 1
    marks[0] = True
    with nogil:
        for run in range(offsets.shape[0] - 1):
            for i in range(offsets[run], offsets[run + 1]):
                n += gather(&extra[i, 0], extra.shape[1], &kept[n], seen)
                n += gather(&columns[starts[rows[i]]], starts[rows[i] + 1] - starts[rows[i]], &kept[n], seen)
            ends[run + 1] = n
            for i in range(ends[run], n):
                seen[kept[i]] = False
    return np.asarray(kept[:n]), np.asarray(ends)
