# Part of train.pyx: negative sampling a tile of neighbouring tokens at a time.
#
# The tile's tokens share K noise rows, each of which weighs negative / K for every prediction. Those are the block's
# dense outputs, and the rows that are truly predicted are its band.


cdef inline int tile_end(Worker w, int first, int stop) noexcept nogil:
    """A tile may span sentences, but not classes that have their own shift or noise."""
    cdef int i = min(first + 1, stop)
    stop = min(first + w.goal.tile, stop)
    if not (w.shifts.count or w.apart):
        return stop
    while i < stop and w.tokens[i].label == w.tokens[first].label:
        i += 1
    return i


cdef void draw_tile(Worker w, Outputs* out, int first, int stop, int n) noexcept nogil:
    """Draw a tile's noise, and list it for prefetching with the other rows that the tile before did not touch."""
    cdef int64_t lo, count = w.noise_rows(&w.tokens[first], &lo), value
    cdef int i, a, at
    cdef bint pools = w.block.pooled
    out.n, out.key = 0, w.tokens[first].key
    w.add_noise(out, NULL, &w.outputs, lo, count, w.goal.tile_noise)
    for a in range(w.n_attributes if pools else 0):
        w.add_noise(out, NULL, &w.attributes[a], 0, w.attributes[a].count, w.goal.tile_noise)
    at = out.n
    if stop < n:
        w.before_draw(&w.tokens[stop])
    for i in range(first, stop):
        out.row[at] = w.tokens[min(i + w.window * pools, n - 1)].row
        out.row[at + 1] = row_at(&w.outputs, w.tokens[min(i + w.window * (not pools), n - 1)].target)
        at += 2
        for a in range(w.n_attributes):
            value = w.text.values[a][w.tokens[i].position]
            if inside(value, w.attributes[a].count):
                out.row[at] = w.attributes[a].data + value * w.attributes[a].size
                at += 1
    w.block.ahead, w.block.n_ahead = out.row, at


cdef void train_tiles(Worker w, int first, int stop, int n) noexcept nogil:
    """Train the tokens from first to stop, of the n that are unpacked."""
    cdef int end = tile_end(w, first, stop), following, turn = 0, left, right, i
    cdef Outputs* out
    if first < stop:
        draw_tile(w, &w.ring[turn], first, end, n)
    while first < stop and not w.jobs.stopped:
        out, turn, following = &w.ring[turn], 1 - turn, tile_end(w, end, stop)
        w.block.m = w.block.t = w.block.n_ahead = 0
        if end < stop:
            draw_tile(w, &w.ring[turn], end, following, n)
        left, right = first, end
        for i in range(first, end):
            left, right = min(left, w.tokens[i].left), max(right, w.tokens[i].right)
        w.block.o, w.block.label, w.block.w.dense = out.row, out.label, out.n
        if w.block.pooled:
            pool_tile(w, out, first, end, left, right)
        else:
            skip_tile(w, out, first, end, left, right)
        w.block.n = out.n
        if w.block.t:
            spare_targets(&w.block, <float>w.goal.negative / w.goal.tile_noise)
            w.goal.step(&w.block)
        first, end = end, following


cdef inline void fill(float* values, int lo, int hi, float value) noexcept nogil:
    cdef int k
    for k in range(lo, hi):
        values[k] = value


cdef inline float* next_row(Band* band, int i, int lo, int hi) noexcept nogil:
    band.lo[i], band.hi[i] = lo, hi
    return <float*>memset(band.value + i * band.stride, 0, band.stride * sizeof(float))


cdef inline void add_target(Outputs* out, float* row) noexcept nogil:
    out.row[out.n], out.label[out.n] = row, 1
    out.n += 1


cdef inline void spare_targets(Block* b, float each) noexcept nogil:
    """As in gensim, a row is not noise for a prediction of itself."""
    cdef uint64_t seen[8]  # a Bloom filter of the targets
    cdef uint64_t bit
    cdef int i, j, k
    memset(seen, 0, sizeof(seen))
    for j in range(b.w.dense, b.n):
        bit = <uintptr_t>b.o[j] * GOLDEN >> 55
        seen[bit >> 6] |= 1ULL << (bit & 63)
    for k in range(b.w.dense):
        bit = <uintptr_t>b.o[k] * GOLDEN >> 55
        for j in range(b.w.dense, b.n if seen[bit >> 6] >> (bit & 63) & 1 else 0):
            for i in range(b.t if b.o[j] == b.o[k] else 0):
                b.w.value[i * b.w.stride + k] -= each * b.w.value[i * b.w.stride + j]


cdef inline float pairs_of(Worker w, int i) noexcept nogil:
    """The weight of a token's window."""
    return w.nearer[i - w.tokens[i].left] + w.nearer[w.tokens[i].right - 1 - i]


cdef inline float* skip_input(Worker w, float* row, float lock, int lo, int hi, float pairs) noexcept nogil:
    """Add an input that makes so many predictions among the outputs lo to hi, and return its weights."""
    cdef float* weights = next_row(&w.block.w, w.block.m, lo, hi)
    fill(weights, 0, w.block.w.dense, pairs * w.goal.negative / w.goal.tile_noise)
    w.block.x[w.block.m], w.block.lock[w.block.m] = row, lock
    w.block.t = w.block.m = w.block.m + 1
    w.predictions += pairs
    return weights


cdef void skip_tile(Worker w, Outputs* out, int first, int stop, int left, int right) noexcept nogil:
    """Each token, and each of its attributes, predicts its window."""
    cdef int i, a, column = out.n - left, lo, hi  # token i is output column + i
    cdef float pairs
    cdef int64_t row
    cdef Token* token
    cdef Rows* table
    cdef float* weights
    for i in range(left, right):
        add_target(out, row_at(&w.outputs, w.tokens[i].target))
    for i in range(first, stop):
        token = &w.tokens[i]
        lo, hi = column + token.left, column + token.right
        pairs = pairs_of(w, i)
        for a in range(-1, w.n_attributes if hi - lo > 1 else -1):
            if a < 0:
                weights = skip_input(w, token.row, token.lock, lo, hi, pairs)
            else:
                table, row = &w.attributes[a], w.text.values[a][token.position]
                if not inside(row, table.count):
                    continue
                weights = skip_input(w, table.data + row * table.size, table.lock[row * table.lock_step], lo, hi, pairs)
            memcpy(weights + lo, w.nearness + token.left - i, (hi - lo) * sizeof(float))


cdef void pool_tile(Worker w, Outputs* out, int first, int stop, int left, int right) noexcept nogil:
    """The mean or sum of each token's window predicts the token and its attributes."""
    cdef Block* b = &w.block
    cdef int i, a, k, column, noise = w.goal.tile_noise
    cdef int64_t row
    cdef float count, each = <float>w.goal.negative / noise, forward, back
    cdef Token* token = &w.tokens[first]
    cdef float* pool
    cdef float* share
    cdef float* weights
    w.add_row(&w.shifts, token.label)
    b.pool.dense, column = b.m, b.m - left  # token i is input column + i
    for i in range(left, right):
        w.add(w.tokens[i].row, w.tokens[i].lock)
    b.pool.stride = PADDED(b.m)
    for i in range(first, stop):
        token = &w.tokens[i]
        count = -token.parts
        for k in range(token.left, token.right):
            count += w.tokens[k].parts
        if not count:
            continue
        # As in gensim, each row of a mean gets the whole error, and each row of a sum its share.
        forward, back = 1 / count if w.goal.hidden == MEAN else 1, 1 if w.goal.hidden == MEAN else 1 / count
        pool = next_row(&b.pool, b.t, column + token.left, column + token.right)
        share = <float*>memset(b.share + b.t * b.pool.stride, 0, b.pool.stride * sizeof(float))
        fill(pool, 0, b.pool.dense, 1)
        for k in range(token.left, token.right):
            pool[column + k], share[column + k] = forward * w.tokens[k].parts, back
        pool[column + i] = share[column + i] = 0

        weights = next_row(&b.w, b.t, out.n, out.n)
        fill(weights, 0, noise, each)
        add_target(out, row_at(&w.outputs, token.target))
        for a in range(w.n_attributes):
            row = w.text.values[a][token.position]
            if inside(row, w.attributes[a].count):
                fill(weights, (a + 1) * noise, (a + 2) * noise, each)
                add_target(out, w.attributes[a].data + row * w.attributes[a].size)
        fill(weights, b.w.lo[b.t], out.n, 1)
        b.w.hi[b.t] = out.n
        b.t += 1
    w.predictions += b.t
