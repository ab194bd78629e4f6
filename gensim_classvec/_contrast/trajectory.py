"""One word's distance from the first class in each later one."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import ndtri

from .distance import LEVEL
from .results import Point, Trajectory
from .word_fit import WordFit

# Chance gives about a normal distribution around 0, whose lower half is read as 0. These are its mean and its limit.
USUAL_DEVIATIONS = (2 * np.pi) ** -0.5
HIGH_DEVIATIONS = float(ndtri(LEVEL))


def trajectory(word: WordFit | None, labels: list[Any]) -> Trajectory:
    points = Trajectory(Point(label, np.nan, np.nan, np.nan, np.nan) for label in labels)
    if word is None:
        return points
    classes, comparable = word.layout.classes, word.layout.comparable
    start = comparable.any(axis=1).argmax()
    first = int(classes[start])
    points[first] = Point(labels[first], 0.0, 0.0, 0.0, 0.0)
    for last, label in pairwise([first, *classes[comparable[start]].tolist()]):
        whole, step = word.gap(first, label), word.gap(last, label)
        assert whole and step
        chance = whole.by_chance(USUAL_DEVIATIONS), whole.by_chance(HIGH_DEVIATIONS)
        points[label] = Point(labels[label], whole.distance().distance, *chance, step.distance().distance)
    return points
