# Part of train.pyx: each model's window as the input rows of a step, a token at a time.

cdef enum:
    MAX_SHARED = 16  # inputs that predict one centre in a step
    MERGED_REACH = 11  # tokens, which is a whole window at the defaults
    STRANDS = 5      # parts of a piece of documents that train in turn, so that no document meets the same noise again

cdef float DAMPED_FROM = 0.25  # the inputs that predict one centre, times the rate. Fewer are not worth measuring


cdef class Windows(Drawer):
    cdef float* weight  # of each input: in the pool, or if there is none, in the objective
    cdef float one
    cdef float* joined
    cdef float* joined_error
    cdef int* order  # in which a piece's tokens train
    cdef int unmerged, most_shared, strands
    cdef readonly double predictions

    def __cinit__(self, Objective goal, Text text, *_):
        cdef int64_t width = PADDED(goal.size), n = self.most_outputs, t = 1
        cdef int64_t m = max(2 * self.window + text.most_tags + 1, goal.size // goal.words.size)
        if goal.hidden == SKIP_GRAM:
            t = m = max(goal.tile * (1 + self.n_attributes), MAX_SHARED)
            self.block.o_copy, self.block.d = self.scratch_rows(n, width), self.scratch_rows(3, width)
        if t * max(m, n) > 2**28:
            raise ValueError("the window or the number of tags is too large")
        self.order = <int*>self.allocate(PIECE, sizeof(int))
        self.strands = STRANDS if goal.reused and goal.tags is not None and not goal.has_pairs else 1
        self.joined = <float*>self.allocate(2 * width, sizeof(float))
        self.joined_error = self.joined + width
        self.block.x = self.block.dx = <float**>self.allocate(m, sizeof(void*))
        self.block.lock = <float*>self.allocate(m, sizeof(float))
        self.weight, self.one = <float*>self.allocate(m, sizeof(float)), 1
        self.block.g = <float*>self.allocate(t * SCORES(n), sizeof(float))
        self.block.mass = <float*>self.allocate(SCORES(n) + t, sizeof(float))
        self.block.h = self.scratch_rows(t, width)
        self.block.size, self.block.learn_outputs, self.block.want_loss = goal.size, goal.learn_outputs, goal.want_loss
        # gensim's conventions, in which FastText differs. At a high rate they decide the result.
        self.block.limit = 6 if goal.subwords is None else 8
        self.block.saturates = goal.subwords is not None and goal.hidden != SKIP_GRAM and goal.negative > 0

    cdef inline void train_tokens(self, int first, int stop, int n) noexcept nogil:
        """Train the tokens from first to stop, of the n that are unpacked."""
        cdef int i, k, count = 0, length = (stop - first + self.strands - 1) // self.strands
        cdef Outputs* out
        for k in range(first, first + length):
            i = k
            while i < stop:
                self.order[count], count, i = i, count + 1, i + length
        self.block.w = Band(NULL, NULL, NULL, 0, 0)
        for k in range(-AHEAD, count):
            self.block.m = self.block.n_ahead = 0
            if k + AHEAD + 1 < count:
                self.before_draw(&self.tokens[self.order[k + AHEAD + 1]], self.goal.negative - self.reused)
            if k + AHEAD < count:
                self.look_ahead(self.order[k + AHEAD], &self.ring[<unsigned>(k + AHEAD) % RING], n)
            if k < 0:
                continue
            if self.jobs.stopped:
                return
            i, out = self.order[k], &self.ring[<unsigned>k % RING]
            if self.goal.hidden == SKIP_GRAM:
                self.skip_gram(i, out)
            elif self.goal.hidden == CONCAT:
                self.concat(i, out)
            else:
                self.cbow(i, out)

    cdef inline void look_ahead(self, int i, Outputs* out, int n) noexcept nogil:
        """Draw a later step's output rows, and prefetch the inputs that are new to its window."""
        cdef int64_t value, entering = i + self.window
        cdef int a
        out.key, out.n = self.tokens[i].key, 0
        if self.contexts.count:
            self.contrast(out, self.joined, &self.contexts, 0, self.contexts.count)
        else:
            self.draw(out, &self.tokens[i])
        if entering < n and self.goal.words_predict and self.goal.hidden != CONCAT:
            self.fetch(self.tokens[entering].row)
            for a in range(self.n_attributes if self.goal.hidden == SKIP_GRAM else 0):
                value = self.text.values[a][self.tokens[entering].position]
                if inside(value, self.attributes[a].count):
                    self.fetch(row_at(&self.attributes[a], value))

    cdef inline void step(self, Outputs* out, bint pooled) noexcept nogil:
        cdef Block* b = &self.block
        if out.n:
            b.o, b.label, b.n, b.w.dense = out.row, out.label, out.n, out.n
            b.damped = not pooled and self.unmerged > 1 and self.unmerged * b.alpha > DAMPED_FROM
            if pooled:
                b.t, b.pool, b.w.value = 1, self.weight, &self.one
            else:  # a lone input is a pool of one, whose step is quicker
                b.t, b.pool, b.w.value = b.m, &self.one if b.m == 1 and not b.damped else NULL, self.weight
            self.goal.step(b)
        b.n_ahead = 0

    cdef inline void add(self, float* row, float lock) noexcept nogil:
        cdef int m = self.block.m
        self.block.x[m], self.block.lock[m], self.weight[m], self.block.m = row, lock, 1, m + 1

    cdef inline void add_row(self, Rows* table, int64_t row) noexcept nogil:
        if inside(row, table.count):
            self.add(row_at(table, row), table.lock[row * table.lock_step])

    cdef inline void add_tags(self, Token* token) noexcept nogil:
        cdef int64_t at
        if self.tags.count:
            for at in range(self.text.tag_offsets[token.sentence], self.text.tag_offsets[token.sentence + 1]):
                self.add_row(&self.tags, self.text.tags[at])

    cdef inline void offer(self, float* row, float lock, Outputs* out, Token* token) noexcept nogil:
        """Add a skip-gram input. A full block is trained first, and the next gets new negatives."""
        if self.unmerged >= self.most_shared:
            self.step(out, False)
            self.predictions += self.unmerged
            self.block.m = self.unmerged = 0
            self.draw(out, token)
        self.unmerged += 1
        if self.block.m and self.block.x[self.block.m - 1] == row:
            self.weight[self.block.m - 1] += 1  # the same sums as a second row, for less work
        else:
            self.add(row, lock)

    cdef inline void offer_row(self, Rows* table, int64_t row, Outputs* out, Token* token) noexcept nogil:
        if inside(row, table.count):
            self.offer(row_at(table, row), table.lock[row * table.lock_step], out, token)

    cdef inline void offer_merged(self, int i, Outputs* out) noexcept nogil:
        """The window's words, where they often come straight back. A word and its near repeats are one input."""
        cdef Token* token = &self.tokens[i]
        cdef int j, k, times
        cdef uint32_t merged = 0  # a bit for each of the tokens from j on
        for j in range(token.left, token.right):
            if j != i and not merged & 1:
                self.offer(self.tokens[j].row, self.tokens[j].lock, out, token)
                times = 1
                for k in range(j + 1, min(j + MERGED_REACH, token.right)):
                    if k != i and self.tokens[k].row == self.tokens[j].row:
                        merged, times = merged | 1U << (k - j), times + 1
                self.weight[self.block.m - 1] += times - 1
                self.unmerged += times - 1
            merged >>= 1

    cdef inline void skip_gram(self, int i, Outputs* out) noexcept nogil:
        """Each word of the window, and each of its attributes, predicts the centre."""
        cdef Token* token = &self.tokens[i]
        cdef int j, k, a, left = token.left, width = token.right - left - 1
        cdef int64_t at
        self.unmerged = 0
        if self.goal.words_predict and self.reused:
            self.offer_merged(i, out)
        elif self.goal.words_predict:
            for k in range(left, left + width):
                j = k + (k >= i)
                self.offer(self.tokens[j].row, self.tokens[j].lock, out, token)
        for a in range(self.n_attributes):
            for k in range(left, left + width):
                j = k + (k >= i)
                self.offer_row(&self.attributes[a], self.text.values[a][self.tokens[j].position], out, token)
        if self.tags.count:
            for at in range(self.text.tag_offsets[token.sentence], self.text.tag_offsets[token.sentence + 1]):
                for k in range(width if self.goal.tags_as_attribute else 1):
                    self.offer_row(&self.tags, self.text.tags[at], out, token)
        if self.unmerged:
            self.step(out, False)
            self.predictions += self.unmerged

    cdef inline void cbow(self, int i, Outputs* out) noexcept nogil:
        """The mean or sum of the window predicts the centre and its attributes."""
        cdef Token* token = &self.tokens[i]
        cdef Token* other
        cdef Block* b = &self.block
        cdef int k, left = token.left, width = token.right - left - 1
        if not self.goal.tags_as_attribute:
            self.add_tags(token)
        if not b.m + width:
            return
        # As in gensim, each row of a mean gets the whole error, and each row of a sum its share.
        cdef float share = 1 / (b.m + self.tokens[token.right].before - self.tokens[left].before - token.parts)
        cdef float pool = share if self.goal.hidden == MEAN else 1, lock = 1 if self.goal.hidden == MEAN else share
        for k in range(b.m):
            self.weight[k], b.lock[k] = pool, b.lock[k] * lock
        cdef float* weights = self.weight + b.m
        cdef float* locks = b.lock + b.m
        cdef float** x = b.x + b.m
        for k in range(width):
            other = &self.tokens[left + k + (left + k >= i)]
            x[k], locks[k], weights[k] = other.row, other.lock * lock, other.parts * pool
        b.m += width
        self.add_row(&self.shifts, token.label)
        if self.contexts.count:
            self.swap_roles(token)
        if self.block.m:
            self.step(out, True)
            self.predictions += 1

    cdef inline void swap_roles(self, Token* token) noexcept nogil:
        """To infer a document that CBOW predicts, make it the input, and tell its context from others."""
        cdef int j
        memset(self.joined, 0, self.block.size * sizeof(float))
        for j in range(self.block.m):
            add_scaled(self.joined, self.weight[j], self.block.x[j], self.block.size)
        self.block.m = 0
        self.add_row(&self.tags, token.sentence)

    cdef inline void concat(self, int i, Outputs* out) noexcept nogil:
        """The tags and the window, laid end to end, predict the centre."""
        cdef Token* token = &self.tokens[i]
        cdef int j, m, size = self.words.size
        self.add_tags(token)
        if self.block.m != self.goal.tag_count:
            return
        for j in range(i - self.goal.window, i + self.goal.window + 1):
            if not token.first <= j < token.stop:
                self.add_row(&self.words, self.goal.null_word)
            elif j != i:
                self.add(self.tokens[j].row, self.tokens[j].lock)
        cdef float** rows = self.block.x
        cdef float* locks = self.block.lock
        m = self.block.m
        for j in range(m):
            memcpy(self.joined + j * size, rows[j], size * sizeof(float))
        memset(self.joined_error, 0, m * size * sizeof(float))
        self.block.x, self.block.dx, self.block.lock, self.block.m = &self.joined, &self.joined_error, &self.one, 1
        self.step(out, True)
        self.predictions += 1
        self.block.x, self.block.dx, self.block.lock = rows, rows, locks
        for j in range(m):
            add_scaled(rows[j], locks[j], self.joined_error + j * size, size)
