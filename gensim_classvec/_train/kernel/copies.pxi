# Part of train.pyx: the rows that every thread writes all the time, which each trains in a copy of its own.
#
# Otherwise their cache lines would pass between the cores at every step. cpu/common_rows.py chooses the rows.

cdef enum:
    COPY_SLOTS = 2048  # of a table: a power of two. Of two common rows with one slot, only the commoner has a copy


cdef struct Copy:
    float* shared
    float* local
    float* old     # `local` as it was at the last exchange
    int64_t period, waited  # tokens
    float dropped  # of a change that the other threads have made too


@cython.final
cdef class Copies(Apart):
    cdef Copy* copies
    cdef Copy** due
    cdef int64_t count, size
    cdef Copies rest  # those of the thread's other tables
    cdef char margin[MARGIN]

    @staticmethod
    cdef Copies of(Rows* rows, Table table, Copies rest, Arena arena):
        """Send `row_at` to copies of the table's common rows."""
        if table is None or not table.learns or not len(table.common):
            return rest
        cdef Copies self = Copies()
        cdef int64_t i, row, slot, width = PADDED(table.size), most = len(table.common)
        cdef int32_t* owners = <int32_t*>arena.allocate(COPY_SLOTS, sizeof(int32_t))
        cdef uint16_t* places = <uint16_t*>arena.allocate(COPY_SLOTS, sizeof(uint16_t))
        cdef float* local = <float*>arena.allocate(most * width, sizeof(float))
        cdef float* old = <float*>arena.allocate(most * width, sizeof(float))
        cdef Copy* copy
        self.size, self.rest = table.size, rest
        self.copies = <Copy*>arena.allocate(most, sizeof(Copy))
        self.due = <Copy**>arena.allocate(most, sizeof(void*))
        with nogil:
            memset(owners, -1, COPY_SLOTS * sizeof(int32_t))
            for i in range(most):
                row = table.common[i]
                slot = row % COPY_SLOTS
                if owners[slot] >= 0:
                    continue
                owners[slot], places[slot] = row, self.count
                copy = self.copies + self.count
                copy.shared, copy.period, copy.dropped = table.data + row * self.size, table.periods[i], table.dropped[i]
                copy.local, copy.old = local + self.count * width, old + self.count * width
                copy.waited = below(copy.period // 2, mix(<uintptr_t>copy))  # so that the threads take turns
                memcpy(copy.local, copy.shared, self.size * sizeof(float))
                memcpy(copy.old, copy.local, self.size * sizeof(float))
                self.count += 1
        rows.owners, rows.places, rows.slot_mask, rows.copies = owners, places, COPY_SLOTS - 1, local
        return self

    cdef void exchange(self, int64_t tokens) noexcept nogil:
        """After so many more tokens: add each change that is due, less the part that the other threads have made."""
        cdef int64_t i, k, n_due = 0, size = self.size
        cdef float done
        cdef float* shared
        cdef float* local
        cdef float* old
        for i in range(self.count):
            self.copies[i].waited += tokens
            self.due[n_due] = self.copies + i
            n_due += self.copies[i].waited >= self.copies[i].period
        for i in range(-2, n_due):
            for k in range(0, size + 15 if i + 2 < n_due else 0, 16):
                prefetch_to_write(self.due[i + 2].shared + min(k, size - 1))
                prefetch_to_write(self.due[i + 2].old + min(k, size - 1))
            if i < 0:
                continue
            shared, local, old = self.due[i].shared, self.due[i].local, self.due[i].old
            self.due[i].waited = 0
            done = self.due[i].dropped * overlap(local, shared, old, size)
            for k in range(size):
                shared[k] = local[k] = old[k] = shared[k] + (local[k] - old[k]) - done * (shared[k] - old[k])
        if self.rest is not None:
            self.rest.exchange(tokens)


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


cdef Copies copies_for(Objective objective, Tables* tables, Arena arena):
    """Of all one thread's tables. None if it needs none."""
    cdef Copies copies = Copies.of(&tables.words, objective.words, None, arena)
    copies = Copies.of(&tables.outputs, objective.outputs, copies, arena)
    copies = Copies.of(&tables.nodes, objective.nodes, copies, arena)
    copies = Copies.of(&tables.tags, objective.tags, copies, arena)
    if objective.classes is not None:
        copies = Copies.of(&tables.pairs, objective.classes.rows, copies, arena)
    if objective.subwords is not None:
        copies = Copies.of(&tables.ngrams, objective.subwords.ngrams, copies, arena)
    for a in range(tables.n_attributes):
        copies = Copies.of(&tables.attributes[a], objective.attributes[a], copies, arena)
    return copies
