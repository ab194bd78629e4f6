"""Which rows predict which: a model's arrays as the terms of the kernel's objective."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np

from ..._support.vectors import padded
from ..engine import tables
from ..engine.vocabulary import ALWAYS
from ..kernel.arrays import Classes, Paths, Subwords, Table
from ..kernel.train import Objective
from .sharing import Sharing
from .state import State

# What is costly to derive, kept off the model so that no pickle holds it.
_derived: WeakKeyDictionary[Any, dict[str, tuple[Any, int, Any]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Terms:
    """A subclass changes those of `word_terms` with `dataclasses.replace`. docs/engine.md has the equations."""

    hidden: Literal["skip-gram", "mean", "sum", "concat"]
    words: Table
    window: int
    shrink: bool
    keep: np.ndarray | None  # each target's chance to survive subsampling
    negative: int
    outputs: Table | None  # for negative sampling
    nodes: Table | None  # for hierarchical softmax, with `paths`
    paths: Paths | None
    attributes: Sequence[Table]
    tags: Table | None = None
    tags_as_attribute: bool = False
    words_predict: bool = True
    null_word: int = 0
    contexts: Table | None = None  # the noise against which CBOW's DW infers
    classes: Classes | None = None
    subwords: Subwords | None = None

    def objective(self, sharing: Sharing | None = None, want_loss: bool = False) -> Objective:
        """Without `sharing`, each prediction has noise of its own."""
        shared = (sharing or Sharing())._asdict()
        pairs = self.hidden == "skip-gram" and self.window > 0  # a token makes many predictions
        if not pairs or self.outputs is None or self.nodes is not None or self.tags is not None:
            shared["tile"] = 0
        return Objective(form=tables.instruction_set(), want_loss=want_loss, **vars(self), **shared)


def derived(model: State, name: str, source: Any, make: Callable[[], Any]) -> Any:
    """`make()`, remembered until `source` is replaced, the vocabulary changes, or `forget_derived`."""
    known = _derived.setdefault(model, {})
    if name not in known or known[name][0] is not source or known[name][1] != len(model.wv):
        known[name] = source, len(model.wv), make()
    return known[name][2]


def forget_derived(model: State) -> None:
    _derived.pop(model, None)


def follow_vocabulary(model: State) -> None:
    """gensim lets users add vectors to `wv`, or cut it short. Bring what goes with each word to the same length."""
    wv, n = model.wv, len(model.wv)
    layers = [name for name in model._layers() if isinstance(getattr(model, name, None), np.ndarray)]
    old = min((len(getattr(model, name)) for name in layers), default=n)
    if old == n == len(wv.expandos.get("sample_int", ())):
        return
    wv.expandos.setdefault("count", np.zeros(n, np.int64))
    wv.expandos.setdefault("sample_int", np.full(n, ALWAYS, np.uint32))
    wv.allocate_vecattrs()
    added = wv.expandos["sample_int"][old:]
    added[added == 0] = ALWAYS
    if len(locks := np.atleast_1d(getattr(wv, "vectors_lockf", 1))) == old > 1:
        wv.vectors_lockf = padded(locks, n, 1)[:n]
    for name in layers:  # a tree's nodes are not words, so they stay
        setattr(model, name, padded(getattr(model, name), n)[: n if name == "syn1neg" else None])


def word_terms(model: State, learn: bool) -> Terms:
    """Word2vec with attributes, from the model's arrays as they are now. Without `learn`, they are only read."""
    follow_vocabulary(model)
    wv, locks, width = model.wv, tables.UNLOCKED if learn else None, model.layer1_size
    outputs = nodes = paths = None
    if model.negative:
        noise = derived(model, "noise", model.cum_table, lambda: tables.word_noise(model.cum_table, len(wv)))
        outputs = tables.table("syn1neg", getattr(model, "syn1neg", None), (len(wv), width), locks, noise)
    if model.hs:
        syn1 = getattr(model, "syn1", None)
        nodes = tables.table("syn1", syn1, (0 if syn1 is None else len(syn1), width), locks)
        paths = derived(model, "paths", wv.expandos.get("point"), lambda: tables.word_paths(wv))
    attributes = []
    for name, av in model.av.items() if learn else ():
        noise = None if model.sg else tables.count_noise(av.expandos["count"], model.ns_exponent)
        attributes.append(tables.keyed_table(f"av[{name!r}]", av, width, learn, noise))
    return Terms(
        hidden="skip-gram" if model.sg else "mean" if model.cbow_mean else "sum",
        words=tables.keyed_table("wv", wv, model.vector_size, learn, rows=model._word_rows if learn else "vectors"),
        window=model.window,
        shrink=model.shrink_windows,
        keep=np.ascontiguousarray(wv.expandos["sample_int"], np.uint32) if model.sample else None,
        negative=model.negative,
        outputs=outputs,
        nodes=nodes,
        paths=paths,
        attributes=attributes,
    )
