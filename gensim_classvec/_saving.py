"""Saving in gensim's layout, such that a save that fails or is killed leaves the earlier one whole.

Side files are first written under names that hold a token. Replacing the main file, which records the token, is
the one step that commits. The side files then move to gensim's names, and a loader takes whichever name exists.
"""

import copy
import glob
import os
import pickle
import secrets
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import smart_open
from gensim.utils import SaveLoad

from ._files import flush, replacing

FORMAT_VERSION = 1
TOKEN_BYTES = 6


def check_version(version: int, supported: int = FORMAT_VERSION) -> None:
    if version > supported:
        raise ValueError(
            f"this file has format version {version}, from a newer gensim-classvec; this release reads "
            f"up to version {supported}, so upgrade it"
        )


def _staged(name: str, token: str) -> str:
    stem, suffix = os.path.splitext(name)
    return f"{stem}.staged-{token}{suffix}"


def side_names(subname: Callable[..., str], token: str | None) -> Callable[..., str]:
    """Where a loader finds the side files of the save with this token."""

    def name(*parts: str) -> str:
        staged = _staged(subname(*parts), token or "")
        return staged if token and os.path.exists(staged) else subname(*parts)

    return name


def _detached(saveable: SaveLoad) -> SaveLoad:
    """A copy that shares the arrays: gensim takes attributes off an object while it saves it."""
    clone = copy.copy(saveable)
    vars(clone).update({name: _detached(part) for name, part in vars(clone).items() if isinstance(part, SaveLoad)})
    return clone


def save(
    model: Any, path: str, separately: list[str] | None, sep_limit: int, ignore: Collection[str], protocol: int
) -> None:
    compress, subname = SaveLoad._adapt_by_suffix(path)
    model, token = _detached(model), secrets.token_hex(TOKEN_BYTES)
    sides: set[str] = set()

    def stage(*parts: str) -> str:
        sides.add(subname(*parts))
        return _staged(subname(*parts), token)

    written = None
    try:
        with replacing(path) as staged:
            model._side_token = token
            model._save_specials(path, separately and list(separately), sep_limit, ignore, protocol, compress, stage)
            for name in sides:
                flush(_staged(name, token))
            with smart_open.open(os.fspath(staged), "wb") as file:
                pickle.dump(model, file, protocol)
            written = staged.stat()
    except BaseException:
        # An interruption may come just after the commit, when the side files have become the only copy.
        if not (written and os.path.exists(path) and os.path.samestat(written, os.stat(path))):
            for name in sides:
                Path(_staged(name, token)).unlink(missing_ok=True)
        raise
    for name in sides:
        os.replace(_staged(name, token), name)
        for left_by_a_killed_save in glob.glob(_staged(glob.escape(name), "??" * TOKEN_BYTES)):
            os.unlink(left_by_a_killed_save)
