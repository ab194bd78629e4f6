"""Tables to files, a batch at a time, in the format that the name says."""

import csv
import io
import itertools
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import IO

import pandas as pd
import pyarrow as pa
import smart_open
from pyarrow.parquet import ParquetWriter

from .._support.files import replacing
from .cells import as_text
from .sources import suffix_of

UNWRITTEN = re.compile(r"\.(xls.?|ods|zip|tar|tgz|7z|feather|arrow|html|xml|pkl|pickle)")
Batches = Iterable[pd.DataFrame]


def write_csv(
    table: pd.DataFrame, file: IO[str], *, separator: str = ",", escape_formulas: bool = True, header: bool = True
) -> None:
    """Write a table to a file opened with `newline=""`. A list's items are joined by "|".

    With `escape_formulas`, a cell that a spreadsheet would run gets a leading apostrophe. Numbers are left alone.
    """
    writer = csv.writer(file, delimiter=separator)
    for row in (*[table.columns] * header, *table.itertuples(index=False, name=None)):
        cells = (
            "|".join(map(str, cell)) if isinstance(cell, list) else "" if cell is None else str(cell) for cell in row
        )
        writer.writerow(map(as_text, cells) if escape_formulas else cells)


@contextmanager
def text_output(output: str) -> Iterator[IO[str]]:
    """UTF-8, compressed if so named, to a file that is replaced only on success; or for "-", to standard output."""
    with ExitStack() as stack:
        if output == "-" and not hasattr(sys.stdout, "buffer"):  # as in a notebook
            yield sys.stdout
            return
        if output == "-":
            sys.stdout.flush()
            file = sys.stdout.buffer
        else:
            file = stack.enter_context(smart_open.open(stack.enter_context(replacing(output)), "wb"))
        stream = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        stack.callback(stream.detach)
        yield stream


def _records(batches: Batches) -> Iterator[str]:
    return (json.dumps(record, ensure_ascii=False) for batch in batches for record in batch.to_dict("records"))


def _parquet(batches: Batches, output: str, types: dict[str, pa.DataType] | None) -> None:
    """A column that `types` does not name is text, as it was read. Without `types`, each has its values' type."""
    with replacing(output) as staged, ExitStack() as stack:
        writer = None
        for batch in batches:
            arrays = [
                pa.array(cells, types and types[name])
                if types is None or name in types
                else pa.array([c if isinstance(c, str) else json.dumps(c, ensure_ascii=False) for c in cells], "str")
                for name, cells in batch.items()
            ]
            table = pa.table(arrays, list(batch.columns))
            writer = writer or stack.enter_context(ParquetWriter(staged, table.schema))
            writer.write_table(table)


def check_format(output: str) -> None:
    last = os.path.splitext(output.lower())[1]
    suffix = suffix_of(output)
    if UNWRITTEN.fullmatch(last) or UNWRITTEN.fullmatch(suffix) or suffix in (".parquet", ".pq") and suffix != last:
        raise ValueError(f"a table is written as CSV, TSV, JSON, JSON Lines or Parquet, and {output} names none")


def write(
    batches: Batches, output: str, as_json: bool, escape_formulas: bool, types: dict[str, pa.DataType] | None
) -> None:
    check_format(output)
    suffix = ".json" if as_json else suffix_of(output)
    if suffix in (".parquet", ".pq"):
        return _parquet(batches, output, types)
    rest = iter(batches)
    batches = itertools.chain([next(rest)], rest)  # so that a bad input writes nothing
    with text_output(output) as stream:
        if suffix == ".json":
            stream.write("[")
            stream.writelines(f"{', ' * bool(at)}{record}" for at, record in enumerate(_records(batches)))
            stream.write("]\n")
        elif suffix in (".jsonl", ".ndjson"):
            stream.writelines(f"{record}\n" for record in _records(batches))
        else:
            separator = "\t" if suffix == ".tsv" else ","
            for at, batch in enumerate(batches):
                write_csv(batch, stream, separator=separator, escape_formulas=escape_formulas, header=not at)
