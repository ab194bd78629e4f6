# Part of train.pyx: a word as the sum of its own row and those of its n-grams.
#
# A piece's words are each composed once into a scratch row, which trains as any row does. At the piece's end each
# one's change goes back to the rows that it was made from.


@cython.final
cdef class Composer(Apart):
    cdef Subwords subwords
    cdef Rows* words
    cdef Rows* ngrams
    cdef Step step
    cdef Block block
    cdef bint skip_gram
    cdef float[:, :, ::1] rows  # for each distinct word, its row, and that as it was composed
    cdef float[::1] gains       # how far the row moves when its parts each get an error of 1
    cdef float[::1] locks, ones
    cdef uintptr_t[::1] parts   # the rows of the distinct words, end to end, and with `locks` theirs
    cdef int64_t[::1] first     # where each word's parts start
    cdef int32_t[::1] distinct, slots
    cdef int count
    cdef char margin[MARGIN]

    def __cinit__(self, Objective objective, Reader reader, int64_t tokens):
        self.subwords, self.step, self.skip_gram = objective.subwords, objective.step, objective.hidden == SKIP_GRAM
        self.words, self.ngrams = &reader.tables.words, &reader.tables.ngrams
        self.block.size = objective.size
        self.rows, self.gains = np.zeros((tokens, 2, objective.size), np.float32), np.zeros(tokens, np.float32)
        self.distinct, self.slots = np.zeros(tokens, np.int32), np.zeros(2 * tokens, np.int32)
        most = 1 + self.subwords.longest
        self.parts, self.locks = np.zeros(tokens * most, np.uintp), np.zeros(tokens * most, np.float32)
        self.first, self.ones = np.zeros(tokens + 2, np.int64), np.ones(most, np.float32)

    cdef inline void add_part(self, Rows* table, int64_t row) noexcept nogil:
        cdef int64_t at = self.first[self.count]
        self.parts[at], self.locks[at] = <uintptr_t>row_at(table, row), table.lock[row * table.lock_step]
        self.first[self.count] = at + 1

    cdef inline void add(self, int i, float** to, float* scales, int m,
                         float** rows, float* weights, int n) noexcept nogil:
        """to_k += scales_k sum_j weights_j rows_j, while the parts of the word after word i are fetched."""
        cdef Block* b = &self.block
        b.dx, b.lock, b.m, b.o, b.g, b.n = to, scales, m, rows, weights, n
        b.ahead, b.n_ahead = <float**>&self.parts[0] + self.first[i + 1], self.first[i + 2] - self.first[i + 1]
        self.step(b)

    cdef void compose(self, Token* tokens, int n) noexcept nogil:
        """Point the tokens at their words' composed rows."""
        cdef int64_t i, slot, at, parts, size = self.words.size, slots = self.slots.shape[0]
        cdef int32_t word
        cdef float* row
        cdef float share
        self.count = 0
        memset(&self.slots[0], -1, slots * sizeof(int32_t))
        for i in range(n):
            word = tokens[i].target
            slot = below(slots, word * GOLDEN)
            while self.slots[slot] >= 0 and self.distinct[self.slots[slot]] != word:
                slot = slot + 1 if slot + 1 < slots else 0
            if self.slots[slot] < 0:
                self.slots[slot], self.distinct[self.count] = self.count, word
                self.count += 1
                self.first[self.count] = self.first[self.count - 1]
                self.add_part(self.words, word)
                for at in range(self.subwords.start[word], self.subwords.start[word + 1]):
                    self.add_part(self.ngrams, self.subwords.row[at])
            tokens[i].slot = self.slots[slot]
        self.first[self.count + 1] = self.first[self.count]
        for i in range(self.count):
            row, parts = &self.rows[i, 0, 0], self.first[i + 1] - self.first[i]
            share = 1.0 / (max(parts - 1, 1) if self.skip_gram else parts)  # gensim's skip-gram counts only the n-grams
            memset(row, 0, size * sizeof(float))
            self.add(i, &row, &share, 1, <float**>&self.parts[self.first[i]], &self.ones[0], parts)
            memcpy(row + size, row, size * sizeof(float))
            self.gains[i] = share * total(&self.locks[self.first[i]], parts)
        for i in range(n):
            slot = tokens[i].slot
            tokens[i].row, tokens[i].lock = &self.rows[slot, 0, 0], self.gains[slot]
            tokens[i].parts = self.first[slot + 1] - self.first[slot]

    cdef void scatter(self) noexcept nogil:
        cdef int64_t i, first
        cdef float* change
        cdef float weight
        for i in range(self.count):
            if self.gains[i]:
                change, weight, first = &self.rows[i, 0, 0], 1 / self.gains[i], self.first[i]
                add_scaled(change, -1, change + self.words.size, self.words.size)
                self.add(i, <float**>&self.parts[first], &self.locks[first], self.first[i + 1] - first,
                         &change, &weight, 1)


cdef inline float total(const float* values, int64_t count) noexcept nogil:
    cdef float result = 0
    cdef int64_t k
    for k in range(count):
        result += values[k]
    return result
