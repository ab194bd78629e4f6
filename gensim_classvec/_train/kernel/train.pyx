"""Turns windows of text into blocks for the one update step (block.h).

What is computed follows gensim's word2vec_inner.pyx and doc2vec_inner.pyx. Every random number is a
hash of the seed and a token's position, so the draws do not depend on the number of threads.

A Worker has a Reader, which unpacks tokens; a Sampler, which finds their outputs and noise; and a Window or Tiles,
which make those into blocks.
"""

import numpy as np

cimport cython
from libc.math cimport pow
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free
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
        int size, m, t, n, n_ahead, damped, learn_outputs, want_loss, saturates
        float alpha, limit
        float** x
        float** dx
        float** o
        float** ahead
        float* lock
        float* label
        Band w
        float* pool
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
    void prefetch_to_write(const void* address)


cdef double REPEATS = 0.14  # the share of tokens that repeat at which steps share nothing. In prose it is about 0.01

cdef enum Hidden:
    SKIP_GRAM, MEAN, SUM, CONCAT


def supports(str form):
    """Whether this processor can run that form of the step."""
    return find_step(form.encode(), 16) != NULL


cdef enum:
    MARGIN = 128  # bytes: two cache lines, since processors fetch them in pairs


cdef class Apart:
    """Python lays objects side by side, so one thread's fields would share a cache line with another's.

    A subclass has this margin before its fields, and declares another after them.
    """

    cdef char first_margin[MARGIN]


@cython.final
cdef class Jobs(Apart):
    """Hands out `count` jobs to threads: one atomic addition a job is all that they share."""

    cdef int64_t next
    cdef char between[MARGIN]  # `stopped` is read at every step
    cdef readonly int64_t count
    cdef volatile int stopped
    cdef char margin[MARGIN]

    def __cinit__(self, int64_t count):
        self.count = count

    @property
    def taken(self):
        return min(self.next, self.count)

    def stop(self):
        self.stopped = 1

    def restart(self):
        self.next = 0

    cdef inline int64_t take(self) noexcept nogil:
        cdef int64_t job = take_next(&self.next)
        return job if job < self.count and not self.stopped else -1


include "objective.pxi"
include "rows.pxi"
include "reader.pxi"
include "sampler.pxi"
include "window.pxi"
include "tiles.pxi"
include "copies.pxi"
include "subwords.pxi"


@cython.final
cdef class Worker(Apart):
    """One thread's work on one text: it takes jobs, and trains each a piece at a time."""

    cdef Objective objective
    cdef Text text
    cdef Jobs jobs
    cdef Arena arena
    cdef Reader reader
    cdef Sampler sampler
    cdef Window window
    cdef Tiles tiles
    cdef Composer composer
    cdef Copies copies
    cdef Block* block
    cdef int64_t piece_words
    cdef readonly int64_t trained
    cdef char margin[MARGIN]

    def __cinit__(self, Objective objective not None, Text text not None, Jobs jobs not None):
        if len(text.columns) < len(objective.attributes):
            raise ValueError("the text lacks a column for each attribute")
        self.objective, self.text, self.jobs, self.arena = objective, text, jobs, Arena()
        self.block = <Block*>self.arena.allocate(1, sizeof(Block))
        self.reader = Reader.of(objective, text, tables_of(objective, self.arena), self.arena)
        self.sampler = Sampler.of(self.reader, self.block, self.arena)
        self.window = Window.of(self.reader, self.sampler, jobs, self.arena)
        self.tiles = Tiles.of(self.reader, self.sampler, jobs, self.arena)
        self.piece_words = PIECE
        if objective.subwords is not None:
            # Words that share n-grams do not see each other's changes within a piece, so then pieces are short.
            self.piece_words = 4 * min(objective.most_shared, MAX_SHARED) ** 2
            self.composer = Composer(objective, self.reader, self.piece_words + 2 * self.reader.window + 1)
        self.copies = copies_for(objective, self.reader.tables, self.arena)

    @property
    def loss(self):
        return self.block.loss

    @property
    def predictions(self):
        return self.window.predictions + self.tiles.predictions

    def train(self, uint64_t seed, uint64_t origin, double alpha, double end_alpha, int64_t job_words,
              const int64_t[::1] order=None, int64_t batch_words=1, double start=0, double stop=1, double bend=1):
        """Take jobs of `job_words` tokens until none is left. `origin` is the text's place in the corpus.

        The text is the part of an epoch from `start` to `stop`, and at x the rate has fallen by x ** bend of its way.
        As in gensim, it falls after each batch, so a small corpus trains a whole epoch at its first rate.
        """
        cdef int64_t total = len(self.text.words), job, lo, hi, done, past
        cdef double slope = (stop - start) / max(total, 1), fallen
        if batch_words < 1 or not 0 < job_words < 2**31 or self.jobs.count != (total + job_words - 1) // job_words:
            raise ValueError("the jobs do not cover the text")
        if order is not None and len(order) != self.jobs.count:
            raise ValueError("the order does not match the jobs")
        self.reader.seed = seed + origin * GOLDEN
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
                        fallen = pow(max(start + slope * (done - past), 0), bend)
                        self.span(lo, min(lo + batch_words - past, hi), alpha + (end_alpha - alpha) * fallen)
                        lo, done = lo + batch_words - past, done + batch_words - past
            self.exchange(1LL << 60)  # which makes every copy due

    def each_sentence(self, uint64_t seed, double alpha, double end_alpha, int epochs, double[::1] losses not None):
        """Run each sentence alone, a job each: its draws depend on its own words and the seed only.

        Where the tags learn, this is inference: row s of their table starts afresh for sentence s.
        """
        cdef int64_t s, t, lo, hi, known
        cdef int epoch
        cdef uint64_t key
        cdef Rows* tags = &self.reader.tables.tags
        cdef bint infers = self.objective.tags is not None and self.objective.tags.learns
        if not self.jobs.count == len(losses) == self.text.count or infers and tags.count != self.text.count:
            raise ValueError("each sentence needs a job, a place for its loss and, to infer, a row")
        with nogil:
            while True:
                s = self.jobs.take()
                if s < 0:
                    break
                lo, hi, key, known = self.text.offsets[s], self.text.offsets[s + 1], seed, 0
                for t in range(lo, hi):
                    key = mix(key + GOLDEN + <uint32_t>self.text.words[t])
                    known += inside(self.text.words[t], self.objective.words.count)
                for t in range(tags.size if infers and known else 0):
                    tags.data[s * tags.size + t] = ((mix(key + t * GOLDEN) >> 40) / 16777216.0 - 0.5) / tags.size
                self.block.loss = 0
                for epoch in range(epochs if known else 0):
                    self.reader.seed = mix(key + epoch) - lo * GOLDEN
                    self.span(lo, hi, alpha + (end_alpha - alpha) * epoch / max(epochs - 1, 1))
                losses[s] = self.block.loss

    cdef void span(self, int64_t lo, int64_t hi, double alpha) noexcept nogil:
        """Train tokens lo to hi."""
        cdef int64_t layer, layers, end
        cdef int n
        self.block.alpha = alpha
        self.sampler.forget_noise()
        while lo < hi and not self.jobs.stopped:
            layer, layers, end = 0, 1, min(lo + self.piece_words, hi)
            while layer < layers:  # a sentence with several labels is trained once in each class
                n = self.reader.unpack(lo, end, layer, &layers)
                if self.composer is not None:
                    self.composer.compose(self.reader.tokens, n)
                self.piece(n, lo, end)
                if self.composer is not None:
                    self.composer.scatter()
                layer += 1
            self.exchange(end - lo)
            lo = end

    cdef void exchange(self, int64_t tokens) noexcept nogil:
        if self.copies is not None:
            self.copies.exchange(tokens)

    cdef int shares(self, int n) noexcept nogil:
        """How many of a piece's tokens skip-gram may train at once.

        Where words come straight back, as in runs, walks on a sparse graph or a tiny vocabulary, a block's updates all
        push the same way. So the more tokens repeat one of the two before them, the fewer share a step.
        """
        cdef int i, repeats = 0
        cdef Token* tokens = self.reader.tokens
        for i in range(2, n if self.objective.hidden == SKIP_GRAM and self.reader.window else 0):
            repeats += (tokens[i].target == tokens[i - 1].target) | (tokens[i].target == tokens[i - 2].target)
        return <int>min(max((REPEATS * n / max(repeats, 1e-3)) ** 2, 1), PIECE)

    cdef int reuse(self, int n, int shares) noexcept nogil:
        """How many of a prediction's negatives may be an earlier one's.

        Skip-gram shares its noise within a step, and reuses it only where a step has one input. In PV-DBOW a document
        that met one noise row again and again would be pushed far off, so the piece needs a document for each use.
        """
        cdef int i, negative = self.objective.attribute_negative
        cdef int64_t crowding = 0, uses
        if self.objective.has_pairs:
            return self.objective.reused if shares == 1 else 0
        if self.objective.hidden != SKIP_GRAM:
            return self.objective.reused
        for i in range(n):
            crowding += self.reader.tokens[i].stop - self.reader.tokens[i].first
        uses = max(n * n // max(crowding, 1), 1)  # so many documents of one length would be as crowded
        return min(negative * (uses - 1) // uses, self.objective.reused)

    cdef void piece(self, int n, int64_t lo, int64_t hi) noexcept nogil:
        """Train those of the n unpacked tokens that lie from lo to hi."""
        cdef int first = 0, stop = n, i, shares = self.shares(n)
        cdef int64_t reach
        self.tiles.tile_size = min(shares, self.objective.tile)
        self.window.most_shared = min(shares, self.objective.most_shared, MAX_SHARED)
        self.sampler.reused = self.reuse(n, shares)
        cdef bint tiled = self.tiles.tile_size > 1
        cdef Token* token
        while first < stop and self.reader.tokens[first].position < lo:
            first += 1
        while first < stop and self.reader.tokens[stop - 1].position >= hi:
            stop -= 1
        self.trained += stop - first
        reach = self.objective.window - (below(self.tiles.reaches, mix(self.reader.seed + lo * GOLDEN)) if tiled else 0)
        for i in range(n):
            token = &self.reader.tokens[i]
            if self.objective.shrink and not tiled:
                reach = self.objective.window - below(self.objective.window, token.key)
            token.left, token.right = max(i - reach, token.first), min(i + reach + 1, token.stop)
            self.reader.tokens[i + 1].before = token.before + token.parts
        if tiled:
            self.tiles.train_tiles(first, stop, n)
        else:
            self.window.train_tokens(first, stop, n)
