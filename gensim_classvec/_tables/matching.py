"""When two labels are the same class, in files and in Python alike."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from .._support.notices import warn
from .._support.values import Label
from .cells import Cell

_WHOLE = re.compile(r"(0|-?[1-9][0-9]*)\.0+")
_GAPS = {"na", "n/a", "<na>", "nan", "nat", "null", "none", ".", "\\n", "#n/a", "#null!", "#div/0!", "#value!", "#ref!"}
MOST_SCALE_POINTS = 11
DISTINCT = "different labels: are those really the classes? If not, pass another column, as with --label"


def canonical(label: str) -> str:
    """pandas writes 1.0 in a column with a gap and 1 in one without. 007 and 1.10 are as someone typed them."""
    label = unicodedata.normalize("NFC", label.strip())
    return whole[1] if (whole := _WHOLE.fullmatch(label)) else label


def is_gap(cell: object) -> bool:
    """Whether this is how R, pandas, Excel, Stata or a database writes a missing value."""
    return str(cell).strip().lower() in _GAPS


def without_gaps(cells: list[Cell]) -> list[Cell]:
    """Among numbers or ISO dates, NA and its kin can only mean that a value is missing."""
    distinct = set(map(str, cells)) - {""}
    others = [cell for cell in distinct if not is_gap(cell)]
    if 1 < len(others) < len(distinct) and all(
        re.fullmatch(r"[-+]?(0|[1-9]\d*)(\.\d+)?|\d{4}-\d\d.*", c) for c in others
    ):
        return ["" if is_gap(cell) else cell for cell in cells]
    return cells


def _key(label: Label) -> str:
    text = canonical(str(label))
    return {"true": "1", "false": "0"}.get(text.lower(), text)


class Matcher:
    """Finds a label among a model's classes, which may have been saved as numbers, or as 1.0."""

    def __init__(self, classes: Sequence[Label]) -> None:
        self._exact = {label: at for at, label in enumerate(classes)}
        self._keys = {_key(label): at for at, label in reversed(list(enumerate(classes)))}
        texts: dict[str, int] = {}
        # For each class, the first that a file could not tell from it: an old model may have both "1" and "1.0".
        self.first = [texts.setdefault(canonical(c), at) if isinstance(c, str) else at for at, c in enumerate(classes)]

    def __call__(self, label: Label) -> int | None:
        return self._exact.get(label, self._keys.get(_key(label)))


def _are_measurements(labels: Collection[Label]) -> bool:
    """More numbers than a scale of half points has, and most of them not whole."""
    numbers = [canonical(str(label)) for label in labels]
    if len(numbers) <= MOST_SCALE_POINTS or not all(re.fullmatch(r"-?\d*[.,]?\d+(e-\d+)?", text) for text in numbers):
        return False
    return 2 * sum(not text.lstrip("-").isdigit() for text in numbers) > len(numbers)


def check_distinct(labels: Collection[Label], rows: int, refuse: bool) -> None:
    """Ids, free text and measurements are easily taken for labels."""
    classes = len(labels)
    many = classes > max(100, rows / 2)
    if many and refuse:
        raise ValueError(f"{rows} texts have {classes} {DISTINCT}")
    if many or classes > max(20, 0.8 * rows):
        warn(f"{rows} texts have {classes} {DISTINCT}")
    elif _are_measurements(labels):
        warn(f"the labels are numbers with fractions, and {rows} texts have {classes} {DISTINCT}, or round them")
