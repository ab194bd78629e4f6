"""A whole vocabulary's n-grams and vectors at once, exactly as FastTextKeyedVectors finds them word by word."""

import numpy as np

from cpython cimport array
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t

import array


cdef extern from "prefetch.h" nogil:
    void prefetch_to_read(const void* address)


cdef enum:
    AHEAD = 8  # rows


def buckets(list words not None, int min_n, int max_n, uint32_t count):
    """The arrays (start, rows): for each word, fastText's FNV-1a of each n-gram of "<word>", modulo `count`."""
    cdef int64_t[::1] start = np.zeros(len(words) + 1, np.int64)
    cdef array.array rows = array.array("i")
    cdef const uint8_t* letters
    cdef Py_ssize_t at, size, first, end, n, found = 0
    cdef uint32_t digest
    for at in range(len(words) if count else 0):
        marked = f"<{words[at]}>".encode()
        letters, size = marked, len(marked)
        array.resize_smart(rows, found + size * min(max(max_n, 0), size))
        for first in range(size):
            if letters[first] & 0xC0 == 0x80:  # inside a character
                continue
            digest, n = 2166136261U, 0
            for end in range(first + 1, size + 1):
                digest = (digest ^ <uint32_t><int8_t>letters[end - 1]) * 16777619U
                if end < size and letters[end] & 0xC0 == 0x80:
                    continue
                n += 1
                if n > max_n:
                    break
                if n >= min_n and (n > 1 or 0 < first and end < size):  # a mark alone is no n-gram
                    rows.data.as_ints[found] = digest % count
                    found += 1
        start[at + 1] = found
    return np.asarray(start), np.array(rows[:found], np.int32)


def means(const float[:, ::1] words, const float[:, ::1] ngrams, const int64_t[::1] start, const int32_t[::1] rows):
    """Each word's vector: the mean of its own row and its n-grams'."""
    fits = len(start) == len(words) + 1 and words.shape[1] == ngrams.shape[1] and start[len(words)] == len(rows)
    if not fits or np.min(rows, initial=0) < 0 or np.max(rows, initial=-1) >= len(ngrams):
        raise ValueError("the n-grams do not match the vocabulary")
    cdef float[:, ::1] result = np.array(words)
    cdef int64_t word, at, k, size = words.shape[1], last = len(rows) - 1
    cdef float* row
    cdef const float* part
    cdef float parts
    with nogil:
        for word in range(words.shape[0]):
            row, parts = &result[word, 0], 1 + start[word + 1] - start[word]
            for at in range(start[word], start[word + 1]):
                part = &ngrams[rows[at], 0]
                for k in range(0, size, 16):
                    prefetch_to_read(&ngrams[rows[min(at + AHEAD, last)], k])
                for k in range(size):
                    row[k] += part[k]
            for k in range(size):
                row[k] /= parts
    return np.asarray(result)
