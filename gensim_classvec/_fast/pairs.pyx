"""Counting words and their pairs as numbers, so that each pair's string is made once and not at every use."""

import numpy as np

cimport cython
from cpython.dict cimport PyDict_GetItem, PyDict_SetDefault
from cpython.list cimport PyList_GET_ITEM
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_Join
from libc.stdint cimport int32_t, int64_t, uint64_t

from .._support.random cimport mix


cdef extern from "prefetch.h" nogil:
    void prefetch_to_read(const void* address)


cdef enum:
    BATCH = 32  # keys whose memory is fetched together, since waiting for it is most of the work
    ALONE = -1  # in the place of the first word of a pair
    EMPTY = -1  # a slot


@cython.final
cdef class PairCounter:
    """Counts each word, and each two with only connectors between them."""

    cdef str delimiter
    cdef frozenset connectors
    cdef dict numbers
    cdef list words
    cdef int64_t[:, ::1] entries  # a key and its count, in the order in which they were first seen
    cdef int32_t[::1] slots  # a hash table of places in `entries`, at most half full
    cdef int64_t waiting[BATCH]
    cdef Py_ssize_t n_waiting, n_entries

    def __cinit__(self, str delimiter not None, frozenset connectors not None):
        self.delimiter, self.connectors, self.numbers, self.words = delimiter, connectors, {}, []
        self.entries, self.slots = np.empty((64, 2), np.int64), np.full(128, EMPTY, np.int32)

    @property
    def size(self):
        """No more keys than this have been counted."""
        return self.n_entries + self.n_waiting

    cdef inline int64_t number(self, word) except -1:
        cdef PyObject* known = PyDict_GetItem(self.numbers, word)
        if known != NULL:
            return <object>known
        self.numbers[word] = len(self.words)
        self.words.append(word)
        return len(self.words) - 1

    cdef inline uint64_t first_slot(self, int64_t key) noexcept:
        return mix(key) & (self.slots.shape[0] - 1)

    cdef inline uint64_t slot_of(self, int64_t key) noexcept:
        cdef uint64_t slot = self.first_slot(key)
        while self.slots[slot] != EMPTY and self.entries[self.slots[slot], 0] != key:
            slot = (slot + 1) & (self.slots.shape[0] - 1)
        return slot

    cdef int grow(self) except -1:
        cdef Py_ssize_t at, n = self.n_entries
        cdef uint64_t slot
        entries = np.empty((2 * n, 2), np.int64)
        entries[:n] = self.entries
        self.entries, self.slots = entries, np.full(4 * n, EMPTY, np.int32)
        for at in range(n):
            prefetch_to_read(&self.slots[self.first_slot(self.entries[min(at + BATCH, n - 1), 0])])
            slot = self.first_slot(self.entries[at, 0])
            while self.slots[slot] != EMPTY:
                slot = (slot + 1) & (4 * n - 1)
            self.slots[slot] = at
        return 0

    cdef int count_waiting(self) except -1:
        cdef Py_ssize_t at
        cdef uint64_t slot
        for at in range(self.n_waiting):
            prefetch_to_read(&self.entries[max(self.slots[self.first_slot(self.waiting[at])], 0), 0])
        for at in range(self.n_waiting):
            slot = self.slot_of(self.waiting[at])
            if self.slots[slot] == EMPTY:
                self.slots[slot] = self.n_entries
                self.entries[self.n_entries, 0], self.entries[self.n_entries, 1] = self.waiting[at], 0
                self.n_entries += 1
            self.entries[self.slots[slot], 1] += 1
            if self.n_entries == self.entries.shape[0]:
                self.grow()
        self.n_waiting = 0
        return 0

    cdef inline int count(self, int64_t first, int64_t last) except -1:
        cdef int64_t key = (first - ALONE) << 32 | last
        prefetch_to_read(&self.slots[self.first_slot(key)])
        self.waiting[self.n_waiting] = key
        self.n_waiting += 1
        return self.count_waiting() if self.n_waiting == BATCH else 0

    def add(self, sentence):
        """Returns the sentence's length."""
        cdef list between = []
        cdef Py_ssize_t length = 0
        cdef int64_t previous = ALONE, current
        cdef bint has_connectors = len(self.connectors) > 0
        for word in sentence:
            length += 1
            if has_connectors and word in self.connectors:
                if previous != ALONE:
                    between.append(word)
                continue
            current = self.number(word)
            self.count(ALONE, current)
            if between:  # they become part of the first word
                previous = self.number(PyUnicode_Join(self.delimiter, [self.words[previous], *between]))
                between = []
            if previous != ALONE:
                self.count(previous, current)
            previous = ALONE if word is None else current
        return length

    def add_to(self, dict counts not None):
        """Under gensim's keys, and in its order."""
        cdef Py_ssize_t at, start, stop, size
        cdef list keys
        self.count_waiting()
        for start in range(0, self.n_entries, BATCH):
            stop = min(start + BATCH, self.n_entries)
            for at in range(start, stop):
                prefetch_to_read(PyList_GET_ITEM(self.words, <int32_t>self.entries[at, 0]))
            keys = [self.name(self.entries[at, 0]) for at in range(start, stop)]
            for at in range(start, stop):
                key, count, size = keys[at - start], <object>self.entries[at, 1], len(counts)
                PyDict_SetDefault(counts, key, count)
                if len(counts) == size:
                    counts[key] += count

    cdef name(self, int64_t key):
        cdef int64_t first = (key >> 32) + ALONE
        last = self.words[<int32_t>key]
        return last if first == ALONE else PyUnicode_Join(self.delimiter, (self.words[first], last))
