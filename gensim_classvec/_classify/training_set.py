"""What every member learns from."""

import itertools
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from .._support.notices import warn
from ..class_word2vec import ClassWord2Vec
from ..sentences import TaggedSentence
from . import embeddings, guesses
from .features.texts import Texts, Tokenized
from .splits import folds, held_out
from .targets import Labels
from .word_vectors import WordVectors

FEWEST_HELD, FOLDS = 10, 5
FEW_ROWS, FEW_A_CLASS = 1000, 50  # with more labels than both, guessed ones add nothing


class Rows(NamedTuple):
    """Texts with labels."""

    texts: list[Tokenized]
    targets: np.ndarray  # texts x classes
    weights: np.ndarray
    group: np.ndarray  # numbered from 0. The rows of one group stay on one side of a split
    validating: np.ndarray  # the user's own validation rows
    guessed: np.ndarray  # rows whose labels the user did not give

    def chosen(self, mask: np.ndarray) -> "Rows":
        rows = Rows(list(itertools.compress(self.texts, mask)), *(values[mask] for values in self[1:]))
        return rows._replace(group=np.unique(rows.group, return_inverse=True)[1])

    def with_guesses(self, texts: list[Tokenized], classes: np.ndarray, weight: float) -> "Rows":
        """These rows and more. `weight` is a share of the mean weight of those that were given."""
        count, given = len(texts), self.weights[~self.guessed]
        return Rows(
            self.texts + texts,
            np.vstack([self.targets, classes[:, None] == np.arange(self.targets.shape[1])], dtype=np.float32),
            np.r_[self.weights, np.full(count, weight * (given.mean() if len(given) else 1))],
            np.r_[self.group, self.group.max(initial=-1) + 1 + np.arange(count)],
            np.r_[self.validating, np.zeros(count, bool)],
            np.r_[self.guessed, np.ones(count, bool)],
        )


class TrainingSet:
    """One call of `fit`. A member scores each of the `folds` before those rows' labels have reached it.

    There is one fold, the `held` rows. Where they would be too few, every row is in one of several folds.
    In the end a member learns from the `trainable` rows, which are all but the user's own validation rows.
    """

    def __init__(
        self,
        params: Any,
        labels: Labels,
        rows: Rows,
        unlabelled: list[Tokenized],
        vectors: WordVectors | None,
        polarity: dict[Any, list[str]],
        seed: int,
        validate: bool = True,
    ) -> None:
        self.params, self.labels, self.rows, self.unlabelled = params, labels, rows, unlabelled
        self.vectors, self.polarity, self.seed = vectors, polarity, seed
        self.texts = Texts(rows.texts, len(labels.classes))
        self.targets = rows.targets
        self.rng = np.random.default_rng(seed)
        self.counted = rows.weights / rows.weights.mean()
        weights = rows.weights * labels.weights(rows.targets, params.class_weight, rows.weights * ~rows.validating)
        self.weights = (weights / weights.mean()).astype(np.float32)
        self.group, self.trainable, self.honest = rows.group, ~rows.validating, True
        self.held = rows.validating
        self.folds = [rows.validating] if rows.validating.any() else []
        if validate and params.validation_fraction and not rows.validating.any():
            self._split()
        self.validated = np.any([np.zeros_like(self.held), *self.folds], axis=0)

    @cached_property
    def guessable(self) -> guesses.Guessable:
        if self.vectors is None or self.vectors.topics is None:
            return guesses.Guessable([], 0)
        if self.polarity:  # the labelled texts then need not show every class
            return guesses.Guessable(self.unlabelled, 1)
        return guesses.guessable(self.rows.texts, self.unlabelled, self.vectors.topics)

    @property
    def self_trains(self) -> bool:
        """Whether labels are so few that the members learn from guessed ones too."""
        few = (self.trainable & ~self.rows.guessed).sum() <= max(FEW_ROWS, FEW_A_CLASS * len(self.labels.classes))
        return few and bool(self.guessable.texts) and not self.labels.several

    def _split(self) -> None:
        distinct = self.group.max() + 1
        if distinct < min(FEWEST_HELD, len(self.group)):
            # New texts are then most likely copies too, so copies may calibrate. They must not give a score.
            self.group, self.honest = np.arange(len(self.group)), False
        self.held = held_out(self.targets, self.group, self.params.validation_fraction, self.rng)
        self.folds = [self.held]
        if self.self_trains or len(np.unique(self.group[self.held])) < max(FEWEST_HELD, 2 * len(self.labels.classes)):
            # A fold without which no word is left teaches nothing.
            worded = np.array([bool(text.words) for text in self.texts.rows]) & self.targets.any(axis=1)
            self.held = np.zeros_like(self.held)
            self.folds = [fold for fold in folds(self.targets, self.group, FOLDS, self.rng) if worded[~fold].any()]
        if not (self.honest and self.folds):
            warn(f"{distinct} distinct texts or groups are too few to hold any out, so there is no held-out score")

    def cross_validate(self, score: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The scores of the `validated` rows. `score` learns from the rows outside a fold, and scores those inside."""
        result = np.zeros(self.targets.shape, np.float32)
        for fold in self.folds:
            result[fold] = score(fold)
        return result[self.validated].astype(float)

    def tagged(self, hidden: np.ndarray) -> list[TaggedSentence]:
        """The rows, without the labels of the `hidden` ones."""
        return [
            TaggedSentence(text.words, labels=itertools.compress(self.labels.classes, () if hide else target))
            for text, target, hide in zip(self.texts.rows, self.targets, hidden, strict=True)
        ]

    @cached_property
    def embeddings(self) -> tuple[ClassWord2Vec, KeyedVectors]:
        return self.learn_embeddings(self.held)

    def learn_embeddings(self, hidden: np.ndarray) -> tuple[ClassWord2Vec, KeyedVectors]:
        """The class tables, without the labels of the `hidden` rows; and the pretrained words that they lack."""
        params, rows = self.params, self.tagged(hidden)
        if self.vectors is not None:  # the general vectors have already read the unlabelled texts
            return self.vectors.class_tables(params, rows, self.polarity), self.vectors.extra_words
        rows += [TaggedSentence(text.words) for text in self.unlabelled]
        options = embeddings.options_of(params, self.seed)
        return embeddings.learn(rows, params.vector_size, params.pretrained, **options)
