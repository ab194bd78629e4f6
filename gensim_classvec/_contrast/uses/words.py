"""A use as the sum of the vectors of the words around it."""

from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..._support.numbering import ids_in
from ..._support.values import Word
from ..._support.vectors import keyed, unit
from ..._text.tokenizer import encodable
from ...fasttext import FastText
from .. import loops
from ..reach import Reach
from ..text import Spans, StudyText
from . import Uses

WINDOW = 30  # words on each side, each of which weighs 1 / its distance
COMMON = 3e-3  # a word that is this share of the text counts for half as context (Arora et al. 2017)
TRAINED_TOKENS, EPOCHS = 6e6, (2, 20)  # the vectors train on about so many in all, within these epochs
SMALL_TEXT = 1e6  # tokens. In less, even a word that is used once gets a vector


def learn(text: StudyText, size: int, seed: int, progress: bool | None) -> KeyedVectors:
    """Vectors that have not seen the labels. One worker trains them, so that one seed gives one result."""
    counts = text.by_unit.counts
    rows = filter(None, text.rows([encodable(str(key)) for key in text.keys]))
    least = 1 if counts.sum() < SMALL_TEXT else min(3, counts.max())
    options: dict[str, Any] = {"min_count": least, "bucket": min(10 * int((counts >= least).sum()), 500_000)}
    options |= {"epochs": int(np.clip(round(TRAINED_TOKENS / counts.sum()), *EPOCHS)), "progress": progress}
    options |= {"cache_corpus": True, "cache_dir": text.source.folder}
    wv = FastText(rows, sg=1, vector_size=size, seed=seed, workers=1, **options).wv
    return keyed(wv.index_to_key, wv.vectors)  # without the n-grams, which are most of its memory


def _whitened(table: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Centred and whitened, so that no direction outweighs the others. A row's length is then its word's weight."""
    if not np.isfinite(table).all():
        raise ValueError("the vectors hold NaN or infinity")
    counts = counts * table.any(axis=1)
    if not counts.any():
        raise ValueError("the texts have no word in common with the vectors")
    share = (counts / counts.sum()).astype(np.float32)
    weight = COMMON / (COMMON + share) * (counts > 0)
    table -= np.average(table, axis=0, weights=share * weight)
    table *= weight[:, None]
    spread, axes = np.linalg.eigh((table.T * share) @ table)
    # A small vocabulary spans few directions, and the rest hold only rounding.
    table = table @ (axes / np.sqrt(np.maximum(spread, 0) + 1e-3 * spread.mean() + 1e-30)).astype(np.float32)
    return unit(table) * weight[:, None]


class WordUses(Uses):
    def __init__(
        self, text: StudyText, reach: Reach, vectors: KeyedVectors, learned: bool, excluded: np.ndarray
    ) -> None:
        self._text, self._reach, self._learned = text, reach, learned
        keys = [encodable(str(key)) for key in text.keys] if learned else text.keys
        rows = ids_in(vectors.key_to_index, keys)
        known = np.flatnonzero((rows >= 0) & ~excluded)
        whitened = _whitened(unit(np.asarray(vectors.vectors[rows[known]], np.float32)), text.by_unit.counts[known])
        self._table = np.zeros((len(keys), vectors.vector_size), np.float32)
        self._table[known] = whitened
        self._weights = 1 / np.arange(1, WINDOW + 1)

    def _sums(self, spans: Spans, weights: np.ndarray) -> np.ndarray:
        first, end = self._reach.edges(spans)
        edges = np.stack([first, spans.starts, spans.stops, end], axis=1)
        return unit(loops.contexts(self._text.units, self._table, weights.astype(np.float32), edges))

    def at(self, spans: Spans) -> np.ndarray:
        return self._sums(spans, self._weights)

    def halves(self, spans: Spans) -> tuple[np.ndarray, np.ndarray]:
        odd = np.arange(WINDOW) % 2
        return self._sums(spans, self._weights * odd), self._sums(spans, self._weights * (1 - odd))

    def of_words(self, words: list[Word]) -> np.ndarray:
        rows = self._table[ids_in(self._text.index, words)]
        if unknown := [word for word, row in zip(words, rows, strict=True) if not row.any()]:
            raise KeyError(f"{unknown[0]!r} has no vector: it is too rare, or it was left out")
        return unit(rows)

    def method(self) -> str:
        size = self._table.shape[1]
        vectors = (
            f"{size}-dimensional fastText skip-gram vectors, learned from these texts without their labels"
            if self._learned
            else f"{size}-dimensional word vectors that were supplied"
        )
        return (
            f"the sum of the {WINDOW} words on each side, each weighted by 1 / its distance and by {COMMON} / "
            f"({COMMON} + its share of the text), in whitened {vectors}"
        )
