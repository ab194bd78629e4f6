"""What the three models hold: our settings, the vocabulary, and the tables of attributes."""

import copy
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from typing import Any

import numpy as np
from gensim import models
from gensim.models import KeyedVectors

from . import _attributes, _pretrained
from ._engine import tables, vocabulary
from ._engine.census import Census, Found, in_vocabulary
from ._engine.chunks import Schema
from ._engine.corpus import Corpus, Index, check_source
from ._engine.threads import thread_count
from ._files import FilePath
from ._notices import logger, progress_bar

TrimRule = Callable[..., int] | None


class Base(models.Word2Vec):
    """gensim's vocabulary hooks, on our reader."""

    min_count: int
    sample: float
    av: dict[str, KeyedVectors]
    loss_history: list[float]
    _usual: dict[str, np.ndarray]  # see _attributes.add_values
    _found: Found | None  # between scan_vocab and prepare_weights

    def _configure(
        self,
        attributes: Iterable[str] | None = None,
        pretrained: Any = None,
        freeze_words: bool = False,
        shared_negatives: bool = True,
        cache_corpus: bool | None = None,
        progress: bool | None = None,
        cache_dir: FilePath | None = None,
    ) -> None:
        if freeze_words and pretrained is None:
            raise ValueError("freeze_words=True freezes the words found in pretrained=, which was not given")
        names = [attributes] if isinstance(attributes, str) else attributes
        self.attributes = None if names is None else tuple(dict.fromkeys(names))
        self._pretrained = None if pretrained is None else _pretrained.load_vectors(pretrained)
        self.freeze_words, self.shared_negatives = freeze_words, shared_negatives
        self.cache_corpus, self.progress = cache_corpus, progress
        self.cache_dir = None if cache_dir is None else os.fspath(cache_dir)
        self.av, self._usual, self._found, self._highest_count = {}, {}, None, 0
        self.loss_history, self.stop_training, self.stop_phase = [], False, False
        self.phase: str | None = None

    # Reading a corpus.

    def _schema(self) -> Schema:
        return Schema(
            None, self.attributes, "Each 'sentences' item should be a list of words (usually unicode strings)."
        )

    def _tag_rows(self, tags: list[Any]) -> np.ndarray:
        return np.full(len(tags), -1)

    def _index(self) -> Index:
        return Index(self.wv.key_to_index, self._tag_rows, {name: av.key_to_index for name, av in self.av.items()})

    def _open(self, rows: Any, path: Any) -> Any:
        """The corpus, as a context. The constructor passes its own on, so that it is read only once."""
        if isinstance(rows, Corpus):
            return nullcontext(rows)
        return closing(
            Corpus(rows, path, self._schema(), thread_count(self.workers), self.cache_corpus, self.cache_dir)
        )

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
        census = Census(self._schema(), self.max_vocab_size, trim_rule)
        bar = progress_bar(self.progress, "vocabulary", unit=" words", unit_scale=True, leave=False)
        with bar, self._open(corpus_iterable, corpus_file) as corpus:
            corpus.count(census, corpus is corpus_iterable, bar.update)
        return self._take_census(census)

    def _take_census(self, census: Census) -> tuple[int, int]:
        found = census.found()
        self._check_found(found)
        self.raw_vocab, self._found = defaultdict(int, census.word_counts()), found
        logger.info(
            "collected %i word types from a corpus of %i raw words and %i sentences",
            len(self.raw_vocab),
            census.n_tokens,
            census.n_sentences,
        )
        return census.n_tokens, census.n_sentences

    def _check_found(self, found: Found) -> None:
        """Refuse a corpus that lacks what the model is to learn, while the model is still untouched."""
        for name in self.attributes or ():
            if found["words"] and name not in self.av and not found["values"].get(name, ([],))[0]:
                raise ValueError(f"no sentence has a value of the attribute {name!r}")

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
        counts = np.array(list(kept.values()))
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
        if not keep_raw_vocab:
            self.raw_vocab = defaultdict(int)
        return report

    def _forget(self) -> None:
        """Drop everything that hangs on the vocabulary."""
        tables.clear(self.wv)
        self.av, self._usual = {}, {}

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

    def init_weights(self) -> None:
        super().init_weights()
        self._add_rows(0)

    def update_weights(self) -> None:
        old = len(self.wv.vectors)
        tables.grow(self.wv, self.seed)
        for name in ("syn1",) * bool(self.hs) + ("syn1neg",) * bool(self.negative):
            setattr(self, name, np.pad(getattr(self, name), ((0, len(self.wv) - old), (0, 0))))
        self._add_rows(old)

    def _add_rows(self, first_new_word: int) -> None:
        if self._pretrained is not None:
            _pretrained.start_from(self.wv, self._pretrained, first_new_word, self.freeze_words)
        found, self._found = self._found, None
        self._add_tables(found or Census(Schema()).found())

    def _add_tables(self, found: Found) -> None:
        """Give rows to what the scan found besides words."""
        for name, (values, by_word) in found["values"].items():
            by_word = in_vocabulary(by_word, found["words"], self.wv.key_to_index)
            if by_word.nnz:
                av = self.av.setdefault(name, KeyedVectors(self.layer1_size))
                usual = self._usual.get(name, np.zeros((0, 2), np.int64))
                seed = self._seed_for(1 + list(self.av).index(name))
                self._usual[name] = _attributes.add_values(av, usual, values, by_word, seed, zeros=not self.sg)

    def _seed_for(self, table: int) -> int:
        """A seed for each table, so that no two start alike."""
        return (self.seed or 0) + 7919 * (table + 1)

    def reset_from(self, other_model: Any) -> None:
        """Take a copy of another model's vocabulary and attribute values, and start the weights afresh."""
        self.wv, self.av = self._emptied(other_model.wv, self.vector_size), {}
        self._usual = copy.deepcopy(getattr(other_model, "_usual", {}))
        for name, av in getattr(other_model, "av", {}).items():
            self.av[name] = self._emptied(av, self.layer1_size)
            self.av[name].resize_vectors(self._seed_for(len(self.av)))
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
        if self.null_word:
            self.add_null_word()
        if self.hs:
            self.create_binary_tree()
        self.make_cum_table()
        self.init_weights()

    @staticmethod
    def _emptied(other: KeyedVectors, size: int) -> KeyedVectors:
        kv = KeyedVectors(size)
        tables.clear(kv)
        kv.index_to_key, kv.key_to_index = list(other.index_to_key), dict(other.key_to_index)
        kv.expandos = {name: values.copy() for name, values in other.expandos.items()}
        return kv

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """gensim's estimate in bytes, with our own tables."""
        return super().estimate_memory(vocab_size, {**(report or {}), **self._extra_memory()})

    def _extra_memory(self) -> dict[str, int]:
        return {"attributes": sum(av.vectors.nbytes + 200 * len(av) for av in self.av.values())} if self.av else {}

    # Questions about attributes.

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
        vectors = self.wv.vectors if self.sg else self._output_vectors()
        return _attributes.nearest(self.wv.index_to_key, vectors, av.vectors[av.key_to_index[value]], topn)

    def _output_vectors(self) -> np.ndarray:
        if self.negative:
            return self.syn1neg
        # A tree has no row for a word; the signed sum of its path is the direction that makes it likelier.
        paths = zip(self.wv.expandos["point"], self.wv.expandos["code"], strict=True)
        return np.array([(1 - 2 * code.astype(np.float32)) @ self.syn1[point] for point, code in paths])

    def composed_wv(self, attribute: str) -> KeyedVectors:
        """For each word, its unit vector plus the unit vector of its commonest value, such as its lemma."""
        vectors = _attributes.compose(self.wv, self._attribute(attribute), self._usual[attribute])
        return _attributes.keyed_like(self.wv, vectors)
