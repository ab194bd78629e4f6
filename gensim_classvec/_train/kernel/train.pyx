"""Turns windows of text into blocks for the one update step (block.h).

What is computed follows gensim's word2vec_inner.pyx and doc2vec_inner.pyx. Every random number is a
hash of the seed and a token's position, so the draws do not depend on the number of threads.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, intptr_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy, memset

from .arrays cimport Classes, Noise, Paths, Subwords, Table, Text
from ..._support.random cimport GOLDEN, below, mix


cdef extern from "block.h" nogil:
    ctypedef struct Band:
        float* value
        int* lo
        int* hi
        int dense, stride
    ctypedef struct Block:
        int size, m, t, n, n_ahead, pooled, damped, learn_outputs, want_loss
        float alpha
        float** x
        float** dx
        float** o
        float** ahead
        float* lock
        float* label
        Band w, pool
        float* share
        double loss
        float* g
        float* mass
        float** h
        float** o_copy
        float** d
    ctypedef void (*Step)(Block*) noexcept nogil
    Step find_step(const char* form, int size)
    int64_t PADDED(int64_t n)
    int64_t SCORES(int64_t n)
    int64_t take_next(int64_t* counter)
    void prefetch_to_read(const void* address)


cdef enum:
    PIECE = 1024     # tokens that a thread unpacks at a time
    AHEAD = 2        # steps between drawing output rows and using them
    RING = 4         # a power of two above AHEAD
    KEEP_AHEAD = 16  # tokens between prefetching a word's chance to be kept and reading it
    MAX_SHARED = 16  # inputs that predict one centre in a block
    FEW_SHARED = 4   # the same, where words repeat
    RECENT = 8       # a token repeats if its word is among so many before it
    TOP_NODES = 32   # of a large tree, which each thread trains in a copy of its own
    COMMON_WORDS = 512   # at most so many words have such copies too
    FEW_THREADS = 3      # with more, the sum of those copies' changes overshoots
    STALE_TOKENS = 4096  # that the other threads train between two of a thread's exchanges of them
    COMMON_USES = 4      # of a word between two exchanges; with fewer, a copy saves nothing
    COLD_NODES = 6   # at the end of a path; those above them are in the cache, and are not prefetched

cdef float DAMPED_FROM = 0.25  # the inputs that predict one centre, times the rate
cdef double COMMONEST = 1 / 64.0  # of the tokens; the copies of a word beyond that would overshoot
cdef double VARIED = 0.12  # the share of tokens that repeat; in prose it is about 0.05

cdef enum Hidden:
    SKIP_GRAM, MEAN, SUM, CONCAT


def supports(str form):
    """Whether this processor can run that form of the step."""
    return find_step(form.encode(), 16) != NULL


cdef inline bint inside(int64_t index, int64_t count) noexcept nogil:
    return <uint64_t>index < <uint64_t>count


cdef struct Rows:  # a Table, as the loops read it
    float* data
    const float* lock
    const uint32_t* noise
    int64_t count, size, lock_step
    const intptr_t* moved  # the bytes from each row to this thread's copy of it, from `first_moved` on; and last a 0
    uint64_t first_moved, n_moved


cdef intptr_t UNMOVED = 0


cdef Rows rows_of(Table table):
    if table is None:
        return Rows(NULL, NULL, NULL, 0, 0, 0, &UNMOVED, 0, 0)
    cdef const uint32_t* noise = NULL
    if table.noise is not None:
        noise = table.noise.slot
    return Rows(table.data, table.lock, noise, table.count, table.size, table.lock_step, &UNMOVED, 0, 0)


cdef inline float* row_at(const Rows* table, int64_t row) noexcept nogil:
    """A lookup, not a branch: whether a word is common is a coin toss."""
    cdef uint64_t at = <uint64_t>row - table.first_moved
    return <float*>(<intptr_t>(table.data + row * table.size) + table.moved[min(at, table.n_moved)])


cdef struct Token:  # a word that survived subsampling
    float* row
    float lock
    float parts     # the rows that its row is the mean of
    int32_t slot    # of that mean, in a Composer
    int32_t target  # its row in the output layer
    int32_t label   # its sentence's class, or -1
    int32_t first, stop  # its sentence's extent among the tokens
    int32_t left, right  # and its window's
    int64_t position, sentence
    uint64_t key


cdef struct Outputs:
    float** row
    float* label
    int n, n_hot
    uint64_t key  # where the token's random numbers have got to


include "objective.pxi"
include "copies.pxi"
include "subwords.pxi"


@cython.final
cdef class Jobs:
    """Hands out `count` jobs to threads: one atomic addition a job is all that they share."""

    cdef int64_t next
    cdef readonly int64_t count
    cdef volatile int stopped

    def __cinit__(self, int64_t count):
        self.count = count

    @property
    def taken(self):
        return min(self.next, self.count)

    def stop(self):
        self.stopped = 1

    cdef inline int64_t take(self) noexcept nogil:
        cdef int64_t job = take_next(&self.next)
        return job if job < self.count and not self.stopped else -1


@cython.final
cdef class Worker:
    """One thread's buffers and tallies, for one text."""

    cdef Objective goal
    cdef Text text
    cdef Jobs jobs
    cdef Composer composer
    cdef int64_t piece_words
    cdef list memory
    cdef Block block
    cdef Outputs ring[RING]
    cdef Token* tokens
    cdef Rows words, outputs, nodes, tags, contexts, pairs, shifts
    cdef Rows* attributes
    cdef const uint32_t* keep
    cdef float* weight  # of each input: in the pool, or if there is none, in the objective
    cdef float one
    cdef float* joined
    cdef float* joined_error
    cdef Copies top, common_words, common_outputs
    cdef int64_t between, unexchanged  # tokens between exchanges of those, and since the last
    cdef int n_attributes, unmerged
    cdef int64_t window
    cdef bint has_classes, apart, tiled
    cdef int most_shared
    cdef Band bands[2]  # a tile's w and pool
    cdef float* nearness  # the weight of the token so far from the centre
    cdef float* nearer  # and of all those so near on one side
    cdef uint64_t seed
    cdef readonly int64_t trained
    cdef readonly double predictions

    def __cinit__(self, Objective goal not None, Text text not None, Jobs jobs not None, int threads=1, int cores=1):
        self.goal, self.text, self.jobs, self.memory = goal, text, jobs, []
        self.n_attributes = len(goal.attributes)
        if len(text.columns) < self.n_attributes:
            raise ValueError("the text lacks a column for each attribute")
        self.words, self.outputs, self.nodes = rows_of(goal.words), rows_of(goal.outputs), rows_of(goal.nodes)
        self.tags, self.contexts = rows_of(goal.tags), rows_of(goal.contexts)
        self.has_classes = goal.classes is not None
        if self.has_classes:
            self.pairs, self.shifts = rows_of(goal.classes.rows), rows_of(goal.classes.shifts)
            self.apart = goal.classes.apart
        self.attributes = <Rows*>self.allocate(self.n_attributes, sizeof(Rows))
        for a in range(self.n_attributes):
            self.attributes[a] = rows_of(goal.attributes[a])
        if goal.keep is not None:
            self.keep = &goal.keep[0]
        self.window = min(goal.window, text.longest)

        cdef int64_t i, width = PADDED(goal.size)
        self.nearness = <float*>self.allocate(2 * self.window + 1, sizeof(float)) + self.window
        self.nearer = <float*>self.allocate(self.window + 1, sizeof(float))
        # A tile has room for whole windows, so in skip-gram a neighbour weighs its chance to be in a shrunken one.
        for i in range(1, self.window + 1):
            self.nearness[i] = self.nearness[-i] = 1 - (i - 1.0) / goal.window * goal.shrink
            self.nearer[i] = self.nearer[i - 1] + self.nearness[i]
        cdef int64_t m = max(MAX_SHARED, 2 * self.window + text.most_tags + 1)
        cdef int64_t n = (1 + goal.attribute_negative) * (1 + self.n_attributes + goal.tags_as_attribute * text.most_tags)
        n += 0 if goal.paths is None else goal.paths.longest
        if goal.hidden == CONCAT:
            m = max(m, goal.size // goal.words.size)
        cdef int64_t t = MAX_SHARED if goal.hidden == SKIP_GRAM else 1, tables = 1 + self.n_attributes
        if goal.tile and goal.hidden == SKIP_GRAM:
            t = m = max(goal.tile * tables, MAX_SHARED)
            n = max(n, goal.tile_noise + goal.tile + 2 * self.window)
        elif goal.tile:
            t, m, n = goal.tile, m + goal.tile, max(n, (goal.tile_noise + goal.tile) * tables)
        if t * max(m, n) > 2**28:
            raise ValueError("the window or the number of tags is too large")
        # Words that share n-grams do not see each other's changes within a piece, so then pieces are short.
        self.piece_words = PIECE if goal.subwords is None else 4 * min(goal.most_shared, MAX_SHARED) ** 2
        if goal.subwords is not None:
            self.composer = Composer(goal, self.piece_words + 2 * self.window + 1)
        self.tokens = <Token*>self.allocate(PIECE + 2 * self.window + 1, sizeof(Token))
        for i in range(RING):  # with room for the rows to prefetch
            self.ring[i].row = <float**>self.allocate(n + (1 + goal.tile) * (1 + tables), sizeof(void*))
            self.ring[i].label = <float*>self.allocate(SCORES(n), sizeof(float))
        self.joined = <float*>self.allocate(2 * width, sizeof(float))
        self.joined_error = self.joined + width
        self.block.x = self.block.dx = <float**>self.allocate(m, sizeof(void*))
        self.block.lock = <float*>self.allocate(m, sizeof(float))
        self.weight, self.one = <float*>self.allocate(m, sizeof(float)), 1
        self.block.g = <float*>self.allocate(t * SCORES(n), sizeof(float))
        self.block.mass = <float*>self.allocate(SCORES(n) + t + PADDED(m), sizeof(float))
        self.block.h = self.scratch_rows(t, width)
        if goal.tile or goal.hidden == SKIP_GRAM:
            self.block.o_copy, self.block.d = self.scratch_rows(n, width), self.scratch_rows(t + 3, width)
        if goal.tile:
            self.bands[0], self.bands[1] = self.band(t, SCORES(n)), self.band(t, PADDED(m) * (goal.hidden != SKIP_GRAM))
            self.block.share = <float*>self.allocate(t * self.bands[1].stride, sizeof(float))
        if threads > 1 and not self.apart:
            self.copy_rows(threads, cores)
        self.block.size, self.block.learn_outputs, self.block.want_loss = goal.size, goal.learn_outputs, goal.want_loss

    cdef copy_rows(self, int threads, int cores):
        goal = self.goal
        if cores > 1 and goal.most_shared > 1 and goal.learn_outputs and self.nodes.count > TOP_NODES * TOP_NODES:
            # Their changes are averaged: each nearly reaches the optimum, so a sum would overshoot.
            # That slows their learning, which a short run would feel.
            top = np.arange(self.nodes.count - TOP_NODES, self.nodes.count, dtype=np.int64)
            self.top = Copies.of(&self.nodes, top, 1.0 / min(threads, cores))
        if threads > FEW_THREADS or not goal.copies:
            return
        # These are summed, since averaged words learn too slowly.
        self.between = STALE_TOKENS // (threads - 1)
        common = common_rows(goal, self.text, self.between)
        if goal.words.learns and goal.subwords is None:
            self.common_words = Copies.of(&self.words, common, 1)
        if goal.learn_outputs:
            self.common_outputs = Copies.of(&self.outputs, common, 1)

    cdef void* allocate(self, int64_t count, int64_t size) except NULL:
        """Zeroed memory on cache lines of its own."""
        cdef uint8_t[::1] memory = np.zeros(count * size + 128, np.uint8)
        self.memory.append(memory)
        return <void*>((<uintptr_t>&memory[0] + 63) & ~(<uintptr_t>63))

    cdef float** scratch_rows(self, int64_t count, int64_t width) except NULL:
        cdef float** rows = <float**>self.allocate(count, sizeof(void*))
        cdef float* data = <float*>self.allocate(count * width, sizeof(float))
        cdef int64_t i
        for i in range(count):
            rows[i] = data + i * width
        return rows

    cdef Band band(self, int64_t rows, int stride) except *:
        return Band(<float*>self.allocate(rows * stride, sizeof(float)), <int*>self.allocate(rows, sizeof(int)),
                    <int*>self.allocate(rows, sizeof(int)), 0, stride)

    @property
    def loss(self):
        return self.block.loss

    def train(self, uint64_t seed, uint64_t origin, double alpha, double end_alpha, int64_t job_words,
              const int64_t[::1] order=None, int64_t batch_words=1):
        """Take jobs of `job_words` tokens until none is left. `origin` is the text's place in the corpus.

        As in gensim, the rate falls after each batch, so a small corpus trains a whole epoch at its first rate.
        """
        cdef int64_t total = len(self.text.words), job, lo, hi, done, past
        cdef double slope = (end_alpha - alpha) / max(total, 1)
        if batch_words < 1 or not 0 < job_words < 2**31 or self.jobs.count != (total + job_words - 1) // job_words:
            raise ValueError("the jobs do not cover the text")
        if order is not None and len(order) != self.jobs.count:
            raise ValueError("the order does not match the jobs")
        self.seed = seed + origin * GOLDEN
        with nogil:
            while True:
                job = self.jobs.take()
                if job < 0:
                    break
                done = job * job_words
                if order is not None:
                    job = order[job]
                if inside(job, self.jobs.count):
                    lo, hi = job * job_words, min((job + 1) * job_words, total)
                    while lo < hi:
                        past = (origin + done) % batch_words
                        self.span(lo, min(lo + batch_words - past, hi), alpha + slope * (done - past))
                        lo, done = lo + batch_words - past, done + batch_words - past
            self.exchange_common()

    def each_sentence(self, uint64_t seed, double alpha, double end_alpha, int epochs, double[::1] losses not None):
        """Run each sentence alone, a job each: its draws depend on its own words and the seed only.

        Where the tags learn, this is inference: row s of their table starts afresh for sentence s.
        """
        cdef int64_t s, t, lo, hi, known
        cdef int epoch
        cdef uint64_t key
        cdef bint infers = self.goal.tags is not None and self.goal.tags.learns
        if not self.jobs.count == len(losses) == self.text.count or infers and self.tags.count != self.text.count:
            raise ValueError("each sentence needs a job, a place for its loss and, to infer, a row")
        with nogil:
            while True:
                s = self.jobs.take()
                if s < 0:
                    break
                lo, hi, key, known = self.text.offsets[s], self.text.offsets[s + 1], seed, 0
                for t in range(lo, hi):
                    key = mix(key + GOLDEN + <uint32_t>self.text.words[t])
                    known += inside(self.text.words[t], self.words.count)
                for t in range(self.tags.size if infers and known else 0):
                    self.tags.data[s * self.tags.size + t] = (
                        (mix(key + t * GOLDEN) >> 40) / 16777216.0 - 0.5) / self.tags.size
                self.block.loss = 0
                for epoch in range(epochs if known else 0):
                    self.seed = mix(key + epoch) - lo * GOLDEN
                    self.span(lo, hi, alpha + (end_alpha - alpha) * epoch / max(epochs - 1, 1))
                losses[s] = self.block.loss

    cdef void span(self, int64_t lo, int64_t hi, double alpha) noexcept nogil:
        """Train tokens lo to hi."""
        cdef int64_t layer, layers, end
        cdef int n
        self.block.alpha = alpha
        while lo < hi and not self.jobs.stopped:
            layer, layers, end = 0, 1, min(lo + self.piece_words, hi)
            while layer < layers:  # a sentence with several labels is trained once in each class
                n = self.unpack(lo, end, layer, &layers)
                if self.composer is not None:
                    self.composer.compose(self.tokens, n)
                self.piece(n, lo, end)
                if self.composer is not None:
                    self.composer.scatter()
                layer += 1
            exchange(self.top)
            self.unexchanged += end - lo
            if self.unexchanged >= self.between:
                self.exchange_common()
            lo = end

    cdef void exchange_common(self) noexcept nogil:
        exchange(self.common_words)
        exchange(self.common_outputs)
        self.unexchanged = 0

    # From text to tokens.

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
        if not self.has_classes:
            return -1
        cdef int64_t at = self.text.tag_offsets[s] + layer
        if at < self.text.tag_offsets[s + 1] and inside(self.text.tags[at], self.goal.classes.count):
            return self.text.tags[at]
        return -2 if layer or self.apart else -1

    cdef inline int32_t pair_row(self, int32_t label, int32_t word) noexcept nogil:
        cdef int64_t lo = self.goal.classes.start[label], n = self.goal.classes.start[label + 1] - lo, half
        cdef const int32_t* words = &self.goal.classes.word[0]
        while n > 1:
            half = n >> 1
            lo += half if words[lo + half] <= word else 0
            n -= half
        return lo if n and words[lo] == word else -1

    cdef inline bint read(self, Token* token, int64_t position, int32_t label) noexcept nogil:
        """Start on a token, and tell whether it is kept."""
        cdef int32_t target = self.text.words[position]
        if self.apart:
            target = self.pair_row(label, target)
        if not inside(target, self.goal.targets):
            return False
        token.target, token.position, token.key = target, position, mix(self.seed + position * GOLDEN)
        return self.keep == NULL or <uint32_t>token.key <= self.keep[target]

    cdef int64_t seek(self, int64_t position, int64_t limit, int by, int64_t wanted, int32_t label) noexcept nogil:
        """The position of the `wanted`th kept token, going from `position` towards `limit`; or `limit`."""
        cdef Token token
        while position != limit:
            wanted -= self.read(&token, position, label)
            if wanted <= 0:
                break
            position += by
        return position

    cdef int unpack(self, int64_t lo, int64_t hi, int64_t layer, int64_t* layers) noexcept nogil:
        """Fill `tokens` with those kept from lo to hi, and a window's worth on each side."""
        cdef int64_t s = self.sentence_at(lo), begin, end, start, stop, position, row
        cdef int n = 0, first, i
        cdef int32_t label
        cdef Token* token
        cdef Rows* table
        while s < self.text.count and self.text.offsets[s] < hi:
            begin, end, label = self.text.offsets[s], self.text.offsets[s + 1], self.label_of(s, layer)
            start, stop, first = max(begin, lo), min(end, hi), n
            if self.has_classes:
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
                    table, row = &self.words, token.target
                    if self.apart:
                        table = &self.pairs
                    elif label >= 0:
                        position = self.pair_row(label, token.target)
                        if position >= 0:
                            table, row = &self.pairs, position
                    token.row, token.lock = row_at(table, row), table.lock[row * table.lock_step]
                    token.label, token.sentence, token.first, token.stop, token.parts = label, s, first, n, 1
            s += 1
        return n

    # From tokens to output rows.

    cdef inline void add_noise(self, Outputs* out, float* but, Rows* table, int64_t lo, int64_t count,
                               int negative) noexcept nogil:
        """Draw from `count` rows of the table that start at lo. A draw of the row `but` is dropped."""
        cdef uint64_t r, key = out.key
        cdef int64_t slot
        cdef int n = out.n, _
        cdef const uint32_t* noise = table.noise
        cdef float* drawn
        cdef float** rows = out.row
        cdef float* labels = out.label
        for _ in range(negative):
            key += GOLDEN
            r = mix(key)
            slot = lo + below(count, r)
            # Arithmetic, not a branch: the choice is a coin toss.
            slot += (noise[2 * slot + 1] - slot) & -<int64_t>(<uint32_t>r >= noise[2 * slot])
            drawn = row_at(table, slot)
            rows[n], labels[n] = drawn, 0
            n += drawn != but
        out.n, out.key = n, key

    cdef inline void contrast(self, Outputs* out, float* row, Rows* table, int64_t lo, int64_t count,
                              int negative) noexcept nogil:
        """Add `row` as a target, and its noise."""
        out.row[out.n], out.label[out.n] = row, 1
        out.n += 1
        self.add_noise(out, row, table, lo, count, negative)

    cdef inline void predict(self, Outputs* out, Rows* table, int64_t row) noexcept nogil:
        if inside(row, table.count):
            self.contrast(out, table.data + row * table.size, table, 0, table.count, self.goal.attribute_negative)

    cdef inline int64_t noise_rows(self, Token* token, int64_t* lo) noexcept nogil:
        """The number of output rows that this token's noise comes from, and in `lo` the first."""
        lo[0] = self.goal.classes.start[token.label] if self.apart else 0
        return self.goal.classes.start[token.label + 1] - lo[0] if self.apart else self.outputs.count

    cdef inline void before_draw(self, Token* token) noexcept nogil:
        """Prefetch what `draw` will look up: the rows push those tables out of the cache."""
        cdef int64_t at, lo, count, k
        if self.nodes.data:
            at = self.goal.paths.start[token.target]
            prefetch_to_read(&self.goal.paths.node[at])
            prefetch_to_read(&self.goal.paths.node[self.goal.paths.start[token.target + 1] - 1])
            prefetch_to_read(&self.goal.paths.code[at])
        if self.outputs.data:
            count = self.noise_rows(token, &lo)
            for k in range(1, 1 + (self.goal.tile_noise if self.tiled else self.goal.negative)):
                prefetch_to_read(self.outputs.noise + 2 * (lo + below(count, mix(token.key + k * GOLDEN))))

    cdef void draw(self, Outputs* out, Token* token) noexcept nogil:
        """The rows that the context of this token predicts."""
        cdef int64_t at, lo, count, target = token.target
        cdef int a, n = 0
        out.n = out.n_hot = 0
        if self.contexts.count:
            self.contrast(out, self.joined, &self.contexts, 0, self.contexts.count, self.goal.attribute_negative)
            return
        if self.nodes.data:
            for at in range(self.goal.paths.start[target], self.goal.paths.start[target + 1]):
                out.row[n] = row_at(&self.nodes, self.goal.paths.node[at])
                out.label[n] = 1 - self.goal.paths.code[at]
                n += 1
            out.n, out.n_hot = n, max(n - COLD_NODES, 0)
        if self.outputs.data:
            count = self.noise_rows(token, &lo)
            self.contrast(out, row_at(&self.outputs, target), &self.outputs, lo, count, self.goal.negative)
        if self.goal.hidden != SKIP_GRAM:
            for a in range(self.n_attributes):
                self.predict(out, &self.attributes[a], self.text.values[a][token.position])
            if self.goal.tags_as_attribute:
                for at in range(self.text.tag_offsets[token.sentence], self.text.tag_offsets[token.sentence + 1]):
                    self.predict(out, &self.tags, self.text.tags[at])

    # From tokens to input rows, and the step.

    cdef void plan(self, int n) noexcept nogil:
        """Choose how much of a piece is trained at once, and each token's window.

        Where words keep coming back, as in runs, walks on a graph or a tiny vocabulary, a block's updates all push the
        same way. There the pairs are taken a few at a time, or one by one as in gensim.
        """
        cdef int i, k, repeats = 0
        cdef int64_t reach
        cdef bint again, shrinks
        cdef Token* token
        for i in range(RECENT, n if self.goal.tile or self.goal.hidden == SKIP_GRAM else 0):
            again = False
            for k in range(1, RECENT + 1):
                again |= self.tokens[i].target == self.tokens[i - k].target
            repeats += again
        cdef bint varied = repeats <= VARIED * (n - RECENT)
        self.tiled = self.goal.tile and varied
        self.most_shared = MAX_SHARED if varied else FEW_SHARED if 2 * repeats < n - RECENT else 1
        self.most_shared = min(self.most_shared, self.goal.most_shared)
        shrinks = self.goal.shrink and not (self.tiled and self.goal.hidden == SKIP_GRAM)
        for i in range(n):
            token = &self.tokens[i]
            reach = self.goal.window - (below(self.goal.window, token.key) if shrinks else 0)
            token.left, token.right = max(i - reach, token.first), min(i + reach + 1, token.stop)
        if self.tiled:
            self.block.w, self.block.pool = self.bands[0], self.bands[1]
            self.block.damped, self.block.pooled = True, self.goal.hidden != SKIP_GRAM
        else:
            self.block.w = self.block.pool = Band(self.weight, NULL, NULL, 0, 0)

    cdef void piece(self, int n, int64_t lo, int64_t hi) noexcept nogil:
        cdef int first = 0, stop = n, i, left, right
        cdef Outputs* out
        while first < stop and self.tokens[first].position < lo:
            first += 1
        while first < stop and self.tokens[stop - 1].position >= hi:
            stop -= 1
        self.trained += stop - first
        self.plan(n)
        if self.tiled:
            train_tiles(self, first, stop, n)
            return
        for i in range(first - AHEAD, stop):
            self.block.n_ahead = 0
            if i + AHEAD < stop:
                self.look_ahead(i + AHEAD, n)
            if i < first:
                continue
            if self.jobs.stopped:
                return
            out, self.block.m = &self.ring[i % RING], 0
            left, right = self.tokens[i].left, self.tokens[i].right
            if self.goal.hidden == SKIP_GRAM:
                self.skip_gram(i, left, right, out)
            elif self.goal.hidden == CONCAT:
                self.concat(i, out)
            else:
                self.cbow(i, left, right, out)

    cdef inline void look_ahead(self, int i, int n) noexcept nogil:
        """Draw a later step's output rows, and list them for prefetching with the inputs new to its window."""
        cdef Outputs* out = &self.ring[i % RING]
        cdef int64_t value, entering = i + self.window
        cdef int a
        if i + 1 < n:
            self.before_draw(&self.tokens[i + 1])
        out.key = self.tokens[i].key
        self.draw(out, &self.tokens[i])
        self.block.ahead, self.block.n_ahead = out.row + out.n_hot, out.n - out.n_hot
        if entering < n and self.goal.words_predict and self.goal.hidden != CONCAT:
            self.block.ahead[self.block.n_ahead] = self.tokens[entering].row
            self.block.n_ahead += 1
            for a in range(self.n_attributes if self.goal.hidden == SKIP_GRAM else 0):
                value = self.text.values[a][self.tokens[entering].position]
                if inside(value, self.attributes[a].count):
                    self.block.ahead[self.block.n_ahead] = self.attributes[a].data + value * self.attributes[a].size
                    self.block.n_ahead += 1

    cdef inline void step(self, Outputs* out) noexcept nogil:
        if out.n:
            self.block.o, self.block.label, self.block.n = out.row, out.label, out.n
            self.block.t = 1 if self.block.pooled else self.block.m
            self.block.w.value = &self.one if self.block.pooled else self.weight
            self.block.w.dense, self.block.pool.dense = out.n, self.block.m
            self.block.damped = self.unmerged * self.block.alpha > DAMPED_FROM and self.unmerged > FEW_SHARED
            self.goal.step(&self.block)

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
        if self.unmerged == self.most_shared:
            self.step(out)
            self.predictions += self.unmerged
            self.block.m = self.block.n_ahead = self.unmerged = 0
            self.draw(out, token)
        self.unmerged += 1
        if self.block.m and self.block.x[self.block.m - 1] == row:
            self.weight[self.block.m - 1] += 1  # the same sums as a second row, for less work
        else:
            self.add(row, lock)

    cdef inline void offer_row(self, Rows* table, int64_t row, Outputs* out, Token* token) noexcept nogil:
        if inside(row, table.count):
            self.offer(table.data + row * table.size, table.lock[row * table.lock_step], out, token)

    cdef inline void skip_gram(self, int i, int left, int right, Outputs* out) noexcept nogil:
        """Each word of the window, and each of its attributes, predicts the centre."""
        cdef Token* token = &self.tokens[i]
        cdef int j, k, a, width = right - left - 1
        cdef int64_t at
        self.unmerged = 0
        for k in range(left, left + width if self.goal.words_predict else left):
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
            self.step(out)
            self.predictions += self.unmerged

    cdef inline void cbow(self, int i, int left, int right, Outputs* out) noexcept nogil:
        """The mean or sum of the window predicts the centre and its attributes."""
        cdef Token* token = &self.tokens[i]
        cdef int j, k
        for k in range(left, right - 1):
            j = k + (k >= i)
            self.add(self.tokens[j].row, self.tokens[j].lock)
            self.weight[k - left] = self.tokens[j].parts
        if not self.goal.tags_as_attribute:
            self.add_tags(token)
        if not self.block.m:
            return
        # As in gensim, each row of a mean gets the whole error, and each row of a sum its share.
        cdef float share = 1 / total(self.weight, self.block.m)
        cdef float* scaled = self.weight if self.goal.hidden == MEAN else self.block.lock
        for k in range(self.block.m):
            scaled[k] *= share
        self.add_row(&self.shifts, token.label)
        self.block.pooled = not self.contexts.count
        if self.contexts.count:
            self.swap_roles(token)
        if self.block.m:
            self.step(out)
            self.predictions += 1

    cdef void swap_roles(self, Token* token) noexcept nogil:
        """To infer a document that CBOW predicts, make it the input, and tell its context from others."""
        cdef int j, k
        cdef float weight
        cdef float* row
        memset(self.joined, 0, self.block.size * sizeof(float))
        for j in range(self.block.m):
            row, weight = self.block.x[j], self.weight[j]
            for k in range(self.block.size):
                self.joined[k] += weight * row[k]
        self.block.m = 0
        self.add_row(&self.tags, token.sentence)

    cdef void concat(self, int i, Outputs* out) noexcept nogil:
        """The tags and the window, laid end to end, predict the centre."""
        cdef Token* token = &self.tokens[i]
        cdef int j, k, m, size = self.words.size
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
        cdef float one = 1, lock
        cdef float* row
        m = self.block.m
        for j in range(m):
            memcpy(self.joined + j * size, rows[j], size * sizeof(float))
        memset(self.joined_error, 0, m * size * sizeof(float))
        self.block.x, self.block.dx, self.block.lock, self.block.m = &self.joined, &self.joined_error, &one, 1
        self.step(out)
        self.predictions += 1
        self.block.x, self.block.dx, self.block.lock = rows, rows, locks
        for j in range(m):
            row, lock = rows[j], locks[j]
            for k in range(size if lock else 0):
                row[k] += lock * self.joined_error[j * size + k]


include "tiles.pxi"
