"""Training: the objective that a model's arrays make, and the epochs that run it."""

import itertools
import time
from collections.abc import Callable, Iterable, Sized
from numbers import Integral
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np

from . import _settings
from ._base import Base, TrimRule
from ._engine import tables
from ._engine.chunks import Schema, read_rows
from ._engine.corpus import Corpus, second_pass_error
from ._engine.threads import Epoch, Order, Totals, each_sentence, thread_count
from ._kernel.train import Objective
from ._notices import logger, progress_bar, warn

HIGH_ALPHA = 0.5
RunEpoch = Callable[[Epoch, Callable[[float], None]], Totals]

# What is costly to derive, kept off the model so that no pickle holds it.
_derived: WeakKeyDictionary[Any, dict[str, tuple[Any, Any]]] = WeakKeyDictionary()


class Trainer(Base):
    """gensim's training interface, on our engine."""

    workers: int
    alpha: float
    min_alpha: float
    epochs: int

    def _start(self, rows: Any, path: Any, trim_rule: TrimRule, callbacks: Iterable[Any]) -> None:
        """The rest of a constructor, after gensim's has run without a corpus."""
        self.workers = thread_count(self.workers)
        _settings.check_model(self)
        if self._pretrained is not None and self._pretrained.vector_size != self.vector_size:
            raise ValueError(
                f"the pretrained vectors have {self._pretrained.vector_size} dimensions, but "
                f"vector_size={self.vector_size}"
            )
        if rows is None and path is None:
            if trim_rule is not None or callbacks:
                logger.warning("trim_rule and callbacks are not kept: pass them to build_vocab and train")
            return
        _settings.at_least(1, Integral, epochs=self.epochs)
        with self._open(rows, path) as corpus:
            corpus.require(1 if corpus.cache and not self.max_vocab_size else 2)
            self.build_vocab(corpus, trim_rule=trim_rule)
            self.train(
                corpus,
                total_examples=self.corpus_count,
                total_words=self.corpus_total_words,
                epochs=self.epochs,
                callbacks=callbacks,
            )

    # The objective.

    def _uses_window(self) -> bool:
        return True

    def _derive(self, name: str, source: Any, make: Callable[[], Any]) -> Any:
        """`make()`, remembered until `source` is replaced or training goes on."""
        known = _derived.setdefault(self, {})
        if name not in known or known[name][0] is not source:
            known[name] = source, make()
        return known[name][1]

    def _terms(self, learn: bool) -> dict[str, Any]:
        """The arguments of this model's `Objective`, from its arrays as they are now."""
        wv, locks, shape = self.wv, tables.UNLOCKED if learn else None, (len(self.wv), self.layer1_size)
        terms = {
            "form": tables.instruction_set(),
            "hidden": "skip-gram" if self.sg else "mean" if self.cbow_mean else "sum",
            "words": tables.keyed_table("wv", wv, self.vector_size, learn),
            "window": self.window,
            "shrink": self.shrink_windows,
            "keep": np.ascontiguousarray(wv.expandos["sample_int"], np.uint32) if self.sample else None,
            "negative": self.negative,
            "shared": self.shared_negatives,
        }
        if self.negative:
            noise = self._derive("noise", self.cum_table, lambda: tables.word_noise(self.cum_table, len(wv)))
            terms["outputs"] = tables.table("syn1neg", getattr(self, "syn1neg", None), shape, locks, noise)
        if self.hs:
            terms["nodes"] = tables.table("syn1", getattr(self, "syn1", None), shape, locks)
            terms["paths"] = self._derive("paths", wv.expandos.get("point"), lambda: tables.word_paths(wv))
        terms["attributes"] = [
            tables.keyed_table(
                f"av[{name!r}]",
                av,
                self.layer1_size,
                learn,
                None if self.sg else tables.count_noise(av.expandos["count"], self.ns_exponent),
            )
            for name, av in (self.av.items() if learn else ())
        ]
        return terms

    def _phase_terms(self) -> list[dict[str, Any]]:
        """The objectives that an epoch of the current phase trains."""
        return [self._terms(learn=True)]

    def _goals(self, want_loss: bool) -> list[Objective]:
        _derived.pop(self, None)  # a callback may have changed anything in place
        return [Objective(**terms, want_loss=want_loss) for terms in self._phase_terms()]

    def _weights(self) -> dict[str, np.ndarray]:
        """Every array that training changes."""
        weights = {"wv": self.wv.vectors, **{f"av[{name!r}]": av.vectors for name, av in self.av.items()}}
        layer = {"syn1": self.hs, "syn1neg": self.negative}
        return weights | {name: getattr(self, name) for name, used in layer.items() if used}

    # The epochs.

    def _order(self, shared_out: bool) -> Order:
        """How jobs are taken. A corpus that workers share out, as gensim's do a file, has no order to keep."""
        return "interleaved" if shared_out else "forward"

    def _phases(self) -> list[str]:
        return ["general"]

    def _begin_phase(self, phase: str) -> None:
        self.phase = phase

    def _end_epoch(self) -> None:
        """Bring up to date whatever follows the weights."""

    def _clear_post_train(self) -> None:
        super()._clear_post_train()
        _derived.pop(self, None)
        for av in self.av.values():
            av.norms = None

    def _check_trainable(self) -> None:
        self._require_vocabulary()
        _settings.check_model(self)
        if self.hs and not self.negative and len(self.wv) < 2:
            raise ValueError("hs=1 needs at least two words in the vocabulary, and there is one")
        if absent := [name for name in self.attributes or () if name not in self.av]:
            raise ValueError(f"the attributes {absent} have no values: build_vocab saw none beside a known word")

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
        _settings.refuse_unknown(kwargs, sentences="corpus_iterable", documents="corpus_iterable")
        with self._open(corpus_iterable, corpus_file) as corpus:
            self._check_trainable()
            alpha = self.alpha if start_alpha is None else start_alpha
            min_alpha = self.min_alpha if end_alpha is None else end_alpha
            _settings.at_least(
                0,
                start_alpha=alpha,
                end_alpha=min_alpha,
                total_examples=total_examples or 0,
                total_words=total_words or 0,
            )
            self.alpha, self.min_alpha = alpha, min_alpha
            self._check_training_sanity(epochs=epochs, total_examples=total_examples, total_words=total_words)
            _settings.at_least(1, Integral, epochs=epochs)
            self.epochs = cast(int, epochs)
            corpus.require(1 if corpus.cache else self.epochs * len(self._phases()))

            def run_epoch(epoch: Epoch, tick: Callable[[float], None]) -> Totals:
                goals = self._goals(compute_loss or self.compute_loss)
                totals = epoch.train(goals, corpus.parts(self._index()), thread_count(self.workers), tick)
                _check_read(corpus, totals)
                return totals

            order = self._order(corpus.path is not None and thread_count(self.workers) > 1)
            totals = self._run(run_epoch, order, total_examples, total_words, list(callbacks), report_delay)
        return totals.trained, totals.tokens

    def _run(
        self,
        run_epoch: RunEpoch,
        order: Order,
        sentences: int | None,
        tokens: int | None,
        callbacks: list[Any],
        report_delay: float = 1.0,
        done: int = 0,
        phases: list[str] | None = None,
    ) -> Totals:
        """The phases and their epochs, with callbacks, after the first `done` epochs."""

        def notify(event: str) -> None:
            for callback in callbacks:
                getattr(callback, event)(self)

        if not 0 < max(self.alpha, self.min_alpha) <= HIGH_ALPHA:
            warn(
                f"alpha={self.alpha} is far from the usual 0.025, so training may "
                + ("diverge" if self.alpha else "change nothing")
            )
        self.add_lifecycle_event("train", msg=f"training {self} with {self.workers} workers")
        self.running_training_loss, self.stop_training = 0.0, False
        phases, totals, began = phases or self._phases(), Totals(), time.perf_counter()
        notify("on_train_begin")
        with _Progress(self.progress, len(phases) * self.epochs, report_delay) as progress:
            for at, phase in enumerate(phases):
                self.stop_phase = False
                for number in range(max(done - at * self.epochs, 0), self.epochs):
                    if self.stop_training or self.stop_phase:
                        break
                    self._begin_phase(phase)
                    notify("on_epoch_begin")
                    progress.epoch = at * self.epochs + number
                    totals += self._epoch(run_epoch, order, number, sentences, tokens, progress)
                    notify("on_epoch_end")
        if not totals.predictions and not self.stop_training and not done:
            warn("nothing was trained: no sentence had enough known words left after subsampling")
        self._log_train_end(totals.tokens, totals.trained, time.perf_counter() - began + 1e-9, 0)
        self.train_count += 1
        notify("on_train_end")
        return totals

    def _epoch(
        self,
        run_epoch: RunEpoch,
        order: Order,
        number: int,
        sentences: int | None,
        tokens: int | None,
        progress: "_Progress",
    ) -> Totals:
        fall = (self.alpha - self.min_alpha) / self.epochs
        alpha, end_alpha = (max(self.alpha - fall * at, self.min_alpha) for at in (number, number + 1))
        seed = int.from_bytes(self.random.bytes(8), "little")
        began = time.perf_counter()
        try:
            totals = run_epoch(Epoch(seed, alpha, end_alpha, sentences, tokens, self.batch_words, order), progress.tick)
        finally:
            self._clear_post_train()
        for name, weights in self._weights().items():
            if not np.isfinite([weights.min(initial=0), weights.max(initial=0)]).all():
                raise FloatingPointError(f"training diverged: {name} is no longer finite; lower alpha={self.alpha}")
        self._end_epoch()
        elapsed = time.perf_counter() - began + 1e-9
        self.min_alpha_yet_reached = end_alpha
        self.total_train_time += elapsed
        self._log_epoch_end(number, totals.sentences, sentences, totals.tokens, tokens, totals.trained, elapsed, False)
        if totals.loss or self.compute_loss:
            self.running_training_loss += totals.loss
            self.loss_history.append(totals.loss / max(totals.predictions, 1))
            progress.bar.set_postfix(loss=f"{self.loss_history[-1]:.4f}", refresh=False)
        return totals

    def score(
        self,
        sentences: Iterable[Any],
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> np.ndarray:
        """The log-probability of each sentence under the general word vectors. It needs `hs=1`."""
        self._require_vocabulary()
        if not self.hs:
            raise RuntimeError("score needs hierarchical softmax: train with hs=1, negative=0")
        if self.layer1_size != self.vector_size:
            raise RuntimeError("score is not defined for dm_concat=1")
        plain = Trainer._terms(self, learn=False)
        plain.update(outputs=None, keep=None, shrink=False)
        goal, index = Objective(**plain, want_loss=True), self._index()._replace(values={})
        rows = iter(sentences)
        chunks = read_rows(itertools.islice(rows, int(total_sentences)), Schema(strings=Base._schema(self).strings))
        losses = [each_sentence(goal, index.encode(chunk), thread_count(self.workers), 0, 0, 0, 1) for chunk in chunks]
        if next(rows, None) is not None:
            warn(f"only the first {total_sentences} sentences were scored: raise total_sentences")
        return -np.concatenate([np.zeros(0), *losses]).astype(np.float32)


def _check_read(corpus: Corpus, totals: Totals) -> None:
    """An iterable that gives nothing has most likely been used up."""
    if not totals.sentences and corpus.path is None and not isinstance(corpus.rows, Sized):
        raise second_pass_error(corpus.rows)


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
