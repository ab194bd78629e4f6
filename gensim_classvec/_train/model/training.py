"""gensim's `train`, in this process."""

from collections.abc import Iterator, Sized
from dataclasses import dataclass
from numbers import Integral

from gensim.models.callbacks import CallbackAny2Vec

from ..._support.checks import at_least
from ..._support.cores import thread_count
from ..engine.backend import Backend, Totals
from ..engine.corpus import Corpus, Encoded
from ..engine.sources import no_rows_error
from . import devices, overrides
from .run import Run, may_edit
from .settings import check_rates
from .state import ModelState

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
    callbacks: tuple[CallbackAny2Vec, ...] = ()


def set_schedule(model: ModelState, options: TrainOptions) -> None:
    """As in gensim, the model keeps the rates and the epochs of its last call."""
    alpha = model.alpha if options.start_alpha is None else options.start_alpha
    min_alpha = model.min_alpha if options.end_alpha is None else options.end_alpha
    check_rates(start_alpha=alpha, end_alpha=min_alpha)
    at_least(0, total_examples=options.total_examples or 0, total_words=options.total_words or 0)
    model.alpha, model.min_alpha = alpha, min_alpha
    model._check_training_sanity(
        epochs=options.epochs, total_examples=options.total_examples, total_words=options.total_words
    )
    at_least(1, Integral, epochs=options.epochs)
    assert options.epochs is not None
    model.epochs = options.epochs


def _backend(run: Run, corpus: Corpus, options: TrainOptions) -> Backend:
    """A subclass that overrides a part of gensim's loop trains in that loop."""
    model, parts, plan = run.model, run.parts, run.parts.plan()
    if overrides.needs_gensim(model, overrides.TRAINING_HOOKS, plan.beyond_gensim):
        corpus.require(model.epochs + corpus.is_counted)
        return overrides.GensimLoop(model, corpus, options.queue_factor, options.report_delay, options.callbacks)
    corpus.require(1 if corpus.cache else model.epochs * len(run.phases or plan.phases))
    if not corpus.is_counted:
        parts.admit(corpus)

    if any(map(may_edit, options.callbacks)):
        corpus.watch()
    elif corpus.cache:  # now, so that the first epoch's time is that of training
        corpus.texts(parts.index())

    # It must not hold `run`, which holds it: the cycle would keep the corpus's temporary file after the call.
    def texts() -> Iterator[Encoded]:
        corpus.forget_if_edited()
        sentences = 0
        for text in corpus.texts(parts.index()):
            sentences += text.sentences
            yield text
        expects_rows = options.total_examples or options.total_words
        if not sentences and expects_rows and corpus.path is None and not isinstance(corpus.rows, Sized):
            raise no_rows_error(corpus.rows)

    return devices.backend_for(model, texts)


def train(run: Run, corpus: Corpus, options: TrainOptions) -> Totals:
    """All the epochs of a run."""
    shared_out = corpus.path is not None and thread_count(run.model.workers) > 1
    return run.train(
        _backend(run, corpus, options),
        options.total_examples,
        options.total_words,
        options.callbacks,
        shared_out=shared_out,
        bend=SHARED_FILE_BEND if shared_out else 1,
        want_loss=options.compute_loss,
        report_delay=options.report_delay,
    )
