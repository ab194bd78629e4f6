"""Saving in gensim's layout, such that what loads is one whole save.

Savers of a path take turns. Side files are first written under names that hold a token, and are stamped with it.
Replacing the main file, which records the token, is the one step that commits. The side files then move to gensim's
names, and a loader takes whichever name exists. If the main file was replaced meanwhile, the loader starts again.

Windows cannot replace a side file that some process has mapped. Such a save keeps all its arrays in the main file.
"""

import copy
import glob
import os
import pickle
import secrets
import sys
from collections.abc import Callable, Collection
from contextlib import suppress

import numpy as np
import smart_open
from gensim.utils import SaveLoad

from ..._support.files import commit, digest, is_at, is_held, patiently, prepare, replacing
from ..._support.notices import logger
from ..._support.packing import unpacked

STAMP = b"\nclassvec save "  # and the token, after the array, where NumPy does not look
TOKEN_LENGTH = 24
ATTEMPTS = 20
ONE_SAVE = "_side_token", "_shapes"  # attributes that only a main file has


def _staged(name: str, token: str) -> str:
    stem, suffix = os.path.splitext(name)
    return f"{stem}.staged-{token}{suffix}"


def _stamp(name: str) -> str | None:
    """A file that a user wrote in a side file's place has none."""
    with open(name, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - len(STAMP) - TOKEN_LENGTH, 0))
        end = file.read()
    return end.removeprefix(STAMP).decode("latin-1") if end.startswith(STAMP) else None


def side_names(subname: Callable[..., str], token: str | None) -> Callable[..., str]:
    """Where a loader finds the side files of the save with this token."""

    def name(*parts: str) -> str:
        staged = _staged(subname(*parts), token or "")
        found = staged if token and os.path.exists(staged) else subname(*parts)
        if os.path.exists(found) and _stamp(found) not in (None, token):
            raise ValueError(f"{found} belongs to another save than the model's main file: copy all the files of one")
        return found

    return name


def _detached(saveable: SaveLoad) -> SaveLoad:
    """A copy that shares the arrays: gensim takes attributes off an object while it saves it."""
    clone = copy.copy(saveable)
    vars(clone).update({name: _detached(part) for name, part in vars(clone).items() if isinstance(part, SaveLoad)})
    return clone


class _SideFileHeld(Exception):
    """Some process has a side file open or mapped, so Windows would not replace it."""


def save(
    model: SaveLoad, path: str, separately: list[str] | None, sep_limit: int, ignore: Collection[str], protocol: int
) -> None:
    try:
        _save(model, path, separately, sep_limit, ignore, protocol)
    except _SideFileHeld as held:
        logger.warning("%s is in use, so this save keeps all its arrays in %s", held, path)
        _save(model, path, None, sys.maxsize, ignore, protocol)


def _save(
    model: SaveLoad, path: str, separately: list[str] | None, sep_limit: int, ignore: Collection[str], protocol: int
) -> None:
    path = os.path.expanduser(path)
    path = os.path.realpath(path) if os.path.islink(path) else path  # the side files belong beside the file itself
    compress, subname = SaveLoad._adapt_by_suffix(path)
    model = _detached(model)
    token = digest(path) + secrets.token_hex(6)
    sides: set[str] = set()

    def stage(*parts: str) -> str:
        if is_held(name := subname(*parts)):
            raise _SideFileHeld(name)
        sides.add(name)
        prepare(_staged(name, token), name, path)
        return _staged(name, token)

    def settle(committed: bool) -> None:
        for name in sides if committed else ():
            commit(_staged(name, token), name)
        # Until a commit, what a killed save left may be the only copy of the side files.
        for name in glob.glob(f"{glob.escape(path)}.*.staged-{digest(path) if committed else token}*"):
            with suppress(PermissionError):  # Windows keeps a mapped one, which a later save removes
                os.unlink(name)

    with replacing(path, settle) as staged:
        model._side_token = token
        model._save_specials(path, separately and list(separately), sep_limit, ignore, protocol, compress, stage)
        vars(model)["__ignoreds"] += ONE_SAVE  # gensim alone then blanks them, and never saves stale ones
        for name in sides:
            with open(_staged(name, token), "ab") as side:
                side.write(STAMP + token.encode())
                side.flush()
                os.fsync(side.fileno())
        with smart_open.open(os.fspath(staged), "wb") as file:
            pickle.dump(model, file, protocol)


def _home(path: str, token: str | None) -> str:
    """The name that the side files start with. Through a link, we save them beside its file, and gensim beside it."""
    if not os.path.islink(path):
        return path
    beside_link = (_stamp(name) == token for name in glob.glob(f"{glob.escape(path)}.*.np[yz]"))
    return path if any(beside_link) else os.path.realpath(path)


def _read(path: str, mmap: str | None) -> SaveLoad:
    try:
        with smart_open.open(path, "rb", compression="disable") as packed:
            saved = pickle.load(unpacked(packed), encoding="latin1")  # as gensim does, for Python 2's files
    except (pickle.UnpicklingError, EOFError) as error:
        raise pickle.UnpicklingError(
            f"{path} is not a saved model, or is cut short ({error}); gensim_classvec.embeddings.load opens what "
            "`classvec train` saves"
        ) from error
    if isinstance(saved, SaveLoad):
        try:
            home = _home(path, vars(saved).get(ONE_SAVE[0]))
            saved._load_specials(home, mmap, *saved._adapt_by_suffix(home))
        except (ValueError, EOFError) as error:
            raise ValueError(f"{path} and its side files are not one whole save: {error}") from error
        saved.add_lifecycle_event("loaded", fname=path)
    return saved


def load(path: str, mmap: str | None = None) -> SaveLoad:
    """Whatever gensim or we saved there."""
    if "://" in path:
        return _read(path, mmap)
    path = os.path.expanduser(path)
    for attempt in range(ATTEMPTS):
        with patiently(lambda: open(path, "rb")) as held:  # so that no later file can take its identity
            status = os.fstat(held.fileno())
            try:
                saved = _read(path, mmap)
            except (FileNotFoundError, ValueError) as error:
                # A side file may also have moved to its last name just as it was opened.
                moved = ".staged-" in str(getattr(error, "filename", "")) and attempt < ATTEMPTS - 1
                if is_at(status, path) and not moved:
                    raise
                continue
            if is_at(status, path):
                return saved
    raise OSError(f"{path} was replaced by another save each time that it was read")


def drop_side_lists(model: SaveLoad) -> None:
    """These list one save's side files, and would mislead the loader of a later pickle."""
    for part in (model, *model.av.values(), *(part for part in vars(model).values() if isinstance(part, SaveLoad))):
        for name in ("__numpys", "__scipys", "__ignoreds", "__recursive_saveloads", *ONE_SAVE):
            with suppress(KeyError):
                del vars(part)[name]


def check_shapes(model: SaveLoad, shapes: dict[str, tuple[int, ...]]) -> None:
    """Refuse arrays that are not as `shapes` says, which maps paths such as `wv.vectors` to their shapes."""
    for name, array in arrays_of(model).items():
        if array.shape != shapes.get(name, array.shape):
            raise ValueError(f"{name} has the shape {array.shape}, but the model needs {shapes[name]}")


def arrays_of(part: SaveLoad, prefix: str = "") -> dict[str, np.ndarray]:
    """The arrays that could have side files, by their paths."""
    found = {}
    for name, value in vars(part).items():
        if isinstance(value, np.ndarray):
            found[prefix + name] = value
        elif isinstance(value, SaveLoad):
            found |= arrays_of(value, f"{prefix}{name}.")
    return found
