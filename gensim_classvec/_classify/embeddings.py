"""The classifier's embeddings, which the command also trains alone."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gensim.models import KeyedVectors
from gensim.utils import RULE_DEFAULT, RULE_DISCARD

from .._support.vectors import VectorSource, keyed
from .._train.model.pretrained import load_vectors
from ..class_word2vec import ClassWord2Vec
from ..sentences import TaggedSentence
from .settings import Settings

# One worker on the CPU, so that one seed has one result.
DEFAULTS: dict[str, Any] = {"sg": 1, "epochs": 10, "workers": 1, "compute_loss": True, "device": "cpu"}
MOST_PRETRAINED_WORDS = 100_000
PERSONAL = re.compile(r".@.|\d(?:\W?\d){6}")  # an e-mail address, or a number as long as a telephone's or a card's
PUBLIC_USES = 20  # one that is so common is a help line's, and not a person's


def trim_rule(word: str, count: int, min_count: int) -> int:
    """Leaves out the words that a saved classifier must not hold."""
    return RULE_DISCARD if min_count <= count < PUBLIC_USES and PERSONAL.search(word) else RULE_DEFAULT


def options_of(settings: Settings, seed: int) -> dict[str, Any]:
    """A classifier's arguments for `ClassWord2Vec`."""
    return {"method": settings.method, "seed": seed, "progress": settings.progress} | dict(
        settings.embedding_options or {}
    )


@contextmanager
def wordless_classes_allowed() -> Iterator[None]:
    """A class of one text may have no repeated word, and its evidence carries it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the class .* has no word")
        yield


def learn(
    rows: list[TaggedSentence], size: int, pretrained: VectorSource | None, /, **options: Any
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
