"""What the report says about a model, as plain values."""

import base64
from typing import Any

import numpy as np

from .._support.log_ratios import typical_words
from .._train.model.model import Model
from ..class_word2vec import ClassWord2Vec

MOST_WORDS = 100_000
CLASS_BYTES = 16_000_000  # for all the classes' vectors, at a byte a dimension
SHIFTED, TOPICS = 30, 100


def _encoded(array: np.ndarray, dtype: str) -> str:
    return base64.b64encode(array.astype(dtype).tobytes()).decode()


def _packed(vectors: np.ndarray) -> dict[str, str]:
    """A byte a dimension and a scale a row, which moves a cosine by less than 0.01."""
    scales = np.maximum(np.abs(vectors).max(axis=1, initial=0), 1e-30) / 127
    return {"bytes": _encoded(np.round(vectors / scales[:, None]), "i1"), "scales": _encoded(scales, "<f4")}


def search(model: Model) -> dict[str, Any]:
    """The vectors among which the page finds neighbours: the general ones, and each class's commonest words."""
    wv, tables = model.wv, []
    kept = np.argsort(-wv.expandos["count"], kind="stable")[:MOST_WORDS]
    place = np.full(len(wv), -1)
    place[kept] = np.arange(len(kept))
    for at, label in enumerate(model.classes if isinstance(model, ClassWord2Vec) else ()):
        words, uses = model._tables.used(at)
        commonest = np.argsort(-uses, kind="stable")[: CLASS_BYTES // (len(model.classes) * wv.vector_size)]
        commonest = commonest[place[words[commonest]] >= 0]
        tables.append(
            {
                "label": str(label),
                "rows": _encoded(place[words[commonest]], "<i4"),
                "uses": _encoded(uses[commonest], "<f4"),
                "whole": len(commonest) == len(words),
                **_packed(model._tables.vectors(words[commonest], at)),
            }
        )
    general = {
        "label": "All text",
        "rows": _encoded(np.arange(len(kept)), "<i4"),
        "uses": _encoded(wv.expandos["count"][kept], "<f4"),
        **_packed(wv.vectors[kept]),
    }
    return {
        "size": wv.vector_size,
        "words": [str(wv.index_to_key[row]) for row in kept],
        "general": general,
        "classes": tables,
    }


def classes(model: ClassWord2Vec) -> list[dict[str, Any]]:
    counts, words = model.class_counts, model.wv.index_to_key
    return [
        {
            "label": label,
            "tokens": int(counts[at].sum()),
            "polarity": model.polarity_words[label],
            "typical": [
                words[row]
                for row in typical_words(counts, model.wv.expandos["count"], at, 12)
                if words[row] not in model.polarity_words[label]
            ],
        }
        for at, label in enumerate(model.classes)
    ]


def shifted(model: ClassWord2Vec) -> list[dict[str, Any]]:
    """The most shifted words."""
    ranked = model.most_shifted(SHIFTED)
    rows = [model.wv.key_to_index[word] for word, _ in ranked]
    uses = model.class_counts[:, rows].toarray()
    return [
        {
            "word": word,
            "score": score,
            "uses": int(uses[:, i].sum()),
            "share": score / max(ranked[0][1], 1e-9),
        }
        for i, (word, score) in enumerate(ranked)
    ]


def topics(model: Model) -> list[dict[str, Any]]:
    names = model.av["topic"].index_to_key[:TOPICS] if "topic" in model.av else []
    return [{"name": name, "words": [word for word, _ in model.words_near("topic", name, 8)]} for name in names]
