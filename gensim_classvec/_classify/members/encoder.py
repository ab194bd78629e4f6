"""Logistic regression on the vectors of a pretrained sentence encoder."""

from dataclasses import dataclass

import numpy as np

from ..._text.encoder import SentenceEncoder
from ..._text.hub import Files
from ..._text.onnx import Recipe
from ..features.texts import Texts
from ..settings import Settings
from ..targets import Labels
from ..training_set import TrainingSet
from . import regression
from .member import Member

PROBE = ["The water is rising, 7 feet."]
COST = 20


def _guessed(files: Files) -> Recipe:
    """How release 0.2.0 ran every encoder. A classifier that it trained must go on getting those vectors."""
    return Recipe("cls" if files.settings("1_Pooling/config.json").get("pooling_mode_cls_token") else "mean", 256)


def _untruncated(files: Files) -> Recipe:
    """Release 0.3.0 kept all the dimensions, and its classifiers need them."""
    return Recipe.of(files)._replace(dimensions=None)


@dataclass(eq=False)
class Encoder(Member):
    name: str | None  # None for an object
    revision: str | None
    probe: np.ndarray  # its vector for PROBE, by which another encoder is told from it
    coefficients: np.ndarray
    guessed: bool = False  # see `_guessed`
    untruncated: bool = False  # see `_untruncated`

    @classmethod
    def fit(cls, training: TrainingSet) -> tuple["Encoder", np.ndarray]:
        assert training.settings.encoder is not None
        encoder = SentenceEncoder(training.settings.encoder)
        x = encoder([text.whole() for text in training.texts.rows])

        def fit(known: np.ndarray) -> np.ndarray:
            targets, weights = training.targets[known], training.weights[known]
            return regression.fit(x[known], targets, weights, training.labels.several, COST)

        scores = training.cross_validate(lambda held: regression.scores(x[held], fit(~held)))
        return cls.of(training.labels, encoder, fit(training.trainable)), scores

    @classmethod
    def of(cls, labels: Labels, encoder: SentenceEncoder, coefficients: np.ndarray) -> "Encoder":
        self = cls(labels, encoder.name, encoder.revision, encoder(PROBE)[0], coefficients)
        self._encoder = encoder
        return self

    def open(self, settings: Settings, supplied: bool) -> None:
        given = self.name if settings.encoder is None else settings.encoder
        if given is None:
            raise ValueError("this classifier was trained with an encoder object: pass it to load, as encoder=")
        revision = self.revision if given == self.name else None
        recipe = _guessed if self.guessed else _untruncated if self.untruncated else Recipe.of
        self._encoder = SentenceEncoder(given, revision, supplied, recipe)
        probe = self._encoder(PROBE)[0]
        if probe.shape != self.probe.shape or np.linalg.norm(probe - self.probe) > 0.2:
            raise ValueError(
                f"this is not the encoder that the classifier was trained with, {self.name or 'an object'}"
            )

    def scores(self, texts: Texts) -> np.ndarray:
        x = self._encoder([text.whole() for text in texts.rows])
        return regression.scores(x, self.coefficients)
