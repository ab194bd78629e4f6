from typing import Any

import numpy as np

from ..kernel.arrays import Subwords, Table

def buckets(words: list[Any], min_n: int, max_n: int, count: int) -> tuple[np.ndarray, np.ndarray]: ...
def means(words: Table, subwords: Subwords) -> np.ndarray: ...
