"""Labelled text from files, and tables back to them. It needs the `cli` extra.

Each option has the name of the command's flag, which is how the messages spell it: `--no-header` is `header=False`.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ._support.files import FilePath
from ._support.notices import needs
from ._tables.cells import Cell, Column, FileLabel

with needs("cli"):
    import pandas as pd

    from ._tables import columns
    from ._tables.labelled import labels_from, read_rows
    from ._tables.opening import FORMATS, columns_of, opened, rows_of
    from ._tables.sources import MAX_GB, ROW_LIMIT
    from ._tables.writing import write_csv

__all__ = [
    "FORMATS",
    "ROW_LIMIT",
    "labels_in",
    "read_batches",
    "read_columns",
    "read_grouped",
    "read_labelled",
    "read_table",
    "texts_in",
    "write_csv",
]

_BATCH_CELLS = 2_000_000  # characters, and one for each cell


def read_table(
    path: FilePath,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    header: bool = True,
    quotes: bool | None = None,
    sheet: str | None = None,
    expect: Collection[str] = (),
    max_gb: float = MAX_GB,
    keep_total: bool = False,
) -> pd.DataFrame:
    """Read a file into a DataFrame whose cells are strings as typed, or lists of them. Empty rows are left out.

    Args:
        path: A file, which may be compressed; a folder or archive, of a table's parts or with a folder for each
            class; or "-" for standard input.
        format: One of `FORMATS`. By default the suffix decides, and failing that the first line.
        encoding: The text's encoding.
        separator: Between cells. By default, whichever of comma, semicolon, tab and bar fits.
        header: Whether a row names the columns. If not, they are named 1, 2, 3.
        quotes: Whether double quotes enclose cells. By default they do, but for TSV in which they are only text.
        sheet: A workbook's sheet, or "*" to join them. It is needed only if several show and have a known column.
        expect: Names that the header holds, which help to find it under a title.
        max_gb: A file is refused if it expands past both this and 100 times its own size.
        keep_total: Read a last row that says "Total" and has only numbers besides.
    """
    options: dict[str, Any] = {"format": format, "encoding": encoding, "separator": separator, "header": header}
    with opened(
        path, quotes=quotes, sheet=sheet, expect=expect, max_gb=max_gb, keep_total=keep_total, **options
    ) as table:
        return pd.DataFrame(rows_of(table, range(len(table.names)), False), columns=table.names, dtype=object)


def read_batches(path: FilePath, rows: int = 2000, **options: Any) -> Iterator[pd.DataFrame]:
    """As `read_table`, at most `rows` at a time, and with the empty rows. There is always one batch or more."""
    with opened(path, **options) as table:
        batch, size, given = [], 0, False
        for row in rows_of(table, range(len(table.names)), True):
            batch.append(row)
            size += len(row) + sum(map(len, row))
            if len(batch) >= rows or size > _BATCH_CELLS:
                yield pd.DataFrame(batch, columns=table.names, dtype=object)
                batch, size, given = [], 0, True
        if batch or not given:
            yield pd.DataFrame(batch, columns=table.names, dtype=object)


def read_columns(
    path: FilePath, chosen: Sequence[tuple[str, Column]], missing: Collection[str] = (), **options: Any
) -> list[pd.Series]:
    """Only some columns, each given as (role, name or number). For "text" and "label", None takes a usual name.

    Cells that are among `missing` are read as empty, but for texts.
    """
    options.setdefault("expect", columns.expected(name for _, name in chosen))
    with opened(path, **options) as table:
        return [pd.Series(cells, dtype=object, name=name) for name, cells in columns_of(table, chosen, missing)]


def texts_in(table: pd.DataFrame, text: Column | Sequence[Column] = None) -> list[Cell]:
    """The column that is named or numbered (from 1), or else the one with a usual name. Several are joined."""
    found = [table.iloc[:, columns.find(list(table.columns), "text", name)] for name in columns.each_of(text)]
    return columns.joined_texts([columns.checked_texts(column.tolist(), str(column.name)) for column in found])


def labels_in(
    table: pd.DataFrame,
    label: Column | Sequence[Column] = None,
    label_separator: str | None = None,
    exact_labels: bool = False,
) -> list[FileLabel]:
    """The labels, as strings. An empty cell is None, and a cell of several is a list.

    1.0 is "1". A 0/1 vector gives the places of its ones, from "0". Several columns must each hold 0 or 1, and give
    their names. Near twins such as pos and Pos, and labels that are made of others, are refused unless `exact_labels`.
    """
    found = [table.iloc[:, columns.find(list(table.columns), "label", name)] for name in columns.each_of(label)]
    return labels_from([(str(column.name), column.tolist()) for column in found], label_separator, exact_labels)


def read_labelled(
    path: FilePath,
    *,
    text: Column | Sequence[Column] = None,
    label: Column | Sequence[Column] = None,
    label_separator: str | None = None,
    exact_labels: bool = False,
    **options: Any,
) -> tuple[list[Cell], list[FileLabel]]:
    """The texts and labels of a file, as `ClassVecClassifier.fit` takes them.

    The arguments are those of `texts_in` and `labels_in`, and `options` are `read_columns`'.
    """
    rows = read_rows(
        path, None, text=text, label=label, label_separator=label_separator, exact_labels=exact_labels, **options
    )
    return rows.texts, rows.labels


def read_grouped(
    path: FilePath, group: Column | bool, **options: Any
) -> tuple[list[Cell], list[FileLabel], list[str | None] | None]:
    """As `read_labelled`, with each row's value in the column `group`, if one is named.

    `group=True` takes a column such as `author`, if there is one. With `needs_labels=False`, the file may have no
    column of labels.
    """
    rows = read_rows(path, group, **options)
    return rows.texts, rows.labels, rows.groups
