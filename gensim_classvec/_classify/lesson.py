"""What every member learns from."""

import itertools
from functools import cached_property
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..class_word2vec import ClassWord2Vec
from ..sentences import TaggedSentence
from . import embeddings
from .features.texts import Text, Texts
from .targets import Labels, held_out


class Lesson:
    """One call of `fit`. The labels of the `held` rows must reach no member until it has scored those rows."""

    def __init__(
        self,
        params: Any,
        labels: Labels,
        texts: list[Text],
        targets: np.ndarray,
        sample_weight: np.ndarray,
        unlabelled: list[Text],
        seed: int,
    ) -> None:
        self.params, self.labels, self.targets, self.seed = params, labels, targets, seed
        self.texts, self.unlabelled, self.rng = Texts(texts), unlabelled, np.random.default_rng(seed)
        self.counted = sample_weight / sample_weight.mean()
        weights = sample_weight * labels.weights(targets, params.class_weight)
        self.weights = (weights / weights.mean()).astype(np.float32)
        self.held = held_out(targets, params.validation_fraction, self.rng)

    @cached_property
    def embeddings(self) -> tuple[ClassWord2Vec, KeyedVectors]:
        """The class tables, and the pretrained words that they lack."""
        rows = [
            TaggedSentence(text.words, labels=itertools.compress(self.labels.classes, () if held else target))
            for text, target, held in zip(self.texts.rows, self.targets, self.held, strict=True)
        ]
        rows += [TaggedSentence(text.words) for text in self.unlabelled]
        params = self.params
        options = {"method": params.method, "seed": self.seed, "progress": params.progress}
        return embeddings.learn(
            rows, params.vector_size, params.pretrained, **options | dict(params.embedding_options or {})
        )
