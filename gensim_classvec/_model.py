"""The base of the three models: saving, loading, and conversion from and to gensim's own classes."""

import copy
import os
import pickle
from collections.abc import Callable, Collection
from importlib import import_module
from typing import Any

import numpy as np
import smart_open
from gensim import models, utils

from . import _saving
from ._training import Trainer


class Model(Trainer):
    """A subclass of gensim's Word2Vec that trains on our engine."""

    _stock: type = models.Word2Vec
    wv: models.KeyedVectors

    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"format_version": _saving.FORMAT_VERSION}
        if len(self.wv):
            state["_pretrained"] = None  # its work is done, and it may be far larger than the model
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        _saving.check_version(state["format_version"])
        self.__dict__.update(state)

    def save(
        self,
        fname_or_handle: Any,
        separately: list[str] | None = None,
        sep_limit: int = 10 * 1024**2,
        ignore: Collection[str] = frozenset(),
        pickle_protocol: int = utils.PICKLE_PROTOCOL,
    ) -> None:
        """Save to a path or an open file. If this fails or is killed, an earlier save at the path stays whole."""
        self.add_lifecycle_event("saving", fname_or_handle=str(fname_or_handle))
        if hasattr(fname_or_handle, "write"):
            pickle.dump(self, fname_or_handle, pickle_protocol)
        elif "://" in os.fspath(fname_or_handle):
            with smart_open.open(fname_or_handle, "wb") as file:
                pickle.dump(self, file, pickle_protocol)
        else:
            flat = copy.copy(self)  # only direct attributes get side files and mmap
            flat.__dict__.update({f"av_{at}": av for at, av in enumerate(self.av.values())}, av=dict.fromkeys(self.av))
            _saving.save(flat, os.fspath(fname_or_handle), separately, sep_limit, ignore, pickle_protocol)

    def _load_specials(self, fname: str, mmap: str | None, compress: bool, subname: Callable[..., str]) -> None:
        super()._load_specials(
            fname, mmap, compress, _saving.side_names(subname, self.__dict__.pop("_side_token", None))
        )
        self.av = {name: self.__dict__.pop(f"av_{at}", av) for at, (name, av) in enumerate(self.av.items())}
        # These list one save's side files, and would mislead the loader of a later pickle.
        for part in (self, *self.av.values(), *filter(lambda v: isinstance(v, utils.SaveLoad), vars(self).values())):
            for name in ("__numpys", "__scipys", "__ignoreds", "__recursive_saveloads"):
                part.__dict__.pop(name, None)

    @classmethod
    def load(cls, fname: Any, mmap: str | None = None, rethrow: bool = False) -> Any:
        """Load a model saved by this package or by gensim. It unpickles, so load only files that you trust."""
        path = os.fspath(fname)
        try:
            model = utils.unpickle(path)
        except (pickle.UnpicklingError, EOFError) as error:
            raise pickle.UnpicklingError(f"{path} is not a saved model, or is cut short ({error})") from error
        if not isinstance(model, models.Word2Vec) or isinstance(model, models.FastText):
            raise AttributeError(f"{path} holds a {type(model).__name__}, which {cls.__name__} cannot load")
        model._load_specials(path, mmap, *cls._adapt_by_suffix(path))
        model.add_lifecycle_event("loaded", fname=path)
        return cls.from_gensim(model, copy_arrays=False)

    @classmethod
    def from_gensim(cls, model: Any, copy_arrays: bool = True) -> Any:
        """A stock gensim model as one of ours, ready to train on."""
        stock = models.Doc2Vec if isinstance(model, models.Doc2Vec) else models.Word2Vec
        kind = cls if cls._stock is stock else getattr(import_module(__package__), stock.__name__)
        model = copy.deepcopy(model) if copy_arrays else model
        if isinstance(model, kind):
            return model
        ours = kind()
        ours.__dict__.update({name: value for name, value in vars(model).items() if not name.startswith("__")})
        if "sample_int" in ours.wv.expandos:  # gensim 3 stored "always keep" as 2**32, which gensim 4 loads as 0
            keep = ours.wv.expandos["sample_int"]
            ours.wv.expandos["sample_int"] = np.where(keep == 0, np.uint32(2**32 - 1), keep)
        return ours

    def to_gensim(self) -> Any:
        """A copy that is a stock gensim model, with the general vectors, for use where only gensim is installed."""
        stock = self._stock()
        names = {*vars(stock), "syn1", "syn1neg", "effective_min_count"}
        stock.__dict__.update(copy.deepcopy({name: value for name, value in vars(self).items() if name in names}))
        for kv in filter(lambda part: isinstance(part, models.KeyedVectors), vars(stock).values()):
            kv.vectors_lockf = np.asarray(getattr(kv, "vectors_lockf", [1]), np.float32)
        return stock
