"""The loop that keeps the highest scores of each row."""

from libc.stdint cimport int64_t

cdef enum:
    GROUP = 64  # scores that are looked at together. Most groups hold none that is high enough


def keep_best(const float[:, ::1] scores not None, int64_t first, float[:, ::1] best not None,
              int64_t[:, ::1] places not None):
    """Merge scores, whose columns count from `first`, into each row's `best` and their `places`, which are in order."""
    cdef Py_ssize_t row, group, start, column, at, last = best.shape[1] - 1, width = scores.shape[1]
    cdef float least, score
    cdef int any_higher
    if not scores.shape[0] == best.shape[0] == places.shape[0] or places.shape[1] != last + 1 or last < 0:
        raise ValueError("each row of scores needs a row of the best and of their places")
    with nogil:
        for row in range(scores.shape[0]):
            for group in range((width + GROUP - 1) // GROUP):
                start = group * GROUP
                least, any_higher = best[row, last], 0
                for column in range(start, min(start + GROUP, width)):
                    any_higher |= scores[row, column] > least
                for column in range(start, min(start + GROUP, width) if any_higher else start):
                    score, at = scores[row, column], last
                    if score > best[row, last]:
                        while at and best[row, at - 1] < score:
                            best[row, at], places[row, at] = best[row, at - 1], places[row, at - 1]
                            at -= 1
                        best[row, at], places[row, at] = score, first + column
