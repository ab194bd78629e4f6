"""Starting Keras: only to train, quietly, and not where it would hang."""

import logging
import os
import sys

_unusable = False


def _after_fork() -> None:
    global _unusable
    context = getattr(sys.modules.get("tensorflow.python.eager.context"), "_context", None)
    _unusable = getattr(context, "_initialized", False)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def start_keras() -> None:
    """TensorFlow's libraries write to standard error as they load, whatever they are told."""
    if _unusable:
        raise RuntimeError(
            "TensorFlow cannot run in a process that was forked after it had started: start the process with "
            "multiprocessing's 'spawn', or use recipe='fast'. Predicting works here"
        )
    if "tensorflow" in sys.modules:
        return
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    original = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        from ..cnn import keras

        keras.ops.zeros(1)  # which looks for devices
    finally:
        os.dup2(original, 2)
        os.close(original)
    logging.getLogger("tensorflow").setLevel(logging.ERROR)
