"""Stata's files."""

from typing import IO, Any

import pandas as pd

from .table import FileTable, Options, of_rows


def _values(column: pd.Series, labels: dict[Any, str]) -> list[Any]:
    if column.dtype == "float32":  # 0.1, not 0.10000000149
        column = column.astype(str).astype(float)
    values = column.tolist()
    return [labels.get(value, value) for value in values] if labels else values


def read(file: IO[bytes], options: Options) -> FileTable:
    """A labelled value is its label. pandas would make categories of those, which refuse two codes with one label."""
    with pd.read_stata(file, convert_categoricals=False, iterator=True) as reader:
        frame, label_sets = reader.read(), reader.value_labels()
        labels = [label_sets.get(name, {}) for name in reader._lbllist]  # which nothing public gives
    columns = [_values(column, by_code) for (_, column), by_code in zip(frame.items(), labels, strict=True)]
    names = [str(name).strip() for name in frame]
    return of_rows(names, lambda: (list(map(options.cell, row)) for row in zip(*columns, strict=True)))
