"""A model's pickles and files, and its passage to and from gensim's classes."""

import copy
import os
import pickle
from collections.abc import Callable, Collection
from typing import Any

import smart_open
from gensim import utils

from ..._support import upgrade
from . import conversion, saving, stock
from .state import State


class Keeping(State):
    def __getstate__(self) -> dict[str, Any]:
        state = vars(self) | {"format_version": upgrade.MODEL.version}
        if len(self.wv):
            state["_pretrained"] = None  # its work is done, and it may be far larger than the model
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "format_version" in state:
            self.__dict__.update(upgrade.MODEL.upgraded(state, state["format_version"]))
        else:  # under the patch, gensim's own pickles make our classes
            self.__dict__.update(conversion.our_defaults(self._stock) | state)

    def __reduce_ex__(self, protocol: Any) -> Any:
        if type(self) in stock.standing_in and not self._beyond_gensim():
            return stock.Blank(type(self), self._stock), (), self.__getstate__()
        return super().__reduce_ex__(protocol)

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
            flat._shapes = {name: array.shape for name, array in saving.arrays_of(flat).items()}
            saving.save(flat, os.fspath(fname_or_handle), separately, sep_limit, ignore, pickle_protocol)

    def _load_specials(self, fname: str, mmap: str | None, compress: bool, subname: Callable[..., str]) -> None:
        token, shapes = (self.__dict__.get(name) for name in saving.ONE_SAVE)
        super()._load_specials(fname, mmap, compress, saving.side_names(subname, token))
        saving.check_shapes(self, shapes or {})
        self.av = {name: self.__dict__.pop(f"av_{at}", av) for at, (name, av) in enumerate(self.av.items())}
        saving.drop_side_lists(self)
        if not hasattr(self, "format_version"):
            conversion.mend_sampling(self.wv)

    @classmethod
    def load(cls, fname: Any, mmap: str | None = None, rethrow: bool = False) -> Any:
        """Load a model saved by this package or by gensim. It unpickles, so load only files that you trust."""
        model = saving.load(os.fspath(fname), mmap)
        if not isinstance(model, stock.Word2Vec):
            raise AttributeError(f"{os.fspath(fname)} holds a {type(model).__name__}, which {cls.__name__} cannot load")
        return cls.from_gensim(model, copy_arrays=False)

    @classmethod
    def from_gensim(cls, model: Any, copy_arrays: bool = True) -> Any:
        """A stock gensim model as one of ours, ready to train on."""
        return conversion.from_gensim(cls, model, copy_arrays)

    def to_gensim(self) -> Any:
        """A copy that is a stock gensim model, with the general vectors, for use where only gensim is installed."""
        return conversion.to_gensim(self)
