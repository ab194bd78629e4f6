"""An epoch as jobs for the kernel's threads."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ..._support.thread_pool import ThreadPool
from ..engine.backend import CorpusPass, Epoch, Order, Phase, Stretch, Tick, Totals, diverged
from ..engine.corpus import Encoded
from ..engine.objective import Objective
from ..kernel import train
from ..kernel.arrays import Text
from . import threads
from .binding import bind
from .common_rows import common_rows
from .sharing import has_copies, sharing

# Forward jobs are no larger, or threads idle at an epoch's end; the others are small, so that they mix well.
LONGEST_JOB: dict[Order, int] = {"forward": 10_000, "interleaved": 500, "shuffled": 256}
PLACES = 1024  # where an interleaved corpus is read
DOCUMENT_PLACES = 16  # since a document's vector is better if its tokens come close together
MANY_THREADS = 8  # whose copies of common rows would all follow one topic, if they read a corpus forwards
CHECKED = 1 << 20  # weights at a time, by one thread
ROWS_A_TOKEN = 16  # that a table must have before an epoch is too short to check all of it


def interleaved(count: int, start: int, places: int = PLACES) -> np.ndarray:
    """Jobs from so many places in turn. That mixes topics, and each place still reads forwards, as a disk likes."""
    jobs = np.arange(-(-count // places) * places, dtype=np.int64).reshape(places, -1).T.ravel()
    return (jobs[jobs < count] + start) % count


def _job_order(epoch: Epoch, count: int, origin: int, places: int) -> np.ndarray | None:
    if epoch.order == "forward":
        return None
    rng = np.random.default_rng([epoch.seed, origin])
    if epoch.order == "shuffled":
        return rng.permutation(count).astype(np.int64)
    return interleaved(count, int(rng.integers(2**62)), places)


def check_finite(phase: Phase, workers: int, words: np.ndarray | None = None) -> None:
    """Where only a few `words` were trained, only their rows: no other can have diverged without them."""
    for name, weights in phase.weights().items():
        if words is not None and len(weights) > ROWS_A_TOKEN * len(words):
            weights = weights.take(words, axis=0, mode="clip")
        with ThreadPool(workers) as pool:
            blocks = np.array_split(weights, weights.size // CHECKED + 1)
            if not all(pool.map(lambda block: np.isfinite(block).all(), blocks)):
                raise diverged(name, phase.alpha)


class Threads:
    """The back end for this process. It trains the model's own arrays, so there is nothing to pull."""

    def __init__(self, texts: CorpusPass, workers: int) -> None:
        self.texts, self.workers = texts, workers

    def push(self, phase: Phase) -> None:
        self.phase = phase
        self._objectives: list[train.Objective] = []

    def _bound(self, objective: Objective, text: Encoded) -> train.Objective:
        """The phase's first text shows which rows are common."""
        phase = self.phase
        common = common_rows(objective, phase, text, self.workers) if has_copies(phase) else {}
        return bind(objective, sharing(objective, phase), phase.want_loss, common)

    def epoch(self, epoch: Epoch, tick: Tick) -> Totals:
        totals = self.train_on(epoch, self.texts(), tick)
        check_finite(self.phase, self.workers, self._words if totals.tokens == len(self._words) else None)
        return totals

    def pull(self) -> None:
        pass

    def train_on(self, epoch: Epoch, texts: Iterable[Encoded], tick: Tick = lambda done: None) -> Totals:
        seen = Totals()
        self._words = np.zeros(0, np.int32)  # of the last text
        tasks = (task for stretch in epoch.stretches(texts, seen) for task in self._tasks(epoch, stretch))
        trained = threads.run(tasks, self.workers, tick)
        return seen + trained

    def _tasks(self, epoch: Epoch, stretch: Stretch) -> Iterator[threads.Task]:
        self._words = stretch.text.words
        self._objectives = self._objectives or [self._bound(each, stretch.text) for each in self.phase.objectives]
        has_tags = len(stretch.text.tags) > 0
        if epoch.order == "forward" and self.workers >= MANY_THREADS and has_copies(self.phase) and not has_tags:
            epoch = replace(epoch, order="interleaved")
        job_words = min(epoch.batch_words, LONGEST_JOB[epoch.order])
        count = -(-len(self._words) // job_words)
        work = partial(
            train.Worker.train,
            seed=epoch.seed,
            origin=stretch.origin,
            alpha=epoch.alpha,
            end_alpha=epoch.end_alpha,
            job_words=job_words,
            order=_job_order(epoch, count, stretch.origin, DOCUMENT_PLACES if has_tags else PLACES),
            batch_words=epoch.batch_words,
            start=stretch.start,
            stop=stretch.stop,
            bend=epoch.bend,
        )
        text, share = Text(*stretch.text), (stretch.stop - stretch.start) / len(self._objectives)
        for objective in self._objectives:
            yield threads.Task(objective, text, train.Jobs(count), work, share)
