"""How many tokens a step takes, how many steps run at once, and how much their staleness is damped."""

from typing import NamedTuple

TILE = 32
LANES = 64, 128  # that a side of a step may have. The narrower is much faster
LEAST_STEPS = 3000  # of a run, one after another. A shorter one cannot average out its stale steps
LEAST_TILE = 8
REPEATS = 0.5
TILE_STEPS = 100_000
NOISE = 16  # rows for a tile of skip-gram, at gensim's defaults
POOLED_NOISE = 32
POOLED_DAMPING = 0.05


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


def tiling(
    *,
    pooled: bool,
    words_predict: bool,
    window: int,
    tags: int,
    negative: int,
    alpha: float,
    run_tokens: float,
    repeats: float,
    most_programs: int,
) -> Tiling:
    """For a run of so many tokens, whose pooled windows each take in up to so many `tags`."""
    at_once = max(int(run_tokens / LEAST_STEPS), LEAST_TILE)
    hardness = max(alpha / 0.025 * negative / 5, 1)  # how much more a noise row weighs than at gensim's defaults
    unrepeated = REPEATS / max(repeats, 1e-3) / max(hardness * (window + 1) / 6, 1) ** 0.5 if window else TILE
    tile = max(int(min(TILE, max(run_tokens / TILE_STEPS, LEAST_TILE), unrepeated)), 1)
    if pooled:
        inputs = _lanes(2 * window + min(tile, TILE * 3 // 4) * (1 + tags))
        tile = min(tile, (inputs - 2 * window) // (1 + tags))
        if tile < 1:
            raise ValueError(
                f"a document has {tags} tags, and with window={window} the GPU can pool {inputs - 2 * window - 1}: "
                "use dm=0, or device='cpu'"
            )
        outputs = LANES[0]
        draws = min(outputs - tile, round(POOLED_NOISE * hardness))
        damping = POOLED_DAMPING * hardness
    else:
        inputs = TILE
        outputs = _lanes(tile + 2 * window + round(NOISE * hardness * (window + 1) / 6))
        draws = outputs - tile - 2 * window
        damping = max(negative / 15, 1)
    guard = not pooled and (tile < TILE or hardness * (window + 1) > 6 or not words_predict)
    programs = min(max(at_once // tile, 1), most_programs)
    return Tiling(tile, draws, inputs, outputs, programs, damping * (window + 1) * (programs - 1) * tile, guard)
