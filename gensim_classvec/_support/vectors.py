"""Small operations on tables of vectors."""

from collections.abc import Hashable, Sequence

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from .files import FilePath
from .thread_pool import ThreadPool
from .values import Word

VectorSource = KeyedVectors | Word2Vec | FilePath  # pretrained vectors: themselves, their model, or their file
Neighbours = list[tuple[Word, float]]  # with their cosines, nearest first
RANDOM_BLOCK = 1 << 18  # floats, which stay in the processor's cache


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length 1; a row of zeros stays as it is."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-30))


def nearest(keys: Sequence[Word], vectors: np.ndarray, query: np.ndarray, topn: int) -> Neighbours:
    """The keys whose rows have the highest cosine with `query`."""
    cosines = vectors @ unit(query) / np.maximum(np.linalg.norm(vectors, axis=1), 1e-30)
    return [(keys[row], float(cosines[row])) for row in np.argsort(-cosines, kind="stable")[:topn]]


def keyed(keys: Sequence[Hashable], vectors: np.ndarray) -> KeyedVectors:
    """Plain KeyedVectors around this array."""
    kv = KeyedVectors(vectors.shape[1])
    kv.index_to_key = list(keys)
    kv.key_to_index = {key: row for row, key in enumerate(keys)}
    kv.vectors, kv.next_index = vectors, len(keys)
    return kv


def keyed_like(wv: KeyedVectors, vectors: np.ndarray) -> KeyedVectors:
    """Plain KeyedVectors with the words, counts and row order of `wv`, which share nothing with it."""
    kv = keyed(wv.index_to_key, vectors)
    kv.expandos = {"count": np.array(wv.expandos["count"])}
    return kv


def clear(kv: KeyedVectors) -> None:
    """Leave no key, no row and no lock."""
    kv.index_to_key, kv.key_to_index, kv.expandos, kv.norms = [], {}, {}, None
    kv.vectors = np.zeros((0, kv.vector_size), np.float32)
    kv.vectors_lockf = np.ones(1, np.float32)


def copy_keys(other: KeyedVectors, kv: KeyedVectors) -> KeyedVectors:
    """Give `kv` a copy of the other's keys and counts, and no rows yet."""
    clear(kv)
    kv.index_to_key = list(other.index_to_key)
    kv.key_to_index = dict(other.key_to_index)
    kv.expandos = {name: values.copy() for name, values in other.expandos.items()}
    return kv


def padded(values: np.ndarray, length: int, fill: float = 0) -> np.ndarray:
    """With at least `length` rows. An array that has them is returned as it is."""
    if len(values) >= length:
        return values
    return np.concatenate([values, np.full((length - len(values), *values.shape[1:]), fill, values.dtype)])


def grow(kv: KeyedVectors, seed: int, workers: int = 1) -> None:
    """Give rows to the keys that have none. They learn, whatever the locks of the old rows."""
    if len(locks := np.asarray(getattr(kv, "vectors_lockf", [1]), np.float32)) == len(kv.vectors) > 1:
        kv.vectors_lockf = padded(locks, len(kv), 1)
    if type(kv) is KeyedVectors:  # the same rows as `resize_vectors` would make, and sooner
        kv.vectors = with_random_rows(kv.vectors, (len(kv), kv.vector_size), seed, workers)
    kv.resize_vectors(seed)


def with_random_rows(old: np.ndarray | None, shape: tuple[int, int], seed: int, workers: int) -> np.ndarray:
    """gensim's `prep_vectors`, to the bit: the old rows and then random ones. Each thread fills a block at a time."""
    if old is not None and old.shape == shape:
        return old
    rows = np.empty(shape, np.float32)

    def fill(start: int) -> None:
        block = rows.reshape(-1)[start : start + RANDOM_BLOCK]
        bits = np.random.PCG64(seed)
        bits.advance(start // 2)  # one draw gives two floats
        np.random.Generator(bits).random(dtype=np.float32, out=block)
        block *= 2
        block -= 1
        block /= shape[1]

    with ThreadPool(workers) as pool:
        list(pool.map(fill, range(0, rows.size, RANDOM_BLOCK)))
    if old is not None:
        rows[: old.shape[0], : old.shape[1]] = old
    return rows
