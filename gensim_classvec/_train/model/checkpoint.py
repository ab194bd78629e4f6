"""Keeping a run in a file, and finding it there again."""

import os

from gensim.models.callbacks import CallbackAny2Vec

from ..._support.files import FilePath
from .model import Model
from .run import Run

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


class Checkpoints(CallbackAny2Vec):
    """Saves a checkpoint after each epoch, with how far the run has come."""

    def __init__(self, path: FilePath, run: Run) -> None:
        self.path, self.run = path, run

    def on_epoch_end(self, model: Model) -> None:
        model._resume = {"phases": self.run.phases, "done": self.run.done}
        try:
            model.save(self.path)
        finally:
            del model._resume


def resume(run: Run, saved: Model) -> None:
    """Go on from a checkpoint."""
    vars(run.model).update(vars(saved), progress=run.model.progress)
    run.phases, run.done = vars(run.model).pop("_resume").values()


def saved_at(model: Model, path: FilePath) -> Model:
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
