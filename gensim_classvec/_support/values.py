"""Users' values: what is missing, and what is several."""

from collections.abc import Iterable
from typing import Any


def is_missing(value: Any) -> bool:
    """Whether a value is None, NaN, NaT or pandas' NA."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # NA has no truth value
        return True


def is_no_label(value: Any) -> bool:
    """The one rule, for files, the classifier, contrast and the models: a missing value, or a blank string."""
    return not value.strip() if isinstance(value, str) else is_missing(value)


def is_several(value: Any) -> bool:
    """Whether this is a collection of values, where one value could stand too."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def as_list(values: Any) -> list[Any]:
    """The items as Python objects. A list is returned as it is."""
    if type(values) is list:
        return values
    return values.tolist() if hasattr(values, "tolist") and getattr(values, "ndim", 1) > 0 else list(values)


def present(values: Any) -> list[Any]:
    """One value or several, as a list without the missing ones."""
    return [value for value in (as_list(values) if is_several(values) else [values]) if not is_missing(value)]


def labels_in(values: Any) -> list[Any]:
    """One label or several, as a list of those that are labels."""
    return [value for value in present(values) if not is_no_label(value)]
