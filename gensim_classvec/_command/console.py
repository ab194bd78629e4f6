"""What the command writes: results for people or for scripts, and one line for a mistake."""

import json
import math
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


def _number(value: float) -> float | None:
    return None if math.isnan(value) else value


def show_study_json(study: Any, shown: list[Any], axes: list[tuple[Any, ...]]) -> None:
    passed = study.top(None)
    words = [
        shift._asdict()
        | {name: _number(getattr(shift, name)) for name in ("distance", "low", "high")}
        | {"stands_out": shift.stands_out}
        for shift in shown
    ]
    placed = [
        {"word": word, "first": first, "second": second, "p": axis.p}
        | {"scores": {c: {k: _number(v) for k, v in own._asdict().items()} for c, own in axis.scores.items()}}
        for word, first, second, axis in axes
    ]
    counts = {"tested": len(study), "passed": len(passed), "stand_out": sum(shift.stands_out for shift in passed)}
    about = {"typical": study.typical, "repeats": study.repeats._asdict(), "left_out": study.left_out}
    show_json(counts | about | {"notes": study.notes, "method": study.method(), "words": words, "axes": placed})


def show_study(study: Any, shown: list[Any], axes: list[tuple[Any, ...]]) -> None:
    """The words that stand out, then the others that pass, and then any that were asked for and do not."""
    passed = study.top(None)
    click.echo(
        f"{len(passed) or 'None'} of {len(study)} words differ by more than chance (q <= 0.05), and "
        f"{sum(shift.stands_out for shift in passed) or 'none'} stand out from the typical word, whose distance is "
        f"{study.typical:.2f}."
    )
    kinds: dict[str, list[Any]] = {
        "These stand out:": [],
        "These pass, but do not stand out:": [],
        "These do not pass:": [],
    }
    for s in shown:
        sides = (f"{c}: {s.uses[c]} in {s.groups[c]}" for c in s.between or study.classes[:2])
        row = s.word, f"{s.distance:.2f}", f"{s.low:.2f} to {s.high:.2f}", f"{s.p:.2g}", f"{s.q:.2g}", *sides
        list(kinds.values())[0 if s.stands_out else 1 if s.q <= 0.05 else 2].append(row)
    for heading, rows in kinds.items():
        if rows:
            click.echo(f"\n{heading}")
            show_table(["word", "distance", "95% interval", "p", "q", "between (uses in groups)", "and"], rows)
    for word, first, second, axis in axes:
        ends = f"from {', '.join(second)} (low) to {', '.join(first)} (high)"
        click.echo("\n" + printable(f"{word}, {ends}: p = {axis.p:.2g}"))
        show_table(["class", "score", "low", "high"], ([label, *own] for label, own in axis.scores.items()))
    if passed:
        click.echo(
            "\nA word that passes has contexts that differ by more than chance. That may be a difference of topic or "
            "style, and not of sense, and it does not show what caused it: read its quotations in the report."
        )
