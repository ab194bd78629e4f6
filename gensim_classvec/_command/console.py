"""What the command writes: results for people or for scripts, and one line for a mistake."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import click


def printable(value: Any) -> str:
    """A word or a label, unable to steer the terminal or break a line."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else repr(c)[1:-1] for c in str(value))


def say(message: Any) -> None:
    click.echo(f"classvec: {printable(' '.join(str(message).splitlines()))}", err=True)


def show_json(value: Any) -> None:
    click.echo(json.dumps(value, default=str))


def show_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    lines = [[f"{cell:.3f}" if isinstance(cell, float) else printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def show_scores(scores: dict[str, Any], rows: str) -> None:
    click.echo(
        f"Accuracy on {scores['rows']} {rows}: {scores['accuracy']:.1%} (always the commonest class: "
        f"{scores['majority']:.1%}). Macro F1: {scores['macro_f1']:.3f}\n"
    )
    show_table(["class", "rows", "precision", "recall", "F1"], [list(row.values()) for row in scores["classes"]])
    if "coverage" in scores:
        click.echo()
        show_table(["--min-probability", "coverage", "accuracy"], [list(row.values()) for row in scores["coverage"]])
