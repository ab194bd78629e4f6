"""Keys as numbers."""

from array import array
from typing import Any

import numpy as np

from .keys import number


def ids_in(index: dict[Any, int], keys: list[Any], grow: bool = False) -> np.ndarray:
    """Each key's id. A new key is added to `index` if `grow`, and is -1 otherwise."""
    ids = array("i")
    number(keys, index, ids, grow)
    return np.asarray(ids, np.int32)


def renumber(ids: np.ndarray, new: np.ndarray) -> np.ndarray:
    """`new[ids]`, in which -1 stays -1."""
    return np.append(new, -1).astype(np.int32).take(ids)
