"""From a path to its table: which format it is, and what it is packed in."""

import os
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from . import delimited, parquet, plain, records, sources, workbook
from .sources import Source, suffix_of
from .table import FileTable, Options

SUFFIXES = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
}
TEXT_READERS: dict[str, Callable[[Source, Options], FileTable]] = {
    "csv": delimited.read,
    "tsv": lambda source, options: delimited.read(source, options, "\t"),
    "jsonl": records.read,
    "fasttext": plain.fasttext,
    "label-first": plain.label_first,
    "lines": plain.lines,
}
UNREADABLE = {  # by their first bytes
    b"\xd0\xcf\x11\xe0": "it is an old .xls workbook, or one with a password: save it as .xlsx or .csv, without one",
    b"ARROW1": "it is a Feather file: save it as Parquet or CSV",
    b"%PDF-": "it is a PDF, not a table",
    b"7z\xbc\xaf": "it is a 7z archive: unpack it first",
    b"Rar!\x1a": "it is a RAR archive: unpack it first",
    b"SQLite format 3": "it is a database: export a table as CSV",
    b"version https://git-lfs": "it is a Git LFS pointer, not the data: run git lfs pull",
}


def _text_format(source: Source, options: Options) -> str:
    named = SUFFIXES.get(suffix_of(source.name))
    first = source.start(1 << 16).decode(options.encoding, "ignore").lstrip("\ufeff \t\r\n").partition("\n")[0]
    if options.header and named != "jsonl" and re.match(rf"{plain.PREFIX}[^\s,;]+\s", first):
        return "fasttext"
    if named or re.match(r"\{|\[\s*(\{|$)", first):
        return named or "jsonl"
    return "fasttext" if plain.PREFIX in first else "csv"


def _file(given: Source, format: str | None, options: Options, stack: ExitStack, packed: bool = False) -> FileTable:
    """`packed` says that it is in an archive, where seeking is slow and another archive is not opened."""
    source = sources.decompressed(given, options.budget)
    start, suffix = source.start(), suffix_of(source.name)
    if suffix in (".xls", ".ods", ".numbers") and format is None:
        raise ValueError(f"{suffix} files cannot be read: save it as .xlsx or .csv")
    for magic, message in UNREADABLE.items():
        if start.startswith(magic) and format != "lines":
            raise ValueError(message)
    is_zip, is_tar = start.startswith((b"PK\3\4", b"PK\5\6")), start[257:262] == b"ustar" and b"\0" in start[:257]
    named = format or SUFFIXES.get(suffix)
    if not (is_zip or is_tar or start.startswith(b"PAR1\x15") or named in ("xlsx", "parquet", "folder")):
        return TEXT_READERS[format or _text_format(source, options)](source, options)
    if packed or source is not given:
        source = sources.on_disk(source, stack)
    if start.startswith(b"PAR1") or named == "parquet" and not (is_zip or is_tar):
        return parquet.read(source, options)
    file = stack.enter_context(source.open())
    if "xl/workbook.xml" in zipfile.ZipFile(file).namelist() if is_zip else named == "xlsx" and not is_tar:
        return workbook.read(file, options)
    if packed:
        raise ValueError(f"{source.name} is an archive in an archive: unpack it first")
    file.seek(0)
    return _folder(sources.in_archive(file, is_zip, options.budget), format, options, stack, packed=True)


def _partition(source: Source) -> dict[str, str]:
    """The columns that Spark and Dask keep in folders' names, as in `label=pos/part-0.parquet`."""
    pairs = (unquote(part).partition("=") for part in PurePosixPath(source.name).parts[:-1] if "=" in part)
    return {name: "" if value == "__HIVE_DEFAULT_PARTITION__" else value for name, _, value in pairs}


def _folder(files: list[Source], format: str | None, options: Options, stack: ExitStack, packed: bool) -> FileTable:
    """One file, the parts of one table, or a folder for each class."""
    data = [file for file in files if not any(p.startswith("_") and "=" not in p for p in file.name.split("/"))]
    parts = [file for file in data if suffix_of(file.name) in SUFFIXES] or data
    kinds = {SUFFIXES.get(suffix_of(part.name)) for part in parts}
    folders = {PurePosixPath(file.name).parent for file in data}
    flat = len({tuple(name for name in folder.parts if "=" not in name) for folder in folders}) == 1
    named = all(PurePosixPath(part.name).name.startswith("part") for part in parts) or kinds == {"parquet"}
    lone = len(parts) == 1 and (kinds != {None} or "/" not in parts[0].name)
    if format == "folder" or not (parts and flat and (lone or format or named and len(kinds) == 1)):
        if len(kinds - {None}) and flat and format != "folder" and kinds != {"jsonl"} or kinds == {"parquet"}:
            some = ", ".join(part.name for part in parts[:5])
            raise ValueError(f"it holds several tables ({some}): read one, or join them all with --format")
        return plain.classes(files, options)
    parts.sort(key=lambda part: [int(run) if at % 2 else run for at, run in enumerate(re.split(r"(\d+)", part.name))])
    tables = [(_file(part, format, options, stack, packed), _partition(part)) for part in parts]
    if len(tables) == 1 and not tables[0][1]:
        return tables[0][0]
    names = list(dict.fromkeys(name for table, fixed in tables for name in (*table.names, *fixed)))

    def rows(columns: Sequence[int]) -> Iterator[list[Any] | None]:
        wanted = [names[column] for column in columns]
        for table, fixed in tables:
            own = [name for name in wanted if name in table.names]
            for row in table.rows([table.names.index(name) for name in own]):
                cells = fixed | dict(zip(own, row or (), strict=False))
                yield None if row is None else [cells.get(name, "") for name in wanted]

    return FileTable(names, rows)


def open_table(path: str, format: str | None, max_gb: float, stack: ExitStack, **options: Any) -> FileTable:
    """Its rows can be read until `stack` is closed."""
    if os.path.isdir(path):
        files = sources.in_folder(path)
        budget = sources.Budget(sum(os.path.getsize(os.path.join(path, file.name)) for file in files), max_gb)
        return _folder(files, format, Options(budget, **options), stack, packed=False)
    source = sources.given(path, stack)
    with source.open() as file:
        budget = sources.Budget(file.seek(0, os.SEEK_END), max_gb)
    return _file(source, format, Options(budget, **options), stack)
