"""`classvec report`."""

from pathlib import Path

import click

from .console import show_json
from .options import JSON, MODEL, TRUST_PICKLE, Command, check_output, load_embeddings


@click.command(cls=Command)
@MODEL
@click.option("-o", "--output", default="report.html", show_default=True, metavar="FILE")
@click.option("--title", help="By default, the model's file name.")
@TRUST_PICKLE
@JSON
def report(model: str, output: str, title: str | None, as_json: bool) -> None:
    """Write one HTML page, which works offline, for exploring the model.

    \b
    Example:
      classvec report model -o report.html
    """
    from .._tables.writing import text_output
    from ..report import render

    check_output(output, model)
    embeddings, scores = load_embeddings(model, by_class=False)
    page = render(embeddings, title or Path(model).name, scores)
    with text_output(output) as stream:
        stream.write(page)
    if output != "-":
        return show_json({"report": output}) if as_json else click.echo(f"Saved {output}.")
