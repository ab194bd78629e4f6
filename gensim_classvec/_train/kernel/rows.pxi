# Part of train.pyx: the tables as one thread sees them, and its scratch memory.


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


cdef class Workspace:
    cdef Objective goal
    cdef Text text
    cdef Jobs jobs
    cdef Rows words, outputs, nodes, tags, contexts, pairs, shifts
    cdef Rows* attributes
    cdef int n_attributes
    cdef bint has_classes, apart
    cdef list memory

    def __cinit__(self, Objective goal not None, Text text not None, Jobs jobs not None, *_):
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
