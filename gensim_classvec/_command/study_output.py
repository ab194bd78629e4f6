"""A study, as `classvec contrast` prints it."""

import math

import click

from .._contrast.results import kind_name
from ..contrast import Axis, Shift, Study
from .console import printable, show_json, show_table


def _plain(value: object) -> object:
    """A result as JSON can hold it: with named fields, no NaN, and keys that are not pairs."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {kind_name(key) if isinstance(key, tuple) else key: _plain(item) for key, item in value.items()}
    return None if isinstance(value, float) and math.isnan(value) else value


def show_study_json(study: Study, shown: list[Shift], axes: list[Axis]) -> None:
    passed = study.top(None)
    show_json(
        {
            "tested": len(study),
            "passed": len(passed),
            "stand_out": sum(shift.stands_out for shift in passed),
            "typical": study.typical,
            "repeats": study.repeats._asdict(),
            "left_out": study.left_out,
            "columns": study.columns,
            "notes": study.notes,
            "method": study.method(),
            "words": list(map(_plain, shown)),
            "axes": list(map(_plain, axes)),
        }
    )


def _interval(low: float, high: float) -> str:
    return f"{low:.2f} to {high:.2f}"


def _show_words(study: Study, shifts: list[Shift]) -> None:
    header = ["word", "change" if study.levels else "distance", "95% interval", "p", "q"]
    rows = []
    for shift in shifts:
        row = [
            shift.word,
            f"{shift.distance:.2f}",
            _interval(shift.low, shift.high),
            f"{shift.p:.2g}",
            f"{shift.q:.2g}",
        ]
        row += [
            f"{label}: {shift.uses[label]} in {shift.groups[label]}" for label in shift.between or study.classes[:2]
        ]
        rows.append(row + [f"{distance:.2f} ({_interval(low, high)})" for distance, low, high in shift.by.values()])
    show_table([*header, "between (uses in groups)", "and", *study.levels], rows)


def _show_axis(axis: Axis) -> None:
    ends = f"from {', '.join(map(str, axis.second))} (low) to {', '.join(map(str, axis.first))} (high)"
    click.echo("\n" + printable(f"{axis.word}, {ends}: p = {axis.p:.2g}"))
    rows = ([kind_name(kind), *score, axis.shared[kind].value] for kind, score in axis.scores.items())
    show_table(["class", "score", "low", "high", "all words"], rows)


def show_study(study: Study, shown: list[Shift], axes: list[Axis]) -> None:
    """The words that stand out, then the others that pass, and then any that were asked for and do not."""
    passed = study.top(None)
    finding = "have a gap between the classes that changes" if study.levels else "differ"
    click.echo(
        f"{len(passed) or 'None'} of {len(study)} words {finding} by more than chance (q <= 0.05), and "
        f"{sum(shift.stands_out for shift in passed) or 'none'} stand out from the typical word, whose distance is "
        f"{study.typical:.2f}."
    )
    parts = {
        "These stand out:": [shift for shift in shown if shift.stands_out],
        "These pass, but do not stand out:": [shift for shift in shown if shift.q <= 0.05 and not shift.stands_out],
        "These do not pass:": [shift for shift in shown if shift.q > 0.05],
    }
    for heading, shifts in parts.items():
        if shifts:
            click.echo(f"\n{heading}")
            _show_words(study, shifts)
    for axis in axes:
        _show_axis(axis)
    if passed:
        click.echo(
            "\nA word that passes has contexts that differ by more than chance. That may be a difference of topic or "
            "style, and not of sense, and it does not show what caused it: read its quotations in the report."
        )
