"""`classvec predict`."""

from typing import Any

import click

from .options import (
    COUNT,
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
@ESCAPE_FORMULAS
@click.option("--min-probability", type=click.FloatRange(0, 1), help="Leave a less sure prediction empty.")
@click.option("--top-labels", "--top", type=COUNT, help="Give so many of the likeliest labels.")
@ENCODER
@reading(labels=False)
@click.option("--json", "as_json", is_flag=True, help="Write a JSON list of the rows, in place of CSV.")
def predict(model: str, file: str, output: str, encoder: str | None, **options: Any) -> None:
    """Write FILE's rows with two more columns: `predicted` and its `probability`.

    \b
    Examples:
      classvec predict model new.csv -o out.csv
      echo "the water is rising" | classvec predict model - --format lines
    """
    from ..predictions import predict_file

    check_output(output, model, file)
    predict_file(load_classifier(model, encoder), file, output, **options)
