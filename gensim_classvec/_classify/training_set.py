"""What every member learns from."""

import itertools
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from .._support.notices import warn
from .._support.values import Label
from ..class_word2vec import ClassWord2Vec
from ..sentences import TaggedSentence
from . import embeddings
from .features.texts import Texts, Tokenized
from .history import History
from .polarity import Phrase
from .pool import Pool
from .settings import Settings
from .splits import folds, held_out
from .targets import Labels
from .word_vectors import WordVectors

FEWEST_HELD, FOLDS = 10, 5
FEW_ROWS, FEW_A_CLASS = 1000, 50  # with more labels than both, pseudo-labels add nothing
HALF_TRUSTED = 10_000  # tokens, from which topic vectors were learned


def are_few(labelled: int, classes: int) -> bool:
    return labelled <= max(FEW_ROWS, FEW_A_CLASS * classes)


class LabelledTexts(NamedTuple):
    """Texts with labels."""

    texts: list[Tokenized]
    targets: np.ndarray  # texts x classes
    weights: np.ndarray
    group: np.ndarray  # numbered from 0. The rows of one group stay on one side of a split
    validating: np.ndarray  # the user's own validation rows
    hard: np.ndarray  # rows that were chosen for being hard, so that they teach but make up no score

    def chosen(self, mask: np.ndarray) -> "LabelledTexts":
        rows = LabelledTexts(list(itertools.compress(self.texts, mask)), *(values[mask] for values in self[1:]))
        return rows._replace(group=np.unique(rows.group, return_inverse=True)[1])


class TrainingSet:
    """One call of `fit`. A member scores each of the `folds` before those rows' labels have reached it.

    There is one fold, the `held` rows. Where they would be too few, every row is in one of several folds.
    In the end a member learns from the `trainable` rows, which are all but the user's own validation rows.
    """

    def __init__(
        self,
        settings: Settings,
        labels: Labels,
        rows: LabelledTexts,
        unlabelled: list[Tokenized],
        pool: Pool,
        vectors: WordVectors | None,
        phrases: dict[Label, list[Phrase]],
        history: History,
        seed: int,
    ) -> None:
        self.settings, self.labels, self.rows, self.unlabelled, self.pool = settings, labels, rows, unlabelled, pool
        self.vectors, self.phrases, self.history, self.seed = vectors, phrases, history, seed
        self.texts = Texts(rows.texts, len(labels.classes))
        self.targets = rows.targets
        self.rng = np.random.default_rng(seed)
        weights = rows.weights
        if len(weights):
            self.counted = weights / weights.mean()
            weights = weights * labels.weights(rows.targets, settings.class_weight, weights * ~rows.validating)
            weights = (
                weights / weights.mean() * (labels.several | rows.targets.any(axis=1))
            )  # a new class weighs nothing
        self.weights = weights.astype(np.float32)
        self.group, self.trainable, self.honest = rows.group, ~rows.validating, True
        self.held = rows.validating
        self.folds = [rows.validating] if rows.validating.any() else []
        if settings.validation_fraction and len(weights) and not rows.validating.any():
            self._split()
        self.validated = np.any([np.zeros_like(self.held), *self.folds], axis=0)

    @property
    def has_few_labels(self) -> bool:
        """And much text without any."""
        has_topics = self.vectors is not None and self.vectors.topics is not None
        return has_topics and not self.labels.several and are_few(self.trainable.sum(), len(self.labels.classes))

    @property
    def self_trains(self) -> bool:
        """Where labels are few, or where a class has only its words."""
        lacks_labels = bool(self.phrases) and not self.targets[self.trainable].any(axis=0).all()
        return bool(self.pool.texts) and (self.has_few_labels or lacks_labels)

    @property
    def topic_trust(self) -> float:
        """Vectors from a little text, or from text on another subject, are poor, and a few labels may not show it."""
        assert self.vectors is not None
        is_helped = self.self_trains and self.settings.encoder is not None
        return 1 if is_helped else self.pool.relatedness * self.vectors.tokens / (self.vectors.tokens + HALF_TRUSTED)

    def trainable_folds(self) -> list[np.ndarray]:
        """Folds for cross-validation, whether or not the user has given validation rows."""
        if not self.rows.validating.any() or not self.trainable.any():
            return self.folds if self.trainable.any() else []
        rows, masks = self.rows.chosen(self.trainable), []
        for fold in folds(rows.targets, rows.group, FOLDS, np.random.default_rng(self.seed)):
            masks.append(np.zeros_like(self.trainable))
            masks[-1][self.trainable] = fold
        return masks

    def _split(self) -> None:
        distinct = self.group.max() + 1
        if distinct < min(FEWEST_HELD, len(self.group)):
            # New texts are then most likely copies too, so copies may calibrate. They must not give a score.
            self.group, self.honest = np.arange(len(self.group)), False
        self.held = held_out(self.targets, self.group, self.settings.validation_fraction, self.rng)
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
        settings, rows = self.settings, self.tagged(hidden)
        if self.vectors is not None:  # the general vectors have already read the unlabelled texts
            return self.vectors.class_tables(settings, rows, {}), self.vectors.extra_words
        rows += [TaggedSentence(text.words) for text in self.unlabelled]
        options = embeddings.options_of(settings, self.seed)
        return embeddings.learn(rows, settings.vector_size, settings.pretrained, **options)
