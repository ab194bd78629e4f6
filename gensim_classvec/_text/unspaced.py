"""The words of a script without spaces, found from the text itself with no dictionary."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator

# Han and kana, each a unit; and Thai and Lao, whose letters keep the vowels and marks that cannot stand alone.
UNIT = re.compile(
    "([\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f]"
    "|[\u0e40-\u0e44\u0ec0-\u0ec4]?[\u0e01-\u0e2f\u0e46\u0e81-\u0eaf][\u0e30-\u0e3a\u0e47-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd]*)"
)

Characters = tuple[str, ...]  # of one word
LONGEST = 8  # characters, as a word in katakana or Thai may have
LONGEST_HAN = 4
FEWEST_USES = 5
# The normalised pointwise mutual information of a word's two parts, wherever it is cut. Longer runs need more, or two
# words that often go together would become one.
COHESION = {2: 0.3, 3: 0.4}
LONG_COHESION = 0.6


def spaced(text: str) -> str:
    """With a space around each unit. N-grams and phrases then find the words, with no dictionary."""
    return text if text.isascii() else UNIT.sub(r" \1 ", text)


def _runs(row: list[str]) -> Iterator[tuple[bool, Characters]]:
    for is_unspaced, run in itertools.groupby(row, lambda token: bool(UNIT.fullmatch(token))):
        yield is_unspaced, tuple(run)


def _is_han(character: str) -> bool:
    return character >= "\u3400" and not "\uff66" <= character <= "\uff9f"


def _counts(runs: Counter[Characters]) -> dict[Characters, int]:
    """Of every character, and of each longer sequence that is used often enough."""
    found: dict[Characters, int] = {}
    for length in range(1, LONGEST + 1):
        counts = Counter[Characters]()
        for run, times in runs.items():
            for start in range(len(run) - length + 1):
                word = run[start : start + length]
                if length == 1 or word[:-1] in found and word[1:] in found:
                    counts[word] += times
        found |= {word: count for word, count in counts.items() if length == 1 or count >= FEWEST_USES}
        runs = Counter({run: times for run, times in runs.items() if len(run) > length}) if counts else Counter()
    return found


class FoundWords:
    def __init__(self, rows: Callable[[], Iterator[list[str]]]) -> None:
        runs = Counter(run for row in rows() for is_unspaced, run in _runs(row) if is_unspaced)
        counts = _counts(runs)
        total = sum(len(run) * times for run, times in runs.items()) + 1
        costs = {word: -math.log(count / total) for word, count in counts.items()}

        def holds_together(word: Characters) -> bool:
            if len(word) > LONGEST_HAN and any(map(_is_han, word)):
                return False
            weakest = min(costs[word[:cut]] + costs[word[cut:]] for cut in range(1, len(word)))
            return weakest / costs[word] - 1 >= COHESION.get(len(word), LONG_COHESION)

        self._costs = {word: cost for word, cost in costs.items() if len(word) == 1 or holds_together(word)}
        self._longest = max(map(len, self._costs), default=1)

    def _likeliest(self, run: Characters) -> list[Characters]:
        """By Viterbi's method, where each word is as likely as its share of the text."""
        best = [0.0] + [math.inf] * len(run)
        starts = [0] * (len(run) + 1)
        for stop in range(1, len(run) + 1):
            for start in range(max(stop - self._longest, 0), stop):
                if (cost := best[start] + self._costs.get(run[start:stop], math.inf)) < best[stop]:
                    best[stop], starts[stop] = cost, start
        words, stop = [], len(run)
        while stop:
            words.append(run[starts[stop] : stop])
            stop = starts[stop]
        return words[::-1]

    def split(self, row: list[str]) -> Iterator[Characters]:
        """One of the rows that the words were found in. Any other token is a word of its own."""
        for is_unspaced, run in _runs(row):
            yield from self._likeliest(run) if is_unspaced else ((token,) for token in run)
