"""What runs on a worker: reading and encoding its partitions, and training its copy of the weights."""

import pickle
from collections.abc import Hashable, Iterable
from contextlib import closing
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..cpu.backend import Threads
from ..engine.backend import Epoch, Phase, Totals
from ..engine.chunks import Chunk, KeyColumn, Schema, read_rows
from ..engine.corpus import Encoded, Index, Store
from ..engine.counting import VocabularyCounter
from . import merge
from .documents import OwnDocuments, Tags
from .rows import add_rows


class Read(NamedTuple):
    """A partition after its one pass, in its counter's numbering."""

    counter: VocabularyCounter
    chunk: Chunk


def read(rows: Iterable[object], schema: Schema, folder: str | None) -> list[Read]:
    counter = VocabularyCounter(schema)
    with closing(Store(folder)) as store:
        for chunk in map(counter.add, read_rows(rows, schema)):
            store.append(
                chunk.words.ids,
                chunk.offsets,
                chunk.tags.ids,
                chunk.tag_offsets,
                {name: column.ids for name, column in chunk.values.items()},
            )
        stored = store.encoded(counter.values)
        words, offsets, tags, tag_offsets = map(np.array, stored[:4])
        values = {
            name: KeyColumn(list(tally.index), np.array(ids))
            for (name, tally), ids in zip(counter.values.items(), stored.values, strict=True)
        }
    word_column = KeyColumn(list(counter.words.index), words)
    tag_column = KeyColumn(list(counter.tags.index), tags)
    return [Read(counter, Chunk(word_column, offsets, tag_column, tag_offsets, values))]


def counter_of(partition: list[Read]) -> VocabularyCounter:
    return partition[0].counter


def outline(partition: list[Read]) -> tuple[int, list[Hashable]]:
    """A partition's number of tokens, and its tags."""
    return partition[0].counter.n_tokens, partition[0].chunk.tags.keys


def add_counters(*parts: VocabularyCounter) -> VocabularyCounter:
    total = VocabularyCounter(Schema())
    for part in parts:
        total.merge(part)
    return total


def encode(partition: list[Read], index: bytes, tag_rows: np.ndarray) -> Encoded:
    words, values = pickle.loads(index)
    return Index(words, lambda tags: tag_rows, values).encode(partition[0].chunk)


def _slice(part: Encoded, at: int, count: int) -> Encoded:
    """One of `count` runs of whole sentences, about equal in tokens."""
    lo, hi = np.searchsorted(part.offsets, [len(part.words) * edge // count for edge in (at, at + 1)])
    return part.between(lo, hi)


class Packed(NamedTuple):
    """A pickle with its arrays beside it."""

    head: bytes
    arrays: list[np.ndarray]

    @classmethod
    def of(cls, value: Any) -> "Packed":
        buffers: list[pickle.PickleBuffer] = []
        head = pickle.dumps(value, 5, buffer_callback=buffers.append)
        return cls(head, [np.array(buffer.raw()) for buffer in buffers])

    def unpack(self) -> Any:
        """A private copy, in memory that NumPy allocates: its huge pages make random rows quicker to reach."""
        return pickle.loads(self.head, buffers=[array.copy().data for array in self.arrays])


class Replica:
    """One worker's weights, for one epoch. Each task returns it, so that Dask orders the tasks."""

    def __init__(
        self, phase: Packed, numbers: list[int], documents: list[OwnDocuments | None], rounds: int, threads: int
    ) -> None:
        self.phase: Phase = phase.unpack()
        self.numbers, self.rounds, self.threads = numbers, rounds, threads
        self.documents = Packed.of(documents).unpack()  # the originals serve if the epoch starts again
        self.agreed = {name: weights.copy() for name, weights in self.phase.weights().items()}
        self.totals, self.received = Totals(), 0
        self.sent: list[int] = []  # threads take the shards' changes at the same time

    def train(self, parts: list[Encoded], epoch: Epoch, at: int) -> "Replica":
        """Round `at`: a slice of every partition, so that all of them train at every learning rate."""
        alpha, end_alpha = (epoch.rate(edge / self.rounds) for edge in (at, at + 1))
        for number, part, documents in zip(self.numbers, parts, self.documents, strict=True):
            order = np.random.default_rng([epoch.seed, number]).permutation(self.rounds)
            part = _slice(part, order[at] if epoch.order == "shuffled" else at, self.rounds)
            seed = int(np.random.default_rng([epoch.seed, number, at]).integers(2**63))
            stretch = replace(epoch, seed=seed, alpha=alpha, end_alpha=end_alpha, sentences=part.sentences)
            threads = Threads(list, self.threads)
            threads.push(documents.tags.put_in(self.phase) if documents else self.phase)
            if documents:
                shared = Tags.of(self.phase).table.rows
                documents.vectors[documents.ours] = shared[documents.theirs]
            self.totals += threads.train_on(stretch, [part])
            if documents:
                shared[documents.theirs] = documents.vectors[documents.ours]
        return self

    def changes(self, shard: int, shards: int) -> merge.Changes:
        weights = self.phase.weights()
        changes = {name: merge.Change.between(self.agreed[name], weights[name], shard, shards) for name in weights}
        self.sent.append(merge.size(changes))
        return changes

    def agree(self, *shards: merge.Updates) -> "Replica":
        """Replace this worker's changes by the merge of everyone's."""
        for updates in shards:
            self.received += merge.size(updates)
            for name, weights in self.phase.weights().items():
                rows, total, factors = updates[name]
                add_rows(self.agreed[name], rows, total, factors, twin=weights)
        return self

    def results(self, with_weights: bool) -> tuple[Totals, int, int, dict[str, np.ndarray]]:
        return self.totals, sum(self.sent), self.received, self.agreed if with_weights else {}

    def documents_of(self, at: int) -> OwnDocuments | None:
        return self.documents[at]


def catch_up(
    phase: Packed, number: int, part: Encoded, documents: OwnDocuments, epochs: list[Epoch], rounds: int, threads: int
) -> OwnDocuments | None:
    """Learn again the document vectors that a lost worker held. What the rest of the model learns is dropped."""
    replica = Replica(phase, [number], [documents], rounds, threads)
    for epoch in epochs:
        for at in range(rounds):
            replica.train([part], epoch, at)
            for name, weights in replica.phase.weights().items():
                weights[:] = replica.agreed[name]
    return replica.documents[0]
