"""An objective as passes of the kernel over a part of the corpus, each with one input and one target for a token."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from ..engine.objective import AttributeRows, CharNgrams, ClassRows, Lookup, Objective, Table, TagRows, Target, WordRows
from .tokens import Tokens
from .weights import Weights, as_tensor


class NoiseRows(NamedTuple):
    """The rows from `first` on, with the chance that each is drawn, and the sum of the chances up to each."""

    first: int
    chances: torch.Tensor
    cumulative: torch.Tensor


class NgramRows(NamedTuple):
    """Row r of the weights has the parts `rows[starts[r]:starts[r + 1]]`, besides itself."""

    starts: torch.Tensor
    rows: torch.Tensor


class Pass(NamedTuple):
    inputs: torch.Tensor  # for each token, a row of the weights or -1
    targets: torch.Tensor
    sentences: torch.Tensor
    window: int
    noise: NoiseRows
    tags: torch.Tensor | None = None  # sentences x rows, which join a pooled window
    shifts: bool = False  # whether those are added after pooling
    ngrams: NgramRows | None = None
    words_predict: bool = True  # or else values, of which a tile's tokens may all have the same one
    in_order: bool = False  # whether it trains gensim's documents, which must be read as gensim reads them
    is_counted: bool = True  # a window is one prediction, however many targets it has


class Passes:
    """An objective's arrays on the device. Its first input is its words', if they predict."""

    def __init__(self, objective: Objective, weights: Weights, random: torch.Generator) -> None:
        self.objective, self.weights, self.random = objective, weights, random
        chances = np.ones(objective.n_words) if objective.keep is None else objective.keep / (2**32 - 1)
        self._keep = self._tensor(np.append(chances, 0).astype(np.float32))  # an unknown word is -1
        self._noise = [self._noise_rows(target) for target in objective.targets]
        words = objective.inputs[0]
        self._ngrams = (
            self._ngram_rows(words.table, words.ngrams) if isinstance(words, WordRows) and words.ngrams else None
        )
        if isinstance(words, ClassRows):
            self._pairs = self._tensor(np.append(words.keys(objective.n_words), 2**62))

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return as_tensor(array).to(self.weights.rows.device)

    def _noise_rows(self, target: Target) -> NoiseRows:
        assert target.noise is not None
        weights = self._tensor(target.noise.weights).double()
        if not weights.any():
            weights = torch.ones_like(weights)
        cumulative = weights.cumsum(0)
        first = self.weights.first(target.lookup.table)
        return NoiseRows(first, (weights / cumulative[-1]).float(), cumulative / cumulative[-1])

    def _ngram_rows(self, words: Table, ngrams: CharNgrams) -> NgramRows:
        starts = np.pad(ngrams.start, (self.weights.first(words), 0))
        return NgramRows(self._tensor(starts), self._tensor(ngrams.row) + self.weights.first(ngrams.table))

    def subsampled(self, tokens: Tokens) -> Iterator[tuple[Tokens, int]]:
        """The tokens that are kept, and which of its labels their sentence trains in. Each label has its turn."""
        luck = torch.rand(len(tokens), generator=self.random, dtype=torch.float32, device=tokens.words.device)
        kept = tokens.where(luck < self._keep[tokens.words])
        yield kept, 0
        for slot in range(1, tokens.most_tags if isinstance(self.objective.inputs[0], ClassRows) else 0):
            yield kept.where(kept.tag(slot)[kept.sentences] >= 0), slot

    def over(self, tokens: Tokens, label_slot: int) -> Iterator[Pass]:
        return (
            self._skip_gram(tokens, label_slot)
            if self.objective.pooling == "skip-gram"
            else self._pooled(tokens, label_slot)
        )

    def _skip_gram(self, tokens: Tokens, label_slot: int) -> Iterator[Pass]:
        (target,), (noise,) = self.objective.targets, self._noise
        for lookup in self.objective.inputs:
            for some, slot in self._turns(lookup, tokens, label_slot):
                window = 0 if isinstance(lookup, TagRows) and lookup.per == "text" else self.objective.window
                rows, targets = self._rows(lookup, some, slot), self._rows(target.lookup, some, slot)
                is_word = isinstance(lookup, WordRows | ClassRows)
                ngrams = self._ngrams if is_word else None
                yield Pass(
                    rows,
                    targets,
                    some.sentences,
                    window,
                    noise,
                    ngrams=ngrams,
                    words_predict=is_word or not window,
                    in_order=not window,
                )

    def _pooled(self, tokens: Tokens, label_slot: int) -> Iterator[Pass]:
        words, *documents = self.objective.inputs
        tags, shifts = None, False
        if documents and tokens.most_tags:
            slots = [self._in(documents[0].table, tokens.tag(slot)) for slot in range(tokens.most_tags)]
            tags = torch.stack(slots, 1)
        elif isinstance(words, ClassRows) and words.shifts is not None:
            tags, shifts = self._in(words.shifts, tokens.tag(label_slot))[:, None], True
        for target, noise in zip(self.objective.targets, self._noise, strict=True):
            for some, slot in self._turns(target.lookup, tokens, label_slot):
                is_word = isinstance(target.lookup, WordRows)
                rows, targets = self._rows(words, some, label_slot), self._rows(target.lookup, some, slot)
                yield Pass(
                    rows,
                    targets,
                    some.sentences,
                    self.objective.window,
                    noise,
                    tags,
                    shifts,
                    self._ngrams,
                    is_counted=is_word,
                    in_order=bool(documents),
                )

    @staticmethod
    def _turns(lookup: Lookup, tokens: Tokens, label_slot: int) -> Iterator[tuple[Tokens, int]]:
        """A lookup's tokens, with the place of the tag that it uses. Each of a document's tags has its turn."""
        if not isinstance(lookup, TagRows):
            yield tokens, label_slot
            return
        for slot in range(tokens.most_tags):
            yield tokens.where(tokens.tag(slot)[tokens.sentences] >= 0), slot

    def _rows(self, lookup: Lookup, tokens: Tokens, slot: int) -> torch.Tensor:
        if isinstance(lookup, WordRows):
            return tokens.words + self.weights.first(lookup.table)
        if isinstance(lookup, AttributeRows):
            return self._in(lookup.table, tokens.values[lookup.column])
        tags = tokens.tag(slot)[tokens.sentences]
        if isinstance(lookup, TagRows):
            return self._in(lookup.table, tags)
        assert lookup.general is not None
        wanted = tags.long() * self.objective.n_words + tokens.words
        pairs = torch.searchsorted(self._pairs, wanted, out_int32=True)
        general = tokens.words + self.weights.first(lookup.general)
        return torch.where(self._pairs[pairs] == wanted, pairs + self.weights.first(lookup.table), general)

    def _in(self, table: Table, ids: torch.Tensor) -> torch.Tensor:
        return torch.where((ids >= 0) & (ids < len(table.rows)), ids + self.weights.first(table), -1)
