"""What the report says about a study, as plain values."""

import csv
import io
import math
from typing import Any

from .._contrast.study import Shift, Study
from .._tables.spreadsheet import as_text

OPENED = 200  # words that have their examples in the page
SHOWN_CLASSES, EXAMPLES, GROUPS = 6, 4, 6


def _number(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 4)


def _evidence(study: Study, shift: Shift) -> dict[str, Any]:
    """Of many classes, the two that differ most are shown, and those that use the word most."""
    by_use = sorted(study.classes, key=lambda label: (label not in (shift.between or ()), -shift.uses[label]))
    quotations, spread, path = (
        study.quotations(shift.word, EXAMPLES),
        study.spread(shift.word),
        study.trajectory(shift.word),
    )
    classes = [
        {
            "label": str(label),
            "quotations": [
                {"row": own["row"], "group": None if own["group"] is None else str(own["group"])}
                | {side: " ".join(map(str, own[side])) for side in ("before", "after")}
                for own in quotations[label]
            ],
            "uses": shift.uses[label],
            "groups": shift.groups[label],
            "spread": [(str(group), uses) for group, uses in spread[label][:GROUPS]],
        }
        for label in study.classes
        if label in by_use[:SHOWN_CLASSES]
    ]
    trajectory = {
        name: [_number(getattr(point, name)) for point in path] for name in ("distance", "chance", "chance_high")
    }
    return {"classes": classes, "step": path.largest_step and list(map(str, path.largest_step)), **trajectory}


def table(study: Study) -> str:
    file, records = io.StringIO(), study.records()
    for row in [*(list(record) for record in records[:1]), *(record.values() for record in records)]:
        csv.writer(file).writerow("" if cell is None or cell != cell else as_text(str(cell)) for cell in row)
    return file.getvalue()


def findings(study: Study) -> dict[str, Any]:
    """Every word's numbers, those that pass first, and the evidence for the first of those.

    A study of only a few words has the evidence for all.
    """
    passed = study.top(None)
    shifts = passed + sorted((shift for shift in study.values() if shift.q > 0.05), key=lambda shift: shift.p)
    opened = shifts if len(shifts) <= OPENED // 4 else passed[:OPENED]
    return {
        "labels": list(map(str, study.classes)),
        "passed": len(passed),
        "words": [
            {"word": str(s.word), "distance": _number(s.distance), "p": s.p, "q": s.q, "uses": sum(s.uses.values())}
            | {"between": [(str(label), s.uses[label], s.groups[label]) for label in s.between or ()]}
            for s in shifts
        ],
        "evidence": [_evidence(study, shift) for shift in opened],
        "csv": table(study),
    }
