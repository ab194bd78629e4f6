"""One pass as a launch of the kernel. All that is random is drawn here, so a step is a plain function of its rows."""

import math
from collections.abc import Callable

import numpy as np
import torch
import triton

from ..engine.objective import Objective
from .kernel import train_tiles
from .passes import NgramRows, NoiseRows, Pass
from .tiling import LANES, TILE, Tiling
from .weights import Weights

MOST_NOISE = 1 << 23  # rows that are drawn for a pass. A longer pass goes through them again
COUNTED = 1 << 18  # tokens, from which each row's share of a pass is estimated
MEETINGS = 32  # of two documents in a tile, in one epoch
MARGIN = 64  # tokens: a tile and the widest window


def _draw(noise: NoiseRows, count: int, random: torch.Generator) -> torch.Tensor:
    luck = torch.rand(count, generator=random, dtype=torch.float64, device=noise.cumulative.device)
    return torch.searchsorted(noise.cumulative[:-1], luck, right=True, out_int32=True) + noise.first


def _add_shares(shares: torch.Tensor, rows: torch.Tensor) -> None:
    """Add each row's share of these. -1 counts as the last of `shares`, which is spare."""
    sample = rows[:: len(rows) // COUNTED + 1]
    each = torch.full(sample.shape, 1 / len(sample), dtype=torch.float32, device=sample.device)
    shares.index_add_(0, sample % len(shares), each)


def _shares(work: Pass, n_rows: int) -> torch.Tensor:
    """For each row, the share of the pass's tokens that update it."""
    shares = torch.zeros(n_rows + 1, dtype=torch.float32, device=work.inputs.device)
    _add_shares(shares, work.inputs)
    if work.ngrams is not None:
        of_words = shares[: len(work.ngrams.starts) - 1]
        of_parts = of_words.repeat_interleave(work.ngrams.starts.diff(), output_size=len(work.ngrams.rows))
        shares.index_add_(0, work.ngrams.rows, of_parts)
    _add_shares(shares, work.targets)
    shares[work.noise.first : work.noise.first + len(work.noise.chances)] += work.noise.chances
    if work.tags is not None and not work.shifts:
        sentences = work.sentences[:: len(work.sentences) // COUNTED + 1]
        for tags in work.tags[sentences].T:
            _add_shares(shares, tags)
    return shares


def _gains(work: Pass, weights: Weights, crowd: float, alpha: float) -> torch.Tensor:
    """Each row's lock, lowered so that its many stale updates add up to what they would have in turn."""
    stale = (_shares(work, len(weights.rows))[:-1] * weights.locks.abs() * (crowd * alpha)).clamp(min=1e-6)
    return weights.locks * -torch.expm1(-stale) / stale


def _with_margins(column: torch.Tensor) -> torch.Tensor:
    """So that the kernel need not check where a window or the last tile ends."""
    return torch.nn.functional.pad(column, (MARGIN, MARGIN), value=-1)


def _in_turn(count: int, strands: int, random: torch.Generator) -> torch.Tensor:
    """The numbers below `count`, from so many places that each go forwards. At every turn they come in a new order."""
    turns = torch.arange(count, device=random.device) % triton.cdiv(count, strands)
    return (turns + torch.rand(count, generator=random, dtype=torch.float64, device=random.device)).argsort().int()


def _ordered(work: Pass, tiling: Tiling, random: torch.Generator) -> tuple[Pass, torch.Tensor]:
    """The pass, and the order of its tiles. Shuffled tiles give words better vectors, but documents worse ones."""
    n_tokens = len(work.inputs)
    n_tiles = triton.cdiv(n_tokens, tiling.tile)
    if not work.in_order:
        return work, torch.randperm(n_tiles, generator=random, dtype=torch.int32, device=random.device)
    if work.window:
        return work, _in_turn(n_tiles, tiling.programs, random)
    # A tile's tokens are of different documents, since one that met the same noise at each would be pushed far off.
    # Two that often shared a tile would grow alike, so the longer they are, the more of them are under way.
    length = n_tokens / len(work.sentences.unique_consecutive())
    order = _in_turn(n_tokens, tiling.programs * tiling.tile * math.ceil(length / MEETINGS), random)
    work = work._replace(inputs=work.inputs[order], targets=work.targets[order], sentences=work.sentences[order])
    return work, torch.arange(n_tiles, dtype=torch.int32, device=random.device)


def _chunk(width: int, tiling: Tiling, is_light: bool) -> int:
    """Columns at a time. Only the lightest step has the registers for a whole row of the usual size."""
    if width <= 32 or max(tiling.inputs, tiling.outputs) > LANES[0]:
        return 32
    return 128 if is_light and 64 < width <= 128 else 64


def launch(
    work: Pass,
    objective: Objective,
    weights: Weights,
    tiling: Tiling,
    rates: Callable[[np.ndarray], np.ndarray],
    random: torch.Generator,
    totals: torch.Tensor,
    want_loss: bool,
) -> None:
    """`rates` gives the learning rate at each share of the pass. `totals` gains the predictions and their loss."""
    device, n_tokens = weights.rows.device, len(work.inputs)
    pooled = objective.pooling != "skip-gram"
    work, order = _ordered(work, tiling, random)
    n_tiles = len(order)
    rounds = triton.cdiv(n_tiles, tiling.programs)
    alphas = rates(np.arange(rounds) / rounds)
    n_noise = min(triton.next_power_of_2(n_tiles * tiling.draws), MOST_NOISE)
    unused = torch.zeros(1, dtype=torch.int32, device=device)
    reaches = unused
    if pooled:
        shortest = 1 if objective.shrink else work.window
        reaches = torch.randint(
            shortest, work.window + 1, (n_tokens,), generator=random, dtype=torch.int8, device=device
        )
    is_light = not (pooled or tiling.guard or work.ngrams)
    ngrams = work.ngrams or NgramRows(unused, unused)
    train_tiles[(min(tiling.programs, n_tiles),)](
        weights=weights.rows,
        gains=_gains(work, weights, tiling.crowd, alphas.max()),
        inputs=_with_margins(work.inputs),
        targets=_with_margins(work.targets),
        sentences=_with_margins(work.sentences),
        reaches=_with_margins(reaches),
        tags=unused if work.tags is None else work.tags,
        ngram_starts=ngrams.starts,
        ngram_rows=ngrams.rows,
        noise=_draw(work.noise, n_noise, random),
        starts=order * tiling.tile + MARGIN,
        alphas=torch.tensor(alphas, dtype=torch.float32, device=device),
        taken=torch.zeros(1, dtype=torch.int32, device=device),
        totals=totals,
        counted=float(work.is_counted),
        n_tiles=n_tiles,
        n_noise=n_noise,
        programs=tiling.programs,
        tile=tiling.tile,
        window=work.window,
        tags_each=0 if work.tags is None else work.tags.shape[1],
        draws=tiling.draws,
        negative=float(objective.negative),
        fading=1 / work.window if work.window and objective.shrink else 0.0,
        WIDTH=weights.width,
        CHUNK=_chunk(weights.width, tiling, is_light),
        TOKENS=TILE,
        INPUTS=tiling.inputs,
        OUTPUTS=tiling.outputs,
        POOLED=pooled,
        OWN=not work.window,
        MEAN=objective.pooling == "mean",
        TAGS=work.tags is not None,
        SHIFTS=work.shifts,
        NGRAMS=work.ngrams is not None,
        LOSS=want_loss,
        GUARD=tiling.guard,
        num_warps=4,
        num_stages=1,
    )
