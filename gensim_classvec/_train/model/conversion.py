"""From gensim's own classes to ours, and back."""

import copy
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..engine.vocabulary import ALWAYS
from . import stock
from .saving import ONE_SAVE


def our_defaults(theirs: type) -> dict[str, Any]:
    """The attributes that our class has and gensim's lacks."""
    known = vars(theirs())
    return {name: value for name, value in vars(stock.OURS[theirs](device="cpu")).items() if name not in known}


def mend_sampling(wv: KeyedVectors) -> None:
    """gensim 3 stored "always keep" as 2**32, which gensim 4 loads as 0."""
    if "sample_int" in wv.expandos:
        wv.expandos["sample_int"] = np.where(
            wv.expandos["sample_int"] == 0, np.uint32(ALWAYS), wv.expandos["sample_int"]
        )


def from_gensim(kind: type[stock.Word2Vec], model: stock.Word2Vec, copy_arrays: bool) -> stock.Word2Vec:
    """As a `kind` if that extends the model's own class, and otherwise as our class of the same name."""
    theirs = next((each for each in (stock.FastText, stock.Doc2Vec, stock.Word2Vec) if isinstance(model, each)), None)
    if theirs is None:
        raise TypeError(f"a {type(model).__name__} is not a Word2Vec, Doc2Vec or FastText model")
    kind = kind if kind._stock is theirs else stock.OURS[theirs]
    model = copy.deepcopy(model) if copy_arrays else model
    if kind in type(model).__mro__:
        return model
    ours = kind(device="cpu")
    vars(ours).update({name: value for name, value in vars(model).items() if not name.startswith("__")})
    for name in ONE_SAVE:
        vars(ours).pop(name, None)
    mend_sampling(ours.wv)
    return ours


def to_gensim(model: stock.Word2Vec) -> stock.Word2Vec:
    theirs = model._stock()
    names = {*vars(theirs), "syn1", "syn1neg", "effective_min_count"}
    vars(theirs).update(copy.deepcopy({name: value for name, value in vars(model).items() if name in names}))
    for kv in filter(lambda part: isinstance(part, KeyedVectors), vars(theirs).values()):
        kv.vectors_lockf = np.asarray(getattr(kv, "vectors_lockf", [1]), np.float32)
    return theirs
