"""The classifier's embeddings, which the command also trains alone."""

import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gensim.models import KeyedVectors

from .._support.vectors import keyed
from .._train.model.pretrained import load_vectors
from ..class_word2vec import ClassWord2Vec
from ..sentences import TaggedSentence
from .features.private import trim_rule
from .settings import Settings

DEFAULTS: dict[str, Any] = {
    "sg": 1,
    "epochs": 10,
    "workers": 1,
    "compute_loss": True,
    "device": "cpu",
}  # so one seed has one result
MOST_PRETRAINED_WORDS = 100_000


def options_of(params: Settings, seed: int) -> dict[str, Any]:
    """A classifier's arguments for `ClassWord2Vec`."""
    return {"method": params.method, "seed": seed, "progress": params.progress} | dict(params.embedding_options or {})


@contextmanager
def wordless_classes_allowed() -> Iterator[None]:
    """A class of one text may have no repeated word, and its evidence carries it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the class .* has no word")
        yield


def learn(
    rows: list[TaggedSentence], size: int, pretrained: Any, /, **options: Any
) -> tuple[ClassWord2Vec, KeyedVectors]:
    """The model, and the commonest pretrained words that its vocabulary lacks."""
    uses = Counter(word for row in rows if row.labels for word in row.words)
    if not uses:
        raise ValueError("the labelled texts hold no words")
    defaults: dict[str, Any] = {**DEFAULTS, "vector_size": size, "min_count": min(2, max(uses.values()))}
    if pretrained is not None:
        pretrained = load_vectors(pretrained)
        defaults |= {"vector_size": pretrained.vector_size, "pretrained": pretrained, "freeze_words": True}
    defaults["trim_rule"] = trim_rule
    with wordless_classes_allowed():
        model = ClassWord2Vec(rows, **defaults | options)
    extra = KeyedVectors(model.vector_size)
    if pretrained is not None:
        words = [
            word
            for word in pretrained.index_to_key[:MOST_PRETRAINED_WORDS]
            if isinstance(word, str) and word not in model.wv.key_to_index
        ]
        extra = keyed(words, pretrained.vectors[[pretrained.key_to_index[word] for word in words]].astype("float32"))
    return model, extra
