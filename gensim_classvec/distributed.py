"""Training on a Dask cluster. It needs the `distributed` extra."""

import os
from collections.abc import Iterable
from numbers import Integral
from typing import Any, TypeVar

from gensim.models.callbacks import CallbackAny2Vec

from ._checks import at_least, one_of
from ._cluster.merge import RULES
from ._files import FilePath
from ._model.base import Model, TrimRule
from ._model.loops import TRAINING_HOOKS, overridden
from ._model.run import Run
from ._model.settings import check_model
from ._notices import logger, needs

with needs("distributed"):
    from dask.bag import Bag
    from distributed import Client, default_client

    from ._cluster.driver import Driver

__all__ = ["fit"]

M = TypeVar("M", bound=Model)
SETTINGS = (
    "vector_size",
    "window",
    "sg",
    "hs",
    "negative",
    "epochs",
    "alpha",
    "min_alpha",
    "min_count",
    "sample",
    "seed",
    "attributes",
    "method",
    "polarity",
    "objective",
    "dm_concat",
    "dbow_words",
    "cbow_mean",
    "ns_exponent",
    "max_final_vocab",
    "shrink_windows",
    "sorted_vocab",
    "null_word",
    "batch_words",
    "shared_negatives",
    "freeze_words",
    "class_rate",
    "polarity_topn",
    "dm_tag_count",
)


class _Keeper(CallbackAny2Vec):
    """Saves a checkpoint after each epoch, with how far the run has come, and collects the documents at the end."""

    def __init__(self, path: FilePath | None, driver: Driver) -> None:
        self.path, self.driver = path, driver

    def on_train_end(self, model: Any) -> None:
        self.driver.collect()

    def on_epoch_end(self, model: Any) -> None:
        if self.path is not None:
            self.driver.collect()
            self.driver.run.save(self.path)


def _saved(model: Model, path: FilePath) -> Any:
    saved = type(model).load(path)
    if type(saved) is not type(model) or not hasattr(saved, "_resume"):
        raise ValueError(f"{os.fspath(path)} exists, and is not a checkpoint of a {type(model).__name__}")
    for name in (*SETTINGS, "min_n", "max_n", "bucket"):
        theirs, ours = (getattr(each if name in SETTINGS else each.wv, name, None) for each in (saved, model))
        if theirs != ours:
            raise ValueError(
                f"the checkpoint {os.fspath(path)} has {name}={theirs!r}, but the model has {ours!r}: remove it to "
                "start afresh"
            )
    return saved


def fit(
    model: M,
    bag: Bag,
    client: Client | None = None,
    *,
    checkpoint: FilePath | None = None,
    rounds: int | None = None,
    merge: str = "settled",
    callbacks: Iterable[Any] = (),
    trim_rule: TrimRule = None,
) -> M:
    """Train any of our models, still untrained, on a Dask bag of sentences, and return it.

    Each worker trains with all its threads. `model.loss_history` gets each epoch's loss.

    Args:
        model: It holds the settings, and is trained in place.
        bag: Rows as the model's constructor takes them. It needs at least as many partitions as there are workers.
        client: By default, the current one.
        checkpoint: A file on the client, written after each epoch. If it exists, the run goes on from it.
        rounds: Merges an epoch. None chooses by the numbers of words and workers.
        merge: How workers' changes to one row combine: "settled", "overlap", "mean" or "sum".
        callbacks: As for `train`. They run on the client, whose document vectors are current only at the end.
        trim_rule: As for `build_vocab`.
    """
    if not isinstance(model, Model):
        raise TypeError(
            f"model must be one of gensim_classvec's, not a {type(model).__module__}.{type(model).__name__}"
        )
    if not isinstance(bag, Bag):
        raise TypeError(f"bag must be a dask.bag.Bag of sentences, not a {type(bag).__name__}")
    if names := overridden(model, TRAINING_HOOKS, model._stock):
        raise TypeError(f"{type(model).__name__} overrides {names[0]}, a part of gensim's loop, which no cluster runs")
    checkpoint = None if checkpoint is None else os.path.expanduser(checkpoint)
    if model.train_count:
        raise ValueError("fit builds a vocabulary, and would discard what this model has learned: pass a new one")
    if model.max_vocab_size:
        raise ValueError("max_vocab_size depends on the order of one pass: on a cluster, use max_final_vocab")
    if checkpoint is not None and not os.path.isdir(os.path.dirname(os.path.abspath(checkpoint))):
        raise FileNotFoundError(f"the folder of the checkpoint {os.fspath(checkpoint)} does not exist")
    one_of(tuple(RULES), merge=merge)
    at_least(1, Integral, epochs=model.epochs, rounds=1 if rounds is None else rounds)
    check_model(model)
    saved = _saved(model, checkpoint) if checkpoint is not None and os.path.exists(checkpoint) else None

    run = Run(model)
    driver = Driver(run, bag, client or default_client(), merge, rounds)
    census = driver.census()
    if saved is None:
        run.build(census, trim_rule)
    elif (saved.corpus_total_words, saved.corpus_count) == (census.n_tokens, census.n_sentences):
        run.resume(saved)
        logger.info("resuming from %s after %i epochs", checkpoint, run.done)
    else:
        raise ValueError(
            f"the checkpoint {checkpoint} is of a corpus of {saved.corpus_total_words} words, but the bag "
            f"has {census.n_tokens}: remove it to start afresh"
        )
    driver.start()
    callbacks = [_Keeper(checkpoint, driver), *callbacks]
    run.train(driver.epoch, True, model.corpus_count, model.corpus_total_words, callbacks)
    return model
