# Part of train.pyx: the tables as one thread sees them, and its scratch memory.

cdef enum:
    CACHE_LINE = 64  # bytes


cdef inline bint inside(int64_t index, int64_t count) noexcept nogil:
    return <uint64_t>index < <uint64_t>count


cdef struct Rows:  # a Table, as the loops read it
    float* data
    const float* lock
    const uint32_t* noise
    int64_t count, size, lock_step
    # Row r has the slot r & slot_mask. If it owns that slot, this thread has a copy of it, at the slot's place.
    const int32_t* owners
    const uint16_t* places
    int64_t slot_mask
    float* copies
    float** recent  # the noise of the last STRIDE predictions from it
    uint64_t turn   # how many there have been
    int64_t lo      # and the first row of their class


cdef int32_t NOBODY = -1
cdef uint16_t NOWHERE = 0


cdef Rows rows_of(Table table):
    cdef Rows rows = Rows(NULL, NULL, NULL, 0, 0, 0, &NOBODY, &NOWHERE, 0, NULL, NULL, 0, 0)
    if table is not None:
        rows.data, rows.count, rows.size = table.data, table.count, table.size
        rows.lock, rows.lock_step = table.lock, table.lock_step
        if table.noise is not None:
            rows.noise = table.noise.slot
    return rows


cdef inline float* row_at(const Rows* table, int64_t row) noexcept nogil:
    """Arithmetic, not a branch: whether a word is common is a coin toss."""
    cdef int64_t slot = row & table.slot_mask
    cdef uintptr_t shared = <uintptr_t>(table.data + row * table.size)
    cdef uintptr_t copy = <uintptr_t>table.copies + table.places[slot] * PADDED(table.size) * sizeof(float)
    return <float*>(shared + ((copy - shared) & -<uintptr_t>(table.owners[slot] == row)))


cdef inline void add_scaled(float* to, float scale, const float* row, int size) noexcept nogil:
    for k in range(size if scale else 0):
        to[k] += scale * row[k]


@cython.final
cdef class Arena:
    """A thread's scratch memory, which lasts as long as this does."""

    cdef void** last  # each piece starts with the address of the one before

    cdef void* allocate(self, int64_t count, int64_t size) except NULL:
        """Zeroed memory on cache lines of its own."""
        cdef void** memory = <void**>calloc(count * size + 2 * CACHE_LINE + sizeof(void*), 1)
        if memory == NULL:
            raise MemoryError
        memory[0], self.last = self.last, memory
        return <void*>((<uintptr_t>(memory + 1) + CACHE_LINE - 1) & ~(<uintptr_t>CACHE_LINE - 1))

    cdef float** rows(self, int64_t count, int64_t width) except NULL:
        cdef float** rows = <float**>self.allocate(count, sizeof(void*))
        cdef float* data = <float*>self.allocate(count * width, sizeof(float))
        cdef int64_t i
        for i in range(count):
            rows[i] = data + i * width
        return rows

    def __dealloc__(self):
        cdef void** memory
        while self.last != NULL:
            memory, self.last = self.last, <void**>self.last[0]
            free(memory)


cdef struct Tables:  # an objective's, as one thread sees them
    Rows words, outputs, nodes, tags, contexts, pairs, shifts, ngrams
    Rows* attributes
    int n_attributes
    bint has_classes, separate


cdef Tables* tables_of(Objective objective, Arena arena) except NULL:
    cdef Tables* tables = <Tables*>arena.allocate(1, sizeof(Tables))
    tables.words, tables.outputs = rows_of(objective.words), rows_of(objective.outputs)
    tables.nodes, tables.tags = rows_of(objective.nodes), rows_of(objective.tags)
    tables.contexts, tables.has_classes = rows_of(objective.contexts), objective.classes is not None
    if tables.has_classes:
        tables.pairs, tables.shifts = rows_of(objective.classes.rows), rows_of(objective.classes.shifts)
        tables.separate = objective.classes.separate
    tables.ngrams = rows_of(None if objective.subwords is None else objective.subwords.ngrams)
    tables.n_attributes = len(objective.attributes)
    tables.attributes = <Rows*>arena.allocate(tables.n_attributes, sizeof(Rows))
    for a in range(tables.n_attributes):
        tables.attributes[a] = rows_of(objective.attributes[a])
    return tables
