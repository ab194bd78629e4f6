"""An epoch on a GPU: the corpus goes through in parts, and each part in one or more passes of the kernel."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import numpy as np
import torch
import triton

from ..engine.backend import CorpusPass, Epoch, Phase, Stretch, Tick, Totals, diverged
from ..engine.corpus import Encoded
from .launch import launch
from .passes import Passes
from .tiling import Card, Load, tiling
from .tokens import Tokens, parts_of
from .weights import Weights, bytes_for

MOST_TOKENS = 1 << 26  # in a part, whose positions then fit in 32 bits. It trains in a tenth of a second
LEAST_TOKENS = 1 << 20  # for which there must be room beside the tables
BYTES_A_TOKEN = 96  # while a part trains
MIXED_PARTS = 8  # where a part takes several passes, so that no pass has a whole epoch to itself
INTERPRETED_CARD, INTERPRETED_BYTES = Card(132, (9, 0)), 2**33  # so the interpreter takes the steps that an H100 does
LEAST_CAPABILITY = 7, 5


def find_device(name: str) -> torch.device:
    """With TRITON_INTERPRET=1, Triton runs the same kernel on the CPU, very slowly."""
    if triton.knobs.runtime.interpret:
        return torch.device("cpu")
    if not torch.cuda.is_available():
        cause = "it finds no NVIDIA GPU with a working driver" if torch.version.cuda else "it was built without CUDA"
        raise RuntimeError(f"device={name!r} needs a GPU, and PyTorch has none: {cause}. Use device='cpu'")
    index = torch.device(name).index
    if index is not None and index >= torch.cuda.device_count():
        raise RuntimeError(f"there is no device {name!r}: the last GPU is 'cuda:{torch.cuda.device_count() - 1}'")
    if torch.cuda.get_device_capability(name) < LEAST_CAPABILITY:
        raise RuntimeError(f"the GPU {torch.cuda.get_device_name(name)} is too old: it needs compute capability 7.5")
    return torch.device("cuda", torch.cuda.current_device() if index is None else index)


def free_bytes(device: torch.device) -> int:
    """With what PyTorch has set aside and is not using."""
    if device.type == "cpu":
        return INTERPRETED_BYTES
    return torch.cuda.mem_get_info(device)[0] + torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)


def card_of(device: torch.device) -> Card:
    if device.type == "cpu":
        return INTERPRETED_CARD
    card = torch.cuda.get_device_properties(device)
    return Card(card.multi_processor_count, (card.major, card.minor))


def _rates(epoch: Epoch, stretch: Stretch, first: int, count: int, shares: np.ndarray) -> np.ndarray:
    """At these shares of the way through `count` tokens, which follow the stretch's `first`."""
    done = first + shares * count
    done -= (stretch.origin + done) % epoch.batch_words
    fractions = stretch.start + (stretch.stop - stretch.start) * done / len(stretch.text.words)
    return epoch.rate(np.maximum(fractions, 0))


class Gpu:
    """The back end for a GPU. An encoded corpus stays there from epoch to epoch, as far as there is room."""

    def __init__(self, texts: CorpusPass, device: str) -> None:
        self.texts, self.device = texts, find_device(device)
        self._random = torch.Generator(self.device)
        self._card = card_of(self.device)
        self._weights: Weights | None = None
        self._text: Encoded | None = None
        self._parts: list[list[Encoded]] = []
        self._resident: dict[int, Tokens] = {}  # by their place among the parts

    def push(self, phase: Phase) -> None:
        self.phase, tables = phase, list(phase.tables().values())
        sizes, working = bytes_for(tables), LEAST_TOKENS * BYTES_A_TOKEN
        if sum(sizes) + MOST_TOKENS * BYTES_A_TOKEN > free_bytes(self.device):
            self._text, self._resident = None, {}
        if sum(sizes) + working > (free := free_bytes(self.device)):
            listed = ", ".join(f"{table.name} {size / 1e6:,.0f} MB" for table, size in zip(tables, sizes, strict=True))
            raise MemoryError(
                f"the tables do not fit on the GPU, which has {free / 1e6:,.0f} MB free: {listed}, and "
                f"{working / 1e6:,.0f} MB to work in. Lower vector_size, raise min_count, or use device='cpu'"
            )
        self._weights = Weights(tables, self.device)
        self._passes = [Passes(objective, self._weights, self._random) for objective in phase.objectives]
        self._most_tokens = min(free_bytes(self.device) // BYTES_A_TOKEN, MOST_TOKENS)

    def pull(self) -> None:
        """Weights that have diverged are dropped, so the model keeps those that it had."""
        weights, self._weights, self._passes = self._weights, None, []
        if weights is not None and not weights.not_finite():
            weights.pull()

    def epoch(self, epoch: Epoch, tick: Tick) -> Totals:
        assert self._weights is not None
        self._random.manual_seed(epoch.seed)
        seen, sums = Totals(), torch.zeros(2, dtype=torch.float64, device=self.device)
        with self._selected():
            for stretch in epoch.stretches(self.texts(), seen):
                done = 0
                for tokens in self._each_part(stretch.text):
                    seen.trained += self._train(tokens, partial(_rates, epoch, stretch, done, len(tokens)), sums)
                    done += len(tokens)
                    tick(stretch.start + (stretch.stop - stretch.start) * done / len(stretch.text.words))
        seen.predictions, seen.loss = sums.tolist()
        if name := self._weights.not_finite():
            raise diverged(name, self.phase.alpha)
        return seen

    def _selected(self) -> AbstractContextManager[object]:
        """Triton launches on PyTorch's current device."""
        return nullcontext() if self.device.type == "cpu" else torch.cuda.device(self.device)

    def _has_several_passes(self, text: Encoded) -> bool:
        first, *others = self.phase.objectives
        lookups = len(first.inputs if first.pooling == "skip-gram" else first.targets)
        return bool(others) or lookups > 1 or np.diff(text.tag_offsets).max(initial=0) > 1

    def _each_part(self, text: Encoded) -> Iterator[Tokens]:
        if text is not self._text:
            least_parts = MIXED_PARTS if self._has_several_passes(text) else 1
            self._text, self._parts, self._resident = text, parts_of(text, self._most_tokens, least_parts), {}
        for at, blocks in enumerate(self._parts):
            if at in self._resident:
                yield self._resident[at]
                continue
            tokens = Tokens.of(blocks, self.device)
            if free_bytes(self.device) > self._most_tokens * BYTES_A_TOKEN:
                self._resident[at] = tokens
            yield tokens

    def _train(self, tokens: Tokens, rates: Callable[[np.ndarray], np.ndarray], sums: torch.Tensor) -> int:
        """Returns how many tokens were trained."""
        assert self._weights is not None
        trained, phase = 0, self.phase
        for passes in self._passes:
            objective = passes.objective
            for kept, label_slot in passes.subsampled(tokens):
                trained += len(kept)
                repeats = kept.repeats()
                for work in (work for work in passes.over(kept, label_slot) if len(work.inputs)):
                    load = Load(
                        pooled=objective.pooling != "skip-gram",
                        words_predict=work.words_predict,
                        window=work.window,
                        tags=0 if work.tags is None else work.tags.shape[1],
                        negative=objective.negative,
                        alpha=phase.alpha,
                        run_tokens=phase.tokens * len(work.inputs) / len(tokens),
                        repeats=repeats,
                    )
                    steps = tiling(load, self._card)
                    launch(work, objective, self._weights, steps, rates, self._random, sums, phase.want_loss)
        return trained
