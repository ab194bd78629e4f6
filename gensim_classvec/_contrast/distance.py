"""The distance between two classes' mean uses of a word, with its interval."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from .design import Design
from .regression import Fit, Layout, Mean, squares

SHARED = 0.02  # added to each product of means: a word such as "the" has a mean near zero, with no direction to compare
DOUBT = 0.5  # over the weight of the uses, is added too: a few uses cannot show a great distance
TRUSTED = 10  # uses on each side, which a pair of classes must have if any pair has them


class Distance(NamedTuple):
    value: float
    low: float
    high: float
    chance: float  # the standard deviation that it would have if the classes did not differ


UNKNOWN = Distance(np.nan, np.nan, np.nan, np.nan)


def margin(variance: float, groups: float, choices: int = 1) -> float:
    """Half of a 95% interval, for one of so many estimates that each rest on so many groups."""
    return float(stdtrit(groups - 1, 1 - 0.025 / choices) * np.sqrt(variance)) if groups > 1.1 else np.inf


def _gap(a: Mean, b: Mean) -> float:
    """The squared distance between two means, less what their errors add to it."""
    return Mean(a.value - b.value, a.errors - b.errors, a.unseen + b.unseen, 0).square()


def _chance(a: Mean, b: Mean) -> float:
    """The variance of half of `_gap`, where two means do not differ."""
    errors = a.errors - b.errors
    products = np.square(errors.T @ errors).sum() - np.square(squares(errors)).sum()
    # A class's errors add up to nothing, which alone makes their products negative.
    forced = sum(squares(own.errors).sum() ** 2 / max(own.groups - 1, 1) for own in (a, b))
    return max(products - forced, products / 10, 0) / 2


class Drift:
    """The squared distance between two classes' mean uses of *all* words. That much is style, and no word's own."""

    def __init__(self, design: Design, cells: np.ndarray, x: np.ndarray) -> None:
        self._fit, self._known = Fit(Layout(design, cells), x), dict[tuple[int, int], float]()
        self._places = {label: at for at, label in enumerate(self._fit.layout.classes.tolist())}

    def _between(self, a: int, b: int) -> float:
        if (a, b) not in self._known:
            self._known[a, b] = max(_gap(self._fit.mean(a), self._fit.mean(b)), 0)
        return self._known[a, b]

    def __call__(self, layout: Layout, a: int, b: int) -> float:
        if layout.design.along is None:
            first, second = (self._places.get(layout.classes[at]) for at in (a, b))
            return 0 if first is None or second is None else self._between(first, second)
        # Along a number it grows with the square of the way between the word's own two places.
        own, whole = layout.places, self._fit.layout.places
        return self._between(0, len(whole) - 1) * ((own[b] - own[a]) / np.ptp(whole)) ** 2 if np.ptp(whole) else 0


def _cosine_distance(ab: np.ndarray, aa: np.ndarray, bb: np.ndarray, shared: np.ndarray) -> np.ndarray:
    return 1 - (ab + shared) / np.sqrt((np.maximum(aa, 0) + shared) * (np.maximum(bb, 0) + shared))


def farthest(fit: Fit) -> tuple[int, int, int] | None:
    """The two of the layout's classes that differ most, allowing for how well each is known; and among how many."""
    layout = fit.layout
    allowed, uses = np.triu(layout.comparable()), np.bincount(layout.label, layout.n)
    if not allowed.any() or not layout.basis.size:
        return None
    fewer = np.minimum.outer(uses, uses)
    if (allowed & (fewer >= TRUSTED)).any():
        allowed &= fewer >= TRUSTED
    if layout.design.along is not None or allowed.sum() == 1:
        a, b = np.nonzero(allowed)
        return int(a.min()), int(b.max()), 1
    own, mass = squares(fit.values) - fit.noise(), np.minimum.outer(layout.mass, layout.mass)
    merit = (
        _cosine_distance(fit.values @ fit.values.T, own[:, None], own, SHARED + DOUBT / mass) * mass / (mass + TRUSTED)
    )
    first, second = np.unravel_index(np.where(allowed, merit, -np.inf).argmax(), merit.shape)
    return int(first), int(second), int((allowed.any(axis=0) | allowed.any(axis=1)).sum()) - 1


def between(fit: Fit, a: int, b: int, drift: Callable[[Layout, int, int], float], choices: int = 1) -> Distance:
    """The cosine distance between two of the layout's classes. Its interval is from each group's part in its error."""
    first, second, shared = fit.mean(a), fit.mean(b), SHARED + DOUBT / fit.layout.mass[[a, b]].min()
    aa, bb = first.square(), second.square()
    ab = (aa + bb - _gap(first, second) + drift(fit.layout, a, b)) / 2
    aa, bb = max(aa, 0) + shared, max(bb, 0) + shared
    length = np.sqrt(aa * bb)
    cosine = (ab + shared) / length
    slopes = first.errors @ (cosine * first.value / aa - second.value / length)
    slopes += second.errors @ (cosine * second.value / bb - first.value / length)
    chance = _chance(first, second) / length**2
    # Slopes taken at noisy means count twice what chance alone gives, which matters while the means are alike.
    variance = max(slopes @ slopes - chance * max(cosine, 0) ** 2, slopes @ slopes / 2)
    half = margin(variance, 2 * min(first.groups, second.groups) - 1, choices)
    value, low, high = np.clip([1 - cosine, 1 - cosine - half, 1 - cosine + half], 0, 2).tolist()
    return Distance(value, low, high, float(chance**0.5))


def path(fit: Fit, drift: Callable[[Layout, int, int], float]) -> np.ndarray:
    """For each of the layout's classes, the four numbers of its `Point`."""
    comparable = fit.layout.comparable()
    used, points = np.flatnonzero(comparable.any(axis=1)).tolist() or [0], np.full((len(comparable), 4), np.nan)
    used = [used[0], *np.flatnonzero(comparable[used[0]]).tolist()]
    points[used[0]] = 0
    for last, at in pairwise(used):
        own = between(fit, used[0], at, drift)
        # Chance gives about a normal distribution around 0, whose lower half is read as 0.
        points[at] = own.value, 0.4 * own.chance, 1.645 * own.chance, between(fit, last, at, drift).value
    return points
