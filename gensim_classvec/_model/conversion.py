"""From gensim's own classes to ours, and back."""

import copy
from importlib import import_module
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from .._engine.vocabulary import ALWAYS
from . import stock


def from_gensim(kind: Any, model: Any, copy_arrays: bool) -> Any:
    """As a `kind` if that extends the model's own class, and otherwise as our class of the same name."""
    theirs = next((each for each in (stock.FastText, stock.Doc2Vec, stock.Word2Vec) if isinstance(model, each)), None)
    if theirs is None or theirs is stock.FastText:
        raise TypeError(f"a {type(model).__name__} is not a Word2Vec or Doc2Vec model")
    if kind._stock is not theirs:
        kind = getattr(import_module("gensim_classvec"), theirs.__name__)
    model = copy.deepcopy(model) if copy_arrays else model
    if isinstance(model, kind):
        return model
    ours = kind()
    vars(ours).update({name: value for name, value in vars(model).items() if not name.startswith("__")})
    if "sample_int" in ours.wv.expandos:  # gensim 3 stored "always keep" as 2**32, which gensim 4 loads as 0
        keep = ours.wv.expandos["sample_int"]
        ours.wv.expandos["sample_int"] = np.where(keep == 0, np.uint32(ALWAYS), keep)
    return ours


def to_gensim(model: Any) -> Any:
    theirs = model._stock()
    names = {*vars(theirs), "syn1", "syn1neg", "effective_min_count"}
    vars(theirs).update(copy.deepcopy({name: value for name, value in vars(model).items() if name in names}))
    for kv in filter(lambda part: isinstance(part, KeyedVectors), vars(theirs).values()):
        kv.vectors_lockf = np.asarray(getattr(kv, "vectors_lockf", [1]), np.float32)
    return theirs
