"""A run of training: its phases and epochs, its callbacks, and the point from which it can resume."""

import time
from collections.abc import Sequence

from gensim.models.callbacks import CallbackAny2Vec

from ..._support.notices import logger, progress_bar, warn
from ..engine.backend import Backend, Epoch, Phase, Totals
from .parts.part import Parts
from .state import ModelState

HIGH_ALPHA = 0.5
LEAST_BATCH, MOST_BATCH = 64, 2**40


def _listens(callback: CallbackAny2Vec, event: str) -> bool:
    return getattr(getattr(callback, event), "__func__", None) is not getattr(CallbackAny2Vec, event)


def may_edit(callback: CallbackAny2Vec) -> bool:
    """Whether it may read or change the weights or the corpus. A callback can say that it does not."""
    return getattr(callback, "reads_weights", True)


class Run:
    """Training, as a function of a model's parts and its public settings. A back end trains each epoch.

    The back end keeps the weights until the phase ends, or until a callback may look at them.
    """

    def __init__(self, model: ModelState, parts: Parts) -> None:
        self.model, self.parts = model, parts
        self.phases: list[str] = []  # unless they are set, those of the parts' plan
        self.done = 0  # epochs; a phase that was cut short counts as whole
        self._lent = False  # whether the back end has the weights

    def train(
        self,
        backend: Backend,
        sentences: int | None,
        tokens: int | None,
        callbacks: Sequence[CallbackAny2Vec] = (),
        *,
        shared_out: bool = False,
        bend: float = 1,
        want_loss: bool = False,
        report_delay: float = 1.0,
    ) -> Totals:
        """The epochs that are left. `shared_out` says that workers divide the corpus, so that it has no order."""
        model, plan = self.model, self.parts.plan()
        self._backend, self._callbacks, self._want_loss = backend, callbacks, want_loss
        self._tokens = tokens or (sentences or 0) * (model.corpus_total_words or 0) / (model.corpus_count or 1)
        order = plan.order or ("interleaved" if shared_out else "forward")
        resumed = self.done > 0

        def epoch(number: int) -> Epoch:
            fall = (model.alpha - model.min_alpha) / model.epochs
            alpha, end_alpha = (max(model.alpha - fall * at, model.min_alpha) for at in (number, number + 1))
            seed = int.from_bytes(model.random.bytes(8), "little")
            batch_words = int(min(max(model.batch_words, LEAST_BATCH), MOST_BATCH))
            return Epoch(number, seed, alpha, end_alpha, sentences, tokens, batch_words, order, bend)

        if not 0 < max(model.alpha, model.min_alpha) <= HIGH_ALPHA:
            outcome = "diverge" if model.alpha else "change nothing"
            warn(f"alpha={model.alpha} is far from the usual 0.025, so training may {outcome}")
        where = f"with {model.workers} workers" if model.device == "cpu" else f"on {model.device}"
        model.add_lifecycle_event("train", msg=f"training {model} {where}")
        model.running_training_loss, model.stop_training = 0.0, False
        self.phases = self.phases or list(plan.phases)
        totals, began = Totals(), time.perf_counter()
        self._notify("on_train_begin")
        with _Progress(model.progress, len(self.phases) * model.epochs, report_delay) as progress:
            for at, phase in enumerate(self.phases):
                model.stop_phase = False
                try:
                    for number in range(max(self.done - at * model.epochs, 0), model.epochs):
                        if model.stop_training or model.stop_phase:
                            break
                        model.phase = phase
                        self.parts.begin_epoch(phase)
                        self._notify("on_epoch_begin")
                        progress.epoch = at * model.epochs + number
                        totals += self._train_epoch(epoch(number), progress)
                        self.done = progress.epoch + 1
                        self._notify("on_epoch_end")
                finally:  # after Ctrl-C too, so that the model has what it learned
                    self._take_back()
        if not totals.predictions and not model.stop_training and not resumed:
            warn("nothing was trained: the corpus is empty, or no sentence had enough known words after subsampling")
        model._log_train_end(totals.tokens, totals.trained, time.perf_counter() - began + 1e-9, 0)
        model.train_count += 1
        self._notify("on_train_end")
        return totals

    def _notify(self, event: str) -> None:
        for callback in self._callbacks:
            if _listens(callback, event):
                if may_edit(callback):
                    self._take_back()
                getattr(callback, event)(self.model)

    def _lend(self) -> None:
        if self._lent:
            return
        model = self.model
        objectives = tuple(self.parts.objectives(learn=True))
        tokens = (self._tokens or model.wv.expandos["count"].sum()) * model.epochs
        want_loss = self._want_loss or model.compute_loss
        self._backend.push(Phase(objectives, tokens, model.alpha, model.shared_negatives, want_loss))
        self._lent = True

    def _take_back(self) -> None:
        if not self._lent:
            return
        self._lent = False
        self._backend.pull()
        self.model._clear_post_train()
        self.parts.after_training()

    def _train_epoch(self, epoch: Epoch, progress: "_Progress") -> Totals:
        model = self.model
        self._lend()
        began = time.perf_counter()
        totals = self._backend.epoch(epoch, progress.tick)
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
