"""Kuang and Davison's recipe: a tuned tower for each class's table."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..._vectors import keyed
from .. import epochs
from ..features.positions import Positions
from ..features.texts import Texts
from ..lesson import Lesson
from . import Member

MOST_TOWERS = 8  # more classes share one tower's filters, and freeze their tables


@dataclass(eq=False)
class Paper(Member):
    widths: tuple[int, ...]
    filters: int
    max_length: int
    words: list[Any]
    towers: int
    weights: list[np.ndarray] = field(default_factory=list)  # in Keras's order, which starts with the tables
    history: list[float] = field(default_factory=list)

    @staticmethod
    def wanted(params: Any) -> bool:
        return params.recipe == "paper"

    def _build(self, tables: Any, seed: int) -> Any:
        from ...cnn import build_cnn

        few = self.towers <= MOST_TOWERS
        options: dict[str, Any] = {"widths": self.widths, "filters": self.filters, "multilabel": self.labels.several}
        return build_cnn(tables, len(self.labels.classes), trainable=few, share_towers=not few, seed=seed, **options)

    @cached_property
    def keras_model(self) -> Any:
        network = self._build([keyed(self.words, self.weights[0][2:])] * self.towers, 0)
        network.set_weights(self.weights)
        return network

    @cached_property
    def _index(self) -> dict[Any, int]:
        return {word: row for row, word in enumerate(self.words)}

    def _batches(self, texts: Texts) -> tuple[epochs.Batch, np.ndarray]:
        positions = Positions(texts.rows, self._index, self.max_length)

        def batch(chosen: np.ndarray) -> list[np.ndarray]:
            at, pad = positions.of(chosen)
            return [pad(positions.rows[at] + 2)] * self.towers

        return batch, positions.lengths

    @classmethod
    def fit(cls, lesson: Lesson) -> tuple["Paper", np.ndarray]:
        params, model = lesson.params, lesson.embeddings[0]
        shape = tuple(params.widths), params.filters, params.max_length
        self = cls(lesson.labels, *shape, list(model.wv.index_to_key), len(model.classes))
        network = self._build(model.class_wv, lesson.seed)
        self.weights, scores, self.history = epochs.train(network, *self._batches(lesson.texts), lesson)
        return self, scores

    def scores(self, texts: Texts) -> np.ndarray:
        batch, lengths = self._batches(texts)
        return epochs.scores(self.keras_model, batch, np.arange(len(lengths)), lengths, self.labels.several)
