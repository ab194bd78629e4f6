"""Replacing a file in one step."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FilePath = str | os.PathLike[str]


def flush(path: FilePath) -> None:
    """Put a file's bytes on the disk before anything is made to depend on them."""
    with open(path, "rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a name to write to. It becomes `path` only if the block succeeds."""
    if Path(path).is_dir():
        raise IsADirectoryError(f"{os.fspath(path)} is a folder: name a file")
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a device can only be written
        yield Path(path)
        return
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"the folder of {os.fspath(path)} does not exist")
    staged = target.with_name(f".{secrets.token_hex(6)}{Path(path).suffix}")  # a suffix may select compression
    try:
        yield staged
        flush(staged)
        if target.exists():
            shutil.copymode(target, staged)
        os.replace(staged, target)
    finally:
        staged.unlink(missing_ok=True)
