"""gensim's `train`, on the threads of this process."""

from collections.abc import Callable, Sized
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

from ..._support.checks import at_least
from ..engine.corpus import Corpus, no_rows_error
from ..engine.threads import Epoch, RunEpoch, Totals
from . import overrides
from .run import Run

# When gensim's workers share a file, each lowers the rate by its own share of the words only, so short runs learn more.
# This gives the mean rate of gensim's eight workers at any count, and still ends each epoch where it should.
SHARED_FILE_BEND = 15


@dataclass(frozen=True)
class TrainOptions:
    """The arguments of gensim's `train`, besides the corpus."""

    total_examples: int | None
    total_words: int | None
    epochs: int | None
    start_alpha: float | None = None
    end_alpha: float | None = None
    queue_factor: int = 2
    report_delay: float = 1.0
    compute_loss: bool = False
    callbacks: tuple[Any, ...] = ()


def set_schedule(model: Any, options: TrainOptions, check_totals: Callable[..., None]) -> None:
    """As in gensim, the model keeps the rates and the epochs of its last call."""
    alpha = model.alpha if options.start_alpha is None else options.start_alpha
    min_alpha = model.min_alpha if options.end_alpha is None else options.end_alpha
    at_least(0, start_alpha=alpha, end_alpha=min_alpha)
    at_least(0, total_examples=options.total_examples or 0, total_words=options.total_words or 0)
    model.alpha, model.min_alpha = alpha, min_alpha
    check_totals(epochs=options.epochs, total_examples=options.total_examples, total_words=options.total_words)
    at_least(1, Integral, epochs=options.epochs)
    model.epochs = options.epochs


def _on_threads(run: Run, corpus: Corpus, options: TrainOptions, shared_out: bool) -> RunEpoch:
    def run_epoch(epoch: Epoch, tick: Callable[[float], None]) -> Totals:
        if options.callbacks:  # which may have edited the corpus
            corpus.forget_if_edited()
        objectives = run.objectives(options.compute_loss)
        bend = SHARED_FILE_BEND if shared_out else 1
        totals = epoch.train(objectives, corpus.parts(run.index), run.workers, tick, bend)
        if not totals.sentences and corpus.path is None and not isinstance(corpus.rows, Sized):
            raise no_rows_error(corpus.rows)
        return totals

    return run_epoch


def train(run: Run, corpus: Corpus, options: TrainOptions) -> Totals:
    """All the epochs of a run. A subclass that overrides a part of gensim's loop trains in that loop."""
    model, plan = run.model, run.parts.plan()
    shared_out = corpus.path is not None and run.workers > 1
    if overrides.needs_gensim(model, overrides.TRAINING_HOOKS, plan.beyond_gensim):
        corpus.require(model.epochs + corpus.is_counted)
        run_epoch = overrides.in_gensim(
            model,
            corpus,
            options.compute_loss,
            check=partial(run.objectives, want_loss=False),
            queue_factor=options.queue_factor,
            report_delay=options.report_delay,
            callbacks=options.callbacks,
        )
    else:
        corpus.require(1 if corpus.cache else model.epochs * len(run.phases or plan.phases))
        if not corpus.is_counted:
            run.parts.admit(corpus)
        run_epoch = _on_threads(run, corpus, options, shared_out)
    return run.train(
        run_epoch, shared_out, options.total_examples, options.total_words, options.callbacks, options.report_delay
    )
