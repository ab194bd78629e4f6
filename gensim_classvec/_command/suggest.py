"""`classvec suggest`."""

from typing import Any

import click

from .options import (
    ENCODER,
    ESCAPE_FORMULAS,
    FILE,
    MODEL,
    TABLE,
    Command,
    check_output,
    load_classifier,
    reading,
)


@click.command(cls=Command)
@MODEL
@FILE
@TABLE
@click.option(
    "-n",
    "--topn",
    "--top",
    type=click.IntRange(min=0),
    default=20,
    show_default=True,
    help="How many rows to teach from.",
)
@click.option("--check", type=click.IntRange(min=0), default=0, help="How many random rows, to check the model by.")
@ESCAPE_FORMULAS
@ENCODER
@reading(labels=True)
@click.option("--json", "as_json", is_flag=True, help="Write a JSON list of the rows, in place of CSV.")
def suggest(model: str, file: str, output: str, encoder: str | None, **options: Any) -> None:
    """Write the rows of FILE to label next, each marked `teach` or `check`. Rows with a label are passed over.

    \b
    Example:
      classvec suggest model posts.csv --top 50 --check 100 -o round1.csv
    """
    from ..predictions import suggest_file

    check_output(output, model, file)
    suggest_file(load_classifier(model, encoder), file, output, **options)
