"""Runs the kernel's workers on threads: an error reaches the caller, and Ctrl-C stops them all."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from ..._support.pool import Pool
from ..kernel.arrays import Text
from ..kernel.train import Jobs, Objective, Worker
from .corpus import Encoded

Order = Literal["forward", "interleaved", "shuffled"]
# Forward jobs are no larger, or threads idle at an epoch's end; the others are small, so that they mix well.
LONGEST_JOB: dict[Order, int] = {"forward": 10_000, "interleaved": 1000, "shuffled": 256}
PLACES = 16  # where an interleaved corpus is read


class Task(NamedTuple):
    """`work` is what each thread does with its worker; `share` is the task's part of the progress shown."""

    objective: Objective
    text: Text
    jobs: Jobs
    work: Callable[[Worker], None]
    share: float


@dataclass
class Totals:
    sentences: int = 0
    tokens: int = 0
    trained: int = 0
    predictions: float = 0
    loss: float = 0

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))


def _work(task: Task, threads: int = 1) -> Totals:
    worker = Worker(task.objective, task.text, task.jobs, threads)
    task.work(worker)
    return Totals(trained=worker.trained, predictions=worker.predictions, loss=worker.loss)


def run(tasks: Iterable[Task], workers: int, tick: Callable[[float], Any] = lambda done: None) -> Totals:
    """Run the tasks in order. The caller's thread prepares the next one while the others train."""
    running: deque[tuple[Task, list[Future[Totals]]]] = deque()
    totals, done = Totals(), 0.0

    def finish_oldest() -> None:
        nonlocal totals, done
        task, futures = running[0]
        while wait(futures, timeout=0.1).not_done:
            tick(done + task.share * task.jobs.taken / task.jobs.count)
        totals = sum((future.result() for future in futures), totals)
        done = done + task.share
        running.popleft()
        tick(done)

    with Pool(workers) as pool:
        try:
            for task in tasks:
                if len(running) == 2:
                    finish_oldest()
                running.append((task, []))  # before any thread starts, so that an interruption finds it
                threads = min(workers, task.jobs.count)
                running[-1][1].extend(pool.submit(_work, task, threads) for _ in range(threads))
            while running:
                finish_oldest()
        finally:
            for task, _ in running:
                task.jobs.stop()
    return totals


def interleaved(count: int, start: int) -> np.ndarray:
    """Jobs from PLACES places in turn. That mixes topics, and each place still reads forwards, as a disk likes."""
    jobs = np.arange(-(-count // PLACES) * PLACES, dtype=np.int64).reshape(PLACES, -1).T.ravel()
    return (jobs[jobs < count] + start) % count


@dataclass
class Epoch:
    """One pass: the learning rate falls from `alpha` to `end_alpha` over the sentences, or else the tokens."""

    number: int
    seed: int
    alpha: float
    end_alpha: float
    sentences: int | None
    tokens: int | None
    job_words: int
    order: Order

    def train(
        self,
        objectives: list[Objective],
        parts: Iterable[Encoded],
        workers: int,
        tick: Callable[[float], Any] = lambda done: None,
        bend: float = 1,
    ) -> Totals:
        """With a `bend` above 1, the rate stays high for longer, and then falls faster."""
        seen = Totals()
        trained = run(self._tasks(objectives, parts, seen, bend), workers, tick)
        return seen + trained

    def rate(self, fraction: float) -> float:
        """The learning rate that far through the pass."""
        return self.alpha + (self.end_alpha - self.alpha) * fraction

    def _fraction(self, seen: Totals) -> float:
        return min(seen.sentences / self.sentences if self.sentences else seen.tokens / (self.tokens or np.inf), 1)

    def _sequence(self, count: int, origin: int) -> np.ndarray | None:
        rng = np.random.default_rng([self.seed, origin])
        if self.order == "shuffled":
            return rng.permutation(count).astype(np.int64)
        return interleaved(count, int(rng.integers(2**62))) if self.order == "interleaved" else None

    def _tasks(
        self, objectives: list[Objective], parts: Iterable[Encoded], seen: Totals, bend: float
    ) -> Iterator[Task]:
        job_words = int(np.clip(self.job_words, 64, LONGEST_JOB[self.order]))
        for part in parts:
            origin, start = seen.tokens, self._fraction(seen)
            seen.sentences += part.sentences
            seen.tokens += len(part.words)
            stop = self._fraction(seen)
            count = -(-len(part.words) // job_words)
            text = part.text()
            work = partial(
                Worker.train,
                seed=self.seed,
                origin=origin,
                alpha=self.alpha,
                end_alpha=self.end_alpha,
                job_words=job_words,
                order=self._sequence(count, origin),
                batch_words=int(np.clip(self.job_words, 64, 2**40)),
                start=start,
                stop=stop,
                bend=bend,
            )
            for objective in objectives:
                yield Task(objective, text, Jobs(count), work, (stop - start) / len(objectives))


RunEpoch = Callable[[Epoch, Callable[[float], None]], Totals]  # the second argument is told the share that is done


def each_sentence(
    objective: Objective, part: Encoded, workers: int, seed: int, alpha: float, min_alpha: float, epochs: int
) -> np.ndarray:
    """Run every sentence apart from the others, and return their losses."""
    losses = np.zeros(part.sentences)
    work = partial(Worker.each_sentence, seed=seed, alpha=alpha, end_alpha=min_alpha, epochs=epochs, losses=losses)
    task = Task(objective, part.text(), Jobs(part.sentences), work, 1)
    if len(part.words) * epochs < 50_000:  # over in milliseconds, so threads would only add to it
        _work(task)
    else:
        run([task], workers)
    return losses
