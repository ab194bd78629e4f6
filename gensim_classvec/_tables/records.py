"""JSON Lines, and JSON in the shapes that pandas writes."""

import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .columns import USUAL, key
from .sources import ROW_LIMIT, Source, suffix_of
from .table import FileTable, Options, cell

Record = dict[str, Any]
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)  # numbers stay as typed


def _lines(source: Source, encoding: str) -> Iterator[Record]:
    for number, line in enumerate(source.lines(encoding), 1):
        if line.strip():
            try:
                record = _DECODER.decode(line.strip())
            except (json.JSONDecodeError, RecursionError) as error:
                raise ValueError(f"line {number} is not JSON ({error}): JSON Lines has one object a line") from None
            if not isinstance(record, dict):
                raise ValueError(f"line {number} is not a JSON object: JSON Lines has one object a line")
            yield record


def _by_column(document: dict[str, Record], options: Options) -> bool:
    """Whether the outer keys name columns, as is pandas' default, or rows."""
    known = {*USUAL["text"], *USUAL["label"], *map(key, options.expect)}

    def merit(names: Iterable[str]) -> tuple[bool, bool]:
        return not known.isdisjoint(map(key, names)), not all(map(str.isdigit, names))

    return merit(document) >= merit(next(iter(document.values())))


def _records(document: Any, options: Options, one_record: bool) -> list[Any]:
    if isinstance(document, list):  # "records", or "values"
        names = [str(at + 1) for at in range(max(map(len, filter(_is_list, document)), default=0))]
        return [dict(zip(names, row, strict=False)) if _is_list(row) else row for row in document]
    if not isinstance(document, dict) or not document:
        return [document]
    parts = list(document.values())
    if _is_list(document.get("columns")) and _is_list(document.get("data")):  # "split"
        return [dict(zip(map(str, document["columns"]), row, strict=True)) for row in document["data"]]
    if all(isinstance(part, dict) for part in parts):  # "columns" or "index"
        if not _by_column(document, options):
            return parts
        rows = dict.fromkeys(itertools.chain(*parts))
        return [{name: column.get(row) for name, column in document.items()} for row in rows]
    tables = [part for part in parts if _is_list(part) and part and all(isinstance(row, dict) for row in part)]
    if len(tables) == 1 and set(map(key, document)).isdisjoint(USUAL["text"]):  # "table", or any other wrapper
        return tables[0]
    if not one_record and all(map(_is_list, parts)) and len(set(map(len, parts))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    return [document]


def _is_list(value: Any) -> bool:
    return isinstance(value, list)


def _document(source: Source, options: Options) -> list[Record] | None:
    """The records of a file that is one JSON value, which is read whole. None for JSON Lines."""
    with source.open() as file:
        stream = io.TextIOWrapper(file, options.encoding)
        text, lines = "", 0
        while lines < 2 and (line := stream.readline(ROW_LIMIT).removeprefix("\ufeff")):
            text, lines = text + line, lines + bool(line.strip() and line.endswith("\n"))
        if not text.strip() or re.match(r"\s*\{.*\}\s*\n\s*\{", text):
            return None
        text += stream.read()
    try:
        records = _records(_DECODER.decode(text.strip()), options, suffix_of(source.name) != ".json")
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not JSON ({error})") from None
    if not all(isinstance(record, dict) for record in records):
        raise ValueError('it is JSON, but not a table: a row should be an object, such as {"text": "..."}')
    return records


def read(source: Source, options: Options) -> FileTable:
    whole = _document(source, options)

    def records() -> Iterable[Record]:
        return _lines(source, options.encoding) if whole is None else whole

    names = list(dict.fromkeys(name.strip() for record in records() for name in record))

    def rows(columns: Sequence[int]) -> Iterator[list[Any] | None]:
        wanted = [names[column] for column in columns]
        for record in records():
            record = {name.strip(): value for name, value in record.items()}
            yield [cell(record.get(name)) for name in wanted] if record else None

    return FileTable(names, rows)


def field(path: str, value: Any) -> Any:
    """What a dotted path reaches in a cell that holds an object."""
    value = _DECODER.decode(value) if isinstance(value, str) and value.startswith("{") else None
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return cell(value)
