"""The one update step on a GPU. docs/gpu-method.md explains it.

A step takes a tile of neighbouring tokens. Its input lanes hold the rows that predict, and its output lanes the rows
that are predicted and then some noise. All their scores are one matrix product, and so is each side's change.
"""

import triton
import triton.language as tl

Tensor = tl.tensor


@triton.jit
def gather(weights: Tensor, rows: Tensor, columns: Tensor, WIDTH: tl.constexpr) -> Tensor:
    """Row -1 is zeros. The loads skip the L1 cache, which does not see what other multiprocessors write."""
    inside = (rows >= 0)[:, None] & (columns < WIDTH)[None, :]
    return tl.load(weights + rows.to(tl.int64)[:, None] * WIDTH + columns[None, :], inside, 0.0, cache_modifier=".cg")


@triton.jit
def scatter(weights: Tensor, rows: Tensor, rates: Tensor, columns: Tensor, change: Tensor, WIDTH: tl.constexpr) -> None:
    inside = (rates != 0)[:, None] & (columns < WIDTH)[None, :]
    places = weights + rows.to(tl.int64)[:, None] * WIDTH + columns[None, :]
    tl.atomic_add(places, change * rates[:, None], inside, sem="relaxed")


@triton.jit
def rate_of(rows: Tensor, locks: Tensor, crowding: Tensor, alpha: Tensor) -> Tensor:
    """Each row's learning rate. Many stale updates of a row are shrunk to what they would add up to in turn."""
    rate = alpha * tl.load(locks + rows, rows >= 0, 0.0)
    stale = tl.maximum(tl.abs(rate) * tl.load(crowding + rows, rows >= 0, 0.0), 1e-3)
    return rate * (1 - tl.exp(-stale)) / stale


@triton.jit
def reach_of(rows: Tensor, rates: Tensor, errors: Tensor) -> Tensor:
    """How far each lane's row moves its own scores, for each unit of its change's squared length."""
    repeats = tl.sum(((rows[:, None] == rows[None, :]) & (rates != 0)[None, :]).to(tl.float32), 1)
    return tl.abs(rates) * repeats / tl.maximum(tl.sum(tl.abs(errors), 1), 1e-20)


@triton.jit
def shortening(change: Tensor, reach: Tensor, column: Tensor, WIDTH: tl.constexpr, CHUNK: tl.constexpr) -> Tensor:
    """As on the CPU, a change may move its scores by 1 at most. These columns stand for the whole row."""
    squares = tl.sum(change * change, 1) * WIDTH / tl.minimum(WIDTH - column, CHUNK)
    return 1 / tl.maximum(reach * squares, 1.0)


@triton.jit
def gather_inputs(
    weights: Tensor,
    rows: Tensor,
    ngram_rows: Tensor,
    first: Tensor,
    count: Tensor,
    share: Tensor,
    columns: Tensor,
    WIDTH: tl.constexpr,
    NGRAMS: tl.constexpr,
) -> Tensor:
    total = gather(weights, rows, columns, WIDTH)
    if NGRAMS:
        k, most = 0, tl.max(count)
        while k < most:
            total += gather(weights, tl.load(ngram_rows + first + k, k < count, -1), columns, WIDTH)
            k += 1
        total *= share[:, None]
    return total.to(tl.float16)


@triton.jit(do_not_specialize=["n_tokens", "n_tiles", "n_noise", "programs", "tile", "window", "tags_each", "draws"])
def train_tiles(
    weights: Tensor,  # all tables, end to end
    locks: Tensor,  # for each row
    crowding: Tensor,  # for each row: how much its updates in other tiles add to one of its own
    inputs: Tensor,  # for each token, its row, or -1
    targets: Tensor,  # likewise
    sentences: Tensor,  # for each token
    reaches: Tensor,  # POOLED: for each token, how far its window goes
    tags: Tensor,  # POOLED: `tags_each` rows for each sentence
    ngram_starts: Tensor,  # NGRAMS: for each row of a word
    ngram_rows: Tensor,
    nearness: Tensor,  # unless POOLED: the weight of a pair that is 0, 1, ... `window` tokens apart
    noise: Tensor,  # `n_noise` rows, a power of two, of which each tile takes the next `draws`
    starts: Tensor,  # the first token of each tile, in the order of training
    alphas: Tensor,  # one for every `programs` tiles
    taken: Tensor,  # how many tiles have been handed out
    totals: Tensor,  # the predictions and their loss
    counted: float,  # 1, or 0 if another pass has counted these predictions
    n_tokens: int,
    n_tiles: int,
    n_noise: int,
    programs: int,
    tile: int,
    window: int,
    tags_each: int,
    draws: int,
    negative: float,
    WIDTH: tl.constexpr,
    CHUNK: tl.constexpr,  # columns at a time
    TOKENS: tl.constexpr,  # lanes, of which `tile` are used
    INPUTS: tl.constexpr,
    OUTPUTS: tl.constexpr,
    POOLED: tl.constexpr,
    MEAN: tl.constexpr,
    SHIFTS: tl.constexpr,  # whether the tags are added after pooling, as V(class) is
    NGRAMS: tl.constexpr,
    LOSS: tl.constexpr,
    GUARD: tl.constexpr,
) -> None:
    token, lane_in, lane_out = tl.arange(0, TOKENS), tl.arange(0, INPUTS), tl.arange(0, OUTPUTS)
    chunk = tl.arange(0, CHUNK)
    span = tile + 2 * window

    # Where each lane's token lies in the tile. These are the same at every step.
    if POOLED:
        is_tag = lane_in >= span
        slot = tl.maximum(lane_in - span, 0) % tl.maximum(tags_each, 1)
        place_in = tl.where(is_tag, (lane_in - span) // tl.maximum(tags_each, 1), lane_in - window)
        used_in = lane_in < span + tile * tags_each
        place_out, n_targets = lane_out, tile
        gap = tl.abs(token[:, None] - place_in[None, :])
    else:
        place_in, used_in = lane_in, lane_in < tile
        place_out, n_targets = lane_out - window, span
        gap = tl.abs(token[:, None] - place_out[None, :])
        weight = tl.load(nearness + gap, gap <= window, 0.0)
    is_noise = (lane_out >= n_targets) & (lane_out < n_targets + draws)

    predictions, loss = tl.zeros((TOKENS,), tl.float32), tl.zeros((TOKENS,), tl.float32)
    turn = tl.atomic_add(taken, 1, sem="relaxed")
    while turn < n_tiles:
        start, alpha = tl.load(starts + turn), tl.load(alphas + turn // programs)
        at_in, at_out = start + place_in, start + place_out
        real_in = used_in & (at_in >= 0) & (at_in < n_tokens)
        real_out = (lane_out < n_targets) & (at_out >= 0) & (at_out < n_tokens)
        sentence_in = tl.load(sentences + at_in, real_in, -1)
        drawn = tl.load(noise + ((turn * draws + lane_out - n_targets) & (n_noise - 1)), is_noise, -1)
        rows_out = tl.where(is_noise, drawn, tl.load(targets + at_out, real_out, -1))
        turn = tl.atomic_add(taken, 1, sem="relaxed")
        if POOLED:
            # A sentence's tags take the lanes of its first token in the tile.
            leads = sentence_in != tl.load(sentences + at_in - 1, real_in & is_tag & (place_in > 0), -1)
            tag = tl.load(tags + sentence_in.to(tl.int64) * tags_each + slot, real_in & is_tag & leads, -1)
            rows_in = tl.where(is_tag, tag, tl.load(inputs + at_in, real_in & ~is_tag, -1))
        else:
            rows_in = tl.load(inputs + at_in, real_in, -1)

        first, count, share = 0, 0, 1.0
        if NGRAMS:
            first = tl.load(ngram_starts + rows_in, rows_in >= 0, 0)
            count = (tl.load(ngram_starts + rows_in + 1, rows_in >= 0, 0) - first).to(tl.int32)
            share = 1 / (count + 1.0 if POOLED else tl.maximum(count, 1.0))  # gensim's skip-gram counts no own row

        x = gather_inputs(weights, rows_in, ngram_rows, first, count, share, chunk, WIDTH, NGRAMS)
        o = gather(weights, rows_out, chunk, WIDTH).to(tl.float16)
        scores = tl.dot(x, tl.trans(o))
        for column in range(CHUNK, WIDTH, CHUNK):
            x = gather_inputs(weights, rows_in, ngram_rows, first, count, share, column + chunk, WIDTH, NGRAMS)
            o = gather(weights, rows_out, column + chunk, WIDTH).to(tl.float16)
            scores = tl.dot(x, tl.trans(o), scores)

        # Pooling is linear, so it is done on the scores, which are far fewer than the rows' columns.
        if POOLED:
            real = (token < tile) & (start + token < n_tokens)
            in_window = (gap > 0) & (gap <= tl.load(reaches + start + token, real, 0)[:, None])
            together = tl.load(sentences + start + token, real, -2)[:, None] == sentence_in[None, :]
            members = (together & (rows_in >= 0)[None, :] & (in_window | is_tag[None, :])).to(tl.float32)
            pool = tl.where(is_tag[None, :], 0.0, members) if SHIFTS else members
            if NGRAMS:
                pool *= (count + 1.0)[None, :]
            parts = tl.sum(pool, 1)
            each = (1 / tl.maximum(parts, 1.0))[:, None]
            if MEAN:  # as in gensim, each row of a mean gets the whole error, and each row of a sum its share
                pool, credit = pool * each, members
            else:
                credit = members * each
            if SHIFTS:
                pool = tl.where(is_tag[None, :], members, pool)
            scores = tl.dot(pool.to(tl.float16), scores.to(tl.float16))
            is_own = (token[:, None] == lane_out[None, :]) & (real_out & (rows_out >= 0))[None, :]
            pairs = (is_own & (parts > 0)[:, None]).to(tl.float32)
        else:
            together = sentence_in[:, None] == tl.load(sentences + at_out, real_out, -2)[None, :]
            pairs = tl.where(together & (rows_in >= 0)[:, None], weight, 0.0)

        made = tl.sum(pairs, 1)
        against = tl.where(is_noise[None, :], (made * negative / draws)[:, None], 0.0)
        errors = pairs - (pairs + against) * tl.sigmoid(scores)
        predictions += made
        if LOSS:
            softplus = tl.maximum(scores, 0.0) + tl.log(1 + tl.exp(-tl.abs(scores)))
            loss += tl.sum((pairs + against) * softplus - pairs * scores, 1)
        errors_in, errors_out = errors, errors
        if POOLED:
            errors_in = tl.dot(tl.trans(credit.to(tl.float16)), errors.to(tl.float16))
            errors_out = tl.dot(tl.trans(pool.to(tl.float16)), errors.to(tl.float16))

        rate_in, rate_out = rate_of(rows_in, locks, crowding, alpha), rate_of(rows_out, locks, crowding, alpha)
        if GUARD:
            reach_in, reach_out = reach_of(rows_in, rate_in, errors_in), reach_of(rows_out, rate_out, tl.trans(errors))
        for column in range(0, WIDTH, CHUNK):
            columns = column + chunk
            if WIDTH > CHUNK:
                x = gather_inputs(weights, rows_in, ngram_rows, first, count, share, columns, WIDTH, NGRAMS)
                o = gather(weights, rows_out, columns, WIDTH).to(tl.float16)
            change_in = tl.dot(errors_in.to(tl.float16), o)
            change_out = tl.dot(tl.trans(errors_out.to(tl.float16)), x)
            if GUARD:
                change_in *= shortening(change_in, reach_in, column, WIDTH, CHUNK)[:, None]
                change_out *= shortening(change_out, reach_out, column, WIDTH, CHUNK)[:, None]
            scatter(weights, rows_in, rate_in, columns, change_in, WIDTH)
            scatter(weights, rows_out, rate_out, columns, change_out, WIDTH)
            if NGRAMS:
                k, most = 0, tl.max(count)
                while k < most:
                    part = tl.load(ngram_rows + first + k, k < count, -1)
                    scatter(weights, part, rate_of(part, locks, crowding, alpha), columns, change_in, WIDTH)
                    k += 1

    tl.atomic_add(totals, (tl.sum(predictions) * counted).to(tl.float64), sem="relaxed")
    tl.atomic_add(totals + 1, tl.sum(loss).to(tl.float64), sem="relaxed")
