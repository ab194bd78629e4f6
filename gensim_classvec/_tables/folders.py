"""Several files as one table: a text in each, or some rows in each. A file that is not read is named."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import unquote

from .._support.notices import warn
from .columns import has_usual, key
from .joining import TablePart, joined, naming, some
from .sources import FORMAT_OF, Source, suffix_of
from .table import FileTable, Options

SPLIT = re.compile(r"(?i)(?<![a-z])(train(ing)?|test|dev|val(id(ation)?)?)(?![a-z])")
PAPERWORK = re.compile(r"(?i)(readme|licen[cs]e|copying)([-_.].*)?")
BOOKKEEPING = re.compile(  # of Spark, Dask, Delta Lake and Hugging Face
    r"(.*/)?(_(common_)?metadata|_(committed|started)_\w+|(_delta_log|_temporary|_spark_metadata)/.*"
    r"|(dataset_info|dataset_dict|state)\.json)"
)
LINE_FORMATS = "lines", "label-first", "fasttext"
Opener = Callable[[Source, str | None], FileTable]


def _is_table(file: Source) -> bool:
    return suffix_of(file.name) in FORMAT_OF


def _is_part(file: Source) -> bool:
    return bool(re.match(r"(part|data)[-._]?\d", PurePosixPath(file.name).name))


def _stem(file: Source) -> str:
    suffix = suffix_of(file.name)
    return file.name[: file.name.lower().rindex(suffix)] if suffix else file.name


def _is_data(file: Source, files: list[Source]) -> bool:
    if file.unread:
        return False
    if BOOKKEEPING.fullmatch(file.name):
        return file.name.endswith("state.json") and not any(suffix_of(other.name) == ".arrow" for other in files)
    return _is_table(file) or not PAPERWORK.fullmatch(file.name)


def _holds_texts(data: list[Source], format: str | None) -> bool:
    """Tables of details often lie beside a collection of texts, and notes beside tables."""
    if format is not None:
        return format == "folder"
    if all(PurePosixPath(file.name).name.startswith("part-") for file in data):
        return False
    tables = list(filter(_is_table, data))
    stems = {_stem(file) for file in data if not _is_table(file)}
    tables = [table for table in tables if _stem(table) not in stems]
    return 3 * len(tables) < len(stems) + len(tables) - 2 * bool(tables)


def _folders(file: Source, texts: bool) -> list[str]:
    """Without those in which Spark keeps a column, as in `label=pos/part-0.parquet`."""
    return [folder for folder in file.name.split("/")[:-1] if texts or "=" not in folder]


def _class_depth(files: list[Source], texts: bool) -> int:
    """How many folders down the classes are. The files above that are in none."""
    paths = [_folders(file, texts) for file in files]
    depths = Counter(map(len, paths))
    for depth in sorted(depths)[:-1]:
        names = {path[depth - 1] for path in paths if len(path) >= depth} if depth else set()
        if len(names) < 2 or all(map(SPLIT.search, names)):  # a wrapper, or a part of the data set
            continue
        with_own_files = {path[depth - 1] for path in paths if len(path) == depth}
        if with_own_files == names and 2 * depths[depth] >= sum(len(path) >= depth for path in paths):
            return depth
        shallow, deep = (
            next(f.name for f, p in zip(files, paths, strict=True) if len(p) == n) for n in (depth, max(depths))
        )
        raise ValueError(
            f"its files lie at several depths, as {shallow} and {deep} do, so it is unclear which folder is the class: "
            "move each class's files into one folder"
        )
    return max(depths)


def _partitions(file: Source) -> dict[str, str]:
    pairs = (unquote(folder).partition("=") for folder in file.name.split("/")[:-1] if "=" in folder)
    return {name: "" if value == "__HIVE_DEFAULT_PARTITION__" else value for name, _, value in pairs}


def _of_texts(files: list[Source], options: Options, open_file: Opener) -> tuple[list[Source], FileTable]:
    """The files that are read, and their table."""
    depth = _class_depth(files, True)
    files = [file for file in files if len(_folders(file, True)) >= depth]
    above = {"/".join(_folders(file, True)[: depth - 1]) for file in files} if depth else set()
    has_two_readings = len(above) > 1 and not all(map(SPLIT.search, above))
    if has_two_readings and "folder" not in options.expect:
        warn(f"in {files[0].name}, the last folder is taken as the label: for the one above it, pass --label folder")
    parts = []
    for file in files:
        folders, known = _folders(file, True), {"file": file.name}
        if depth:
            known["label"] = folders[depth - 1]
        if has_two_readings:
            known["folder"] = folders[depth - 2]
        with naming(file.name):
            parts.append(TablePart(file.name, open_file(file, "whole"), known))
    return files, joined(parts, options, ["file"])


def _tables(data: list[Source], format: str | None, open_file: Opener) -> list[tuple[Source, FileTable]]:
    """In their natural order. A .txt file among tables is one of them if it has the same columns."""
    named = list(filter(_is_table, data))
    if not named or format in LINE_FORMATS:
        named = [file for file in data if "/" in file.name] or data
    if format is None and len({found[0].lower() for file in named if (found := SPLIT.search(file.name))}) > 1:
        names = some([file.name for file in named])
        raise ValueError(f"it holds several tables ({names}): read one, or join them all with --format")
    tables = {}
    for file in named:
        with naming(file.name):
            tables[file.name] = open_file(file, format)
    headers = {tuple(map(key, table.names)) for table in tables.values()}
    for file in data:
        if file.name not in tables and suffix_of(file.name) in ("", ".txt", ".tab") and format not in LINE_FORMATS:
            with suppress(ValueError, csv.Error):  # it is then named among those that are left out
                if tuple(map(key, (table := open_file(file, None)).names)) in headers:
                    tables[file.name] = table

    def natural(file: Source) -> list[int | str]:
        return [int(run) if at % 2 else run for at, run in enumerate(re.split(r"(\d+)", file.name))]

    return [(file, tables[file.name]) for file in sorted(data, key=natural) if file.name in tables]


def _of_tables(data: list[Source], options: Options, open_file: Opener) -> tuple[list[Source], FileTable]:
    tables, parts = _tables(data, options.format, open_file), []
    files = [file for file, _ in tables]
    by_folder = len({tuple(_folders(file, False)) for file in files}) > 1
    unlabelled = [file for file, table in tables if not has_usual(table.names, "label")]
    depth = _class_depth(unlabelled, False) if by_folder and unlabelled else 0
    for file, table in tables:
        known, folders = _partitions(file), _folders(file, False)
        if not known and (by_folder or not _is_part(file)):
            known["file"] = file.name if by_folder else PurePosixPath(file.name).name
            if not has_usual(table.names, "label"):
                known["label"] = folders[depth - 1] if 0 < depth <= len(folders) else PurePosixPath(_stem(file)).name
        parts.append(
            TablePart(file.name, table, {name: cell for name, cell in known.items() if name not in table.names})
        )
    return files, joined(parts, options)


def read(files: list[Source], options: Options, open_file: Opener) -> FileTable:
    format = options.format
    data = [file for file in files if _is_data(file, files)]
    if not data:
        raise ValueError("it has neither a folder of texts for each class, nor any texts or tables of its own")
    only = data[0]
    if (
        len(data) == 1
        and (_is_table(only) or format or "/" not in only.name)
        and "=" not in only.name
        and format != "folder"
    ):
        used, table = data, open_file(only, format)
    elif _holds_texts(data, format):
        texts = [file for file in data if not _is_table(file) or format == "folder" and "/" in file.name]
        used, table = _of_texts(texts or data, options, open_file)
    else:
        used, table = _of_tables(data, options, open_file)
    names = {file.name for file in used}
    if left_out := [file.name for file in files if file.name not in names]:
        warn(f"{len(left_out):,} of the {len(files):,} files are not read: {some(left_out)}")
    return table
