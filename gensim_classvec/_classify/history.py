"""Which texts a classifier has had labels for, or has asked about. It keeps their hashes, and never the texts."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._support.values import Label

TEACH, CHECK = "teach", "check"  # a row's purpose: it was chosen for being hard, or drawn at random to check the model


def _none() -> np.ndarray:
    return np.zeros(0, np.uint64)


@dataclass
class History:
    taught: np.ndarray = field(default_factory=_none)  # the texts whose labels trained it
    to_teach: np.ndarray = field(default_factory=_none)  # with or without a label yet
    to_check: np.ndarray = field(default_factory=_none)
    # Each labelled text, and the place of its labels in `label_sets`. Files of old releases have none.
    labelled: np.ndarray = field(default_factory=_none)
    places: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    label_sets: list[list[Label]] = field(default_factory=list)
    files: list[dict[str, Any]] = field(default_factory=list)  # from which the command took labels, with their options

    @classmethod
    def of(
        cls, hashes: np.ndarray, labels: list[list[Label]], purposes: list[str | None], teach: np.ndarray
    ) -> "History":
        """Of labelled rows, of which those in the mask `teach` train the model."""
        sets: dict[tuple[Label, ...], int] = {}
        places = np.array([sets.setdefault(tuple(own), len(sets)) for own in labels], np.int32)
        labelled, first = np.unique(hashes, return_index=True)
        to_teach, to_check = (
            np.unique(hashes[[purpose == wanted for purpose in purposes]]) for wanted in (TEACH, CHECK)
        )
        return cls(np.unique(hashes[teach]), to_teach, to_check, labelled, places[first], list(map(list, sets)))

    def purposes(self, hashes: np.ndarray) -> list[str | None]:
        marks = zip(np.isin(hashes, self.to_check), np.isin(hashes, self.to_teach), strict=True)
        return [CHECK if checks else TEACH if teaches else None for checks, teaches in marks]

    def labels(self, hashes: np.ndarray) -> list[list[Label] | None]:
        known = np.isin(hashes, self.labelled)
        found = iter(self.places[np.searchsorted(self.labelled, hashes[known])].tolist())
        return [self.label_sets[next(found)] if is_known else None for is_known in known]

    def is_no_sample(self, hashes: np.ndarray) -> np.ndarray:
        """Whether a text trained the model or was chosen for being hard, so that its label must make up no figure."""
        return np.isin(hashes, self.taught) | np.isin(hashes, self.to_teach) & ~np.isin(hashes, self.to_check)
