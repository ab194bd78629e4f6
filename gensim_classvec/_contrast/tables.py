"""A study's results as rows of a table."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .._support.notices import needs
from .results import Axis, Shift, kind_name

if TYPE_CHECKING:
    import pandas as pd

FIRST_COLUMNS = "word", "distance", "p", "q", "between", "and", "low", "high", "stands out"


def _interval(name: str, values: Sequence[float]) -> dict[str, float]:
    return dict(zip((name, f"{name} low", f"{name} high"), values, strict=True))


def of_shift(shift: Shift) -> dict[str, Any]:
    first, second = shift.between or (None, None)
    cells = shift.word, shift.distance, shift.p, shift.q, first, second, shift.low, shift.high, shift.stands_out
    record = dict(zip(FIRST_COLUMNS, cells, strict=True))
    record |= {f"uses {label}": count for label, count in shift.uses.items()}
    record |= {f"groups {label}": count for label, count in shift.groups.items()}
    if shift.by:
        record["changes from"], record["to"] = shift.levels or (None, None)
    for level, distance in shift.by.items():
        record |= _interval(f"distance {level}", distance)
    return record


def of_axis(axis: Axis) -> dict[str, Any]:
    name = f"axis {','.join(map(str, axis.first))}:{','.join(map(str, axis.second))}"
    record = {f"{name} p": axis.p}
    for kind, score in axis.scores.items():
        record |= _interval(f"{name} {kind_name(kind)}", score)
        record[f"{name} {kind_name(kind)} all words"] = axis.shared[kind].value
    return record


def columns_used(columns: Mapping[str, list[str]]) -> str:
    """A file's columns by their roles, as in "label: party; group: speaker"."""
    return "; ".join(f"{role}: {', '.join(names)}" for role, names in columns.items())


def as_frame(records: object, columns: Sequence[str] | None = None) -> "pd.DataFrame":
    with needs("cli"):
        import pandas as pd
    return pd.DataFrame(records, columns=columns)
