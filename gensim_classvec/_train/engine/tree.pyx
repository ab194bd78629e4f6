"""Huffman trees for hierarchical softmax."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t


def huffman(counts, order=None):
    """The arrays (start, node, code) of `Paths` for these word counts. The root is the last node.

    `order` settles ties, by listing the nodes as they merge. Without it they fall as saved class trees need.
    """
    cdef int64_t n = len(counts), i, k, at, leaf = 0, inner = n, child
    if not n:
        return np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.uint8)
    cdef int64_t[::1] rarest = np.argsort(counts, kind="stable").astype(np.int64)
    cdef double[::1] weight = np.concatenate([counts, np.zeros(n - 1)], dtype=np.float64)
    cdef int64_t[::1] parent = np.zeros(2 * n - 1, np.int64), depth = np.zeros(2 * n - 1, np.int64)
    cdef uint8_t[::1] turn = np.zeros(2 * n - 1, np.uint8)
    # Merged nodes appear in rising weight, so two queues do the work of a heap.
    for i in range(n, 2 * n - 1):
        for k in range(2):
            if order is not None:
                child = order[2 * (i - n) + k]
            elif leaf < n and (inner == i or weight[rarest[leaf]] <= weight[inner]):
                child = rarest[leaf]
                leaf += 1
            else:
                child = inner
                inner += 1
            parent[child], turn[child] = i, k
            weight[i] += weight[child]
    for i in range(2 * n - 3, -1, -1):
        depth[i] = depth[parent[i]] + 1
    cdef int64_t[::1] start = np.concatenate([[0], np.cumsum(depth[:n])], dtype=np.int64)
    cdef int32_t[::1] node = np.empty(start[n], np.int32)
    cdef uint8_t[::1] code = np.empty(start[n], np.uint8)
    for i in range(n):
        child = i
        for at in range(start[i + 1] - 1, start[i] - 1, -1):
            node[at], code[at] = parent[child] - n, turn[child]
            child = parent[child]
    return np.asarray(start), np.asarray(node), np.asarray(code)
