"""Logistic regression on what each text is about. With few labels it teaches itself from the unlabelled texts."""

from dataclasses import dataclass

import numpy as np
from gensim.models import KeyedVectors

from .. import guesses
from ..features.texts import Texts, words_in
from ..features.topics import TopicSpace
from ..training_set import TrainingSet
from . import regression
from .member import Member

COST = 10
HALF_TRUSTED = 10_000  # tokens
ROUNDS, SURE_SHARE = 2, 0.5
GUESSES_WEIGH = 5  # together, at most so many times as much as the rows that were given


@dataclass(eq=False)
class Topics(Member):
    words: KeyedVectors  # with `centre`, a TopicSpace
    centre: np.ndarray
    coefficients: np.ndarray

    def trust(self, training: TrainingSet) -> float:
        # Vectors from a little text, or from text on another subject, are poor, and a few labels may not show it.
        assert training.vectors is not None
        tokens = training.vectors.tokens
        return training.guessable.likeness * tokens / (tokens + HALF_TRUSTED)

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple["Topics", np.ndarray]:
        assert training.vectors and training.vectors.topics
        space, several = training.vectors.topics, training.labels.several
        x = space.vectors(words_in(training.texts.rows))
        pool = space.vectors(words_in(guesses.pool(training.guessable.texts) if training.self_trains else []))

        def fit(known: np.ndarray) -> np.ndarray:
            """The guesses are made anew in each fold, so they carry no label of a row that is scored."""
            targets, weights = training.targets[known], training.weights[known]
            coefficients = regression.fit(x[known], targets, weights, several, COST)
            for _ in range(ROUNDS if len(pool) else 0):
                scores = regression.scores(pool, coefficients)
                sure = guesses.surest(scores, SURE_SHARE)
                guessed = scores[sure].argmax(axis=1)[:, None] == np.arange(targets.shape[1])
                weight = min(1, GUESSES_WEIGH * len(targets) / max(len(sure), 1)) * training.guessable.likeness**2
                coefficients = regression.fit(
                    np.vstack([x[known], pool[sure]]),
                    np.vstack([targets, guessed]),
                    np.r_[weights, np.full(len(sure), weight, np.float32)],
                    several,
                    COST,
                )
            return coefficients

        scores = training.cross_validate(lambda held: regression.scores(x[held], fit(~held)))
        return cls(training.labels, *space, fit(training.trainable)), scores

    def scores(self, texts: Texts) -> np.ndarray:
        x = TopicSpace(self.words, self.centre).vectors(words_in(texts.rows))
        return regression.scores(x, self.coefficients)
