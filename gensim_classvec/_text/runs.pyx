"""The loops that find repeated passages: runs of tokens that were seen before, and how far the likeness extends."""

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


def link(const int32_t[::1] words not None, const int64_t[::1] offsets not None, const uint8_t[::1] sizes not None,
         int run, int least, int bits, int64_t[::1] earlier not None):
    """For each token that starts a run, write where that run last stood, or -1: its row << 32 | its place in the row.

    A run is the fewest tokens whose `sizes` add up to `run`, or a whole row that reaches `least`. The table has
    2**bits slots, so a long text takes several passes, each over its share of the hashes.
    """
    cdef uint64_t mask = (1ULL << bits) - 1, passes = 3 * <uint64_t>len(words) // (2 * mask) + 1, part, key, slot
    cdef uint64_t[::1] keys = np.empty(mask + 1, np.uint64)
    cdef int64_t[::1] places = np.empty(mask + 1, np.int64)
    cdef int64_t row, start, stop, size
    earlier[:] = -1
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
                        earlier[start] = places[slot]
                    keys[slot], places[slot] = key, row << 32 | (start - offsets[row])


cdef struct Side:
    # The tokens of a row that lie in one direction from a place: the kth is first[k * step].
    const int32_t* first
    int64_t step
    int64_t length


cdef struct Alignment:
    int64_t length  # of our side, up to where the score is best
    int64_t score  # there: the size of the tokens that agree, less the size of those that do not
    int64_t agreed  # the size of all that agree, if the two sides end together; otherwise -1


cdef enum:
    LONGEST_GAP = 3  # tokens that may be put in or taken out at one place


cdef inline bint agree(Side ours, int64_t i, Side theirs, int64_t j) noexcept nogil:
    cdef const int32_t* word = ours.first + i * ours.step
    cdef const int32_t* other = theirs.first + j * theirs.step
    # Within one row, a gap could otherwise line the row up with itself.
    return i < ours.length and j < theirs.length and other < word and other[0] == word[0]


cdef inline bint resumes(Side ours, int64_t i, Side theirs, int64_t j) noexcept nogil:
    """One token agrees too often by chance."""
    return agree(ours, i, theirs, j) and agree(ours, i + 1, theirs, j + 1)


cdef Alignment extend(Side ours, Side theirs, const uint8_t* sizes, int64_t drop) noexcept nogil:
    """Walk along both sides, past changed words and small gaps, until the score is `drop` below its best."""
    cdef Alignment best = Alignment(0, 0, -1)
    cdef int64_t i = 0, j = 0, score = 0, agreed = 0, size, gap, ours_skip, theirs_skip
    while i < ours.length and j < theirs.length and score > best.score - drop:
        size, ours_skip, theirs_skip = sizes[ours.first[i * ours.step]], 1, 1
        if agree(ours, i, theirs, j):
            score += size
            agreed += size
        else:
            if not resumes(ours, i + 1, theirs, j + 1):
                for gap in range(1, LONGEST_GAP + 1):
                    if resumes(ours, i + gap, theirs, j):
                        ours_skip, theirs_skip = gap, 0
                        break
                    if resumes(ours, i, theirs, j + gap):
                        ours_skip, theirs_skip = 0, gap
                        break
            score -= size * max(ours_skip, theirs_skip)
        i += ours_skip
        j += theirs_skip
        if score > best.score:
            best.length, best.score = i, score
    if max(ours.length - i, theirs.length - j) <= LONGEST_GAP:
        best.agreed = agreed
    return best


def mark(const int32_t[::1] words not None, const int64_t[::1] offsets not None, const uint8_t[::1] sizes not None,
         const int64_t[::1] earlier not None, int run, int least, int fewest, double share,
         int32_t[::1] sources not None):
    """Align each token with the place that `link` gave it, and where the two are alike, write that row into `sources`.

    A passage is alike if its score reaches `run`. A whole row is if it is a copy that reaches `least`, or if `fewest`
    and this `share` of it agree.
    """
    cdef int64_t row, lo, hi, size, at, done, source, other, agreed, start, stop
    cdef Alignment before, after
    cdef bint whole
    with nogil:
        for row in range(offsets.shape[0] - 1):
            lo, hi, size = offsets[row], offsets[row + 1], 0
            for at in range(lo, hi):
                size += sizes[words[at]]
            done = lo
            for at in range(lo, hi):
                if earlier[at] < 0 or done == hi or at + run <= done:
                    continue
                source = earlier[at] >> 32
                other = offsets[source] + (earlier[at] & 0xFFFFFFFFLL)
                after = extend(Side(&words[at], 1, hi - at), Side(&words[other], 1, offsets[source + 1] - other),
                               &sizes[0], run // 2)
                before = extend(Side(&words[at] - 1, -1, at - lo),
                                Side(&words[other] - 1, -1, other - offsets[source]), &sizes[0], run // 2)
                agreed = before.agreed + after.agreed
                whole = source != row and min(before.agreed, after.agreed) >= 0 and (
                    agreed >= max(fewest, share * size)
                    or agreed == size >= least and hi - lo == offsets[source + 1] - offsets[source]
                )
                if whole:
                    start, stop = lo, hi
                elif before.score + after.score >= run:
                    start, stop = at - before.length, at + after.length
                else:
                    continue
                sources[start:stop] = source
                done = max(done, stop)
