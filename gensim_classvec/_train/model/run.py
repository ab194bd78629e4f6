"""A run of training: its phases and epochs, its callbacks, and the point from which it can resume."""

import copy
import time
from collections.abc import Iterable
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..._support.cores import thread_count
from ..._support.files import FilePath
from ..._support.notices import logger, progress_bar, warn
from ..._support.pool import Pool
from ..engine.census import Census
from ..engine.corpus import Index
from ..engine.threads import Epoch, RunEpoch, Totals
from ..kernel.train import Objective
from .building import TrimRule
from .goals import Goals
from .objective import follow_vocabulary, forget_derived
from .sharing import sharing

CHECKED = 1 << 20  # weights at a time, by one thread
HIGH_ALPHA = 0.5


class Run:
    """All that a driver knows of a model: `train` drives one on threads, and `distributed.fit` on a cluster.

    A driver reads rows by `schema`, encodes them by `index`, and trains `goals`, which changes `weights`.
    """

    def __init__(self, model: Goals) -> None:
        self._model, self.schema = model, model._schema()
        self.phases: list[str] = []
        self.done = 0  # epochs; a phase that was cut short counts as whole
        self._tokens = 0.0  # of an epoch, roughly; 0 if unknown

    @property
    def index(self) -> Index:
        return self._model._index()

    @property
    def weights(self) -> dict[str, np.ndarray]:
        return self._model._weights()

    @property
    def workers(self) -> int:
        return thread_count(self._model.workers)

    @property
    def cache_dir(self) -> str | None:
        return self._model.cache_dir

    @property
    def documents(self) -> KeyedVectors:
        """Only where the schema's tags are documents."""
        return self._model.dv

    def with_documents(self, documents: KeyedVectors) -> "Run":
        """A run that shares all this one's arrays, but trains these documents."""
        model = copy.copy(self._model)
        model.dv = documents
        return Run(model)

    def record(self, event: str, **details: Any) -> None:
        self._model.add_lifecycle_event(event, **details)

    def goals(self, want_loss: bool) -> list[Objective]:
        """What an epoch of the current phase trains."""
        phase, shared = self._model._phase_terms(), sharing(self._model, self._tokens)
        return [terms.objective(shared, want_loss or self._model.compute_loss) for terms in phase]

    def build(self, census: Census, trim_rule: TrimRule) -> None:
        """Make the vocabulary and the weights from counts that were taken elsewhere."""
        self._model.corpus_total_words, self._model.corpus_count = self._model._take_census(census)
        self._model.prepare_vocab(trim_rule=trim_rule)
        self._model.prepare_weights()
        self._model._check_trainable()

    def save(self, path: FilePath) -> None:
        """Save the model with how far the run has come."""
        self._model._resume = {"phases": self.phases, "done": self.done}
        try:
            self._model.save(path)
        finally:
            del self._model._resume

    def resume(self, saved: Goals) -> None:
        """Go on from what `save` wrote."""
        self._model.__dict__.update(vars(saved), progress=self._model.progress)
        self.phases, self.done = self._model.__dict__.pop("_resume").values()

    def train(
        self,
        run_epoch: RunEpoch,
        shared_out: bool,
        sentences: int | None,
        tokens: int | None,
        callbacks: Iterable[Any],
        report_delay: float = 1.0,
    ) -> Totals:
        """The epochs that are left. `shared_out` says that workers divide the corpus, so that it has no order."""
        model, callbacks, resumed = self._model, list(callbacks), self.done > 0
        self._tokens = tokens or (sentences or 0) * (model.corpus_total_words or 0) / (model.corpus_count or 1)

        def notify(event: str) -> None:
            for callback in callbacks:
                getattr(callback, event)(model)

        if not 0 < max(model.alpha, model.min_alpha) <= HIGH_ALPHA:
            outcome = "diverge" if model.alpha else "change nothing"
            warn(f"alpha={model.alpha} is far from the usual 0.025, so training may {outcome}")
        model.add_lifecycle_event("train", msg=f"training {model} with {model.workers} workers")
        model.running_training_loss, model.stop_training = 0.0, False
        self.phases, totals, began = self.phases or model._phases(), Totals(), time.perf_counter()
        notify("on_train_begin")
        with _Progress(model.progress, len(self.phases) * model.epochs, report_delay) as progress:
            for at, phase in enumerate(self.phases):
                model.stop_phase = False
                for number in range(max(self.done - at * model.epochs, 0), model.epochs):
                    if model.stop_training or model.stop_phase:
                        break
                    model._begin_phase(phase)
                    notify("on_epoch_begin")
                    progress.epoch = at * model.epochs + number
                    totals += self._epoch(run_epoch, self._plan(number, shared_out, sentences, tokens), progress)
                    self.done = progress.epoch + 1
                    notify("on_epoch_end")
        if not totals.predictions and not model.stop_training and not resumed:
            warn("nothing was trained: the corpus is empty, or no sentence had enough known words after subsampling")
        model._log_train_end(totals.tokens, totals.trained, time.perf_counter() - began + 1e-9, 0)
        model.train_count += 1
        notify("on_train_end")
        return totals

    def _plan(self, number: int, shared_out: bool, sentences: int | None, tokens: int | None) -> Epoch:
        model = self._model
        fall = (model.alpha - model.min_alpha) / model.epochs
        alpha, end_alpha = (max(model.alpha - fall * at, model.min_alpha) for at in (number, number + 1))
        seed = int.from_bytes(model.random.bytes(8), "little")
        return Epoch(number, seed, alpha, end_alpha, sentences, tokens, model.batch_words, model._order(shared_out))

    def _epoch(self, run_epoch: RunEpoch, epoch: Epoch, progress: "_Progress") -> Totals:
        model, began = self._model, time.perf_counter()
        forget_derived(model)  # a callback may have changed anything in place
        follow_vocabulary(model)
        try:
            totals = run_epoch(epoch, progress.tick)
        finally:
            model._clear_post_train()
        for name, weights in self.weights.items():
            if not _is_finite(weights, self.workers):
                raise FloatingPointError(f"training diverged: {name} is no longer finite; lower alpha={model.alpha}")
        model._end_epoch()
        elapsed = time.perf_counter() - began + 1e-9
        model.min_alpha_yet_reached = epoch.end_alpha
        model.total_train_time += elapsed
        if totals.sentences:  # gensim's loop does not count them, and logs for itself
            counts = totals.sentences, epoch.sentences, totals.tokens, epoch.tokens, totals.trained
            model._log_epoch_end(epoch.number, *counts, elapsed, False)
        if totals.loss or model.compute_loss:
            model.running_training_loss += totals.loss
            model.loss_history.append(totals.loss / max(totals.predictions, 1))
            progress.bar.set_postfix(loss=f"{model.loss_history[-1]:.4f}", refresh=False)
        return totals


def _is_finite(weights: np.ndarray, workers: int) -> bool:
    with Pool(workers) as pool:
        parts = np.array_split(weights, weights.size // CHECKED + 1)
        return all(pool.map(lambda part: np.isfinite(part).all(), parts))


class _Progress:
    """The bar, and gensim's lines in the log."""

    def __init__(self, show: bool | None, epochs: int, delay: float) -> None:
        layout = "{l_bar}{bar}| {n:.1f}/{total} epochs [{elapsed}<{remaining}{postfix}]"
        self.bar = progress_bar(show, "training", total=epochs, bar_format=layout, smoothing=0)
        self.epoch, self.delay, self.logged = 0, delay, time.perf_counter()

    def tick(self, fraction: float) -> None:
        self.bar.update(self.epoch + min(fraction, 1) - self.bar.n)
        if time.perf_counter() - self.logged >= self.delay:
            self.logged = time.perf_counter()
            logger.info("EPOCH %i - PROGRESS: at %.2f%%", self.epoch, 100 * fraction)

    def __enter__(self) -> "_Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.close()
