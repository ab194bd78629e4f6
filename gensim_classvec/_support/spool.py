"""An array that grows in memory, and then in a temporary file."""

import tempfile
from contextlib import closing
from typing import IO

import numpy as np

from .files import FilePath

IN_MEMORY_BYTES = 1 << 22


class Spool:
    """Append, then take `array()`. The file has no name, so even a killed process leaves nothing behind."""

    def __init__(self, dtype: type, folder: FilePath | None) -> None:
        self.dtype = np.dtype(dtype)
        self.folder = folder
        self.length = 0
        self._buffer = bytearray()
        self._file: IO[bytes] | None = None

    def append(self, values: np.ndarray) -> None:
        data = np.ascontiguousarray(values, self.dtype).view(np.uint8).data
        self.length += len(values)
        if self._file is None and len(self._buffer) + len(data) <= IN_MEMORY_BYTES:
            self._buffer += data
            return
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(dir=self.folder, buffering=0)  # noqa: SIM115 (see close)
            for left in (memoryview(self._buffer), data):
                while left:
                    left = left[self._file.write(left) :]
            self._buffer = bytearray()
        except OSError as error:
            folder = self.folder or tempfile.gettempdir()
            raise OSError(
                error.errno,
                f"cannot keep the encoded corpus in {folder} ({error.strerror}): choose another "
                "folder with cache_dir=, or pass cache_corpus=False",
            ) from error

    @classmethod
    def filled(cls, dtype: type, length: int, folder: FilePath | None) -> np.ndarray:
        """An array of -1, which is on disk if it is large."""
        with closing(cls(dtype, folder)) as spool:
            spool.pad(length)
            return spool.array()

    def pad(self, length: int) -> None:
        """Fill with -1 up to `length`."""
        while self.length < length:
            self.append(np.full(min(length - self.length, 1 << 20), -1, self.dtype))

    def array(self) -> np.ndarray:
        if self._file is None:
            return np.frombuffer(self._buffer, self.dtype)
        return np.memmap(self._file, self.dtype, "r+", shape=self.length)  # type: ignore[call-overload]

    def close(self) -> None:
        if self._file is not None:
            self._file.close()
