"""Choosing the uses that show a reader how a class uses a word."""

from collections.abc import Hashable
from typing import TypedDict

import numpy as np

from .._support.values import Word
from .._support.vectors import unit
from .analysis import ComparedText
from .text import Spans

MOST_USES = 2000  # among which examples are sought


class Quotation(TypedDict):
    """`Study.quotations` describes it."""

    row: int
    group: Hashable
    before: list[Word]
    after: list[Word]
    text: str
    start: int
    stop: int


def typical(x: np.ndarray, kinds: np.ndarray, groups: np.ndarray, n: int) -> dict[int, list[int]]:
    """For each kind of use, up to n that are near its mean and far from the others', each from another group."""
    if not len(present := np.unique(kinds)):
        return {}
    means = unit(np.array([x[kinds == kind].mean(axis=0) for kind in present]))
    found = {}
    for kind, mean in zip(present.tolist(), means, strict=True):
        others = (means.sum(axis=0) - mean) / max(len(means) - 1, 1)
        uses = np.flatnonzero(kinds == kind)
        uses = uses[np.argsort(-x[uses] @ (mean - others / 2), kind="stable")]
        found[kind] = uses[np.sort(np.unique(groups[uses], return_index=True)[1])[:n]].tolist()
    return found


def quoted(compared: ComparedText, spans: Spans, width: int) -> list[Quotation]:
    """See `Study.quotations`."""
    text, names, found = compared.text, compared.design.group_names, []
    for start, stop, row, group in np.stack([*spans, compared.groups(spans)], axis=1).tolist():
        first, end = text.offsets[row : row + 2].tolist()
        lo = max(start - width, first)
        hi = min(stop + width, end)
        number = int(text.numbers[row])
        words = text.source.words(number, lo - first, hi - first)
        before, word, after = text.pieces(lo, start, stop, hi)
        before = before.lstrip(",.;:!? ")
        found.append(
            Quotation(
                row=number,
                group=names[group] if names else None,
                before=words[: start - lo],
                after=words[stop - lo :],
                text=before + word + after,
                start=len(before),
                stop=len(before + word),
            )
        )
    return found
