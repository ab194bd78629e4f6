"""What a model's pickle holds, and which of its arrays get side files."""

import copy
import os
import pickle
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import smart_open
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from ..._fast import originals, subwords
from ..._support import upgrade
from ..._support.files import FilePath
from . import conversion, saving, stock


def state_of(model: stock.Word2Vec) -> dict[str, Any]:
    state = vars(model) | {"format_version": upgrade.MODEL.version}
    if len(model.wv):
        state["_pretrained"] = None  # its work is done, and it may be far larger than the model
    return state


def upgraded(state: dict[str, Any], stock_class: type) -> dict[str, Any]:
    if "format_version" in state:
        return upgrade.MODEL.upgraded(state, state["format_version"])
    return conversion.our_defaults(stock_class) | state  # under the patch, gensim's own pickles make our classes


def save(
    model: stock.Word2Vec,
    target: FilePath | IO[bytes],
    separately: list[str] | None,
    sep_limit: int,
    ignore: Collection[str],
    protocol: int,
) -> None:
    model.add_lifecycle_event("saving", fname_or_handle=str(target))
    if not isinstance(target, str | bytes | os.PathLike):
        pickle.dump(model, target, protocol)
    elif "://" in os.fspath(target):
        with smart_open.open(target, "wb") as file:
            pickle.dump(model, file, protocol)
    else:
        flat = copy.copy(model)  # only direct attributes get side files and mmap
        vars(flat).update({f"av_{at}": av for at, av in enumerate(model.av.values())}, av=dict.fromkeys(model.av))
        flat._shapes = {name: array.shape for name, array in saving.arrays_of(flat).items()}
        saving.save(flat, os.fspath(target), separately, sep_limit, ignore, protocol)


@contextmanager
def fast_subwords(wv: KeyedVectors) -> Iterator[None]:
    """While gensim loads FastText's vectors, it calls our two loops in place of its own."""
    steps = subwords.recalc_char_ngram_buckets, subwords.adjust_vectors
    lent = {step.__name__: partial(step, wv) for step in steps if originals.is_plain(wv, FastTextKeyedVectors)}
    vars(wv).update(lent)
    try:
        yield
    finally:
        for name in lent:
            del vars(wv)[name]


def finish_loading(model: stock.Word2Vec, shapes: dict[str, tuple[int, ...]]) -> None:
    """Once gensim has read the side files."""
    saving.check_shapes(model, shapes)
    model.av = {name: vars(model).pop(f"av_{at}", av) for at, (name, av) in enumerate(model.av.items())}
    saving.drop_side_lists(model)
    if not hasattr(model, "format_version"):
        conversion.mend_sampling(model.wv)
