"""How the library speaks to its user: warnings, progress bars, and the extra that a feature needs."""

import itertools
import logging
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from typing import Any

logger = logging.getLogger("gensim_classvec")
logger.addHandler(logging.NullHandler())


def warn(message: str) -> None:
    """Warn at the user's own line, and in the log, which is where gensim's users look."""
    logger.warning("%s", message)
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe()))
    ours = itertools.takewhile(lambda name: name.partition(".")[0] == "gensim_classvec", modules)
    warnings.warn(message, stacklevel=1 + len(list(ours)))


@cache
def _bar_class(notebook: bool) -> Any:
    """tqdm's own lock would fix the host's multiprocessing start method, and its monitor thread would outlive us."""
    base = import_module("tqdm.auto" if notebook else "tqdm").tqdm
    return type("Bar", (base,), {"monitor_interval": 0, "_lock": threading.RLock()})


def progress_bar(progress: bool | None, description: str, **options: Any) -> Any:
    """A tqdm bar. With `progress=None` it shows only on a terminal or in a notebook."""
    notebook = "ipykernel" in sys.modules
    if progress is None:
        with suppress(AttributeError, ValueError):  # the host's stream may be missing, closed, or only a `write`
            progress = notebook or sys.stderr.isatty()
    return _bar_class(notebook)(desc=description, disable=not progress or sys.stderr is None, **options)


@contextmanager
def needs(extra: str, also: str = "") -> Iterator[None]:
    """Wrap the imports of an optional feature, so that a missing package names its extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"this needs {error.name}, from the '{extra}' extra: pip install \"gensim-classvec[{extra}]\"{also}"
        raise ModuleNotFoundError(message, name=error.name) from error
