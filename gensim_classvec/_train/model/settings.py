"""Checks on a model's settings, made before any work."""

import math
import os
from numbers import Integral
from typing import Any

from ..._support.checks import at_least
from ..._support.cores import thread_count
from . import devices
from .parts.part import Plan
from .state import ModelState

RENAMED = {"size": "vector_size", "iter": "epochs", "steps": "epochs", "docvecs": "dv", "docvecs_mapfile": "dv_mapfile"}


def refuse_renamed(options: dict[str, Any], **renamed: str) -> None:
    for old, new in (RENAMED | renamed).items():
        if old in options:
            raise TypeError(f"{old}= is {new}= since gensim 4")


def refuse_unknown(options: dict[str, Any], **renamed: str) -> None:
    refuse_renamed(options, **renamed)
    if options:
        raise TypeError(f"unexpected keyword argument {next(iter(options))!r}")


def checked_size(vector_size: int) -> int:
    """Checked on its own, as gensim's constructor allocates with it."""
    at_least(1, Integral, vector_size=vector_size)
    return int(vector_size)


def check_model(model: ModelState, plan: Plan) -> None:
    at_least(1 if plan.uses_window else 0, Integral, window=model.window)
    at_least(0, Integral, negative=model.negative)
    if model.negative >= 2**16:
        raise ValueError(f"negative={model.negative} is too many noise words: 5 to 20 are usual")
    at_least(1, batch_words=model.batch_words)
    at_least(0, alpha=model.alpha, min_alpha=model.min_alpha, sample=model.sample or 0)
    if not math.isfinite(model.ns_exponent):
        raise ValueError(f"ns_exponent must be finite, not {model.ns_exponent}")
    if model.cache_dir is not None and not os.path.isdir(model.cache_dir):
        raise NotADirectoryError(f"cache_dir={model.cache_dir!r} is not a folder")
    thread_count(model.workers)
    devices.check(model, plan)
