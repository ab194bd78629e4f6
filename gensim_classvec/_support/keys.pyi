from array import array
from typing import Any

def number(keys: list[Any], index: dict[Any, int], ids: array[int], grow: bool) -> None: ...
