"""`classvec contrast`."""

import os
import re
from pathlib import Path
from typing import Any

import click

from .console import show_study
from .options import COUNT, FILE, JSON, check_output, reading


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


@click.command()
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
    from .._tables.writing import check_format
    from ..contrast import contrast_file, write_study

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
