"""Parquet, a few rows and only the wanted columns at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyarrow import compute
from pyarrow.parquet import ParquetFile

from .sources import Source
from .table import FileTable, NotText, Options, cell

BATCH_ROWS = 256


def _size(array: Any) -> int:
    """Its bytes, once each repeated value is written out."""
    if pa.types.is_dictionary(array.type) and array.type.value_type in (pa.string(), pa.large_string(), pa.binary()):
        return compute.sum(compute.binary_length(array.dictionary).take(array.indices), min_count=0).as_py()
    if pa.types.is_struct(array.type):
        return sum(map(_size, array.flatten()))
    return _size(array.flatten()) if isinstance(array, pa.ListArray | pa.LargeListArray) else array.nbytes


def _measure(file: Any, names: list[str], options: Options) -> None:
    """A repeated value is stored once, so the file's own figures are only the least that it expands to."""
    metadata, repeated, plain = ParquetFile(file).metadata, set[str](), set[str]()
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            if any(f"{chunk.path_in_schema}.".startswith(f"{name}.") for name in names):
                options.budget.spend("pages", max(chunk.total_uncompressed_size, 8 * chunk.num_values))
                is_delta = any(encoding.startswith("DELTA") for encoding in chunk.encodings)
                (repeated if chunk.has_dictionary_page and not is_delta else plain).add(chunk.path_in_schema)
    reader = ParquetFile(file, read_dictionary=list(repeated - plain), buffer_size=1 << 20, pre_buffer=False)
    for group in range(metadata.num_row_groups):
        for batch in reader.iter_batches(16 * BATCH_ROWS if not plain else BATCH_ROWS, [group], names):
            options.budget.spend("values", sum(map(_size, batch.columns)))


def _cells(array: Any, encoding: str) -> list[Any]:
    if pa.types.is_float32(array.type):  # 0.1, not 0.10000000149
        array = array.cast(pa.string()).cast(pa.float64())
    values = array.to_pylist()
    try:
        return [cell(value, encoding) for value in values]
    except UnicodeError:  # a hash or an image, not text
        return ["" if own is None else NotText(own.hex() if isinstance(own, bytes) else repr(own)) for own in values]


def read(source: Source, options: Options) -> FileTable:
    with source.open() as file:
        names = [name for name in ParquetFile(file).schema_arrow.names if not name.startswith("__null_dask_index")]

    def rows(columns: Sequence[int]) -> Iterator[list[Any] | None]:
        wanted = [names[column] for column in columns]
        with source.open() as file:
            _measure(file, wanted, options)
            reader = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            for batch in reader.iter_batches(BATCH_ROWS, columns=list(dict.fromkeys(wanted)), use_threads=False):
                cells = [_cells(batch.column(name), options.encoding) for name in wanted]
                yield from ([column[row] for column in cells] for row in range(batch.num_rows))

    return FileTable([name.strip() for name in names], rows)
