"""What several commands share: their options, and their inputs and outputs."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ..classifier import ClassVecClassifier

Callback = Callable[..., None]
MODEL = click.argument("model", type=click.Path(exists=True, dir_okay=False))
FILE = click.argument("file", type=click.Path(exists=True, allow_dash=True))
JSON = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
ENCODER = click.option("--encoder", metavar="NAME", help="A sentence encoder: its name on the hub, or its folder.")
TABLE = click.option(
    "-o",
    "--output",
    default="-",
    metavar="OUT.csv",
    help="Or .tsv, .json, .jsonl, .parquet. By default, standard output.",
)
ESCAPE_FORMULAS = click.option(
    "--escape-formulas/--no-escape-formulas",
    default=True,
    help="Put an apostrophe before a cell that a spreadsheet would run. Turn it off for programs.",
)
LABELS = click.option(
    "--labels",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    metavar="FILE",
    help="Rows that people labelled, as `suggest` wrote them. It may be given several times.",
)
TRUST_PICKLE = click.option(
    "--trust-pickle",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, value: context.meta.update(trust_pickle=value),
    help="Open a pickled model or vectors. A pickle can run any code, so it must be one that you trust.",
)
COUNT = click.IntRange(min=1)


class Command(click.Command):
    """Click would keep the last of an option's values, and drop the others in silence."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            is_switch = isinstance(option, click.Option) and option.is_flag and not option.secondary_opts
            if given.count(option) > 1 and not option.multiple and not is_switch:
                raise click.UsageError(
                    f"{'/'.join(option.opts[-1:] + option.secondary_opts)} takes one value, and was given more."
                )
        return super().parse_args(ctx, args)


def comma_separated(value: str) -> list[str]:
    return [part.strip() for part in value.split(",") if part.strip()]


def reading(labels: bool) -> Callable[[Callback], Callback]:
    """The options of a command that reads FILE."""
    options = [
        click.option(
            "--text",
            metavar="COLUMN",
            multiple=True,
            help="The column of texts, by name or number. Several are joined.",
        ),
        *[
            click.option(
                "--label",
                metavar="COLUMN",
                multiple=True,
                help="The column of labels, by name or number. Give it several times for a 0/1 column a label.",
            ),
            click.option("--missing", multiple=True, metavar="TEXT", help="A cell that marks a gap, such as NA."),
            click.option("--label-separator", metavar="TEXT", help="Between several labels in one cell."),
            click.option("--exact-labels", is_flag=True, help="Take labels such as pos, Pos and a|b as they are."),
        ]
        * labels,
        click.option(
            "--format",
            help="csv, tsv, xlsx, jsonl, parquet, arrow, stata, fasttext, label-first, lines or folder. "
            "By default the suffix decides.",
        ),
        click.option("--encoding", default="utf-8", show_default=True, help="Such as cp1252, latin-1 or utf-16."),
        click.option("--separator", metavar="CHARACTER", help="Between cells. By default it is found."),
        click.option("--header/--no-header", default=True, help="Whether a row names the columns."),
        click.option("--quotes/--no-quotes", default=None, help="Whether double quotes enclose cells."),
        click.option("--sheet", metavar="NAME", help='A workbook\'s sheet, or "*" to join them all.'),
        click.option("--keep-total", is_flag=True, help='Read a last row that says "Total" like any other.'),
        click.option("--max-gb", type=float, default=2, show_default=True, help="How far a small file may expand."),
    ]

    def decorate(command: Callback) -> Callback:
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
    for path in (Path(path) for path in inputs if path != "-" and os.path.exists(output)):
        if path.samefile(output) or path.resolve() in Path(output).resolve().parents:
            raise ValueError(f"{output} is an input too, and would be lost: name another file with -o")


def check_pickle(path: str | None) -> None:
    """Before a file goes to code that may unpickle it."""
    from .._support.packing import is_pickle

    if path is not None and not click.get_current_context().meta.get("trust_pickle"):
        with open(path, "rb") as file:
            if is_pickle(file):
                raise ValueError(f"{path} is a pickle, which can run any code: pass --trust-pickle if you trust it")


def load_classifier(path: str, encoder: str | None = None) -> "ClassVecClassifier":
    from ..classifier import ClassVecClassifier

    return ClassVecClassifier.load(path, encoder)


def load_embeddings(path: str, by_class: bool = True) -> tuple[Any, dict[str, Any] | None]:
    from ..embeddings import load_with_scores

    check_pickle(path)
    model, scores = load_with_scores(path)
    if by_class and not hasattr(model, "classes"):
        raise ValueError(f"{path} holds a {type(model).__name__}, which has no classes")
    return model, scores
