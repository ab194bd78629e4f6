"""A fitted classifier: named members, and the blend of their scores."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._support.values import Label, RawText, Word
from ..class_word2vec import ClassWord2Vec
from .blend import Blend
from .features.texts import Reading, Texts, Tokenized
from .history import History
from .members.member import Member
from .pool import margins
from .recipes import MEMBERS
from .settings import Settings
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
    history: History
    vectors: WordVectors | None  # for a warm start
    class_words: dict[Label, list[str]]  # those that were given, or that name the classes that were found

    @classmethod
    def of(
        cls,
        training: TrainingSet,
        reading: Reading,
        members: dict[str, Member],
        blend: Blend,
        held: np.ndarray,
        probabilities: np.ndarray,
        class_words: dict[Label, list[str]],
    ) -> "Ensemble":
        """`probabilities` are those of the `held` rows, from before their labels taught anything."""
        targets, rows = training.targets[held], training.rows
        labels = training.labels.with_cut(targets, probabilities)
        scored = ~rows.hard[held] & training.honest
        validation = {
            "targets": targets[scored] > 0,
            "probabilities": probabilities[scored],
            "predicted": labels.decide(probabilities[scored]),
            "calibrated": np.array(held.any()),
        }
        return cls(labels, reading, None, members, blend, validation, training.history, training.vectors, class_words)

    @classmethod
    def blended(
        cls, training: TrainingSet, reading: Reading, fitted: dict[str, tuple[Member, np.ndarray]]
    ) -> "Ensemble":
        """Of members that each come with their scores of the validated rows."""
        held, members = training.validated, {name: member for name, (member, _) in fitted.items()}
        scores = np.array([held_scores for _, held_scores in fitted.values()])
        trust = [member.trust(training) for member in members.values()]
        blend = Blend.fit(scores, training.targets[held], training.weights[held], training.labels.several, trust)[0]
        blend.bias[~training.targets[training.weights > 0].any(axis=0)] = NEVER
        return cls.of(training, reading, members, blend, held, blend.probabilities(blend.logits(scores)), {})

    @property
    def is_calibrated(self) -> bool:
        """Whether any label has shown how often it is right."""
        return bool(self.validation["calibrated"])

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

    def batches(self, rows: list[str | list[Word]]) -> Iterator[tuple[list[Tokenized], np.ndarray]]:
        """Texts that `reading` has checked, a few at a time, with their logits. There is always one batch or more."""
        for at in range(0, max(len(rows), 1), BATCH_TEXTS):
            batch = list(map(self.reading.tokenized, rows[at : at + BATCH_TEXTS]))
            yield batch, self.logits(batch)

    def best_with_margins(self, texts: Iterable[RawText]) -> list[tuple[Label, float]]:
        """Each text's best class, and how far that is ahead of the next."""
        found: list[tuple[Label, float]] = []
        for _, logits in self.batches(self.reading.checked(texts)):
            best = [self.labels.classes[at] for at in logits.argmax(axis=1).tolist()]
            found += zip(best, margins(logits).tolist(), strict=True)
        return found

    def state(self) -> dict[str, Any]:
        """Arrays and plain values, which both a pickle and the file hold."""
        return vars(self) | {
            "labels": self.labels._asdict(),
            "reading": self.reading._asdict(),
            "members": {name: member.state() for name, member in self.members.items()},
            "blend": {"weights": self.blend.weights, "bias": self.blend.bias},
            "history": vars(self.history),
            "vectors": self.vectors and self.vectors.state(),
        }

    @classmethod
    def restore(cls, state: dict[str, Any], settings: Settings, supplied: bool = False) -> "Ensemble":
        labels = Labels(**state["labels"])
        members = {name: MEMBERS[name](labels, **fields) for name, fields in state["members"].items()}
        for member in members.values():
            member.open(settings, supplied)
        parts: dict[str, Any] = {
            "labels": labels,
            "reading": Reading(**state["reading"]),
            "members": members,
            "history": History(**state["history"]),
            "blend": Blend(**state["blend"], several=labels.several),
            "vectors": state["vectors"] and WordVectors.restore(state["vectors"]),
        }
        return cls(**state | parts)
