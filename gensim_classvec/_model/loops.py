"""An epoch in this process: on our engine, or in gensim's own loop for a subclass that has changed a part of it."""

import os
from collections.abc import Callable, Sized
from dataclasses import replace
from typing import Any

from .._engine.corpus import Corpus, no_rows_error
from .._engine.threads import Epoch, Totals, thread_count
from .._notices import logger
from .run import Run, RunEpoch

TRAINING_HOOKS = (
    "_train_epoch",
    "_train_epoch_corpusfile",
    "_worker_loop",
    "_worker_loop_corpusfile",
    "_job_producer",
    "_do_train_job",
    "_do_train_epoch",
    "_get_next_alpha",
    "_get_thread_working_mem",
    "_raw_word_count",
    "_log_epoch_progress",
    "_log_progress",
)


def overridden(model: Any, names: tuple[str, ...], base: type) -> list[str]:
    """Those of these methods that the model's class, or the model itself, has in place of the base's."""
    return [name for name in names if getattr(getattr(model, name), "__func__", None) is not getattr(base, name)]


def needs_gensim(model: Any, hooks: tuple[str, ...]) -> bool:
    """Whether one of these hooks, which only gensim's loop calls, is overridden."""
    if not (names := ", ".join(overridden(model, hooks, model._stock))):
        return False
    if beyond := model._beyond_gensim():
        raise TypeError(
            f"{type(model).__name__} overrides {names}, which needs gensim's own loop, and that loop cannot train "
            f"{beyond}: use callbacks in place of the override"
        )
    logger.warning("%s overrides %s, so it runs in gensim's own loop, at gensim's speed", type(model).__name__, names)
    return True


def on_engine(run: Run, corpus: Corpus, want_loss: bool) -> RunEpoch:
    def run_epoch(epoch: Epoch, tick: Callable[[float], None]) -> Totals:
        goals = run.goals(want_loss or run.model.compute_loss)
        if corpus.path is not None and run.model._slow_fall:
            epoch = replace(epoch, end_alpha=epoch.rate(1 / thread_count(run.model.workers)))
        totals = epoch.train(goals, corpus.parts(run.index), thread_count(run.model.workers), tick)
        if not totals.sentences and corpus.path is None and not isinstance(corpus.rows, Sized):
            raise no_rows_error(corpus.rows)
        return totals

    return run_epoch


def in_gensim(run: Run, corpus: Corpus, want_loss: bool, **options: Any) -> RunEpoch:
    model = run.model
    model.compute_loss = model.compute_loss or want_loss
    if corpus.path is not None:
        options = {"callbacks": options["callbacks"]}
        if run.schema.tags == "documents":
            places = model._get_offsets_and_start_doctags_for_corpusfile(os.fspath(corpus.path), model.workers)
            options["offsets"], options["start_doctags"] = places

    def run_epoch(epoch: Epoch, tick: Callable[[float], None]) -> Totals:
        run.goals(False)  # which checks the arrays, as gensim's kernels do not
        loop = model._train_epoch if corpus.path is None else model._train_epoch_corpusfile
        source = corpus.rows if corpus.path is None else os.fspath(corpus.path)
        before, model.running_training_loss = model.running_training_loss, 0.0
        trained, tokens, _ = loop(
            source, cur_epoch=epoch.number, total_examples=epoch.sentences, total_words=epoch.tokens, **options
        )
        loss, model.running_training_loss = model.running_training_loss, before
        tick(1)
        return Totals(tokens=tokens, trained=trained, predictions=trained, loss=loss)

    return run_epoch
