"""Writing a table for each class, in formats that other programs read, and reading them again."""

import json
import os
import pickle
import re
import shutil
import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from .._fast.vector_text import load_word2vec_format, save_word2vec_format
from .._support.checks import one_of
from .._support.files import FilePath, flush, locked, replacing
from .._support.upgrade import MANIFEST
from .._support.values import Label
from .._support.vectors import keyed
from .._text.tokenizer import encodable

SUFFIXES = {"kv": ".kv", "word2vec": ".txt", "word2vec-binary": ".bin", "projector": ".tsv"}
COUNTS = "count", "class_count"  # the columns of a file of counts
ROLES = "file", "counts", "words"  # of a class's files
STAGING = ".export-"
ManifestEntry = dict[str, Any]  # a class's "label", and its file for each of the roles


def safe_name(at: int, label: Label) -> str:
    """A name for a file or a layer. The number keeps `Pos` apart from `pos`, and `a/b` from `a b`."""
    return f"{at}-{re.sub(r'[^A-Za-z0-9]+', '_', str(label))[:40].strip('_') or 'class'}"


def json_label(label: Label) -> str | int | float:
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


def _entry(at: int, label: Label, format: str, shared_words: bool) -> ManifestEntry:
    """A class's line of the manifest. Only KeyedVectors hold their own counts, and a projector's file has no words."""
    name = safe_name(at, label)
    entry: ManifestEntry = {"label": json_label(label), "file": name + SUFFIXES[format]}
    if format != "kv":
        entry["counts"] = f"{name}.counts"
    if format == "projector":
        entry["words"] = "metadata.tsv" if shared_words else f"{name}-metadata.tsv"
    return entry


def _write(kv: KeyedVectors, folder: Path, entry: ManifestEntry, format: str) -> None:
    path = folder / entry["file"]
    if format == "kv":
        with path.open("wb") as file:  # one file, which KeyedVectors.load reads
            pickle.dump(kv, file, 4)
        return
    keys = _written_keys(kv, format)
    np.savetxt(folder / entry["counts"], np.transpose([kv.expandos[name] for name in COUNTS]), "%d")
    if format == "projector":
        np.savetxt(path, kv.vectors, "%.8g", "\t")
        (folder / entry["words"]).write_text("".join(f"{key}\n" for key in keys), "utf-8", newline="")
        return
    plain = keyed(keys, kv.vectors)
    plain.expandos["count"] = np.arange(len(keys), 0, -1)  # gensim writes in order of count: keep the rows' order
    save_word2vec_format(plain, os.fspath(path), binary=format == "word2vec-binary")


def _read(folder: Path, entry: ManifestEntry, format: str) -> KeyedVectors:
    path = os.fspath(folder / entry["file"])
    if format == "kv":
        return KeyedVectors.load(path)
    if format == "projector":
        words = (folder / entry["words"]).read_text("utf-8").split("\n")[:-1]
        kv = keyed(words, np.loadtxt(path, np.float32, delimiter="\t", ndmin=2))
    else:
        kv = load_word2vec_format(path, binary=format == "word2vec-binary")
    if "counts" in entry:
        kv.expandos = dict(zip(COUNTS, np.loadtxt(folder / entry["counts"], np.int64, ndmin=2).T, strict=True))
    return kv


def _manifest(folder: Path) -> dict[str, Any]:
    path = folder / "manifest.json"
    if not path.is_file():
        raise FileNotFoundError(f"{folder} has no manifest.json, so it is not a folder that `export` wrote")
    try:
        saved = json.loads(path.read_bytes())
        return MANIFEST.upgraded(saved, saved["format_version"])
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged, or was not written by `export`") from error


def _files(entries: Iterable[ManifestEntry]) -> set[str]:
    return {entry[role] for entry in entries for role in ROLES if role in entry}


def _owned(folder: Path) -> set[str]:
    """The names that earlier exports wrote, even one that was cut short."""
    if not (folder / "manifest.json").exists():
        return set()
    manifest = _manifest(folder)
    return _files(manifest["classes"]).union(manifest.get("owned", ()))


def _publish(folder: Path, format: str, entries: Iterable[ManifestEntry], **more: list[str]) -> None:
    manifest = {"format_version": MANIFEST.version, "format": format, "classes": list(entries), **more}
    with replacing(folder / "manifest.json") as staged:
        staged.write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8", "backslashreplace")


def _clear_staging(folder: Path) -> None:
    """Remove every staging folder that the manifest does not lead to."""
    needed = {name.partition("/")[0] for name in _owned(folder)}
    for staging in folder.glob(f"{STAGING}*"):
        if staging.name not in needed:
            shutil.rmtree(staging, ignore_errors=True)


def export(
    tables: Mapping[Label, KeyedVectors], folder: FilePath, format: str, shared_words: bool
) -> dict[Label, Path]:
    """Write each table and `manifest.json`, which maps labels to files. Returns each label's path.

    At every moment the manifest leads to the tables of one model. So the new ones are written to a staging folder, and
    the manifest leads there while they take the old ones' places.
    """
    one_of(tuple(SUFFIXES), format=format)
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    entries = {label: _entry(at, label, format, shared_words) for at, label in enumerate(tables)}
    names = _files(entries.values())
    with locked(folder / ".lock"):
        owned = _owned(folder)
        if foreign := sorted(name for name in names - owned if os.path.lexists(folder / name)):
            raise FileExistsError(f"{folder / foreign[0]} was not written by `export`, and would be lost: move it")
        try:
            staging = folder / f"{STAGING}{uuid.uuid4().hex[:12]}"
            staging.mkdir()
            for label, entry in entries.items():
                _write(tables[label], staging, entry, format)
            for name in names:
                flush(staging / name)
            staged = [
                entry | {role: f"{staging.name}/{entry[role]}" for role in ROLES if role in entry}
                for entry in entries.values()
            ]
            stale = {name for name in owned - names if "/" not in name}
            _publish(folder, format, staged, owned=sorted(names | stale))
            for name in names:
                with replacing(folder / name) as new:
                    shutil.copyfile(staging / name, new)
            for path in list(folder.iterdir()):  # and not the manifest's names, which could lead out of the folder
                if path.name in stale:
                    path.unlink()
            _publish(folder, format, entries.values())
        finally:
            _clear_staging(folder)
    return {label: folder / entry["file"] for label, entry in entries.items()}


def _stamp(folder: Path) -> tuple[int, int] | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        status = (folder / "manifest.json").stat()
        return status.st_ino, status.st_mtime_ns
    return None


def load_tables(folder: FilePath) -> dict[Label, KeyedVectors]:
    """For each label, the KeyedVectors that `export` wrote to a folder, in any format, with their counts.

    The format "kv" is a pickle, so load only such folders that you trust.
    """
    folder = Path(folder).expanduser()
    while True:  # until no export has begun or ended meanwhile
        stamp, manifest = _stamp(folder), _manifest(folder)
        try:
            tables = {entry["label"]: _read(folder, entry, manifest["format"]) for entry in manifest["classes"]}
        except (OSError, ValueError):
            if _stamp(folder) == stamp:
                raise
        else:
            if _stamp(folder) == stamp:
                return tables
