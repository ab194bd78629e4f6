"""A fitted classifier: named members, and the blend of their scores."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..class_word2vec import ClassWord2Vec
from .blend import Blend
from .features.texts import Reading, Texts, Tokenized
from .members import Member, kinds
from .targets import Labels
from .training_set import TrainingSet

BATCH_TEXTS = 2000
NEVER = -30  # the bias of a class that has no row of any weight


@dataclass
class Ensemble:
    labels: Labels
    reading: Reading
    embeddings: ClassWord2Vec | None  # the user's: a member that reads them has a copy
    members: dict[str, Member]
    blend: Blend
    validation: dict[str, np.ndarray]  # the held-out rows' targets and probabilities
    labelled_hashes: np.ndarray

    @classmethod
    def fit(cls, training: TrainingSet, reading: Reading) -> "Ensemble":
        labels, held = training.labels, training.validated
        fitted = {name: kind.fit(training) for name, kind in kinds().items() if kind.wanted(training.params)}
        scores = np.array([held_scores for _, held_scores in fitted.values()])
        trust = [member.trust(training) for member, _ in fitted.values()]
        blend = Blend.fit(scores, training.targets[held], training.weights[held], labels.several, trust)[0]
        blend.bias[~training.targets[training.weights > 0].any(axis=0)] = NEVER
        probabilities = blend.probabilities(blend.logits(scores))
        labels = labels.with_cut(training.targets[held], probabilities)
        validation = {
            "targets": training.targets[held] > 0,
            "probabilities": probabilities,
            "predicted": labels.decide(probabilities),
        }
        validation = {name: rows if training.honest else rows[:0] for name, rows in validation.items()}
        members = {name: member for name, (member, _) in fitted.items()}
        embeddings = None if training.params.recipe == "fast" else training.embeddings[0]
        return cls(labels, reading, embeddings, members, blend, validation, np.zeros(0, np.uint64))

    def logits(self, texts: list[Tokenized]) -> np.ndarray:
        parts = [np.zeros((0, len(self.labels.classes)))]
        for at in range(0, len(texts), BATCH_TEXTS):
            batch = Texts(texts[at : at + BATCH_TEXTS])
            parts.append(self.blend.logits(np.array([member.scores(batch) for member in self.members.values()])))
        return np.concatenate(parts)

    def state(self) -> dict[str, Any]:
        """Arrays and plain values, which both a pickle and the file hold."""
        return vars(self) | {
            "labels": self.labels._asdict(),
            "reading": self.reading._asdict(),
            "members": {name: member.state() for name, member in self.members.items()},
            "blend": {"weights": self.blend.weights, "bias": self.blend.bias},
        }

    @classmethod
    def restore(cls, state: dict[str, Any], params: Any, supplied: bool = False) -> "Ensemble":
        labels = Labels(**state["labels"])
        members = {name: kinds()[name](labels, **own) for name, own in state["members"].items()}
        for member in members.values():
            member.open(params, supplied)
        blend = Blend(**state["blend"], several=labels.several)
        parts: dict[str, Any] = {
            "labels": labels,
            "reading": Reading(**state["reading"]),
            "members": members,
            "blend": blend,
        }
        return cls(**state | parts)
