"""`classvec shifts`."""

import click

from .._support.values import Label
from .._tables.matching import Matcher
from .console import show_json, show_table
from .options import COUNT, JSON, MODEL, TRUST_PICKLE, Command, load_embeddings


def _class_named(classes: list[Label], name: str) -> Label:
    """Labels that were saved as numbers are typed as text."""
    at = Matcher(classes)(name)
    return name if at is None else classes[at]


@click.command(cls=Command)
@MODEL
@click.option("-n", "--topn", type=COUNT, default=20, show_default=True, help="How many words.")
@click.option("--class", "classes", multiple=True, metavar="LABEL", help="Compare only these. Give it twice or more.")
@TRUST_PICKLE
@JSON
def shifts(model: str, topn: int, classes: tuple[str, ...], as_json: bool) -> None:
    """Rank words by how far they differ between classes: quick, and untested. `contrast` tests them.

    \b
    Example:
      classvec shifts model --class storm --class recipe
    """
    embeddings = load_embeddings(model)[0]
    found = embeddings.most_shifted(topn, [_class_named(embeddings.classes, name) for name in classes] or None)
    if as_json:
        return show_json([{"word": word, "score": score} for word, score in found])
    show_table(["word", "score (untested: shuffled labels give a list too; see `classvec contrast`)"], found)
