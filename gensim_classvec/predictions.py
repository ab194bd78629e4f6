"""From a file of texts to a file of predictions, or of rows to label. It needs the `cli` extra."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ._support.files import FilePath
from ._support.notices import needs, warn
from .readers import labels_in, read_batches, texts_in

with needs("cli"):
    import pandas as pd
    import pyarrow as pa

    from ._tables import columns, writing
    from ._tables.columns import Column

if TYPE_CHECKING:
    from .classifier import ClassVecClassifier

__all__ = ["predict_file", "suggest_file"]


def _free_name(name: str, taken: Any) -> str:
    while name in taken:
        warn(f"the input has a column {name}, so the new one is {name}_new")
        name += "_new"
    return name


def _expected(classifier: "ClassVecClassifier", text: Column | Sequence[Column]) -> list[str]:
    chosen = columns.each_of(text)
    return columns.expected(classifier.text_columns_ if chosen == [None] else chosen)


def predict_file(
    classifier: "ClassVecClassifier",
    path: FilePath,
    output: FilePath = "-",
    *,
    text: Column | Sequence[Column] = None,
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
        text: The column of texts, or several. By default, the classifier's `text_columns_` or one with a usual name.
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
        for table in read_batches(path, expect=_expected(classifier, text), **options):
            texts = texts_in(table, columns.of_text(text, classifier.text_columns_, table.columns))
            if not types:
                types.update({_free_name(n, table.columns): pa.list_(k) if several else k for n, k in kinds.items()})
            if top_labels is None:
                decisions = classifier.decisions(texts, min_probability)
            else:
                ranked = classifier.top_labels(texts, top_labels)
                decisions = [[pair for pair in row if pair[1] >= (min_probability or 0)] for row in ranked]
            labels: list[Any] = [[str(label) if as_text else label for label, _ in row] for row in decisions]
            chances: list[Any] = [[round(p, 4) for _, p in row] for row in decisions]
            for name, rows in zip(types, (labels, chances), strict=True):
                table[name] = pd.Series(rows if several else [row[0] if row else None for row in rows], dtype=object)
            yield table

    writing.write(batches(), os.fspath(output), as_json, escape_formulas, types)


def suggest_file(
    classifier: "ClassVecClassifier",
    path: FilePath,
    output: FilePath = "-",
    *,
    topn: int = 20,
    text: Column | Sequence[Column] = None,
    label: Sequence[Column] = (),
    label_separator: str | None = None,
    exact_labels: bool = False,
    missing: Collection[str] = (),
    as_json: bool = False,
    escape_formulas: bool = True,
    **options: Any,
) -> None:
    """Write the `topn` rows of a file that `worth_labelling` chooses, from those that have no label.

    Each keeps its cells, and gains its `row` in the file, from 1, and an empty `label` if there is no such column.
    The arguments are those of `predict_file` and `readers.read_labelled`.
    """
    writing.check_format(os.fspath(output))
    table = pd.concat(read_batches(path, expect=_expected(classifier, text), **options), ignore_index=True)
    has_labels = bool(label) or columns.has_usual(list(table.columns), "label")
    if has_labels:
        cells = table.map(lambda cell: "" if isinstance(cell, str) and cell.strip() in missing else cell)
        table = table.loc[[found is None for found in labels_in(cells, label, label_separator, exact_labels)]]
    texts = texts_in(table, columns.of_text(text, classifier.text_columns_, table.columns))
    chosen = table.iloc[classifier.worth_labelling(texts, topn)].copy()
    if chosen.empty:
        raise ValueError(f"{os.fspath(path)} has no text that still needs a label")
    row = _free_name("row", table.columns)
    chosen.insert(0, row, chosen.index + 1)
    if not has_labels:
        chosen["label"] = ""
    writing.write([chosen], os.fspath(output), as_json, escape_formulas, {row: pa.int64()})
