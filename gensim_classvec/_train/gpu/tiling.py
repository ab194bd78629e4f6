"""How many tokens a step takes, how many steps run at once, and how much their staleness is damped."""

from typing import NamedTuple

TILE = 32  # tokens
LANES = 64, 128  # that a side of a step may have. The narrower is much faster
LEAST_TILE = 8  # in a short run, unless words repeat
TOKENS_A_SHARE = 140_000  # of a whole run. A short one has no time to average out coarse or stale steps
REPEATS = 0.5  # in a tile: tokens that are the same word as one just before them, whose updates all push one way
NOISE, POOLED_NOISE = 16, 32  # rows for a whole tile at gensim's defaults, at the least
PROGRAMS_A_PROCESSOR = 2  # as many as its registers hold
POOLED_DAMPING = 0.05  # beside skip-gram's, in which a token makes many predictions


class Card(NamedTuple):
    processors: int
    capability: tuple[int, int]


class Load(NamedTuple):
    """What a pass asks of its steps."""

    pooled: bool
    words_predict: bool  # or else values, of which all a tile's tokens may have the same one
    window: int
    tags: int  # that a pooled window takes in, at the most
    negative: int
    alpha: float
    run_tokens: float  # that the pass trains in all the epochs
    repeats: float  # the share of them that are the same word as one of the two before


class Tiling(NamedTuple):
    tile: int  # tokens
    draws: int  # noise rows that they share
    inputs: int  # lanes
    outputs: int
    programs: int  # that train a tile each, at the same time
    crowd: float  # the other tiles' tokens, times what each adds to the curvature of a row that it uses
    guard: bool  # whether a step's own changes can overshoot, and so must be measured


def _lanes(needed: int) -> int:
    return next((lanes for lanes in LANES if lanes >= needed), LANES[-1])


def tiling(load: Load, card: Card) -> Tiling:
    window, shares = load.window, load.run_tokens / TOKENS_A_SHARE
    # How much more than at gensim's defaults a prediction's noise weighs, and all of a token's in skip-gram.
    noise_weight = max(load.alpha / 0.025 * load.negative / 5, 1)
    token_weight = max(noise_weight * (window + 1) / 6, 1)
    tile = min(TILE, max(int(shares), LEAST_TILE))
    if window:
        tile = max(int(min(tile, REPEATS / max(load.repeats * token_weight**0.5, 1e-3))), 1)

    if load.pooled:
        inputs, outputs = _lanes(2 * window + min(tile, TILE * 3 // 4) * (1 + load.tags)), LANES[0]
        tile = min(tile, (inputs - 2 * window) // (1 + load.tags))
        if inputs > LANES[0] and card.capability < (8, 0):  # whose 64 KB of shared memory would not hold the step
            outputs, tile = outputs // 2, min(tile, TILE // 4)
        if tile < 1:
            raise ValueError(
                f"a document has {load.tags} tags, and with window={window} a GPU can pool {inputs - 2 * window - 1}: "
                "use dm=0, or device='cpu'"
            )
        draws = min(outputs - tile, round(POOLED_NOISE * noise_weight))
        damping, guard = POOLED_DAMPING * noise_weight, False
    else:
        inputs, outputs = TILE, _lanes(tile + 2 * window + round(NOISE * token_weight * tile / TILE))
        draws = outputs - tile - 2 * window
        damping, guard = max(load.negative / 5, 1), tile < TILE or token_weight > 1 or not load.words_predict

    programs = min(max(int(shares**1.5) // tile, 1), card.processors * PROGRAMS_A_PROCESSOR)
    return Tiling(tile, draws, inputs, outputs, programs, damping * (window + 1) * (programs - 1) * tile, guard)
