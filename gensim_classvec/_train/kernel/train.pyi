from collections.abc import Sequence

import numpy as np

from .arrays import Classes, Paths, Subwords, Table, Text

def supports(form: str) -> bool: ...

class Objective:
    def __init__(
        self,
        *,
        form: str,
        hidden: str,
        words: Table,
        window: int,
        shrink: bool = True,
        keep: np.ndarray | None = None,
        outputs: Table | None = None,
        negative: int = 0,
        nodes: Table | None = None,
        paths: Paths | None = None,
        most_shared: int = 16,
        attributes: Sequence[Table] = (),
        tags: Table | None = None,
        tags_as_attribute: bool = False,
        words_predict: bool = True,
        null_word: int = 0,
        contexts: Table | None = None,
        classes: Classes | None = None,
        want_loss: bool = False,
        subwords: Subwords | None = None,
        tile: int = 0,
        tile_noise: int = 0,
        reused: int = 0,
    ) -> None: ...

class Jobs:
    count: int
    taken: int
    def __init__(self, count: int) -> None: ...
    def stop(self) -> None: ...
    def restart(self) -> None: ...

class Worker:
    trained: int
    predictions: float
    loss: float
    def __init__(self, objective: Objective, text: Text, jobs: Jobs) -> None: ...
    def train(
        self,
        seed: int,
        origin: int,
        alpha: float,
        end_alpha: float,
        job_words: int,
        order: np.ndarray | None = None,
        batch_words: int = 1,
        start: float = 0,
        stop: float = 1,
        bend: float = 1,
    ) -> None: ...
    def each_sentence(self, seed: int, alpha: float, end_alpha: float, epochs: int, losses: np.ndarray) -> None: ...
