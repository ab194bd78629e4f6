"""What the GPU cannot train. This is known from a model's settings, before its corpus is read."""

from collections.abc import Collection

MOST_SIZE, MOST_WINDOW = 1024, 30
REFUSED = {
    "hs=1": "hierarchical softmax (hs=1): use hs=0 with negative sampling",
    "dm_concat=1": "concatenated windows (dm_concat=1): use dm_concat=0",
    "method='split'": "method='split', in which each class has its own noise: use 'joint' or 'shift'",
    "shared_negatives=False": "with shared_negatives=False, since its steps always share their noise: leave that out",
}


def refusal(options: Collection[str], size: int, window: int) -> str | None:
    """The cause and its cure, if there is one."""
    if size > MOST_SIZE:
        return f"vector_size={size}: use at most {MOST_SIZE}"
    if window > MOST_WINDOW:
        return f"window={window}: use at most {MOST_WINDOW}"
    return next((REFUSED[option] for option in options if option in REFUSED), None)
