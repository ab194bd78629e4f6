"""Writing a table for each class, in formats that other programs read."""

import json
import os
import pickle
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from .._support.checks import one_of
from .._support.files import FilePath, replacing
from .._text.tokenizer import encodable

SUFFIXES = {"kv": ".kv", "word2vec": ".txt", "word2vec-binary": ".bin", "projector": ".tsv"}


def safe_name(at: int, label: Any) -> str:
    """A name for a file or a layer. The number keeps `Pos` apart from `pos`, and `a/b` from `a b`."""
    return f"{at}-{re.sub(r'[^A-Za-z0-9]+', '_', str(label))[:40].strip('_') or 'class'}"


def json_label(label: Any) -> Any:
    """A label as JSON can hold it: a string, number or boolean as it is, and anything else as text."""
    label = label.item() if isinstance(label, np.generic) else label
    return label if isinstance(label, str | int | float | bool) else str(label)


def _written_keys(kv: KeyedVectors, format: str) -> list[str]:
    keys = [encodable(str(key)) for key in kv.index_to_key]
    separators = re.compile(r"[\t\n\r]|^\s*$" if format == "projector" else r"[ \n]|^$")
    if bad := [key for key in keys if separators.search(key)]:
        raise ValueError(f"the {format} format cannot hold a key with white space, such as {bad[0]!r}: use format='kv'")
    if len(set(keys)) < len(keys):
        raise ValueError(f"the {format} format holds keys as text, and some would become equal: use format='kv'")
    return keys


def _write(kv: KeyedVectors, path: Path, format: str) -> None:
    if format == "kv":
        with path.open("wb") as file:  # one file, which KeyedVectors.load reads
            pickle.dump(kv, file, 4)
        return
    keys = _written_keys(kv, format)
    if format == "projector":
        np.savetxt(path, kv.vectors, "%.8g", "\t")
        path.with_name("metadata.tsv").write_text("".join(f"{key}\n" for key in keys), "utf-8")
        return
    plain = KeyedVectors(kv.vector_size)
    plain.add_vectors(keys, kv.vectors)
    plain.expandos["count"] = np.arange(len(keys), 0, -1)  # gensim writes in order of count: keep the rows' order
    plain.save_word2vec_format(os.fspath(path), binary=format == "word2vec-binary")


def export(tables: Mapping[Any, KeyedVectors], folder: FilePath, format: str = "kv") -> dict[Any, Path]:
    """Write each table and `manifest.json`, which maps labels to files. Returns each label's path.

    Nothing in the folder is replaced until every table has been written.
    """
    one_of(tuple(SUFFIXES), format=format)
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    names = {label: safe_name(at, label) + SUFFIXES[format] for at, label in enumerate(tables)}
    manifest = {
        "format_version": 1,
        "format": format,
        "classes": [{"label": json_label(label), "file": name} for label, name in names.items()],
    }
    with tempfile.TemporaryDirectory(dir=folder, prefix=".") as staging:
        for label, name in names.items():
            _write(tables[label], Path(staging, name), format)
        Path(staging, "manifest.json").write_text(
            json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8", "backslashreplace"
        )
        for path in sorted(Path(staging).iterdir(), key=lambda path: path.name == "manifest.json"):
            with replacing(folder / path.name) as staged:
                shutil.copyfile(path, staged)
    return {label: folder / name for label, name in names.items()}
