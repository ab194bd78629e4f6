"""Users' subclasses that override a part of gensim's own loop, and so must train in it."""

import os
from collections.abc import Callable
from typing import Any

from ..._support.notices import logger
from ..engine.corpus import Corpus
from ..engine.threads import Epoch, RunEpoch, Totals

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


def has_own_steps(model: Any) -> bool:
    """Whether a method of the user's would be given the constructor's corpus."""
    steps = "build_vocab", "_check_corpus_sanity", "scan_vocab", "_scan_vocab", "train"
    homes = {getattr(model, name).__module__.partition(".")[0] for name in steps}
    return not homes <= {"gensim", "gensim_classvec"}


def needs_gensim(model: Any, hooks: tuple[str, ...], beyond_gensim: str | None) -> bool:
    """Whether one of these hooks, which only gensim's loop calls, is overridden."""
    if not (names := ", ".join(overridden(model, hooks, model._stock))):
        return False
    if beyond_gensim:
        raise TypeError(
            f"{type(model).__name__} overrides {names}, which needs gensim's own loop, and that loop cannot train "
            f"{beyond_gensim}: use callbacks in place of the override"
        )
    logger.warning("%s overrides %s, so it runs in gensim's own loop, at gensim's speed", type(model).__name__, names)
    return True


def in_gensim(model: Any, corpus: Corpus, want_loss: bool, check: Callable[[], Any], **options: Any) -> RunEpoch:
    """`check` looks at the arrays before each epoch, as gensim's kernels do not."""
    model.compute_loss = model.compute_loss or want_loss
    if corpus.path is not None:
        options = {"callbacks": options["callbacks"]}
        if corpus.schema.tags == "documents":
            places = model._get_offsets_and_start_doctags_for_corpusfile(os.fspath(corpus.path), model.workers)
            options["offsets"], options["start_doctags"] = places

    def run_epoch(epoch: Epoch, tick: Callable[[float], None]) -> Totals:
        check()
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
