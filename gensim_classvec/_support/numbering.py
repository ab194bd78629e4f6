"""Keys as numbers."""

from array import array
from typing import Any

import numpy as np

from .keys import number
from .thread_pool import ThreadPool

PART = 1 << 16  # ids at a time, by one thread


def ids_in(index: dict[Any, int], keys: list[Any], grow: bool = False) -> np.ndarray:
    """Each key's id. A new key is added to `index` if `grow`, and is -1 otherwise."""
    ids = array("i")
    number(keys, index, ids, grow)
    return np.asarray(ids, np.int32)


def renumber_in_place(ids: np.ndarray, new: np.ndarray, workers: int = 1) -> np.ndarray:
    """Turn `ids` into `new[ids]`, in which -1 stays -1."""
    table = np.append(new, -1).astype(np.int32)
    with ThreadPool(workers) as pool:
        list(pool.map(lambda part: np.copyto(part, table.take(part)), np.array_split(ids, len(ids) // PART + 1)))
    return ids


def renumber(ids: np.ndarray, new: np.ndarray) -> np.ndarray:
    return renumber_in_place(ids.astype(np.int32), new)
