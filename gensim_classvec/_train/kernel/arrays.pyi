from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

class Noise:
    slots: np.ndarray
    starts: np.ndarray
    def __init__(self, weights: ArrayLike, starts: ArrayLike | None = None) -> None: ...

class Paths:
    def __init__(self, start: np.ndarray, node: np.ndarray, code: np.ndarray) -> None: ...

class Table:
    def __init__(
        self,
        vectors: np.ndarray,
        locks: np.ndarray | None = None,
        noise: Noise | None = None,
        common: Sequence[np.ndarray] | None = None,
    ) -> None: ...

class Text:
    def __init__(
        self,
        words: np.ndarray,
        offsets: np.ndarray,
        tags: np.ndarray,
        tag_offsets: np.ndarray,
        values: Sequence[np.ndarray] = (),
    ) -> None: ...

class Classes:
    def __init__(
        self, start: np.ndarray, word: np.ndarray, rows: Table, shifts: Table | None = None, separate: bool = False
    ) -> None: ...

class Subwords:
    def __init__(self, start: np.ndarray, row: np.ndarray, ngrams: Table) -> None: ...
