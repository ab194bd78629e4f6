"""Designs that once gave wrong answers, and the tables and figures for a paper."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import written

from gensim_classvec import Word2Vec
from gensim_classvec.contrast import contrast

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:without groups", "ignore:.*repeats earlier", "ignore:.*left out"),
]
FOLLOWERS = np.random.default_rng(0).integers(300, size=(300, 8))
FIRST, SECOND = ["t0w1", "t0w2"], ["t1w1", "t1w2"]


def prose(rng, length=30, topic=None):
    """A word follows from the one before it, or comes from the row's topic, one of ten, or is any word."""
    topic, ids = rng.integers(10) if topic is None else topic, [rng.integers(300)]
    for kind, pick in zip(rng.random(length - 1), rng.integers(300, size=length - 1), strict=True):
        ids.append(FOLLOWERS[ids[-1], pick % 8] if kind < 0.4 else topic * 30 + pick % 30 if kind < 0.7 else pick)
    return [f"w{at}" for at in ids]


def around(rng, word, topic):
    row = prose(rng, 12, topic)
    return [*row[:6], word, *row[6:]]


@pytest.fixture(scope="module")
def wv():
    rng = np.random.default_rng(0)
    return Word2Vec([prose(rng) for _ in range(2000)], sg=1, vector_size=40, workers=1, min_count=1).wv


@pytest.mark.parametrize("changed", [0.4, 1.0])
def test_intervals_cover_the_large_samples_distance(wv, changed):
    rng, words = np.random.default_rng(1), [f"planted{at}" for at in range(10)]

    def study(uses):
        plan = [(at, label) for at in range(10) for label in (0, 1) for _ in range(uses)]
        texts = [around(rng, words[at], (at + label * (rng.random() < changed)) % 10) for at, label in plan]
        return contrast(texts, [label for _, label in plan], words=words, vectors=wv, min_count=10_000)

    large = study(1000)
    covered = [s.low <= large[s.word].distance <= s.high for uses in (20, 40) * 15 for s in study(uses).values()]
    assert 0.92 <= np.mean(covered) <= 0.985


@pytest.mark.parametrize("design", ["many classes", "a control that nearly fixes the label"])
def test_random_labels_give_no_distance(wv, design):
    rng = np.random.default_rng(2)
    texts, labels = [prose(rng) for _ in range(3000)], rng.integers(40, size=3000)
    if design == "many classes":
        study = contrast(texts, labels, vectors=wv)
    else:
        study = contrast(texts, labels % 2, controls={"near": labels % 2 + rng.normal(0, 0.03, 3000)}, vectors=wv)
    assert np.mean([shift.low == 0 for shift in study.values()]) >= 0.92 and not study.top()
    assert design != "many classes" or study.typical < 0.05


def test_a_word_that_differs_in_one_of_many_classes_stands_out_and_one_of_few_uses_does_not_lead(wv):
    rng = np.random.default_rng(3)
    plan = [("often", label) for label in range(30) for _ in range(25)]
    plan += [("seldom", label) for label in range(30) for _ in range(6)]
    texts = [around(rng, word, int(label == 7)) for word, label in plan] + [prose(rng) for _ in range(3000)]
    study = contrast(texts, [label for _, label in plan] + [*range(30)] * 100, words=["often", "seldom"], vectors=wv)
    assert study["often"].stands_out and 7 in study["often"].between and study["seldom"].low == 0
    assert study.between("often", 7, 0).low > 0.3 and study.between("often", 1, 0).distance < 0.3


def test_more_classes_than_the_limit_are_refused():
    with pytest.raises(ValueError, match="501 classes, and the limit is 500"):
        contrast(["a b"] * 501, range(501))
    with pytest.raises(ValueError, match="300 values of by"):
        contrast(["a b"] * 600, [0, 1] * 300, by=np.arange(600) // 2)


@pytest.mark.parametrize("groups", [True, False])
def test_rows_of_another_length_are_no_other_meaning(groups):
    rng, texts, labels, sources = np.random.default_rng(4), [], [], []
    for source in range(2400):
        row = prose(rng, 48)
        parts = [row[at : at + 6] for at in range(0, 48, 6)] if source % 2 else [row]
        texts, labels, sources = texts + parts, labels + [source % 2] * len(parts), sources + [source] * len(parts)
    study = contrast(texts, labels, groups=sources if groups else None, vector_size=30)
    assert len(study.top(None)) <= 2 and np.mean([shift.p < 0.05 for shift in study.values()]) < 0.1
    assert "kept 56% of their length" in study.method()


def test_a_stray_label_on_a_short_row_does_not_shorten_the_others(wv):
    rng = np.random.default_rng(4)
    study = contrast([prose(rng) for _ in range(200)] + [["w1", "w2"]], [0, 1] * 100 + [2], vectors=wv)
    assert "kept 100% of their length" in study.method()


def test_form_letters_are_one_piece_of_evidence(wv):
    rng = np.random.default_rng(5)
    texts, labels = [prose(rng) for _ in range(1000)], rng.integers(2, size=1000).tolist()
    for at, letter in enumerate([prose(rng, 50) for _ in range(6)] * 40):
        texts.append([f"w{rng.integers(300)}" if rng.random() < 1 / 7 else word for word in letter])
        labels.append(at % 2)
    study = contrast(texts, labels, vectors=wv)
    assert len(study.top(None)) <= 1 < 30 < len(contrast(texts, labels, vectors=wv, keep_repeats=True).top(None))
    compared = len(study.uses("w0").row) and sum(label is not None for _, label in study.labelled_rows())
    assert study.left_out["only repeat other rows"] > 200 and compared + sum(study.left_out.values()) == len(texts)


def test_matched_pairs_have_the_power_of_a_paired_test(wv):
    rng = np.random.default_rng(6)
    plan = [(election, party) for election in range(14) for party in (0, 1) for _ in range(60)]
    texts = [around(rng, "target", party) if at % 10 == 0 else prose(rng, 13) for at, (_, party) in enumerate(plan)]
    elections, parties = np.array(plan).T
    within = contrast(texts, parties, groups=2 * elections + parties, within=elections, vectors=wv)
    paired = contrast(texts, parties, groups=elections, vectors=wv, words=["target"])
    assert within["target"].q < 0.05 and len(within.top()) <= 2
    assert within["target"].p == pytest.approx(paired["target"].p, rel=0.01)  # both have a paired test's floor
    assert within["target"].groups == {0: 14, 1: 14} and "14 strata with one group" in within.method()


def test_along_a_number_only_a_stratum_of_two_groups_is_a_matched_set(wv):
    rng, groups = np.random.default_rng(6), np.repeat(range(24), 60)
    texts = [
        around(rng, "target", int(group >= 12)) if at % 10 == 0 else prose(rng, 13) for at, group in enumerate(groups)
    ]
    fours, pairs = (
        contrast(texts, along=groups, groups=groups, within=groups % strata, vectors=wv, words=["target"])
        for strata in (6, 12)
    )
    assert fours["target"].p < 1e-3 and "strata with one group" not in fours.method()
    assert pairs["target"].p < 1e-2 and "12 strata with one group" in pairs.method()


def test_one_far_out_value_does_not_undo_a_control(wv):
    rng = np.random.default_rng(7)
    years = rng.uniform(1950, 2020, 1500)
    texts = [around(rng, "common", int(rng.random() < (year - 1950) / 70)) for year in years]
    texts, years = texts + [prose(rng) for _ in range(3000)], np.r_[years, rng.uniform(1950, 2020, 3000)]
    options = {"labels": years + rng.normal(0, 15, len(years)) > 1985, "words": ["common"], "vectors": wv}
    clean, years[0] = contrast(texts, controls={"year": years}, **options), 9999
    with pytest.warns(UserWarning, match="year has values far from the rest, such as 9999"):
        study = contrast(texts, controls={"year": years}, **options)
    assert contrast(texts, **options)["common"].p < 1e-6 and study["common"].p > clean["common"].p / 2 > 0.005


def test_an_axis_takes_out_the_tone_of_the_class_and_shows_it():
    rng = np.random.default_rng(8)
    good, bad, neutral = ([f"{stem}{at}" for at in range(20)] for stem in ("joy", "woe", "item"))
    texts, speakers = [], np.arange(2400) // 40
    for speaker in speakers:
        framed = rng.random() < 0.1
        tone = good if rng.random() < [[0.7, 0.3], [0.97, 0.03]][int(framed)][speaker % 2] else bad
        texts.append([rng.choice(tone if rng.random() < 0.6 else neutral) for _ in range(16)] + ["budget"] * framed)
    study = contrast(texts, speakers % 2, groups=speakers, words=[*neutral, "budget"], vector_size=20)
    axes = {word: study.axis(word, good[:5], bad[:5]) for word in study}
    assert sum(axes[word].p < 0.05 for word in neutral) <= 3 and axes["budget"].p < 1e-4
    assert axes["item0"].shared[0].low > axes["item0"].shared[1].high
    assert [shift.word for shift in study.top()] == ["budget"], "a word with only its class's tone has no distance"


def test_along_a_number_each_range_has_its_own_score():
    rows, groups = written([(None, int(at % 5 == 2)) for at in range(30)])
    study = contrast([row.words for row in rows], along=groups % 5, groups=groups, words=["bank"], vector_size=16)
    scores = study.axis("bank", SECOND, FIRST).scores
    assert scores[2].low > max(scores[at].high for at in (0, 1, 3, 4))


def test_a_figure_holds_equal_what_the_test_does():
    rows, groups = written([("a", 0)] * 16 + [("b", 0)] * 4 + [("a", 1)] * 4 + [("b", 1)] * 16)
    study = contrast(rows, groups=groups, within={"era": groups // 20}, words=["bank"], vector_size=16)
    figure, shares = study.plot("bank"), study.senses("bank")[0].shares
    assert abs(shares["a"] - shares["b"]) > 0.5 and all(abs(bar.y[0] - bar.y[1]) < 0.05 for bar in figure.data)
    assert "era held equal" in figure.layout.yaxis.title.text


def test_by_finds_a_gap_that_changes_and_not_one_that_stays(wv):
    rng, steady = np.random.default_rng(9), [f"steady{at}" for at in range(100)]
    plan = [(word, party, era) for word in [*steady, "grows"] for party in (0, 1) for era in (0, 1, 2)] * 15
    plan += [use for use in plan if use[0] == "grows"] * 2
    texts = []
    for word, party, era in plan:  # each steady word also moves with time, in both parties alike
        at = int(word[6:] or 0)
        topic = party * (era == 2) if word == "grows" else at + (party if rng.random() < 0.6 else 2 + era)
        texts.append(around(rng, word, topic % 10))
    _, parties, eras = zip(*plan, strict=True)
    study = contrast(texts, parties, by=[1990 + era for era in eras], words=[*steady, "grows"], vectors=wv)
    assert np.mean([study[word].p < 0.05 for word in steady]) <= 0.07
    assert np.mean([study.between(word, 0, 1).low > 0 for word in steady]) > 0.9
    (shift,) = study.top()
    assert shift.word == "grows" and shift.levels[1] == 1992 and shift.low > 0.2 and study.levels == [*shift.by]
    assert shift.by[1990].low == shift.by[1991].low == 0 < 0.3 < shift.by[1992].low
    assert study.to_frame()["distance 1992 low"][0] == shift.by[1992].low
    assert study.plot("grows").data[0].x[2] == round(shift.by[1992].distance, 4)
    assert set(study.uses("grows").by) == {1990, 1991, 1992} and (1, 1992) in study.axis("grows", "w0", "w30").scores


@pytest.mark.parametrize(
    "options, message",
    [({"by": [0, 1, 0, 1]}, "each value of by"), ({"by": [0, 0, 1, 2]}, "only one value of by")],
)
def test_a_by_that_cannot_be_estimated_names_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        contrast(["a b", "b c", "c d", "d a"], list("abab"), **options)


ROWS, GROUPS = written([("river", 0), ("money", 1)] * 12 + [("money", 0)])


@pytest.fixture(scope="module")
def study():
    return contrast([" ".join(row) for row in ROWS], [row.label for row in ROWS], groups=GROUPS, vector_size=16)


@pytest.mark.parametrize("sampled", [False, True])
def test_uses_has_a_row_for_each_use(study, sampled, monkeypatch):
    if sampled:
        monkeypatch.setattr(type(study._compared).sample, "__defaults__", (100,))
    uses, senses = study.uses("bank", axis=(FIRST, SECOND)), study.senses("bank")
    assert list(uses) == ["row", "label", "group", "passage", "sense", "score"]
    assert uses.row.tolist() == [at for at, row in enumerate(ROWS) for word in row if word == "bank"]
    for use in uses.itertuples():
        assert (use.label, use.group, use.passage) == (
            ROWS[use.row].label,
            GROUPS[use.row],
            " ".join(ROWS[use.row]).lstrip(", "),
        )
        assert ("t1w" in use.passage) == senses[use.sense].words[0].startswith("t1") == (use.score < 0)
    scores = study.axis("bank", FIRST, SECOND).scores
    assert uses[uses.label == "river"].score.mean() == pytest.approx(scores["river"].value, abs=0.02)


def test_between_is_the_studys_own_distance_for_two_classes(study):
    shift = study["bank"]
    assert study.between("bank", "river", "money") == (shift.distance, shift.low, shift.high)
    with pytest.raises(KeyError, match="'sea' is not among the classes"):
        study.between("bank", "river", "sea")


def test_results_unpack_and_slice_and_keep_their_other_fields(study):
    shift, axis = study["bank"], study.axis("bank", FIRST, SECOND)
    word, _, _, _, between, uses, groups = shift
    assert (word, shift[4:], shift[-1], len(shift)) == ("bank", (between, uses, groups), groups, 7)
    assert tuple(axis) == axis[:] == (axis.p, axis.scores)
    assert shift._replace(word="other").low == shift._asdict()["low"] == shift.low > 0 and "low=" in repr(shift)
    assert pd.DataFrame(study.top()).distance[0] == study.top()[0].distance


def test_figures_have_the_intervals(study):
    (words,), axis = study.plot_top(3).data, study.axis("bank", FIRST, SECOND)
    own, shared = axis.plot().data
    for trace, points in (
        (words, [(shift.distance, shift.low, shift.high) for shift in study.top(3)]),
        (own, [*axis.scores.values()]),
        (shared, [*axis.shared.values()]),
    ):
        x, below, above = np.array([trace.x, trace.error_x.arrayminus, trace.error_x.array])
        np.testing.assert_allclose(np.c_[x, x - below, x + above], points, atol=2e-4)
    assert json.loads(study.plot_top(0).to_json())["data"][0]["x"] == []
