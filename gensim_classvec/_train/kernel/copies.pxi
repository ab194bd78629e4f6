# Part of train.pyx: the rows that every thread writes all the time, which each trains in a copy of its own.
#
# Otherwise their cache lines would pass between the cores at every step.

cdef enum:
    BETWEEN = 8192      # tokens between a thread's exchanges, if there are two threads. More exchange much sooner
    COMMON_WORDS = 512  # at most so many words have copies
    COMMON_USES = 4     # of a word between two exchanges; with fewer, a copy saves nothing
    TOP_NODES = 128     # of a tree


@cython.final
cdef class Copies:
    cdef float[:, ::1] shared
    cdef float** local  # each row's copy, on whole cache lines
    cdef float** old  # and that as it was at the last exchange
    cdef const int64_t[::1] chosen
    cdef intptr_t[::1] moved
    cdef float dropped  # of a change that the other threads have made too
    cdef Copies rest    # those of the thread's other tables

    @staticmethod
    cdef Copies of(Rows* table, const int64_t[::1] chosen, float dropped, Copies rest, Arena arena):
        """Send `row_at` to copies of these rows, which are few, in order, and near one another."""
        if not len(chosen):
            return rest
        cdef Copies self = Copies()
        cdef int64_t i
        self.shared, self.chosen = <float[:table.count, :table.size]>table.data, chosen
        self.dropped, self.rest = dropped, rest
        self.local = arena.rows(len(chosen), PADDED(table.size))
        self.old = arena.rows(len(chosen), PADDED(table.size))
        self.moved = np.zeros(chosen[len(chosen) - 1] - chosen[0] + 2, np.intp)
        for i in range(len(chosen)):
            memcpy(self.local[i], &self.shared[chosen[i], 0], table.size * sizeof(float))
            memcpy(self.old[i], self.local[i], table.size * sizeof(float))
            self.moved[chosen[i] - chosen[0]] = <intptr_t>self.local[i] - <intptr_t>&self.shared[chosen[i], 0]
        table.moved, table.first_moved, table.n_moved = &self.moved[0], chosen[0], len(self.moved) - 1
        return self

    cdef void exchange(self) noexcept nogil:
        """Add each copy's change to its row, less the part of it that the other threads have made meanwhile."""
        cdef int64_t i, k, size = self.shared.shape[1]
        cdef float done
        cdef float* shared
        cdef float* local
        cdef float* old
        for i in range(self.chosen.shape[0]):
            shared, local, old = &self.shared[self.chosen[i], 0], self.local[i], self.old[i]
            for k in range(0, size if i + 2 < self.chosen.shape[0] else 0, 16):
                prefetch_to_write(&self.shared[self.chosen[i + 2], k])
            done = self.dropped * overlap(local, shared, old, size)
            for k in range(size):
                shared[k] = local[k] = old[k] = shared[k] + (local[k] - old[k]) - done * (shared[k] - old[k])
        if self.rest is not None:
            self.rest.exchange()


cdef inline float overlap(const float* local, const float* shared, const float* old, int64_t size) noexcept nogil:
    """The share of the others' change, shared - old, that is also in this thread's."""
    cdef float both[8]  # sums by lane, which a compiler can keep in vectors
    cdef float theirs[8]
    cdef int64_t at, k
    for k in range(8):
        both[k] = theirs[k] = 0
    for at in range(size // 8):
        for k in range(8):
            both[k] += (local[k] - old[k]) * (shared[k] - old[k])
            theirs[k] += (shared[k] - old[k]) * (shared[k] - old[k])
        local, shared, old = local + 8, shared + 8, old + 8
    for k in range(size % 8):
        both[k] += (local[k] - old[k]) * (shared[k] - old[k])
        theirs[k] += (shared[k] - old[k]) * (shared[k] - old[k])
    return min(max(total(both, 8), 0) / max(total(theirs, 8), 1e-30), 1)


cdef common_rows(Objective objective, Text text, int64_t between):
    """Those of the first words that this text trains several times between two exchanges."""
    count = min(objective.words.count // 16, COMMON_WORDS)
    sample = np.asarray(text.words)[::len(text.words) // 2**16 + 1]
    share = np.bincount(sample[(sample >= 0) & (sample < count)], minlength=count) / max(len(sample), 1)
    if objective.keep is not None:
        share *= np.asarray(objective.keep)[:count] / 2**32
    return np.flatnonzero(share * between >= COMMON_USES).astype(np.int64)


cdef Copies copies_for(Objective objective, Text text, Tables* tables, int threads, int64_t between, Arena arena):
    """Of one thread's commonest words, and of the top of the tree. None if it needs none."""
    cdef Copies copies = None
    if threads <= 1 or tables.apart or not objective.copies:
        return copies
    # What all the threads learn moves a word twice: it is still far from its place after one turn. A node is not.
    common, dropped = common_rows(objective, text, between), 1 - 1.0 / (threads - 1)
    if objective.words.learns and objective.words_predict and objective.subwords is None:
        copies = Copies.of(&tables.words, common, dropped, copies, arena)
    if objective.learn_outputs and tables.outputs.count:
        copies = Copies.of(&tables.outputs, common, dropped, copies, arena)
    if objective.learn_outputs:
        first = tables.nodes.count - min(tables.nodes.count // 32, TOP_NODES)
        top = np.arange(first, tables.nodes.count, dtype=np.int64)
        copies = Copies.of(&tables.nodes, top, 1, copies, arena)
    return copies
