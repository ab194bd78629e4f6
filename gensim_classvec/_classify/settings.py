"""The classifier's parameters, as its parts read them. `ClassVecClassifier` describes each."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol

from .._support.vectors import VectorSource
from .._text.encoder import EncoderSource

# "balanced", a weight for each label, or for each column of a 0/1 matrix a weight for each value.
ClassWeight = str | Mapping[Any, float] | list[Mapping[Any, float]] | None


class Settings(Protocol):
    recipe: str
    polarity: Mapping[Any, str | Iterable[str]] | None
    n_classes: int | None
    warm_start: bool
    encoder: EncoderSource | None
    method: str
    vector_size: int
    pretrained: VectorSource | None
    embedding_options: Mapping[str, Any] | None
    evidence: bool
    class_tables: bool
    linear: bool
    widths: Sequence[int]
    filters: int
    epochs: int
    patience: int
    batch_size: int
    validation_fraction: float
    max_length: int
    lowercase: bool
    class_weight: ClassWeight
    progress: bool | None
