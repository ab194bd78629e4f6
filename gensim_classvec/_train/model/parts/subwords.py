"""FastText's words: each is the mean of a row of its own and its n-grams' rows.

gensim's own loops over the words would take longer than training does, so they are not used.
"""

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from ...._fast import subwords
from ...._support.cores import thread_count
from ...._support.vectors import padded, with_random_rows
from ...engine import tables
from ...engine.objective import CharNgrams, Objective, WordRows
from ..overrides import overridden
from .words import Words


class Subwords(Words):
    ROWS = "vectors_vocab"

    def _is_overridden(self, name: str) -> bool:
        """Whether the user's `wv` has a method of its own for this, which must then do the work."""
        return bool(overridden(self.model.wv, (name,), FastTextKeyedVectors))

    def _grow(self) -> None:
        model, wv = self.model, self.model.wv
        if len(wv.vectors_vocab_lockf) == len(wv.vectors_vocab) > 1:
            wv.vectors_vocab_lockf = padded(np.asarray(wv.vectors_vocab_lockf), len(wv), 1)
        if self._is_overridden("resize_vectors"):
            wv.resize_vectors(seed=model.seed)
            return
        size, workers = model.vector_size, thread_count(model.workers)
        wv.vectors_vocab = with_random_rows(wv.vectors_vocab, (len(wv), size), model.seed, workers)
        wv.vectors_ngrams = with_random_rows(wv.vectors_ngrams, (wv.bucket, size), model.seed + 1, workers)
        wv.allocate_vecattrs()
        if self._is_overridden("recalc_char_ngram_buckets"):
            wv.recalc_char_ngram_buckets()
        else:
            subwords.recalc_char_ngram_buckets(wv)
        self._compose()

    def _start_from(self, source: KeyedVectors, first: int) -> np.ndarray:
        """A word's own row makes up what its n-grams lack of its pretrained vector."""
        wv, rows = self.model.wv, super()._start_from(source, first)
        if not first and all(getattr(source, name, None) == getattr(wv, name) for name in ("bucket", "min_n", "max_n")):
            wv.vectors_ngrams[:] = source.vectors_ngrams
        wanted = wv.vectors_vocab[rows]
        self._compose()
        parts = np.array([1 + len(wv.buckets_word[row]) for row in rows], np.float32)
        wv.vectors_vocab[rows] += (wanted - wv.vectors[rows]) * parts[:, None]
        self._compose()
        if self.model.freeze_words and len(rows) and wv.bucket:
            wv.vectors_ngrams_lockf = np.broadcast_to(tables.locks_of(wv, "wv", "vectors_ngrams"), wv.bucket).copy()
            wv.vectors_ngrams_lockf[np.concatenate([wv.buckets_word[row] for row in rows])] = 0
        return rows

    def clear(self) -> None:
        super().clear()
        wv = self.model.wv
        wv.vectors_vocab, wv.vectors_ngrams = wv.vectors, None
        wv.vectors_vocab_lockf, wv.vectors_ngrams_lockf = np.ones((2, 1), np.float32)

    def _ngram_rows(self) -> CharNgrams:
        wv = self.model.wv
        if wv.buckets_word is None or len(wv.buckets_word) != len(wv):
            raise ValueError("wv.buckets_word does not match the vocabulary: add words with build_vocab(update=True)")
        locks = tables.locks_of(wv, "wv", "vectors_ngrams")
        table = tables.table("wv.vectors_ngrams", wv.vectors_ngrams, (wv.bucket, self.model.vector_size), locks)
        return CharNgrams(table, *subwords.flat_buckets(wv))

    def _compose(self) -> None:
        """Bring `wv.vectors`, which queries read, up to date with the rows that train."""
        wv = self.model.wv
        wv.norms = None
        if self._is_overridden("adjust_vectors"):
            wv.adjust_vectors()
        elif wv.bucket and len(wv):
            subwords.adjust_vectors(wv)
        else:
            wv.vectors = wv.vectors_vocab

    def objectives(self, objectives: list[Objective], learn: bool) -> list[Objective]:
        (general,) = super().objectives(objectives, learn)
        if learn and self.model.wv.bucket:
            general = general.with_words(WordRows(general.inputs[0].table, self._ngram_rows()))
        return [general]

    def refresh(self) -> None:
        super().refresh()
        self._compose()
