"""How many predictions share one step and its noise. More is faster, but their updates add up."""

from typing import Any, NamedTuple

TOKENS_A_SHARE = 400_000  # of a whole run. A shorter one has no time to average out coarse steps, nor any need of them
SKIP_GRAM, CBOW = (24, 12), (15, 15)  # a tile's tokens and noise rows, at gensim's defaults
MOST_INPUTS, MOST_NOISE = 16, 256


class Sharing(NamedTuple):
    tile: int  # neighbouring tokens that share their noise; 0 is a step for each token
    noise: int  # rows drawn for a tile
    most_inputs: int  # that predict one centre in a step, in skip-gram without tiles
    copies: bool = False  # whether threads may train the commonest words apart for a while


def sharing(model: Any, learn: bool) -> Sharing:
    """The kernel shares less again wherever words repeat: see `plan` in train.pyx."""
    if not learn:
        return Sharing(0, 0, MOST_INPUTS)
    shares = max(int(model.wv.expandos["count"].sum() * model.epochs // TOKENS_A_SHARE), 1)
    if not model.shared_negatives:
        return Sharing(0, 0, 1)
    # No noise row may weigh more in a step than it does at the defaults.
    load = max(model.alpha / 0.025 * model.negative / 5 * ((model.window + 1) / 6 if model.sg else 1), 1)
    tile, noise = SKIP_GRAM if model.sg else CBOW
    tile, noise = min(tile, shares), round(noise * load)
    # A tile is slower than single steps unless it has several tokens, and fewer noise rows than they would draw.
    tiled = tile >= 3 and noise <= min(MOST_NOISE, model.negative * tile * (6 if model.sg else 1))
    return Sharing(tile * tiled, noise * tiled, min(shares, MOST_INPUTS), shares >= MOST_INPUTS and load == 1)
