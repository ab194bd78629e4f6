"""The base of every model: gensim's interface on our engine, and the hooks that our subclasses fill in."""

import copy
import itertools
import os
import pickle
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import closing, nullcontext
from dataclasses import replace
from numbers import Integral
from typing import Any, cast
from weakref import WeakKeyDictionary

import numpy as np
import smart_open
from gensim import utils
from gensim.models import KeyedVectors

from .. import _upgrade, _vectors
from .._checks import at_least
from .._engine import vocabulary
from .._engine.census import Census, Found, in_vocabulary
from .._engine.chunks import Schema, read_rows
from .._engine.corpus import Corpus, Index, check_source, is_one_shot
from .._engine.threads import Order, each_sentence, thread_count
from .._files import FilePath
from .._notices import logger, progress_bar, warn
from . import attributes, conversion, loops, objective, pretrained, saving, settings, stock
from .objective import Terms
from .run import Run

TrimRule = Callable[..., int] | None
STRINGS = "Each 'sentences' item should be a list of words (usually unicode strings)."  # gensim's warning

# The corpus of a constructor that is running, so that it is read only once.
_constructing: WeakKeyDictionary[Any, Corpus] = WeakKeyDictionary()


class Model(stock.Word2Vec, metaclass=stock.StandIn):
    """A subclass of gensim's Word2Vec that trains on our engine."""

    wv: KeyedVectors
    av: dict[str, KeyedVectors]
    workers: int
    epochs: int
    min_count: int
    sample: float
    alpha: float
    min_alpha: float
    loss_history: list[float]
    _usual: dict[str, np.ndarray]  # see attributes.add_values
    _scanned: Found | None  # as long as its raw_vocab is kept
    _found: Found | None  # between prepare_vocab and prepare_weights
    _resume: dict[str, Any]  # only in a checkpoint

    # The hooks. Our subclasses override these and gensim's public methods, and nothing else.

    _stock: type = stock.Word2Vec  # the class that it stands in for
    _word_rows = "vectors"  # the array of `wv` that has a trained row for each word
    _slow_fall = False  # whether, as with gensim's corpus_file, the rate falls only 1 / workers of its way in an epoch

    def _schema(self) -> Schema:
        """What is read from a row besides its words."""
        return Schema(None, self.attributes, STRINGS)

    def _tag_rows(self, tags: list[Any]) -> np.ndarray:
        """The rows of those labels or document tags."""
        return np.full(len(tags), -1)

    def _check_found(self, found: Found) -> None:
        """Refuse a corpus that lacks what the model is to learn, while the model is still untouched."""
        for name in self.attributes or ():
            if found["words"] and name not in self.av and not found["values"].get(name, ([],))[0]:
                raise ValueError(f"no sentence has a value of the attribute {name!r}")

    def _add_tables(self, found: Found) -> None:
        """Give rows to what the scan found besides words."""
        for name, (values, by_word) in found["values"].items():
            by_word = in_vocabulary(by_word, found["words"], self.wv)
            if by_word.nnz:
                av = self.av.setdefault(name, KeyedVectors(self.layer1_size))
                usual = self._usual.get(name, np.zeros((0, 2), np.int64))
                seed = self._seed_for(1 + list(self.av).index(name))
                self._usual[name] = attributes.add_values(av, usual, values, by_word, seed, zeros=not self.sg)

    def _forget(self) -> None:
        """Drop everything that hangs on the vocabulary."""
        _vectors.clear(self.wv)
        self.av, self._usual = {}, {}

    def _grow_words(self) -> None:
        """Give rows to the words of `wv` that have none."""
        _vectors.grow(self.wv, self.seed)

    def _start_words(self, first: int) -> np.ndarray:
        """Start the words from `first` on from the pretrained vectors, and return the rows of those that they have."""
        return pretrained.start_from(self.wv, self._word_rows, self._pretrained, first, self.freeze_words)

    def _weights(self) -> dict[str, np.ndarray]:
        """Every array that training changes."""
        weights = {"wv": getattr(self.wv, self._word_rows), **{f"av[{n!r}]": av.vectors for n, av in self.av.items()}}
        return weights | {name: getattr(self, name) for name in self._layers()}

    def _beyond_gensim(self) -> str | None:
        """What the model learns that gensim's own class cannot."""
        return "attributes" if self.av or self.attributes else None

    def _uses_window(self) -> bool:
        return True

    def _check_trainable(self) -> None:
        self._require_vocabulary()
        settings.check_model(self)
        if self.hs and not self.negative and len(self.wv) < 2:
            raise ValueError("hs=1 needs at least two words in the vocabulary, and there is one")
        if absent := [name for name in self.attributes or () if name not in self.av]:
            raise ValueError(f"the attributes {absent} have no values: build_vocab saw none beside a known word")

    def _order(self, shared_out: bool) -> Order:
        """How jobs are taken. A corpus that workers share out, as gensim's do a file, has no order to keep."""
        return "interleaved" if shared_out else "forward"

    def _phases(self) -> list[str]:
        """Each has `epochs` epochs."""
        return ["general"]

    def _begin_phase(self, phase: str) -> None:
        self.phase: str | None = phase

    def _phase_terms(self) -> list[Terms]:
        """The objectives that an epoch of the current phase trains."""
        return [objective.word_terms(self, learn=True)]

    def _end_epoch(self) -> None:
        """Bring up to date whatever follows the weights."""

    # A constructor calls `_configure`, then gensim's without a corpus, then `_start`.

    def _configure(
        self,
        attributes: Iterable[str] | None,
        pretrained: Any,
        freeze_words: bool,
        shared_negatives: bool,
        cache_corpus: bool | None,
        progress: bool | None,
        cache_dir: FilePath | None,
    ) -> None:
        if freeze_words and pretrained is None:
            raise ValueError("freeze_words=True freezes the words found in pretrained=, which was not given")
        names = [attributes] if isinstance(attributes, str) else attributes
        self.attributes = None if names is None else tuple(dict.fromkeys(names))
        self._pretrained, self._had_pretrained = pretrained, False
        self.freeze_words, self.shared_negatives = freeze_words, shared_negatives
        self.cache_corpus, self.progress = cache_corpus, progress
        self.cache_dir = None if cache_dir is None else os.fspath(cache_dir)
        self.av, self._usual, self._scanned, self._found, self._highest_count = {}, {}, None, None, 0
        self.loss_history, self.stop_training, self.stop_phase, self.phase = [], False, False, None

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
                _constructing[self] = corpus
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
                _constructing.pop(self, None)

    def use_pretrained(self, source: Any) -> None:
        """Start the words that are added from now on from these vectors. A saved model does not keep them."""
        vectors = pretrained.load_vectors(source)
        if vectors.vector_size != self.vector_size:
            raise ValueError(
                f"the pretrained vectors have {vectors.vector_size} dimensions, but vector_size={self.vector_size}"
            )
        self._pretrained, self._had_pretrained = vectors, True

    # Reading a corpus.

    def _index(self) -> Index:
        return Index(self.wv.key_to_index, self._tag_rows, {name: av.key_to_index for name, av in self.av.items()})

    def _open(self, rows: Any, path: Any) -> Any:
        """The corpus, as a context."""
        if (held := _constructing.get(self)) and held.rows is rows and held.path is path:
            return nullcontext(held)
        workers = thread_count(self.workers)
        return closing(Corpus(rows, path, self._schema(), workers, self.cache_corpus, self.cache_dir))

    def _check_corpus_sanity(self, corpus_iterable: Any = None, corpus_file: Any = None, passes: int = 1) -> None:
        check_source(corpus_iterable, corpus_file)

    def scan_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule = None,
    ) -> tuple[int, int]:
        """Count the corpus into `raw_vocab`, and return its numbers of words and of sentences."""
        if loops.needs_gensim(self, ("_scan_vocab",)):
            self._scanned = None
            return super().scan_vocab(corpus_iterable, corpus_file, progress_per=progress_per, trim_rule=trim_rule)
        census = Census(self._schema(), self.max_vocab_size, trim_rule)
        bar = progress_bar(self.progress, "vocabulary", unit=" words", unit_scale=True, leave=False)
        with bar, self._open(corpus_iterable, corpus_file) as corpus:
            corpus.count(census, corpus is _constructing.get(self), bar.update)
        return self._take_census(census)

    def _take_census(self, census: Census) -> tuple[int, int]:
        found = census.found()
        self._check_found(found)
        self.raw_vocab, self._scanned = defaultdict(int, census.word_counts()), found
        logger.info(
            "collected %i word types from a corpus of %i raw words and %i sentences",
            len(self.raw_vocab),
            census.n_tokens,
            census.n_sentences,
        )
        return census.n_tokens, census.n_sentences

    # The vocabulary.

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
        if update and not len(self.wv.vectors):
            raise RuntimeError("update=True needs a vocabulary to add to: call build_vocab without it first")
        raw = self.raw_vocab
        min_count, sample = (
            self.min_count if min_count is None else min_count,
            self.sample if sample is None else sample,
        )
        self.effective_min_count = vocabulary.effective_min_count(raw, min_count, self.max_final_vocab)
        kept = vocabulary.retained(raw, self.effective_min_count, trim_rule)
        counts = vocabulary.as_counts(kept.values())
        probability = vocabulary.keep_probability(counts, sample)
        report = {
            "drop_unique": len(raw) - len(kept),
            "retain_total": sum(kept.values()),
            "downsample_unique": int((probability < 1).sum()),
            "downsample_total": int((probability * counts).sum()),
            "num_retained_words": len(kept),
        }
        self.add_lifecycle_event("prepare_vocab", msg=f"effective_min_count={self.effective_min_count} gives {report}")
        if dry_run:
            return report

        if not update:
            self.min_count, self.sample, self._highest_count = min_count, sample, max(raw.values(), default=0)
            if len(self.wv):
                self._forget()
        vocabulary.add_words(self.wv, list(kept), raw, probability)
        if self.null_word and kept and vocabulary.NULL_WORD not in self.wv.key_to_index:
            self.add_null_word()
        if self.sorted_vocab and not update:
            self.wv.sort_by_descending_frequency()
        if self.hs:
            self.create_binary_tree()
        if self.negative:
            self.make_cum_table()
        self._found = self._scanned
        if not keep_raw_vocab:
            self.raw_vocab, self._scanned = defaultdict(int), None
        return report

    def add_null_word(self) -> None:
        row = vocabulary.add_keys(self.wv, [vocabulary.NULL_WORD])
        self.wv.expandos["count"][row] = 1

    def create_binary_tree(self) -> None:
        vocabulary.set_codes(self.wv)

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        self.cum_table = vocabulary.cum_table(self.wv.expandos.get("count", np.zeros(0)), self.ns_exponent, domain)

    def _require_vocabulary(self) -> None:
        if not self.wv.key_to_index and self._highest_count:
            raise RuntimeError(
                f"the vocabulary is empty: min_count={self.effective_min_count} (with any trim_rule) "
                f"removes every word, as the highest count is {self._highest_count}"
            )
        if not self.wv.key_to_index:
            raise RuntimeError("you must first build vocabulary, from a corpus that holds words")

    # The weights.

    def _layers(self) -> list[str]:
        return ["syn1"] * bool(self.hs) + ["syn1neg"] * bool(self.negative)

    def _seed_for(self, table: int) -> int:
        """A seed for each table, so that no two start alike."""
        return (self.seed or 0) + 7919 * (table + 1)

    def init_weights(self) -> None:
        self._grow_words()
        for name in self._layers():
            setattr(self, name, np.zeros((len(self.wv), self.layer1_size), np.float32))
        self._add_rows(0)

    def update_weights(self) -> None:
        old = len(getattr(self.wv, self._word_rows))
        self._grow_words()
        for name in self._layers():
            setattr(self, name, _vectors.padded(getattr(self, name), len(self.wv)))
        self._add_rows(old)

    def _add_rows(self, first_new_word: int) -> None:
        if self._pretrained is not None:
            self._start_words(first_new_word)
        elif self._had_pretrained and len(self.wv) > first_new_word:
            warn("new words start at random: pretrained vectors are not saved, so call use_pretrained after loading")
        found, self._found = self._found, None
        self._add_tables(found or Census(Schema()).found())

    def reset_from(self, other_model: Any) -> None:
        """Take a copy of another model's vocabulary and attribute values, and start the weights afresh."""
        words, self.wv = other_model.wv, copy.copy(self.wv)
        self._forget()
        _vectors.copy_keys(words, self.wv)
        self._usual = copy.deepcopy(getattr(other_model, "_usual", {}))
        for name, av in getattr(other_model, "av", {}).items():
            self.av[name] = _vectors.copy_keys(av, KeyedVectors(self.layer1_size))
            self.av[name].resize_vectors(self._seed_for(len(self.av)))
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
        if self.null_word:
            self.add_null_word()
        if self.hs:
            self.create_binary_tree()
        self.make_cum_table()
        self.init_weights()

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """gensim's estimate in bytes, with our own tables."""
        return super().estimate_memory(vocab_size, {**(report or {}), **self._attribute_memory()})

    def _attribute_memory(self) -> dict[str, int]:
        return {"attributes": sum(av.vectors.nbytes + 200 * len(av) for av in self.av.values())} if self.av else {}

    # Training.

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
            if loops.needs_gensim(self, loops.TRAINING_HOOKS):
                corpus.require(self.epochs + (self in _constructing))
                options = {"queue_factor": queue_factor, "report_delay": report_delay, "callbacks": callbacks}
                run_epoch = loops.in_gensim(run, corpus, compute_loss, **options)
            else:
                corpus.require(1 if corpus.cache else self.epochs * len(self._phases()))
                run_epoch = loops.on_engine(run, corpus, compute_loss)
            shared_out = corpus.path is not None and thread_count(self.workers) > 1
            totals = run.train(run_epoch, shared_out, total_examples, total_words, callbacks, report_delay)
        return totals.trained, totals.tokens

    def _clear_post_train(self) -> None:
        super()._clear_post_train()
        self._forget_derived()

    def _forget_derived(self) -> None:
        objective.forget_derived(self)
        for av in self.av.values():
            av.norms = None

    # Questions.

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
        plain = replace(objective.word_terms(self, learn=False), outputs=None, keep=None, shrink=False)
        goal, index, rows = plain.objective(want_loss=True), self._index()._replace(values={}), iter(sentences)
        chunks = read_rows(itertools.islice(rows, int(total_sentences)), Schema(strings=STRINGS))
        losses = [each_sentence(goal, index.encode(chunk), thread_count(self.workers), 0, 0, 0, 1) for chunk in chunks]
        if next(rows, None) is not None:
            warn(f"only the first {total_sentences} sentences were scored: raise total_sentences")
        return -np.concatenate([np.zeros(0), *losses]).astype(np.float32)

    def _attribute(self, name: str) -> KeyedVectors:
        if name not in self.av:
            raise KeyError(f"the model has no attribute {name!r}; it has {list(self.av)}")
        return self.av[name]

    def words_near(self, attribute: str, value: Any, topn: int = 10) -> list[tuple[Any, float]]:
        """The words nearest to a value of an attribute, with their cosines.

        In CBOW a value is a row of the output layer, so it is compared with the words' rows there.
        """
        av = self._attribute(attribute)
        if value not in av.key_to_index:
            raise KeyError(f"the attribute {attribute!r} has no value {value!r}")
        vectors = self.wv.vectors if self.sg else attributes.output_vectors(self)
        return _vectors.nearest(self.wv.index_to_key, vectors, av.vectors[av.key_to_index[value]], topn)

    def composed_wv(self, attribute: str) -> KeyedVectors:
        """For each word, its unit vector plus the unit vector of its commonest value, such as its lemma."""
        vectors = attributes.compose(self.wv, self._attribute(attribute), self._usual[attribute])
        return _vectors.keyed_like(self.wv, vectors)

    # Saving, and gensim's own classes.

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"format_version": _upgrade.MODEL.version}
        if len(self.wv):
            state["_pretrained"] = None  # its work is done, and it may be far larger than the model
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "format_version" in state:
            self.__dict__.update(_upgrade.MODEL.upgraded(state, state["format_version"]))
        else:  # under the patch, gensim's own pickles make our classes
            self.__dict__.update(conversion.our_defaults(self._stock) | state)

    def __reduce_ex__(self, protocol: Any) -> Any:
        if type(self) in stock.standing_in and not self._beyond_gensim():
            return stock.Blank(type(self), self._stock), (), self.__getstate__()
        return super().__reduce_ex__(protocol)

    def save(
        self,
        fname_or_handle: Any,
        separately: list[str] | None = None,
        sep_limit: int = 10 * 1024**2,
        ignore: Collection[str] = frozenset(),
        pickle_protocol: int = utils.PICKLE_PROTOCOL,
    ) -> None:
        """Save to a path or an open file. If this fails or is killed, an earlier save at the path stays whole."""
        self.add_lifecycle_event("saving", fname_or_handle=str(fname_or_handle))
        if hasattr(fname_or_handle, "write"):
            pickle.dump(self, fname_or_handle, pickle_protocol)
        elif "://" in os.fspath(fname_or_handle):
            with smart_open.open(fname_or_handle, "wb") as file:
                pickle.dump(self, file, pickle_protocol)
        else:
            flat = copy.copy(self)  # only direct attributes get side files and mmap
            flat.__dict__.update({f"av_{at}": av for at, av in enumerate(self.av.values())}, av=dict.fromkeys(self.av))
            flat._shapes = {name: array.shape for name, array in saving.arrays_of(flat).items()}
            saving.save(flat, os.fspath(fname_or_handle), separately, sep_limit, ignore, pickle_protocol)

    def _load_specials(self, fname: str, mmap: str | None, compress: bool, subname: Callable[..., str]) -> None:
        token, shapes = (self.__dict__.get(name) for name in saving.ONE_SAVE)
        super()._load_specials(fname, mmap, compress, saving.side_names(subname, token))
        saving.check_shapes(self, shapes or {})
        self.av = {name: self.__dict__.pop(f"av_{at}", av) for at, (name, av) in enumerate(self.av.items())}
        saving.drop_side_lists(self)
        if not hasattr(self, "format_version"):
            conversion.mend_sampling(self.wv)

    @classmethod
    def load(cls, fname: Any, mmap: str | None = None, rethrow: bool = False) -> Any:
        """Load a model saved by this package or by gensim. It unpickles, so load only files that you trust."""
        model = saving.load(os.fspath(fname), mmap)
        if not isinstance(model, stock.Word2Vec):
            raise AttributeError(f"{os.fspath(fname)} holds a {type(model).__name__}, which {cls.__name__} cannot load")
        return cls.from_gensim(model, copy_arrays=False)

    @classmethod
    def from_gensim(cls, model: Any, copy_arrays: bool = True) -> Any:
        """A stock gensim model as one of ours, ready to train on."""
        return conversion.from_gensim(cls, model, copy_arrays)

    def to_gensim(self) -> Any:
        """A copy that is a stock gensim model, with the general vectors, for use where only gensim is installed."""
        return conversion.to_gensim(self)
