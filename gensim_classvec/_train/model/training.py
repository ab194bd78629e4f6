"""gensim's `train`, and the training that a constructor does."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, cast

from ..._support.checks import at_least
from ..._support.cores import thread_count
from ..._support.notices import logger
from ..engine.corpus import is_one_shot
from . import overrides, settings
from .building import TrimRule, constructing
from .goals import Goals
from .local import on_engine
from .run import Run


class Training(Goals):
    """A constructor calls `_configure`, then gensim's without a corpus, then `_start`."""

    def _start(self, rows: Any, path: Any, trim_rule: TrimRule, callbacks: Iterable[Any]) -> None:
        self.workers = thread_count(self.workers)
        settings.check_model(self)
        if self._pretrained is not None:
            self.use_pretrained(self._pretrained)
        if rows is None and path is None:
            if trim_rule is not None or callbacks:
                logger.warning("trim_rule and callbacks are not kept: pass them to build_vocab and train")
            return
        at_least(1, Integral, epochs=self.epochs)
        self._check_corpus_sanity(corpus_iterable=rows, corpus_file=path, passes=self.epochs + 1)
        with self._open(rows, path) as corpus:
            corpus.require(1 if corpus.cache and not self.max_vocab_size else 2)
            # A user's method may change the rows between the two calls.
            homes = {getattr(self, name).__module__.partition(".")[0] for name in ("build_vocab", "train")}
            if homes <= {"gensim", "gensim_classvec"} or is_one_shot(rows):
                constructing[self] = corpus
            try:
                self.build_vocab(corpus_iterable=rows, corpus_file=path, trim_rule=trim_rule)
                self.train(
                    corpus_iterable=rows,
                    corpus_file=path,
                    total_examples=self.corpus_count,
                    total_words=self.corpus_total_words,
                    epochs=self.epochs,
                    start_alpha=self.alpha,
                    end_alpha=self.min_alpha,
                    compute_loss=self.compute_loss,
                    callbacks=callbacks,
                )
            finally:
                constructing.pop(self, None)

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        **kwargs: Any,
    ) -> tuple[int, int]:
        """Train on a corpus, with gensim's arguments. Returns the numbers of words trained and read.

        A callback may set `model.stop_training = True`. `word_count` and `queue_factor` have no effect.
        """
        settings.refuse_unknown(kwargs, sentences="corpus_iterable", documents="corpus_iterable")
        with self._open(corpus_iterable, corpus_file) as corpus:
            self._check_trainable()
            alpha = self.alpha if start_alpha is None else start_alpha
            min_alpha = self.min_alpha if end_alpha is None else end_alpha
            at_least(0, start_alpha=alpha, end_alpha=min_alpha)
            at_least(0, total_examples=total_examples or 0, total_words=total_words or 0)
            self.alpha, self.min_alpha = alpha, min_alpha
            self._check_training_sanity(epochs=epochs, total_examples=total_examples, total_words=total_words)
            at_least(1, Integral, epochs=epochs)
            self.epochs, run, callbacks = cast(int, epochs), Run(self), list(callbacks)
            shared_out = corpus.path is not None and thread_count(self.workers) > 1
            if overrides.needs_gensim(self, overrides.TRAINING_HOOKS):
                corpus.require(self.epochs + (self in constructing))
                options = {"queue_factor": queue_factor, "report_delay": report_delay, "callbacks": callbacks}
                run_epoch = overrides.in_gensim(self, corpus, compute_loss, **options)
            else:
                corpus.require(1 if corpus.cache else self.epochs * len(self._phases()))
                if self not in constructing:
                    self._admit(corpus)
                run_epoch = on_engine(run, corpus, compute_loss, bool(callbacks), shared_out)
            totals = run.train(run_epoch, shared_out, total_examples, total_words, callbacks, report_delay)
        return totals.trained, totals.tokens
