"""Training on a Dask cluster. It needs the `distributed` extra."""

import os
from collections.abc import Iterable
from numbers import Integral
from typing import TypeVar

from gensim.models.callbacks import CallbackAny2Vec

from ._support.checks import at_least
from ._support.files import FilePath
from ._support.notices import logger, needs
from ._train.model.build import TrimRule, take_counts
from ._train.model.checkpoint import Checkpoints, resume, saved_at
from ._train.model.model import Model
from ._train.model.overrides import TRAINING_HOOKS, overridden
from ._train.model.settings import check_rates

with needs("distributed"):
    from dask.bag import Bag
    from distributed import Client, default_client

    from ._train.cluster.driver import Driver

__all__ = ["fit"]

M = TypeVar("M", bound=Model)


def fit(
    model: M,
    bag: Bag,
    client: Client | None = None,
    *,
    checkpoint: FilePath | None = None,
    rounds: int | None = None,
    callbacks: Iterable[CallbackAny2Vec] = (),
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
        callbacks: As for `train`. They run on the client.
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
    if model.device != "cpu":
        raise ValueError(f"a cluster trains on its workers' processors, so it cannot use device={model.device!r}")
    if model.train_count:
        raise ValueError("fit builds a vocabulary, and would discard what this model has learned: pass a new one")
    if model.max_vocab_size:
        raise ValueError("max_vocab_size depends on the order of one pass: on a cluster, use max_final_vocab")
    if checkpoint is not None and not os.path.isdir(os.path.dirname(os.path.abspath(checkpoint))):
        raise FileNotFoundError(f"the folder of the checkpoint {os.fspath(checkpoint)} does not exist")
    at_least(1, Integral, epochs=model.epochs, rounds=1 if rounds is None else rounds)
    run = model._run()
    model._check_settings()
    check_rates(alpha=model.alpha, min_alpha=model.min_alpha)
    saved = saved_at(model, checkpoint) if checkpoint is not None and os.path.exists(checkpoint) else None

    schema = run.parts.plan().schema
    driver = Driver(bag, client or default_client(), schema, model.cache_dir, rounds, model.add_lifecycle_event)
    counter = driver.count()
    if saved is None:
        model.corpus_total_words, model.corpus_count = take_counts(model, run.parts, counter)
        model.prepare_vocab(trim_rule=trim_rule)
        model.prepare_weights()
        model._check_trainable()
    elif (saved.corpus_total_words, saved.corpus_count) == (counter.n_tokens, counter.n_sentences):
        resume(run, saved)
        logger.info("resuming from %s after %i epochs", checkpoint, run.done)
    else:
        raise ValueError(
            f"the checkpoint {checkpoint} is of a corpus of {saved.corpus_total_words} words, but the bag "
            f"has {counter.n_tokens}: remove it to start afresh"
        )
    driver.start(run.parts.index())
    callbacks = list(callbacks) if checkpoint is None else [Checkpoints(checkpoint, run), *callbacks]
    run.train(driver, model.corpus_count, model.corpus_total_words, callbacks, shared_out=True, want_loss=True)
    return model
