"""From a file of texts to a file of predictions, or of rows to label. It needs the `cli` extra."""

import os
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ._classify.history import CHECK, TEACH
from ._support.files import FilePath
from ._support.notices import needs, warn
from ._tables.cells import Column
from .readers import labels_in, read_batches, texts_in

with needs("cli"):
    import pandas as pd
    import pyarrow as pa

    from ._tables import columns, writing
    from ._tables.labelled import PURPOSE
    from ._tables.opening import columns_of
    from ._tables.table import of_rows

if TYPE_CHECKING:
    from .classifier import ClassVecClassifier

__all__ = ["predict_file", "suggest_file"]


def _free_name(name: str, taken: Collection[str]) -> str:
    while name in taken:
        warn(f"the input has a column {name}, so the new one is {name}_new")
        name += "_new"
    return name


def _expected(classifier: "ClassVecClassifier", text: Column | Sequence[Column]) -> list[str]:
    chosen = columns.each_of(text)
    return columns.expected(classifier.text_columns_ if chosen == [None] else chosen)


def _check_texts(batch: pd.DataFrame, chosen: list[Column]) -> None:
    """A column that was found by its usual name is checked and logged, as it is in training."""
    columns_of(of_rows(list(batch.columns), batch.to_numpy().tolist), [("text", name) for name in chosen], ())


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

    A classifier that no label has calibrated writes its `margin` in place of a probability.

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
    figure = "probability" if classifier.calibrated_ or classifier.multilabel_ else "margin"
    if figure == "margin" and (min_probability is not None or top_labels is not None):
        raise ValueError(
            "no label has calibrated this model, so it has no probabilities: label the rows that `classvec suggest "
            "--check 100` draws, and train again with --from and --labels"
        )
    kinds = {"predicted": pa.string() if as_text else pa.array(classes).type, figure: pa.float64()}
    types: dict[str, pa.DataType] = {}

    def batches() -> Iterator[pd.DataFrame]:
        for table in read_batches(path, expect=_expected(classifier, text), **options):
            chosen = columns.of_text(text, classifier.text_columns_, table.columns)
            texts = texts_in(table, chosen)
            if not types:
                _check_texts(table, chosen)
                types.update({_free_name(n, table.columns): pa.list_(k) if several else k for n, k in kinds.items()})
            if figure == "margin":
                decisions = [[pair] for pair in classifier._model.best_with_margins(texts)]
            elif top_labels is None:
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


def _refuse_labelled(output: FilePath, label: Sequence[Column]) -> None:
    if os.fspath(output) == "-" or not os.path.isfile(output) or not os.path.getsize(output):
        return
    try:
        table = pd.concat(read_batches(output))
        is_blank = PURPOSE in table.columns and not any(labels_in(table, label, exact_labels=True))
    except ValueError:  # then it is not as it was written
        is_blank = False
    if not is_blank:
        raise ValueError(f"{os.fspath(output)} may hold labels that someone typed: name a new file with -o")


def suggest_file(
    classifier: "ClassVecClassifier",
    path: FilePath,
    output: FilePath = "-",
    *,
    topn: int = 20,
    check: int = 0,
    text: Column | Sequence[Column] = None,
    label: Sequence[Column] = (),
    label_separator: str | None = None,
    exact_labels: bool = False,
    missing: Collection[str] = (),
    as_json: bool = False,
    escape_formulas: bool = True,
    **options: Any,
) -> None:
    """Write `topn` rows to teach from and `check` rows to check, from those of a file that have no label.

    Each keeps its cells, and gains its `row` in the file, from 1, its `purpose`, and an empty `label` if there is no
    such column. An `output` in which someone has typed a label is never replaced.
    The arguments are those of `predict_file` and `readers.read_labelled`.
    """
    writing.check_format(os.fspath(output))
    _refuse_labelled(output, label)
    table = pd.concat(read_batches(path, expect=_expected(classifier, text), **options), ignore_index=True)
    has_labels = bool(label) or columns.has_usual(list(table.columns), "label")
    if has_labels:
        cells = table.map(lambda cell: "" if isinstance(cell, str) and cell.strip() in missing else cell)
        table = table.loc[[found is None for found in labels_in(cells, label, label_separator, exact_labels)]]
    texts = texts_in(table, columns.of_text(text, classifier.text_columns_, table.columns))
    to_check = classifier.worth_checking(texts, check) if check else []  # first, so that hard rows can be among them
    to_teach = classifier.worth_labelling(texts, topn) if topn else []
    chosen = table.iloc[to_teach + to_check].copy()
    if chosen.empty:
        raise ValueError(f"{os.fspath(path)} has no text that still needs a label")
    row = _free_name("row", table.columns)
    chosen.insert(0, row, chosen.index + 1)
    chosen.insert(1, _free_name(PURPOSE, table.columns), [TEACH] * len(to_teach) + [CHECK] * len(to_check))
    if not has_labels:
        chosen["label"] = ""
    writing.write([chosen], os.fspath(output), as_json, escape_formulas, {row: pa.int64()})
