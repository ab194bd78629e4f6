from array import array
from typing import Any

import numpy as np

def number(keys: list[Any], index: dict[Any, int], ids: array[int], grow: bool) -> None: ...

class Lexicon:
    def new_words(self) -> bytes: ...
    def split(self, data: bytes) -> tuple[np.ndarray, np.ndarray]: ...
