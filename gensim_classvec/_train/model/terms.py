"""Which rows predict which: a model's arrays as the terms of the kernel's objective."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..engine import tables
from ..kernel.arrays import Classes, Paths, Subwords, Table
from ..kernel.train import Objective
from .sharing import Sharing


@dataclass(frozen=True)
class Terms:
    """A part changes those of the parts before it with `dataclasses.replace`."""

    hidden: Literal["skip-gram", "mean", "sum", "concat"]
    words: Table
    window: int
    shrink: bool
    keep: np.ndarray | None  # each target's chance to survive subsampling
    negative: int
    outputs: Table | None  # for negative sampling
    nodes: Table | None  # for hierarchical softmax, with `paths`
    paths: Paths | None
    attributes: Sequence[Table] = ()
    tags: Table | None = None
    tags_as_attribute: bool = False
    words_predict: bool = True
    null_word: int = 0
    contexts: Table | None = None  # the noise against which CBOW's DW infers
    classes: Classes | None = None
    subwords: Subwords | None = None

    def objective(self, sharing: Sharing | None = None, want_loss: bool = False) -> Objective:
        """Without `sharing`, each prediction has noise of its own."""
        shared = (sharing or Sharing())._asdict()
        pairs = self.hidden == "skip-gram" and self.window > 0  # a token makes many predictions
        if not pairs or self.outputs is None or self.nodes is not None or self.tags is not None:
            shared["tile"] = 0
        return Objective(form=tables.instruction_set(), want_loss=want_loss, **vars(self), **shared)
