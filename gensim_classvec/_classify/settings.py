"""The classifier's parameters, as its parts read them. `ClassVecClassifier` describes each."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol


class Settings(Protocol):
    recipe: str
    polarity: Mapping[Any, Any] | None
    n_classes: int | None
    warm_start: bool
    encoder: Any
    method: str
    vector_size: int
    pretrained: Any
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
    class_weight: Any
    progress: bool | None
