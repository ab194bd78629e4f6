# Part of train.pyx: from a piece of text to the tokens that survive subsampling.

cdef enum:
    PIECE = 1024     # tokens that a thread unpacks at a time
    KEEP_AHEAD = 16  # tokens between prefetching a word's chance to be kept and reading it


cdef struct Token:  # a word that survived subsampling
    float* row
    float lock
    float parts     # the rows that its row is the mean of
    float before    # the parts of all the tokens before it
    int32_t slot    # of that mean, in a Composer
    int32_t target  # its row in the output layer
    int32_t label   # its sentence's class, or -1
    int32_t first, stop  # its sentence's extent among the tokens
    int32_t left, right  # and its window's
    int64_t position, sentence
    uint64_t key


@cython.final
cdef class Reader(Apart):
    cdef Objective objective
    cdef Text text
    cdef Tables* tables
    cdef Token* tokens
    cdef const uint32_t* keep
    cdef int64_t window  # the objective's, or less if no sentence is so long
    cdef uint64_t seed
    cdef char margin[MARGIN]

    @staticmethod
    cdef Reader of(Objective objective, Text text, Tables* tables, Arena arena):
        cdef Reader self = Reader.__new__(Reader)
        self.objective, self.text, self.tables = objective, text, tables
        if objective.keep is not None:
            self.keep = &objective.keep[0]
        self.window = min(objective.window, text.longest)
        self.tokens = <Token*>arena.allocate(PIECE + 2 * self.window + 2, sizeof(Token))
        return self

    cdef inline int64_t sentence_at(self, int64_t position) noexcept nogil:
        cdef int64_t lo = 0, hi = self.text.count, middle
        while hi - lo > 1:
            middle = (lo + hi) // 2
            if self.text.offsets[middle] <= position:
                lo = middle
            else:
                hi = middle
        return lo

    cdef inline int32_t label_of(self, int64_t s, int64_t layer) noexcept nogil:
        """The class in which sentence s trains; -1 for the general vectors; -2 if it sits out."""
        if not self.tables.has_classes:
            return -1
        cdef int64_t at = self.text.tag_offsets[s] + layer
        if at < self.text.tag_offsets[s + 1] and inside(self.text.tags[at], self.objective.classes.count):
            return self.text.tags[at]
        return -2 if layer or self.tables.separate else -1

    cdef inline int32_t pair_row(self, int32_t label, int32_t word) noexcept nogil:
        cdef int64_t lo = self.objective.classes.start[label], n = self.objective.classes.start[label + 1] - lo, half
        cdef const int32_t* words = &self.objective.classes.word[0]
        while n > 1:
            half = n >> 1
            lo += half if words[lo + half] <= word else 0
            n -= half
        return lo if n and words[lo] == word else -1

    cdef inline bint read(self, Token* token, int64_t position, int32_t label) noexcept nogil:
        """Start on a token, and tell whether it is kept."""
        cdef int32_t target = self.text.words[position]
        if self.tables.separate:
            target = self.pair_row(label, target)
        if not inside(target, self.objective.targets):
            return False
        token.target, token.position, token.key = target, position, mix(self.seed + position * GOLDEN)
        return self.keep == NULL or <uint32_t>token.key <= self.keep[target]

    cdef inline int64_t seek(self, int64_t position, int64_t limit, int by, int64_t wanted,
                             int32_t label) noexcept nogil:
        """The position of the `wanted`th kept token, going from `position` towards `limit`; or `limit`."""
        cdef Token token
        while position != limit:
            wanted -= self.read(&token, position, label)
            if wanted <= 0:
                break
            position += by
        return position

    cdef inline int unpack(self, int64_t lo, int64_t hi, int64_t layer, int64_t* layers) noexcept nogil:
        """Fill `tokens` with those kept from lo to hi, and a window's worth on each side."""
        cdef int64_t s = self.sentence_at(lo), begin, end, start, stop, position, row
        cdef int n = 0, first, i
        cdef int32_t label
        cdef Token* token
        cdef Rows* table
        while s < self.text.count and self.text.offsets[s] < hi:
            begin, end, label = self.text.offsets[s], self.text.offsets[s + 1], self.label_of(s, layer)
            start, stop, first = max(begin, lo), min(end, hi), n
            if self.tables.has_classes:
                layers[0] = max(layers[0], self.text.tag_offsets[s + 1] - self.text.tag_offsets[s])
            if label > -2 and self.seek(start, stop, 1, 1, label) < stop:
                if self.window:
                    start = max(self.seek(start - 1, begin - 1, -1, self.window, label), begin)
                    stop = min(self.seek(stop, end, 1, self.window, label) + 1, end)
                for position in range(start, stop):
                    if self.keep != NULL and position + KEEP_AHEAD < hi:
                        prefetch_to_read(self.keep + self.text.words[position + KEEP_AHEAD])
                    n += self.read(&self.tokens[n], position, label)
                for i in range(first, n):
                    token = &self.tokens[i]
                    table, row = &self.tables.words, token.target
                    if self.tables.separate:
                        table = &self.tables.pairs
                    elif label >= 0:
                        position = self.pair_row(label, token.target)
                        if position >= 0:
                            table, row = &self.tables.pairs, position
                    token.row, token.lock = row_at(table, row), table.lock[row * table.lock_step]
                    token.label, token.sentence, token.first, token.stop, token.parts = label, s, first, n, 1
            s += 1
        return n
