"""JSON Lines, and JSON in the shapes that pandas writes."""

import io
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from .cells import Cell
from .columns import USUAL, key
from .sources import ROW_LIMIT, Source, suffix_of
from .table import FileTable, Options, Typed, cell

Record = dict[str, Any]
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)  # numbers stay as typed
_TYPED_DECODER = json.JSONDecoder(parse_int=str, parse_float=lambda text: Typed.of(text, float(text)), strict=False)


def _decoder(options: Options) -> json.JSONDecoder:
    return _TYPED_DECODER if options.typed else _DECODER


def _lines(source: Source, options: Options) -> Iterator[Record]:
    decoder = _decoder(options)
    for number, line in enumerate(source.lines(options.encoding), 1):
        if line.strip():
            try:
                record = decoder.decode(line.strip())
            except (json.JSONDecodeError, RecursionError) as error:
                raise ValueError(f"line {number} is not JSON ({error}): JSON Lines has one object a line") from None
            if not isinstance(record, dict):
                raise ValueError(f"line {number} is not a JSON object: JSON Lines has one object a line")
            yield record


def _by_column(document: dict[str, Record], options: Options) -> bool:
    """Whether the outer keys name columns, as is pandas' default, or rows."""
    known = {*USUAL["text"], *USUAL["label"], *map(key, options.expect)}
    first = next(iter(document.values()))

    def like_columns(keys: Collection[str]) -> tuple[bool, bool]:
        """A usual name decides, and then names that are not row numbers."""
        return not known.isdisjoint(map(key, keys)), not all(map(str.isdigit, keys))

    return like_columns(document) >= like_columns(first)


def _records(document: Any, options: Options, one_record: bool) -> list[Any]:
    match document:
        case [*rows]:  # "records", or "values"
            return [{str(at): cell for at, cell in enumerate(row, 1)} if isinstance(row, list) else row for row in rows]
        case {"columns": [*names], "data": [*rows]}:  # "split"
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    parts = list(document.values()) if isinstance(document, dict) else []
    if parts and all(isinstance(part, dict) for part in parts):  # "columns" or "index"
        return pd.DataFrame(document, dtype=object).to_dict("records") if _by_column(document, options) else parts
    lists = [part for part in parts if isinstance(part, list)]
    tables = [part for part in lists if part and all(isinstance(row, dict) for row in part)]
    if len(tables) == 1 and set(map(key, document)).isdisjoint(USUAL["text"]):  # "table", or any other wrapper
        return tables[0]
    by_column = not one_record and lists == parts and len(set(map(len, lists))) == 1
    return pd.DataFrame(document, dtype=object).to_dict("records") if by_column else [document]


def _document(source: Source, options: Options) -> list[Record] | None:
    """The records of a file that is one JSON value, which is read whole. None for JSON Lines."""
    with source.open() as file:
        stream = io.TextIOWrapper(file, options.encoding)
        text, lines = "", 0
        while lines < 2 and (line := stream.readline(ROW_LIMIT).removeprefix("\ufeff")):
            text = text + line
            lines = lines + bool(line.strip() and line.endswith("\n"))
        if not text.strip() or re.match(r"\s*\{.*\}\s*\n\s*\{", text):
            return None
        text += stream.read()
    try:
        records = _records(_decoder(options).decode(text.strip()), options, suffix_of(source.name) != ".json")
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not JSON ({error})") from None
    if not all(isinstance(record, dict) for record in records):
        raise ValueError('it is JSON, but not a table: a row should be an object, such as {"text": "..."}')
    return records


def read(source: Source, options: Options) -> FileTable:
    whole = _document(source, options)

    def records() -> Iterable[Record]:
        return _lines(source, options) if whole is None else whole

    names = list(dict.fromkeys(name.strip() for record in records() for name in record))

    def rows(columns: Sequence[int]) -> Iterator[list[Cell] | None]:
        wanted = [names[column] for column in columns]
        for record in records():
            record = {name.strip(): value for name, value in record.items()}
            yield [cell(record.get(name)) for name in wanted] if record else None

    return FileTable(names, rows)


def _field(value: object, path: list[str]) -> Cell:
    value = _DECODER.decode(value) if path and isinstance(value, str) and value.startswith("{") else value
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return cell(value)


def with_fields(table: FileTable, wanted: Collection[str]) -> FileTable:
    """With a column for each dotted name that reaches into the objects of another."""
    inside = {name: column for name in wanted for column in table.names[::-1] if name.startswith(f"{column}.")}
    inside = {name: column for name, column in inside.items() if name not in table.names}
    places = [*range(len(table.names)), *map(table.names.index, inside.values())]
    paths = [list[str]()] * len(table.names) + [name[len(column) + 1 :].split(".") for name, column in inside.items()]

    def rows(columns: Sequence[int]) -> Iterator[list[Cell] | None]:
        for row in table.rows([places[at] for at in columns]):
            yield row and [_field(cell, paths[at]) for at, cell in zip(columns, row, strict=True)]

    return FileTable([*table.names, *inside], rows) if inside else table
