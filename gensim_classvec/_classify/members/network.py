"""A CNN with two towers, over general and class-specific vectors. Both see the class evidence and the words' shapes."""

import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ...class_word2vec import ClassWord2Vec
from .. import epochs
from ..features.evidence import Evidence, out_of_fold
from ..features.positions import SHAPES, Positions, Tables
from ..features.texts import Texts
from ..lesson import Lesson
from . import Member

WIDEST_CLUES = 48  # many classes' evidence is projected down, so that the towers' cost stays the same


@dataclass(eq=False)
class Network(Member):
    widths: tuple[int, ...]
    filters: int
    max_length: int
    evidence: bool
    class_tables: bool
    embeddings: ClassWord2Vec
    extra_words: KeyedVectors
    keys: np.ndarray
    counts: sparse.csr_matrix = None  # see Evidence
    weights: list[np.ndarray] = field(default_factory=list)  # in Keras's order
    history: list[float] = field(default_factory=list)  # the validation loss of each epoch

    @staticmethod
    def wanted(params: Any) -> bool:
        return params.recipe == "blend"

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.embeddings, self.extra_words, self.labels.classes)

    def _build(self, seed: int) -> Any:
        from ...cnn import Parts, finish, keras, tower

        parts, n = Parts(seed, self.widths, self.filters), len(self.labels.classes)
        ids = keras.Input((None,), dtype="int32", name="ids")
        tables = [keras.Input((None, self.embeddings.vector_size), name=name) for name in ("general", "class_specific")]
        clues = keras.Input((None, 5 * (n + 1) + SHAPES), name="evidence")
        narrow = parts.dense(WIDEST_CLUES, None)(clues) if clues.shape[-1] > WIDEST_CLUES else clues
        pooled = [
            feature
            for vectors in tables
            for feature in tower(ids, keras.ops.concatenate([vectors, narrow], axis=-1), parts.convolutions())
        ]
        return finish([ids, *tables, clues], pooled, parts, n, self.labels.several)

    @cached_property
    def keras_model(self) -> Any:
        network = self._build(0)
        network.set_weights(self.weights)
        return network

    def _inputs(self, positions: Positions, seen: np.ndarray, texts: np.ndarray) -> list[np.ndarray]:
        at, pad = positions.of(texts)
        rows, seen = positions.rows[at], seen[at].astype(np.float32)
        clues = np.c_[seen.reshape(len(at), seen.shape[1] * seen.shape[2]) * self.evidence, positions.shapes[at]]
        specific = general = self._tables.general(rows)
        if self.class_tables:  # a new text has no label: read a word in the class that it and its bigrams point to
            specific = self._tables.in_class(rows, seen[:, :3, :-1].sum(axis=1).argmax(axis=1))
        return list(map(pad, (rows + 2, general, specific, clues)))

    @classmethod
    def fit(cls, lesson: Lesson) -> tuple["Network", np.ndarray]:
        params, (grams, presence), (model, extra) = lesson.params, lesson.texts.ngrams(), lesson.embeddings
        shape = tuple(params.widths), params.filters, params.max_length, params.evidence, params.class_tables
        self = cls(lesson.labels, *shape, copy.deepcopy(model), extra, grams.keys)
        positions = Positions(lesson.texts.rows, self._tables.index, self.max_length)

        def count(known: np.ndarray) -> epochs.Batch:
            counted, new = lesson.counted * known, ~known.repeat(positions.lengths)
            self.counts = Evidence.of(presence, lesson.targets, counted).counts
            seen = out_of_fold(grams, presence, lesson.targets, counted, positions.tokens, lesson.rng)
            seen[new] = Evidence(self.counts).at(grams, positions.tokens[new])
            return partial(self._inputs, positions, seen)

        network, everything = self._build(lesson.seed), np.ones_like(lesson.held)
        self.weights, scores, self.history = epochs.train(network, count(~lesson.held), positions.lengths, lesson)
        if lesson.held.any():  # their work done, the held-out rows teach too
            network.set_weights(self.weights)
            self.weights = epochs.once(network, count(everything), positions.lengths, lesson, everything)
        return self, scores

    def scores(self, texts: Texts) -> np.ndarray:
        positions = Positions(texts.rows, self._tables.index, self.max_length)
        batch = partial(self._inputs, positions, Evidence(self.counts).at(texts.ngrams(self.keys)[0], positions.tokens))
        everything = np.arange(len(texts.rows))
        return epochs.scores(self.keras_model, batch, everything, positions.lengths, self.labels.several)
