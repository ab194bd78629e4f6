"""What is costly to derive from a model. It is kept off the model, so that no pickle holds it."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary


class Entry(NamedTuple):
    sources: Sequence[Any]
    settings: Any
    value: Any


_derived: WeakKeyDictionary[Any, dict[str, Entry]] = WeakKeyDictionary()


def derived(model: Any, name: str, sources: Sequence[Any], make: Callable[[], Any], settings: Any = None) -> Any:
    """`make()`, remembered until a source is replaced, the settings or the vocabulary change, or `forget_derived`."""
    known = _derived.setdefault(model, {})
    settings = (settings, len(model.wv))
    entry = known.get(name)
    if entry is None or entry.settings != settings or not all(map(operator.is_, entry.sources, sources)):
        entry = known[name] = Entry(sources, settings, make())
    return entry.value


def forget_derived(model: Any) -> None:
    _derived.pop(model, None)
