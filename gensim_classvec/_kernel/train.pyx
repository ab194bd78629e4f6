"""Turns windows of text into blocks for the one update step (block.h).

What is computed follows gensim's word2vec_inner.pyx and doc2vec_inner.pyx. Every random number is a
hash of the seed and the token's position, so a result does not depend on how the text is cut into jobs.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy, memset

from .arrays cimport Classes, Noise, Paths, Table, Text
from .random cimport GOLDEN, below, mix


cdef extern from "block.h" nogil:
    ctypedef struct Block:
        int size, m, n, n_ahead, pooled, learn_outputs, want_loss
        float alpha
        float** x
        float** dx
        float** o
        float** ahead
        float* weight
        float* lock
        float* label
        float** h
        float* g
        double loss
        float** o_copy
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
    MAX_SHARED = 16  # inputs to a skip-gram block: their updates add up, so more could overshoot
    TOP_NODES = 32   # of a large tree, which each thread trains in a copy of its own
    COLD_NODES = 6   # at the end of a path; those above them are in the cache, and are not prefetched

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


cdef Rows rows_of(Table table):
    if table is None:
        return Rows(NULL, NULL, NULL, 0, 0, 0)
    cdef const uint32_t* noise = NULL
    if table.noise is not None:
        noise = table.noise.slot
    return Rows(table.data, table.lock, noise, table.count, table.size, table.lock_step)


cdef struct Token:  # a word that survived subsampling
    float* row
    float lock
    int32_t target  # its row in the output layer
    int32_t label   # its sentence's class, or -1
    int32_t first, stop  # its sentence's extent among the tokens
    int64_t position, sentence
    uint64_t key


cdef struct Outputs:
    float** row
    float* label
    int n, n_hot
    uint64_t key  # where the token's random numbers have got to


@cython.final
cdef class Objective:
    """Which rows predict which. docs/engine.md has the equations."""

    cdef Step step
    cdef Hidden hidden
    cdef Table words, outputs, nodes, tags, contexts
    cdef Paths paths
    cdef Classes classes
    cdef tuple attributes
    cdef const uint32_t[::1] keep
    cdef int64_t window, negative, attribute_negative, targets, size, null_word, tag_count
    cdef bint shrink, shared, words_predict, tags_as_attribute, learn_outputs, want_loss

    def __cinit__(self, *, str form, str hidden, Table words not None, int window, bint shrink=True, keep=None,
                  Table outputs=None, int negative=0, Table nodes=None, Paths paths=None, bint shared=True,
                  attributes=(), Table tags=None, bint tags_as_attribute=False, bint words_predict=True,
                  int null_word=0, Table contexts=None, Classes classes=None, bint want_loss=False):
        self.hidden = <Hidden><int>("skip-gram", "mean", "sum", "concat").index(hidden)
        self.words, self.outputs, self.nodes, self.paths, self.tags = words, outputs, nodes, paths, tags
        self.window, self.shrink, self.negative, self.shared = window, shrink, negative, shared
        self.attributes, self.contexts, self.classes = tuple(attributes), contexts, classes
        self.tags_as_attribute, self.words_predict, self.null_word = tags_as_attribute, words_predict, null_word
        self.attribute_negative, self.want_loss = negative or 5, want_loss
        self.targets = classes.rows.count if classes is not None and classes.apart else words.count
        self.keep = keep
        layer = [table for table in (outputs, nodes) if table is not None]
        if not layer or window < 0 or not 0 <= negative < 2**16:
            raise ValueError("an objective needs an output layer, a window and a sound number of negatives")
        self.size, self.learn_outputs = (<Table>layer[0]).size, (<Table>layer[0]).learns
        self.tag_count = self.size // words.size - 2 * self.window
        self.check(layer)
        self.step = find_step(form.encode(), self.size)
        if self.step == NULL:
            raise ValueError(f"this processor cannot run the {form!r} form")

    cdef check(self, list layer):
        cdef Table table
        inputs = [self.words]
        predicted = [self.outputs] if self.outputs is not None else []
        (inputs if self.hidden == SKIP_GRAM else predicted).extend(self.attributes)
        if self.tags is not None:
            is_output = self.tags_as_attribute and self.hidden != SKIP_GRAM and self.contexts is None
            (predicted if is_output else inputs).append(self.tags)
        if self.contexts is not None:
            predicted.append(self.contexts)
        if self.classes is not None:
            inputs.append(self.classes.rows)
        for table in inputs:
            if table is None or table.size != self.words.size:
                raise ValueError("input tables must be equally wide")
        for table in layer + predicted:
            if table is None or table.size != self.size or table.learns != self.learn_outputs:
                raise ValueError("output tables must be equally wide, and learn together")
        for table in predicted:
            groups = [0, table.count]
            if table is self.outputs and self.classes is not None and self.classes.apart:
                groups = self.classes.start
            if table.noise is None or not np.array_equal(table.noise.starts, groups):
                raise ValueError("a table that is predicted needs its noise distribution")
        if self.hidden != CONCAT:
            fits = self.size == self.words.size
        else:
            fits = (self.size % self.words.size == 0 and self.tag_count >= 0 and self.contexts is None
                    and inside(self.null_word, self.words.count) and not self.tags_as_attribute)
        if not fits:
            raise ValueError("the output layer's width does not fit the inputs")
        if self.classes is not None and self.tags is not None:
            raise ValueError("a sentence's tags are either classes or documents")
        if (self.keep is not None and len(self.keep) != self.targets
                or self.outputs is not None and self.outputs.count != self.targets
                or (self.paths is None) != (self.nodes is None)
                or self.paths is not None and (self.paths.count != self.targets or self.paths.nodes > self.nodes.count)):
            raise ValueError("the output layer does not match the vocabulary")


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
    cdef list memory
    cdef Block block
    cdef Outputs ring[RING]
    cdef Token* tokens
    cdef Rows words, outputs, nodes, tags, contexts, pairs, shifts
    cdef Rows* attributes
    cdef const uint32_t* keep
    cdef float* joined
    cdef float* joined_error
    cdef float* top  # the copy of the tree's top, and after it that copy as it was at the last exchange
    cdef int64_t first_top
    cdef int n_attributes, unmerged, threads
    cdef int64_t window
    cdef bint has_classes, apart
    cdef uint64_t seed
    cdef readonly int64_t trained
    cdef readonly double predictions

    def __cinit__(self, Objective goal not None, Text text not None, Jobs jobs not None, int threads=1):
        self.goal, self.text, self.jobs, self.threads, self.memory = goal, text, jobs, threads, []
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
        cdef int64_t m = max(MAX_SHARED, 2 * self.window + text.most_tags + 1)
        cdef int64_t n = (1 + goal.attribute_negative) * (1 + self.n_attributes + goal.tags_as_attribute * text.most_tags)
        n += 0 if goal.paths is None else goal.paths.longest
        if goal.hidden == CONCAT:
            m = max(m, goal.size // goal.words.size)
        if max(m, n) > 2**26:
            raise ValueError("the window or the number of tags is too large")
        self.tokens = <Token*>self.allocate(PIECE + 2 * self.window + 1, sizeof(Token))
        for i in range(RING):
            self.ring[i].row = <float**>self.allocate(n + 1 + self.n_attributes, sizeof(void*))
            self.ring[i].label = <float*>self.allocate(SCORES(n), sizeof(float))
        self.joined = <float*>self.allocate(2 * width, sizeof(float))
        self.joined_error = self.joined + width
        self.block.x = self.block.dx = <float**>self.allocate(m, sizeof(void*))
        self.block.weight = <float*>self.allocate(m, sizeof(float))
        self.block.lock = <float*>self.allocate(m, sizeof(float))
        self.block.g = <float*>self.allocate(MAX_SHARED * SCORES(n), sizeof(float))
        self.block.h = self.scratch_rows(MAX_SHARED, width)
        self.block.o_copy = self.scratch_rows(n if goal.hidden == SKIP_GRAM else 0, width)
        self.first_top = self.nodes.count
        if threads > 1 and goal.learn_outputs and not self.apart and self.nodes.count > TOP_NODES * TOP_NODES:
            self.first_top -= TOP_NODES
            self.top = <float*>self.allocate(2 * TOP_NODES * goal.size, sizeof(float))
            self.exchange()
        self.block.size, self.block.learn_outputs, self.block.want_loss = goal.size, goal.learn_outputs, goal.want_loss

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

    @property
    def loss(self):
        return self.block.loss

    def train(self, uint64_t seed, uint64_t origin, double alpha, double end_alpha, int64_t job_words,
              const int64_t[::1] order=None):
        """Take jobs of `job_words` tokens until none is left. `origin` is the text's place in the corpus."""
        cdef int64_t total = len(self.text.words), job, lo, done
        cdef double slope = (end_alpha - alpha) / max(total, 1)
        if not 0 < job_words < 2**31 or self.jobs.count != (total + job_words - 1) // job_words:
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
                    lo = job * job_words
                    self.span(lo, min(lo + job_words, total), alpha + slope * (done - lo), slope)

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
                    self.span(lo, hi, alpha + (end_alpha - alpha) * epoch / max(epochs - 1, 1), 0)
                losses[s] = self.block.loss

    cdef void span(self, int64_t lo, int64_t hi, double alpha, double slope) noexcept nogil:
        """Train tokens lo to hi, each at the rate alpha + slope * position."""
        cdef int64_t layer, layers
        while lo < hi and not self.jobs.stopped:
            layer, layers = 0, 1
            while layer < layers:  # a sentence with several labels is trained once in each class
                self.piece(self.unpack(lo, min(lo + PIECE, hi), layer, &layers), lo, min(lo + PIECE, hi), alpha, slope)
                layer += 1
            self.exchange()
            lo += PIECE

    cdef void exchange(self) noexcept nogil:
        """Every word's path starts at the root, so threads would fight over its cache lines at each step.

        Their changes to the top nodes are averaged: each nearly reaches the optimum, so a sum would overshoot.
        """
        cdef int64_t k, n = (self.nodes.count - self.first_top) * self.nodes.size
        cdef float* shared = self.nodes.data + self.first_top * self.nodes.size
        cdef float* own = self.top
        cdef float share = 1.0 / max(self.threads, 1)
        for k in range(n):
            shared[k] += share * (own[k] - own[n + k])
            own[k] = own[n + k] = shared[k]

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
                    token.row, token.lock = table.data + row * table.size, table.lock[row * table.lock_step]
                    token.label, token.sentence, token.first, token.stop = label, s, first, n
            s += 1
        return n

    # From tokens to output rows.

    cdef inline void contrast(self, Outputs* out, float* row, Rows* table, int64_t lo, int64_t count,
                              int negative) noexcept nogil:
        """Add `row` as a target, and noise from `count` rows of the table that start at lo."""
        cdef uint64_t r, key = out.key
        cdef int64_t slot, size = table.size
        cdef int n = out.n + 1, _
        cdef const uint32_t* noise = table.noise
        cdef float* data = table.data
        cdef float* drawn
        cdef float** rows = out.row
        cdef float* labels = out.label
        rows[n - 1], labels[n - 1] = row, 1
        for _ in range(negative):
            key += GOLDEN
            r = mix(key)
            slot = lo + below(count, r)
            # Arithmetic, not a branch: the choice is a coin toss.
            slot += (noise[2 * slot + 1] - slot) & -<int64_t>(<uint32_t>r >= noise[2 * slot])
            drawn = data + slot * size
            rows[n], labels[n] = drawn, 0
            n += drawn != row
        out.n, out.key = n, key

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
            for k in range(1, 1 + self.goal.negative):
                prefetch_to_read(self.outputs.noise + 2 * (lo + below(count, mix(token.key + k * GOLDEN))))

    cdef void draw(self, Outputs* out, Token* token) noexcept nogil:
        """The rows that the context of this token predicts."""
        cdef int64_t at, node, lo, count, target = token.target
        cdef int a, n = 0
        out.n = out.n_hot = 0
        if self.contexts.count:
            self.contrast(out, self.joined, &self.contexts, 0, self.contexts.count, self.goal.attribute_negative)
            return
        if self.nodes.data:
            for at in range(self.goal.paths.start[target], self.goal.paths.start[target + 1]):
                node = self.goal.paths.node[at]
                out.row[n] = (self.nodes.data + node * self.nodes.size if node < self.first_top
                              else self.top + (node - self.first_top) * self.nodes.size)
                out.label[n] = 1 - self.goal.paths.code[at]
                n += 1
            out.n, out.n_hot = n, max(n - COLD_NODES, 0)
        if self.outputs.data:
            count = self.noise_rows(token, &lo)
            self.contrast(out, self.outputs.data + target * self.outputs.size, &self.outputs, lo, count,
                          self.goal.negative)
        if self.goal.hidden != SKIP_GRAM:
            for a in range(self.n_attributes):
                self.predict(out, &self.attributes[a], self.text.values[a][token.position])
            if self.goal.tags_as_attribute:
                for at in range(self.text.tag_offsets[token.sentence], self.text.tag_offsets[token.sentence + 1]):
                    self.predict(out, &self.tags, self.text.tags[at])

    # From tokens to input rows, and the step.

    cdef void piece(self, int n, int64_t lo, int64_t hi, double alpha, double slope) noexcept nogil:
        cdef int first = 0, stop = n, i, left, right
        cdef int64_t reach
        cdef Token* token
        cdef Outputs* out
        while first < stop and self.tokens[first].position < lo:
            first += 1
        while first < stop and self.tokens[stop - 1].position >= hi:
            stop -= 1
        self.trained += stop - first
        for i in range(first - AHEAD, stop):
            self.block.n_ahead = 0
            if i + AHEAD < stop:
                self.look_ahead(i + AHEAD, n)
            if i < first:
                continue
            if self.jobs.stopped:
                return
            token, out, reach = &self.tokens[i], &self.ring[i % RING], self.goal.window
            if self.goal.shrink:
                reach -= below(reach, token.key)
            left, right = max(i - reach, token.first), min(i + reach + 1, token.stop)
            self.block.alpha, self.block.m = alpha + slope * token.position, 0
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
            self.goal.step(&self.block)

    cdef inline void add(self, float* row, float lock) noexcept nogil:
        cdef int m = self.block.m
        self.block.x[m], self.block.lock[m], self.block.weight[m], self.block.m = row, lock, 1, m + 1

    cdef inline void add_row(self, Rows* table, int64_t row) noexcept nogil:
        if inside(row, table.count):
            self.add(table.data + row * table.size, table.lock[row * table.lock_step])

    cdef inline void add_tags(self, Token* token) noexcept nogil:
        cdef int64_t at
        if self.tags.count:
            for at in range(self.text.tag_offsets[token.sentence], self.text.tag_offsets[token.sentence + 1]):
                self.add_row(&self.tags, self.text.tags[at])

    cdef inline void offer(self, float* row, float lock, Outputs* out, Token* token) noexcept nogil:
        """Add a skip-gram input. A full block is trained first, and the next gets new negatives."""
        if self.unmerged == (MAX_SHARED if self.goal.shared else 1):
            self.step(out)
            self.predictions += self.unmerged
            self.block.m = self.block.n_ahead = self.unmerged = 0
            self.draw(out, token)
        self.unmerged += 1
        if self.block.m and self.block.x[self.block.m - 1] == row:
            self.block.weight[self.block.m - 1] += 1  # the same sums as a second row, for less work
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
        if not self.goal.tags_as_attribute:
            self.add_tags(token)
        if not self.block.m:
            return
        # As in gensim, each row of a mean gets the whole error, and each row of a sum its share.
        cdef float share = 1.0 / self.block.m
        cdef float* scaled = self.block.weight if self.goal.hidden == MEAN else self.block.lock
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
            row, weight = self.block.x[j], self.block.weight[j]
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
