"""Formats without a header: a text a line, or a text a file."""

import io
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath
from typing import Any

from .sources import ROW_LIMIT, Source, too_long
from .table import FileTable, Options

PREFIX = "__label__"


def _table(names: list[str], read: Callable[[], Iterable[Sequence[Any] | None]]) -> FileTable:
    return FileTable(names, lambda columns: (None if row is None else [row[at] for at in columns] for row in read()))


def _by_line(names: list[str], parse: Callable[[str], Sequence[Any]], source: Source, options: Options) -> FileTable:
    return _table(names, lambda: (parse(line) if line.strip() else None for line in source.lines(options.encoding)))


def fasttext(source: Source, options: Options) -> FileTable:
    several = any(sum(word.startswith(PREFIX) for word in line.split()) > 1 for line in source.lines(options.encoding))

    def parse(line: str) -> tuple[str, Any]:
        labels = [word.removeprefix(PREFIX) for word in line.split() if word.startswith(PREFIX)]
        text = " ".join(word for word in line.split() if not word.startswith(PREFIX))
        return text, labels if several else "".join(labels)

    return _by_line(["text", "label"], parse, source, options)


def label_first(source: Source, options: Options) -> FileTable:
    return _by_line(["label", "text"], lambda line: [*line.strip().split(maxsplit=1), ""], source, options)


def lines(source: Source, options: Options) -> FileTable:
    return _by_line(["text"], lambda line: [line.rstrip("\r\n")], source, options)


def classes(sources: list[Source], options: Options) -> FileTable:
    """Each file is a text, and the folder that holds it is its class. Files at the top are not."""

    def row(source: Source) -> tuple[str, str, str]:
        try:
            with source.open() as file:
                text = io.TextIOWrapper(file, options.encoding).read(ROW_LIMIT + 1).removeprefix("\ufeff")
            if "\0" in text:
                raise UnicodeError("it holds a zero byte")
        except UnicodeError as error:
            raise UnicodeError(f"{source.name}: {error}") from None
        if len(text) > ROW_LIMIT:
            raise too_long(source.name)
        return source.name, text, PurePosixPath(source.name).parent.name

    if not (inside := [source for source in sources if "/" in source.name]):
        found = f"; name one of its files, such as {sources[0].name}" if sources else ""
        raise ValueError(f"it has neither a folder of texts for each class, nor the parts of one table{found}")
    return _table(["file", "text", "label"], lambda: map(row, inside))
