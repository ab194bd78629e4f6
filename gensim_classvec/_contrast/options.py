"""The arguments of a contrast, as one value."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral

from .._support.checks import at_least
from .._support.files import FilePath
from .._support.values import Label, Word
from .._support.vectors import VectorSource
from .._text.encoder import EncoderSource
from ..annotate import Lemmatizer, wordnet_lemma


@dataclass(frozen=True)
class StudyOptions:
    """`contrast` describes them."""

    labels: Iterable[Label] | None = None
    along: Iterable[float | None] | None = None
    by: Iterable[Hashable] | None = None
    groups: Iterable[Hashable] | None = None
    within: Iterable[Hashable] | Mapping[str, Iterable[Hashable]] | None = None
    controls: Mapping[str, Iterable[float | None]] | None = None
    words: Iterable[Word] | Mapping[Word, Iterable[Word]] | None = None
    vectors: VectorSource | None = None
    encoder: EncoderSource | None = None
    classes: Iterable[Label] | None = None
    min_count: int | None = None
    seed: int = 0
    exclude: Iterable[Word] | None = None
    lemmas: bool | Lemmatizer = False
    phrases: bool = False
    keep_repeats: bool = False
    vector_size: int = 100
    progress: bool | None = None
    cache_dir: FilePath | None = None
    known_classes: Iterable[Label] = ()  # classes with no order of their own are listed as they are here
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
