"""Tokens to int32 ids, straight from their bytes, with no Python object for each and without the GIL."""

import numpy as np

cimport cython
from cpython.list cimport PyList_CheckExact, PyList_GET_ITEM, PyList_GET_SIZE
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free, realloc
from libc.string cimport memcmp, memcpy

from ..._support.random cimport GOLDEN


cdef extern from "prefetch.h" nogil:
    void prefetch_to_read(const void* address)

cdef extern from "Python.h":
    bint PyUnicode_CheckExact(PyObject* value)
    bint PyUnicode_IS_COMPACT_ASCII(PyObject* text)
    Py_ssize_t PyUnicode_GET_LENGTH(PyObject* text)
    void* PyUnicode_DATA(PyObject* text)


cdef enum:
    BATCH = 32  # tokens whose memory is fetched together, since waiting for it is most of the work
    SHORT = 7   # letters of a word that is its own code

cdef uint64_t EACH_BYTE = 0x0101010101010101ULL


cdef struct Slot:
    uint64_t code  # 0 if the slot is free
    int64_t word


cdef struct Token:
    uint64_t code
    const uint8_t* letters
    int64_t length


cdef struct Word:
    int64_t count
    int64_t start  # of its letters
    int32_t length
    int32_t id  # which the caller has given it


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


cdef inline uint64_t eight_bytes(const uint8_t* p) noexcept nogil:
    """The first is the lowest. Compilers make one load of this."""
    return (<uint64_t>p[0] | <uint64_t>p[1] << 8 | <uint64_t>p[2] << 16 | <uint64_t>p[3] << 24
            | <uint64_t>p[4] << 32 | <uint64_t>p[5] << 40 | <uint64_t>p[6] << 48 | <uint64_t>p[7] << 56)


cdef inline int64_t plain_letters(const uint8_t* p) noexcept nogil:
    """How many of the next eight bytes come before one that may be white space."""
    cdef uint64_t word = eight_bytes(p)
    cdef uint64_t doubtful = ((word - 0x21 * EACH_BYTE) | word) & 0x80 * EACH_BYTE
    cdef uint64_t before = ((doubtful & -doubtful) >> 7) - 1
    return (before & EACH_BYTE) * EACH_BYTE >> 56


cdef inline uint64_t code_of(const uint8_t* letters, int64_t length, const uint8_t* end) noexcept nogil:
    """A short word's letters and length, which are exact; or a long word's hash. It is never 0."""
    cdef uint64_t code = 0
    cdef int64_t at = 0
    if length <= SHORT:
        if end - letters >= 8:
            code = eight_bytes(letters) & ((1ULL << 8 * length) - 1)
        else:
            for at in range(length):
                code |= <uint64_t>letters[at] << 8 * at
        return code | <uint64_t>(length + 1) << 56
    while at + 8 < length:
        code = (code ^ eight_bytes(letters + at)) * GOLDEN
        code ^= code >> 32
        at += 8
    code = (code + length ^ eight_bytes(letters + length - 8)) * GOLDEN
    return code ^ code >> 32 | 0xFFULL << 56


cdef void* with_room(void* memory, int64_t* room, int64_t needed, size_t size) except NULL nogil:
    """The memory, moved if need be so that it holds so many items."""
    if needed <= room[0] and memory != NULL:
        return memory
    memory = realloc(memory, (2 * needed + 1) * size)
    if memory == NULL:
        with gil:
            raise MemoryError
    room[0] = 2 * needed + 1
    return memory


@cython.final
cdef class Lexicon:
    """Numbers the words of blocks of text in the order seen, and counts them. One thread uses it at a time.

    After `split` or `take`, each new word needs the caller's id for it. Then `ids` gives those of the block's tokens.
    """

    cdef Slot* slots
    cdef Word* words
    cdef uint8_t* letters
    cdef int32_t* tokens  # the block's, as numbers of `words`
    cdef int64_t n_words, n_named, n_letters, n_tokens, words_room, letters_room, tokens_room
    cdef int bits  # there are 2 ** bits slots, at most half of them in use
    cdef Token waiting[BATCH]
    cdef int n_waiting

    def __cinit__(self):
        self.spread(10)

    def __dealloc__(self):
        free(self.slots)
        free(self.words)
        free(self.letters)
        free(self.tokens)

    cdef inline Slot* first_slot(self, uint64_t code) noexcept nogil:
        return self.slots + ((code ^ code >> 29) * GOLDEN >> 64 - self.bits)

    cdef inline Slot* next_slot(self, Slot* slot) noexcept nogil:
        return self.slots + (slot - self.slots + 1 & (1LL << self.bits) - 1)

    cdef int spread(self, int bits) except -1 nogil:
        cdef Slot* old = self.slots
        cdef Slot* slot = <Slot*>calloc(1LL << bits, sizeof(Slot))
        cdef int64_t at, n_old = 1LL << self.bits if old != NULL else 0
        if slot == NULL or bits > 31:
            free(slot)
            with gil:
                raise MemoryError("there is no room for so many different words")
        self.slots, self.bits = slot, bits
        for at in range(n_old):
            if old[at].code:
                slot = self.first_slot(old[at].code)
                while slot.code:
                    slot = self.next_slot(slot)
                slot[0] = old[at]
        free(old)
        return 0

    cdef inline int64_t find(self, const Token* token) except -1 nogil:
        """The word's number. It is added if it is new."""
        cdef Slot* slot = self.first_slot(token.code)
        cdef Word* word
        while slot.code:
            if slot.code == token.code:
                word = self.words + slot.word
                if token.length <= SHORT or (word.length == token.length
                                             and not memcmp(self.letters + word.start, token.letters, token.length)):
                    return slot.word
            slot = self.next_slot(slot)
        return self.add(token, slot)

    cdef int64_t add(self, const Token* token, Slot* slot) except -1 nogil:
        self.words = <Word*>with_room(self.words, &self.words_room, self.n_words + 1, sizeof(Word))
        self.letters = <uint8_t*>with_room(self.letters, &self.letters_room, self.n_letters + token.length, 1)
        memcpy(self.letters + self.n_letters, token.letters, token.length)
        self.words[self.n_words] = Word(0, self.n_letters, token.length, self.n_words)
        slot[0] = Slot(token.code, self.n_words)
        self.n_words, self.n_letters = self.n_words + 1, self.n_letters + token.length
        if 2 * self.n_words > 1LL << self.bits:
            self.spread(self.bits + 1)
        return self.n_words - 1

    cdef int flush(self) except -1 nogil:
        cdef int at
        self.tokens = <int32_t*>with_room(self.tokens, &self.tokens_room, self.n_tokens + BATCH, sizeof(int32_t))
        for at in range(self.n_waiting):
            self.tokens[self.n_tokens + at] = self.find(&self.waiting[at])
        self.n_tokens, self.n_waiting = self.n_tokens + self.n_waiting, 0
        return 0

    cdef inline int push(self, const uint8_t* letters, int64_t length, const uint8_t* end) except -1 nogil:
        cdef uint64_t code = code_of(letters, length, end)
        prefetch_to_read(self.first_slot(code))
        self.waiting[self.n_waiting] = Token(code, letters, length)
        self.n_waiting += 1
        return self.flush() if self.n_waiting == BATCH else 0

    def split(self, bytes data not None):
        """Take a block of UTF-8 text, split at white space. Returns where each line's tokens end."""
        if len(data) >= 2**31:
            raise ValueError("a line of more than 2 GB cannot be read")
        cdef const uint8_t* p = data
        cdef const uint8_t* end = p + len(data)
        cdef const uint8_t* start = p
        cdef int64_t plain, space, n_lines = 0, room = 0
        cdef int64_t* ends = NULL
        self.n_tokens = self.n_waiting = 0
        try:
            with nogil:
                while p < end:
                    if end - p > 8:
                        plain = plain_letters(p)
                        p += plain
                        if plain == 8:
                            continue
                    space = 1 if p[0] == 32 else space_at(p, end)
                    if not space:
                        p += 1
                        continue
                    if p > start:
                        self.push(start, p - start, end)
                    if p[0] == 10:
                        ends = <int64_t*>with_room(ends, &room, n_lines + 1, sizeof(int64_t))
                        ends[n_lines] = self.n_tokens + self.n_waiting
                        n_lines += 1
                    start = p = p + space
                if p > start:
                    self.push(start, p - start, end)
                self.flush()
            found = np.array(<int64_t[:n_lines]>ends) if n_lines else np.zeros(0, np.int64)
        finally:
            free(ends)
        return np.append(found, self.n_tokens) if data and not data.endswith(b"\n") else found

    def take(self, Joined block not None):
        """Take a block of token lists. Returns where each one's tokens end."""
        cdef int64_t at
        cdef const uint8_t* end = block.letters + block.edges[block.n_tokens]
        self.n_tokens = self.n_waiting = 0
        with nogil:
            for at in range(block.n_tokens):
                self.push(block.letters + block.edges[at], block.edges[at + 1] - block.edges[at], end)
            self.flush()
        return block.ends

    def new_words(self):
        """Those that have no id of the caller's yet."""
        cdef Word word
        return [self.letters[word.start:word.start + word.length].decode()
                for word in self.words[self.n_named:self.n_words]]

    def name_from(self, Lexicon shared not None, number):
        """Give the new words their ids. `number` gives those of a list of words, and is asked once for all threads."""
        cdef int64_t at
        cdef Word* word
        cdef Token token
        cdef const int32_t[::1] ids
        with nogil:
            for at in range(self.n_named, self.n_words):
                word = self.words + at
                token.letters, token.length = self.letters + word.start, word.length
                token.code = code_of(token.letters, token.length, self.letters + self.n_letters)
                word.id = shared.find(&token)
        ids = number(shared.new_words())
        if len(ids) != shared.n_words - shared.n_named:
            raise ValueError("each new word needs one id")
        for at in range(len(ids)):
            shared.words[shared.n_named + at].id = ids[at]
        for at in range(self.n_named, self.n_words):
            self.words[at].id = shared.words[self.words[at].id].id
        self.n_named, shared.n_named = self.n_words, shared.n_words

    def ids(self):
        """Count the block's tokens, and return their ids. A word that was given none has its number."""
        cdef int32_t[::1] ids = np.empty(self.n_tokens, np.int32)
        cdef int64_t at
        cdef Word* word
        with nogil:
            for at in range(self.n_tokens):
                word = self.words + self.tokens[at]
                word.count += 1
                ids[at] = word.id
        return np.asarray(ids)

    def add_counts_to(self, int64_t[:] counts):
        """By id."""
        cdef Word word
        for word in self.words[:self.n_words]:
            if 0 <= word.id < counts.shape[0]:
                counts[word.id] += word.count


@cython.final
cdef class Joined:
    """The letters of some rows' tokens, end to end. Only this copying needs the GIL, and it is quick."""

    cdef uint8_t* letters
    cdef int64_t* edges  # token t has the letters from edges[t] to edges[t + 1]
    cdef int64_t n_tokens, letters_room, edges_room
    cdef readonly object ends

    def __cinit__(self, list rows not None, Py_ssize_t first, int64_t most_tokens):
        """From row `first` on, until there are so many tokens, or until a row is not a list of strings."""
        cdef list ends = []
        cdef Py_ssize_t at = first
        self.edges = <int64_t*>with_room(NULL, &self.edges_room, most_tokens // 2 + 64, sizeof(int64_t))
        self.edges[0] = 0
        while at < len(rows) and self.n_tokens + len(ends) < most_tokens and self.add(rows[at]):
            ends.append(self.n_tokens)
            at += 1
        self.ends = np.array(ends, np.int64)

    def __dealloc__(self):
        free(self.letters)
        free(self.edges)

    cdef bint add(self, row) except -1:
        if not PyList_CheckExact(row):
            return False
        cdef Py_ssize_t at, n = PyList_GET_SIZE(row), length
        cdef int64_t used = self.edges[self.n_tokens]
        cdef PyObject* token
        cdef const char* letters
        cdef bytes encoded
        self.edges = <int64_t*>with_room(self.edges, &self.edges_room, self.n_tokens + n + 1, sizeof(int64_t))
        for at in range(min(n, BATCH)):
            prefetch_to_read(PyList_GET_ITEM(row, at))
        for at in range(n):
            prefetch_to_read(PyList_GET_ITEM(row, min(at + BATCH, n - 1)))
            token = PyList_GET_ITEM(row, at)
            if not PyUnicode_CheckExact(token):
                return False
            if PyUnicode_IS_COMPACT_ASCII(token):
                letters, length = <const char*>PyUnicode_DATA(token), PyUnicode_GET_LENGTH(token)
            else:
                try:
                    encoded = (<str>token).encode()
                except UnicodeEncodeError:  # half of a surrogate pair
                    return False
                letters, length = encoded, len(encoded)
            if length >= 2**31:
                return False
            if used + length >= self.letters_room:
                self.letters = <uint8_t*>with_room(self.letters, &self.letters_room, used + length + 1, 1)
            memcpy(self.letters + used, letters, length)
            used += length
            self.edges[self.n_tokens + at + 1] = used
        self.n_tokens += n
        return True
