"""Users' subclasses that override a part of gensim's own loop, and so must train in it."""

import os
from collections.abc import Sequence
from typing import Any

from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from ..._support.notices import logger
from ..cpu.backend import check_finite
from ..engine.backend import Epoch, Phase, Tick, Totals
from ..engine.corpus import Corpus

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


def overridden(model: object, names: tuple[str, ...], base: type) -> list[str]:
    """Those of these methods that the model's class, or the model itself, has in place of the base's."""
    return [name for name in names if getattr(getattr(model, name), "__func__", None) is not getattr(base, name)]


def has_own_steps(model: object) -> bool:
    """Whether a method of the user's would be given the constructor's corpus."""
    steps = "build_vocab", "_check_corpus_sanity", "scan_vocab", "_scan_vocab", "train"
    homes = {getattr(model, name).__module__.partition(".")[0] for name in steps}
    return not homes <= {"gensim", "gensim_classvec"}


def needs_gensim(model: Word2Vec, hooks: tuple[str, ...], beyond_gensim: str | None) -> bool:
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


class GensimLoop:
    """The back end that is gensim's own loop. The run has checked the arrays, as gensim's kernels do not."""

    def __init__(
        self, model: Word2Vec, corpus: Corpus, queue_factor: int, delay: float, callbacks: Sequence[CallbackAny2Vec]
    ) -> None:
        self.model = model
        self.options: dict[str, Any] = {"callbacks": callbacks}
        if corpus.path is None:
            self.loop, self.source = model._train_epoch, corpus.rows
            self.options |= {"queue_factor": queue_factor, "report_delay": delay}
        else:
            self.loop, self.source = model._train_epoch_corpusfile, os.fspath(corpus.path)
            if corpus.schema.tags == "documents":
                places = model._get_offsets_and_start_doctags_for_corpusfile(self.source, model.workers)
                self.options["offsets"], self.options["start_doctags"] = places

    def push(self, phase: Phase) -> None:
        self.phase = phase
        self.model.compute_loss = phase.want_loss

    def epoch(self, epoch: Epoch, tick: Tick) -> Totals:
        model = self.model
        before, model.running_training_loss = model.running_training_loss, 0.0
        trained, tokens, _ = self.loop(
            self.source,
            cur_epoch=epoch.number,
            total_examples=epoch.sentences,
            total_words=epoch.tokens,
            **self.options,
        )
        loss, model.running_training_loss = model.running_training_loss, before
        check_finite(self.phase, model.workers)
        tick(1)
        return Totals(tokens=tokens, trained=trained, predictions=trained, loss=loss)

    def pull(self) -> None:
        pass
