from array import array
from typing import Any

import numpy as np

def number(keys: list[Any], index: dict[Any, int], ids: array[int], grow: bool) -> None: ...
def split_lines(data: bytes) -> tuple[list[str], np.ndarray, np.ndarray]: ...
