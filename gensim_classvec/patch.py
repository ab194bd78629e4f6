"""Our models, and the faster steps around them, for a program that imports gensim's.

python -m gensim_classvec.patch [--device cuda] script.py [arguments]
python -m gensim_classvec.patch [--device cuda] -m module [arguments]
"""

import copyreg
import functools
import pkgutil
import sys
from collections.abc import Callable
from importlib import import_module
from multiprocessing import spawn
from types import ModuleType
from typing import Any

import gensim.models
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from gensim.models.phrases import FrozenPhrases, Phrases

from ._fast import neighbours, originals, phrases, queries, subwords, tokens, vector_text
from ._support import running
from ._train.model import devices, stock
from .fasttext import FastText, load_facebook_model

__all__ = ["patch_gensim", "unpatch_gensim"]


def _named_as(theirs: Callable[..., Any], ours: Callable[..., Any]) -> Callable[..., Any]:
    """So that `help` shows gensim's text, and a pickle names gensim's function."""

    @functools.wraps(theirs)
    def standing_in(*arguments: Any, **options: Any) -> Any:
        return ours(*arguments, **options)

    return standing_in


# These replace attributes of gensim's own classes, so every object stays one of those.
_STEPS: dict[tuple[Any, str], Any] = {
    (gensim.utils, "simple_preprocess"): _named_as(originals.simple_preprocess, tokens.simple_preprocess),
    (Phrases, "_learn_vocab"): staticmethod(_named_as(originals.learn_vocab, phrases.learn_vocab)),
    (Phrases, "export_phrases"): _named_as(originals.export_phrases, phrases.export_phrases),
    (Phrases, "__getitem__"): _named_as(originals.apply_phrases, phrases.apply_phrases),
    (FrozenPhrases, "__getitem__"): _named_as(originals.apply_phrases, phrases.apply_phrases),
    (KeyedVectors, "save_word2vec_format"): _named_as(originals.save_word2vec_format, vector_text.save_word2vec_format),
    (KeyedVectors, "load_word2vec_format"): classmethod(
        _named_as(originals.load_word2vec_format, vector_text.load_into)
    ),
    (KeyedVectors, "evaluate_word_analogies"): _named_as(
        originals.evaluate_word_analogies, neighbours.evaluate_word_analogies
    ),
    (KeyedVectors, "get_mean_vector"): _named_as(originals.get_mean_vector, queries.get_mean_vector),
    (FastTextKeyedVectors, "adjust_vectors"): _named_as(originals.adjust_vectors, subwords.adjust_vectors),
    (FastTextKeyedVectors, "recalc_char_ngram_buckets"): _named_as(
        originals.recalc_char_ngram_buckets, subwords.recalc_char_ngram_buckets
    ),
}
_replaced: dict[tuple[Any, str], Any] = {}  # what was there before; None where it was inherited


def _hand_out(module: ModuleType, values: dict[str, Any]) -> None:
    """Others get these from the module, while its own code still sees its own.

    Rebinding the names would not do: gensim's classes name themselves in `super`, and would recurse.
    """

    def attribute(name: str) -> property:
        return property(lambda _: values[name], lambda _, value: values.update({name: value}))

    module.__class__ = type("module", (ModuleType,), {name: attribute(name) for name in values})
    # cloudpickle knows a module only by its exact type.
    copyreg.pickle(type(module), lambda module: (import_module, (module.__name__,)))


def patch_gensim(device: str | None = None) -> None:
    """Make `gensim.models` and its submodules hand out our `Word2Vec`, `Doc2Vec` and `FastText`.

    Call it before importing a package that uses them. A model that has none of our additions, saved while the patch
    is on, opens with gensim alone. The steps of `gensim_classvec.fast` also take the place of gensim's.

    Args:
        device: Where the models that are made or loaded from now on train, such as "cuda".
    """
    if device is not None:
        devices.check_present(devices.checked(device))
    devices.patched = None if device is None else devices.checked(device)
    for (owner, name), step in _STEPS.items():
        _replaced.setdefault((owner, name), vars(owner).get(name))
        setattr(owner, name, step)
    for ours in stock.OURS.values():
        more = {"load_facebook_model": load_facebook_model} if ours is FastText else {}
        _hand_out(sys.modules[ours._stock.__module__], {ours.__name__: ours, **more})
        setattr(gensim.models, ours.__name__, ours)
        stock.standing_in[ours] = ours._stock
        copyreg.pickle(ours._stock, lambda model: (stock.Blank(type(model), type(model)), (), vars(model)))


def unpatch_gensim() -> None:
    """Undo `patch_gensim`. Models made meanwhile stay ours."""
    devices.patched = None
    while _replaced:
        (owner, name), before = _replaced.popitem()
        if before is None:
            delattr(owner, name)
        else:
            setattr(owner, name, before)
    while stock.standing_in:
        theirs = stock.standing_in.popitem()[1]
        sys.modules[theirs.__module__].__class__ = ModuleType
        setattr(gensim.models, theirs.__name__, theirs)
        copyreg.dispatch_table.pop(theirs, None)


class _PatchOnArrival:
    """Unpickling it calls `patch_gensim`, by the name that it has where this file is not `__main__`."""

    def __reduce__(self) -> tuple[Callable[..., None], tuple[str | None]]:
        return pkgutil.resolve_name("gensim_classvec.patch:patch_gensim"), (devices.patched,)


def _patch_children() -> None:
    """A spawned process, as every child is on Windows, imports the script again, and knows nothing of this runner."""
    prepare = spawn.get_preparation_data
    spawn.get_preparation_data = lambda name: prepare(name) | {"gensim_classvec": _PatchOnArrival()}


def main(arguments: list[str]) -> None:
    device = None
    if arguments[:1] == ["--device"] and len(arguments) > 1:
        device, arguments = arguments[1], arguments[2:]
    elif arguments and arguments[0].startswith("--device="):
        device, arguments = arguments[0].partition("=")[2], arguments[1:]
    as_module = arguments[:1] == ["-m"]
    sys.argv = arguments[as_module:]
    if not sys.argv or sys.argv[0].startswith("-"):
        sys.exit(__doc__)
    try:
        patch_gensim(device)
    except (ValueError, RuntimeError, ModuleNotFoundError) as error:
        sys.exit(f"gensim_classvec.patch: {error}")
    _patch_children()
    running.as_main(sys.argv[0], as_module)


if __name__ == "__main__":
    main(sys.argv[1:])
