"""A CNN with two towers, over general and class-specific vectors. Both see the class evidence and the words' shapes."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ...class_word2vec import ClassWord2Vec
from .. import epochs, forward
from ..features.evidence import Evidence, out_of_fold
from ..features.hashes import Columns
from ..features.positions import SHAPES, EmbeddingLookup, Positions
from ..features.texts import Texts
from ..framework import start_keras
from ..splits import with_lone_groups_split
from ..training_set import TrainingSet
from .member import Member

if TYPE_CHECKING:
    import keras

EvidenceAt = Callable[[np.ndarray], np.ndarray]  # the evidence at some positions

RATE = 4e-3  # Adam's: high, since each epoch's weights are averaged
WIDEST_FEATURES = 48  # many classes' evidence is projected down, so that the towers' cost stays the same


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
    gain: float  # on features that are projected. Many of them move together, so at full size Adam's steps overshoot
    counts: sparse.csr_matrix = None  # see Evidence
    weights: list[np.ndarray] = field(default_factory=list)  # in Keras's order
    history: list[float] = field(default_factory=list)  # the validation loss of each epoch

    def trust(self, training: TrainingSet) -> float:
        # It learns to read the evidence of a text's classmates, so a class's first text teaches it nothing.
        return float(1 - training.targets.any(axis=0).sum() / training.targets.sum())

    @cached_property
    def _tables(self) -> EmbeddingLookup:
        return EmbeddingLookup(self.embeddings, self.extra_words, self.labels.classes)

    def _build(self, seed: int) -> "keras.Model":
        start_keras()
        import keras

        from ...cnn import LayerFactory, finish, tower

        factory = LayerFactory(seed, self.widths, self.filters)
        n = len(self.labels.classes)
        ids = keras.Input((None,), dtype="int32", name="ids")
        tables = [keras.Input((None, self.embeddings.vector_size), name=name) for name in ("general", "class_specific")]
        features = keras.Input((None, 5 * (n + 1) + SHAPES), name="evidence")
        narrow = (
            factory.dense(WIDEST_FEATURES, None)(features * self.gain)
            if features.shape[-1] > WIDEST_FEATURES
            else features
        )
        pooled = [
            response
            for vectors in tables
            for response in tower(ids, keras.ops.concatenate([vectors, narrow], axis=-1), factory.convolutions())
        ]
        return finish([ids, *tables, features], pooled, factory, n, self.labels.several, learning_rate=RATE)

    @cached_property
    def keras_model(self) -> "keras.Model":
        network = self._build(0)
        network.set_weights(self.weights)
        return network

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self.counts)

    @cached_property
    def _columns(self) -> Columns:
        return Columns(self.keys)

    def _inputs(self, positions: Positions, evidence: EvidenceAt, texts: np.ndarray) -> list[np.ndarray]:
        """For each position of these texts: its id, its two vectors, its evidence and its shape."""
        at = positions.of(texts)
        rows, seen = positions.rows[at], evidence(at)
        flat = seen.reshape(len(at), seen.shape[1] * seen.shape[2])
        specific = general = self._tables.general(rows)
        if self.class_tables:  # a new text has no label: read a word in the class that it and its bigrams point to
            specific = self._tables.in_class(rows, (seen[:, 0] + seen[:, 1] + seen[:, 2])[:, :-1].argmax(axis=1))
        return [rows + 2, general, specific, flat if self.evidence else np.zeros_like(flat), positions.shapes[at]]

    def _scores(
        self, positions: Positions, seen: EvidenceAt, weights: list[np.ndarray], texts: np.ndarray
    ) -> np.ndarray:
        scores = []
        first = 2 * (weights[0].ndim == 2)
        count = 2 * len(self.widths)
        for part in positions.batches(texts):
            _, *tables, evidence, shapes = self._inputs(positions, seen, part)
            if first:
                features = (evidence @ weights[0][:-SHAPES] + shapes @ weights[0][-SHAPES:]) * self.gain + weights[1]
            else:
                features = np.hstack([evidence, shapes])
            pooled = [
                forward.tower(np.hstack([vectors, features]), positions.lengths[part], weights[at : at + count])
                for vectors, at in zip(tables, (first, first + count), strict=True)
            ]
            scores.append(forward.finish(pooled, weights, self.labels.several))
        return np.concatenate(scores)

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple["Network", np.ndarray]:
        settings = training.settings
        grams, presence = training.texts.ngrams()
        shape = tuple(settings.widths), settings.filters, settings.max_length, settings.evidence, settings.class_tables
        rest = grams.keys, min(WIDEST_FEATURES / (5 * len(training.labels.classes)), 1)
        self = cls(training.labels, *shape, copy.deepcopy(training.embeddings[0]), training.embeddings[1], *rest)
        network = self._build(training.seed)
        first = network.get_weights()
        group = with_lone_groups_split(training.targets, training.group)

        def inputs(member: Network, known: np.ndarray) -> tuple[epochs.Batch, epochs.Scorer, np.ndarray]:
            positions = Positions(training.texts.rows, member._tables.index, self.max_length)
            counted = training.counted * known
            new = ~known.repeat(positions.lengths)
            member.counts = Evidence.of(presence, training.targets, counted).counts
            seen = out_of_fold(grams, presence, training.targets, counted, positions.tokens, training.rng, group)
            seen[new] = Evidence(member.counts).at(grams, positions.tokens[new])

            def evidence(at: np.ndarray) -> np.ndarray:
                return seen[at].astype(np.float32)

            def batch(texts: np.ndarray) -> list[np.ndarray]:
                *others, flat, shapes = member._inputs(positions, evidence, texts)
                return [positions.padded(texts, values) for values in (*others, np.hstack([flat, shapes]))]

            return batch, partial(member._scores, positions, evidence), positions.lengths

        def without(hidden: np.ndarray) -> np.ndarray:
            member = (
                self
                if hidden is training.held
                else cls(training.labels, *shape, *training.learn_embeddings(hidden), *rest)
            )
            batch, score, lengths = inputs(member, ~hidden)
            member.weights, member.history = epochs.train(
                epochs.restart(network, first), batch, score, lengths, training, hidden
            )
            return score(member.weights, np.flatnonzero(hidden))

        scores = training.cross_validate(without)
        if (training.held & training.trainable).any():  # their work done, the held-out rows teach too
            network.set_weights(self.weights)
            batch, _, lengths = inputs(self, training.trainable)
            self.weights = epochs.once(network, batch, lengths, training, training.trainable)
        elif not training.held.any():
            without(training.held)
        return self, scores

    def scores(self, texts: Texts) -> np.ndarray:
        positions = Positions(texts.rows, self._tables.index, self.max_length)
        grams = texts.ngrams(self._columns)[0]
        every = np.arange(len(texts.rows))
        return self._scores(positions, lambda at: self._evidence.at(grams, positions.tokens[at]), self.weights, every)
