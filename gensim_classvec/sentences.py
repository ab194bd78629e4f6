"""`TaggedSentence`, and the checks on the rows that users pass."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ._support.values import as_list, present


@dataclass(init=False)
class TaggedSentence:
    """A sentence with class labels, attributes or document tags. It iterates over its words.

    Args:
        words: The tokens.
        label: Its class: any hashable value, kept as given. None and NaN mean unlabelled.
        attributes: By name, one value a word (list, tuple, array) or one value for the sentence. None is missing.
        labels: Several classes, in place of `label`.
        tags: The names of a `Doc2Vec` document.
    """

    words: Any
    labels: list[Any]
    attributes: dict[str, Any]
    tags: list[Any] | None

    def __init__(
        self,
        words: Iterable[Hashable],
        label: Hashable = None,
        attributes: Mapping[str, Any] | None = None,
        labels: Iterable[Hashable] | None = None,
        tags: Iterable[Hashable] | Hashable = None,
    ) -> None:
        if label is not None and labels is not None:
            raise ValueError("give label or labels, not both")
        if not isinstance(label, Hashable):
            raise TypeError(f"a label must be hashable, and a {type(label).__name__} is not; use labels= for several")
        self.words = list(words) if isinstance(words, Iterator) else words
        self.labels = present([label] if labels is None else labels)
        self.attributes = dict(attributes or {})
        self.tags = None if tags is None else present(tags)

    @property
    def label(self) -> Any:
        """The first label, or None."""
        return self.labels[0] if self.labels else None

    @label.setter
    def label(self, label: Hashable) -> None:
        self.labels = present([label])

    def __iter__(self) -> Iterator[Any]:
        return iter(self.words)

    def __len__(self) -> int:
        return len(self.words)


def words_of(row: Any, number: int, *, letters: bool = False) -> list[Any]:
    """The tokens of a corpus's row. A string is refused, unless its `letters` are wanted."""
    words = row if type(row) is list else getattr(row, "words", row)
    if type(words) is list:
        return words
    if isinstance(words, str | bytes) and not letters:
        raise TypeError(f"row {number} is a {type(words).__name__}, not a list of tokens: tokenize it first")
    if not isinstance(words, Iterable):
        raise TypeError(f"row {number} is a {type(words).__name__} ({words!r:.40}), not a list of tokens")
    return as_list(words)


def labels_of(row: Any) -> list[Any]:
    """A TaggedSentence's labels, or a gensim TaggedDocument's tags."""
    return row.labels if isinstance(row, TaggedSentence) else present(getattr(row, "tags", None))
