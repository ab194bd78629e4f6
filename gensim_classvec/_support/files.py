"""Replacing a file in one step, one writer at a time."""

import errno
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

FilePath = str | os.PathLike[str]


def flush(path: FilePath) -> None:
    """Put a file's bytes on the disk before anything is made to depend on them."""
    with open(path, "rb+") as file:
        os.fsync(file.fileno())


def digest(path: FilePath) -> str:
    """Marks the temporary files that belong to this name, so that a later writer clears up after a killed one."""
    return hashlib.sha256(os.fsencode(Path(path).name)).hexdigest()[:12]


def is_at(status: os.stat_result, path: FilePath) -> bool:
    """Whether the file with this status is still the one at the path."""
    try:
        return os.path.samestat(status, os.stat(path))
    except FileNotFoundError:
        return False


@contextmanager
def _locked(lock: Path) -> Iterator[None]:
    """The system frees the lock of a process that dies. Its file is there only while it is held."""
    if sys.platform == "win32":
        while lock.exists():
            time.sleep(0.05)
        with open(os.open(lock, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)):
            yield
        return
    import fcntl

    while True:
        with open(lock, "ab") as file:
            with suppress(OSError):  # a file system without locks: side files' stamps still keep saves apart
                fcntl.flock(file, fcntl.LOCK_EX)
            if is_at(os.fstat(file.fileno()), lock):
                try:
                    yield
                finally:
                    lock.unlink(missing_ok=True)
                    with suppress(OSError):  # a child forked meanwhile would keep it
                        fcntl.flock(file, fcntl.LOCK_UN)
                return


@contextmanager
def replacing(path: FilePath, afterwards: ExitStack | None = None) -> Iterator[Path]:
    """Yield a name to write to. It becomes `path` only if the block succeeds.

    Other writers of the path wait until then, and until `afterwards` has been closed.
    """
    given, path = os.fspath(path), Path(os.path.expanduser(path))
    if path.is_dir():
        raise IsADirectoryError(f"{given} is a folder: name a file")
    if path.exists() and not path.is_file():  # a pipe or a device can only be written
        with afterwards or ExitStack():
            yield path
        return
    target = path.resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"the folder of {given} does not exist")
    staged = target.with_name(f".{digest(target)}{path.suffix}")  # a suffix may select compression
    try:
        with _locked(target.with_name(f".{digest(target)}-lock")), afterwards or ExitStack():
            try:
                yield staged
                flush(staged)
                if target.exists():
                    shutil.copymode(target, staged)
                os.replace(staged, target)
            finally:
                staged.unlink(missing_ok=True)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or digest(target) in str(error.filename):
            raise OSError(error.errno, f"{given} cannot be written: {error.strerror}") from error
        raise
