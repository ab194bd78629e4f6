"""`classvec evaluate`."""

from typing import Any

import click

from .console import show_json, show_scores
from .options import ENCODER, FILE, JSON, MODEL, Command, load_classifier, reading


@click.command(cls=Command)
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

    classifier = load_classifier(model, encoder)
    texts, labels = read_labelled(file, remembered=classifier.text_columns_, **options)
    if all(label is None for label in labels):
        raise ValueError(f"{file} has no row with a label")
    scores = classifier.evaluate(texts, labels)
    return show_json(scores) if as_json else show_scores(scores, "rows")
