"""The words that keep a word company, and those that set some of its uses apart from the others."""

import numpy as np
from scipy import sparse
from scipy.stats import false_discovery_control

from .._text.tokenizer import is_punctuation
from .regression import Layout, sums
from .tails import tail
from .text import Spans, StudyText

NEAR = 8  # words on each side
FEWEST_GROUPS = 3  # in which a neighbour must be near the word
FALSE_NEIGHBOURS = 0.1  # the false discovery rate among those listed
LEAST_RATIO = 1.5  # of its rate near the word in its class, to that in the others
COMMON = 1e-3  # a word that is this share of the text counts for half as the mark of a sense
FUNCTION_SHARE, MOST_FUNCTION_WORDS = 0.005, 60  # of the vocabulary: its commonest words say nothing of a meaning


class Company:
    def __init__(self, text: StudyText, excluded: np.ndarray) -> None:
        self._text, counts = text, text.by_unit.counts
        self._telling = ~excluded & np.array([not is_punctuation(key) for key in text.keys], bool)
        self._weights = COMMON / (COMMON + counts / counts.sum())
        commonest = np.argsort(-counts * self._telling, kind="stable")
        self._telling[commonest[: min(int(FUNCTION_SHARE * np.count_nonzero(counts)), MOST_FUNCTION_WORDS)]] = False

    def near(self, spans: Spans) -> tuple[np.ndarray, sparse.csr_array]:
        """The words near any of these uses, and uses x those: 1 where one is."""
        text, steps = self._text, np.arange(NEAR)
        places = np.hstack([spans.starts[:, None] - 1 - steps, spans.stops[:, None] + steps])
        use, slot = np.nonzero(
            (places >= text.offsets[spans.rows, None]) & (places < text.offsets[spans.rows + 1, None])
        )
        words = text.units[places[use, slot]]
        kept = (words >= 0) & self._telling[words] & (words != text.units[spans.starts[use]])
        found, columns = np.unique(words[kept], return_inverse=True)
        presence = sparse.csr_array((np.ones(len(columns)), (use[kept], columns)), (len(places), len(found)))
        presence.data[:] = 1
        return found, presence

    def marks(self, spans: Spans, kinds: np.ndarray, count: int) -> list[list[int]]:
        """For each kind of use, the words that are most particular to it."""
        words, presence = self.near(spans)
        own, sizes = _by(kinds) @ presence, np.bincount(kinds)[:, None]
        inside = own.toarray()
        outside = inside.sum(axis=0) - inside
        rates = inside / sizes, (outside + 0.5) / (sizes.sum() - sizes + 1)
        merit = (
            np.sqrt(inside) * np.log(np.maximum(rates[0] / rates[1], 1)) * (inside > 1) if len(sizes) > 1 else inside
        )
        merit = merit * self._weights[words]
        orders = np.argsort(-merit, axis=1, kind="stable")[:, :count]
        return [words[order[row[order] > 0]].tolist() for row, order in zip(merit, orders, strict=True)]

    def by_class(self, spans: Spans, layout: Layout) -> list[list[tuple[int, float]]]:
        """For each of the layout's classes, the words that are near more often there than chance allows.

        A group's uses in a class are one draw. A word's score is its excess in the class, in standard errors.
        """
        words, presence = self.near(spans)
        group, n = layout.group[layout.cell], layout.unit.max() + 1
        spread = np.flatnonzero((_by(group) @ presence > 0).sum(axis=0) >= FEWEST_GROUPS)
        if n < 4 or not len(spread) or not layout.basis.size:
            return [[] for _ in layout.classes]
        weighted = _by(layout.cell, (layout.w / layout.n)[layout.cell]) @ presence[:, spread]
        # Each class against the rest, as far as the design leaves that open.
        own = (layout.label[:, None] == np.arange(len(layout.classes))) * layout.root[:, None]
        columns = layout.basis @ (layout.basis.T @ own) / layout.root[:, None]
        excess = (weighted.T @ columns).T
        # The cumulants of that sum, were the groups' places in the design dealt out afresh.
        mass = np.bincount(layout.unit, layout.w)
        a = sums(layout.unit, columns, layout.w).astype(float) / mass[:, None]
        z, rate = _by(layout.unit) @ weighted, weighted.sum(axis=0) / mass.sum()
        second = (z**2).sum(axis=0) - 2 * rate * (mass @ z) + rate**2 * (mass**2).sum()
        third = (z**3).sum(axis=0) - 3 * rate * (mass @ z**2) + 3 * rate**2 * (mass**2 @ z) - rate**3 * (mass**3).sum()
        variance = np.maximum(np.outer(mass @ a**2 / mass.sum() * n / (n - 1), second), 1e-9)
        p = tail(excess, variance, np.outer(mass @ a**3 / mass.sum() * n * n / (n - 1) / (n - 2), third))
        inside = (_by(layout.label) @ weighted).toarray()
        rates = inside / layout.mass[:, None], (inside.sum(axis=0) - inside) / (mass.sum() - layout.mass[:, None])
        passed = (false_discovery_control(p, axis=None).reshape(p.shape) <= FALSE_NEIGHBOURS) & (
            rates[0] >= LEAST_RATIO * rates[1]
        )
        return [
            sorted(zip(words[spread[own]].tolist(), score[own].tolist(), strict=True), key=lambda pair: -pair[1])
            for own, score in zip(passed & (excess > 0), excess / np.sqrt(variance), strict=True)
        ]


def _by(ids: np.ndarray, weights: np.ndarray | None = None) -> sparse.csr_array:
    """The matrix that adds up the rows with each id."""
    return sparse.csr_array((np.ones(len(ids)) if weights is None else weights, (ids, np.arange(len(ids)))))
