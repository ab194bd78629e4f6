"""One vector for each text: what its words are about, joined with a sentence encoder's vector if there is one."""

import numpy as np

from .._text.encoder import SentenceEncoder
from .features.texts import Tokenized, words_in
from .features.topics import TopicSpace
from .members.encoder import Encoder
from .members.member import Member
from .members.topics import Topics
from .targets import Labels

ENCODER_SHARE = 0.7  # of a vector's squared length
TOPIC_VARIANCE, ENCODER_VARIANCE = 0.25, 8  # of the student's coefficients on each part, beside those on n-grams


class TextSpace:
    """It is linear in each part, so a linear model on it can be saved as one on each. `pool` has the pool's vectors."""

    def __init__(self, topics: TopicSpace, encoder: SentenceEncoder | None, pool: list[Tokenized]) -> None:
        self.topics, self.encoder = topics, encoder
        self._topic_scale = 1.0 if encoder is None else (1 - ENCODER_SHARE) ** 0.5
        encoded = self._encoded(pool)
        if encoded is not None:
            self._centre = encoded.mean(axis=0)
            self._scale = (ENCODER_SHARE / max(float(encoded.var(axis=0).sum()), 1e-6)) ** 0.5
        self.pool = self._joined(pool, encoded)

    def _encoded(self, texts: list[Tokenized]) -> np.ndarray | None:
        return None if self.encoder is None else self.encoder([text.whole() for text in texts])

    def _joined(self, texts: list[Tokenized], encoded: np.ndarray | None) -> np.ndarray:
        topics = self._topic_scale * self.topics.vectors(words_in(texts))
        return topics if encoded is None else np.hstack([topics, self._scale * (encoded - self._centre)])

    def vectors(self, texts: list[Tokenized]) -> np.ndarray:
        return self._joined(texts, self._encoded(texts)) if texts else self.pool[:0]

    def variances(self, topic_trust: float) -> np.ndarray:
        """How large the student's coefficient on each dimension may be."""
        is_topic = np.arange(self.pool.shape[1]) < len(self.topics.centre)
        return np.where(is_topic, TOPIC_VARIANCE * topic_trust, ENCODER_VARIANCE)

    def members(self, labels: Labels, coefficients: np.ndarray) -> dict[str, Member]:
        """Those whose scores add up to `vectors(texts) @ coefficients`."""
        of_topics, of_encoder = np.split(coefficients, [len(self.topics.centre)])
        with_intercepts = np.vstack([self._topic_scale * of_topics, np.zeros(len(labels.classes))], dtype=np.float32)
        members: dict[str, Member] = {"topics": Topics(labels, *self.topics, with_intercepts)}
        if self.encoder is not None:
            of_encoder = self._scale * of_encoder
            with_intercepts = np.vstack([of_encoder, -self._centre @ of_encoder], dtype=np.float32)
            members["encoder"] = Encoder.of(labels, self.encoder, with_intercepts)
        return members
