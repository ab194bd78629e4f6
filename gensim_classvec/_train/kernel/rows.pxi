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
    const intptr_t* moved  # the bytes from each row to this thread's copy of it, from `first_moved` on; and last a 0
    uint64_t first_moved, n_moved
    float** recent  # the noise of the last STRIDE predictions from it
    uint64_t turn   # how many there have been
    int64_t lo      # and the first row of their class


cdef intptr_t UNMOVED = 0


cdef Rows rows_of(Table table):
    if table is None:
        return Rows(NULL, NULL, NULL, 0, 0, 0, &UNMOVED, 0, 0, NULL, 0, 0)
    cdef const uint32_t* noise = NULL
    if table.noise is not None:
        noise = table.noise.slot
    return Rows(table.data, table.lock, noise, table.count, table.size, table.lock_step, &UNMOVED, 0, 0, NULL, 0, 0)


cdef inline float* row_at(const Rows* table, int64_t row) noexcept nogil:
    """A lookup, not a branch: whether a word is common is a coin toss."""
    cdef uint64_t at = <uint64_t>row - table.first_moved
    return <float*>(<intptr_t>(table.data + row * table.size) + table.moved[min(at, table.n_moved)])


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
    Rows words, outputs, nodes, tags, contexts, pairs, shifts
    Rows* attributes
    int n_attributes
    bint has_classes, apart


cdef Tables* tables_of(Objective objective, Arena arena) except NULL:
    cdef Tables* tables = <Tables*>arena.allocate(1, sizeof(Tables))
    tables.words, tables.outputs = rows_of(objective.words), rows_of(objective.outputs)
    tables.nodes, tables.tags = rows_of(objective.nodes), rows_of(objective.tags)
    tables.contexts, tables.has_classes = rows_of(objective.contexts), objective.classes is not None
    if tables.has_classes:
        tables.pairs, tables.shifts = rows_of(objective.classes.rows), rows_of(objective.classes.shifts)
        tables.apart = objective.classes.apart
    tables.n_attributes = len(objective.attributes)
    tables.attributes = <Rows*>arena.allocate(tables.n_attributes, sizeof(Rows))
    for a in range(tables.n_attributes):
        tables.attributes[a] = rows_of(objective.attributes[a])
    return tables
