"""`FastText`: gensim's model with subwords, on our engine."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from gensim.models.fasttext import FastTextKeyedVectors
from gensim.models.keyedvectors import prep_vectors

from ..._support.checks import at_least
from ..._support.files import FilePath
from ..._support.vectors import padded
from ..engine import tables
from ..kernel.arrays import Subwords
from ..model import ngrams, objective, stock
from ..model.base import Model
from ..model.building import TrimRule
from ..model.overrides import overridden
from ..model.settings import checked_size, refuse_unknown


class FastText(Model, stock.FastText):
    """A drop-in for `gensim.models.FastText`. It also takes `compute_loss` and our `Word2Vec`'s keyword-only arguments.

    A word found in `pretrained` starts with that vector. `freeze_words` freezes its n-grams too.
    """

    __module__ = "gensim_classvec.fasttext"  # where users and pickles find it
    _stock = stock.FastText
    _word_rows = "vectors_vocab"
    wv: FastTextKeyedVectors

    def __init__(
        self,
        sentences: Iterable[Any] | None = None,
        corpus_file: FilePath | None = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2_000_000,
        trim_rule: TrimRule = None,
        batch_words: int = 10000,
        callbacks: Iterable[Any] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        compute_loss: bool = False,
        attributes: Iterable[str] | None = None,
        pretrained: Any = None,
        freeze_words: bool = False,
        shared_negatives: bool = True,
        cache_corpus: bool | None = None,
        progress: bool | None = None,
        cache_dir: FilePath | None = None,
        **unknown: Any,
    ) -> None:
        given = locals()
        refuse_unknown(unknown)
        at_least(0, Integral, min_n=min_n, max_n=max_n, bucket=bucket)
        self._configure(attributes, pretrained, freeze_words, shared_negatives, cache_corpus, progress, cache_dir)
        super().__init__(**stock.settings(stock.FastText, given) | {"vector_size": checked_size(vector_size)})
        self.compute_loss = bool(compute_loss)
        self._start(sentences, corpus_file, trim_rule, callbacks)

    # The rows. gensim's own loops over the words would take longer than training does.

    def _overrides(self, name: str) -> bool:
        """Whether the user's `wv` has a method of its own for this, which must then do the work."""
        return bool(overridden(self.wv, (name,), FastTextKeyedVectors))

    def _forget(self) -> None:
        super()._forget()
        self.wv.vectors_vocab, self.wv.vectors_ngrams = self.wv.vectors, None
        self.wv.vectors_vocab_lockf, self.wv.vectors_ngrams_lockf = np.ones((2, 1), np.float32)

    def _grow_words(self) -> None:
        wv, old = self.wv, len(self.wv.vectors_vocab)
        if len(wv.vectors_vocab_lockf) == old > 1:
            wv.vectors_vocab_lockf = padded(np.asarray(wv.vectors_vocab_lockf), len(wv), 1)
        if self._overrides("resize_vectors"):
            return wv.resize_vectors(seed=self.seed)
        wv.vectors_vocab = prep_vectors((len(wv), self.vector_size), wv.vectors_vocab, self.seed)
        wv.vectors_ngrams = prep_vectors((wv.bucket, self.vector_size), wv.vectors_ngrams, self.seed + 1)
        wv.allocate_vecattrs()
        if self._overrides("recalc_char_ngram_buckets"):
            wv.recalc_char_ngram_buckets()
        else:
            start, rows = ngrams.buckets(wv.index_to_key, wv.min_n, wv.max_n, wv.bucket)
            wv.buckets_word = [rows.view(np.uint32)[lo:hi] for lo, hi in pairwise(start.tolist())]
        self._compose()

    def _subwords(self, learn: bool) -> Subwords:
        wv = self.wv
        if wv.buckets_word is None or len(wv.buckets_word) != len(wv):
            raise ValueError("wv.buckets_word does not match the vocabulary: add words with build_vocab(update=True)")
        locks = tables.locks_of(wv, "wv", "vectors_ngrams") if learn else None
        table = tables.table("wv.vectors_ngrams", wv.vectors_ngrams, (wv.bucket, self.vector_size), locks)
        start = np.cumsum([0, *map(len, wv.buckets_word)], dtype=np.int64)
        return Subwords(start, np.concatenate(wv.buckets_word, dtype=np.int32, casting="unsafe"), table)

    def _compose(self) -> None:
        """Bring `wv.vectors`, which queries read, up to date with the rows that train."""
        wv, self.wv.norms = self.wv, None
        if self._overrides("adjust_vectors"):
            wv.adjust_vectors()
        elif wv.bucket and len(wv):
            words = tables.keyed_table("wv", wv, self.vector_size, learn=False, rows="vectors_vocab")
            wv.vectors = ngrams.means(words, self._subwords(learn=False))
        else:
            wv.vectors = wv.vectors_vocab

    def _start_words(self, first: int) -> np.ndarray:
        """A word's own row makes up what its n-grams lack of its pretrained vector."""
        wv, theirs, rows = self.wv, self._pretrained, super()._start_words(first)
        if not first and all(getattr(theirs, name, None) == getattr(wv, name) for name in ("bucket", "min_n", "max_n")):
            wv.vectors_ngrams[:] = theirs.vectors_ngrams
        wanted = wv.vectors_vocab[rows]
        self._compose()
        parts = np.array([1 + len(wv.buckets_word[row]) for row in rows], np.float32)
        wv.vectors_vocab[rows] += (wanted - wv.vectors[rows]) * parts[:, None]
        self._compose()
        if self.freeze_words and len(rows) and wv.bucket:
            wv.vectors_ngrams_lockf = np.broadcast_to(tables.locks_of(wv, "wv", "vectors_ngrams"), wv.bucket).copy()
            wv.vectors_ngrams_lockf[np.concatenate([wv.buckets_word[row] for row in rows])] = 0
        return rows

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """gensim's estimate in bytes, with our own tables."""
        wv, row = self.wv, 4 * self.vector_size
        report = {**(report or {}), **self._attribute_memory(), "vocab": len(wv) * (700 if self.hs else 500)}
        report |= dict.fromkeys(("syn0_vocab", *self._layers()), len(wv) * row)
        if wv.bucket:
            hashes = len(ngrams.buckets(wv.index_to_key, wv.min_n, wv.max_n, wv.bucket)[1])
            report |= {"syn0_ngrams": wv.bucket * row, "buckets_word": 64 + 100 * len(wv) + 4 * hashes}
        return report | {"total": sum(report.values())}

    # Training.

    def _weights(self) -> dict[str, np.ndarray]:
        return super()._weights() | ({"wv.vectors_ngrams": self.wv.vectors_ngrams} if self.wv.bucket else {})

    def _phase_terms(self) -> list[objective.Terms]:
        (terms,) = super()._phase_terms()
        if not self.wv.bucket:
            return [terms]
        subwords = objective.derived(self, "subwords", self.wv.vectors_ngrams, lambda: self._subwords(learn=True))
        return [replace(terms, subwords=subwords)]

    def _clear_post_train(self) -> None:
        self._forget_derived()
        self._compose()
