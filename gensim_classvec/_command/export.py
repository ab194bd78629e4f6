"""`classvec export`."""

import click

from .console import show_json, show_table
from .options import JSON, MODEL, load_embeddings


@click.command()
@MODEL
@click.option("-o", "--output", required=True, metavar="FOLDER", help="Made if it is missing.")
@click.option(
    "--format", type=click.Choice(["kv", "word2vec", "word2vec-binary", "projector"]), default="kv", show_default=True
)
@JSON
def export(model: str, output: str, format: str, as_json: bool) -> None:
    """Write each class's vectors, and a manifest of the files.

    \b
    Example:
      classvec export model -o vectors --format word2vec
    """
    paths = load_embeddings(model)[0].export(output, format)
    if as_json:
        return show_json({str(label): path for label, path in paths.items()})
    show_table(["class", "file"], paths.items())
