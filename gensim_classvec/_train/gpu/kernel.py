"""The one update step on a GPU. docs/gpu-method.md explains it.

A step takes a tile of neighbouring tokens. Its input lanes hold the rows that predict, and its output lanes the rows
that are predicted and then some noise. All their scores are one matrix product, and so is each side's change.
The output lanes are the rows of every matrix here, since an H100's fastest products need 64 rows.
"""

import triton
import triton.language as tl
from triton.language import tensor as Tensor

LINE = tl.constexpr(32)  # floats in a cache line


@triton.jit
def places(weights: Tensor, rows: Tensor, columns: Tensor, WIDTH: tl.constexpr) -> tuple[Tensor, Tensor]:
    """Addresses as rows x lines x columns of a cache line, and which of them are real. Row -1 is not.

    In this shape a thread gets much of a few rows. As rows x columns it would get a little of many, and would run out
    of registers for their addresses.
    """
    inside = (rows >= 0)[:, None, None] & (columns < WIDTH)[None, :, :]
    return weights + rows.to(tl.int64)[:, None, None] * WIDTH + columns[None, :, :], inside


@triton.jit
def gather(weights: Tensor, rows: Tensor, columns: Tensor, WIDTH: tl.constexpr) -> Tensor:
    """The loads skip the L1 cache, which does not see what other multiprocessors write."""
    addresses, inside = places(weights, rows, columns, WIDTH)
    lines = tl.load(addresses, inside, 0.0, cache_modifier=".cg")
    return lines.reshape(rows.shape[0], columns.shape[0] * columns.shape[1])


@triton.jit
def scatter(weights: Tensor, rows: Tensor, columns: Tensor, change: Tensor, WIDTH: tl.constexpr) -> None:
    addresses, inside = places(weights, rows, columns, WIDTH)
    lines = change.reshape(rows.shape[0], columns.shape[0], columns.shape[1])
    tl.atomic_add(addresses, lines, inside, sem="relaxed")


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
    """With n-grams, each row is summed with the `count` of them from `first` on, and then scaled by `share`."""
    total = gather(weights, rows, columns, WIDTH)
    if NGRAMS:
        k, most = 0, tl.max(count)
        while k < most:
            total += gather(weights, tl.load(ngram_rows + first + k, k < count, -1), columns, WIDTH)
            k += 1
        total *= share[:, None]
    return total.to(tl.float16)


@triton.jit
def reach_of(rows: Tensor, rates: Tensor, errors: Tensor) -> Tensor:
    """How far each lane's row moves its own scores, for each unit of its gradient's squared length."""
    repeats = tl.sum((rows[:, None] == rows[None, :]).to(tl.float32), 1)
    return tl.abs(rates) * repeats / tl.maximum(tl.sum(tl.abs(errors), 1), 1e-20)


@triton.jit
def shortened(gradient: Tensor, reach: Tensor, column: Tensor, WIDTH: tl.constexpr, CHUNK: tl.constexpr) -> Tensor:
    """An input's change may move its scores by 1 at most. These columns stand for the whole row.

    Outputs are left alone: a row is a target in one lane and noise in another, so shortening either would bias it.
    """
    squares = tl.sum(gradient * gradient, 1) * WIDTH / tl.minimum(WIDTH - column, CHUNK)
    return gradient / tl.maximum(reach * squares, 1.0)[:, None]


@triton.jit(do_not_specialize=["n_tiles", "n_noise", "programs", "tile", "window", "tags_each", "draws"])
def train_tiles(
    weights: Tensor,  # all tables, end to end
    gains: Tensor,  # for each row: its lock, times the damping of its stale updates
    inputs: Tensor,  # for each token, its row, or -1. These four have a margin of -1 on each side
    targets: Tensor,  # likewise
    sentences: Tensor,  # for each token
    reaches: Tensor,  # POOLED: for each token, how far its window goes
    tags: Tensor,  # TAGS: `tags_each` rows for each sentence
    ngram_starts: Tensor,  # NGRAMS: for each row of a word
    ngram_rows: Tensor,
    noise: Tensor,  # `n_noise` rows, a power of two, of which each tile takes the next `draws`
    starts: Tensor,  # the first token of each tile, in the order of training
    alphas: Tensor,  # one for every `programs` tiles
    taken: Tensor,  # how many tiles have been handed out
    totals: Tensor,  # the predictions and their loss
    counted: float,  # 1, or 0 if another pass has counted these predictions
    n_tiles: int,
    n_noise: int,
    programs: int,
    tile: int,
    window: int,
    tags_each: int,
    draws: int,
    negative: float,
    fading: float,  # unless POOLED: the weight that a pair loses with each further token between its two
    WIDTH: tl.constexpr,
    CHUNK: tl.constexpr,  # columns at a time
    TOKENS: tl.constexpr,  # lanes, of which `tile` are used
    INPUTS: tl.constexpr,
    OUTPUTS: tl.constexpr,
    POOLED: tl.constexpr,
    OWN: tl.constexpr,  # whether there is no window, so that a token's input predicts its own target
    MEAN: tl.constexpr,
    TAGS: tl.constexpr,
    SHIFTS: tl.constexpr,  # whether the tags are added after pooling and do not learn, as for V(class)
    NGRAMS: tl.constexpr,
    LOSS: tl.constexpr,
    GUARD: tl.constexpr,  # whether a step's own changes may overshoot
) -> None:
    token, lane_in, lane_out = tl.arange(0, TOKENS), tl.arange(0, INPUTS), tl.arange(0, OUTPUTS)
    chunk = tl.arange(0, CHUNK // LINE)[:, None] * LINE + tl.arange(0, LINE)[None, :]
    span = tile + 2 * window

    # Where each lane's token lies in the tile. The side that holds the windows has some tokens before it and after.
    if POOLED:
        n_inputs, n_targets, place_in, place_out = span, tile, lane_in - window, lane_out
    else:
        n_inputs, n_targets, place_in, place_out = tile, span, lane_in, lane_out - window
    is_word, is_target = lane_in < n_inputs, lane_out < n_targets
    is_noise = ~is_target & (lane_out < n_targets + draws)
    if TAGS:  # after the words, each token has a lane for each tag
        is_tag = ~is_word & (lane_in < span + tile * tags_each)
        slot = tl.maximum(lane_in - span, 0) % tags_each
        place_in = tl.where(is_word, place_in, (lane_in - span) // tags_each)

    predictions, loss = tl.zeros((TOKENS,), tl.float32), tl.zeros((TOKENS,), tl.float32)
    turn = tl.atomic_add(taken, 1, sem="relaxed")
    while turn < n_tiles:
        start, alpha = tl.load(starts + turn), tl.load(alphas + turn // programs)
        drawn = noise + ((turn * draws + lane_out - n_targets) & (n_noise - 1))
        rows_out = tl.load(tl.where(is_noise, drawn, targets + start + place_out), is_target | is_noise, -1)
        rows_in = tl.load(inputs + start + place_in, is_word, -1)
        sentence_in = tl.load(sentences + start + place_in, (is_word | is_tag) if TAGS else is_word, -1)
        if TAGS:  # only a sentence's first token in the tile uses its lanes
            leads = (place_in == 0) | (sentence_in != tl.load(sentences + start + place_in - 1, is_tag, -1))
            is_used = is_tag & leads & (sentence_in >= 0)
            rows_in = tl.where(
                is_word, rows_in, tl.load(tags + sentence_in.to(tl.int64) * tags_each + slot, is_used, -1)
            )
        turn = tl.atomic_add(taken, 1, sem="relaxed")

        first, count, share = 0, 0, 1.0
        if NGRAMS:
            first = tl.load(ngram_starts + tl.maximum(rows_in, 0))
            count = tl.where(rows_in >= 0, tl.load(ngram_starts + tl.maximum(rows_in, 0) + 1) - first, 0).to(tl.int32)
            share = 1 / (count + 1.0 if POOLED else tl.maximum(count, 1.0))  # gensim's skip-gram counts no own row

        x = gather_inputs(weights, rows_in, ngram_rows, first, count, share, chunk, WIDTH, NGRAMS)
        o = gather(weights, rows_out, chunk, WIDTH).to(tl.float16)
        scores = tl.dot(o, tl.trans(x))
        for column in range(CHUNK, WIDTH, CHUNK):
            x = gather_inputs(weights, rows_in, ngram_rows, first, count, share, column + chunk, WIDTH, NGRAMS)
            o = gather(weights, rows_out, column + chunk, WIDTH).to(tl.float16)
            scores = tl.dot(o, tl.trans(x), scores)

        own_target = tl.load(targets + start + token)
        # Pooling is linear, so it is done on the scores, which are far fewer than the rows' columns.
        if POOLED:
            gap = tl.abs(place_in[:, None] - token[None, :])
            near = (gap > 0) & (gap <= tl.load(reaches + start + token)[None, :])
            if TAGS:
                near = tl.where(is_word[:, None], near, (rows_in >= 0)[:, None])
            own_sentence = tl.load(sentences + start + token)
            own_sentence = tl.where((token < tile) & (own_sentence >= 0), own_sentence, -2)
            members = (near & (sentence_in[:, None] == own_sentence[None, :])).to(tl.float32)
            pool = tl.where(is_word[:, None], members, 0.0) if SHIFTS else members
            if NGRAMS:
                pool *= tl.expand_dims(count + 1.0, 1)
            parts = tl.sum(pool, 0)
            each = (1 / tl.maximum(parts, 1.0))[None, :]
            if MEAN:  # as in gensim, each row of a mean gets the whole error, and each row of a sum its share
                pool, credit = pool * each, members
            else:
                credit = members * each
            if SHIFTS:
                pool = tl.where(is_word[:, None], pool, members)
            scores = tl.dot(scores.to(tl.float16), pool.to(tl.float16))
            made = ((parts > 0) & (own_target >= 0)).to(tl.float32)
            pairs = tl.where(lane_out[:, None] == token[None, :], made[None, :], 0.0)
        else:
            gap = tl.abs(place_out[:, None] - token[None, :])
            near = (gap == 0) if OWN else (gap > 0) & (gap <= window)
            sentence_out = tl.load(sentences + start + place_out, is_target, -1)
            together = sentence_out[:, None] == tl.where(rows_in >= 0, sentence_in, -2)[None, :]
            pairs = tl.where(near & together, 1 - (gap - 1) * fading, 0.0)
            made = tl.sum(pairs, 0)

        # As in gensim, a row is no noise for a prediction of itself. In a window of prose that hardly matters.
        if POOLED or OWN:
            spared = tl.where(rows_out[:, None] == own_target[None, :], made[None, :], 0.0)
        elif GUARD:
            spared = tl.dot((rows_out[:, None] == rows_out[None, :]).to(tl.float16), pairs.to(tl.float16))
        else:
            spared = 0.0
        against = tl.where(is_noise[:, None], (made[None, :] - spared) * (negative / draws), 0.0)
        errors = pairs - (pairs + against) * tl.sigmoid(scores)
        predictions += made
        if LOSS:
            softplus = tl.maximum(scores, 0.0) + tl.log(1 + tl.exp(-tl.abs(scores)))
            loss += tl.sum((pairs + against) * softplus - pairs * scores, 0)

        errors_in, errors_out = errors, errors
        if POOLED:
            errors_in = tl.dot(errors.to(tl.float16), tl.trans(credit.to(tl.float16)))
            errors_out = tl.dot(errors.to(tl.float16), tl.trans(pool.to(tl.float16)))
        rows_learning = tl.where(is_word, rows_in, -1) if SHIFTS else rows_in
        rate_in = alpha * tl.load(gains + tl.maximum(rows_in, 0))
        rate_out = alpha * tl.load(gains + tl.maximum(rows_out, 0))
        if GUARD:
            reach = reach_of(rows_in, rate_in, tl.trans(errors_in))
        errors_in, errors_out = errors_in.to(tl.float16), errors_out.to(tl.float16)

        for column in range(0, WIDTH, CHUNK):
            columns = column + chunk
            if WIDTH > CHUNK:
                x = gather_inputs(weights, rows_in, ngram_rows, first, count, share, columns, WIDTH, NGRAMS)
                o = gather(weights, rows_out, columns, WIDTH).to(tl.float16)
            scatter(weights, rows_out, columns, tl.dot(errors_out, x) * rate_out[:, None], WIDTH)
            to_inputs = tl.trans(tl.dot(tl.trans(o), errors_in))
            if GUARD:
                to_inputs = shortened(to_inputs, reach, column, WIDTH, CHUNK)
            scatter(weights, rows_learning, columns, to_inputs * rate_in[:, None], WIDTH)
            if NGRAMS:
                k, most = 0, tl.max(count)
                while k < most:
                    part = tl.load(ngram_rows + first + k, k < count, -1)
                    rate = alpha * tl.load(gains + tl.maximum(part, 0))
                    scatter(weights, part, columns, to_inputs * rate[:, None], WIDTH)
                    k += 1

    tl.atomic_add(totals, (tl.sum(predictions) * counted).to(tl.float64), sem="relaxed")
    tl.atomic_add(totals + 1, tl.sum(loss).to(tl.float64), sem="relaxed")
