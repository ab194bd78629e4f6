"""A model's arrays as an objective's tables, with errors that say what to do."""

import numpy as np
from gensim.models import KeyedVectors

from ..._support.vectors import padded
from .objective import Noise, Paths, Table

UNLOCKED = np.ones(1, np.float32)


def locks_of(kv: KeyedVectors, name: str, rows: str = "vectors") -> np.ndarray:
    """The locks of one of the arrays of `kv`."""
    locks = np.ascontiguousarray(getattr(kv, f"{rows}_lockf", UNLOCKED), np.float32)
    count = len(getattr(kv, rows))
    if locks.shape not in ((1,), (count,)) or not np.isfinite(locks).all():
        raise ValueError(
            f"{name}.{rows}_lockf must hold one finite number, or one for each of {count} rows, "
            f"but has the shape {locks.shape}"
        )
    return locks


def table(name: str, vectors: object, shape: tuple[int, int], locks: np.ndarray | None = UNLOCKED) -> Table:
    """`locks=None` makes a table that is only read."""
    if not isinstance(vectors, np.ndarray):
        raise ValueError(f"{name} is missing: it is made by build_vocab, with hs and negative as they are then")
    if vectors.shape != shape:
        raise ValueError(
            f"{name} has the shape {vectors.shape}, but the vocabulary and vector_size need {shape}; "
            "add words with build_vocab(update=True) or pretrained="
        )
    if vectors.dtype != np.float32 or not vectors.flags.c_contiguous:
        raise ValueError(
            f"{name} must be contiguous float32 (it is {vectors.dtype}): "
            f"set {name} = np.ascontiguousarray({name}, np.float32)"
        )
    if locks is not None and not vectors.flags.writeable:
        raise ValueError(
            f"{name} is read-only, so it cannot be trained: load the model without mmap='r', or with mmap='c'"
        )
    return Table(name, vectors, locks)


def keyed_table(name: str, kv: KeyedVectors, size: int, learn: bool, rows: str = "vectors") -> Table:
    locks = locks_of(kv, name, rows) if learn else None
    return table(f"{name}.{rows}", getattr(kv, rows), (len(kv), size), locks)


def word_noise(cum_table: np.ndarray, n_words: int) -> Noise:
    """Words that were added to `wv` since the table was made are never drawn, as in gensim."""
    return Noise(padded(np.diff(cum_table[:n_words].astype(np.int64), prepend=0), n_words))


def count_noise(counts: np.ndarray, exponent: float, starts: np.ndarray | None = None) -> Noise:
    return Noise(np.where(counts > 0, np.maximum(counts, 1) ** float(exponent), 0), starts)


def word_paths(wv: KeyedVectors) -> Paths:
    """Words that were added to `wv` since the tree was made have an empty path."""
    points, codes = (
        [path if hasattr(path, "__len__") else () for path in padded(wv.expandos[name], len(wv))[: len(wv)]]
        for name in ("point", "code")
    )
    start = np.cumsum([0, *map(len, points)], dtype=np.int64)
    return Paths(start, np.concatenate(points).astype(np.int32), np.concatenate(codes).astype(np.uint8))
