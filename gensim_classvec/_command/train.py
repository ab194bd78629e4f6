"""`classvec train`."""

import re
import warnings
from typing import Any

import click

from .._tables.matching import DISTINCT
from .console import show_json, show_scores
from .options import COUNT, ENCODER, FILE, JSON, check_output, reading


@click.command()
@FILE
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to save.")
@click.option("--embeddings-only", is_flag=True, help="Train no classifier. This needs no TensorFlow.")
@click.option("--recipe", type=click.Choice(["blend", "fast", "paper"]), default="blend", show_default=True)
@ENCODER
@click.option("--method", type=click.Choice(["joint", "shift", "split"]), default="joint", show_default=True)
@click.option("--vector-size", type=COUNT, default=50, show_default=True, help="The embeddings' dimensions.")
@click.option("--pretrained", type=click.Path(exists=True, dir_okay=False), help="Word vectors to start from.")
@click.option("--balanced", is_flag=True, help="Give small classes as much weight as large ones.")
@click.option("--group", metavar="COLUMN", help="Rows that share it, such as an article, are held out together.")
@click.option("--validation", type=click.Path(exists=True), metavar="FILE", help="Your own rows to hold out and score.")
@click.option("--seed", type=click.IntRange(0, 2**30), default=0, show_default=True)
@reading(labels=True)
@JSON
def train(
    file: str,
    output: str,
    embeddings_only: bool,
    recipe: str,
    encoder: str | None,
    method: str,
    vector_size: int,
    pretrained: str | None,
    balanced: bool,
    group: str | None,
    validation: str | None,
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Fit a classifier and its embeddings to FILE, and print held-out scores.

    \b
    Examples:
      classvec train tweets.csv -o model
      classvec train survey.xlsx --text Answer --label Region --embeddings-only -o model
    """
    from .. import embeddings
    from ..readers import read_grouped, read_labelled

    if output == "-":
        raise ValueError("a model is saved to a file: name one with -o")
    check_output(output, file, validation or "-")
    unused = {
        "recipe": recipe != "blend",
        "encoder": encoder,
        "balanced": balanced,
        "group": group,
        "validation": validation,
    }
    if embeddings_only and (names := [name for name, given in unused.items() if given]):
        raise ValueError(f"--{names[0]} is for a classifier, so --embeddings-only cannot use it")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", f".*{re.escape(DISTINCT)}")  # training says so itself
        texts, labels, groups = read_grouped(file, group, **options)
        own = None if validation is None else read_labelled(validation, **options)
    if not any(labels):
        raise ValueError(f"{file} has no row with a label")
    model: Any
    if embeddings_only:
        model = embeddings.train(
            texts, labels, vector_size=vector_size, pretrained=pretrained, method=method, seed=seed
        )
        embeddings.save(model, output)
        held_out = None
    else:
        from ..classifier import ClassVecClassifier

        classifier = ClassVecClassifier(
            recipe=recipe,
            encoder=encoder,
            method=method,
            vector_size=vector_size,
            pretrained=pretrained,
            random_state=seed,
            class_weight="balanced" if balanced else None,
        ).fit(texts, labels, groups=groups, validation=own)
        classifier.save(output)
        model, held_out = getattr(classifier, "embeddings_", None), classifier.validation_scores()
    words, classes = (0, classifier.classes_.tolist()) if model is None else (len(model.wv), model.classes)
    if as_json:
        return show_json({"model": output, "texts": len(texts), "words": words, "labels": classes, **(held_out or {})})
    click.echo(f"Saved {output}: {len(texts)} texts, {f'{words} words, ' * bool(words)}{len(classes)} classes.")
    if held_out:
        show_scores(held_out, "held-out rows")
