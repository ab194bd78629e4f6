from collections.abc import Hashable, Sequence

import numpy as np

def weighted_sum(
    keys: Sequence[object],
    weights: np.ndarray,
    index: dict[Hashable, int],
    vectors: np.ndarray,
    norms: np.ndarray | None,
    skip_missing: bool,
) -> tuple[np.ndarray, float] | None: ...
