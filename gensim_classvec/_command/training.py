"""What `classvec train` reads, and the classifier that its options describe."""

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from .._support.values import Label
from .._tables import columns
from .._tables.cells import Cell, FileLabel
from .._tables.labelled import read_rows
from ..readers import read_columns, read_labelled
from ..rounds import LABEL_OPTIONS, Round, read_round, with_earlier_labels
from .console import say
from .options import load_classifier

if TYPE_CHECKING:
    from ..classifier import ClassVecClassifier


class TrainFlags(NamedTuple):
    """Those that do not say how to read a file."""

    embeddings_only: bool
    recipe: str
    polarity: dict[Label, list[str]] | None
    n_classes: int | None
    earlier: str | None
    labels: tuple[str, ...]
    unlabelled: str | None
    encoder: str | None
    method: str
    vector_size: int
    pretrained: str | None
    device: str
    balanced: bool
    group: str | None
    no_group: bool
    validation: str | None
    seed: int


class Inputs(NamedTuple):
    earlier: "ClassVecClassifier | None"
    rows: Round
    groups: list[str | None] | None
    unlabelled: list[Cell]
    validation: tuple[list[Cell], list[FileLabel]] | None
    text_columns: list[str]
    files: list[dict[str, Any]]  # that held labels, in which a later round can find their texts again


def _unlabelled(path: str, reading: dict[str, Any]) -> list[Cell]:
    options = {name: value for name, value in reading.items() if name not in LABEL_OPTIONS}
    chosen = [("text", name) for name in columns.each_of(reading["text"])]
    return columns.joined_texts([cells.tolist() for cells in read_columns(path, chosen, **options)])


def read_inputs(file: str, own: TrainFlags, reading: dict[str, Any]) -> Inputs:
    earlier = None if own.earlier is None else load_classifier(own.earlier, own.encoder)
    remembered = earlier.text_columns_ if earlier else []
    find_author = not (own.no_group or own.embeddings_only or own.validation or own.n_classes)
    of_file = reading | {"label": None} if own.labels else reading  # --label then names a column of those files
    found = read_rows(file, own.group or find_author, needs_labels=False, remembered=remembered, **of_file)
    if own.n_classes and any(found.labels):
        say(f"--classes finds classes without labels, so those in {file} are not used")
        found = found._replace(labels=[None] * len(found.labels))
    of_any_file = {name: value for name, value in reading.items() if name in LABEL_OPTIONS}
    rows = Round(found.texts, found.labels, found.purposes)
    rows = rows.updated_by(read_round(own.labels, remembered, **of_any_file))

    sources = [(file, of_file)] * any(found.labels) + [(path, of_any_file) for path in own.labels]
    files = [{"path": os.path.abspath(path), "options": how | {"remembered": remembered}} for path, how in sources]
    if earlier is not None:
        rows = with_earlier_labels(earlier, rows)
        files += [source for source in earlier._model.history.files if source not in files]
    if not any(rows.labels) and not (own.polarity or own.n_classes or earlier):
        raise ValueError(
            f"{file} has no label column, or no label in it: name the column with --label, or give a word for each "
            "class with --polarity, or find the classes with --classes 8"
        )
    groups = found.groups and found.groups + [None] * (len(rows.texts) - len(found.texts))
    unlabelled = [] if own.unlabelled is None else _unlabelled(own.unlabelled, reading)
    validation = None if own.validation is None else read_labelled(own.validation, **reading)
    return Inputs(
        earlier, rows, groups, unlabelled, validation, found.text_columns if reading["text"] else remembered, files
    )


def _words_to_keep(earlier: "ClassVecClassifier", rows: Round) -> dict[Label, list[str]] | None:
    """The names of classes that were found are only a first try, so labels that use other names replace them."""
    labels = {label for label in rows.labels if isinstance(label, str)}
    if earlier.n_classes and len(labels) > 1 and labels.isdisjoint(earlier.polarity_):
        say("the labels name other classes than those that were found, so the model learns the labels' classes")
        return None
    return earlier.polarity_ or None


def classifier_for(own: TrainFlags, given: set[str], inputs: Inputs) -> "ClassVecClassifier":
    """Going on from an earlier model, only the options that were `given` change."""
    from ..classifier import ClassVecClassifier

    settings: dict[str, dict[str, Any]] = {
        name: {name: getattr(own, name)}
        for name in ("recipe", "polarity", "n_classes", "encoder", "method", "vector_size", "pretrained")
    }
    settings["seed"] = {"random_state": own.seed}
    settings["balanced"] = {"class_weight": "balanced" if own.balanced else None}
    settings["device"] = {"embedding_options": None if own.device == "cpu" else {"device": own.device}}
    if inputs.earlier is None:
        return ClassVecClassifier(**{name: value for each in settings.values() for name, value in each.items()})

    kept = None if own.n_classes else _words_to_keep(inputs.earlier, inputs.rows)
    changed = {name: value for option in given & settings.keys() for name, value in settings[option].items()}
    polarity = {**(kept or {}), **(own.polarity or {})} or None
    return inputs.earlier.set_params(**{"n_classes": None, "warm_start": True} | changed | {"polarity": polarity})
