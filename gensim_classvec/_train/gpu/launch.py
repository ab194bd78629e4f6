"""One pass as a launch of the kernel. All that is random is drawn here, so a step is a plain function of its rows."""

from collections.abc import Callable

import numpy as np
import torch
import triton

from ..engine.objective import Objective
from .kernel import train_tiles
from .passes import NgramRows, NoiseRows, Pass
from .tiling import TILE, Tiling
from .weights import Weights

MOST_NOISE = 1 << 23  # rows that are drawn for a pass. A longer pass goes through them again
COUNTED = 1 << 18  # tokens, from which each row's share of a pass is estimated
GUARD = True
WARPS = 4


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


def _nearness(window: int, shrink: bool) -> list[float]:
    """For each gap, a pair's chance to be in gensim's window. With no window, a token predicts itself."""
    if not window:
        return [1.0]
    return [0.0, *((window + 1 - gap) / window if shrink else 1.0 for gap in range(1, window + 1))]


def _chunk(width: int, lanes: int) -> int:
    """Columns at a time. A narrow step keeps whole rows of the usual sizes in its registers."""
    most = 128 if width <= 128 and lanes <= 64 else 64
    return max(min(triton.next_power_of_2(width), most), 16)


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
    n_tiles = triton.cdiv(n_tokens, tiling.tile)
    rounds = triton.cdiv(n_tiles, tiling.programs)
    n_noise = min(triton.next_power_of_2(n_tiles * tiling.draws), MOST_NOISE)
    unused = torch.zeros(1, dtype=torch.int32, device=device)
    reaches = unused
    if pooled:
        shortest = 1 if objective.shrink else work.window
        reaches = torch.randint(
            shortest, work.window + 1, (n_tokens,), generator=random, dtype=torch.int8, device=device
        )
    ngrams = work.ngrams or NgramRows(unused, unused)
    train_tiles[(min(tiling.programs, n_tiles),)](
        weights=weights.rows,
        locks=weights.locks,
        crowding=_shares(work, len(weights.rows)) * tiling.crowd,
        inputs=work.inputs,
        targets=work.targets,
        sentences=work.sentences,
        reaches=reaches,
        tags=unused if work.tags is None else work.tags,
        ngram_starts=ngrams.starts,
        ngram_rows=ngrams.rows,
        nearness=torch.tensor(_nearness(work.window, objective.shrink), dtype=torch.float32, device=device),
        noise=_draw(work.noise, n_noise, random),
        starts=torch.randperm(n_tiles, generator=random, dtype=torch.int32, device=device) * tiling.tile,
        alphas=torch.tensor(rates(np.arange(rounds) / rounds), dtype=torch.float32, device=device),
        taken=torch.zeros(1, dtype=torch.int32, device=device),
        totals=totals,
        counted=float(work.is_counted),
        n_tokens=n_tokens,
        n_tiles=n_tiles,
        n_noise=n_noise,
        programs=tiling.programs,
        tile=tiling.tile,
        window=work.window,
        tags_each=0 if work.tags is None else work.tags.shape[1],
        draws=tiling.draws,
        negative=float(objective.negative),
        WIDTH=weights.width,
        CHUNK=_chunk(weights.width, max(tiling.inputs, tiling.outputs)),
        TOKENS=TILE,
        INPUTS=tiling.inputs,
        OUTPUTS=tiling.outputs,
        POOLED=pooled,
        MEAN=objective.pooling == "mean",
        SHIFTS=work.shifts,
        NGRAMS=work.ngrams is not None,
        LOSS=want_loss,
        GUARD=GUARD and not pooled,
        num_warps=WARPS,
        num_stages=1,
    )
