"""The rows of a contrast: read once, kept on disk, and seen through vectors that know nothing of the labels."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import pairwise
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from .._classes.model import ClassModel
from .._support.notices import logger, progress_bar
from .._support.numbering import ids_in
from .._support.vectors import unit
from .._train.engine.chunks import CHUNK_TOKENS, Schema, read_rows
from .._train.engine.corpus import Store, check_source
from ..word2vec import Word2Vec
from .uses import Uses

WINDOW = 5
COMMON = 3e-3  # a word that is this share of the text counts for half as context (Arora et al. 2017)


def context_vectors(wv: KeyedVectors) -> np.ndarray:
    """Centred and whitened, so that no direction of the space outweighs the others, and with common words damped."""
    share = np.maximum(wv.expandos["count"], 0) / wv.expandos["count"].sum()
    weight, vectors = COMMON / (COMMON + share), unit(wv.vectors)
    vectors -= np.average(vectors, axis=0, weights=share * weight)
    vectors *= weight[:, None]
    spread, axes = np.linalg.eigh((vectors.T * share.astype(np.float32)) @ vectors)
    # A small vocabulary spans few directions, and the rest hold only rounding.
    return vectors @ (axes / np.sqrt(np.maximum(spread, 0) + 1e-3 * spread.mean() + 1e-30)).astype(np.float32)


class StudyText:
    """Row r has the words `keys[words[offsets[r]:offsets[r + 1]]]`, and the label `labels[label[r]]`, or -1."""

    def __init__(self, rows: Iterable[Any], model: ClassModel) -> None:
        check_source(rows, None)
        self.index: dict[Any, int] = {}
        labels, label, done = dict[Any, int](), [np.zeros(0, np.int32)], 0
        bar = progress_bar(model.progress, "reading", unit=" words", unit_scale=True, leave=False)
        with bar, closing(Store(model.cache_dir)) as store:
            for chunk in read_rows(rows, Schema("labels")):
                counts = np.diff(chunk.tag_offsets)
                if counts.max() > 1:
                    raise ValueError(
                        f"row {done + (counts > 1).argmax()} has several labels, so its uses would count on both sides "
                        "of a contrast: give each row one"
                    )
                label.append(np.full(len(counts), -1, np.int32))
                label[-1][counts > 0] = ids_in(labels, chunk.tags.keys, grow=True)[chunk.tags.ids]
                words = ids_in(self.index, chunk.words.keys, grow=True)[chunk.words.ids]
                store.append(words, chunk.offsets, np.zeros(0), np.zeros(1), {})
                done += len(counts)
                bar.update(len(words))
            self.words, self.offsets = store.words.array(), store.offsets.array()
        self.keys, self.labels, self.label = list(self.index), list(labels), np.concatenate(label)

    def __iter__(self) -> Iterator[list[Any]]:
        return (self._spelt(lo, hi) for lo, hi in pairwise(self.offsets))

    def _spelt(self, lo: int, hi: int) -> list[Any]:
        return list(map(self.keys.__getitem__, self.words[lo:hi].tolist()))

    def row(self, number: int) -> list[Any]:
        return self._spelt(self.offsets[number], self.offsets[number + 1])

    def positions(self, word: int) -> np.ndarray:
        starts = range(0, len(self.words), CHUNK_TOKENS)
        return np.concatenate([np.flatnonzero(self.words[at : at + CHUNK_TOKENS] == word) + at for at in starts])

    def uses(self, model: ClassModel, seed: int) -> Uses:
        """Shuffling labels proves nothing about vectors that have seen them, so such a model's are learned afresh."""
        wv = model.wv
        if model.av or not model._tables.general_is_blind():
            logger.info("the general vectors may have seen the labels, so the contrast learns its own")
            names = "vector_size", "window", "min_count", "sample", "sg", "workers", "progress", "cache_dir"
            options = {name: getattr(model, name) for name in names}
            wv = Word2Vec(self, seed=seed, epochs=max(model.epochs, 5), cache_corpus=True, **options).wv
        rows = ids_in(wv.key_to_index, self.keys)
        if rows.max(initial=-1) < 0:
            raise ValueError("the rows have no word in common with the model")
        return Uses(self.words, self.offsets, rows, context_vectors(wv), WINDOW)
