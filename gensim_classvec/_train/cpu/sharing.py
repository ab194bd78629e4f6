"""How much work neighbouring predictions share. More is faster, but coarser."""

from typing import NamedTuple

from ..engine.backend import Phase
from ..engine.objective import AttributeRows, Objective, TagRows

TOKENS_A_SHARE = 400_000  # of a whole run. A shorter one has no time to average out coarse steps, nor any need of them
TILE, TILE_NOISE = 30, 16  # at gensim's defaults. With fewer rows, their noise drowns a faint signal
ATTRIBUTE_TILE = 6  # neighbours often share a value, such as a topic, and then all push each noise row the same way
MOST_INPUTS, MOST_NOISE = 16, 256
USES = 5  # of a noise row, where tokens train one at a time


class Sharing(NamedTuple):
    tile: int = 0  # neighbouring tokens that share their noise, in skip-gram
    tile_noise: int = 0  # rows drawn for a tile
    most_shared: int = MOST_INPUTS  # inputs that predict one centre in a step, in skip-gram without tiles
    reused: int = 0  # of a token's negatives, that an earlier step drew, where a step makes one prediction


def _can_tile(objective: Objective) -> bool:
    """Only where a token makes many predictions, with negative sampling alone and no documents."""
    has_tree = any(target.paths is not None for target in objective.targets)
    has_tags = any(isinstance(lookup, TagRows) for lookup in objective.inputs)
    return objective.pooling == "skip-gram" and objective.window > 0 and not has_tree and not has_tags


def token_weight(objective: Objective, phase: Phase) -> float:
    """How much harder a token pushes its rows than at gensim's defaults."""
    return max(phase.alpha / 0.025 * objective.negative / 5 * (objective.window + 1) / 6, 1)


def has_copies(phase: Phase) -> bool:
    """Whether threads may train the commonest rows apart for a while."""
    return phase.shared_negatives and phase.tokens >= MOST_INPUTS * TOKENS_A_SHARE


def sharing(objective: Objective, phase: Phase) -> Sharing:
    """Where words repeat, train.pyx shares less than this."""
    if not phase.shared_negatives:
        return Sharing(most_shared=1)
    shares = max(int(phase.tokens // TOKENS_A_SHARE), 1)
    negative = objective.negative
    # No noise row may weigh more in a tile than it does at the defaults.
    noise = round(TILE_NOISE * token_weight(objective, phase))
    has_attributes = any(isinstance(lookup, AttributeRows) for lookup in objective.inputs)
    tile = min(ATTRIBUTE_TILE if has_attributes else TILE, shares)
    # A tile is slower than single steps unless it has several tokens, and fewer noise rows than they would draw.
    tiled = _can_tile(objective) and tile >= 3 and noise <= min(MOST_NOISE, 6 * negative * tile)
    uses = min(shares, USES)
    reused = negative * (uses - 1) // uses
    return Sharing(tile * tiled, noise * tiled, min(shares, MOST_INPUTS), reused)
