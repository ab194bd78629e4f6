"""Tokens to int32 ids: from Python objects, and straight from the bytes of a file."""

import numpy as np

from cpython cimport array
from cpython.dict cimport PyDict_GetItemWithError
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp


def number(list keys not None, dict index not None, array.array ids not None, bint grow):
    """Append each key's id in `index` to an array of type 'i'. A new key gets the next id if `grow`, else -1."""
    cdef Py_ssize_t at = len(ids), n = len(keys), i
    cdef int32_t value
    cdef PyObject* found
    if ids.ob_descr.typecode != b"i":
        raise TypeError("ids must be an array of type 'i'")
    array.resize_smart(ids, at + n)
    for i in range(n):
        if len(keys) != n:
            raise RuntimeError("the sentence changed while it was read")
        key = keys[i]
        found = PyDict_GetItemWithError(index, key)
        if found != NULL:
            value = <object>found
        elif grow:
            value = len(index)
            index[key] = value
        else:
            value = -1
        ids.data.as_ints[at + i] = value


cdef inline int space_at(const uint8_t* p, const uint8_t* end) noexcept nogil:
    """The length of the UTF-8 white space at p, as str.split knows it; 0 for anything else."""
    cdef uint32_t c = p[0]
    if c < 0x80:
        return c <= 32 and (c >= 28 or 9 <= c <= 13)
    if c == 0xC2:
        return 2 * (end - p > 1 and (p[1] == 0x85 or p[1] == 0xA0))
    if not 0xE1 <= c <= 0xE3 or end - p < 3:
        return 0
    c = c << 16 | p[1] << 8 | p[2]
    return 3 * (0xE28080 <= c <= 0xE2808A or c in (0xE19A80, 0xE280A8, 0xE280A9, 0xE280AF, 0xE2819F, 0xE38080))


def split_lines(bytes data not None):
    """Split UTF-8 text at white space, with no Python object for each token.

    Returns the distinct words in the order seen, each token's place among them, and where each line ends.
    """
    cdef int64_t size = len(data), n = 0, lines = 0, distinct = 0, mask = 1023, length, i
    if size >= 2**31:
        raise ValueError("a line of more than 2 GB cannot be read")
    # Sized for the worst case; pages that are never written cost nothing.
    cdef int32_t[::1] ids = np.empty(size // 2 + 1, np.int32), ends = np.empty(size + 1, np.int32)
    cdef int32_t[:, ::1] words = np.empty((size // 2 + 1, 3), np.int32)  # start, length, hash
    cdef int32_t[::1] slots = np.full(mask + 1, -1, np.int32)
    cdef const uint8_t* begin = data
    cdef const uint8_t* end = begin + size
    cdef const uint8_t* p = begin
    cdef const uint8_t* start
    cdef uint64_t digest, slot
    cdef int32_t word, code
    with nogil:
        while p < end:
            length = space_at(p, end)
            if length:
                if p[0] == 10:
                    ends[lines] = n
                    lines += 1
                p += length
                continue
            start, digest = p, 0
            while p < end and (32 < p[0] < 0xC2 or not space_at(p, end)):
                digest = (digest + p[0] + 1) * 0x9E3779B97F4A7C15ULL
                p += 1
            length, code = p - start, digest >> 33
            slot = code & mask
            while True:
                word = slots[slot]
                if word < 0 or (words[word, 2] == code and words[word, 1] == length
                                and not memcmp(begin + words[word, 0], start, length)):
                    break
                slot = (slot + 1) & mask
            if word < 0:
                word = slots[slot] = distinct
                words[word, 0], words[word, 1], words[word, 2] = start - begin, length, code
                distinct += 1
                if 2 * distinct > mask:
                    mask = 4 * mask + 3
                    with gil:
                        slots = np.full(mask + 1, -1, np.int32)
                    for i in range(distinct):
                        slot = words[i, 2] & mask
                        while slots[slot] >= 0:
                            slot = (slot + 1) & mask
                        slots[slot] = i
            ids[n] = word
            n += 1
        if size and begin[size - 1] != 10:
            ends[lines] = n
            lines += 1
    keys = [(<const char*>begin)[words[i, 0]:words[i, 0] + words[i, 1]].decode("utf-8") for i in range(distinct)]
    return keys, np.asarray(ids[:n]), np.asarray(ends[:lines])
