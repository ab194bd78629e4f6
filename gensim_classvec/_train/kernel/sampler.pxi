# Part of train.pyx: from a token to the output rows that are predicted at it, and their noise.
#
# Fetching a row costs more than training it. So where a token makes one prediction, most of its noise is that of the
# step STRIDE before it: near enough to be in the cache, and far enough for that step's writes to have landed.

cdef enum:
    AHEAD = 2       # steps between drawing output rows and using them
    RING = 4        # a power of two above AHEAD
    STRIDE = 2
    OWN_NOISE = 3   # tables besides the attributes that may have noise
    COLD_NODES = 6  # at the end of a path; those above them are in the cache, and are not prefetched


cdef struct Outputs:
    float** row
    float* label
    int n
    uint64_t key  # where the token's random numbers have got to


cdef inline void add_output(Outputs* out, float* row, float label) noexcept nogil:
    out.row[out.n], out.label[out.n] = row, label
    out.n += 1


@cython.final
cdef class Sampler(Apart):
    cdef Objective objective
    cdef Text text
    cdef Tables* tables
    cdef Block* block  # which is told what to prefetch
    cdef Outputs ring[RING]
    cdef int64_t most_outputs
    cdef int reused  # of a prediction's negatives in this piece, that an earlier one drew
    cdef char margin[MARGIN]

    @staticmethod
    cdef Sampler of(Reader reader, Block* block, Arena arena):
        cdef Sampler self = Sampler.__new__(Sampler)
        cdef Objective objective = reader.objective
        cdef int64_t i, predicted = 1 + reader.tables.n_attributes
        cdef int64_t n = predicted + objective.tags_as_attribute * reader.text.most_tags
        n *= 1 + objective.attribute_negative
        if objective.paths is not None:
            n += objective.paths.longest
        if objective.tile:
            n = max(n, objective.tile_noise + objective.tile + 2 * reader.window)
        if n > 2**24:
            raise ValueError("the window or the number of tags is too large")

        self.objective, self.text, self.tables = objective, reader.text, reader.tables
        self.block, self.most_outputs = block, n
        for i in range(RING):
            self.ring[i].row = <float**>arena.allocate(n, sizeof(void*))
            self.ring[i].label = <float*>arena.allocate(SCORES(n), sizeof(float))
        block.ahead = <float**>arena.allocate(n + (1 + objective.tile) * (1 + predicted), sizeof(void*))
        for i in range(OWN_NOISE + self.tables.n_attributes):
            self.with_noise(i).recent = <float**>arena.allocate(STRIDE * objective.attribute_negative, sizeof(void*))
        return self

    cdef inline Rows* with_noise(self, int i) noexcept nogil:
        """Each table that may have noise: three that any objective may have, and then the attributes."""
        if i >= OWN_NOISE:
            return &self.tables.attributes[i - OWN_NOISE]
        if i == 0:
            return &self.tables.outputs
        return &self.tables.tags if i == 1 else &self.tables.contexts

    cdef inline void forget_noise(self) noexcept nogil:
        cdef int i
        for i in range(OWN_NOISE + self.tables.n_attributes):
            self.with_noise(i).turn = 0

    cdef inline float* fetch(self, float* row) noexcept nogil:
        """Have the next step prefetch a row."""
        self.block.ahead[self.block.n_ahead] = row
        self.block.n_ahead += 1
        return row

    cdef inline float* noise(self, Outputs* out, Rows* table, int64_t lo, int64_t count) noexcept nogil:
        """Draw one of the `count` rows that start at lo."""
        out.key += GOLDEN
        cdef uint64_t r = mix(out.key)
        cdef int64_t slot = lo + below(count, r)
        # Arithmetic, not a branch: the choice is a coin toss.
        slot += (table.noise[2 * slot + 1] - slot) & -<int64_t>(<uint32_t>r >= table.noise[2 * slot])
        return self.fetch(row_at(table, slot))

    cdef inline void contrast(self, Outputs* out, float* row, Rows* table, int64_t lo, int64_t count) noexcept nogil:
        """Add `row` as a target, and its noise. A draw of the row itself is dropped."""
        if lo != table.lo:
            table.lo, table.turn = lo, 0
        cdef int k, negative = self.objective.attribute_negative, kept = self.reused if table.turn >= STRIDE else 0
        cdef float** recent = table.recent + table.turn % STRIDE * negative
        cdef float* drawn
        table.turn += 1
        add_output(out, self.fetch(row), 1)
        for k in range(negative):
            drawn = recent[k] = recent[k + negative - kept] if k < kept else self.noise(out, table, lo, count)
            add_output(out, drawn, 0)
            out.n -= drawn == row

    cdef inline void predict(self, Outputs* out, Rows* table, int64_t row) noexcept nogil:
        if inside(row, table.count):
            self.contrast(out, row_at(table, row), table, 0, table.count)

    cdef inline int64_t noise_rows(self, Token* token, int64_t* lo) noexcept nogil:
        """The number of output rows that this token's noise comes from, and in `lo` the first."""
        lo[0] = self.objective.classes.start[token.label] if self.tables.separate else 0
        return self.objective.classes.start[token.label + 1] - lo[0] if self.tables.separate else self.tables.outputs.count

    cdef inline void fetch_next_noise(self, Outputs* out, Token* token) noexcept nogil:
        """Prefetch for a token's later steps, which draw as they start: the next one's row, and the lookup after it."""
        cdef Outputs peek = out[0]
        cdef int64_t lo, count
        if self.tables.outputs.data:
            count = self.noise_rows(token, &lo)
            self.noise(&peek, &self.tables.outputs, lo, count)
            prefetch_to_read(self.tables.outputs.noise + 2 * (lo + below(count, mix(peek.key + GOLDEN))))

    cdef inline void before_draw(self, Token* token, int64_t draws) noexcept nogil:
        """Prefetch what `draw` will look up: the rows push those tables out of the cache."""
        cdef int64_t at, lo, count, k
        if self.tables.nodes.data:
            at = self.objective.paths.start[token.target]
            prefetch_to_read(&self.objective.paths.node[at])
            prefetch_to_read(&self.objective.paths.node[self.objective.paths.start[token.target + 1] - 1])
            prefetch_to_read(&self.objective.paths.code[at])
        if self.tables.outputs.data:
            count = self.noise_rows(token, &lo)
            for k in range(1, 1 + draws):
                prefetch_to_read(self.tables.outputs.noise + 2 * (lo + below(count, mix(token.key + k * GOLDEN))))

    cdef inline void draw(self, Outputs* out, Token* token) noexcept nogil:
        """The rows that the context of this token predicts."""
        cdef int64_t at, lo, count, stop, target = token.target
        cdef int a
        out.n = 0
        if self.tables.nodes.data:
            stop = self.objective.paths.start[target + 1]
            for at in range(self.objective.paths.start[target], stop):
                add_output(out, row_at(&self.tables.nodes, self.objective.paths.node[at]),
                           1 - self.objective.paths.code[at])
            for at in range(max(out.n - COLD_NODES, 0), out.n):
                self.fetch(out.row[at])
        if self.tables.outputs.data:
            count = self.noise_rows(token, &lo)
            self.contrast(out, row_at(&self.tables.outputs, target), &self.tables.outputs, lo, count)
        if self.objective.hidden != SKIP_GRAM:
            for a in range(self.tables.n_attributes):
                self.predict(out, &self.tables.attributes[a], self.text.values[a][token.position])
            if self.objective.tags_as_attribute:
                for at in range(self.text.tag_offsets[token.sentence], self.text.tag_offsets[token.sentence + 1]):
                    self.predict(out, &self.tables.tags, self.text.tags[at])
