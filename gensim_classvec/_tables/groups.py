"""The column that groups a table's rows, where the user has named none."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Hashable, Sequence

from .._support.notices import warn
from . import labels
from .cells import Cell
from .columns import key
from .table import FileTable, NotText

AUTHORS = "speaker speaker_id speaker_name author author_id user_id username user_name screen_name user respondent"
SAMPLED_ROWS, LONGEST_NAME = 200, 100
ID_HEADER = re.compile(r"(?i:(?:^|[\W_])id)$|[a-z]I[Dd]$")
NOT_A_NAME = re.compile(r"[\W\d_]*$|[-+]?[\d.]+e[-+]?\d+$|\d{4}-\d\d-\d\d|part-\d|.*\.parquet$")
NESTED = 0.8  # of the way from guessing the commonest class to knowing each row's class by its name


def author_column(names: Sequence[str], used: Collection[str]) -> str | None:
    """The first column that is named like an author's and has no other role."""
    for usual in AUTHORS.split():
        for name in names:
            if key(name) == usual and name not in used:
                return name
    return None


def name_columns(table: FileTable, used: Collection[str]) -> list[str]:
    """The other columns whose first rows hold names or ids, and not texts, measurements or dates."""
    places = [at for at, name in enumerate(table.names) if name not in used and table.names.count(name) == 1]
    rows = list(itertools.islice(filter(None, table.rows(places)), SAMPLED_ROWS)) if places else []
    found = []
    for at, cells in zip(places, zip(*rows, strict=True), strict=False):
        if all(isinstance(cell, str) and not isinstance(cell, NotText) and len(cell) <= LONGEST_NAME for cell in cells):
            filled = [cell for cell in cells if cell.strip()]
            names = filled if ID_HEADER.search(table.names[at]) else [c for c in filled if not NOT_A_NAME.match(c)]
            if 2 * len(names) > len(filled):
                found.append(table.names[at])
    return found


def is_filled(cells: Sequence[Cell], texts: Sequence[Cell]) -> bool:
    """Whether most of the rows that have a text name somebody."""
    named = [bool(cell) and not isinstance(cell, NotText) for cell, text in zip(cells, texts, strict=True) if text]
    return 2 * sum(named) > len(named)


def divides(cells: Sequence[Cell], classes: Sequence[Hashable], fewest: int) -> bool:
    """Whether at least so many names have several rows each, which are nearly always of one class."""
    pairs = [(str(cell), label) for cell, label in zip(cells, classes, strict=True) if cell and label is not None]
    sizes = Counter(name for name, _ in pairs)
    repeated = [(name, label) for name, label in pairs if sizes[name] > 1]
    largest: dict[str, int] = {}
    for (name, _), count in Counter(repeated).items():
        largest[name] = max(largest.get(name, 0), count)
    if len(largest) < fewest or 2 * len(repeated) < len(pairs):
        return False
    commonest = max(Counter(label for _, label in repeated).values())
    return sum(largest.values()) - commonest >= NESTED * (len(repeated) - commonest) > 0


def taken(name: str, cells: list[Cell]) -> list[str | None]:
    """The cells of a column that the user did not name, as groups."""
    warn(f"the column {name!r} is taken as the group: name another with --group, or pass --no-group")
    return labels.categories(name, cells, "group")
