"""One self-contained HTML page for a study or a model. It needs the `report` extra."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ._contrast.study import Ends, Study
from ._report.page import model_page, shares_page, study_page
from ._support.files import FilePath, replacing

if TYPE_CHECKING:
    import pandas as pd

    from ._train.model.model import Model
    from .classifier import ClassVecClassifier

__all__ = ["render", "write_report", "write_shares"]


def render(
    model: "Study | Model | ClassVecClassifier",
    title: str = "Word meanings by class",
    scores: dict[str, Any] | None = None,
    axes: Iterable[Ends] = (),
) -> str:
    """The page for the `Study` that `contrast` returns, for any of our models, or for a fitted `ClassVecClassifier`.

    `scores` are as `classvec evaluate --json` prints them; by default, a classifier's own on its held-out rows.
    Each of `axes` is two lists of words, between which a study's words are placed.
    """
    return study_page(model, title, list(axes)) if isinstance(model, Study) else model_page(model, title, scores)


def write_report(
    model: "Study | Model | ClassVecClassifier",
    path: FilePath,
    title: str = "Word meanings by class",
    axes: Iterable[Ends] = (),
) -> None:
    """Write `render`'s page. If this fails, an earlier file stays whole."""
    _write(render(model, title, axes=axes), path)


def write_shares(overall: "pd.DataFrame", grouped: "pd.DataFrame | None", path: FilePath, by: str = "group") -> None:
    """Write a page that draws a classifier's `shares`. `grouped` are those by some column named `by`, or None."""
    _write(shares_page(overall.to_dict("records"), [] if grouped is None else grouped.to_dict("records"), by), path)


def _write(text: str, path: FilePath) -> None:
    with replacing(path) as staged:
        staged.write_text(text, "utf-8", "backslashreplace")
