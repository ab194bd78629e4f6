"""Parquet, a few rows and only the wanted columns at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

from pyarrow.parquet import ParquetFile

from .arrow import BATCH_ROWS, batch_rows, expanded_size
from .cells import Cell
from .sources import Source
from .table import FileTable, Options


def _measure(file: Any, names: list[str], options: Options) -> None:
    """A repeated value is stored once, so the file's own figures are only the least that it expands to."""
    metadata = ParquetFile(file).metadata
    repeated = set[str]()
    plain = set[str]()
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for chunk in map(group.column, range(group.num_columns)):
            if any(f"{chunk.path_in_schema}.".startswith(f"{name}.") for name in names):
                options.budget.spend("pages", max(chunk.total_uncompressed_size, 8 * chunk.num_values))
                is_delta = any(encoding.startswith("DELTA") for encoding in chunk.encodings)
                (repeated if chunk.has_dictionary_page and not is_delta else plain).add(chunk.path_in_schema)
    reader = ParquetFile(file, read_dictionary=list(repeated - plain), buffer_size=1 << 20, pre_buffer=False)
    for group in range(metadata.num_row_groups):
        for batch in reader.iter_batches(16 * BATCH_ROWS if not plain else BATCH_ROWS, [group], names):
            options.budget.spend("values", sum(map(expanded_size, batch.columns)))


def read(source: Source, options: Options) -> FileTable:
    with source.open() as file:
        schema = ParquetFile(file).schema_arrow
    names = [name for name in schema.names if not name.startswith("__null_dask_index")]

    def rows(columns: Sequence[int]) -> Iterator[list[Cell] | None]:
        wanted = [names[column] for column in columns]
        with source.open() as file:
            _measure(file, wanted, options)
            reader = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
            for batch in reader.iter_batches(BATCH_ROWS, columns=list(dict.fromkeys(wanted)), use_threads=False):
                yield from batch_rows(batch, wanted, schema, options)

    return FileTable([name.strip() for name in names], rows)
