"""A pool of threads. The standard library's refuses work once the host program's main thread has ended."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from itertools import chain, islice
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class ThreadPool:
    """Use it in a `with` block, whose end waits for the work that was submitted."""

    def __init__(self, size: int) -> None:
        self.size, self._threads = size, list[threading.Thread]()
        self._queue: SimpleQueue[tuple[Future[Any], Callable[..., object], tuple[object, ...]] | None] = SimpleQueue()

    def submit(self, function: Callable[..., T], *args: object) -> Future[T]:
        future: Future[T] = Future()
        self._queue.put((future, function, args))
        if len(self._threads) < self.size:
            self._threads.append(threading.Thread(target=self._serve, name="classvec", daemon=True))
            self._threads[-1].start()
        return future

    def map(self, function: Callable[..., T], *columns: Iterable[object]) -> Iterator[T]:
        """The results in order. The arguments are taken only one for each thread ahead of them."""
        pending: deque[Future[T]] = deque()
        tasks = zip(*columns, strict=True)
        if len(first := list(islice(tasks, 2))) == 1:  # which is not worth a thread
            yield function(*first.pop())
        for args in chain(first, tasks):
            pending.append(self.submit(function, *args))
            if len(pending) > self.size:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def _serve(self) -> None:
        for future, function, args in iter(self._queue.get, None):
            try:
                future.set_result(function(*args))
            except BaseException as error:
                future.set_exception(error)

    def __enter__(self) -> "ThreadPool":
        return self

    def __exit__(self, *_: object) -> None:
        for _thread in self._threads:
            self._queue.put(None)
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join()
