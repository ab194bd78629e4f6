"""`classvec train`."""

import os
import re
import warnings
from typing import Any

import click

from .._tables.matching import DISTINCT
from .console import show_classes, show_json, show_scores
from .options import (
    COUNT,
    ENCODER,
    FILE,
    JSON,
    LABELS,
    TRUST_PICKLE,
    Command,
    check_output,
    check_pickle,
    comma_separated,
    reading,
)

POLARITY = '"sport=football,league"'
NO_SCORE = (
    "There is no held-out score, since too few rows that were not chosen for being hard have a label. "
    "To measure the model, label the rows that `classvec suggest --check 100` draws."
)
FOR_A_CLASSIFIER = {
    name: name for name in ("recipe", "polarity", "unlabelled", "encoder", "balanced", "group", "validation")
} | {"n_classes": "classes", "earlier": "from"}


def _polarity(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict[str, list[str]] | None:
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
@click.option("--classes", "n_classes", type=click.IntRange(min=2), help="Find so many classes, with no labels.")
@click.option(
    "--from",
    "earlier",
    type=click.Path(exists=True, dir_okay=False),
    metavar="MODEL",
    help="Go on from this model, with its words, its options and all the labels that it had.",
)
@LABELS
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
@TRUST_PICKLE
@JSON
@click.pass_context
def train(context: click.Context, file: str, output: str, as_json: bool, **options: Any) -> None:
    """Fit a classifier and its embeddings to FILE, and print held-out scores.

    \b
    Examples:
      classvec train tweets.csv -o model
      classvec train posts.csv --classes 8 -o model
      classvec train posts.csv --polarity "sport=football,league" --polarity "business=profit" -o model
      classvec train posts.csv --from model --labels round1.csv -o model
      classvec train tickets.csv --text subject --text body -o model
      classvec train survey.xlsx --text Answer --label Region --embeddings-only -o model
    """
    from .. import embeddings
    from .._classify.file import is_archive
    from .training import TrainFlags, classifier_for, read_inputs

    given = {name for name in options if context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT}
    own = TrainFlags(**{name: options.pop(name) for name in TrainFlags._fields})  # the rest say how to read FILE
    if output == "-":
        raise ValueError("a model is saved to a file: name one with -o")
    check_output(output, file, own.validation or "-", own.unlabelled or "-", own.pretrained or "-", *own.labels)
    check_pickle(own.pretrained)
    if os.path.isfile(output) and os.path.getsize(output) and not is_archive(output):
        raise ValueError(f"{output} is not a model, and would be lost: name another file with -o")
    if own.group and own.no_group:
        raise ValueError("give --group or --no-group, and not both")
    if own.embeddings_only and (names := [flag for name, flag in FOR_A_CLASSIFIER.items() if name in given]):
        raise ValueError(f"--{names[0]} is for a classifier, so --embeddings-only cannot use it")
    embeddings.check_options(method=own.method, vector_size=own.vector_size, device=own.device)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", f".*{re.escape(DISTINCT)}")  # training says so itself
        inputs = read_inputs(file, own, options)
    if own.embeddings_only:
        sizes: dict[str, Any] = {"vector_size": own.vector_size, "pretrained": own.pretrained}
        model = embeddings.train(*inputs.rows[:2], method=own.method, seed=own.seed, device=own.device, **sizes)
        embeddings.save(model, output)
        about = {"model": output, "texts": len(inputs.rows.texts), "words": len(model.wv), "labels": model.classes}
        return show_json(about) if as_json else _show_saved(about)

    classifier = classifier_for(own, given, inputs)
    texts, labels, purposes = inputs.rows
    classifier.fit(
        texts,
        labels,
        unlabelled=inputs.unlabelled,
        groups=inputs.groups,
        validation=inputs.validation,
        purposes=purposes,
    )
    classifier.text_columns_ = inputs.text_columns
    classifier._model.history.files = inputs.files
    classifier.save(output)

    words = len(classifier.embeddings_.wv) if hasattr(classifier, "embeddings_") else 0
    count, scores = len(texts) + len(inputs.unlabelled), classifier.validation_scores()
    about = {"model": output, "texts": count, "words": words, "labels": classifier.classes_.tolist()}
    found = classifier.describe(texts + inputs.unlabelled) if classifier.n_classes else None
    if as_json:
        about |= {} if found is None else {"found": found.to_dict("records")}
        return show_json(about | (scores or {"accuracy": None, "note": NO_SCORE}))
    _show_saved(about)
    if found is not None:
        show_classes(found)
        click.echo()
    return show_scores(scores, "held-out rows") if scores else click.echo(NO_SCORE)


def _show_saved(about: dict[str, Any]) -> None:
    vocabulary = f"{about['words']} words, " if about["words"] else ""
    click.echo(f"Saved {about['model']}: {about['texts']} texts, {vocabulary}{len(about['labels'])} classes.")
