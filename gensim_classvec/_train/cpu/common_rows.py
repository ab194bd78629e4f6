"""Which rows the threads would fight over. Each thread trains its own copy of those: see kernel/copies.pxi."""

from typing import NamedTuple

import numpy as np

from ..engine.backend import Phase
from ..engine.corpus import Encoded
from ..engine.objective import AttributeRows, ClassRows, Lookup, Objective, TagRows, Target, WordRows
from .sharing import token_weight

SAMPLED = 1 << 16  # tokens
MOST_ROWS = 512  # of a table. Copies must stay in a core's own cache
UNSEEN = 64  # uses of a row, by all the threads together, between two of a thread's exchanges
LEAST_USES = 4  # by one thread. With fewer, a copy saves nothing
LEAST_EXCHANGES = 30  # in a run, or the threads would not learn the row together
LEAST_PERIOD = 1024  # tokens, since a thread exchanges only between the pieces of its text
MOST_PERIOD = 1 << 14  # at gensim's defaults. Staler copies cost quality
SETTLED = 512  # uses by all the threads, after which each has taken the row where it should go


class CommonRows(NamedTuple):
    """The commonest first."""

    rows: np.ndarray
    periods: np.ndarray  # a thread's tokens between two exchanges of the row
    dropped: np.ndarray  # the share of a change that is left out, where the other threads have made it too


class RowUses(NamedTuple):
    """Rows, which may repeat, each with the share of the text's tokens that it stands for."""

    rows: np.ndarray
    shares: np.ndarray

    def summed(self) -> "RowUses":
        known = self.rows >= 0
        rows, places = np.unique(self.rows[known], return_inverse=True)
        return RowUses(rows, np.bincount(places, self.shares[known], len(rows)))

    def spread(self, start: np.ndarray, parts: np.ndarray) -> "RowUses":
        """Where row r stands for `parts[start[r]:start[r + 1]]`."""
        rows, shares = self.summed()
        counts = start[rows + 1] - start[rows]
        places = np.arange(counts.sum()) + np.repeat(start[rows] - (counts.cumsum() - counts), counts)
        return RowUses(parts[places], np.repeat(shares, counts))


class Sample:
    """Tokens from all over a text, weighted by their chance to survive subsampling."""

    def __init__(self, objective: Objective, text: Encoded) -> None:
        positions = np.arange(0, len(text.words), len(text.words) // SAMPLED + 1)
        each = 1 / max(len(positions), 1)
        self.text, self.n_words = text, objective.n_words
        self.positions = positions[text.words[positions] >= 0]
        self.words = np.asarray(text.words[self.positions])
        self.shares = np.full(len(self.words), each)
        if objective.keep is not None:
            self.shares *= objective.keep[self.words] / 2**32

    def tags(self) -> np.ndarray:
        """The first of each token's sentence, or -1."""
        text = self.text
        if not len(text.tags):
            return np.full(len(self.words), -1)
        sentences = np.searchsorted(text.offsets, self.positions, side="right") - 1
        first = text.tag_offsets[sentences]
        return np.where(first < text.tag_offsets[sentences + 1], text.tags.take(first, mode="clip"), -1)

    def of_lookup(self, lookup: Lookup) -> dict[str, RowUses]:
        if isinstance(lookup, AttributeRows):
            return {lookup.table.name: RowUses(self.text.values[lookup.column][self.positions], self.shares)}
        if isinstance(lookup, TagRows):
            return {lookup.table.name: RowUses(self.tags(), self.shares)}
        if isinstance(lookup, WordRows):
            words = RowUses(self.words, self.shares)
            if lookup.ngrams is None:
                return {lookup.table.name: words}
            return {lookup.ngrams.table.name: words.spread(lookup.ngrams.start, lookup.ngrams.row)}
        assert lookup.general is not None
        labels, pairs = self.tags().astype(np.int64), lookup.keys(self.n_words)
        rows = np.minimum(np.searchsorted(pairs, labels * self.n_words + self.words), len(pairs) - 1)
        return {
            lookup.table.name: RowUses(np.where(labels >= 0, rows, -1), self.shares),
            lookup.general.name: RowUses(np.where(labels < 0, self.words, -1), self.shares),
        }

    def of_target(self, target: Target) -> dict[str, RowUses]:
        ((name, uses),) = self.of_lookup(target.lookup).items()
        return {name: uses if target.paths is None else uses.spread(target.paths.start, target.paths.node)}


def chosen(uses: RowUses, is_tree: bool, threads: int, run_tokens: float, weight: float = 1) -> CommonRows:
    rows, shares = uses.summed()
    commonest = np.argsort(-shares, kind="stable")[:MOST_ROWS]
    rows, shares = rows[commonest], np.maximum(shares[commonest], 1e-12)
    periods = np.maximum(max(UNSEEN / threads, LEAST_USES) / shares, LEAST_PERIOD)
    is_common = (periods * threads * LEAST_EXCHANGES <= run_tokens) & (
        periods <= max(MOST_PERIOD / weight, LEAST_PERIOD)
    )
    # A word is still far from its place after one thread's turn, so what all the threads learn may move it twice.
    has_settled = is_tree | (shares * periods * threads > SETTLED)
    dropped = np.where(has_settled, 1, 1 - 1 / (threads - 1))
    return CommonRows(
        rows[is_common].astype(np.int32), periods[is_common].astype(np.int64), dropped[is_common].astype(np.float32)
    )


def common_rows(objective: Objective, phase: Phase, text: Encoded, threads: int) -> dict[str, CommonRows]:
    """By the name of their table."""
    classes = objective.inputs[0]
    if threads < 2 or isinstance(classes, ClassRows) and classes.general is None:  # such classes seldom meet
        return {}
    sample, common = Sample(objective, text), {}
    run_tokens, weight = phase.tokens, token_weight(objective, phase)
    for lookup in objective.inputs:
        for name, uses in sample.of_lookup(lookup).items():
            common[name] = chosen(uses, False, threads, run_tokens, weight)
    for target in objective.targets:
        for name, uses in sample.of_target(target).items():
            common[name] = chosen(uses, target.paths is not None, threads, run_tokens, weight)
    return common
