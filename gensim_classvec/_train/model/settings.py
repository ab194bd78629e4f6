"""Checks on a model's settings, made before any work."""

import math
import os
from collections.abc import Mapping
from numbers import Integral, Real

from ..._support.checks import at_least
from ..._support.cores import thread_count
from . import devices
from .parts.part import Plan
from .state import ModelState

MOST_SIZE, MOST_WINDOW = 2**24, 2**31  # that the kernel's integers hold
RENAMED = {"size": "vector_size", "iter": "epochs", "steps": "epochs", "docvecs": "dv", "docvecs_mapfile": "dv_mapfile"}


def refuse_renamed(options: Mapping[str, object], **renamed: str) -> None:
    for old, new in (RENAMED | renamed).items():
        if old in options:
            raise TypeError(f"{old}= is {new}= since gensim 4")


def refuse_unknown(options: Mapping[str, object], **renamed: str) -> None:
    refuse_renamed(options, **renamed)
    if options:
        raise TypeError(f"unexpected keyword argument {next(iter(options))!r}")


def checked_size(vector_size: int) -> int:
    """Checked on its own, as gensim's constructor allocates with it."""
    at_least(1, Integral, vector_size=vector_size)
    if vector_size >= MOST_SIZE:
        raise ValueError(f"vector_size={vector_size} is too large: 50 to 300 are usual")
    return int(vector_size)


def check_rates(**rates: float) -> None:
    """A much-copied loop lowers `alpha` by hand around `train`, until it is negative and undoes the learning."""
    for name, rate in rates.items():
        if isinstance(rate, Real) and rate < 0:
            raise ValueError(
                f"{name}={rate:.4g} is negative, which would undo what was learned. Do not lower alpha in a loop: call "
                "model.train(corpus, total_examples=model.corpus_count, epochs=N, start_alpha=0.025, end_alpha=0.0001) "
                "once, and it lowers the rate itself"
            )
    at_least(0, Real, **rates)


def check_model(model: ModelState, plan: Plan) -> None:
    at_least(1 if plan.uses_window else 0, Integral, window=model.window)
    if model.window >= MOST_WINDOW:
        raise ValueError(f"window={model.window} is too large: to take in whole sentences, give their greatest length")
    at_least(0, Integral, negative=model.negative)
    if model.negative >= 2**16:
        raise ValueError(f"negative={model.negative} is too many noise words: 5 to 20 are usual")
    at_least(1, batch_words=model.batch_words)
    at_least(0, sample=model.sample or 0)
    if not math.isfinite(model.ns_exponent):
        raise ValueError(f"ns_exponent must be finite, not {model.ns_exponent}")
    if model.cache_dir is not None and not os.path.isdir(model.cache_dir):
        raise NotADirectoryError(f"cache_dir={model.cache_dir!r} is not a folder")
    thread_count(model.workers)
    devices.check(model, plan)
