"""The fast statistics beside the plain ones, on the same vectors."""

from functools import partial

import contrast_reference as reference
import numpy as np
import pandas as pd
import pytest
from conftest import written
from scipy import stats

from gensim_classvec._contrast.tails import tail
from gensim_classvec.contrast import contrast

RUNS = 36
rng = np.random.default_rng(0)
SENSES = (np.arange(RUNS) % 2 * (rng.random(RUNS) < 0.8)).tolist()
ROWS, RUN = written([(None, sense) for sense in SENSES])
# Odd runs end each row with words of their own, so that there is drift.
TEXTS = [
    row.words + [f"end{run % 2}{letter}" for letter in rng.choice(list("abcdefgh"), 3)]
    for row, run in zip(ROWS, RUN, strict=True)
]
AGE = rng.normal(size=RUNS)[RUN]
DESIGNS = {
    "two classes": {"labels": RUN % 2, "groups": RUN},
    "uneven classes": {"labels": RUN % 6 == 1, "groups": RUN},
    "four classes": {"labels": RUN % 4, "groups": RUN},
    "strata and a control": {"labels": RUN % 2, "groups": RUN, "within": RUN % 3, "controls": {"age": AGE}},
    "matched pairs": {"labels": RUN % 2, "groups": RUN, "within": RUN // 2},
    "groups in three classes": {"labels": RUN % 3, "groups": RUN // 2},
    "a number": {"along": RUN % 2 + AGE, "groups": RUN},
    "by": {"labels": RUN % 2, "groups": RUN, "by": RUN % 4 // 2, "controls": {"age": AGE}},
}


def as_table(design, rows, options):
    """The user's own values for these rows."""
    table = pd.DataFrame({"label": design, "group": options["groups"], "level": options.get("by", 0), "age": AGE})
    table["along"], table["stratum"] = options.get("along", 0), options.get("within", 0) * 2 + table.level
    table["cluster"] = options["within"] if options is DESIGNS["matched pairs"] else table.group
    return table.iloc[rows]


@pytest.mark.parametrize("name", DESIGNS)
def test_p_and_the_distance_are_the_references(name):
    options = DESIGNS[name]
    study = contrast(TEXTS, words=["bank", "t3w0", "t7w0"], vector_size=12, keep_repeats=True, **options)
    analysis, count = study._analysis, len(study.classes)
    labels = np.empty(len(TEXTS), int)
    labels[analysis.text.numbers] = analysis.design.label[analysis.design.cell]
    spans = pd.Series(labels).groupby(options["groups"]).nunique() > 1
    spans_along = pd.Series(options.get("along", labels)).groupby(options["groups"]).nunique() > 1
    numbers = ["age"] * ("controls" in options) + ["along"] * ("along" in options)

    def held(cells, weights, tested=None):
        controls = cells[["age"] * ("controls" in options)].to_numpy()
        columns = np.hstack([(tested or classes)(cells), controls, np.ones((len(cells), 1))])
        own = [cells.group.to_numpy() == group for group in cells.group]
        means = np.array([np.average(columns[rows], 0, weights[rows]) for rows in own])
        spanning = spans_along if tested and "along" in options else spans
        return np.hstack([controls, means * spanning[cells.group].to_numpy()[:, None]])

    def classes(cells):
        return reference.dummies(cells.label)

    def read(spans):
        spans, x = analysis.read(spans, 10**6)
        return as_table(labels, analysis.text.numbers[spans.rows], options), x.astype(float)

    def by_level(uses, x):
        parts = {level: (uses.level == level).to_numpy() for level in uses.level.unique()}
        return {level: reference.Regression(uses[at], x[at], classes, held, numbers) for level, at in parts.items()}

    drift = {}
    for level, regression in by_level(*read(analysis._usual)).items():
        drift |= {(level, label): row for label, row in regression.departures().items()}
    assert name != "two classes" or np.linalg.norm(drift[0, 0]) > 0.01

    for shift in study.values():
        (uses, x), pair = read(study._spans(shift.word)), list(map(study.classes.index, shift.between))
        if name == "by":
            regression = reference.Regression(
                uses,
                x,
                lambda cells: reference.dummies(cells.label + 2 * cells.level),
                lambda cells, _: np.hstack(
                    [classes(cells), cells[["age"]].to_numpy() * reference.dummies(cells.level)]
                ),
                numbers,
            )
            gaps = {level: own.gap(*pair, drift) for level, own in by_level(uses, x).items()}
            expected = gaps[0].change_to(gaps[1]).distance()
            assert shift.by[1] == pytest.approx(gaps[1].distance(), abs=1e-3)
        else:
            tested = (lambda cells: cells[["along"]].to_numpy()) if "along" in options else classes
            regression = reference.Regression(uses, x, tested, partial(held, tested=tested), numbers)
            pairs = 1 if "along" in options else count * (count - 1) // 2
            expected = regression.gap(*pair, drift).distance(pairs)
        least = analysis.design.smallest_p(np.unique(analysis.compared.cells(study._spans(shift.word))))
        assert shift.p == pytest.approx(regression.p(drift, least), rel=0.01)
        assert (shift.distance, shift.low, shift.high) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("labels", ["aaabbb", "aabbbbb", "aabbcc", "abbccc"])
@pytest.mark.filterwarnings("ignore:.*too few")
def test_the_smallest_p_is_one_over_the_ways_to_deal_the_groups(labels):
    rows, groups = written([(label, 0) for label in labels])
    design = contrast(rows, groups=groups, words=["bank"], vector_size=4)._analysis.design
    assert design.smallest_p(np.arange(len(labels))) == pytest.approx(1 / reference.ways_to_deal(labels))


@pytest.mark.parametrize("share", [0.1, 0.5, 0.95])
def test_with_a_beta_distributions_cumulants_the_tail_is_the_t_tests(share):
    """`share` is the part of 14 differences' sum of squares that their mean explains."""
    mean, variance, skew = stats.beta.stats(1 / 2, 13 / 2, moments="mvs")
    t = (13 * share / (1 - share)) ** 0.5
    assert tail(share - mean, variance, skew * variance**1.5, -mean, 1 - mean) == pytest.approx(2 * stats.t.sf(t, 13))
