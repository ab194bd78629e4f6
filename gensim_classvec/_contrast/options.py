"""The arguments of a contrast, as one value."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from .._support.checks import at_least
from .._support.files import FilePath
from ..annotate import wordnet_lemma

Lemmatizer = Callable[[Any], Any]


@dataclass(frozen=True)
class StudyOptions:
    """`contrast` describes them."""

    labels: Any = None
    along: Any = None
    by: Any = None
    groups: Any = None
    within: Any = None
    controls: Any = None
    words: Any = None
    vectors: Any = None
    encoder: Any = None
    classes: Iterable[Any] | None = None
    min_count: int | None = None
    seed: int = 0
    exclude: Iterable[Any] | None = None
    lemmas: bool | Lemmatizer = False
    phrases: bool = False
    keep_repeats: bool = False
    vector_size: int = 100
    progress: bool | None = None
    cache_dir: FilePath | None = None
    known_classes: Iterable[Any] = ()  # classes with no order of their own are listed as they are here
    columns: Mapping[str, list[str]] = field(default_factory=dict)  # of the file, by their role

    def __post_init__(self) -> None:
        at_least(0, Integral, seed=self.seed, min_count=self.min_count or 0)
        at_least(1, Integral, vector_size=self.vector_size)
        if self.along is None:
            return
        if self.labels is not None:
            raise ValueError(
                "give labels or along, not both: to hold classes equal along a number, pass them as within"
            )
        if self.classes is not None:
            raise ValueError("classes chooses among labels, so it cannot be given with along")
        if self.by is not None:
            raise ValueError("by compares the gap between classes, so it needs labels in place of along")

    @property
    def lemmatize(self) -> Lemmatizer | None:
        if isinstance(self.lemmas, bool):
            return wordnet_lemma if self.lemmas else None
        return getattr(self.lemmas, "lemmatize", self.lemmas)
