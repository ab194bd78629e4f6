"""A CNN with two towers, over general and class-specific vectors. Both see the class evidence and the words' shapes."""

import copy
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ...class_word2vec import ClassWord2Vec
from .. import epochs, forward
from ..features.evidence import Evidence, out_of_fold
from ..features.positions import SHAPES, Positions, Tables
from ..features.texts import Texts
from ..framework import start_keras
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
        start_keras()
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

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.counts)

    def _inputs(self, positions: Positions, seen: np.ndarray, texts: np.ndarray) -> list[np.ndarray]:
        """For each position of these texts: its id, its two vectors, and its clues."""
        at = positions.of(texts)
        rows, seen = positions.rows[at], seen[at].astype(np.float32)
        clues = seen.reshape(len(at), seen.shape[1] * seen.shape[2]) * self.evidence, positions.shapes[at]
        specific = general = self._tables.general(rows)
        if self.class_tables:  # a new text has no label: read a word in the class that it and its bigrams point to
            specific = self._tables.in_class(rows, seen[:, :3, :-1].sum(axis=1).argmax(axis=1))
        return [rows + 2, general, specific, np.hstack(clues, dtype=np.float32)]

    def _scores(
        self, positions: Positions, seen: np.ndarray, weights: list[np.ndarray], texts: np.ndarray
    ) -> np.ndarray:
        scores, first, count = [], 2 * (weights[0].ndim == 2), 2 * len(self.widths)
        for part in positions.parts(texts):
            _, *tables, clues = self._inputs(positions, seen, part)
            clues = clues @ weights[0] + weights[1] if first else clues
            pooled = [
                forward.tower(np.hstack([vectors, clues]), positions.lengths[part], weights[at : at + count])
                for vectors, at in zip(tables, (first, first + count), strict=True)
            ]
            scores.append(forward.finish(pooled, weights, self.labels.several))
        return np.concatenate(scores)

    @classmethod
    def fit(cls, lesson: Lesson) -> tuple["Network", np.ndarray]:
        params, (grams, presence) = lesson.params, lesson.texts.ngrams()
        shape = tuple(params.widths), params.filters, params.max_length, params.evidence, params.class_tables
        self = cls(lesson.labels, *shape, copy.deepcopy(lesson.embeddings[0]), lesson.embeddings[1], grams.keys)
        network = self._build(lesson.seed)
        first = network.get_weights()

        def inputs(member: Network, known: np.ndarray) -> tuple[epochs.Batch, epochs.Score, np.ndarray]:
            positions = Positions(lesson.texts.rows, member._tables.index, self.max_length)
            counted, new = lesson.counted * known, ~known.repeat(positions.lengths)
            member.counts = Evidence.of(presence, lesson.targets, counted).counts
            seen = out_of_fold(grams, presence, lesson.targets, counted, positions.tokens, lesson.rng)
            seen[new] = Evidence(member.counts).at(grams, positions.tokens[new])

            def batch(texts: np.ndarray) -> list[np.ndarray]:
                return [positions.padded(texts, values) for values in member._inputs(positions, seen, texts)]

            return batch, partial(member._scores, positions, seen), positions.lengths

        def without(hidden: np.ndarray) -> np.ndarray:
            member = (
                self
                if hidden is lesson.held
                else cls(lesson.labels, *shape, *lesson.learn_embeddings(hidden), grams.keys)
            )
            batch, score, lengths = inputs(member, ~hidden)
            member.weights, member.history = epochs.train(
                epochs.restart(network, first), batch, score, lengths, lesson, hidden
            )
            return score(member.weights, np.flatnonzero(hidden))

        scores = lesson.judge(without)
        if lesson.held.any():  # their work done, the held-out rows teach too
            network.set_weights(self.weights)
            batch, _, lengths = inputs(self, lesson.everything)
            self.weights = epochs.once(network, batch, lengths, lesson, lesson.everything)
        else:
            without(lesson.held)
        return self, scores

    def scores(self, texts: Texts) -> np.ndarray:
        positions = Positions(texts.rows, self._tables.index, self.max_length)
        seen = self._evidence.at(texts.ngrams(self.keys)[0], positions.tokens)
        return self._scores(positions, seen, self.weights, np.arange(len(texts.rows)))
