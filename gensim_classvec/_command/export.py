"""`classvec export`."""

import click

from .console import show_json, show_table
from .options import JSON, MODEL, TRUST_PICKLE, Command, load_embeddings


@click.command(cls=Command)
@MODEL
@click.option("-o", "--output", required=True, metavar="FOLDER", help="Made if it is missing.")
@click.option(
    "--format", type=click.Choice(["kv", "word2vec", "word2vec-binary", "projector"]), default="kv", show_default=True
)
@click.option("--min-count", type=click.IntRange(0), default=0, help="Keep the words that a class uses so often.")
@TRUST_PICKLE
@JSON
def export(model: str, output: str, format: str, min_count: int, as_json: bool) -> None:
    """Write each class's vectors, and a manifest of the files.

    \b
    Example:
      classvec export model -o vectors --format word2vec
    """
    paths = load_embeddings(model)[0].export(output, format, min_count)
    if as_json:
        return show_json({str(label): path for label, path in paths.items()})
    show_table(["class", "file"], paths.items())
