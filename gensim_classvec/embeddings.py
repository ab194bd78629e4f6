"""Class-specific embeddings straight from raw texts, and out of any file that this package saves."""

import os
from collections.abc import Iterable
from typing import Any

from ._classes.export import load_tables
from ._classify import embeddings, file, scores
from ._classify.features.texts import Reading
from ._classify.targets import LabelColumn, read_labels
from ._support.files import FilePath
from ._support.packing import is_pickle
from ._support.values import RawText
from ._support.vectors import VectorSource
from ._tables.matching import check_distinct
from .class_word2vec import ClassWord2Vec
from .sentences import TaggedSentence
from .word2vec import Word2Vec

__all__ = ["load", "load_tables", "load_with_scores", "save", "train"]


def train(
    texts: Iterable[RawText],
    labels: LabelColumn,
    *,
    vector_size: int = 50,
    pretrained: VectorSource | None = None,
    **options: Any,
) -> ClassWord2Vec:
    """The classifier's embeddings alone, as `classvec train --embeddings-only` makes them.

    Texts and labels are as for `ClassVecClassifier.fit`, and `options` are `ClassWord2Vec`'s.
    """
    tokenized = Reading(lowercase=True).read_to_keep(texts, options.get("progress"))
    given = read_labels(labels)
    given.check_one_for_each(tokenized)
    check_distinct(given.distinct(), len(tokenized), refuse=False)
    rows = [TaggedSentence(text.words, labels=row) for text, row in zip(tokenized, given.rows, strict=True)]
    return embeddings.learn(rows, vector_size, pretrained, **options)[0]


def check_options(**options: Any) -> None:
    """Raise what `ClassWord2Vec` would for these arguments, before any text is read."""
    ClassWord2Vec(**options)


def save(model: ClassWord2Vec, path: FilePath) -> None:
    """Write one file that holds no pickle."""
    file.write(path, {"embeddings": model})


def load_with_scores(path: FilePath) -> tuple[Word2Vec, dict[str, Any] | None]:
    """As `load`, with a classifier's scores on its held-out rows."""
    if os.path.isdir(os.path.expanduser(path)):
        raise ValueError(f"{os.fspath(path)} is a folder, not a model: `load_tables` reads what `export` wrote")
    if file.is_archive(path):
        saved = file.read(path)
        if fitted := saved.get("fitted"):
            if fitted["embeddings"] is None:
                raise ValueError(
                    f"{os.fspath(path)} has no embeddings: with many labels, its recipe, 'fast', learns none. "
                    "Train without --recipe fast, or with --embeddings-only"
                )
            return fitted["embeddings"], scores.validation_summary(fitted["labels"]["classes"], fitted["validation"])
        return saved["embeddings"], None
    with open(os.path.expanduser(path), "rb") as start:
        if not is_pickle(start):
            raise ValueError(f"{os.fspath(path)} is not a saved model: make one with `classvec train`")
    try:
        return Word2Vec.load(path), None
    except AttributeError as error:
        raise ValueError(error) from error


def load(path: FilePath) -> Any:
    """The embeddings in what `save`, a classifier's `save` or `classvec train` wrote, without TensorFlow.

    It also opens what a model's own `save` wrote. That is a pickle, so load only such files that you trust.
    """
    return load_with_scores(path)[0]
