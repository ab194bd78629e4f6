"""What a model needs in order to join the blend."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ..features.texts import Texts
from ..settings import Settings
from ..targets import Labels
from ..training_set import TrainingSet


@dataclass(eq=False)
class Member:
    """A dataclass whose fields are all that it needs to predict."""

    labels: Labels

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple["Member", np.ndarray]:
        """The member, and its scores of the rows that are validated: see `TrainingSet.cross_validate`."""
        raise NotImplementedError

    def trust(self, training: TrainingSet) -> float:
        """From 0 to 1: how far to believe its scores until validated rows say otherwise."""
        return 1

    def open(self, settings: Settings, supplied: bool) -> None:
        """After loading, find what the file only names. `supplied` says that the user has just named it."""

    def scores(self, texts: Texts) -> np.ndarray:
        """Texts x classes, on about the scale of log-odds."""
        raise NotImplementedError

    def state(self) -> dict[str, Any]:
        """Arrays and plain values, which the constructor takes back after `labels`."""
        return {field.name: getattr(self, field.name) for field in fields(self)[1:]}
