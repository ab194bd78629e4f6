"""Runs the kernel's workers on threads: an error reaches the caller, and Ctrl-C stops them all."""

from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from functools import partial
from typing import NamedTuple

import numpy as np

from ..._support.thread_pool import ThreadPool
from ..engine.backend import Tick, Totals
from ..engine.corpus import Encoded
from ..kernel.arrays import Text
from ..kernel.train import Jobs, Objective, Worker


class Task(NamedTuple):
    """`work` is what each thread does with its worker; `share` is the task's part of the progress shown."""

    objective: Objective
    text: Text
    jobs: Jobs
    work: Callable[[Worker], None]
    share: float


def _work(task: Task) -> Totals:
    worker = Worker(task.objective, task.text, task.jobs)
    task.work(worker)
    return Totals(trained=worker.trained, predictions=worker.predictions, loss=worker.loss)


def run(tasks: Iterable[Task], workers: int, tick: Tick = lambda done: None) -> Totals:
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

    with ThreadPool(workers) as pool:
        try:
            for task in tasks:
                if len(running) == 2:
                    finish_oldest()
                running.append((task, []))  # before any thread starts, so that an interruption finds it
                threads = min(workers, task.jobs.count)
                running[-1][1].extend(pool.submit(_work, task) for _ in range(threads))
            while running:
                finish_oldest()
        finally:
            for task, _ in running:
                task.jobs.stop()
    return totals


def each_sentence(
    objective: Objective, part: Encoded, workers: int, seed: int, alpha: float, min_alpha: float, epochs: int
) -> np.ndarray:
    """Run every sentence apart from the others, and return their losses."""
    losses = np.zeros(part.sentences)
    work = partial(Worker.each_sentence, seed=seed, alpha=alpha, end_alpha=min_alpha, epochs=epochs, losses=losses)
    task = Task(objective, Text(*part), Jobs(part.sentences), work, 1)
    if len(part.words) * epochs < 50_000:  # over in milliseconds, so threads would only add to it
        _work(task)
    else:
        run([task], workers)
    return losses
