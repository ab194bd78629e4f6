"""Callbacks for `train`, in gensim's style."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gensim.models.callbacks import CallbackAny2Vec

if TYPE_CHECKING:
    from ._train.model.model import Model


class EarlyStopping(CallbackAny2Vec):
    """Stops once a measure has not improved for `patience` epochs.

    Where a `ClassWord2Vec` has two phases, each is watched on its own, and stopping the first starts the second.

    Args:
        score: A function of the model, higher being better, such as accuracy on held-out pairs. By default, the
            training loss is watched.
        patience: How many epochs in a row may fail to improve.
        min_delta: The least change that counts as an improvement.
    """

    def __init__(self, score: Callable[[Any], float] | None = None, patience: int = 2, min_delta: float = 0.0) -> None:
        self.score, self.patience, self.min_delta = score, patience, min_delta
        self.best, self.waited = -math.inf, 0
        self._phase: str | None = None

    @property
    def reads_weights(self) -> bool:
        """A callback of your own can set this to False too. The weights then stay on a GPU while it runs."""
        return self.score is not None

    def on_train_begin(self, model: "Model") -> None:
        self._phase = None
        model.compute_loss = model.compute_loss or self.score is None

    def on_epoch_end(self, model: "Model") -> None:
        if model.phase != self._phase:
            self._phase, self.best, self.waited = model.phase, -math.inf, 0
        score = -model.loss_history[-1] if self.score is None else self.score(model)
        if score > self.best + self.min_delta:
            self.best, self.waited = score, 0
        else:
            self.waited += 1
            model.stop_phase = self.waited >= self.patience
