"""`classvec train`."""

import re
import warnings
from typing import Any

import click

from .._tables.matching import DISTINCT
from .console import show_json, show_scores
from .options import COUNT, ENCODER, FILE, JSON, Command, check_output, comma_separated, reading

POLARITY = '"sport=football,league"'
NO_SCORE = (
    "There is no held-out score, since too few rows have a label that you gave. "
    "To measure the model, label some other rows and run `classvec evaluate`."
)
LABEL_OPTIONS = "label", "label_separator", "exact_labels", "missing"


def _polarity(context: Any, option: Any, values: tuple[str, ...]) -> dict[str, list[str]] | None:
    words: dict[str, list[str]] = {}
    for value in values:
        label, equals, listed = value.partition("=")
        if not equals or not label.strip():
            raise click.BadParameter(f'write it as {POLARITY}, or as "other=" for a class that takes the rest.')
        words.setdefault(label.strip(), []).extend(comma_separated(listed))
    return words or None


@click.command(cls=Command)
@FILE
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to save.")
@click.option("--embeddings-only", is_flag=True, help="Train no classifier. This needs no TensorFlow.")
@click.option("--recipe", type=click.Choice(["blend", "fast", "paper"]), default="blend", show_default=True)
@click.option(
    "--polarity",
    multiple=True,
    callback=_polarity,
    metavar="CLASS=WORDS",
    help=f"Words that mark a class, as in {POLARITY}. Give it for each class, and FILE needs no labels.",
)
@click.option("--unlabelled", type=click.Path(exists=True), metavar="FILE", help="More texts. No label is read.")
@ENCODER
@click.option("--method", type=click.Choice(["joint", "shift", "split"]), default="joint", show_default=True)
@click.option("--vector-size", type=COUNT, default=50, show_default=True, help="The embeddings' dimensions.")
@click.option("--pretrained", type=click.Path(exists=True, dir_okay=False), help="Word vectors to start from.")
@click.option("--device", default="cpu", show_default=True, help="Where the embeddings train: cpu, or cuda for a GPU.")
@click.option("--balanced", is_flag=True, help="Give small classes as much weight as large ones.")
@click.option("--group", metavar="COLUMN", help="Rows that share it, such as an article, are held out together.")
@click.option("--no-group", is_flag=True, help="Take rows as independent, even with a column such as author.")
@click.option("--validation", type=click.Path(exists=True), metavar="FILE", help="Your own rows to hold out and score.")
@click.option("--seed", type=click.IntRange(0, 2**30), default=0, show_default=True)
@reading(labels=True)
@JSON
def train(
    file: str,
    output: str,
    embeddings_only: bool,
    recipe: str,
    polarity: dict[str, list[str]] | None,
    unlabelled: str | None,
    encoder: str | None,
    method: str,
    vector_size: int,
    pretrained: str | None,
    device: str,
    balanced: bool,
    group: str | None,
    no_group: bool,
    validation: str | None,
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Fit a classifier and its embeddings to FILE, and print held-out scores.

    \b
    Examples:
      classvec train tweets.csv -o model
      classvec train posts.csv --polarity "sport=football,league" --polarity "business=profit" -o model
      classvec train tickets.csv --text subject --text body -o model
      classvec train survey.xlsx --text Answer --label Region --embeddings-only -o model
    """
    from .. import embeddings
    from .._tables import columns
    from .._tables.labelled import read_rows
    from ..readers import read_columns, read_labelled

    if output == "-":
        raise ValueError("a model is saved to a file: name one with -o")
    check_output(output, file, validation or "-", unlabelled or "-")
    if group and no_group:
        raise ValueError("give --group or --no-group, and not both")
    unused = {
        "recipe": recipe != "blend",
        "polarity": polarity,
        "unlabelled": unlabelled,
        "encoder": encoder,
        "balanced": balanced,
        "group": group,
        "validation": validation,
    }
    if embeddings_only and (names := [name for name, given in unused.items() if given]):
        raise ValueError(f"--{names[0]} is for a classifier, so --embeddings-only cannot use it")
    embeddings.check_options(method=method, vector_size=vector_size, device=device)
    find_author = not (no_group or embeddings_only or validation)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", f".*{re.escape(DISTINCT)}")  # training says so itself
        texts, labels, groups, text_columns = read_rows(
            file, group or find_author, needs_labels=not polarity, **options
        )
        validation_rows = None if validation is None else read_labelled(validation, **options)
    if not polarity and not any(labels):
        raise ValueError(f"{file} has no row with a label: label some, or give a word for each class with --polarity")
    more_texts = []
    if unlabelled is not None:
        file_options = {name: value for name, value in options.items() if name not in LABEL_OPTIONS}
        chosen = [("text", name) for name in columns.each_of(file_options.pop("text"))]
        more_texts = columns.joined_texts(
            [cells.tolist() for cells in read_columns(unlabelled, chosen, **file_options)]
        )
    model: Any
    if embeddings_only:
        model = embeddings.train(
            texts, labels, vector_size=vector_size, pretrained=pretrained, method=method, seed=seed, device=device
        )
        embeddings.save(model, output)
        held_out = None
    else:
        from ..classifier import ClassVecClassifier

        classifier = ClassVecClassifier(
            recipe=recipe,
            polarity=polarity,
            encoder=encoder,
            method=method,
            vector_size=vector_size,
            pretrained=pretrained,
            embedding_options=None if device == "cpu" else {"device": device},
            random_state=seed,
            class_weight="balanced" if balanced else None,
        ).fit(texts, labels, unlabelled=more_texts, groups=groups, validation=validation_rows)
        classifier.text_columns_ = text_columns if options["text"] else []
        classifier.save(output)
        model = getattr(classifier, "embeddings_", None)
        held_out = classifier.validation_scores()
    words, classes = (0, classifier.classes_.tolist()) if model is None else (len(model.wv), model.classes)
    if as_json:
        about = {"model": output, "texts": len(texts) + len(more_texts), "words": words, "labels": classes}
        return show_json(about | (held_out or ({} if embeddings_only else {"accuracy": None, "note": NO_SCORE})))
    vocabulary = f"{words} words, " if words else ""
    click.echo(f"Saved {output}: {len(texts) + len(more_texts)} texts, {vocabulary}{len(classes)} classes.")
    if held_out:
        show_scores(held_out, "held-out rows")
    elif not embeddings_only:
        click.echo(NO_SCORE)
