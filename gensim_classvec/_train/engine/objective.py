"""What a model trains, as plain arrays: which rows predict which. docs/engine.md has the equations."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

Pooling = Literal["skip-gram", "mean", "sum", "concat"]


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of float32. `locks` scale the updates, one for all rows or one a row. Without them it is only read."""

    name: str  # as a user knows it, and unique within a model
    rows: np.ndarray
    locks: np.ndarray | None

    @property
    def size(self) -> int:
        return self.rows.shape[1]


@dataclass(frozen=True, eq=False)
class Noise:
    """Negative samples are drawn in proportion to `weights`. With `starts`, each class draws from its own rows."""

    weights: np.ndarray
    starts: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Paths:
    """Word w goes down a Huffman tree through `node[start[w]:start[w + 1]]`, and turns at each as `code` says."""

    start: np.ndarray
    node: np.ndarray
    code: np.ndarray


@dataclass(frozen=True)
class CharNgrams:
    """Word w has the rows `row[start[w]:start[w + 1]]` of the table, besides its own."""

    table: Table
    start: np.ndarray
    row: np.ndarray


# The four lookups say which rows of a table a token uses.


@dataclass(frozen=True)
class WordRows:
    table: Table
    ngrams: CharNgrams | None = None


@dataclass(frozen=True)
class ClassRows:
    """A row for each word in each class: class c has the sorted words `word[start[c]:start[c + 1]]`.

    A sentence is trained once for each of its labels. One without a label uses the `general` rows. If there are
    none, it sits out, and the classes share nothing: the targets then have a row for each pair too.
    """

    table: Table
    start: np.ndarray
    word: np.ndarray
    general: Table | None = None
    shifts: Table | None = None  # a row for each class, which is added to a pooled window

    def keys(self, n_words: int) -> np.ndarray:
        """For each row, its class times `n_words` plus its word. They rise, so a row can be searched for."""
        return np.repeat(np.arange(len(self.start) - 1), np.diff(self.start)) * n_words + self.word


@dataclass(frozen=True)
class AttributeRows:
    table: Table
    column: int  # of the text's values


@dataclass(frozen=True)
class TagRows:
    """The rows of a sentence's tags. Per token, a tag is an attribute of each word. Per text, it is gensim's."""

    table: Table
    per: Literal["token", "text"] = "text"


Lookup = WordRows | ClassRows | AttributeRows | TagRows


@dataclass(frozen=True)
class Target:
    """Rows that are told from `noise`; or, with `paths`, the nodes of a tree."""

    lookup: WordRows | AttributeRows | TagRows
    noise: Noise | None = None
    paths: Paths | None = None


@dataclass(frozen=True)
class Objective:
    """In skip-gram each input predicts the targets in its window. Otherwise a window's inputs predict its centre's."""

    inputs: tuple[Lookup, ...]
    targets: tuple[Target, ...]
    pooling: Pooling
    n_words: int
    window: int
    shrink: bool  # whether each token's window has a random width
    negative: int
    keep: np.ndarray | None  # each word's chance to survive subsampling, out of 2**32
    null_word: int = 0  # which pads a concatenated window

    def tables(self) -> Iterator[Table]:
        for lookup in (*self.inputs, *(target.lookup for target in self.targets)):
            yield lookup.table
            if isinstance(lookup, WordRows) and lookup.ngrams is not None:
                yield lookup.ngrams.table
            if isinstance(lookup, ClassRows):
                yield from (table for table in (lookup.general, lookup.shifts) if table is not None)

    def with_inputs(self, *more: Lookup) -> "Objective":
        return replace(self, inputs=(*self.inputs, *more))

    def with_targets(self, *more: Target) -> "Objective":
        return replace(self, targets=(*self.targets, *more))

    def with_words(self, words: WordRows | ClassRows | None) -> "Objective":
        """With another first input in place of the words' own rows, or with none."""
        return replace(self, inputs=self.inputs[1:] if words is None else (words, *self.inputs[1:]))
