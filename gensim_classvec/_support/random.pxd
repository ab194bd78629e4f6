# Random numbers as hashes of a counter, which goes up by GOLDEN.

from libc.stdint cimport int64_t, uint64_t

cdef extern from *:
    const uint64_t GOLDEN "0x9E3779B97F4A7C15ULL"


cdef inline uint64_t mix(uint64_t z) noexcept nogil:
    """SplitMix64's output function."""
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef inline int64_t below(int64_t count, uint64_t r) noexcept nogil:
    """A uniform integer below `count`, from the high half of a random number."""
    return (r >> 32) * <uint64_t>count >> 32
