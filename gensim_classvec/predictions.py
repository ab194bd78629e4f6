"""A file of texts to a file of predictions, as `classvec predict` does it. It needs the `cli` extra."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ._support.files import FilePath
from ._support.notices import needs, warn
from .readers import read_batches, texts_in

with needs("cli"):
    import pandas as pd
    import pyarrow as pa

    from ._tables import writing

if TYPE_CHECKING:
    from .classifier import ClassVecClassifier

__all__ = ["predict_file"]


def _free_name(name: str, taken: Any) -> str:
    while name in taken:
        warn(f"the input has a column {name}, so the new one is {name}_new")
        name += "_new"
    return name


def predict_file(
    classifier: "ClassVecClassifier",
    path: FilePath,
    output: FilePath = "-",
    *,
    text: str | int | None = None,
    min_probability: float | None = None,
    top_labels: int | None = None,
    as_json: bool = False,
    escape_formulas: bool = True,
    **options: Any,
) -> None:
    """Write a row for each row of a file, with `predicted` and `probability`. Memory does not grow with the file.

    Args:
        classifier: A fitted one.
        path: As for `readers.read_table`, whose `options` it takes.
        output: Its suffix names the format: CSV unless it is TSV, JSON, JSON Lines or Parquet. "-" is standard output.
        text: The column of texts.
        min_probability: As for `predict`. A less sure row's cells are empty.
        top_labels: Give so many of the likeliest labels.
        as_json: Write a JSON list, whatever the suffix.
        escape_formulas: See `readers.write_csv`.
    """
    classes, several = classifier.classes_, classifier.multilabel_ or top_labels is not None
    as_text = classes.dtype == object  # classes of several types
    kinds = {"predicted": pa.string() if as_text else pa.array(classes).type, "probability": pa.float64()}
    types: dict[str, Any] = {}

    def batches() -> Iterator[pd.DataFrame]:
        for table in read_batches(path, expect=[text] if isinstance(text, str) else [], **options):
            if not types:
                types.update({_free_name(n, table.columns): pa.list_(k) if several else k for n, k in kinds.items()})
            if top_labels is None:
                decisions = classifier.decisions(texts_in(table, text), min_probability)
            else:
                ranked = classifier.top_labels(texts_in(table, text), top_labels)
                decisions = [[pair for pair in row if pair[1] >= (min_probability or 0)] for row in ranked]
            labels: list[Any] = [[str(label) if as_text else label for label, _ in row] for row in decisions]
            chances: list[Any] = [[round(p, 4) for _, p in row] for row in decisions]
            for name, rows in zip(types, (labels, chances), strict=True):
                table[name] = pd.Series(rows if several else [row[0] if row else None for row in rows], dtype=object)
            yield table

    writing.write(batches(), os.fspath(output), as_json, escape_formulas, types)
