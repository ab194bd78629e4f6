"""The client's side of a run: where partitions live, an epoch as Dask tasks, and starting again after a loss.

The client's model changes only when a whole epoch has succeeded. An epoch that loses a worker is dropped and run
again, so no partition counts twice or not at all.
"""

import asyncio
import pickle
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from dask.bag import Bag
from dask.delayed import Delayed
from distributed import Client, Future, KilledWorker, wait

from ..._support.notices import warn
from ..cpu.backend import check_finite
from ..engine.backend import Epoch, Phase, Tick, Totals
from ..engine.chunks import Schema
from ..engine.corpus import Index
from ..engine.counting import VocabularyCounter
from . import merge, replica
from .documents import OwnDocuments, Tags
from .replica import Packed, Replica

ATTEMPTS, WAIT_SECONDS, PAUSE_SECONDS = 5, 120, 10
IDENTITY = "local_directory"  # new with each worker process, while its address and "id" may stay the same
FAN_IN = 8  # censuses added up by one task

T = TypeVar("T")


class WorkerLost(RuntimeError):
    pass


@dataclass
class Partition:
    number: int
    source: Delayed  # which can read it again
    read: Future | None
    tokens: int = 0
    tags: Any = None  # at first the tags, and then their rows in the model
    worker: str | None = None
    encoded: Future | None = None
    documents: Future | None = None


class Driver:
    """The back end for Dask. `record` is given each epoch's traffic."""

    def __init__(
        self,
        bag: Bag,
        client: Client,
        schema: Schema,
        cache_dir: str | None,
        rounds: int | None,
        record: Callable[..., None],
    ) -> None:
        self.client, self.rounds, self.record = client, rounds, record
        self._lives: dict[str, str] = {}  # each worker's IDENTITY, as the current attempt began
        self._await_workers()
        sources = bag.map_partitions(replica.read, schema, cache_dir).to_delayed()
        self.partitions = [
            Partition(at, *both) for at, both in enumerate(zip(sources, client.compute(sources), strict=True))
        ]
        self.has_documents = schema.tags == "documents"
        # The epochs since the client's document vectors were current, each with the model's length after it.
        self._uncollected: list[tuple[Epoch, float]] = []

    def _await_workers(self) -> dict[str, dict[str, Any]]:
        """The workers that take tasks. One that is paused for memory is given a while to go on, and then left out."""
        began = time.monotonic()
        while True:
            workers = self.client.scheduler_info(n_workers=-1)["workers"]
            waited = time.monotonic() - began
            running = {address: info for address, info in workers.items() if info["status"] == "running"}
            pausing = any(workers[address]["status"] == "paused" for address in self._lives.keys() & workers.keys())
            if running and (not pausing or waited > PAUSE_SECONDS):
                return running
            if waited > (PAUSE_SECONDS * 3 if workers else WAIT_SECONDS):
                cause = "every worker is paused for lack of memory" if workers else "the cluster has had no worker"
                raise RuntimeError(f"{cause} for {waited:.0f} seconds")
            time.sleep(0.1)

    def _lost(self, needed: Iterable[str]) -> bool:
        now = self._await_workers()
        return any(address not in now or now[address][IDENTITY] != self._lives[address] for address in needed)

    def _wait(self, futures: Sequence[Future], needed: Sequence[str] = ()) -> None:
        """Wait, raising a task's error, or WorkerLost: a task tied to a dead worker would wait for ever."""
        while True:
            with suppress(asyncio.TimeoutError):
                wait(futures, timeout=0.25)
            if self._lost(needed):
                raise WorkerLost
            for future in futures:
                if future.status in ("error", "cancelled"):
                    future.result()
            if all(future.status == "finished" for future in futures):
                return

    def count(self) -> VocabularyCounter:
        reads = [part.read for part in self.partitions]
        sums = self.client.map(replica.counter_of, reads)
        while len(sums) > 1:
            groups = [sums[at : at + FAN_IN] for at in range(0, len(sums), FAN_IN)]
            sums = [self.client.submit(replica.add_counters, *group) for group in groups]
        outlines = self.client.map(replica.outline, reads)
        self._wait([*sums, *outlines])
        for part, (tokens, tags) in zip(self.partitions, self.client.gather(outlines), strict=True):
            part.tokens, part.tags = tokens, tags
        return sums[0].result()

    def start(self, index: Index) -> None:
        """Once the model has its vocabulary."""
        self.index = index
        self.partitions = [part for part in self.partitions if part.tokens]
        for part in self.partitions:
            part.tags = index.tag_rows(part.tags)
        self._shared_tags = np.flatnonzero(np.bincount(np.concatenate([part.tags for part in self.partitions])) > 1)

    def _submit(self, worker: str | None, function: Callable[..., object], *args: object) -> Future:
        return self.client.submit(function, *args, workers=[worker], pure=False)

    def _scatter(self, value: object, worker: str | None) -> Future:
        return self.client.scatter([value], workers=[worker], hash=False)[0]

    def _length(self) -> float:
        documents = Tags.of(self.phase).table.rows
        return sum(float(np.linalg.norm(rows)) for rows in self.phase.weights().values() if rows is not documents)

    def _replay(self) -> list[Epoch]:
        """The epochs to run again for lost documents. Their steps were shorter then, as the other rows were."""
        if not self._uncollected:
            return []
        now = self._length()
        return [
            replace(epoch, alpha=epoch.alpha * then / now, end_alpha=epoch.end_alpha * then / now)
            for epoch, then in self._uncollected
        ]

    def _place(self, workers: dict[str, int], phase: Future, rounds: int) -> None:
        """Encode each partition that has no worker on the least busy one, by choice where it was read."""
        load, index = dict.fromkeys(workers, 0.0), None
        for part in self.partitions:
            if part.worker in workers and all(
                f is None or f.status == "finished" for f in (part.encoded, part.documents)
            ):
                load[part.worker] += part.tokens / workers[part.worker]
            else:
                part.worker = part.encoded = part.documents = None
        for part in sorted((part for part in self.partitions if not part.worker), key=lambda part: -part.tokens):
            readers = self.client.who_has([part.read])[part.read.key] if part.read else ()
            part.worker = worker = min(load, key=lambda worker: (load[worker], worker not in readers))
            load[worker] += part.tokens / workers[worker]
            words, _, values = self.index
            index = index or self._scatter(pickle.dumps((words, values)), worker)
            rows = np.arange(len(part.tags)) if self.has_documents else part.tags
            part.encoded = self._submit(
                worker, replica.encode, part.read or self.client.compute(part.source), index, rows
            )
            part.read = None
            if self.has_documents:
                ours = np.flatnonzero(np.isin(part.tags, self._shared_tags))
                documents = OwnDocuments(
                    Tags.of(self.phase).take(part.tags), ours, self._shared_tags.searchsorted(part.tags[ours])
                )
                part.documents = self._submit(
                    worker,
                    replica.catch_up,
                    phase,
                    part.number,
                    part.encoded,
                    self._scatter(documents, worker),
                    self._replay(),
                    rounds,
                    workers[worker],
                )

    def _prepare(self, workers: dict[str, int]) -> tuple[Future, int]:
        """Send the weights, without the documents that one partition owns, and see that each partition has a worker."""
        tokens = sum(part.tokens for part in self.partitions)
        busy = min(len(workers), len(self.partitions))
        shared = self.phase
        rounds = self.rounds or merge.rounds(tokens, busy, len(self.index.words))
        if self.has_documents:
            shared = Tags.of(shared).take(self._shared_tags).put_in(shared)
        phase = self._scatter(Packed.of(shared), next(iter(workers)))
        self._place(workers, phase, rounds)
        return phase, rounds

    def _merge(self, replicas: dict[str, Future], alpha: float) -> list[Future]:
        """Each shard's update, made by its owner from every replica's changes to it."""
        owners, updates = list(replicas)[: merge.MOST_SHARDS], []
        for shard, owner in enumerate(owners):
            changes = [self._submit(w, Replica.changes, replicas[w], shard, len(owners)) for w in replicas]
            updates.append(self._submit(owner, merge.merged, alpha, *changes))
        return updates

    def _attempt(self, epoch: Epoch, tick: Tick, workers: dict[str, int]) -> Totals:
        phase, rounds = self._prepare(workers)
        held = {worker: parts for worker in workers if (parts := [p for p in self.partitions if p.worker == worker])}
        busy = list(held)
        replicas = {
            worker: self._submit(
                worker,
                Replica,
                phase,
                [part.number for part in parts],
                [part.documents for part in parts],
                rounds,
                workers[worker],
            )
            for worker, parts in held.items()
        }
        previous: list[Future] = []
        for at in range(rounds):
            replicas = {
                worker: self._submit(worker, Replica.train, replicas[worker], [p.encoded for p in parts], epoch, at)
                for worker, parts in held.items()
            }
            updates = self._merge(replicas, epoch.rate((at + 0.5) / rounds))
            replicas = {worker: self._submit(worker, Replica.agree, replicas[worker], *updates) for worker in busy}
            self._wait(previous, busy)  # one round behind, so that workers never wait for the client
            previous = updates
            tick(at / rounds)
        results = [self._submit(worker, Replica.results, replicas[worker], worker == busy[0]) for worker in busy]
        documents = [
            (part, self._submit(worker, Replica.documents_of, replicas[worker], at))
            for worker, parts in held.items()
            for at, part in enumerate(parts)
            if self.has_documents
        ]
        self._wait([*results, *(future for _, future in documents)], busy)
        totals, sent, received, weights = zip(*self.client.gather(results), strict=True)

        tags = Tags.of(self.phase).table.name if self.has_documents else None
        for name, mine in self.phase.weights().items():
            mine[self._shared_tags if name == tags else slice(None)] = weights[0][name]
        check_finite(self.phase, workers=1)
        for part, future in documents:
            part.documents = future
        if self.has_documents:
            self._uncollected.append((epoch, self._length()))
        total = replace(sum(totals, Totals()), sentences=epoch.sentences or 0)
        self.record(
            "distributed_epoch",
            workers=len(busy),
            rounds=rounds,
            words=total.tokens,
            bytes_sent=sum(sent),
            bytes_received=sum(received),
        )
        tick(1)
        return total

    def _surviving(self, action: Callable[[dict[str, int]], T]) -> T:
        for _ in range(ATTEMPTS):
            workers, lives = self._await_workers(), self._lives
            self._lives = {address: info[IDENTITY] for address, info in workers.items()}
            for part in self.partitions:
                if self._lives.get(str(part.worker)) != lives.get(str(part.worker)):
                    part.worker = None
            try:
                return action({address: info["nthreads"] for address, info in workers.items()})
            except (WorkerLost, KilledWorker, CancelledError, OSError, asyncio.TimeoutError) as error:
                if not isinstance(error, WorkerLost | KilledWorker) and not self._lost(workers):
                    raise
                warn("a worker was lost: its partitions move to the others, and its unfinished work is done again")
        raise RuntimeError(f"workers were lost {ATTEMPTS} times in one epoch: see whether they run out of memory")

    def push(self, phase: Phase) -> None:
        self.phase = phase

    def epoch(self, epoch: Epoch, tick: Tick) -> Totals:
        try:
            return self._surviving(lambda workers: self._attempt(epoch, tick, workers))
        except BaseException:
            self._uncollected = []  # so that `pull` does not wait for a cluster that has just failed
            raise

    def pull(self) -> None:
        """Bring the document vectors to the client, which has had the other weights after each epoch."""
        if self._uncollected:
            self._surviving(self._collect)

    def _collect(self, workers: dict[str, int]) -> None:
        self._prepare(workers)
        futures = [part.documents for part in self.partitions if part.documents is not None]
        self._wait(futures, [str(part.worker) for part in self.partitions])
        for part, documents in zip(self.partitions, self.client.gather(futures), strict=True):
            alone = np.delete(np.arange(len(part.tags)), documents.ours)
            Tags.of(self.phase).table.rows[part.tags[alone]] = documents.vectors[alone]
        self._uncollected = []
