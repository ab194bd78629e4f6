"""What a run of training asks of a back end: threads, a GPU, or Dask."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeVar

import numpy as np

from .corpus import Encoded
from .objective import Objective, Table

Order = Literal["forward", "interleaved", "shuffled"]
Share = TypeVar("Share", float, np.ndarray)
Tick = Callable[[float], object]  # is told the share of an epoch that is done
CorpusPass = Callable[[], Iterable[Encoded]]  # one pass over a corpus


@dataclass(frozen=True)
class Phase:
    """The objectives that each epoch of a phase trains, and what a back end needs to choose the size of its steps."""

    objectives: tuple[Objective, ...]
    tokens: float  # of all its epochs, roughly
    alpha: float
    shared_negatives: bool
    want_loss: bool

    def tables(self) -> dict[str, Table]:
        return {table.name: table for objective in self.objectives for table in objective.tables()}

    def weights(self) -> dict[str, np.ndarray]:
        """The arrays that it changes."""
        return {name: table.rows for name, table in self.tables().items() if table.locks is not None}


@dataclass
class Totals:
    sentences: int = 0
    tokens: int = 0
    trained: int = 0
    predictions: float = 0
    loss: float = 0

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))


class Stretch(NamedTuple):
    """A text that follows `origin` tokens, and is the part of an epoch from `start` to `stop`."""

    text: Encoded
    origin: int
    start: float
    stop: float


@dataclass
class Epoch:
    """One pass: the learning rate falls from `alpha` to `end_alpha` over the sentences, or else the tokens."""

    number: int
    seed: int
    alpha: float
    end_alpha: float
    sentences: int | None
    tokens: int | None
    batch_words: int  # as in gensim, the rate falls after each batch
    order: Order
    bend: float = 1  # above 1, the rate stays high for longer, and then falls faster

    def rate(self, fraction: Share) -> Share:
        """The learning rate that far through the pass."""
        return self.alpha + (self.end_alpha - self.alpha) * fraction**self.bend

    def stretches(self, texts: Iterable[Encoded], seen: Totals) -> Iterator[Stretch]:
        """Each text with its place in the pass. `seen` counts their sentences and tokens."""
        for text in texts:
            origin, start = seen.tokens, self._fraction(seen)
            seen.sentences += text.sentences
            seen.tokens += len(text.words)
            yield Stretch(text, origin, start, self._fraction(seen))

    def _fraction(self, seen: Totals) -> float:
        return min(seen.sentences / self.sentences if self.sentences else seen.tokens / (self.tokens or np.inf), 1)


class Backend(Protocol):
    """Between `push` and `pull` it owns the weights, and the model's arrays may be out of date."""

    def push(self, phase: Phase) -> None:
        """Take the arrays as they are now."""

    def epoch(self, epoch: Epoch, tick: Tick) -> Totals:
        """Train one pass. Raises `diverged` if a weight is no longer finite."""

    def pull(self) -> None:
        """Leave what was learned in the phase's arrays."""


def diverged(name: str, alpha: float) -> FloatingPointError:
    return FloatingPointError(f"training diverged: {name} is no longer finite; lower alpha={alpha}")
