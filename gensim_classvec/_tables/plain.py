"""Formats without a header: a text a line, or a text a file."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from .sources import Source
from .table import FileTable, Options, of_rows

PREFIX = "__label__"


def _by_line(names: list[str], parse: Callable[[str], Sequence[Any]], source: Source, options: Options) -> FileTable:
    return of_rows(names, lambda: (parse(line) if line.strip() else None for line in source.lines(options.encoding)))


def fasttext(source: Source, options: Options) -> FileTable:
    several = any(sum(word.startswith(PREFIX) for word in line.split()) > 1 for line in source.lines(options.encoding))

    def parse(line: str) -> tuple[str, Any]:
        labels = [word.removeprefix(PREFIX) for word in line.split() if word.startswith(PREFIX)]
        text = " ".join(word for word in line.split() if not word.startswith(PREFIX))
        return text, labels if several else "".join(labels)

    return _by_line(["text", "label"], parse, source, options)


def whole(source: Source, options: Options) -> FileTable:
    return of_rows(["text"], lambda: [[re.sub("\r\n?", "\n", "".join(source.lines(options.encoding)))]])


label_first = partial(_by_line, ["label", "text"], lambda line: [*line.strip().split(maxsplit=1), ""])
lines = partial(_by_line, ["text"], lambda line: [line.rstrip("\r\n")])
