"""One file for a classifier: a NumPy archive of plain arrays, one of which is JSON. Nothing in it is pickled."""

import copy
import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from .._support.files import FilePath, replacing
from .._support.upgrade import CLASSIFIER
from .._support.vectors import keyed
from ..class_word2vec import ClassWord2Vec

FORMAT = "gensim-classvec classifier"


def _pack(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """JSON in which anything but a scalar or a list is {kind: content}."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray) and value.dtype != object:
        digest = hashlib.sha256(f"{value.dtype}{value.shape}".encode() + value.tobytes())
        arrays[name := digest.hexdigest()[:24]] = value  # so equal arrays are written once
        return {"array": name}
    if isinstance(value, list | range | set | frozenset | np.ndarray):
        return [_pack(item, arrays) for item in value]
    if isinstance(value, tuple):
        kind, content = "tuple", list(value)
    elif isinstance(value, Mapping):
        kind, content = "dict", [list(item) for item in value.items()]
    elif isinstance(value, os.PathLike):
        return os.fspath(value)
    elif isinstance(value, np.random.RandomState):
        kind, content = "random", list(value.get_state())
    elif sparse.issparse(value):
        kind, content = "csr", [value.data, value.indices, value.indptr, value.shape]
    elif isinstance(value, KeyedVectors):
        expandos = {name: values for name, values in value.expandos.items() if name not in ("point", "code")}
        kind = "vectors"
        content = [value.index_to_key, value.vectors, expandos, getattr(value, "vectors_lockf", None)]
    elif isinstance(value, ClassWord2Vec):
        kind = "embeddings"
        content = [{name: part for name, part in value.__getstate__().items() if not callable(part)}]
    else:
        raise TypeError(f"a {type(value).__name__} cannot be saved without pickling: use pickle for this classifier")
    return {kind: _pack(content, arrays)}


def _vectors(keys: list[Any], vectors: np.ndarray, expandos: dict[str, Any], locks: Any) -> KeyedVectors:
    kv = keyed(keys, vectors)
    kv.expandos = expandos
    if locks is not None:
        kv.vectors_lockf = locks
    return kv


def _embeddings(state: dict[str, Any]) -> ClassWord2Vec:
    model = ClassWord2Vec(device="cpu")
    model.__setstate__(copy.deepcopy(state))  # it may train on, and the file's arrays are shared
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
    header = {"format": FORMAT, "format_version": CLASSIFIER.version, "state": _pack(state, arrays)}
    with replacing(path) as staged, staged.open("wb") as file:
        np.savez_compressed(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)


def is_archive(path: FilePath) -> bool:
    with open(os.path.expanduser(path), "rb") as file:
        return file.read(2) == b"PK"


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        while member.read(1 << 20):  # the checksum is checked at the end, before NumPy believes a shape
            pass
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)


def read(path: FilePath) -> dict[str, Any]:
    if not is_archive(path):
        raise ValueError(f"{os.fspath(path)} is not a classifier: make one with `classvec train`, or `save`")
    with open(os.path.expanduser(path), "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                arrays = {name.removesuffix(".npy"): _array(archive, name) for name in archive.namelist()}
            header = json.loads(arrays["header"].tobytes())
            version = header["format_version"]
            state = _unpack(header["state"], arrays) if version <= CLASSIFIER.version else {}
        except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, OSError, RuntimeError, ValueError) as error:
            raise ValueError(f"{os.fspath(path)} is not a saved ClassVecClassifier, or is damaged ({error})") from error
    return CLASSIFIER.upgraded(state, version)
