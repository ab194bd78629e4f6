"""Repeated passages: retweets, footers, quotations, form letters, and documents that were filed twice.

A run of words that was seen before is a seed, from which the two places are aligned in both directions, as in BLAST.
"""

from collections.abc import Sequence

import numpy as np

from .._support.files import FilePath
from .._support.spool import Spool
from .._support.values import Word
from .runs import link, mark
from .unspaced import UNIT

RUN = 8  # words. Independent writers seldom share so many in a row
SHORTEST_ROW = 5  # words. They do write the same few, as in "very good service"
SEED = 3  # words. A copy in which one word in four is changed still has such runs
NEAR_ROW = 10  # words that agree. Short rows that differ in one word, such as love and hate, are not copies
ROW_SHARE = 2 / 3  # of a near copy's words. If each of two copies has one word in six changed, so many agree
MOST_BITS = 23  # of the table of runs, which then takes 130 MB


def sources(
    words: np.ndarray, offsets: np.ndarray, keys: Sequence[Word], folder: FilePath | None = None, run: int = RUN
) -> np.ndarray:
    """For each token, the row of which it is a repeat, or -1. Row r has `keys[words[offsets[r]:offsets[r + 1]]]`.

    A token is a repeat if its row is a copy or a near copy of an earlier one, or if it lies in a passage that agrees
    with an earlier one in `run` more words than it differs.
    """
    # A character of a script without spaces counts as half a word.
    sizes = np.array([1 if isinstance(key, str) and UNIT.fullmatch(key) else 2 for key in keys], np.uint8)
    found = Spool.filled(np.int32, len(words), folder)
    bits = min(len(words).bit_length() + 2, MOST_BITS)
    earlier = Spool.filled(np.int64, len(words), folder)
    # Long seeds miss no exact repeat, where the last place of a short and common one may be of no use.
    for seed in (run, SEED):
        link(words, offsets, sizes, 2 * seed, 2 * min(seed, SHORTEST_ROW), bits, earlier)
        mark(words, offsets, sizes, earlier, 2 * run, 2 * SHORTEST_ROW, 2 * NEAR_ROW, ROW_SHARE, found)
    return found
