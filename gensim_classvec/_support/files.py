"""Replacing a file in one step, one writer at a time."""

import errno
import filecmp
import hashlib
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

FilePath = str | os.PathLike[str]
T = TypeVar("T")
PATIENCE = 5  # seconds


def patiently(action: Callable[[], T]) -> T:
    """Windows refuses a file for as long as a reader, or a virus scanner, has it open. That is seldom long."""
    deadline = time.monotonic() + PATIENCE
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    return action()


def is_held(path: FilePath) -> bool:
    """Whether Windows would refuse to replace the file, because some process has it open or mapped."""
    if sys.platform == "win32":
        try:
            os.replace(path, path)
        except OSError as error:
            return isinstance(error, PermissionError)
    return False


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
def locked(lock: Path) -> Iterator[None]:
    """The system frees the lock of a process that dies. Its file is there only while it is held."""
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(lock):
            yield
        return
    import fcntl  # filelock would leave its file behind here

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


def prepare(new: FilePath, *like: FilePath) -> None:
    """Make an empty file that only those can read who can read the first of the others that exists."""
    if (old := next(filter(os.path.exists, like), None)) is not None:
        Path(new).touch(0o600)
        status = os.stat(old)
        if sys.platform != "win32":
            for owner in (-1, status.st_uid):
                with suppress(OSError):  # only root may give a file away
                    os.chown(new, owner, status.st_gid)
        with suppress(OSError):  # a file system without modes
            shutil.copystat(old, new)  # and with it, any access control list
            os.chmod(new, status.st_mode | stat.S_IWUSR | stat.S_IRUSR)


def commit(new: FilePath, old: FilePath) -> None:
    """Put the new file in the old one's place, with its permissions."""
    if sys.platform != "win32":  # whose one mode, read-only, makes it refuse
        with suppress(OSError):
            shutil.copymode(old, new)
    patiently(lambda: os.replace(new, old))


@contextmanager
def replacing(path: FilePath, afterwards: Callable[[bool], None] = lambda replaced: None) -> Iterator[Path]:
    """Yield a name to write to. It becomes `path`, or the file that `path` links to, only if the block succeeds.

    `afterwards` is told whether it did, even after an interruption. Other writers of the path wait until then.
    """
    given, path = os.fspath(path), Path(os.path.expanduser(path))
    if path.is_dir():
        raise IsADirectoryError(f"{given} is a folder: name a file")
    if path.exists() and not path.is_file():  # a pipe or a device can only be written
        yield path
        return afterwards(True)
    target, written = path.resolve(), False
    if not target.parent.is_dir():
        raise FileNotFoundError(f"the folder of {given} does not exist")
    staged = target.with_name(f".{digest(target)}{path.suffix}")  # a suffix may select compression
    try:
        with locked(target.with_name(f".{digest(target)}-lock")):
            try:
                prepare(staged, target)
                yield staged
                flush(staged)
                written = True
                commit(staged, target)
            finally:
                # Some file systems rename by copying, so neither an inode nor the old name's absence is sure proof.
                replaced = written and (not staged.exists() or target.exists() and filecmp.cmp(staged, target, False))
                staged.unlink(missing_ok=True)
                afterwards(replaced)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or digest(target) in str(error.filename):
            is_refused = sys.platform == "win32" and isinstance(error, PermissionError) and written
            cause = "it is read-only, or open in another program, such as Excel" if is_refused else error.strerror
            raise OSError(error.errno, f"{given} cannot be written: {cause}") from error
        raise


def is_html(path: FilePath) -> bool:
    """Whether an output's name asks for a page, where any other asks for a table."""
    return os.fspath(path).lower().endswith((".html", ".htm"))
