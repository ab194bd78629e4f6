"""What is costly to derive from a model. It is kept off the model, so that no pickle holds it."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

T = TypeVar("T")


class Entry(NamedTuple):
    sources: Sequence[object]
    settings: object
    value: Any


class Derived:
    def __init__(self) -> None:
        self._entries: WeakKeyDictionary[object, dict[str, Entry]] = WeakKeyDictionary()

    def get(self, model: object, name: str, make: Callable[[], T], sources: Sequence[object], settings: object) -> T:
        """`make()`, remembered until one of the sources is replaced or the settings differ."""
        known = self._entries.setdefault(model, {})
        entry = known.get(name)
        if entry is None or entry.settings != settings or not all(map(operator.is_, entry.sources, sources)):
            entry = known[name] = Entry(sources, settings, make())
        return entry.value

    def forget(self, model: object) -> None:
        self._entries.pop(model, None)


from_vocabulary = Derived()  # whose settings hold the very bytes that they were made from, so none is ever stale
from_weights = Derived()  # which training makes stale
