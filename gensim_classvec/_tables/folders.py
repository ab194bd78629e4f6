"""Several files as one table: a text in each, or some rows in each."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from .columns import USUAL, key
from .sources import FORMAT_OF, Source, suffix_of
from .table import FileTable

SPLIT = re.compile(r"(?i)(?<![a-z])(train(ing)?|test|dev|val(id(ation)?)?)(?![a-z])")


@contextmanager
def _naming(source: Source) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise (UnicodeError if isinstance(error, UnicodeError) else ValueError)(f"{source.name}: {error}") from error


def _folder(source: Source) -> str:
    return "/".join(part for part in source.name.split("/")[:-1] if "=" not in part)


def _known(source: Source, names: list[str], by_folder: bool, texts: bool) -> dict[str, str]:
    """The columns that a file's name gives it. Spark keeps some in folders, as in `label=pos/part-0.parquet`."""
    path = PurePosixPath(source.name)
    pairs = (unquote(part).partition("=") for part in path.parts[:-1] if "=" in part and not texts)
    known = {name: "" if value == "__HIVE_DEFAULT_PARTITION__" else value for name, _, value in pairs}
    if known or re.match(r"part[-._]?\d", path.name) and not texts and not by_folder:
        return known
    known = {"file": source.name if by_folder else path.name}
    if (by_folder or not texts) and set(map(key, names)).isdisjoint(USUAL["label"]):
        known["label"] = path.parent.name if by_folder else path.name.partition(suffix_of(path.name) or "/")[0]
    return known


def read(files: list[Source], format: str | None, open_file: Callable[[Source, str | None], FileTable]) -> FileTable:
    data = [file for file in files if not any(p.startswith("_") and "=" not in p for p in file.name.split("/"))]
    parts = [file for file in data if suffix_of(file.name) in FORMAT_OF]
    if (
        len(data) == 1
        and (parts or format or "/" not in data[0].name)
        and "=" not in data[0].name
        and format != "folder"
    ):
        return open_file(data[0], format)
    # A table of details often lies beside a collection of texts, and a README beside tables or folders.
    is_part = all(PurePosixPath(file.name).name.startswith("part-") for file in data)
    texts = format == "folder" or format is None and not is_part and 3 * len(parts) < len(data) - 2 * bool(parts)
    if texts:
        parts = [file for file in files if "/" in file.name] or [file for file in files if file not in parts] or files
    elif not parts or format in ("lines", "label-first", "fasttext"):
        parts = [file for file in data if "/" in file.name] or data
    parts = [file for file in parts if "/" in file.name or not file.name.upper().startswith(("README", "LICENSE"))]
    if not parts:
        raise ValueError("it has neither a folder of texts for each class, nor any texts or tables of its own")
    if not texts:
        if format is None and len({found[0].lower() for part in parts if (found := SPLIT.search(part.name))}) > 1:
            some = ", ".join(part.name for part in parts[:5])
            raise ValueError(f"it holds several tables ({some}): read one, or join them all with --format")
        parts.sort(
            key=lambda part: [int(run) if at % 2 else run for at, run in enumerate(re.split(r"(\d+)", part.name))]
        )
    by_folder, tables = len(set(map(_folder, parts))) > 1 or texts and "/" in parts[0].name, []
    for part in parts:
        with _naming(part):
            table = open_file(part, "whole" if texts else format)
        tables.append((part, table, _known(part, table.names, by_folder, texts)))
    names = list(
        dict.fromkeys(["file"] * texts + [name for _, table, known in tables for name in (*table.names, *known)])
    )

    def rows(columns: Sequence[int]) -> Iterator[list[Any] | None]:
        wanted = [names[column] for column in columns]
        for part, table, known in tables:
            own = [name for name in wanted if name in table.names]
            with _naming(part):
                for row in table.rows([table.names.index(name) for name in own]):
                    cells = known | dict(zip(own, row or (), strict=False))
                    yield None if row is None else [cells.get(name, "") for name in wanted]

    return FileTable(names, rows)
