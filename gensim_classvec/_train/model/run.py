"""A run of training: its phases and epochs, its callbacks, and the point from which it can resume."""

import copy
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from ..._support.cores import thread_count
from ..._support.notices import logger, progress_bar, warn
from ..._support.pool import Pool
from ..engine.corpus import Index
from ..engine.threads import Epoch, RunEpoch, Totals
from ..kernel.train import Objective
from .derived import forget_derived
from .parts.part import Parts
from .settings import check_model
from .sharing import sharing

CHECKED = 1 << 20  # weights at a time, by one thread
HIGH_ALPHA = 0.5


class GensimHooks(NamedTuple):
    """The methods that gensim's own loop calls, and that a user's subclass may therefore have overridden."""

    clear_post_train: Callable[[], None]
    log_epoch_end: Callable[..., None]
    log_train_end: Callable[..., None]


class Run:
    """Training, as a function of a model's parts and its public settings.

    A driver trains each epoch: `training.py` on threads, or `cluster/driver.py` on Dask. It reads rows by `schema`,
    encodes them by `index`, and trains `objectives`, which changes `weights`.
    """

    def __init__(self, model: Any, parts: Parts, hooks: GensimHooks) -> None:
        self.model, self.parts, self._hooks = model, parts, hooks
        self.schema = parts.plan().schema
        self.phases: list[str] = []  # unless they are set, those of the parts' plan
        self.done = 0  # epochs; a phase that was cut short counts as whole
        self._tokens = 0.0  # of an epoch, roughly; 0 if unknown

    @property
    def index(self) -> Index:
        return self.parts.index()

    @property
    def weights(self) -> dict[str, np.ndarray]:
        return self.parts.weights()

    @property
    def workers(self) -> int:
        return thread_count(self.model.workers)

    @property
    def cache_dir(self) -> str | None:
        return self.model.cache_dir

    @property
    def documents(self) -> KeyedVectors:
        """Only where the schema's tags are documents."""
        return self.model.dv

    def with_documents(self, documents: KeyedVectors) -> "Run":
        """A run that shares all this one's arrays, but trains these documents."""
        model = copy.copy(self.model)
        model.dv = documents
        return Run(model, self.parts.of(model), self._hooks)

    def record(self, event: str, **details: Any) -> None:
        self.model.add_lifecycle_event(event, **details)

    def check(self) -> None:
        """Before any work."""
        self.parts.check_trainable()
        check_model(self.model, self.parts.plan().uses_window)

    def objectives(self, want_loss: bool) -> list[Objective]:
        """What an epoch of the current phase trains."""
        phase = self.parts.terms(learn=True)
        shared = sharing(self.model, self._tokens)
        return [terms.objective(shared, want_loss or self.model.compute_loss) for terms in phase]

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
        model = self.model
        callbacks = list(callbacks)
        resumed = self.done > 0
        self._tokens = tokens or (sentences or 0) * (model.corpus_total_words or 0) / (model.corpus_count or 1)

        def notify(event: str) -> None:
            for callback in callbacks:
                getattr(callback, event)(model)

        if not 0 < max(model.alpha, model.min_alpha) <= HIGH_ALPHA:
            outcome = "diverge" if model.alpha else "change nothing"
            warn(f"alpha={model.alpha} is far from the usual 0.025, so training may {outcome}")
        model.add_lifecycle_event("train", msg=f"training {model} with {model.workers} workers")
        model.running_training_loss, model.stop_training = 0.0, False
        self.phases = self.phases or list(self.parts.plan().phases)
        totals, began = Totals(), time.perf_counter()
        notify("on_train_begin")
        with _Progress(model.progress, len(self.phases) * model.epochs, report_delay) as progress:
            for at, phase in enumerate(self.phases):
                model.stop_phase = False
                for number in range(max(self.done - at * model.epochs, 0), model.epochs):
                    if model.stop_training or model.stop_phase:
                        break
                    model.phase = phase
                    self.parts.begin_epoch(phase)
                    notify("on_epoch_begin")
                    progress.epoch = at * model.epochs + number
                    totals += self._train_epoch(
                        run_epoch, self._next_epoch(number, shared_out, sentences, tokens), progress
                    )
                    self.done = progress.epoch + 1
                    notify("on_epoch_end")
        if not totals.predictions and not model.stop_training and not resumed:
            warn("nothing was trained: the corpus is empty, or no sentence had enough known words after subsampling")
        self._hooks.log_train_end(totals.tokens, totals.trained, time.perf_counter() - began + 1e-9, 0)
        model.train_count += 1
        notify("on_train_end")
        return totals

    def _next_epoch(self, number: int, shared_out: bool, sentences: int | None, tokens: int | None) -> Epoch:
        model = self.model
        fall = (model.alpha - model.min_alpha) / model.epochs
        alpha, end_alpha = (max(model.alpha - fall * at, model.min_alpha) for at in (number, number + 1))
        seed = int.from_bytes(model.random.bytes(8), "little")
        order = self.parts.plan().order or ("interleaved" if shared_out else "forward")
        return Epoch(number, seed, alpha, end_alpha, sentences, tokens, model.batch_words, order)

    def _train_epoch(self, run_epoch: RunEpoch, epoch: Epoch, progress: "_Progress") -> Totals:
        model, began = self.model, time.perf_counter()
        forget_derived(model)  # a callback may have changed anything in place
        try:
            totals = run_epoch(epoch, progress.tick)
        finally:
            self._hooks.clear_post_train()
        for name, weights in self.weights.items():
            if not _is_finite(weights, self.workers):
                raise FloatingPointError(f"training diverged: {name} is no longer finite; lower alpha={model.alpha}")
        self.parts.end_epoch()
        elapsed = time.perf_counter() - began + 1e-9
        model.min_alpha_yet_reached = epoch.end_alpha
        model.total_train_time += elapsed
        if totals.sentences:  # gensim's loop does not count them, and logs for itself
            counts = totals.sentences, epoch.sentences, totals.tokens, epoch.tokens, totals.trained
            self._hooks.log_epoch_end(epoch.number, *counts, elapsed, False)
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
        self.epoch = 0
        self.delay = delay
        self.logged = time.perf_counter()

    def tick(self, fraction: float) -> None:
        self.bar.update(self.epoch + min(fraction, 1) - self.bar.n)
        if time.perf_counter() - self.logged >= self.delay:
            self.logged = time.perf_counter()
            logger.info("EPOCH %i - PROGRESS: at %.2f%%", self.epoch, 100 * fraction)

    def __enter__(self) -> "_Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.close()
