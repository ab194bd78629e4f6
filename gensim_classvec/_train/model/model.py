"""gensim's interface, over a model's parts."""

import copy
import os
from collections.abc import Callable, Collection, Hashable, Iterable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from numbers import Integral
from typing import IO, Any, SupportsIndex

import numpy as np
from gensim import utils
from gensim.models import KeyedVectors
from gensim.models.callbacks import CallbackAny2Vec

from ..._support.checks import at_least
from ..._support.cores import thread_count
from ..._support.files import FilePath
from ..._support.notices import logger, progress_bar
from ..._support.values import Sentence
from ..._support.vectors import Neighbours, VectorSource
from ..engine import vocabulary
from ..engine.corpus import Corpus
from ..engine.counting import VocabularyCounter, VocabularyCounts
from ..engine.sources import check_source, is_one_shot
from . import (
    build,
    conversion,
    devices,
    inference,
    overrides,
    persistence,
    pretrained,
    saving,
    settings,
    stock,
    training,
)
from .build import TrimRule
from .parts.attributes import Attributes
from .parts.part import Part, Parts
from .parts.words import Words
from .run import Run
from .training import TrainOptions


@dataclass(frozen=True)
class OwnSettings:
    """The arguments that all our models add to gensim's. `Word2Vec` describes them."""

    attributes: Iterable[str] | None
    pretrained: VectorSource | None
    freeze_words: bool
    shared_negatives: bool
    cache_corpus: bool | None
    progress: bool | None
    cache_dir: FilePath | None
    device: str | None


class Model(stock.Word2Vec, metaclass=stock.StandIn):
    """A subclass names its `_part_types`. Its constructor calls `_configure`, gensim's with no corpus, and `_start`."""

    _stock: type = stock.Word2Vec  # the class that it stands in for

    wv: KeyedVectors
    av: dict[str, KeyedVectors]
    workers: int
    epochs: int
    loss_history: list[float]
    phase: str | None
    device: str
    _usual: dict[str, np.ndarray]  # see `Attributes`
    _scanned: VocabularyCounts | None  # as long as its raw_vocab is kept
    _found: VocabularyCounts | None  # between prepare_vocab and prepare_weights

    def _part_types(self) -> list[type[Part]]:
        return [Words, Attributes]

    def _parts(self) -> Parts:
        return Parts(kind(self) for kind in self._part_types())

    def _run(self) -> Run:
        return Run(self, self._parts())

    def _check_settings(self) -> None:
        if self.device != "cpu" and (names := overrides.overridden(self, overrides.TRAINING_HOOKS, self._stock)):
            raise TypeError(f"{type(self).__name__} overrides {names[0]}, a part of gensim's loop, which no GPU runs")
        settings.check_model(self, self._parts().plan())

    def _check_trainable(self) -> None:
        self._parts().check_trainable()
        self._check_settings()

    # The constructor.

    def _configure(self, own: OwnSettings) -> None:
        if own.freeze_words and own.pretrained is None:
            raise ValueError("freeze_words=True freezes the words found in pretrained=, which was not given")
        names = [own.attributes] if isinstance(own.attributes, str) else own.attributes
        self.attributes = None if names is None else tuple(dict.fromkeys(names))
        self._pretrained, self._had_pretrained = own.pretrained, False
        self.freeze_words = own.freeze_words
        self.shared_negatives = own.shared_negatives
        self.cache_corpus, self.progress = own.cache_corpus, own.progress
        self.cache_dir = None if own.cache_dir is None else os.fspath(own.cache_dir)
        self.device = devices.checked(own.device)
        self.av, self._usual = {}, {}
        self._scanned, self._found, self._highest_count = None, None, 0
        self.loss_history, self.phase = [], None
        self.stop_training = self.stop_phase = False

    def _start(
        self,
        rows: Iterable[Sentence] | None,
        path: FilePath | None,
        trim_rule: TrimRule,
        callbacks: Iterable[CallbackAny2Vec],
    ) -> None:
        self.workers = thread_count(self.workers)
        self._check_settings()
        settings.check_rates(alpha=self.alpha, min_alpha=self.min_alpha)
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
            # Passing the open corpus on lets one reading serve both calls. A user's own method gets what the user gave.
            if not overrides.has_own_steps(self) or is_one_shot(rows):
                rows, path = corpus, None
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

    def use_pretrained(self, source: VectorSource) -> None:
        """Start the words that are added from now on from these vectors. A saved model does not keep them."""
        vectors = pretrained.load_vectors(source)
        if vectors.vector_size != self.vector_size:
            raise ValueError(
                f"the pretrained vectors have {vectors.vector_size} dimensions, but vector_size={self.vector_size}"
            )
        self._pretrained, self._had_pretrained = vectors, True

    # The vocabulary.

    def _open(self, rows: Iterable[Sentence] | None, path: FilePath | None) -> AbstractContextManager[Corpus]:
        if isinstance(rows, Corpus):  # the constructor's
            return nullcontext(rows)
        schema = self._parts().plan().schema
        workers = thread_count(self.workers)
        return closing(Corpus(rows, path, schema, workers, self.cache_corpus, self.cache_dir))

    def _check_corpus_sanity(
        self, corpus_iterable: Iterable[Sentence] | None = None, corpus_file: FilePath | None = None, passes: int = 1
    ) -> None:
        check_source(corpus_iterable, corpus_file)

    def scan_vocab(
        self,
        corpus_iterable: Iterable[Sentence] | None = None,
        corpus_file: FilePath | None = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule = None,
    ) -> tuple[int, int]:
        """Count the corpus into `raw_vocab`, and return its numbers of words and of sentences."""
        parts = self._parts()
        if overrides.needs_gensim(self, ("_scan_vocab",), parts.plan().beyond_gensim):
            self._scanned = None
            return super().scan_vocab(corpus_iterable, corpus_file, progress_per=progress_per, trim_rule=trim_rule)
        counter = VocabularyCounter(parts.plan().schema, self.max_vocab_size, trim_rule)
        bar = progress_bar(self.progress, "vocabulary", unit=" words", unit_scale=True, leave=False)
        with bar, self._open(corpus_iterable, corpus_file) as corpus:
            corpus.count(counter, corpus is corpus_iterable, bar.update)
        return build.take_counts(self, parts, counter)

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the words from `raw_vocab` and set their subsampling, as gensim does."""
        min_count = self.min_count if min_count is None else min_count
        sample = self.sample if sample is None else sample
        report = build.choose_words(self, self._parts(), update, trim_rule, min_count, sample, dry_run)
        if not keep_raw_vocab and not dry_run:
            build.forget_scan(self)
        return report

    def add_null_word(self) -> None:
        row = vocabulary.add_keys(self.wv, [vocabulary.NULL_WORD])
        self.wv.expandos["count"][row] = 1

    def create_binary_tree(self) -> None:
        vocabulary.set_codes(self.wv)

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        self.cum_table = vocabulary.cum_table(self.wv.expandos.get("count", np.zeros(0)), self.ns_exponent, domain)

    def init_weights(self) -> None:
        build.add_rows(self, self._parts(), update=False)

    def update_weights(self) -> None:
        build.add_rows(self, self._parts(), update=True)

    def reset_from(self, other_model: stock.Word2Vec) -> None:
        """Take a copy of another model's vocabulary, with its attributes, tags or classes, and start afresh."""
        other_model = copy.copy(other_model)  # it may be this one, or share its tables
        for name, table in vars(self).items():
            if isinstance(table, KeyedVectors):
                setattr(self, name, copy.copy(table))
        self._parts().clear()
        self._parts().copy_from(other_model)

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """gensim's estimate in bytes, with our own tables."""
        return super().estimate_memory(vocab_size, {**(report or {}), **self._parts().memory()})

    # Training.

    def train(
        self,
        corpus_iterable: Iterable[Sentence] | None = None,
        corpus_file: FilePath | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[CallbackAny2Vec] = (),
        **kwargs: Any,
    ) -> tuple[int, int]:
        """Train on a corpus, with gensim's arguments. Returns the numbers of words trained and read.

        A callback may set `model.stop_training = True`. `word_count` and `queue_factor` have no effect.
        """
        settings.refuse_unknown(kwargs, sentences="corpus_iterable", documents="corpus_iterable")
        options = TrainOptions(
            total_examples=total_examples,
            total_words=total_words,
            epochs=epochs,
            start_alpha=start_alpha,
            end_alpha=end_alpha,
            queue_factor=queue_factor,
            report_delay=report_delay,
            compute_loss=compute_loss,
            callbacks=tuple(callbacks),
        )
        with self._open(corpus_iterable, corpus_file) as corpus:
            self._check_trainable()
            training.set_schedule(self, options)
            totals = training.train(self._run(), corpus, options)
        return totals.trained, totals.tokens

    def _clear_post_train(self) -> None:
        self._parts().refresh()

    # What a trained model can be asked.

    def score(
        self,
        sentences: Iterable[Sentence],
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> np.ndarray:
        """The log-probability of each sentence under the general word vectors. It needs `hs=1`."""
        return inference.log_likelihoods(self, sentences, total_sentences)

    def words_near(self, attribute: str, value: Hashable, topn: int = 10) -> Neighbours:
        """The words nearest to a value of an attribute, with their cosines.

        In CBOW a value is a row of the output layer, so it is compared with the words' rows there.
        """
        return Attributes(self).words_near(attribute, value, topn)

    def composed_wv(self, attribute: str) -> KeyedVectors:
        """For each word, its unit vector plus the unit vector of its commonest value, such as its lemma."""
        return Attributes(self).composed(attribute)

    # Pickles and files.

    def __getstate__(self) -> dict[str, Any]:
        return persistence.state_of(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(persistence.upgraded(state, self._stock))

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        if type(self) in stock.standing_in and not self._parts().plan().beyond_gensim:
            return stock.Blank(type(self), self._stock), (), self.__getstate__()
        return super().__reduce_ex__(protocol)

    def save(
        self,
        fname_or_handle: FilePath | IO[bytes],
        separately: list[str] | None = None,
        sep_limit: int = 10 * 1024**2,
        ignore: Collection[str] = frozenset(),
        pickle_protocol: int = utils.PICKLE_PROTOCOL,
    ) -> None:
        """Save to a path or an open file. If this fails or is killed, an earlier save at the path stays whole."""
        persistence.save(self, fname_or_handle, separately, sep_limit, ignore, pickle_protocol)

    def _load_specials(self, fname: str, mmap: str | None, compress: bool, subname: Callable[..., str]) -> None:
        token, shapes = map(vars(self).get, saving.ONE_SAVE)
        with persistence.fast_subwords(self.wv):
            super()._load_specials(fname, mmap, compress, saving.side_names(subname, token))
        persistence.finish_loading(self, shapes or {})

    @classmethod
    def load(cls, fname: FilePath, mmap: str | None = None, rethrow: bool = False) -> Any:
        """Load a model saved by this package or by gensim. It unpickles, so load only files that you trust."""
        model = saving.load(os.fspath(fname), mmap)
        if not isinstance(model, stock.Word2Vec):
            raise AttributeError(f"{os.fspath(fname)} holds a {type(model).__name__}, which {cls.__name__} cannot load")
        model = cls.from_gensim(model, copy_arrays=False)
        model.device = devices.patched or model.device
        return model

    @classmethod
    def from_gensim(cls, model: stock.Word2Vec, copy_arrays: bool = True) -> Any:
        """A stock gensim model as one of ours, ready to train on."""
        return conversion.from_gensim(cls, model, copy_arrays)

    def to_gensim(self) -> stock.Word2Vec:
        """A copy that is a stock gensim model, with the general vectors, for use where only gensim is installed."""
        return conversion.to_gensim(self)
