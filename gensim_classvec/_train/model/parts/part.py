"""What every part of a model can do, and a model's parts together."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from ...engine.backend import Order
from ...engine.chunks import Schema
from ...engine.corpus import Corpus, Index
from ...engine.counting import VocabularyCounts
from ...engine.objective import Objective
from ..state import ModelState


class Plan(NamedTuple):
    """How a model reads its corpus and goes through it."""

    schema: Schema = Schema()
    order: Order | None = None  # of the jobs. None is gensim's
    phases: tuple[str, ...] = ("general",)  # each has `epochs` epochs
    uses_window: bool = True
    beyond_gensim: str | None = None  # what it learns that gensim's own class cannot
    options: tuple[str, ...] = ()  # those in use that a back end may lack, as a user writes them


class Part:
    """The rules for one kind of table. It is a view of a model, and is made when it is needed.

    Its arrays stay attributes of the model, where gensim's code, side files and `mmap` expect them. As they stand here
    the methods do nothing, so a part has only those that concern it.
    """

    def __init__(self, model: ModelState) -> None:
        self.model = model

    # Reading a corpus. Each part is given what the parts before it have decided.

    def plan(self, plan: Plan) -> Plan:
        return plan

    def index(self, index: Index) -> Index:
        return index

    # The rows.

    def check_counts(self, counted: VocabularyCounts) -> None:
        """Refuse a corpus that lacks what the part is to learn, while the model is still untouched."""

    def add(self, counted: VocabularyCounts, update: bool) -> None:
        """Give rows to what a scan found. Without `update`, the words' weights start afresh."""

    def clear(self) -> None:
        """Drop everything that hangs on the vocabulary."""

    def copy_from(self, other_model: ModelState) -> None:
        """After `clear`: take a copy of another model's keys, with new weights."""

    def memory(self) -> dict[str, int]:
        """The bytes that gensim's own estimate lacks."""
        return {}

    # Training.

    def check_trainable(self) -> None:
        """Before any work."""

    def admit(self, corpus: Corpus, index: Index) -> None:
        """Make room for what a corpus holds that `build_vocab` may not have seen."""

    def objectives(self, objectives: list[Objective], learn: bool) -> list[Objective]:
        """Those of an epoch, from those of the parts before. Without `learn`, the arrays are only read."""
        return objectives

    def begin_epoch(self, phase: str) -> None:
        """Before its callbacks. Only before a phase's first epoch are the weights sure to be current."""

    def after_training(self) -> None:
        """Once the weights are back from the back end, and before any callback sees them."""

    def refresh(self) -> None:
        """Bring up to date what queries read, after any change to the weights."""


class Parts:
    """Each method is `Part`'s, for all of them in order."""

    def __init__(self, parts: Iterable[Part]) -> None:
        self.parts = list(parts)

    def plan(self) -> Plan:
        plan = Plan()
        for part in self.parts:
            plan = part.plan(plan)
        return plan

    def index(self) -> Index:
        index = Index({}, _no_rows, {})
        for part in self.parts:
            index = part.index(index)
        return index

    def check_counts(self, counted: VocabularyCounts) -> None:
        for part in self.parts:
            part.check_counts(counted)

    def add(self, counted: VocabularyCounts, update: bool) -> None:
        for part in self.parts:
            part.add(counted, update)

    def clear(self) -> None:
        for part in self.parts:
            part.clear()

    def copy_from(self, other_model: ModelState) -> None:
        for part in self.parts:
            part.copy_from(other_model)

    def memory(self) -> dict[str, int]:
        return {name: size for part in self.parts for name, size in part.memory().items()}

    def check_trainable(self) -> None:
        for part in self.parts:
            part.check_trainable()

    def admit(self, corpus: Corpus) -> None:
        for part in self.parts:
            part.admit(corpus, self.index())

    def objectives(self, learn: bool) -> list[Objective]:
        objectives: list[Objective] = []
        for part in self.parts:
            objectives = part.objectives(objectives, learn)
        return objectives

    def begin_epoch(self, phase: str) -> None:
        for part in self.parts:
            part.begin_epoch(phase)

    def after_training(self) -> None:
        for part in self.parts:
            part.after_training()

    def refresh(self) -> None:
        for part in self.parts:
            part.refresh()


def _no_rows(tags: list[Hashable]) -> np.ndarray:
    return np.full(len(tags), -1)


def seed_for(model: ModelState, table: int) -> int:
    """A seed for each table, so that no two start alike."""
    return (model.seed or 0) + 7919 * (table + 1)
