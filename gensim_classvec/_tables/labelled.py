"""A file's texts, with their labels and groups."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from .._support.files import FilePath
from .._support.notices import warn
from . import columns, groups, labels
from .cells import Cell, Column, FileLabel
from .opening import columns_of, opened, rows_of

PURPOSE, PURPOSES = "purpose", {"teach", "check", ""}


class LabelledRows(NamedTuple):
    texts: list[Cell]
    labels: list[FileLabel]
    groups: list[str | None] | None
    text_columns: list[str]
    purposes: list[str | None]  # in a file that `suggest` wrote: why each row was chosen


def labels_from(
    found: list[tuple[str, list[Cell]]], separator: str | None, exact: bool, missing: Collection[str] = ()
) -> list[FileLabel]:
    """From the name and the cells of one column, or of several."""
    if len(found) > 1:
        return labels.from_columns(dict(found), exact, missing)
    return labels.from_cells(found[0][1], separator, exact)


def read_rows(
    path: FilePath,
    group: Column | bool,
    *,
    text: Column | Sequence[Column] = None,
    label: Column | Sequence[Column] = None,
    label_separator: str | None = None,
    exact_labels: bool = False,
    missing: Collection[str] = (),
    needs_labels: bool = True,
    remembered: Sequence[str] = (),
    **options: Any,
) -> LabelledRows:
    """See `readers.read_grouped`. `remembered` are the columns of text that a model was trained on."""
    text_names = columns.each_of(text)
    label_names = columns.each_of(label)
    options.setdefault(
        "expect", columns.expected([*(remembered if text_names == [None] else text_names), *label_names, group])
    )
    with opened(path, **options) as table:
        text_names = columns.of_text(text, remembered, table.names)
        if label_names == [None] and not needs_labels and not columns.has_usual(table.names, "label"):
            label_names = []
        chosen = [*(("text", name) for name in text_names), *(("label", name) for name in label_names)]
        if group is True:
            used = {table.names[columns.find(table.names, role, name)] for role, name in chosen}
            if (author := groups.author_column(table.names, used)) is not None:
                chosen.append(("label", author))  # in that role, a column may be empty
        elif group is not None and group is not False:
            chosen.append(("group", group))
        marked = [name for name in table.names if re.fullmatch(f"{PURPOSE}(_new)*", str(name))][-1:]
        found = columns_of(table, [*chosen, *(("label", name) for name in marked)], missing)
        others = [at for at, name in enumerate(table.names) if name not in dict(found)]
        judging = [
            at for at in others if labels.VERDICT.fullmatch(table.names[at]) and label_names and not exact_labels
        ]
        judged = list(rows_of(table, judging, False)) if judging else []
        verdicts = {table.names[at]: [row[place] for row in judged] for place, at in enumerate(judging)}

    marks = [str(cell).strip().lower() for cell in found.pop()[1]] if marked else []
    purposes = [mark or None for mark in marks] if marks and set(marks) <= PURPOSES else [None] * len(found[0][1])
    of_text = found[: len(text_names)]
    found = found[len(text_names) :]
    texts = columns.joined_texts([cells for _, cells in of_text])
    row_groups = None
    if len(found) > len(label_names):
        name, cells = found.pop()
        if group is not True:
            row_groups = labels.categories(name, cells, "group")
        elif groups.is_filled(cells, texts):
            row_groups = groups.taken(name, cells)
    row_labels: list[FileLabel] = (
        labels_from(found, label_separator, exact_labels, missing) if found else [None] * len(texts)
    )
    for name, cells in verdicts.items():
        row_labels = labels.without_rejected(row_labels, name, cells, missing)

    kept = [at for at, words in enumerate(texts) if row_labels[at] is not None or "".join(map(str, words)).strip()]
    if len(kept) < len(texts):
        first = next((at for at, row in enumerate(kept) if at != row), len(kept))
        warn(f"{len(texts) - len(kept):,} rows with neither text nor label are left out; the first is row {first + 1}")
    return LabelledRows(
        [texts[at] for at in kept],
        [row_labels[at] for at in kept],
        row_groups and [row_groups[at] for at in kept],
        [name for name, _ in of_text],
        [purposes[at] for at in kept],
    )
