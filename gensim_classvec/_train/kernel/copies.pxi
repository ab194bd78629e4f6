# Part of train.pyx: the rows that every thread writes all the time, which each trains in a copy of its own.
#
# Otherwise their cache lines would pass between the cores at every step.


@cython.final
cdef class Copies:
    cdef float[:, ::1] shared
    cdef float[:, :, ::1] own  # each row's copy, and that as it was at the last exchange
    cdef const int64_t[::1] chosen
    cdef intptr_t[::1] moved
    cdef float share  # of a copy's change that its row gets

    @staticmethod
    cdef Copies of(Rows* table, const int64_t[::1] chosen, float share):
        """Send `row_at` to copies of these rows, which are few, in order, and near one another."""
        if not len(chosen):
            return None
        cdef Copies self = Copies()
        cdef int64_t i
        self.shared, self.chosen, self.share = <float[:table.count, :table.size]>table.data, chosen, share
        self.own = np.asarray(self.shared)[np.asarray(chosen), None].repeat(2, axis=1)
        self.moved = np.zeros(chosen[len(chosen) - 1] - chosen[0] + 2, np.intp)
        for i in range(len(chosen)):
            self.moved[chosen[i] - chosen[0]] = <intptr_t>&self.own[i, 0, 0] - <intptr_t>&self.shared[chosen[i], 0]
        table.moved, table.first_moved, table.n_moved = &self.moved[0], chosen[0], len(self.moved) - 1
        return self

    cdef void exchange(self) noexcept nogil:
        cdef int64_t i, k, size = self.shared.shape[1]
        cdef float share = self.share
        cdef float* shared
        cdef float* own
        for i in range(self.chosen.shape[0]):
            shared, own = &self.shared[self.chosen[i], 0], &self.own[i, 0, 0]
            for k in range(size):
                shared[k] = own[k] = own[size + k] = shared[k] + share * (own[k] - own[size + k])


cdef inline void exchange(Copies copies) noexcept nogil:
    if copies is not None:
        copies.exchange()


cdef common_rows(Objective goal, Text text, int64_t tokens):
    """Those of the first words that this text trains several times in so many tokens."""
    count, sample = min(goal.words.count // 16, COMMON_WORDS), np.asarray(text.words)[::len(text.words) // 2**16 + 1]
    share = np.bincount(sample[(sample >= 0) & (sample < count)], minlength=count) / max(len(sample), 1)
    if goal.keep is not None:
        share *= np.asarray(goal.keep)[:count] / 2**32
    return np.flatnonzero((share * tokens >= COMMON_USES) & (share <= COMMONEST)).astype(np.int64)
