"""Which texts must stay on one side of a split: copies, near copies, and those of one of the user's groups."""

import hashlib
import itertools
import re
from collections.abc import Hashable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .._support.numbering import ids_in
from .._support.values import is_missing
from .._text.repeats import sources
from .._text.tokenizer import is_punctuation

RUN, NEAR = 5, 0.6  # a near copy shares so large a part with one other text, in runs of so many words
QUOTABLE = 12  # words. A shorter text that stands inside a long one is only a turn of phrase
TEMPLATE = 0.25  # of the texts. What more of them share, and a hundred at least, is a form that they all fill in
WRAPPING = re.compile(r"rt$|@\w|https?:|www\.")  # what passing a text on adds to it


def _counts(word: str) -> bool:
    """Whether a word in lower case helps to tell one text from another."""
    if word.isalpha():
        return word != "rt"
    return not (is_punctuation(word) or WRAPPING.match(word))


def _bare(texts: list[list[str]]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The words, in lower case and without punctuation or wrapping; and where each text starts. No text is emptied."""
    written, keys = dict[str, int](), dict[str, int]()
    tokens = ids_in(written, list(itertools.chain.from_iterable(texts)), grow=True)
    words = ids_in(keys, [word.lower() for word in written], grow=True)[tokens]
    row = np.repeat(range(len(texts)), list(map(len, texts)))
    kept = np.array([_counts(key) for key in keys], bool)[words]
    kept |= np.bincount(row, kept, len(texts))[row] == 0
    return words[kept], np.r_[0, np.bincount(row[kept], minlength=len(texts)).cumsum()], list(keys)


def text_hashes(texts: list[list[str]]) -> np.ndarray:
    """A number that a text shares only with its copies, whatever their case, punctuation and wrapping.

    Saved classifiers hold these.
    """
    ignored = {word for word in set(itertools.chain.from_iterable(texts)) if not _counts(word.lower())}
    digests = bytearray()
    for words in texts:
        bare = [word for word in words if word not in ignored] or words
        digests += hashlib.blake2b(" ".join(bare).lower().encode("utf-8", "backslashreplace"), digest_size=8).digest()
    return np.frombuffer(digests, "<u8")


def _joined(count: int, *links: np.ndarray) -> np.ndarray:
    """The connected parts of rows, numbered as they first occur. Each of `links` is pairs of rows."""
    a, b = np.concatenate(links).T
    return connected_components(sparse.coo_array((np.ones(len(a)), (a, b)), (count, count)), directed=False)[1]


def _alike(values: Sequence[Hashable]) -> np.ndarray:
    """Links from each row to the first that has its value."""
    first: dict[Hashable, int] = {}
    pairs = [(at, first.setdefault(value, at)) for at, value in enumerate(values) if not is_missing(value)]
    return np.array(pairs, np.int64).reshape(-1, 2)


def duplicate_groups(texts: list[list[str]], groups: Sequence[Hashable] | None = None) -> np.ndarray:
    """A number for each text, which those of one group share."""
    if not texts:
        return np.zeros(0, np.int64)
    (words, offsets, keys), count = _bare(texts), len(texts)
    lengths = np.diff(offsets)
    data = words.tobytes()
    edges = (words.itemsize * offsets).tolist()
    copies = _alike([data[lo:hi] for lo, hi in itertools.pairwise(edges)])
    source = sources(words, offsets, keys, run=RUN)
    pairs, shared = np.unique((np.repeat(np.arange(count), lengths) * count + source)[source >= 0], return_counts=True)
    near = np.stack(np.divmod(pairs, count), axis=1)
    length, other = lengths[near].T
    near = near[shared >= NEAR * np.where(other >= QUOTABLE, np.minimum(length, other), length)]
    found = _joined(count, near, copies)
    distinct = np.bincount(found[np.unique(copies[:, 1])], minlength=count)
    near = near[distinct[found[near[:, 0]]] <= max(TEMPLATE * count, 100)]
    return _joined(count, near, copies, _alike(groups or []))
