"""gensim's own classes, taken before `patch_gensim` can hide them, and how ours stand in for them while it does."""

import copyreg
import pkgutil
from abc import ABCMeta
from functools import partial
from typing import Any

from gensim.models import Doc2Vec, FastText, Word2Vec
from gensim.models.fasttext import load_facebook_model

__all__ = ["Doc2Vec", "FastText", "Word2Vec", "load_facebook_model"]

OURS: dict[type, Any] = {}  # each of gensim's three classes with ours, which `models` enters
standing_in: dict[type, type] = {}  # under the patch, each of our three classes with gensim's


class StandIn(ABCMeta):
    """Under the patch, whatever was an instance of `gensim.models.Word2Vec` still is, and likewise for the others."""

    def __instancecheck__(cls, instance: object) -> bool:
        return type.__instancecheck__(standing_in.get(cls, cls), instance)

    def __subclasscheck__(cls, subclass: type) -> bool:
        return type.__subclasscheck__(standing_in.get(cls, cls), subclass)


class _Name:
    def __init__(self, kind: type) -> None:
        self.name = f"{kind.__module__}:{kind.__name__}"

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (self.name,)


class Blank:
    """Makes an empty `kind` for `copy`. Pickled, it makes whichever class then has the name of gensim's class `named`.

    Pickle itself refuses to name a class while that name leads to another.
    """

    def __init__(self, kind: type, named: type) -> None:
        self.kind, self.named = kind, named

    def __call__(self) -> Any:
        return object.__new__(self.kind)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (copyreg._reconstructor, _Name(self.named), object, None)  # type: ignore[attr-defined]
