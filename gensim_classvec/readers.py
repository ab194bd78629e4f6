"""Labelled text from files, and tables back to them. It needs the `cli` extra.

Each option has the name of the command's flag, which is how the messages spell it: `--no-header` is `header=False`.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ._support.files import FilePath
from ._support.notices import needs

with needs("cli"):
    import pandas as pd

    from ._tables import columns, labels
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
Column = str | int | None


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
        sheet: A workbook's sheet; by default the first that shows and has a known column.
        expect: Names that the header holds, which help to find it under a title.
        max_gb: A file is refused if it expands past both this and 100 times its own size.
    """
    options: dict[str, Any] = {"format": format, "encoding": encoding, "separator": separator, "header": header}
    with opened(path, quotes=quotes, sheet=sheet, expect=expect, max_gb=max_gb, **options) as table:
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
    options.setdefault("expect", [name for _, name in chosen if isinstance(name, str) and not name.isdigit()])
    with opened(path, **options) as table:
        return [pd.Series(cells, dtype=object, name=name) for name, cells in columns_of(table, chosen, missing)]


def texts_in(table: pd.DataFrame, text: Column = None) -> list[Any]:
    """The column of texts: the one named or numbered (from 1), or else the one with a usual name."""
    column = table.iloc[:, columns.find(list(table.columns), "text", text)]
    return columns.checked_texts(column.tolist(), str(column.name))


def _named(label: Column | Sequence[Column]) -> list[Column]:
    return [label] if label is None or isinstance(label, str | int) else list(dict.fromkeys(label)) or [None]


def _labels(found: list[pd.Series], separator: str | None) -> list[Any]:
    if len(found) > 1:
        return labels.from_columns({column.name: column.tolist() for column in found})
    labels.review(result := labels.from_cells(found[0].tolist(), separator))
    return result


def labels_in(
    table: pd.DataFrame, label: Column | Sequence[Column] = None, label_separator: str | None = None
) -> list[Any]:
    """The labels, as strings. An empty cell is None, and a cell of several is a list.

    1.0 is "1". A 0/1 vector gives the places of its ones, from "0". Several columns must each hold 0 or 1, and give
    their names.
    """
    found = [table.iloc[:, columns.find(list(table.columns), "label", name)] for name in _named(label)]
    return _labels(found, label_separator)


def read_labelled(
    path: FilePath,
    *,
    text: Column = None,
    label: Column | Sequence[Column] = None,
    label_separator: str | None = None,
    **options: Any,
) -> tuple[list[Any], list[Any]]:
    """The texts and labels of a file, as `ClassVecClassifier.fit` takes them. `options` are `read_columns`'."""
    return read_grouped(path, None, text=text, label=label, label_separator=label_separator, **options)[:2]


def read_grouped(path: FilePath, group: Column, **options: Any) -> tuple[list[Any], list[Any], list[Any] | None]:
    """As `read_labelled`, with each row's value in the column `group`, if one is named."""
    chosen = [("text", options.pop("text", None)), *(("label", name) for name in _named(options.pop("label", None)))]
    separator = options.pop("label_separator", None)
    texts, *found = read_columns(path, chosen + [("group", group)] * (group is not None), **options)
    own = labels.categories(found[-1].name, found.pop().tolist(), "group") if group is not None else texts
    rows = zip(texts.tolist(), _labels(found, separator), own, strict=True)
    kept = [row for row in rows if row[1] is not None or "".join(map(str, row[0])).strip()]
    return [row[0] for row in kept], [row[1] for row in kept], None if group is None else [row[2] for row in kept]
