"""The values that a study returns."""

import dataclasses
import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from .._support.values import Label, Word
from . import plots

if TYPE_CHECKING:
    from plotly import graph_objects


@dataclass(frozen=True)
class _Unpacks(Sequence[Any]):
    """A dataclass that unpacks, indexes and slices as a tuple of its first fields."""

    UNPACKED: ClassVar[int]

    def __len__(self) -> int:
        return self.UNPACKED

    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._asdict().values())[: self.UNPACKED])

    def __getitem__(self, index: int | slice) -> Any:
        return tuple(self)[index]

    @property
    def _fields(self) -> tuple[str, ...]:
        """pandas names a table's columns by these."""
        return tuple(vars(self))[: self.UNPACKED]

    def _asdict(self) -> dict[str, Any]:
        return dict(vars(self))

    def _replace(self, **changes: Any) -> Any:
        return dataclasses.replace(self, **changes)


class Distance(NamedTuple):
    """How far apart a word's mean uses are in two classes, with a 95% interval. NaN if they cannot be compared."""

    distance: float
    low: float
    high: float


@dataclass(frozen=True)
class Shift(_Unpacks):
    """How one word differs between the classes. It unpacks into the first seven of these.

    Attributes:
        word: The word, phrase or concept, as it was asked for.
        distance: Between its mean uses in the classes `between`, less the drift that all words share. With `by`, how
            far the gap between those classes moves from one of `levels` to the other. NaN if nothing can be compared.
        p: The chance of so large a difference if its uses had nothing to do with the classes. With `by`, if the gap
            between the classes were the same at every level.
        q: The false discovery rate at which it would be listed, among the words tested.
        between: The two classes that differ most, or None.
        uses: How often each class uses it, outside repeated passages.
        groups: How many groups of each class do.
        low: The lower end of a 95% interval for the distance.
        high: The upper end.
        stands_out: Whether q is at most 0.05, and the whole interval lies above the typical word's distance.
        levels: With `by`, the two of its values between which the gap moves most.
        by: With `by`, the `Distance` of the classes `between` at each of its values.
    """

    UNPACKED = 7

    word: Word
    distance: float
    p: float
    q: float
    between: tuple[Label, Label] | None
    uses: dict[Label, int]
    groups: dict[Label, int]
    low: float = math.nan
    high: float = math.nan
    stands_out: bool = False
    levels: tuple[Hashable, Hashable] | None = None
    by: dict[Hashable, Distance] = field(default_factory=dict)


class Point(NamedTuple):
    """A word in one class. The numbers are NaN if the class does not use it.

    Attributes:
        distance: From the first class that uses it.
        chance: What that distance would be on average if the two classes did not differ.
        chance_high: The 95th percentile of that.
        step: The distance from the last class before this one that uses it.
    """

    label: Label
    distance: float
    chance: float
    chance_high: float
    step: float


class Trajectory(list[Point]):
    """A `Point` for each class, in order."""

    @property
    def largest_step(self) -> tuple[Label, Label] | None:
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

    words: list[Word]
    rows: list[int]
    shares: dict[Label, float]
    examples: list[str]


def kind_name(kind: Hashable) -> str:
    """Of a class, or of a class at a value of `by`."""
    return ", ".join(map(str, kind)) if isinstance(kind, tuple) else str(kind)


class Score(NamedTuple):
    """A word's place on an axis in one class, with a 95% interval. They are NaN if the class does not use it."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Axis(_Unpacks):
    """Where a word lies between two lists of words. It unpacks into the first two of these.

    Attributes:
        p: The chance of so large a difference between the classes if its place had nothing to do with them.
        scores: A `Score` for each class, less the drift that all words share. It rises towards the first list.
            With `by`, there is one for each pair of a class and a value of `by`.
        shared: The same for all words together: each class's general tone.
        word: The word.
        first: The list at the high end.
        second: The list at the low end.
    """

    UNPACKED = 2

    p: float
    scores: Mapping[Hashable, Score]
    shared: Mapping[Hashable, Score]
    word: Word
    first: list[Word]
    second: list[Word]

    def figure(self) -> plots.Figure:
        """`plot` as plain values."""
        high, low = (plots.label_text(", ".join(map(str, words)), 36) for words in (self.first, self.second))
        word = plots.label_text(self.word)
        names = [plots.label_text(kind_name(kind)) for kind in self.scores]
        series = {f"“{word}”, less what all words share": [*self.scores.values()], "all words": [*self.shared.values()]}
        return plots.intervals(f"“{word}”: p = {self.p:.2g}", f"← {low}   |   {high} →", names, series)

    def plot(self) -> "graph_objects.Figure":
        """A Plotly figure of the scores with their intervals, beside `shared`. It needs the `report` extra."""
        return plots.as_plotly(self.figure())
