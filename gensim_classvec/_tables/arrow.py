"""Arrow's columns as cells, and Arrow's own files: Feather, and the streams of Hugging Face's data sets."""

import json
from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from .cells import Cell
from .sources import Source
from .table import FileTable, NotText, Options

BATCH_ROWS = 256
FILE_START, STREAM_START = b"ARROW1", b"\xff\xff\xff\xff"
FRAME_STARTS = 0xFD2FB528, 0x184D2204  # of zstd and of lz4


def expanded_size(array: pa.Array) -> int:
    """Its bytes, once each repeated value is written out."""
    if pa.types.is_dictionary(array.type) and array.type.value_type in (pa.string(), pa.large_string(), pa.binary()):
        return compute.sum(compute.binary_length(array.dictionary).take(array.indices), min_count=0).as_py()
    if pa.types.is_struct(array.type):
        return sum(map(expanded_size, array.flatten()))
    return expanded_size(array.flatten()) if isinstance(array, pa.ListArray | pa.LargeListArray) else array.nbytes


def _frequency(field: pa.Field) -> str | None:
    """Of a column of pandas' periods, whose type Arrow knows only once pandas has used Arrow in this process."""
    if getattr(field.type, "extension_name", None) == "pandas.period":
        return field.type.freq
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
    return None


def _cells(array: pa.Array, field: pa.Field, options: Options) -> list[Cell]:
    if pa.types.is_float32(array.type):  # 0.1, not 0.10000000149
        array = array.cast(pa.string()).cast(pa.float64())
    values = array.to_pylist()
    if frequency := _frequency(field):
        values = [None if count is None else pd.Period(ordinal=count, freq=frequency) for count in values]
    try:
        return [value if isinstance(value, str) else options.cell(value) for value in values]
    except UnicodeError:  # a hash or an image, not text
        return ["" if value is None else _not_text(value) for value in values]


def _not_text(value: object) -> NotText:
    return NotText(value.hex() if isinstance(value, bytes) else repr(value))


def batch_rows(
    batch: pa.RecordBatch, columns: Sequence[str | int], schema: pa.Schema, options: Options
) -> Iterator[list[Cell]]:
    """The columns are named or numbered."""
    cells = [_cells(batch.column(column), schema.field(column), options) for column in columns]
    return ([column[row] for column in cells] for row in range(batch.num_rows))


def _measure(file: IO[bytes], options: Options) -> None:
    """Before anything is unpacked. A packed buffer starts on a multiple of eight bytes, with its unpacked length."""
    last = b""
    while block := file.read(1 << 20):
        words = np.frombuffer(last + block, "<u8", len(last + block) // 8)
        lengths = words[:-1][np.isin(words[1:] & 0xFFFFFFFF, FRAME_STARTS)]
        options.budget.spend("pages", int(lengths[lengths < 2**48].sum()))  # a larger one is data that looks like it
        last = block[-8:]


def _reader(file: IO[bytes]) -> pa.ipc.RecordBatchFileReader | pa.ipc.RecordBatchStreamReader:
    is_file = file.read(len(FILE_START)) == FILE_START
    file.seek(0)
    return pa.ipc.open_file(file) if is_file else pa.ipc.open_stream(file)


def read(source: Source, options: Options) -> FileTable:
    with source.open() as file:
        _measure(file, options)
        file.seek(0)
        schema = _reader(file).schema

    def rows(columns: Sequence[int]) -> Iterator[list[Cell] | None]:
        with source.open() as file:
            reader = _reader(file)
            is_file = isinstance(reader, pa.ipc.RecordBatchFileReader)
            for batch in map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader:
                options.budget.spend("values", sum(expanded_size(batch.column(column)) for column in columns))
                for start in range(0, batch.num_rows, BATCH_ROWS):
                    yield from batch_rows(batch.slice(start, BATCH_ROWS), columns, schema, options)

    return FileTable([name.strip() for name in schema.names], rows)
