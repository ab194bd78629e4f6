"""`classvec compare`."""

import click

from .console import show_json, show_table
from .options import COUNT, JSON, MODEL, TRUST_PICKLE, Command, load_embeddings


@click.command(cls=Command)
@MODEL
@click.argument("word")
@click.option("-n", "--topn", type=COUNT, default=10, show_default=True, help="How many neighbours.")
@TRUST_PICKLE
@JSON
def compare(model: str, word: str, topn: int, as_json: bool) -> None:
    """Show WORD's nearest neighbours in each class, and how often the class uses each.

    \b
    Example:
      classvec compare model water
    """
    from itertools import zip_longest

    embeddings = load_embeddings(model)[0]
    word = word if word in embeddings.wv.key_to_index else word.lower()
    near = {
        label: [{"word": other, "cosine": cosine, "uses": embeddings.uses(other)[label]} for other, cosine in found]
        for label, found in embeddings.compare(word, topn).items()
    }
    if as_json:
        return show_json({str(label): found for label, found in near.items()})
    columns = (["{cosine:.2f} {word} ({uses})".format(**each) for each in found] for found in near.values())
    header = [f"{label} ({uses} uses)" for label, uses in embeddings.uses(word).items()]
    show_table(header, zip_longest(*columns, fillvalue=""))
