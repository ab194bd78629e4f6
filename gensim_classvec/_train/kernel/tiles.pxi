# Part of train.pyx: skip-gram with negative sampling, a tile of neighbouring tokens at a time.
#
# The tile's tokens share K noise rows, each of which weighs negative / K for every prediction. Those are the block's
# dense outputs, and the rows that are truly predicted are its band.


cdef inline void spare_targets(Block* b, float each) noexcept nogil:
    """As in gensim, a row is not noise for a prediction of itself."""
    cdef uint64_t seen[8]  # a Bloom filter of the targets
    cdef uint64_t bit
    cdef int i, j, k
    memset(seen, 0, sizeof(seen))
    for j in range(b.w.dense, b.n):
        bit = <uintptr_t>b.o[j] * GOLDEN >> 55
        seen[bit >> 6] |= 1ULL << (bit & 63)
    for k in range(b.w.dense):
        bit = <uintptr_t>b.o[k] * GOLDEN >> 55
        for j in range(b.w.dense, b.n if seen[bit >> 6] >> (bit & 63) & 1 else 0):
            for i in range(b.t if b.o[j] == b.o[k] else 0):
                b.w.value[i * b.w.stride + k] -= each * b.w.value[i * b.w.stride + j]


@cython.final
cdef class Tiles(Apart):
    cdef Objective objective
    cdef Text text
    cdef Jobs jobs
    cdef Sampler sampler
    cdef Tables* tables
    cdef Token* tokens
    cdef Block* block
    cdef int64_t window
    cdef int tile_size, reaches  # that a piece's windows may have, from the whole window down
    cdef Band band
    cdef float* nearness  # the weight of the token so far from the centre
    cdef float* nearer  # and of all those so near on one side
    cdef double predictions
    cdef char margin[MARGIN]

    @staticmethod
    cdef Tiles of(Reader reader, Sampler sampler, Jobs jobs, Arena arena):
        cdef Tiles self = Tiles.__new__(Tiles)
        cdef Objective objective = reader.objective
        cdef int64_t i, rows = objective.tile * (1 + reader.tables.n_attributes), stride = SCORES(sampler.most_outputs)
        self.objective, self.text, self.jobs, self.sampler = objective, reader.text, jobs, sampler
        self.tables, self.tokens, self.block, self.window = reader.tables, reader.tokens, sampler.block, reader.window
        self.band = Band(<float*>arena.allocate(rows * stride, sizeof(float)), <int*>arena.allocate(rows, sizeof(int)),
                         <int*>arena.allocate(rows, sizeof(int)), objective.tile_noise, stride)
        self.nearness = <float*>arena.allocate(2 * self.window + 1, sizeof(float)) + self.window
        self.nearer = <float*>arena.allocate(self.window + 1, sizeof(float))
        # A tile's windows shrink half as far as gensim's, and a neighbour's weight makes up the rest.
        self.reaches = objective.window // 2 + 1 if objective.shrink else 1
        for i in range(1, self.window + 1):
            weight = max(objective.window + 1.0 - i, self.reaches) / objective.window if objective.shrink else 1
            self.nearness[i] = self.nearness[-i] = weight
            self.nearer[i] = self.nearer[i - 1] + self.nearness[i]
        return self

    cdef inline void train_tiles(self, int first, int stop, int n) noexcept nogil:
        """Train the tokens from first to stop, of the n that are unpacked."""
        cdef Block* b = self.block
        cdef int end = first, following, turn = 0
        cdef Outputs* out
        b.w, b.damped, b.pool = self.band, True, NULL
        while first < stop and not self.jobs.stopped:
            out, following = &self.sampler.ring[turn], self.tile_end(end, stop)
            turn = 1 - turn
            b.m = b.n_ahead = 0
            if end < stop:
                self.draw_tile(&self.sampler.ring[turn], end, following, n)
            if first < end:
                self.tile(out, first, end)
            if b.m:
                b.o, b.label, b.n, b.t = out.row, out.label, out.n, b.m
                spare_targets(b, <float>self.objective.negative / self.objective.tile_noise)
                self.objective.step(b)
            first, end = end, following

    cdef inline int tile_end(self, int first, int stop) noexcept nogil:
        """A tile may span sentences, but not classes that have their own noise."""
        cdef int i = min(first + 1, stop)
        stop = min(first + self.tile_size, stop)
        while self.tables.separate and i < stop and self.tokens[i].label == self.tokens[first].label:
            i += 1
        return i if self.tables.separate else stop

    cdef inline void draw_tile(self, Outputs* out, int first, int stop, int n) noexcept nogil:
        """Draw a tile's noise, and prefetch the other rows that the tile before did not touch."""
        cdef int64_t lo, count = self.sampler.noise_rows(&self.tokens[first], &lo), value
        cdef int i, a
        out.n, out.key = 0, self.tokens[first].key
        for i in range(self.objective.tile_noise):
            add_output(out, self.sampler.noise(out, &self.tables.outputs, lo, count), 0)
        if stop < n:
            self.sampler.before_draw(&self.tokens[stop], self.objective.tile_noise)
        for i in range(first, stop):
            self.sampler.fetch(self.tokens[i].row)
            self.sampler.fetch(row_at(&self.tables.outputs, self.tokens[min(i + self.window, n - 1)].target))
            for a in range(self.tables.n_attributes):
                value = self.text.values[a][self.tokens[i].position]
                if inside(value, self.tables.attributes[a].count):
                    self.sampler.fetch(row_at(&self.tables.attributes[a], value))

    cdef inline void tile(self, Outputs* out, int first, int stop) noexcept nogil:
        """Each token, and each of its attributes, predicts its window."""
        cdef int i, a, left = self.tokens[first].left, column = out.n - left  # token i is output column + i
        cdef int64_t row
        cdef Token* token
        cdef Rows* table
        for i in range(left, self.tokens[stop - 1].right):
            add_output(out, row_at(&self.tables.outputs, self.tokens[i].target), 1)
        for i in range(first, stop):
            token = &self.tokens[i]
            if token.right - token.left == 1:
                continue
            self.tile_input(token.row, token.lock, i, column)
            for a in range(self.tables.n_attributes):
                table, row = &self.tables.attributes[a], self.text.values[a][token.position]
                if inside(row, table.count):
                    self.tile_input(row_at(table, row), table.lock[row * table.lock_step], i, column)

    cdef inline void tile_input(self, float* row, float lock, int i, int column) noexcept nogil:
        """Add an input that predicts the window of token i."""
        cdef Band* w = &self.band
        cdef int k, m = self.block.m, left = self.tokens[i].left, right = self.tokens[i].right
        cdef float pairs = self.nearer[i - left] + self.nearer[right - 1 - i]
        cdef float each = pairs * self.objective.negative / self.objective.tile_noise
        cdef float* weights = <float*>memset(w.value + m * w.stride, 0, w.stride * sizeof(float))
        for k in range(w.dense):
            weights[k] = each
        memcpy(weights + column + left, self.nearness + left - i, (right - left) * sizeof(float))
        w.lo[m], w.hi[m] = column + left, column + right
        self.block.x[m], self.block.lock[m], self.block.m = row, lock, m + 1
        self.predictions += pairs
