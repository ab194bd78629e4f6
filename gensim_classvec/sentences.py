"""Rows of tokens: `TaggedSentence` for our models, and `SequenceEncoder` for a network in any framework."""

import itertools
import json
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import ArrayLike

from ._support.checks import at_least
from ._support.files import FilePath, replacing
from ._support.numbering import ids_in
from ._support.upgrade import SEQUENCE_ENCODER
from ._support.values import Label, Sentence, Word, as_list, labels_in, present

PADDING, UNKNOWN = 0, 1


@dataclass(init=False)
class TaggedSentence:
    """A sentence with class labels, attributes or document tags. It iterates over its words.

    Args:
        words: The tokens.
        label: Its class: any hashable value, kept as given. None, NaN and a blank string mean unlabelled.
        attributes: By name, one value a word (list, tuple, array) or one value for the sentence. None is missing.
        labels: Several classes, in place of `label`.
        tags: The names of a `Doc2Vec` document.
    """

    words: Any  # as they were given, such as a list or an array
    labels: list[Label]
    attributes: dict[str, Any]
    tags: list[Hashable] | None

    def __init__(
        self,
        words: Sentence,
        label: Label = None,
        attributes: Mapping[str, object] | None = None,
        labels: Iterable[Label] | None = None,
        tags: Iterable[Hashable] | Hashable = None,
    ) -> None:
        if label is not None and labels is not None:
            raise ValueError("give label or labels, not both")
        if not isinstance(label, Hashable):
            raise TypeError(f"a label must be hashable, and a {type(label).__name__} is not; use labels= for several")
        self.words = list(words) if isinstance(words, Iterator) else words
        self.labels = labels_in([label] if labels is None else labels)
        self.attributes = dict(attributes or {})
        self.tags = None if tags is None else present(tags)

    @property
    def label(self) -> Label:
        """The first label, or None."""
        return self.labels[0] if self.labels else None

    @label.setter
    def label(self, label: Label) -> None:
        self.labels = labels_in([label])

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)


def words_of(row: object, number: int, *, letters: bool = False) -> list[Any]:
    """The tokens of a corpus's row. A string is refused, unless its `letters` are wanted."""
    words = row if type(row) is list else getattr(row, "words", row)
    if type(words) is list:
        return words
    if isinstance(words, str | bytes) and not letters:
        raise TypeError(f"row {number} is a {type(words).__name__}, not a list of tokens: tokenize it first")
    if not isinstance(words, Iterable):
        raise TypeError(f"row {number} is a {type(words).__name__} ({words!r:.40}), not a list of tokens")
    return as_list(words)


def labels_of(row: object) -> list[Label]:
    """A TaggedSentence's labels, or a gensim TaggedDocument's tags."""
    return row.labels if isinstance(row, TaggedSentence) else labels_in(getattr(row, "tags", None))


@runtime_checkable
class HasClassTables(Protocol):
    """A `ClassWord2Vec`, as far as a network needs one."""

    wv: KeyedVectors
    classes: list[Label]

    @property
    def class_wv(self) -> Mapping[Label, KeyedVectors]: ...


def _words_and_classes(given: KeyedVectors | Iterable[object] | HasClassTables) -> tuple[list[Any], list[Label]]:
    if isinstance(given, HasClassTables):  # each of its tables has the words of `wv`, so none need be built
        return list(given.wv.index_to_key), list(given.classes)
    items: list[Any] = list(given.values() if isinstance(given, Mapping) else getattr(given, "index_to_key", given))
    if not items or not all(isinstance(item, KeyedVectors) for item in items):
        return list(given) if isinstance(given, Mapping) else items, []
    if any(table.index_to_key != items[0].index_to_key for table in items):
        raise ValueError("the tables have different words, so each needs its own SequenceEncoder")
    return list(items[0].index_to_key), list(given) if isinstance(given, Mapping) else []


class SequenceEncoder:
    """Token lists to a padded int32 array: 0 is padding, 1 is unknown, and row i of the vectors is i + 2.

    Args:
        kv: KeyedVectors, or their list of words; or several tables with the same words, or a model that has those.
        max_length: If given, every row is cut or padded to this length; otherwise to the longest of its call.

    Attributes:
        classes: If it was given a table for each class, their labels, in the order of the network's outputs.
    """

    classes: Sequence[Label] = ()

    def __init__(self, kv: KeyedVectors | Iterable[object] | HasClassTables, max_length: int | None = None) -> None:
        if max_length is not None:
            at_least(1, Integral, max_length=max_length)
        self.words, self.classes = _words_and_classes(kv)
        self.max_length = max_length
        self._index = {word: row for row, word in enumerate(self.words)}

    def __call__(self, token_lists: Iterable[Sentence]) -> np.ndarray:
        rows = [words_of(row, at)[: self.max_length] for at, row in enumerate(token_lists)]
        lengths = np.array([len(row) for row in rows], int)
        ids = np.full((len(rows), self.max_length or lengths.max(initial=1)), PADDING, np.int32)
        ids[np.arange(ids.shape[1]) < lengths[:, None]] = ids_in(self._index, list(itertools.chain(*rows))) + 2
        return ids

    def targets(self, labels: Iterable[Label]) -> np.ndarray:
        """Each label's number among the `classes`, for a network's `fit`."""
        labels = as_list(labels)
        numbers = ids_in({label: at for at, label in enumerate(self._named_classes())}, labels)
        if (numbers < 0).any():
            raise ValueError(f"the label {labels[numbers.argmin()]!r} is not among the classes, {self.classes}")
        return numbers

    def labels(self, probabilities: ArrayLike) -> list[Label]:
        """The likeliest class for each row of a network's output."""
        classes = self._named_classes()
        if np.shape(probabilities)[1:] != (len(classes),):
            raise ValueError(
                f"there are {len(classes)} classes, but the output has the shape {np.shape(probabilities)}"
            )
        return [classes[at] for at in np.argmax(probabilities, axis=1)]

    def _named_classes(self) -> Sequence[Label]:
        if not self.classes:
            raise ValueError("this encoder knows no classes: make it from all the tables, such as model.class_wv")
        return self.classes

    def matrix(self, kv: KeyedVectors) -> np.ndarray:
        """The vectors that the ids index, as the weights of an embedding layer in any framework.

        Padding is zeros. The unknown id, and any word that `kv` lacks, get its mean vector.
        """
        if not len(kv):
            raise ValueError("the KeyedVectors hold no words")
        mean = kv.vectors.mean(axis=0)
        rows = ids_in(kv.key_to_index, self.words)
        known = np.where(rows[:, None] >= 0, kv.vectors[rows], mean)
        return np.vstack([np.zeros(kv.vector_size), mean, known], dtype=np.float32)

    def save(self, path: FilePath) -> None:
        """Write JSON, to keep beside a saved network. The words and the classes must be strings or numbers."""
        classes = [label.item() if isinstance(label, np.generic) else label for label in self.classes]
        if odd := [word for word in self.words + classes if not isinstance(word, str | int | float)]:
            raise TypeError(f"JSON cannot hold the word {odd[0]!r}: pickle the encoder instead")
        with replacing(path) as staged:
            state = {"max_length": self.max_length and int(self.max_length), "words": self.words, "classes": classes}
            staged.write_text(json.dumps({"format_version": SEQUENCE_ENCODER.version, **state}))

    @classmethod
    def load(cls, path: FilePath) -> "SequenceEncoder":
        """Read what `save` wrote."""
        saved = json.loads(Path(path).expanduser().read_bytes())
        saved = SEQUENCE_ENCODER.upgraded(saved, saved["format_version"])
        encoder = cls(saved["words"], saved["max_length"])
        encoder.classes = saved["classes"]
        return encoder
