"""What every member learns from."""

import itertools
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from .._support.notices import warn
from ..class_word2vec import ClassWord2Vec
from ..sentences import TaggedSentence
from . import embeddings
from .features.texts import Texts, Tokenized
from .splits import folds, held_out
from .targets import Labels

FEWEST_HELD, FOLDS = 10, 5


class TrainingSet:
    """One call of `fit`. A member scores each of the `folds` before those rows' labels have reached it.

    There is one fold, the `held` rows. Where they would be too few, every row is in one of several folds.
    In the end a member learns from the rows of `trainable`, which are all but the user's own validation rows.
    """

    def __init__(
        self,
        params: Any,
        labels: Labels,
        texts: list[Tokenized],
        targets: np.ndarray,
        sample_weight: np.ndarray,
        unlabelled: list[Tokenized],
        seed: int,
        group: np.ndarray,
        validating: np.ndarray,
    ) -> None:
        self.params, self.labels, self.targets, self.seed = params, labels, targets, seed
        self.texts, self.unlabelled, self.rng = Texts(texts), unlabelled, np.random.default_rng(seed)
        self.counted = sample_weight / sample_weight.mean()
        weights = sample_weight * labels.weights(targets, params.class_weight, sample_weight * ~validating)
        self.weights = (weights / weights.mean()).astype(np.float32)
        self.group, self.trainable, self.honest = group, ~validating, True
        self.held, self.folds = validating, [validating] if validating.any() else []
        if params.validation_fraction and not validating.any():
            self._split()
        self.validated = np.any([np.zeros_like(self.held), *self.folds], axis=0)

    def _split(self) -> None:
        distinct = self.group.max() + 1
        if distinct < min(FEWEST_HELD, len(self.group)):
            # New texts are then most likely copies too, so copies may calibrate. They must not give a score.
            self.group, self.honest = np.arange(len(self.group)), False
        self.held = held_out(self.targets, self.group, self.params.validation_fraction, self.rng)
        self.folds = [self.held]
        if len(np.unique(self.group[self.held])) < max(FEWEST_HELD, 2 * len(self.labels.classes)):
            # A fold without which no word is left teaches nothing.
            worded = np.array([bool(text.words) for text in self.texts.rows]) & self.targets.any(axis=1)
            self.held = np.zeros_like(self.held)
            self.folds = [fold for fold in folds(self.targets, self.group, FOLDS, self.rng) if worded[~fold].any()]
        if not (self.honest and self.folds):
            warn(f"{distinct} distinct texts or groups are too few to hold any out, so there is no held-out score")

    def cross_validate(self, score: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The scores of the `validated` rows. `score` learns from the rows outside a fold, and scores those inside."""
        result = np.zeros(self.targets.shape)
        for fold in self.folds:
            result[fold] = score(fold)
        return result[self.validated]

    @cached_property
    def embeddings(self) -> tuple[ClassWord2Vec, KeyedVectors]:
        return self.learn_embeddings(self.held)

    def learn_embeddings(self, hidden: np.ndarray) -> tuple[ClassWord2Vec, KeyedVectors]:
        """The class tables, without the labels of the `hidden` rows; and the pretrained words that they lack."""
        rows = [
            TaggedSentence(text.words, labels=itertools.compress(self.labels.classes, () if held else target))
            for text, target, held in zip(self.texts.rows, self.targets, hidden, strict=True)
        ]
        rows += [TaggedSentence(text.words) for text in self.unlabelled]
        params = self.params
        options = {"method": params.method, "seed": self.seed, "progress": params.progress}
        return embeddings.learn(
            rows, params.vector_size, params.pretrained, **options | dict(params.embedding_options or {})
        )
