"""Documents' vectors on a cluster. Each partition keeps its own, and only the tags that several have are merged."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..engine.backend import Phase
from ..engine.objective import Noise, Objective, Table, TagRows, Target


class Tags(NamedTuple):
    """A table of documents, with its noise if they are predicted."""

    table: Table
    noise: Noise | None

    @classmethod
    def of(cls, phase: Phase) -> "Tags":
        (objective,) = phase.objectives
        found = [cls(lookup.table, None) for lookup in objective.inputs if isinstance(lookup, TagRows)]
        found += [cls(each.lookup.table, each.noise) for each in objective.targets if isinstance(each.lookup, TagRows)]
        return found[0]

    def take(self, rows: np.ndarray) -> "Tags":
        """A copy of these rows alone."""
        locks = self.table.locks
        if locks is not None and len(locks) > 1:
            locks = locks[rows]
        noise = None if self.noise is None else Noise(self.noise.weights[rows])
        return Tags(Table(self.table.name, self.table.rows[rows], locks), noise)

    def put_in(self, phase: Phase) -> Phase:
        """A phase that shares all its other arrays with this one, but trains these documents."""
        return replace(phase, objectives=tuple(map(self._put_in, phase.objectives)))

    def _put_in(self, objective: Objective) -> Objective:
        inputs = [replace(each, table=self.table) if isinstance(each, TagRows) else each for each in objective.inputs]
        targets = [
            Target(replace(each.lookup, table=self.table), self.noise) if isinstance(each.lookup, TagRows) else each
            for each in objective.targets
        ]
        return replace(objective, inputs=tuple(inputs), targets=tuple(targets))


class OwnDocuments(NamedTuple):
    """A partition's own. Its rows `ours` are tags that others have too: the rows `theirs` of the shared table."""

    tags: Tags
    ours: np.ndarray
    theirs: np.ndarray

    @property
    def vectors(self) -> np.ndarray:
        return self.tags.table.rows
