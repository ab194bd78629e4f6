"""The words near a word, and those that set some of its uses apart from the others."""

import numpy as np
from scipy import sparse

from .._text.tokenizer import is_punctuation
from .reach import Reach
from .regression import Layout, sums
from .text import Spans, StudyText

NEAR = 8  # words on each side
FEWEST_GROUPS = 2  # in which a neighbour must be near the word
LEAST_SCORE = 1.0  # standard errors. The word's own test guards against chance, so its neighbours only describe it
LEAST_RATIO = 1.5  # of its rate near the word in its class, to that in the others
COMMON = 1e-3  # a word that is this share of the text counts for half as the mark of a sense
FUNCTION_SHARE, MOST_FUNCTION_WORDS = 0.005, 60  # of the vocabulary: its commonest words say nothing of a meaning


class ContextWords:
    def __init__(self, text: StudyText, reach: Reach, excluded: np.ndarray) -> None:
        self._text, self._reach, counts = text, reach, text.by_unit.counts
        self._telling = ~excluded & np.array([not is_punctuation(key) for key in text.keys], bool)
        self._weights = COMMON / (COMMON + counts / counts.sum())
        commonest = np.argsort(-counts * self._telling, kind="stable")
        self._telling[commonest[: min(int(FUNCTION_SHARE * np.count_nonzero(counts)), MOST_FUNCTION_WORDS)]] = False

    def near(self, spans: Spans) -> tuple[np.ndarray, sparse.csr_array]:
        """The words near any of these uses, and uses x those: 1 where one is."""
        text, steps = self._text, np.arange(NEAR)
        places = np.hstack([spans.starts[:, None] - 1 - steps, spans.stops[:, None] + steps])
        first, end = self._reach.edges(spans)
        use, slot = np.nonzero((places >= first[:, None]) & (places < end[:, None]))
        words = text.units[places[use, slot]]
        kept = (words >= 0) & self._telling[words] & (words != text.units[spans.starts[use]])
        found, columns = np.unique(words[kept], return_inverse=True)
        presence = sparse.csr_array((np.ones(len(columns)), (use[kept], columns)), (len(places), len(found)))
        presence.data[:] = 1
        return found, presence

    def marks(self, spans: Spans, kinds: np.ndarray, count: int) -> list[list[int]]:
        """For each kind of use, the words that are most particular to it."""
        words, presence = self.near(spans)
        by_kind = _by(kinds) @ presence
        sizes = np.bincount(kinds)[:, None]
        inside = by_kind.toarray()
        outside = inside.sum(axis=0) - inside
        rates = inside / sizes, (outside + 0.5) / (sizes.sum() - sizes + 1)
        merit = (
            np.sqrt(inside) * np.log(np.maximum(rates[0] / rates[1], 1)) * (inside > 1) if len(sizes) > 1 else inside
        )
        merit = merit * self._weights[words]
        orders = np.argsort(-merit, axis=1, kind="stable")[:, :count]
        return [words[order[row[order] > 0]].tolist() for row, order in zip(merit, orders, strict=True)]

    def by_class(self, spans: Spans, layout: Layout) -> list[list[tuple[int, float]]]:
        """For each of the layout's classes, the words that are near more often there than in the others.

        A group's uses in a class are one draw. A word's score is its excess in the class, in standard errors.
        """
        words, presence = self.near(spans)
        in_groups = (_by(layout.unit[layout.cell]) @ presence > 0).sum(axis=0)
        candidates = np.flatnonzero(in_groups >= FEWEST_GROUPS)
        if not len(candidates) or not layout.basis.size:
            return [[] for _ in layout.classes]
        weighted = _by(layout.cell, (layout.weights / layout.uses)[layout.cell]) @ presence[:, candidates]

        # Each class against the rest, as far as the design leaves that open.
        in_class = (layout.label[:, None] == np.arange(len(layout.classes))) * layout.roots[:, None]
        columns = layout.basis @ (layout.basis.T @ in_class) / layout.roots[:, None]
        excess = (weighted.T @ columns).T
        # The variance of that sum, were the groups' places in the design dealt out afresh.
        mass = np.bincount(layout.unit, layout.weights)
        places = sums(layout.unit, columns, layout.weights).astype(float) / mass[:, None]
        by_unit = _by(layout.unit) @ weighted
        rate = weighted.sum(axis=0) / mass.sum()
        spread = (by_unit**2).sum(axis=0) - 2 * rate * (mass @ by_unit) + rate**2 * (mass @ mass)
        scores = excess / np.sqrt(np.maximum(np.outer(mass @ places**2 / mass.sum(), spread), 1e-9))

        inside = (_by(layout.label) @ weighted).toarray()
        class_mass = np.bincount(layout.label, layout.weights)[:, None]
        outside = inside.sum(axis=0) - inside
        listed = (scores >= LEAST_SCORE) & (inside / class_mass >= LEAST_RATIO * outside / (mass.sum() - class_mass))
        found = []
        for chosen, score in zip(listed, scores, strict=True):
            pairs = zip(words[candidates[chosen]].tolist(), score[chosen].tolist(), strict=True)
            found.append(sorted(pairs, key=lambda pair: -pair[1]))
        return found


def _by(ids: np.ndarray, weights: np.ndarray | None = None) -> sparse.csr_array:
    """The matrix that adds up the rows with each id."""
    return sparse.csr_array((np.ones(len(ids)) if weights is None else weights, (ids, np.arange(len(ids)))))
