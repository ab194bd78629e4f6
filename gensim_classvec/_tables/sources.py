"""Files as bytes that can be read twice, whatever they are packed in, and the limit on how far they may expand."""

import io
import os
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from .._support.packing import SUFFIXES, compression_of, unpacked

ROW_LIMIT = 10_000_000  # characters
MAX_GB, MAX_RATIO = 2.0, 100  # a file may expand to either
FORMAT_OF = {".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx", ".xlsm": "xlsx", ".parquet": "parquet", ".pq": "parquet"}
FORMAT_OF |= {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".dta": "stata"}
FORMAT_OF |= {".arrow": "arrow", ".feather": "arrow"}
# What systems and programs leave in a folder, which holds nothing of the user's.
LITTER = re.compile(r"\.DS_Store|\._.*|__MACOSX|~\$.*|Thumbs\.db|desktop\.ini|_SUCCESS|\..*\.crc|\.gitkeep")


def suffix_of(name: str) -> str:
    """The one that names the format, under any that names a compression."""
    stem, suffix = os.path.splitext(name.lower())
    return os.path.splitext(stem)[1] if suffix in SUFFIXES else suffix


def too_long(where: str) -> ValueError:
    return ValueError(f"{where} is longer than the limit of {ROW_LIMIT:,} characters for a row")


class Budget:
    """How many bytes the input may still expand to. Each stage of unpacking has the whole of it."""

    def __init__(self, max_gb: float) -> None:
        self.max_gb, self.size, self._spent = max_gb, 0, Counter[str]()  # `size` is the input's own

    def spend(self, stage: str, size: int) -> None:
        self._spent[stage] += size
        if self._spent[stage] > (limit := max(self.max_gb * 1e9, MAX_RATIO * self.size)):
            raise ValueError(
                f"it expands past the limit of {limit / 1e9:.3g} GB, and past {MAX_RATIO} times its own size: "
                "if that is expected, raise the limit with --max-gb"
            )


@dataclass
class Source:
    name: str  # within its folder or archive
    open: Callable[[], Any]
    unread: bool = False  # it is hidden, or is no ordinary file, so it is only named

    def start(self, size: int = 512) -> bytes:
        with self.open() as file:
            return file.read(size)

    def lines(self, encoding: str) -> Iterator[str]:
        """With their ends. Only CR and LF end one."""
        with self.open() as file:
            text = io.TextIOWrapper(file, encoding, newline="")
            for number, line in enumerate(iter(partial(text.readline, ROW_LIMIT + 1), ""), 1):
                if len(line) > ROW_LIMIT:
                    raise too_long(f"line {number}")
                if "\0" in line:  # UTF-16 has one beside each Latin letter
                    kind = UnicodeError if line.count("\0") > max(len(line) / 4, 1) else ValueError
                    raise kind(f"line {number} holds a zero (NUL) byte, which is no part of any text")
                yield line.removeprefix("\ufeff")


def on_disk(source: Source, stack: ExitStack) -> Source:
    """A temporary copy, for a stream that cannot be read twice or cannot seek."""
    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "copy")
    with source.open() as file, path.open("wb") as copy:
        shutil.copyfileobj(file, copy)
    # The stack closes what a failed reader has left open, or Windows could not remove the copy.
    return Source(source.name, lambda: stack.enter_context(path.open("rb")))


def decompressed(source: Source, budget: Budget) -> Source:
    """By its first bytes. It is measured before any of it is kept."""

    @contextmanager
    def opened() -> Iterator[IO[bytes]]:
        with source.open() as packed, unpacked(packed) as file:
            yield file

    if compression_of(io.BytesIO(source.start())) is None:
        return source
    with opened() as file:
        while True:
            try:
                block = file.read(1 << 20)
            except Exception as error:  # each decompressor has its own kind
                raise EOFError(error) from error
            if not block:
                return Source(source.name, opened)
            budget.spend("decompressed", len(block))


def in_folder(path: str) -> list[Source]:
    """Links are followed, but not round a loop."""

    def walk(folder: Path, above: frozenset[Path]) -> Iterator[Source]:
        for entry in folder.iterdir():
            if LITTER.fullmatch(entry.name):
                continue
            name = entry.relative_to(path).as_posix()
            is_hidden = entry.name.startswith(".")
            is_file = entry.is_file()
            if is_hidden or is_file or not entry.is_dir():
                yield Source(name, partial(open, entry, "rb"), unread=is_hidden or not is_file)
            elif entry.resolve() not in above:
                yield from walk(entry, above | {entry.resolve()})

    return sorted(walk(Path(path), frozenset([Path(path).resolve()])), key=lambda source: source.name)


def _zip_name(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & 1:
        raise ValueError("it needs a password: unpack it first")
    with suppress(UnicodeError):  # macOS and `zip` write UTF-8 without saying so
        return member.filename if member.flag_bits & 0x800 else member.filename.encode("cp437").decode()
    return member.filename


def in_archive(file: IO[bytes], is_zip: bool, budget: Budget) -> list[Source]:
    """The files of the folder that the archive was made from."""
    found: list[tuple[str, int, Callable[[], Any]]]
    if is_zip:
        zipped = zipfile.ZipFile(file)
        found = [(_zip_name(m), m.file_size, partial(zipped.open, m)) for m in zipped.infolist() if not m.is_dir()]
    else:
        tar, found = tarfile.open(fileobj=file), []  # noqa: SIM115 (the caller closes the file)
        for member in tar:
            try:
                content = tar.extractfile(member)
            except (KeyError, RecursionError):
                raise ValueError(f"{member.name} links to a file that is not in it: pack it with tar -h") from None
            if content is not None:
                found.append((member.name, content.seek(0, os.SEEK_END), partial(tar.extractfile, member)))
    budget.spend("archive", sum(size for _, size, _ in found))
    paths = [(PurePosixPath(name.replace("\\", "/").lstrip("/")), opener) for name, _, opener in found]
    paths = [(path, opener) for path, opener in paths if not any(map(LITTER.fullmatch, path.parts))]
    if twice := [path for path, count in Counter(path for path, _ in paths).items() if count > 1]:
        raise ValueError(f"it holds {twice[0]} more than once: unpack it, and keep the one that is meant")
    hidden = {path: opener for path, opener in paths if any(part.startswith(".") for part in path.parts)}
    files = {path: opener for path, opener in paths if path not in hidden}
    # A folder around everything is not a class, unless it holds only texts.
    while len({name.parts[0] for name in files}) == 1 and any(len(name.parts) > 2 for name in files):
        files = {PurePosixPath(*name.parts[1:]): opener for name, opener in files.items()}
    sources = [Source(str(name), files[name]) for name in sorted(files, key=str)]
    return sources + [Source(str(name), opener, unread=True) for name, opener in hidden.items()]
