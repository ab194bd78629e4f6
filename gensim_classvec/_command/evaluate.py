"""`classvec evaluate`."""

from typing import Any

import click

from .console import show_json, show_scores
from .options import ENCODER, FILE, JSON, MODEL, load_classifier, reading


@click.command()
@MODEL
@FILE
@ENCODER
@reading(labels=True)
@JSON
def evaluate(model: str, file: str, encoder: str | None, as_json: bool, **options: Any) -> None:
    """Score a classifier on the labelled rows of FILE.

    \b
    Example:
      classvec evaluate model test.csv --json
    """
    from ..readers import read_labelled

    texts, labels = read_labelled(file, **options)
    if all(label is None for label in labels):
        raise ValueError(f"{file} has no row with a label")
    scores = load_classifier(model, encoder).evaluate(texts, labels)
    return show_json(scores) if as_json else show_scores(scores, "rows")
