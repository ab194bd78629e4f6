"""`classvec contrast`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .._support.files import is_html
from .._tables.cells import Bins
from .options import (
    COUNT,
    ENCODER,
    FILE,
    JSON,
    TRUST_PICKLE,
    Command,
    check_output,
    check_pickle,
    comma_separated,
    reading,
)


def _one_bins(value: str) -> Bins:
    if value == "month":
        return value
    try:
        starts = [float(part) for part in value.rstrip(",").split(",")]
    except ValueError:
        raise click.BadParameter("give a width, such as 20; or starts, such as 1900,1945; or month.") from None
    return starts if "," in value else value


def _bins(context: click.Context, option: click.Parameter, value: str | None) -> Bins | None:
    return value and _one_bins(value)


def _within_bins(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> Bins | dict[str, Bins] | None:
    found = {name: _one_bins(bins) for name, _, bins in (value.rpartition("=") for value in values)}
    if len(values) > 1 and ("" in found or len(found) < len(values)):
        raise click.BadParameter("name the column of each, as in year=20.")
    return found.get("", found or None)


def _listed(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    """Values joined by commas, or each given alone, or a file with one a line."""
    if len(values) == 1:
        if option.name == "order" or not os.path.isfile(values[0]):
            return comma_separated(values[0]) or None
        context.meta.setdefault("lists", []).append(values[0])
        values = tuple(Path(values[0]).read_text("utf-8-sig").splitlines())
    return [value.strip() for value in values if value.strip()] or None


def _pairs(mark: str, form: str) -> Callable[..., list[tuple[str, str]]]:
    def parse(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[tuple[str, str]]:
        pairs = [(first.strip(), second) for first, _, second in (value.partition(mark) for value in values)]
        if not all(comma_separated(first) and comma_separated(second) for first, second in pairs):
            raise click.BadParameter(f"write it as {form}.")
        return pairs

    return parse


CONCEPT = '"migrants=immigra*,asylum seekers"'
AXIS = '"crime,illegal:family,opportunity"'


@click.command(cls=Command)
@FILE
@click.option(
    "-o", "--output", metavar="FILE", help="A report (.html) or a table (.csv and others). By default, print."
)
@click.option("--along", metavar="COLUMN", help="A number or a date to test for a trend, in place of --label.")
@click.option(
    "--by", metavar="COLUMN", help="Test whether the gap between the classes differs by this, such as an era."
)
@click.option("--group", metavar="COLUMN", help="Rows that share it, such as an author, are one piece of evidence.")
@click.option("--no-group", is_flag=True, help="Take rows as independent, even with a column such as author.")
@click.option("--within", multiple=True, metavar="COLUMN", help="Compare only where this is equal. It may be repeated.")
@click.option(
    "--control", "controls", multiple=True, metavar="COLUMN", help="A number to hold equal. It may be repeated."
)
@click.option("--order", "--class", multiple=True, callback=_listed, metavar="A,B", help="The classes, in order.")
@click.option(
    "--bins", callback=_bins, metavar="WIDTH", help="For dates or numbers as labels: 20; 1900,1945; or month."
)
@click.option(
    "--within-bins", multiple=True, callback=_within_bins, metavar="[COLUMN=]WIDTH", help="The same for --within."
)
@click.option("--by-bins", callback=_bins, metavar="WIDTH", help="The same for --by.")
@click.option("--day-first/--month-first", default=None, help="How to read 01/02/2020, if no date settles it.")
@click.option("--date-format", metavar="FORMAT", help="How dates are written, such as %d.%m.%Y.")
@click.option("--date-language", metavar="CODE", help="The language of the months' names, such as de.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if the numbers do not settle it.")
@click.option("--words", multiple=True, callback=_listed, metavar="A,B", help="Test only these. Or a file of them.")
@click.option("--concept", multiple=True, callback=_pairs("=", CONCEPT), help=f"Words to test as one: {CONCEPT}.")
@click.option("--axis", multiple=True, callback=_pairs(":", AXIS), help=f"Place words between two lists: {AXIS}.")
@click.option("--uses", metavar="FILE", help="Write a table with a row for each use of the words that are printed.")
@click.option("--exclude", multiple=True, callback=_listed, metavar="A,B", help="Leave these out. Or a file of them.")
@click.option("--lemmas", is_flag=True, help="Take each word as its English lemma. It needs WordNet.")
@click.option("--phrases", is_flag=True, help="Join words that often go together, such as health_care.")
@click.option("--keep-repeats", is_flag=True, help="Count a repeated passage each time, as independent evidence.")
@click.option("--min-count", type=COUNT, help="A word's uses outside its main class. By default 20, or fewer.")
@ENCODER
@click.option(
    "--vectors", type=click.Path(exists=True, dir_okay=False), help="Word vectors. By default they are learned."
)
@click.option("--vector-size", type=COUNT, default=100, show_default=True, help="The learned vectors' dimensions.")
@click.option("--seed", type=click.IntRange(0, 2**30), default=0, show_default=True)
@click.option("-n", "--topn", type=COUNT, default=20, show_default=True, help="How many words are printed.")
@click.option("--title", help="The report's. By default, the file's name.")
@reading(labels=True)
@TRUST_PICKLE
@JSON
def contrast(
    file: str,
    output: str | None,
    uses: str | None,
    topn: int,
    title: str | None,
    label: tuple[str, ...],
    no_group: bool,
    concept: list[tuple[str, str]],
    axis: list[tuple[str, str]],
    as_json: bool,
    **options: Any,
) -> None:
    """Find the words whose meaning differs between FILE's classes, or along a number, by more than chance.

    \b
    Examples:
      classvec contrast speeches.csv --label party --group president --within era -o report.html
      classvec contrast speeches.csv --along ideology --group speaker --control age --words immigration
      classvec contrast speeches.csv --label party --by year --by-bins 20 --words energy --uses uses.csv
      classvec contrast manifestos/ --label file --bins 10 --phrases -o table.csv
    """
    from .._tables.writing import check_format
    from ..contrast import contrast_file, write_study, write_uses
    from .study_output import show_study, show_study_json

    if len(label) > 1:
        raise ValueError("a contrast needs one label a row: give --label once")
    check_pickle(options["vectors"])
    inputs = file, options["vectors"] or "-", *click.get_current_context().meta.get("lists", ())
    if output is not None:
        check_output(output, *inputs)
        if not is_html(output):
            check_format(output)
    if uses is not None:
        check_output(uses, *inputs)
        check_format(uses)
        if output is not None and os.path.realpath(uses) == os.path.realpath(output):
            raise ValueError("--uses and -o name one file: give each its own")
        if len(axis) > 1:
            raise ValueError("--uses scores each use on one axis: give --axis once")
    if no_group and options["group"] is not None:
        raise ValueError("give --group or --no-group, not both")
    if no_group:
        options["group"] = False
    if concept:
        options["words"] = {word: [word] for word in options["words"] or ()} | {
            n: comma_separated(terms) for n, terms in concept
        }
    study = contrast_file(file, label=label[0] if label else None, **options)
    shown = study.top(None, q=1) if options["words"] else study.top(topn)
    poles = [(comma_separated(first), comma_separated(second)) for first, second in axis]
    if output is not None:
        write_study(study, output, title or Path(file).name, poles)
    if uses is not None:
        write_uses(study, [shift.word for shift in shown], uses, poles[0] if poles else None)
    if "-" not in (output, uses):
        show = show_study_json if as_json else show_study
        show(study, shown, [study.axis(shift.word, *ends) for ends in poles for shift in shown])
