"""How the library speaks to its user: warnings, progress bars, and the extra that a feature needs."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

logger = logging.getLogger("gensim_classvec")
logger.addHandler(logging.NullHandler())


def warn(message: str) -> None:
    """Warn where it will be seen, and in the log, which is where gensim's users look."""
    logger.warning("%s", message)
    warnings.warn(message, stacklevel=3)


def progress_bar(progress: bool | None, description: str, **options: Any) -> Any:
    """A tqdm bar. With `progress=None` it shows only on a terminal or in a notebook."""
    notebook = "ipykernel" in sys.modules
    if progress is None:
        progress = notebook or (sys.stderr is not None and sys.stderr.isatty())
    if notebook:
        from tqdm.auto import tqdm
    else:
        from tqdm import tqdm
    return tqdm(desc=description, disable=not progress, **options)


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional feature, so that a missing package names its extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"this needs {error.name}, from the '{extra}' extra: pip install \"gensim-classvec[{extra}]\""
        raise ModuleNotFoundError(message, name=error.name) from error
