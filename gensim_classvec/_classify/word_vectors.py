"""What a fit learns from the words alone, before any label. A warm start keeps it."""

import copy
import itertools
import os
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from .._support.values import Label, present
from ..class_word2vec import ClassWord2Vec
from ..sentences import TaggedSentence
from . import embeddings
from .features.topics import TopicSpace
from .settings import Settings

TOKENS_TRAINED = 5_000_000  # by the general vectors over all their epochs, and again by the class tables
FEWEST_EPOCHS = 2
KNOWN_SHARE = 0.95  # of the uses of repeated words. With less, the text is another, and a warm start begins anew


def _fingerprint(settings: Settings) -> str:
    """The arguments on which the vectors depend."""
    pretrained = settings.pretrained
    source = os.fspath(pretrained) if isinstance(pretrained, str | os.PathLike) else type(pretrained).__name__
    options = sorted(dict(settings.embedding_options or {}).items())
    return repr([settings.recipe, settings.lowercase, settings.vector_size, source, options])


@dataclass
class WordVectors:
    settings: str
    tokens: int  # in the text that they were learned from
    topics: TopicSpace | None
    general: ClassWord2Vec | None  # with one class, which holds all the text
    extra_words: KeyedVectors | None  # pretrained ones that the text lacks

    @classmethod
    def learn(
        cls,
        settings: Settings,
        texts: list[list[str]],
        with_topics: bool,
        with_tables: bool,
        seed: int,
        earlier: "WordVectors | None",
    ) -> "WordVectors":
        """`earlier` is returned if it can serve."""
        uses = Counter(itertools.chain.from_iterable(texts))
        if earlier and earlier._serve(settings, uses, with_topics) and (earlier.general or not with_tables):
            return earlier
        topics = TopicSpace.learn(texts, uses, seed, settings.progress) if with_topics else None
        general = extra_words = None
        if with_tables:
            epochs = int(np.clip(TOKENS_TRAINED // uses.total(), FEWEST_EPOCHS, embeddings.DEFAULTS["epochs"]))
            options = {"epochs": epochs} | embeddings.options_of(settings, seed) | {"method": "shift", "polarity": None}
            rows = [TaggedSentence(words, "all") for words in texts]
            general, extra_words = embeddings.learn(rows, settings.vector_size, settings.pretrained, **options)
        return cls(_fingerprint(settings), uses.total(), topics, general, extra_words)

    def _serve(self, settings: Settings, uses: Counter[str], with_topics: bool) -> bool:
        if self.settings != _fingerprint(settings) or uses.total() > 2 * self.tokens:
            return False
        if self.topics is not None:
            known = self.topics.words.key_to_index
        elif self.general is not None and not with_topics:
            known = self.general.wv.key_to_index
        else:
            return False
        repeated = {word: count for word, count in uses.items() if count > 1} or uses
        return sum(count for word, count in repeated.items() if word in known) >= KNOWN_SHARE * sum(repeated.values())

    def class_tables(
        self, settings: Settings, rows: list[TaggedSentence], polarity: dict[Label, list[str]]
    ) -> ClassWord2Vec:
        """A table for each label of these rows, from a copy of the general vectors."""
        assert self.general is not None
        model = copy.deepcopy(self.general)
        options = embeddings.options_of(settings, 0)
        model.method = options["method"]
        if options.get("polarity") is not None:
            model.polarity = {label: present(words) for label, words in options["polarity"].items()}
        elif polarity:
            labels = {label for row in rows for label in row.labels} & polarity.keys()
            model.polarity = {label: [word for word in polarity[label] if word in model.wv] for label in labels}
        with embeddings.wordless_classes_allowed():
            model._relabel(rows)
        return model

    def state(self) -> dict[str, Any]:
        return vars(self) | {"topics": self.topics and self.topics._asdict()}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "WordVectors":
        parts: dict[str, Any] = {"topics": state["topics"] and TopicSpace(**state["topics"])}
        return cls(**state | parts)
