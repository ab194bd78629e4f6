"""The text of a study: its rows in an order that their content decides, with repeated passages left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .._support.spool import Spool
from .._support.values import Word
from .._text import repeats
from .._text.phrases import joined
from .._text.runs import row_hashes
from .._text.unspaced import UNIT
from .loops import counts, sort_positions
from .rows import CHUNK, SourceRows

COMMONEST = 5  # repeated passages that are shown
LONGEST_SHOWN = 40  # tokens of each


class Repeats(NamedTuple):
    """The passages that a study left out because it had seen them before.

    Attributes:
        share: Their share of the tokens.
        commonest: The commonest, each with the number of its copies that were left out.
    """

    share: float
    commonest: list[tuple[str, int]]


class Spans(NamedTuple):
    """Some uses: each covers the tokens from its start to its stop, in its row."""

    starts: np.ndarray
    stops: np.ndarray
    rows: np.ndarray

    def take(self, chosen: np.ndarray | slice | list[int]) -> "Spans":
        return Spans(self.starts[chosen], self.stops[chosen], self.rows[chosen])

    def batches(self, size: int) -> list["Spans"]:
        return [self.take(slice(at, at + size)) for at in range(0, len(self.rows), size)]


class Occurrences:
    """Where each id occurs."""

    def __init__(self, ids: np.ndarray, count: int, source: SourceRows) -> None:
        self.counts = counts(ids, count)
        self._starts = np.r_[0, self.counts.cumsum()]
        self._positions = Spool.filled(np.int32 if len(ids) < 2**31 else np.int64, self._starts[-1], source.folder)
        sort_positions(ids, self._starts[:-1].copy(), self._positions)

    def __getitem__(self, id: int) -> np.ndarray:
        return np.asarray(self._positions[self._starts[id] : self._starts[id + 1]], np.int64)


def batches(offsets: np.ndarray) -> Iterator[tuple[int, int]]:
    """Runs of rows that are small enough to handle at once."""
    edges = np.searchsorted(offsets, np.arange(CHUNK, offsets[-1], CHUNK))
    return pairwise(np.unique([0, *edges, len(offsets) - 1]).tolist())


class StudyText:
    """Row r is the user's row `numbers[r]`, and has the tokens from `offsets[r]` to `offsets[r + 1]`.

    `words` has each token's word, or -1 in a repeat. `units` is the same with phrases joined: a phrase is at its first
    token, and its other tokens are -1. Both count in `keys`.
    """

    def __init__(
        self, source: SourceRows, wanted: np.ndarray, ties: np.ndarray, seed: int, keep_repeats: bool, phrases: bool
    ) -> None:
        """Of a repeated passage, a copy in a `wanted` row is kept. `ties` decides among rows with the same words."""
        self.source, self.keys = source, list(source.keys)
        self._arrange(wanted, ties, seed)
        self.repeats = Repeats(0.0, []) if keep_repeats else self._drop_repeats()
        self.units, self.lengths = self.words, np.ones(len(self.keys), np.int64)
        characters = [source.has_strings and isinstance(key, str) and bool(UNIT.fullmatch(key)) for key in self.keys]
        if any(characters) or phrases:
            rows = np.arange(len(source)) if phrases else self._rows_with(np.array(characters))
            self._join(rows, any(characters), phrases)
        self.by_unit = Occurrences(self.units, len(self.keys), source)
        self.index = {key: at for at, key in enumerate(self.keys)}

    @cached_property
    def by_word(self) -> Occurrences:
        return self.by_unit if self.units is self.words else Occurrences(self.words, len(self.keys), self.source)

    def _arrange(self, wanted: np.ndarray, ties: np.ndarray, seed: int) -> None:
        source, hashes = self.source, [np.zeros(0, np.uint64)]
        for lo, hi in batches(source.offsets):
            offsets = source.offsets[lo : hi + 1]
            hashes.append(row_hashes(source.word[source.tokens[offsets[0] : offsets[-1]]], offsets - offsets[0], seed))
        content = np.concatenate(hashes)
        self.numbers = np.lexsort(((ties ^ content) * np.uint64(0x9E3779B97F4A7C15), content, ~wanted))
        lengths = np.diff(source.offsets)[self.numbers]
        self.offsets = np.r_[0, lengths.cumsum()]
        with closing(Spool(np.int32, source.folder)) as words:
            for lo, hi in batches(self.offsets):
                moves = np.repeat(source.offsets[self.numbers[lo:hi]] - self.offsets[lo:hi], lengths[lo:hi])
                words.append(source.word[source.tokens[np.arange(self.offsets[lo], self.offsets[hi]) + moves]])
            self.words = words.array()

    def _drop_repeats(self) -> Repeats:
        sources = repeats.sources(self.words, self.offsets, self.keys, self.source.folder)
        copies = Counter[int]()
        first = dict[int, tuple[int, int]]()
        total = 0
        for lo, hi in batches(self.offsets):
            offsets = self.offsets[lo : hi + 1]
            words = self.words[offsets[0] : offsets[-1]]
            repeated = sources[offsets[0] : offsets[-1]] >= 0
            edges = np.union1d(np.flatnonzero(np.diff(repeated)) + 1, offsets - offsets[0])
            starts, stops = edges[:-1][repeated[edges[:-1]]], edges[1:][repeated[edges[:-1]]]
            marks = row_hashes(words, edges, 0)[repeated[edges[:-1]]].tolist()
            copies.update(marks)
            first |= dict(zip(marks, (np.c_[starts, stops] + offsets[0]).tolist(), strict=True))
            words[repeated], total = -1, total + int(repeated.sum())
        shown = [(*first[mark], count) for mark, count in copies.most_common(COMMONEST)]
        commonest = [(self.passage(lo, min(hi, lo + LONGEST_SHOWN)), count) for lo, hi, count in shown]
        return Repeats(total / max(len(self.words), 1), commonest)

    def _rows_with(self, keys: np.ndarray) -> np.ndarray:
        """Those that have any of the keys that are true."""
        keys = np.append(keys, False)
        places = [at + np.flatnonzero(keys[self.words[at : at + CHUNK]]) for at in range(0, len(self.words), CHUNK)]
        return np.unique(self.spans(np.concatenate(places)).rows)

    def _join(self, chosen: np.ndarray, characters: bool, phrases: bool) -> None:
        """In the `chosen` rows. It is slow, and most large texts have only a few rows with such characters."""
        names = [*map(str, self.keys), "."]  # no phrase reaches across a repeat
        index = {name: at for at, name in enumerate(names[:-1])}
        self.units, lengths = Spool.filled(np.int32, len(self.words), self.source.folder), self.lengths.tolist()
        self.units[:], starts, stops = self.words, self.offsets[chosen].tolist(), self.offsets[chosen + 1].tolist()

        def rows() -> Iterator[list[str]]:
            return ([names[word] for word in self.words[lo:hi].tolist()] for lo, hi in zip(starts, stops, strict=True))

        for at, row in zip(starts, joined(rows, characters, phrases), strict=True):
            words = self.words[at : at + sum(length for _, length in row)]
            units, place = words.tolist(), 0
            for name, length in row:
                if length > 1:
                    if index.setdefault(name, len(self.keys)) == len(self.keys):
                        self.keys.append(name)
                        lengths.append(length)
                    units[place : place + length] = [index[name]] + [-1] * (length - 1)
                place += length
            self.units[at : at + len(units)] = units
        self.lengths = np.array(lengths)

    def rows(self, names: Sequence[Word]) -> Iterator[list[Word]]:
        """Each row's words and phrases, by these names for the keys."""
        units = np.asarray(self.units)
        for lo, hi in pairwise(self.offsets.tolist()):
            yield [names[unit] for unit in units[lo:hi].tolist() if unit >= 0]

    def spans(self, starts: np.ndarray, lengths: np.ndarray | int = 1) -> Spans:
        return Spans(starts, starts + lengths, np.searchsorted(self.offsets, starts, side="right") - 1)

    def sizes(self) -> np.ndarray:
        """How many tokens of each row are not repeats."""
        sizes = [np.zeros(0, np.int64)]
        for lo, hi in batches(self.offsets):
            offsets = self.offsets[lo : hi + 1]
            sizes.append(np.diff(np.r_[0, np.cumsum(self.words[offsets[0] : offsets[-1]] >= 0)][offsets - offsets[0]]))
        return np.concatenate(sizes)

    def passage(self, start: int, stop: int) -> str:
        """Some tokens of one row, exactly as they were written."""
        return "".join(self.pieces(start, stop))

    def pieces(self, *edges: int) -> list[str]:
        """`passage` from the first edge to the last. With four edges, the middle two mark a word in it."""
        row = int(np.searchsorted(self.offsets, edges[0], side="right")) - 1
        text, places = self.source.text(int(self.numbers[row]))
        tokens = [edge - int(self.offsets[row]) for edge in edges]
        half = len(edges) // 2
        cuts = [places[at][0] for at in tokens[:half]] + [places[at - 1][1] for at in tokens[half:]]
        return [text[lo:hi] for lo, hi in pairwise(cuts)]
