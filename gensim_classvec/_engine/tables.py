"""A model's arrays as the kernel's tables, with errors that say what to do."""

import os
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from .._kernel.arrays import Noise, Paths, Table
from .._kernel.train import supports

FORMS = ("avx512", "avx2", "neon", "portable")
UNLOCKED = np.ones(1, np.float32)


def instruction_sets() -> list[str]:
    """The forms of the kernel that this processor can run, fastest first."""
    return [form for form in FORMS if supports(form)]


def instruction_set() -> str:
    """The form of the kernel in use: the fastest, unless the environment variable `CLASSVEC_SIMD` names another."""
    available = instruction_sets()
    form = os.environ.get("CLASSVEC_SIMD", "").lower() or available[0]
    if form not in available:
        raise ValueError(f"CLASSVEC_SIMD={form} is not among the forms that this processor runs: {available}")
    return form


def locks_of(kv: KeyedVectors, name: str) -> np.ndarray:
    locks = np.ascontiguousarray(getattr(kv, "vectors_lockf", UNLOCKED), np.float32)
    if locks.shape not in ((1,), (len(kv),)) or not np.isfinite(locks).all():
        raise ValueError(
            f"{name}.vectors_lockf must hold one finite number, or one for each of {len(kv)} rows, "
            f"but has the shape {locks.shape}"
        )
    return locks


def grow(kv: KeyedVectors, seed: int) -> None:
    """Give rows to the keys that have none. They learn, whatever the locks of the old rows."""
    locks, old = np.asarray(getattr(kv, "vectors_lockf", UNLOCKED), np.float32), len(kv.vectors)
    if old and len(locks) == old > 1:
        kv.vectors_lockf = np.pad(locks, (0, len(kv) - old), constant_values=1)
    kv.resize_vectors(seed)


def clear(kv: KeyedVectors) -> None:
    kv.index_to_key, kv.key_to_index, kv.expandos, kv.norms = [], {}, {}, None
    kv.vectors, kv.vectors_lockf = np.zeros((0, kv.vector_size), np.float32), UNLOCKED.copy()


def table(
    name: str, vectors: Any, shape: tuple[int, int], locks: np.ndarray | None = UNLOCKED, noise: Noise | None = None
) -> Table:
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
    return Table(vectors, locks, noise)


def keyed_table(name: str, kv: KeyedVectors, size: int, learn: bool, noise: Noise | None = None) -> Table:
    return table(f"{name}.vectors", kv.vectors, (len(kv), size), locks_of(kv, name) if learn else None, noise)


def word_noise(cum_table: Any, n_words: int) -> Noise:
    if np.shape(cum_table) != (n_words,):
        raise ValueError("cum_table does not match the vocabulary: call make_cum_table()")
    return Noise(np.diff(cum_table.astype(np.int64), prepend=0))


def count_noise(counts: np.ndarray, exponent: float, starts: np.ndarray | None = None) -> Noise:
    return Noise(np.where(counts > 0, np.maximum(counts, 1) ** float(exponent), 0), starts)


def word_paths(wv: KeyedVectors) -> Paths:
    points, codes = wv.expandos.get("point", ()), wv.expandos.get("code", ())
    if len(points) != len(wv) or len(codes) != len(wv) or not all(hasattr(point, "__len__") for point in points):
        raise ValueError("the Huffman tree does not match the vocabulary: call create_binary_tree()")
    start = np.cumsum([0, *map(len, points)], dtype=np.int64)
    return Paths(start, np.concatenate(list(points)).astype(np.int32), np.concatenate(list(codes)).astype(np.uint8))
