"""Logistic regression on what each text is about."""

from dataclasses import dataclass

import numpy as np
from gensim.models import KeyedVectors

from ..features.texts import Texts, words_in
from ..features.topics import TopicSpace
from ..training_set import TrainingSet
from . import regression
from .member import Member

COST = 10


@dataclass(eq=False)
class Topics(Member):
    words: KeyedVectors  # with `centre`, a TopicSpace
    centre: np.ndarray
    coefficients: np.ndarray

    def trust(self, training: TrainingSet) -> float:
        return training.topic_trust

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple["Topics", np.ndarray]:
        assert training.vectors and training.vectors.topics
        space, several = training.vectors.topics, training.labels.several
        x = space.vectors(words_in(training.texts.rows))

        def fit(known: np.ndarray) -> np.ndarray:
            return regression.fit(x[known], training.targets[known], training.weights[known], several, COST)

        scores = training.cross_validate(lambda held: regression.scores(x[held], fit(~held)))
        return cls(training.labels, *space, fit(training.trainable)), scores

    def scores(self, texts: Texts) -> np.ndarray:
        x = TopicSpace(self.words, self.centre).vectors(words_in(texts.rows))
        return regression.scores(x, self.coefficients)
