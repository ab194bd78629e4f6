"""What the command writes: results for people or for scripts, and one line for a mistake."""

import json
import logging
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd


def printable(value: object) -> str:
    """A word or a label, unable to steer the terminal or break a line."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else repr(c)[1:-1] for c in str(value))


def say(message: object) -> None:
    click.echo(f"classvec: {printable(' '.join(str(message).splitlines()))}", err=True)


class _Said(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_columns_taken() -> None:
    """The readers log each column that they find by its usual name."""
    log = logging.getLogger("gensim_classvec.columns")
    log.handlers, log.propagate = [_Said()], False
    log.setLevel(logging.INFO)


def show_json(value: object) -> None:
    click.echo(json.dumps(value, default=str))


def show_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    lines = [[f"{cell:.3f}" if isinstance(cell, float) else printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def _with_interval(scores: dict[str, Any], name: str, form: str = ".3f") -> str:
    low, high = scores[f"{name}_interval"]
    return f"{scores[name]:{form}} ({low:{form}} to {high:{form}})"


def show_scores(scores: dict[str, Any], rows: str) -> None:
    click.echo(
        f"Accuracy on {scores['rows']} {rows}: {_with_interval(scores, 'accuracy', '.1%')}. Always the commonest "
        f"class: {scores['majority']:.1%}. Macro F1: {_with_interval(scores, 'macro_f1')}\n"
    )
    lines = [
        [row["label"], row["rows"], *(_with_interval(row, name, ".2f") for name in ("precision", "recall", "f1"))]
        for row in scores["classes"]
    ]
    show_table(["class", "rows", "precision", "recall", "F1"], lines)
    if "coverage" in scores:
        click.echo()
        lines = [
            [row["min_probability"], row["coverage"], _with_interval(row, "accuracy")] for row in scores["coverage"]
        ]
        show_table(["--min-probability", "coverage", "accuracy"], lines)


def show_classes(described: "pd.DataFrame") -> None:
    for label, count, words, texts in described.itertuples(index=False):
        click.echo(f"\n{printable(label)}, {count:,} texts: {printable(', '.join(words))}")
        for text in texts:
            click.echo(f"    {printable(textwrap.shorten(text, 110, placeholder=' ...'))}")
