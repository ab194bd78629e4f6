"""`classvec mislabelled`."""

from typing import Any

import click

from .console import show_json, show_table
from .options import COUNT, FILE, JSON, Command, reading


@click.command(cls=Command)
@FILE
@click.option("-n", "--topn", type=COUNT, default=20, show_default=True, help="How many rows.")
@reading(labels=True)
@JSON
def mislabelled(file: str, topn: int, as_json: bool, **options: Any) -> None:
    """List the rows of FILE that are most likely mislabelled. Rows count from 1, without the empty ones.

    \b
    Example:
      classvec mislabelled tweets.csv
    """
    from ..classifier import likely_mislabelled
    from ..readers import read_labelled

    texts, labels = read_labelled(file, **options)
    doubts = likely_mislabelled(texts, labels, topn)
    found = [doubt | {"row": doubt["row"] + 1, "text": texts[doubt["row"]]} for doubt in doubts]
    if as_json:
        return show_json(found)
    show_table(["row", "label", "probability", "suggested", "text"], (list(doubt.values()) for doubt in found))
