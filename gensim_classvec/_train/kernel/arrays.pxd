from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t


cdef class Noise:
    cdef readonly object slots  # a row is (threshold, alias)
    cdef readonly object starts
    cdef const uint32_t* slot
    cdef int64_t count


cdef class Paths:
    cdef const int64_t[::1] start
    cdef const int32_t[::1] node
    cdef const uint8_t[::1] code
    cdef int64_t count, nodes, longest


cdef class Table:
    cdef const float[:, ::1] vectors
    cdef const float[::1] locks
    cdef float* data
    cdef const float* lock
    cdef int64_t count, lock_step
    cdef int size
    cdef bint learns
    cdef Noise noise
    cdef const int32_t[::1] common
    cdef const int64_t[::1] periods
    cdef const float[::1] dropped


cdef class Text:
    cdef const int32_t[::1] words, tags
    cdef const int64_t[::1] offsets, tag_offsets
    cdef list columns
    cdef const int32_t** values
    cdef int64_t count, longest, most_tags


cdef class Classes:
    cdef const int64_t[::1] start
    cdef const int32_t[::1] word
    cdef Table rows, shifts
    cdef int64_t count
    cdef bint separate


cdef class Subwords:
    cdef const int64_t[::1] start
    cdef const int32_t[::1] row
    cdef Table ngrams
    cdef int64_t count, longest
