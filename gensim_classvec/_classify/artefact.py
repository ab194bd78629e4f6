"""One file for a classifier: a NumPy archive of plain arrays, one of which is JSON. Nothing in it is pickled."""

import json
import os
import zipfile
import zlib
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from .._files import FilePath, replacing
from .._saving import check_version
from ..class_word2vec import ClassWord2Vec

FORMAT, FORMAT_VERSION = "gensim-classvec classifier", 1


def _pack(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """JSON in which anything but a scalar or a list is {kind: content}."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray) and value.dtype != object:
        arrays[f"array{len(arrays)}"] = value
        return {"array": f"array{len(arrays) - 1}"}
    if isinstance(value, list):
        return [_pack(item, arrays) for item in value]
    if isinstance(value, tuple):
        kind, content = "tuple", list(value)
    elif isinstance(value, dict):
        kind, content = "dict", [list(item) for item in value.items()]
    elif isinstance(value, os.PathLike):
        return os.fspath(value)
    elif isinstance(value, np.random.RandomState):
        kind, content = "random", list(value.get_state())
    elif sparse.issparse(value):
        kind, content = "csr", [value.data, value.indices, value.indptr, value.shape]
    elif isinstance(value, KeyedVectors):
        expandos = {name: values for name, values in value.expandos.items() if name not in ("point", "code")}
        kind, content = "vectors", [value.index_to_key, value.vectors, expandos, getattr(value, "vectors_lockf", None)]
    elif isinstance(value, ClassWord2Vec):
        kind, content = (
            "embeddings",
            [{name: part for name, part in value.__getstate__().items() if not callable(part)}],
        )
    else:
        raise TypeError(f"a {type(value).__name__} cannot be saved without pickling: use pickle for this classifier")
    return {kind: _pack(content, arrays)}


def _vectors(keys: list[Any], vectors: np.ndarray, expandos: dict[str, Any], locks: Any) -> KeyedVectors:
    kv = KeyedVectors(vectors.shape[1])
    kv.index_to_key, kv.key_to_index = keys, {key: row for row, key in enumerate(keys)}
    kv.vectors, kv.expandos = vectors, expandos
    if locks is not None:
        kv.vectors_lockf = locks
    return kv


def _embeddings(state: dict[str, Any]) -> ClassWord2Vec:
    model = ClassWord2Vec()
    model.__setstate__(state)
    if model.hs:
        model.create_binary_tree()
    return model


def _random(*state: Any) -> np.random.RandomState:
    random = np.random.RandomState()
    random.set_state(state)  # type: ignore[arg-type]
    return random


_MAKERS: dict[str, Any] = {
    "tuple": lambda *items: items,
    "dict": lambda *items: dict(items),
    "random": _random,
    "csr": lambda data, indices, indptr, shape: sparse.csr_matrix((data, indices, indptr), shape),
    "vectors": _vectors,
    "embeddings": _embeddings,
}


def _unpack(value: Any, arrays: Any) -> Any:
    if isinstance(value, list):
        return [_unpack(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    return arrays[content] if kind == "array" else _MAKERS[kind](*_unpack(content, arrays))


def write(path: FilePath, state: dict[str, Any]) -> None:
    arrays: dict[str, Any] = {}
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "state": _pack(state, arrays)}
    with replacing(path) as staged, staged.open("wb") as file:
        np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)


def is_artefact(path: FilePath) -> bool:
    with open(path, "rb") as file:
        return file.read(2) == b"PK"


def read(path: FilePath) -> dict[str, Any]:
    if not is_artefact(path):
        raise ValueError(f"{os.fspath(path)} is not a saved ClassVecClassifier")
    try:
        with open(path, "rb") as file, np.load(file, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            check_version(header["format_version"], FORMAT_VERSION)
            return _unpack(header["state"], arrays)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError) as error:
        raise ValueError(f"{os.fspath(path)} is not a saved ClassVecClassifier, or is damaged ({error})") from error
