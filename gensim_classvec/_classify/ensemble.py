"""A fitted classifier: named members, and the blend of their scores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..class_word2vec import ClassWord2Vec
from .blend import Blend
from .duplicates import text_hashes
from .features.texts import Reading, Texts, Tokenized, words_in
from .members.member import Member
from .recipes import MEMBERS
from .targets import Labels
from .training_set import TrainingSet
from .word_vectors import WordVectors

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
    labelled_hashes: np.ndarray  # of the texts that had labels, which are not worth labelling again
    vectors: WordVectors | None  # for a warm start

    @classmethod
    def of(
        cls, training: TrainingSet, reading: Reading, fitted: dict[str, tuple[Member, np.ndarray]], spreads: Any = 1
    ) -> "Ensemble":
        """Blend members, each of which comes with its scores of the validated rows. For `spreads`, see `Blend.fit`."""
        labels, validated = training.labels, training.validated
        members = {name: member for name, (member, _) in fitted.items()}
        scores = np.array([held_scores for _, held_scores in fitted.values()])
        targets = training.targets[validated]
        trust = [member.trust(training) for member in members.values()]
        blend = Blend.fit(scores, targets, training.weights[validated], labels.several, trust, spreads)[0]
        blend.bias[~training.targets[training.weights > 0].any(axis=0)] = NEVER
        probabilities = blend.probabilities(blend.logits(scores))
        labels = labels.with_cut(targets, probabilities)
        scored = ~training.rows.guessed[validated] & training.honest
        validation = {
            "targets": targets[scored] > 0,
            "probabilities": probabilities[scored],
            "predicted": labels.decide(probabilities[scored]),
        }
        hashes = np.unique(text_hashes(words_in(training.rows.chosen(~training.rows.guessed).texts)))
        return cls(labels, reading, None, members, blend, validation, hashes, training.vectors)

    def without(self, name: str) -> "Ensemble":
        members = {other: member for other, member in self.members.items() if other != name}
        weights = self.blend.weights[[other != name for other in self.members]]
        return replace(self, members=members, blend=self.blend._replace(weights=weights))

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
            "vectors": self.vectors and self.vectors.state(),
        }

    @classmethod
    def restore(cls, state: dict[str, Any], params: Any, supplied: bool = False) -> "Ensemble":
        labels = Labels(**state["labels"])
        members = {name: MEMBERS[name](labels, **fields) for name, fields in state["members"].items()}
        for member in members.values():
            member.open(params, supplied)
        parts: dict[str, Any] = {
            "labels": labels,
            "reading": Reading(**state["reading"]),
            "members": members,
            "blend": Blend(**state["blend"], several=labels.several),
            "vectors": state["vectors"] and WordVectors.restore(state["vectors"]),
        }
        return cls(**state | parts)
