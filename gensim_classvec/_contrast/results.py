"""The values that a study returns."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple


class _Seven(NamedTuple):
    word: Any
    distance: float
    p: float
    q: float
    between: tuple[Any, Any] | None
    uses: dict[Any, int]
    groups: dict[Any, int]


class Shift(_Seven):
    """How one word differs between the classes. It unpacks into the first seven of these.

    Attributes:
        word: The word, phrase or concept, as it was asked for.
        distance: The cosine distance between its mean uses in the classes `between`, less the drift that all words
            share. NaN if no two classes can be compared.
        p: The chance of so large a difference if its uses had nothing to do with the classes.
        q: The false discovery rate at which it would be listed, among the words tested.
        between: The two classes that differ most, or None.
        uses: How often each class uses it, outside repeated passages.
        groups: How many groups of each class do.
        low: The lower end of a 95% interval for the distance.
        high: The upper end.
        stands_out: Whether q is at most 0.05, and the whole interval lies above the typical word's distance.
    """

    low = high = math.nan
    stands_out = False


class Point(NamedTuple):
    """A word in one class. The numbers are NaN if the class does not use it.

    Attributes:
        distance: From the first class that uses it.
        chance: What that distance would be on average if the two classes did not differ.
        chance_high: The 95th percentile of that.
        step: The distance from the last class before this one that uses it.
    """

    label: Any
    distance: float
    chance: float
    chance_high: float
    step: float


class Trajectory(list[Point]):
    """A `Point` for each class, in order."""

    @property
    def largest_step(self) -> tuple[Any, Any] | None:
        """The neighbouring classes between which the word moves most."""
        used = [point for point in self if not math.isnan(point.distance)]
        at = max(range(1, len(used)), key=lambda at: used[at].step, default=None)
        return None if at is None else (used[at - 1].label, used[at].label)


class Sense(NamedTuple):
    """A group of a word's uses, found without the labels.

    Attributes:
        words: Those that mark it: they are near the word in this sense, and seldom in the others.
        rows: The number of the row of each of its uses.
        shares: For each class, the share of the class's uses that are of this sense.
        examples: Typical passages, exactly as they were written.
    """

    words: list[Any]
    rows: list[int]
    shares: dict[Any, float]
    examples: list[str]


class Score(NamedTuple):
    """A word's place on an axis in one class, with a 95% interval. They are NaN if the class does not use it."""

    value: float
    low: float
    high: float


class Axis(NamedTuple):
    """Where a word lies between two lists of words.

    Attributes:
        p: The chance of so large a difference between the classes if its place had nothing to do with them.
        scores: A `Score` for each class. It rises towards the first list.
    """

    p: float
    scores: Mapping[Any, Score]
