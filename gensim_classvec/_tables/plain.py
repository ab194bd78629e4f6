"""Formats without a header: a text a line, or a text a file."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from .cells import Cell
from .sources import ROW_LIMIT, Source
from .table import FileTable, Options, of_rows

PREFIX = "__label__"
QUOTED = re.compile(rf'"{PREFIX}|".*\s{PREFIX}\S*"\s*$')


def _by_line(names: list[str], parse: Callable[[str], Sequence[Cell]], source: Source, options: Options) -> FileTable:
    return of_rows(names, lambda: (parse(line) if line.strip() else None for line in source.lines(options.encoding)))


def fasttext(source: Source, options: Options) -> FileTable:
    several = quoted = False
    for line in source.lines(options.encoding):
        several = several or line.count(PREFIX) > 1 and sum(word.startswith(PREFIX) for word in line.split()) > 1
        quoted = quoted or line[0] == '"' and bool(QUOTED.match(line))

    def lines() -> Iterator[str]:
        """A file that pandas wrote has quotes around each line that holds a comma or a quote."""
        if not quoted or options.quotes is False:
            return source.lines(options.encoding)
        csv.field_size_limit(max(csv.field_size_limit(), ROW_LIMIT))
        return map(",".join, csv.reader(source.lines(options.encoding), strict=True))

    def parse(line: str) -> tuple[str, Cell]:
        labels = [word.removeprefix(PREFIX) for word in line.split() if word.startswith(PREFIX)]
        text = " ".join(word for word in line.split() if not word.startswith(PREFIX))
        return text, labels if several or len(labels) > 1 else "".join(labels)

    return of_rows(["text", "label"], lambda: (parse(line) if line.strip() else None for line in lines()))


def whole(source: Source, options: Options) -> FileTable:
    return of_rows(["text"], lambda: [[re.sub("\r\n?", "\n", "".join(source.lines(options.encoding)))]])


label_first = partial(_by_line, ["label", "text"], lambda line: [*line.strip().split(maxsplit=1), ""])
lines = partial(_by_line, ["text"], lambda line: [line.rstrip("\r\n")])
