"""The order in which people list classes."""

import re
from collections.abc import Iterable
from datetime import date
from numbers import Real
from typing import Any, TypeVar

T = TypeVar("T")
MONTHS = "january february march april may june july august september october november december"
DAYS = "monday tuesday wednesday thursday friday saturday sunday"
NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


def _in_calendar(labels: list[str], calendar: str) -> list[int] | None:
    names = calendar.split()
    starts = [label.lower().rstrip(".") for label in labels]
    places = [at for start in starts for at, name in enumerate(names) if len(start) > 2 and name.startswith(start)]
    return places if len(places) == len(labels) else None


def _places(labels: list[Any]) -> list[Any] | None:
    if all(isinstance(label, Real) for label in labels) or all(isinstance(label, date) for label in labels):
        return labels
    texts = list(map(str, labels))
    if all(map(NUMBER.fullmatch, texts)):
        return list(map(float, texts))
    # Labels that differ only in their numbers, as "wave 2" and "wave 10" or "1850-1899" and "1900" do.
    numbers = r"(?:(?<![\w.])-)?\d+(?:\.\d+)?"
    if len({re.sub(rf"{numbers}|\bto\b|\W", "", text) for text in texts}) == 1:
        places = [list(map(float, re.findall(numbers, text))) for text in texts]
        return places if all(places) else None
    return _in_calendar(texts, MONTHS) or _in_calendar(texts, DAYS)


def natural(labels: Iterable[T]) -> tuple[list[T], bool]:
    """The labels sorted, and whether that order means something: it does for numbers, dates, months and days."""
    labels = sorted(labels, key=str)
    if (places := _places(labels)) is None:
        return labels, False
    return [labels[at] for at in sorted(range(len(labels)), key=places.__getitem__)], True
