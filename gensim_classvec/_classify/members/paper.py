"""Kuang and Davison's recipe: a tuned tower for each class's table."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from gensim.models import KeyedVectors

from ..._support.values import Word
from ..._support.vectors import keyed
from .. import epochs, forward
from ..features.positions import Positions
from ..features.texts import Texts
from ..framework import start_keras
from ..training_set import TrainingSet
from .member import Member

if TYPE_CHECKING:
    import keras

MOST_TOWERS = 8  # more classes share one tower's filters, and freeze their tables


@dataclass(eq=False)
class Paper(Member):
    widths: tuple[int, ...]
    filters: int
    max_length: int
    words: list[Word]
    towers: int
    weights: list[np.ndarray] = field(default_factory=list)  # in Keras's order, which starts with the tables
    history: list[float] = field(default_factory=list)

    def _build(self, tables: Iterable[KeyedVectors], seed: int) -> "keras.Model":
        start_keras()
        from ...cnn import build_cnn

        few = self.towers <= MOST_TOWERS
        options: dict[str, Any] = {"widths": self.widths, "filters": self.filters, "multilabel": self.labels.several}
        return build_cnn(tables, len(self.labels.classes), trainable=few, share_towers=not few, seed=seed, **options)

    @cached_property
    def keras_model(self) -> "keras.Model":
        network = self._build([keyed(self.words, self.weights[0][2:])] * self.towers, 0)
        network.set_weights(self.weights)
        return network

    @cached_property
    def _index(self) -> dict[Word, int]:
        return {word: row for row, word in enumerate(self.words)}

    def _scores(self, positions: Positions, weights: list[np.ndarray], texts: np.ndarray) -> np.ndarray:
        scores, count = [], 2 * len(self.widths)
        for part in positions.batches(texts):
            ids, pooled = positions.rows[positions.of(part)] + 2, []
            for at, table in enumerate(weights[: self.towers]):
                first = self.towers + at * count * (self.towers <= MOST_TOWERS)
                pooled.append(forward.tower(table[ids], positions.lengths[part], weights[first : first + count]))
            scores.append(forward.finish(pooled, weights, self.labels.several))
        return np.concatenate(scores)

    @classmethod
    def _fit(cls, training: TrainingSet, hidden: np.ndarray) -> tuple["Paper", np.ndarray]:
        settings = training.settings
        model = (training.embeddings if hidden is training.held else training.learn_embeddings(hidden))[0]
        shape = tuple(settings.widths), settings.filters, settings.max_length
        self = cls(training.labels, *shape, list(model.wv.index_to_key), len(model.classes))
        positions = Positions(training.texts.rows, self._index, self.max_length)
        network = self._build(model.class_wv, training.seed)

        def batch(texts: np.ndarray) -> list[np.ndarray]:
            return [positions.padded(texts, positions.rows[positions.of(texts)] + 2)] * self.towers

        score = partial(self._scores, positions)
        self.weights, self.history = epochs.train(network, batch, score, positions.lengths, training, hidden)
        return self, score(self.weights, np.flatnonzero(hidden))

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple["Paper", np.ndarray]:
        self, scores = cls._fit(training, training.held)
        return self, training.cross_validate(
            lambda fold: scores if fold is training.held else cls._fit(training, fold)[1]
        )

    def scores(self, texts: Texts) -> np.ndarray:
        return self._scores(
            Positions(texts.rows, self._index, self.max_length), self.weights, np.arange(len(texts.rows))
        )
