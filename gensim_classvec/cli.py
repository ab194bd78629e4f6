"""The `classvec` command: a thin layer over the library. Imports wait for their command, so that --help is quick."""

import io
import os
import pickle
import re
import sys
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, Any

import click

from . import __version__
from ._console import say, show_json, show_scores, show_study, show_table
from ._labels import DISTINCT, Matcher

MODEL = click.argument("model", type=click.Path(exists=True, dir_okay=False))
FILE = click.argument("file", type=click.Path(exists=True, allow_dash=True))
JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
ENCODER = click.option("--encoder", metavar="NAME", help="A sentence encoder: its name on the hub, or its folder.")
COUNT = click.IntRange(min=1)


def reading(labels: bool) -> Callable[[Any], Any]:
    """The options of a command that reads FILE."""
    options = [
        click.option("--text", metavar="COLUMN", help="The column of texts, by name or number."),
        *[
            click.option(
                "--label",
                metavar="COLUMN",
                multiple=True,
                help="The column of labels, by name or number. Give it several times for a 0/1 column a label.",
            ),
            click.option("--label-separator", metavar="TEXT", help="Between several labels in one cell."),
        ]
        * labels,
        click.option(
            "--format",
            help="csv, tsv, xlsx, jsonl, parquet, fasttext, label-first, lines or folder. "
            "By default the suffix decides.",
        ),
        click.option("--encoding", default="utf-8", show_default=True, help="Such as cp1252, latin-1 or utf-16."),
        click.option("--separator", metavar="CHARACTER", help="Between cells. By default it is found."),
        click.option("--header/--no-header", default=True, help="Whether a row names the columns."),
        click.option("--quotes/--no-quotes", default=None, help="Whether double quotes enclose cells."),
        click.option("--sheet", metavar="NAME", help="A workbook's sheet. By default the first with a known column."),
        click.option("--max-gb", type=float, default=2, show_default=True, help="How far a small file may expand."),
    ]

    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def check_output(output: str, *inputs: str) -> None:
    """Before the work, not after it."""
    if output == "-":
        return
    folder = Path(output).resolve().parent
    if os.path.isdir(output):
        raise ValueError(f"{output} is a folder: name a file with -o")
    if not folder.is_dir() or not os.access(output if os.path.exists(output) else folder, os.W_OK):
        raise ValueError(f"{output} cannot be written: its folder is missing or read-only")
    if os.path.exists(output) and any(path != "-" and os.path.samefile(output, path) for path in inputs):
        raise ValueError(f"{output} is an input too, and would be lost: name another file with -o")


def writing(output: str) -> AbstractContextManager[IO[str]]:
    from ._reading.writing import text_output

    return text_output(output)


def load_classifier(path: str, encoder: str | None = None) -> Any:
    from .classifier import ClassVecClassifier

    return ClassVecClassifier.load(path, encoder)


def load_embeddings(path: str, by_class: bool = True) -> tuple[Any, dict[str, Any] | None]:
    from .embeddings import load_with_scores

    model, scores = load_with_scores(path)
    if by_class and not hasattr(model, "classes"):
        raise ValueError(f"{path} holds a {type(model).__name__}, which has no classes")
    return model, scores


def class_named(model: Any, name: str) -> Any:
    """Labels that were saved as numbers are typed as text."""
    at = Matcher(model.classes)(name)
    return name if at is None else model.classes[at]


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="classvec")
def cli() -> None:
    """Classify labelled text, and see how each class uses a word.

    \b
    Examples:
      classvec train tweets.csv -o model
      classvec predict model new.csv -o out.csv
      classvec contrast speeches.csv --label party --group speaker -o report.html
      classvec compare model water
      classvec report model -o report.html

    A FILE or an output named - is standard input or output.
    """


@cli.command()
@FILE
@click.option("-o", "--output", required=True, metavar="MODEL", help="The file to save.")
@click.option("--embeddings-only", is_flag=True, help="Train no classifier. This needs no TensorFlow.")
@click.option("--recipe", type=click.Choice(["blend", "fast", "paper"]), default="blend", show_default=True)
@ENCODER
@click.option("--method", type=click.Choice(["joint", "shift", "split"]), default="joint", show_default=True)
@click.option("--vector-size", type=COUNT, default=50, show_default=True, help="The embeddings' dimensions.")
@click.option("--pretrained", type=click.Path(exists=True, dir_okay=False), help="Word vectors to start from.")
@click.option("--balanced", is_flag=True, help="Give small classes as much weight as large ones.")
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
    from . import embeddings
    from .readers import read_labelled

    if output == "-":
        raise ValueError("a model is saved to a file: name one with -o")
    check_output(output, file)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", f".*{re.escape(DISTINCT)}")  # training says so itself
        texts, labels = read_labelled(file, **options)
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
        from .classifier import ClassVecClassifier

        classifier = ClassVecClassifier(
            recipe=recipe,
            encoder=encoder,
            method=method,
            vector_size=vector_size,
            pretrained=pretrained,
            random_state=seed,
            class_weight="balanced" if balanced else None,
        ).fit(texts, labels)
        classifier.save(output)
        model, held_out = getattr(classifier, "embeddings_", None), classifier.validation_scores()
    words, classes = (0, classifier.classes_.tolist()) if model is None else (len(model.wv), model.classes)
    if as_json:
        return show_json({"model": output, "texts": len(texts), "words": words, "labels": classes, **(held_out or {})})
    click.echo(f"Saved {output}: {len(texts)} texts, {f'{words} words, ' * bool(words)}{len(classes)} classes.")
    if held_out:
        show_scores(held_out, "held-out rows")
    elif not embeddings_only:
        say("there were too few rows to hold any out for scoring")


@cli.command()
@MODEL
@FILE
@click.option(
    "-o",
    "--output",
    default="-",
    metavar="OUT.csv",
    help="Or .tsv, .json, .jsonl, .parquet. By default, standard output.",
)
@click.option(
    "--escape-formulas/--no-escape-formulas",
    default=True,
    help="Put an apostrophe before a cell that a spreadsheet would run. Turn it off for programs.",
)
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
    from .predictions import predict_file

    check_output(output, model, file)
    predict_file(load_classifier(model, encoder), file, output, **options)


@cli.command()
@MODEL
@FILE
@ENCODER
@reading(labels=True)
@JSON
def evaluate(model: str, file: str, encoder: str | None, as_json: bool, **options: Any) -> None:
    """Score a classifier on the labelled rows of FILE.

    \b
    Example:
      classvec evaluate model test.csv --json
    """
    from .readers import read_labelled

    texts, labels = read_labelled(file, **options)
    if all(label is None for label in labels):
        raise ValueError(f"{file} has no row with a label")
    scores = load_classifier(model, encoder).evaluate(texts, labels)
    return show_json(scores) if as_json else show_scores(scores, "rows")


@cli.command()
@FILE
@click.option("-n", "--topn", type=COUNT, default=20, show_default=True, help="How many rows.")
@reading(labels=True)
@JSON
def mislabelled(file: str, topn: int, as_json: bool, **options: Any) -> None:
    """List the rows of FILE that are most likely mislabelled. Rows count from 1, without the empty ones.

    \b
    Example:
      classvec mislabelled tweets.csv
    """
    from .classifier import likely_mislabelled
    from .readers import read_labelled

    texts, labels = read_labelled(file, **options)
    found = [
        own | {"row": own["row"] + 1, "text": texts[own["row"]]} for own in likely_mislabelled(texts, labels, topn)
    ]
    if as_json:
        return show_json(found)
    show_table(["row", "label", "probability", "suggested", "text"], (list(own.values()) for own in found))


@cli.command()
@MODEL
@click.argument("word")
@click.option("-n", "--topn", type=COUNT, default=10, show_default=True, help="How many neighbours.")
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


def _bins(context: Any, option: Any, value: str | None) -> Any:
    if value in (None, "month"):
        return value
    if not re.fullmatch(r"-?\d+(,\s*-?\d+)*,?", str(value)):
        raise click.BadParameter("give a number of years, such as 20; or first years, such as 1900,1945; or month.")
    numbers = [int(number) for number in re.findall(r"-?\d+", str(value))]
    return numbers[0] if "," not in str(value) and numbers[0] < 1000 else numbers


def _listed(context: Any, option: Any, values: tuple[str, ...]) -> list[str] | None:
    """Values joined by commas, or each given alone, or a file with one a line."""
    if len(values) == 1:
        is_file = option.name == "words" and os.path.isfile(values[0])
        values = tuple(Path(values[0]).read_text("utf-8-sig").splitlines() if is_file else values[0].split(","))
    return [value.strip() for value in values if value.strip()] or None


@cli.command()
@FILE
@click.option(
    "-o", "--output", metavar="FILE", help="A report (.html) or a table (.csv and others). By default, print."
)
@click.option("--group", metavar="COLUMN", help="Rows that share it, such as an author, are one piece of evidence.")
@click.option("--within", metavar="COLUMN", help="Compare classes only where this is equal, such as a period.")
@click.option("--order", "--class", multiple=True, callback=_listed, metavar="A,B", help="The classes, in order.")
@click.option("--bins", callback=_bins, metavar="YEARS", help="Labels are dates: 20 years each; 1900,1945; or month.")
@click.option("--within-bins", callback=_bins, metavar="YEARS", help="The same for --within.")
@click.option("--phrases", is_flag=True, help="Join words that often go together, such as health_care.")
@click.option("--min-count", type=COUNT, help="A word's uses outside its main class. By default 20, or fewer.")
@click.option("--words", multiple=True, callback=_listed, metavar="A,B", help="Test only these. Or a file of them.")
@click.option("-n", "--topn", type=COUNT, default=20, show_default=True, help="How many words are printed.")
@click.option("--vector-size", type=COUNT, default=100, show_default=True, help="The embeddings' dimensions.")
@click.option("--seed", type=click.IntRange(0, 2**30), default=0, show_default=True)
@click.option("--title", help="The report's. By default, the file's name.")
@reading(labels=True)
@JSON
def contrast(
    file: str, output: str | None, topn: int, title: str | None, label: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Find the words whose meaning differs between FILE's classes by more than chance.

    \b
    Examples:
      classvec contrast speeches.csv --label party --group president --within era -o report.html
      classvec contrast speeches.csv --label year --bins 40 --group speech --phrases -o table.csv
    """
    from ._reading.writing import check_format
    from .contrast import contrast_file, write_study

    if len(label) > 1:
        raise ValueError("a contrast needs one label a row: give --label once")
    if output is not None:
        check_output(output, file)
        if not output.lower().endswith((".html", ".htm")):
            check_format(output)
    study = contrast_file(file, label=label[0] if label else None, **options)
    if output is not None:
        write_study(study, output, title or Path(file).name)
    if output != "-":
        show_study(study, topn, every=options["words"] is not None, as_json=as_json)


@cli.command()
@MODEL
@click.option("-n", "--topn", type=COUNT, default=20, show_default=True, help="How many words.")
@click.option("--class", "classes", multiple=True, metavar="LABEL", help="Compare only these. Give it twice or more.")
@JSON
def shifts(model: str, topn: int, classes: tuple[str, ...], as_json: bool) -> None:
    """Rank words by how far they differ between classes: quick, and untested. `contrast` tests them.

    \b
    Example:
      classvec shifts model --class storm --class recipe
    """
    embeddings = load_embeddings(model)[0]
    found = embeddings.most_shifted(topn, [class_named(embeddings, name) for name in classes] or None)
    if as_json:
        return show_json([{"word": word, "score": score} for word, score in found])
    show_table(["word", "score (untested: shuffled labels give a list too; see `classvec contrast`)"], found)


@cli.command()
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


@cli.command()
@MODEL
@click.option("-o", "--output", default="report.html", show_default=True, metavar="FILE")
@click.option("--title", help="By default, the model's file name.")
@JSON
def report(model: str, output: str, title: str | None, as_json: bool) -> None:
    """Write one HTML page, which works offline, for exploring the model.

    \b
    Example:
      classvec report model -o report.html
    """
    from .report import render

    check_output(output, model)
    embeddings, scores = load_embeddings(model, by_class=False)
    page = render(embeddings, title or Path(model).name, scores)
    with writing(output) as stream:
        stream.write(page)
    if output != "-":
        return show_json({"report": output}) if as_json else click.echo(f"Saved {output}.")


def run(arguments: list[str] | None = None) -> None:
    """Run the command. A user's mistake gets one line; `CLASSVEC_DEBUG=1` shows its traceback."""
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(cli.main(arguments, "classvec", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.ClickException as error:
        say(f"{error.format_message()} See --help.")
        sys.exit(2)
    except click.Abort:
        say("interrupted")
        sys.exit(130)
    except (
        ValueError,
        TypeError,
        LookupError,
        OSError,
        RuntimeError,
        ImportError,
        ArithmeticError,
        MemoryError,
        pickle.UnpicklingError,
    ) as error:
        if os.environ.get("CLASSVEC_DEBUG"):
            raise
        say(error.args[0] if isinstance(error, KeyError) else str(error) or type(error).__name__)
        sys.exit(1)
