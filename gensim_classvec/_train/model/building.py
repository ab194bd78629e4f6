"""A model's vocabulary and its first weights, from a corpus."""

import copy
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, nullcontext
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from gensim.models import KeyedVectors

from ..._support import vectors
from ..._support.cores import thread_count
from ..._support.notices import logger, progress_bar, warn
from ..engine import vocabulary
from ..engine.census import Census, Found, in_vocabulary
from ..engine.chunks import Schema
from ..engine.corpus import Corpus, Index, check_source
from . import attributes, pretrained
from .overrides import needs_gensim
from .state import State

TrimRule = Callable[..., int] | None
STRINGS = "Each 'sentences' item should be a list of words (usually unicode strings)."  # gensim's warning

# The corpus of a constructor that is running, so that it is read only once.
constructing: WeakKeyDictionary[Any, Corpus] = WeakKeyDictionary()


class Building(State):
    """gensim's `build_vocab`, in its parts."""

    # The hooks.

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
        vectors.clear(self.wv)
        self.av, self._usual = {}, {}

    def _grow_words(self) -> None:
        """Give rows to the words of `wv` that have none."""
        vectors.grow(self.wv, self.seed)

    def _start_words(self, first: int) -> np.ndarray:
        """Start the words from `first` on from the pretrained vectors, and return the rows of those that they have."""
        return pretrained.start_from(self.wv, self._word_rows, self._pretrained, first, self.freeze_words)

    # Reading a corpus.

    def _index(self) -> Index:
        return Index(self.wv.key_to_index, self._tag_rows, {name: av.key_to_index for name, av in self.av.items()})

    def _open(self, rows: Any, path: Any) -> Any:
        """The corpus, as a context."""
        if (held := constructing.get(self)) and held.rows is rows and held.path is path:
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
        if needs_gensim(self, ("_scan_vocab",)):
            self._scanned = None
            return super().scan_vocab(corpus_iterable, corpus_file, progress_per=progress_per, trim_rule=trim_rule)
        census = Census(self._schema(), self.max_vocab_size, trim_rule)
        bar = progress_bar(self.progress, "vocabulary", unit=" words", unit_scale=True, leave=False)
        with bar, self._open(corpus_iterable, corpus_file) as corpus:
            corpus.count(census, corpus is constructing.get(self), bar.update)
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

    # The weights.

    def init_weights(self) -> None:
        self._grow_words()
        for name in self._layers():
            setattr(self, name, np.zeros((len(self.wv), self.layer1_size), np.float32))
        self._add_rows(0)

    def update_weights(self) -> None:
        old = len(getattr(self.wv, self._word_rows))
        self._grow_words()
        for name in self._layers():
            setattr(self, name, vectors.padded(getattr(self, name), len(self.wv)))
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
        vectors.copy_keys(words, self.wv)
        self._usual = copy.deepcopy(getattr(other_model, "_usual", {}))
        for name, av in getattr(other_model, "av", {}).items():
            self.av[name] = vectors.copy_keys(av, KeyedVectors(self.layer1_size))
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
