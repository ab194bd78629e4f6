"""Tokens to int32 ids, straight from the bytes of a file."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy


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


cdef class Lexicon:
    """Numbers the words of UTF-8 texts in the order seen, with no Python object for each token."""

    cdef uint8_t[::1] letters  # each word, and a space
    cdef int64_t[:, ::1] slots  # a word's hash and number, and where its letters start; -1 if there is none
    cdef int64_t count, used, given

    def __cinit__(self):
        self.letters, self.slots = np.empty(1, np.uint8), np.full((1024, 2), -1, np.int64)

    cdef grow(self):
        cdef int64_t[:, ::1] old = self.slots
        cdef int64_t mask = 2 * len(old) - 1, i, slot
        self.slots = np.full((mask + 1, 2), -1, np.int64)
        for i in range(len(old)):
            if old[i, 0] >= 0:
                slot = old[i, 0] >> 32 & mask
                while self.slots[slot, 0] >= 0:
                    slot = (slot + 1) & mask
                self.slots[slot, 0], self.slots[slot, 1] = old[i, 0], old[i, 1]

    def new_words(self):
        """Those since the last call, each followed by a space."""
        start, self.given = self.given, self.used
        return (<const char*>&self.letters[0])[start:self.used]

    def split(self, bytes data not None):
        """Split at white space. Returns each token's number, and where each line ends."""
        cdef int64_t size = len(data), n = 0, lines = 0, mask = len(self.slots) - 1, length, slot, code, at
        if size >= 2**31 or self.count >= 2**30:
            raise ValueError("a line of more than 2 GB, or a billion different words, cannot be read")
        # Sized for the worst case; pages that are never written cost nothing.
        cdef int32_t[::1] ids = np.empty(size // 2 + 1, np.int32), ends = np.empty(size + 1, np.int32)
        cdef uint8_t[::1] old = self.letters
        if self.used + 2 * size + 2 > len(old):
            self.letters = np.empty(2 * (self.used + size + 1), np.uint8)
            memcpy(&self.letters[0], &old[0], self.used)
        cdef uint8_t* letters = &self.letters[0]
        cdef const uint8_t* p = data
        cdef const uint8_t* end = p + size
        cdef const uint8_t* start
        cdef uint64_t digest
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
                while self.slots[slot, 0] >= 0:
                    at = self.slots[slot, 1]
                    if (self.slots[slot, 0] >> 32 == code and at + length < self.used and letters[at + length] == 32
                            and not memcmp(letters + at, start, length)):
                        break
                    slot = (slot + 1) & mask
                else:
                    self.slots[slot, 0], self.slots[slot, 1] = code << 32 | self.count, self.used
                    memcpy(letters + self.used, start, length)
                    letters[self.used + length] = 32
                    self.count, self.used = self.count + 1, self.used + length + 1
                ids[n] = <int32_t>self.slots[slot, 0]
                n += 1
                if 2 * self.count > mask:
                    with gil:
                        self.grow()
                    mask = 2 * mask + 1
            if size and (end - 1)[0] != 10:
                ends[lines] = n
                lines += 1
        return np.asarray(ids[:n]), np.asarray(ends[:lines])
