"""One word's uses, summed by unit: the distances between its classes, and the test."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from .design import Design
from .uses import shuffles

ALIKE = 0.3  # the correlation assumed between uses in one group, which therefore counts for about three at most
SHARED = 0.02  # added to each product of means: a word such as "the" has a mean near zero, with no direction to compare
DOUBT = 0.5  # over the weight of the uses, is added too: a few uses cannot show a great distance
TRUSTED = 10  # the weight of uses at which a class counts for half, in choosing the pair that differs most


def _sums(ids: np.ndarray, values: np.ndarray, count: int = 0) -> np.ndarray:
    """The sum of the rows with each id."""
    n = len(ids)
    adding = sparse.csc_array((np.ones(n, values.dtype), ids, np.arange(n + 1)), (max(count, ids.max() + 1), n))
    return adding @ values


def _centred(x: np.ndarray, w: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Less the weighted mean of the rows with the same id."""
    if ids.min() == ids.max():
        return x - w @ x / w.sum()
    return x - _sums(ids, x * w[:, None])[ids] / np.bincount(ids, w)[ids, None]


class WordEvidence(NamedTuple):
    """For each unit that uses the word, in order of block: its mean use less what `within` explains."""

    x: np.ndarray
    w: np.ndarray
    uses: np.ndarray
    label: np.ndarray
    block: np.ndarray
    mixed: np.ndarray
    centre: np.ndarray

    @classmethod
    def of(cls, sums: np.ndarray, counts: np.ndarray, design: Design) -> "WordEvidence | None":
        """From the sums and numbers of uses in each cell."""
        if not len(cells := np.flatnonzero(counts)):
            return None
        n, x = counts[cells], sums[cells] / counts[cells, None]
        units, unit = np.unique(design.cell_unit[cells], return_inverse=True)
        uses = np.bincount(unit, n)
        weight = uses / (1 + ALIKE * design.grouped * (uses - 1))
        w = (weight / uses)[unit] * n
        centre, x = w @ x / w.sum(), _centred(x, w, design.cell_stratum[cells])
        if len(units) < len(cells):
            x = _sums(unit, x * w[:, None]) / weight[:, None]
        return cls(
            x, weight, uses, design.unit_label[units], design.unit_block[units], design.unit_mixed[units], centre
        )

    def distances(self, count: int, label: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The classes that use the word, the cosine distances between their mean uses, and their weights.

        A mean's length is taken from products of different units only, or few uses would seem far from everything.
        """
        label, x = self.label if label is None else label, self.x + self.centre
        classes = np.flatnonzero(units := np.bincount(label, minlength=count))
        sums = _sums(label, x * self.w[:, None], count)[classes]
        weight, squares, own, uses = (
            np.bincount(label, values, count)[classes]
            for values in (self.w, self.w**2, self.w**2 * np.einsum("ij,ij->i", x, x), self.uses)
        )
        products = sums @ sums.T
        means = products / np.outer(weight, weight)
        by_unit = (products.diagonal() - own) / np.maximum(weight**2 - squares, 1e-9)
        by_use = (means.diagonal() * uses - (uses > 1)) / np.maximum(uses - 1, 1)  # each has length 1
        shared = SHARED + DOUBT / np.minimum.outer(weight, weight)
        lengths = np.sqrt(np.maximum(np.where(units[classes] > 1, by_unit, by_use), 0) + shared)
        distances = np.clip(1 - (means + shared) / (lengths * lengths.T), 0, 2)
        np.fill_diagonal(distances, 0)
        return classes, distances, weight

    def farthest(self, count: int) -> tuple[float, tuple[int, int] | None]:
        classes, distances, weight = self.distances(count)
        if len(classes) < 2:
            return np.nan, None
        trust = weight / (weight + TRUSTED)
        merit = np.triu(distances * np.minimum.outer(trust, trust) + 1, 1)
        a, b = np.unravel_index(merit.argmax(), merit.shape)
        return float(distances[a, b]), (classes[a], classes[b])

    def shuffled(self, rng: np.random.Generator) -> np.ndarray:
        return self.label[np.lexsort((rng.random(len(self.label)), self.block))]

    def test(self, seed: int, most: int, enough: int) -> tuple[int, int]:
        """As `shuffles`. Labels move only among the units that use the word, so how often it is used plays no part."""
        kept = np.ones(len(self.w), bool)
        while kept.any():  # a class needs two units, and a group that is compared with itself two classes
            block = np.unique(self.block, return_inverse=True)[1] if self.mixed.any() else 0 * self.label
            fit = kept & (np.bincount(self.label, kept)[self.label] > 1)
            fit &= ~self.mixed | (np.bincount(block, kept)[block] > 1)
            if (fit == kept).all():
                break
            kept = fit
        classes, label = np.unique(self.label[kept], return_inverse=True)
        if len(classes) < 2:
            return enough, enough
        x, w, block, mixed = self.x[kept], self.w[kept], block[kept], self.mixed[kept]
        if mixed.any():  # its classes weigh alike, and what they share is its own style
            w[mixed] = (np.bincount(block) / np.maximum(np.bincount(block, 1 / w), 1e-30))[block[mixed]]
            x[mixed] = _centred(x[mixed], w[mixed], block[mixed])
        first = np.searchsorted(self.block[kept], self.block[kept]).astype(np.int64)
        return shuffles(x.astype(np.float32), w, label, first, seed, most, enough)
