from collections.abc import Callable

class Counts:
    def __init__(
        self, counts: dict[str, int], min_count: int, n_words: int, scorer: Callable[..., float] | None
    ) -> None: ...

def runs_of_letters(text: str, shortest: float, longest: float) -> list[str]: ...
def join_phrases(
    sentence: list[str], scores: dict[str, float] | Counts, threshold: float, delimiter: str, connectors: frozenset[str]
) -> list[str]: ...
