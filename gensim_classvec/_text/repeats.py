"""Repeated passages: retweets, footers, quotations, and documents that were filed twice."""

from typing import Any

import numpy as np

from .._support.files import FilePath
from .._support.spool import Spool
from .runs import mark
from .segments import UNIT

RUN = 8  # words. Independent writers seldom share so many in a row
SHORTEST_ROW = 5  # words. They do write the same few, as in "very good service"
MOST_BITS = 23  # of the table of runs, which then takes 100 MB


def sources(
    words: np.ndarray, offsets: np.ndarray, keys: list[Any], folder: FilePath | None = None, run: int = RUN
) -> np.ndarray:
    """For each token, the row of which it is a repeat, or -1. Row r has `keys[words[offsets[r]:offsets[r + 1]]]`.

    A token is a repeat if it lies in a run of words that came earlier, or in a whole row that did.
    """
    # A character of a script without spaces counts as half a word.
    sizes = np.array([1 if isinstance(key, str) and UNIT.fullmatch(key) else 2 for key in keys], np.uint8)
    found = Spool.filled(np.int32, len(words), folder)
    bits = min(len(words).bit_length() + 2, MOST_BITS)
    mark(words, offsets, sizes, 2 * run, 2 * SHORTEST_ROW, bits, found)
    return found
