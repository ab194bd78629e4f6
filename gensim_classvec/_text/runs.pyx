"""The two loops that find repeated passages: a hash of each row, and the runs of tokens that were seen before."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from .._support.random cimport GOLDEN, mix


def row_hashes(const int32_t[::1] words not None, const int64_t[::1] offsets not None, uint64_t seed):
    cdef uint64_t[::1] hashes = np.full(len(offsets) - 1, mix(seed + GOLDEN), np.uint64)
    cdef int64_t row, at
    with nogil:
        for row in range(hashes.shape[0]):
            for at in range(offsets[row], offsets[row + 1]):
                hashes[row] = mix(hashes[row] + GOLDEN + words[at])
    return np.asarray(hashes)


def mark(const int32_t[::1] words not None, const int64_t[::1] offsets not None, const uint8_t[::1] sizes not None,
         int run, int least, int bits, int32_t[::1] sources not None):
    """Where a run was seen before, write the row that had it first into `sources`.

    A run is the fewest tokens whose `sizes` add up to `run`, or a whole row that reaches `least`. The table has
    2**bits slots, so a long text takes several passes, each over its share of the hashes.
    """
    cdef uint64_t mask = (1ULL << bits) - 1, passes = 3 * <uint64_t>len(words) // (2 * mask) + 1, part, key, slot
    cdef uint64_t[::1] keys = np.empty(mask + 1, np.uint64)
    cdef int32_t[::1] first = np.empty(mask + 1, np.int32)
    cdef int64_t row, start, stop, at, size
    with nogil:
        for part in range(passes):
            memset(&keys[0], 0, (mask + 1) * sizeof(uint64_t))
            for row in range(offsets.shape[0] - 1):
                for start in range(offsets[row], offsets[row + 1]):
                    key, size, stop = 0, 0, start
                    while size < run and stop < offsets[row + 1]:
                        key, size, stop = (key + words[stop] + 1) * GOLDEN, size + sizes[words[stop]], stop + 1
                        key ^= key >> 32
                    if size < least or size < run and start > offsets[row]:
                        break
                    key = mix(key) | 1
                    if (key >> 32) * passes >> 32 != part:
                        continue
                    slot = key >> 1 & mask
                    while keys[slot] and keys[slot] != key:
                        slot = slot + 1 & mask
                    if keys[slot]:
                        for at in range(start, stop):
                            sources[at] = first[slot]
                    else:
                        keys[slot], first[slot] = key, row
