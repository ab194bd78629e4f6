"""What the report says about a study, as plain values."""

import csv
import io
import math
from typing import Any

from .._contrast.examples import Quotation
from .._contrast.results import Shift
from .._contrast.study import Ends, Study
from .._support.values import Label
from .._tables.cells import as_text

OPENED = 200  # words that have their senses and neighbours in the page
SHOWN_CLASSES, EXAMPLES, GROUPS = 12, 3, 3
QUOTED_BYTES = 6_000_000  # that the other words share for their quotations
CONTEXT = 140  # characters on each side of a quoted word, at most


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 4)


def _quotation(use: Quotation, context: int) -> list[str]:
    """What is before the word, the word, what is after it, and its source."""
    text, start, stop = use["text"], use["start"], use["stop"]
    source = f"row {use['row'] + 1}" if use["group"] is None else f"{use['group']!s:.60}, row {use['row'] + 1}"
    return [text[max(start - context, 0) : start], text[start:stop], text[stop : stop + context], source]


def _shown(study: Study, shift: Shift, count: int) -> list[Label]:
    """The two classes that differ most, and those that use the word most, in their own order."""
    by_use = sorted(study.classes, key=lambda label: (label not in (shift.between or ()), -shift.uses[label]))
    return [label for label in study.classes if label in by_use[:count]]


def _brief(study: Study, shift: Shift, context: int) -> dict[str, Any]:
    quoted = study.quotations(shift.word, 1, classes=_shown(study, shift, 2))
    classes = [
        {"at": study.classes.index(label), "quotations": [_quotation(use, context) for use in uses]}
        for label, uses in quoted.items()
    ]
    return {"classes": classes}


def _evidence(study: Study, shift: Shift, axes: list[Ends]) -> dict[str, Any]:
    word, shown = shift.word, _shown(study, shift, SHOWN_CLASSES)
    quotations = study.quotations(word, EXAMPLES if len(shown) < 5 else 2, classes=shown)
    spread = study.spread(word)
    neighbours = study.neighbours(word)
    figure, senses = study.figure(word)
    classes = [
        {
            "at": study.classes.index(label),
            "quotations": [_quotation(use, CONTEXT) for use in quotations[label]],
            "neighbours": [str(other) for other, _ in neighbours[label]],
            "spread": [(f"{group!s:.60}", uses) for group, uses in spread[label][:GROUPS]] if study.grouped else [],
        }
        for label in shown
    ]
    found = {
        "classes": classes,
        "figure": figure,
        "axes": [study.axis(word, first, second).figure() for first, second in axes],
        "senses": [
            {"words": list(map(str, sense.words)), "uses": len(sense.rows), "example": sense.examples[0][: 2 * CONTEXT]}
            for sense in senses
        ],
    }
    if not study.ordered or len(study.classes) < 3:
        return found
    path = study.trajectory(word)
    lines = {name: [_number(getattr(point, name)) for point in path] for name in ("distance", "chance_high")}
    return found | {"trajectory": lines | {"step": path.largest_step and list(map(str, path.largest_step))}}


def table(study: Study, axes: list[Ends]) -> str:
    file, records = io.StringIO(), study.records(axes)
    for row in [*(list(record) for record in records[:1]), *(record.values() for record in records)]:
        csv.writer(file).writerow("" if cell is None or cell != cell else as_text(str(cell)) for cell in row)
    return file.getvalue()


def findings(study: Study, axes: list[Ends]) -> dict[str, Any]:
    """Every word's numbers and quotations, those that pass first, and fuller evidence for the first words."""
    shifts, passed = study.ranked(), study.top(None)
    # Two quotations a word have four sides, and a character outside ASCII takes six bytes in the page.
    wide = 1 if all(str(shift.word).isascii() for shift in shifts[:OPENED]) else 6
    context = min(QUOTED_BYTES // (4 * wide * max(len(shifts), 1)), CONTEXT)
    return {
        "labels": list(map(str, study.classes)),
        "tokens": list(study.tokens.values()),
        "axes": len(axes),
        "has_levels": bool(study.levels),
        "grouped": study.grouped,
        "typical": study.typical,
        "passed": len(passed),
        "standing": sum(shift.stands_out for shift in passed),
        "words": [
            {"word": str(s.word), "p": float(f"{s.p:.3g}"), "q": s.q, "stands_out": s.stands_out}
            | {name: _number(getattr(s, name)) for name in ("distance", "low", "high")}
            | {"uses": list(s.uses.values()), "groups": list(s.groups.values())}
            | {"between": list(map(study.classes.index, s.between or ())), "levels": list(map(str, s.levels or ()))}
            | (_evidence(study, s, axes) if at < OPENED else _brief(study, s, context))
            for at, s in enumerate(shifts)
        ],
        "csv": table(study, axes),
    }
