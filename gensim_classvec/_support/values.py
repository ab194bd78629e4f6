"""Users' values: their kinds, what is missing, and what is several."""

from collections.abc import Hashable, Iterable
from typing import Any

Word = Hashable  # nearly always a string, but gensim takes any key
Label = Hashable
Sentence = Iterable[Word]  # a list of tokens, a `TaggedSentence`, or gensim's `TaggedDocument`
RawText = str | Sentence  # a string is tokenised, and tokens are taken as they are
MOST_CLASSES = 10_000  # of a model or a classifier


def is_missing(value: object) -> bool:
    """Whether a value is None, NaN, NaT or pandas' NA."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # NA has no truth value
        return True


def is_no_label(value: object) -> bool:
    """The one rule, for files, the classifier, contrast and the models: a missing value, or a blank string."""
    return not value.strip() if isinstance(value, str) else is_missing(value)


def is_several(value: object) -> bool:
    """Whether this is a collection of values, where one value could stand too."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def as_list(values: Any) -> list[Any]:
    """The items as Python objects. A list is returned as it is."""
    if type(values) is list:
        return values
    return values.tolist() if hasattr(values, "tolist") and getattr(values, "ndim", 1) > 0 else list(values)


def present(values: object) -> list[Any]:
    """One value or several, as a list without the missing ones."""
    return [value for value in (as_list(values) if is_several(values) else [values]) if not is_missing(value)]


def labels_in(values: object) -> list[Label]:
    """One label or several, as a list of those that are labels."""
    return [value for value in present(values) if not is_no_label(value)]
