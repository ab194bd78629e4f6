"""From word counts to a vocabulary in gensim's layout and by gensim's rules, an array at a time."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import pairwise, repeat

import numpy as np
from gensim.models import KeyedVectors
from gensim.utils import keep_vocab_item

from ..._support.numbering import ids_in
from ..._support.vectors import padded
from .tree import huffman

NULL_WORD = "\0"
ALWAYS = 2**32 - 1  # the `sample_int` of a word that subsampling never drops


def effective_min_count(raw: Mapping[Hashable, int], min_count: int, max_words: int | None) -> int:
    """The lowest count, not below `min_count`, that keeps at most `max_words`."""
    if max_words is None:
        return min_count
    return max(min_count, sorted(raw.values(), reverse=True)[max_words] + 1 if max_words < len(raw) else 1)


def retained(raw: Mapping[Hashable, int], min_count: int, trim_rule: Callable[..., int] | None) -> dict[Hashable, int]:
    if trim_rule is None:
        return {word: count for word, count in raw.items() if count >= min_count}
    return {word: count for word, count in raw.items() if keep_vocab_item(word, count, min_count, trim_rule)}


def keep_probability(counts: np.ndarray, sample: float) -> np.ndarray:
    """The chance that subsampling keeps each word. A `sample` of 1 or more is a count, not a share."""
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else int(sample * (3 + np.sqrt(5)) / 2)
    counts = np.maximum(counts, 1e-9)
    threshold = max(threshold, 1e-9)
    return np.minimum((np.sqrt(counts / threshold) + 1) * (threshold / counts), 1)


def sample_ints(probability: np.ndarray) -> np.ndarray:
    return (probability * ALWAYS).astype(np.uint32)


def add_keys(kv: KeyedVectors, keys: list[Hashable]) -> np.ndarray:
    """Append those of these distinct keys that are new, each with a count of 0, and return the rows of all."""
    old, rows = len(kv), ids_in(kv.key_to_index, keys)
    new = np.flatnonzero(rows < 0)
    rows[new] = old + np.arange(len(new))
    kv.index_to_key.extend(map(keys.__getitem__, new.tolist()))
    kv.key_to_index.update(zip(kv.index_to_key[old:], range(old, len(kv)), strict=True))
    kv.expandos.setdefault("count", np.zeros(old, np.int64))
    kv.allocate_vecattrs()
    return rows


def as_counts(values: Iterable[float]) -> np.ndarray:
    """Counts in 64 bits. gensim lets them be fractions too."""
    counts = np.array(list(values))
    counts = counts.astype(np.int64 if counts.dtype.kind in "biu" or not len(counts) else np.float64)
    if not np.isfinite(counts).all():
        raise ValueError("a word's count is NaN or infinite")
    return counts


def add_words(wv: KeyedVectors, words: list[Hashable], raw: Mapping[Hashable, int], probability: np.ndarray) -> None:
    """Add `words`. A word that was there already gains its new count, even one too low for a new word."""
    wv.expandos["sample_int"] = padded(wv.expandos.get("sample_int", np.zeros(0, np.uint32)), len(wv), ALWAYS)
    rows = add_keys(wv, words)
    wv.expandos["count"] = wv.expandos["count"] + as_counts(map(raw.get, wv.index_to_key, repeat(0)))
    wv.expandos["sample_int"][rows] = sample_ints(probability)


def cum_table(counts: np.ndarray, exponent: float, domain: int) -> np.ndarray:
    mass = np.cumsum(np.where(counts > 0, np.maximum(counts, 1e-9) ** float(exponent), 0))
    return np.round(mass / np.maximum(mass[-1:], 1e-300) * domain).astype(np.uint32)


class _Weight(float):
    """Compared by its value alone, as in gensim's heap."""

    __slots__ = ("node",)
    node: int


def _merges(counts: np.ndarray) -> list[int]:
    """Nodes in the order that gensim merges them. On a small corpus, how ties fall changes the vectors' quality."""
    heap, order = list(map(_Weight, counts.tolist())), list[int]()
    for node, weight in enumerate(heap):
        weight.node = node
    heapq.heapify(heap)
    for node in range(len(counts), 2 * len(counts) - 1):
        left, right = heapq.heappop(heap), heapq.heappop(heap)
        order += left.node, right.node
        parent = _Weight(left + right)
        parent.node = node
        heapq.heappush(heap, parent)
    return order


def set_codes(wv: KeyedVectors) -> None:
    """Give each word its `point`s and `code`s in the Huffman tree that gensim would build."""
    counts = wv.expandos.get("count", np.zeros(0))
    start, node, code = huffman(counts, _merges(counts))
    for name, flat in (("point", node.view(np.uint32)), ("code", code)):
        wv.expandos[name] = np.fromiter((flat[lo:hi] for lo, hi in pairwise(start.tolist())), object, len(wv))
