# Part of train.pyx: each model's window as the input rows of a step, a token at a time.

cdef enum:
    MAX_SHARED = 16  # inputs that predict one centre in a step
    MERGED_REACH = 11  # tokens, which is a whole window at the defaults
    STRANDS = 5      # parts of a piece of documents that train in turn, so that no document meets the same noise again

cdef float DAMPED_FROM = 0.25  # the inputs that predict one centre, times the rate. Fewer are not worth measuring


@cython.final
cdef class Window(Apart):
    cdef Objective objective
    cdef Text text
    cdef Jobs jobs
    cdef Sampler sampler
    cdef Tables* tables
    cdef Token* tokens
    cdef Block* block
    cdef int64_t window
    cdef float* weight  # of each input: in the pool, or if there is none, in the objective
    cdef float one
    cdef float noise_weight  # of a prediction, beside that of gensim's five negatives
    cdef float* joined
    cdef float* joined_error
    cdef int* order  # in which a piece's tokens train
    cdef int unmerged, most_shared, strands
    cdef double predictions
    cdef char margin[MARGIN]

    @staticmethod
    cdef Window of(Reader reader, Sampler sampler, Jobs jobs, Arena arena):
        cdef Window self = Window.__new__(Window)
        cdef Objective objective = reader.objective
        cdef Block* block = sampler.block
        cdef int64_t width = PADDED(objective.size), n = sampler.most_outputs, t = 1
        cdef int64_t m = max(2 * reader.window + reader.text.most_tags + 1, objective.size // objective.words.size)
        self.objective, self.text, self.jobs, self.sampler = objective, reader.text, jobs, sampler
        self.tables, self.tokens, self.block, self.window = reader.tables, reader.tokens, block, reader.window
        if objective.hidden == SKIP_GRAM:
            t = m = max(objective.tile * (1 + self.tables.n_attributes), MAX_SHARED)
            block.o_copy, block.d = arena.rows(n, width), arena.rows(3, width)
        if t * max(m, n) > 2**28:
            raise ValueError("the window or the number of tags is too large")

        self.noise_weight = max(objective.negative / 5.0, 1)
        self.order = <int*>arena.allocate(PIECE, sizeof(int))
        self.strands = STRANDS if objective.reused and objective.tags is not None and not objective.has_pairs else 1
        self.joined = <float*>arena.allocate(2 * width, sizeof(float))
        self.joined_error = self.joined + width
        self.weight, self.one = <float*>arena.allocate(m, sizeof(float)), 1
        block.x = block.dx = <float**>arena.allocate(m, sizeof(void*))
        block.lock = <float*>arena.allocate(m, sizeof(float))
        block.g = <float*>arena.allocate(t * SCORES(n), sizeof(float))
        block.mass = <float*>arena.allocate(SCORES(n) + t, sizeof(float))
        block.h = arena.rows(t, width)
        block.size, block.learn_outputs, block.want_loss = objective.size, objective.learn_outputs, objective.want_loss
        # gensim's conventions, in which FastText differs. At a high rate they decide the result.
        block.limit = 6 if objective.subwords is None else 8
        block.saturates = objective.subwords is not None and objective.hidden != SKIP_GRAM and objective.negative > 0
        return self

    cdef inline void train_tokens(self, int first, int stop, int n) noexcept nogil:
        """Train the tokens from first to stop, of the n that are unpacked."""
        cdef int i, k, count = 0, length = (stop - first + self.strands - 1) // self.strands
        cdef int draws = self.objective.negative - self.sampler.reused
        cdef Outputs* out
        for k in range(first, first + length):
            i = k
            while i < stop:
                self.order[count] = i
                count += 1
                i += length
        self.block.w = Band(NULL, NULL, NULL, 0, 0)
        for k in range(-AHEAD, count):
            self.block.m = self.block.n_ahead = 0
            if k + AHEAD + 1 < count:
                self.sampler.before_draw(&self.tokens[self.order[k + AHEAD + 1]], draws)
            if k + AHEAD < count:
                self.look_ahead(self.order[k + AHEAD], &self.sampler.ring[<unsigned>(k + AHEAD) % RING], n)
            if k < 0:
                continue
            if self.jobs.stopped:
                return
            i, out = self.order[k], &self.sampler.ring[<unsigned>k % RING]
            if self.objective.hidden == SKIP_GRAM:
                self.skip_gram(i, out)
            elif self.objective.hidden == CONCAT:
                self.concat(i, out)
            else:
                self.cbow(i, out)

    cdef inline void look_ahead(self, int i, Outputs* out, int n) noexcept nogil:
        """Draw a later step's output rows, and prefetch the inputs that are new to its window."""
        cdef int64_t value, entering = i + self.window
        cdef int a
        out.key, out.n = self.tokens[i].key, 0
        if self.tables.contexts.count:
            self.sampler.contrast(out, self.joined, &self.tables.contexts, 0, self.tables.contexts.count)
        else:
            self.sampler.draw(out, &self.tokens[i])
        if entering < n and self.objective.words_predict and self.objective.hidden != CONCAT:
            self.sampler.fetch(self.tokens[entering].row)
            for a in range(self.tables.n_attributes if self.objective.hidden == SKIP_GRAM else 0):
                value = self.text.values[a][self.tokens[entering].position]
                if inside(value, self.tables.attributes[a].count):
                    self.sampler.fetch(row_at(&self.tables.attributes[a], value))

    cdef inline void step(self, Outputs* out, bint pooled) noexcept nogil:
        cdef Block* b = self.block
        cdef float load
        if out.n:
            b.o, b.label, b.n, b.w.dense = out.row, out.label, out.n, out.n
            # A word that counts several times meets all its noise at once, so then more negatives overshoot sooner.
            load = self.unmerged * b.alpha * (self.noise_weight if b.m < self.unmerged else 1)
            b.damped = not pooled and self.unmerged > 1 and load > DAMPED_FROM
            if pooled:
                b.t, b.pool, b.w.value = 1, self.weight, &self.one
            else:
                b.t, b.pool, b.w.value = b.m, NULL, self.weight
                if b.m == 1 and not b.damped:  # a lone input is a pool of one, whose step is quicker
                    b.pool = &self.one
            self.objective.step(b)
        b.n_ahead = 0

    cdef inline void add(self, float* row, float lock) noexcept nogil:
        cdef int m = self.block.m
        self.block.x[m], self.block.lock[m], self.weight[m] = row, lock, 1
        self.block.m = m + 1

    cdef inline void add_row(self, Rows* table, int64_t row) noexcept nogil:
        if inside(row, table.count):
            self.add(row_at(table, row), table.lock[row * table.lock_step])

    cdef inline void add_tags(self, Token* token) noexcept nogil:
        cdef int64_t at
        if self.tables.tags.count:
            for at in range(self.text.tag_offsets[token.sentence], self.text.tag_offsets[token.sentence + 1]):
                self.add_row(&self.tables.tags, self.text.tags[at])

    cdef inline void offer(self, float* row, float lock, Outputs* out, Token* token) noexcept nogil:
        """Add a skip-gram input. A full block is trained first, and the next gets new negatives."""
        if self.unmerged >= self.most_shared:
            self.step(out, False)
            self.predictions += self.unmerged
            self.block.m = self.unmerged = 0
            self.sampler.draw(out, token)
            self.sampler.fetch_next_noise(out, token)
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
        if self.objective.words_predict and self.sampler.reused:
            self.offer_merged(i, out)
        elif self.objective.words_predict:
            for k in range(left, left + width):
                j = k + (k >= i)
                self.offer(self.tokens[j].row, self.tokens[j].lock, out, token)
        for a in range(self.tables.n_attributes):
            for k in range(left, left + width):
                j = k + (k >= i)
                self.offer_row(&self.tables.attributes[a], self.text.values[a][self.tokens[j].position], out, token)
        if self.tables.tags.count:
            for at in range(self.text.tag_offsets[token.sentence], self.text.tag_offsets[token.sentence + 1]):
                for k in range(width if self.objective.tags_as_attribute else 1):
                    self.offer_row(&self.tables.tags, self.text.tags[at], out, token)
        if self.unmerged:
            self.step(out, False)
            self.predictions += self.unmerged

    cdef inline void cbow(self, int i, Outputs* out) noexcept nogil:
        """The mean or sum of the window predicts the centre and its attributes."""
        cdef Token* token = &self.tokens[i]
        cdef Token* other
        cdef Block* b = self.block
        cdef int k, left = token.left, width = token.right - left - 1
        if not self.objective.tags_as_attribute:
            self.add_tags(token)
        if not b.m + width:
            return
        # As in gensim, each row of a mean gets the whole error, and each row of a sum its share.
        cdef float share = 1 / (b.m + self.tokens[token.right].before - self.tokens[left].before - token.parts)
        cdef float pool = share if self.objective.hidden == MEAN else 1
        cdef float lock = 1 if self.objective.hidden == MEAN else share
        for k in range(b.m):
            self.weight[k], b.lock[k] = pool, b.lock[k] * lock
        cdef float* weights = self.weight + b.m
        cdef float* locks = b.lock + b.m
        cdef float** x = b.x + b.m
        for k in range(width):
            other = &self.tokens[left + k + (left + k >= i)]
            x[k], locks[k], weights[k] = other.row, other.lock * lock, other.parts * pool
        b.m += width
        self.add_row(&self.tables.shifts, token.label)
        if self.tables.contexts.count:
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
        self.add_row(&self.tables.tags, token.sentence)

    cdef inline void concat(self, int i, Outputs* out) noexcept nogil:
        """The tags and the window, laid end to end, predict the centre."""
        cdef Token* token = &self.tokens[i]
        cdef int j, m, size = self.tables.words.size
        self.add_tags(token)
        if self.block.m != self.objective.tag_count:
            return
        for j in range(i - self.objective.window, i + self.objective.window + 1):
            if not token.first <= j < token.stop:
                self.add_row(&self.tables.words, self.objective.null_word)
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
