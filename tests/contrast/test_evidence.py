"""A finding rests on independent evidence, all of it, in any order."""

import warnings

import numpy as np
import pytest
from conftest import written
from gensim.test.utils import datapath
from scipy.stats import spearmanr
from shuffles import shuffled_p
from threadpoolctl import threadpool_limits

from gensim_classvec import Word2Vec
from gensim_classvec.contrast import contrast

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:without groups", "ignore:.*repeats earlier passages"),
]
with open(datapath("lee_background.cor"), encoding="utf-8") as file:
    ARTICLES = [line.lower().split() for line in file]
TEXTS = [words[at : at + 40] for words in ARTICLES for at in range(0, len(words), 40)]
ARTICLE = np.repeat(range(len(ARTICLES)), [-(-len(words) // 40) for words in ARTICLES])
LENGTH = np.log([len(ARTICLES[at]) for at in ARTICLE])
IS_FOREIGN = np.array(
    [bool({"israeli", "palestinian", "taliban", "afghanistan"} & set(ARTICLES[at])) for at in ARTICLE]
)


@pytest.fixture(scope="module")
def wv():
    return Word2Vec(TEXTS, sg=1, vector_size=30, epochs=10, min_count=2, workers=1).wv


@pytest.fixture
def with_the_drift(monkeypatch):
    """The test is then of any difference, and not only of one beyond what all words share."""
    monkeypatch.setattr("gensim_classvec._contrast.drift.REAL_P", -1)


def by_article(values):
    return values[ARTICLE]


NULLS = {
    "two classes": lambda rng: {"labels": by_article(rng.integers(2, size=300))},
    "a rare class": lambda rng: {"labels": by_article(rng.permutation(300) < 20)},
    "nine classes": lambda rng: {"labels": by_article(rng.integers(9, size=300))},
    "authors in both": lambda rng: {"labels": rng.integers(2, size=len(TEXTS))},
    "strata": lambda rng: {
        "labels": by_article(rng.random(300)) < 0.05 + 0.7 * IS_FOREIGN + 0.2 * (ARTICLE < 150),
        "within": {"foreign": IS_FOREIGN, "early": ARTICLE < 150},
    },
    "a number": lambda rng: {"along": by_article(rng.normal(size=300))},
    "a control": lambda rng: {
        "along": by_article(rng.normal(size=300)) + 3 * IS_FOREIGN,
        "controls": {"foreign": IS_FOREIGN, "length": LENGTH},
    },
}


@pytest.mark.parametrize("null", NULLS)
def test_the_test_and_the_intervals_hold_their_level_on_real_text(wv, null):
    studies = [
        contrast(TEXTS, groups=ARTICLE, vectors=wv, **NULLS[null](np.random.default_rng(seed))) for seed in range(4)
    ]
    p, low = np.array([(s.p, s.low) for study in studies for s in study.values() if s.between]).T
    assert len(p) > 400 and 0.01 < np.mean(p < 0.05) < 0.08 and np.mean(low == 0) > 0.93
    assert sum(len(study.top(None)) for study in studies) <= 2


@pytest.mark.parametrize("null", ["two classes", "strata"])
def test_it_holds_with_the_vectors_that_it_learns_itself(null):
    study = contrast(TEXTS, groups=ARTICLE, **NULLS[null](np.random.default_rng(4)))
    p, low = np.array([(s.p, s.low) for s in study.values() if s.between]).T
    assert len(p) > 100 and np.mean(p < 0.05) < 0.08 and np.mean(low == 0) > 0.93 and len(study.top()) <= 1
    assert np.mean([any(study.neighbours(word).values()) for word in study]) < 0.1


def test_nearly_every_word_that_stands_out_has_neighbours(wv, with_the_drift):
    study = contrast(TEXTS, IS_FOREIGN, vectors=wv)
    described = [all(study.neighbours(shift.word).values()) for shift in study.top(None) if shift.stands_out]
    assert len(described) > 5 and np.mean(described) > 0.9


@pytest.mark.parametrize("null, held", [("strata", "within"), ("a control", "controls")])
def test_those_confounded_designs_fail_without_their_covariates(wv, null, held, with_the_drift):
    design = NULLS[null](np.random.default_rng(0)) | {held: None}
    assert np.mean([s.p < 0.05 for s in contrast(TEXTS, groups=ARTICLE, vectors=wv, **design).values()]) > 0.15


@pytest.mark.parametrize("others", [100, 20])
def test_p_agrees_with_plain_shuffles(wv, others, with_the_drift):
    labels = by_article(np.random.default_rng(0).permutation(300) < others) | (IS_FOREIGN & (others > ARTICLE % 120))
    study = contrast(TEXTS, labels, groups=ARTICLE, vectors=wv, min_count=8)
    ours, plain = np.array([(study[word].p, shuffled_p(study, word, 4000)) for word in study]).T
    assert len(ours) > 100 and spearmanr(ours, plain)[0] > 0.95 and np.mean(abs(ours - plain)) < 0.04
    assert (plain < 0.02).sum() > 5 and np.median(abs(np.log(ours / plain))[plain < 0.02]) < np.log(2)


def test_p_has_no_floor_but_what_the_groups_allow():
    rows, groups = written([("a", 0), ("b", 1)] * 30)
    assert contrast(rows, groups=groups, vector_size=16)["bank"].p < 1e-9
    with pytest.warns(UserWarning, match="6 groups are too few"):
        shift = contrast(
            rows[:240], groups=groups[:240], vector_size=16, words=["bank"] + [f"t2w{n}" for n in range(8)]
        )["bank"]
    assert shift.p >= 0.1 - 1e-9 and shift.distance > 0.3 and min(shift.uses.values()) > 10


def numbers(study):
    return {word: (*shift, shift.low, shift.high) for word, shift in study.items() if shift.between}


@pytest.mark.parametrize("learned", [False, True])
def test_neither_the_order_of_the_rows_nor_the_cores_change_anything(wv, learned):
    rng = np.random.default_rng(0)
    texts = TEXTS[:500] + TEXTS[:100]  # whose copies may be in another class
    labels, groups, order = rng.integers(3, size=600), rng.integers(80, size=600), rng.permutation(600)
    options = {"vector_size": 16} if learned else {"vectors": wv}
    first = contrast(texts, labels, groups=groups, **options)
    with threadpool_limits(2):
        second = contrast((texts[at] for at in order), labels[order], groups=groups[order], **options)
    assert numbers(first) == numbers(second) and len(first) > 100
    assert [own["text"] for own in first.quotations("said")[0]] == [own["text"] for own in second.quotations("said")[0]]


def test_copies_count_once_and_are_reported(wv):
    rng = np.random.default_rng(0)
    labels, rows = (
        rng.integers(2, size=len(TEXTS)),
        np.repeat(range(len(TEXTS)), rng.choice([1, 1, 1, 1, 6], len(TEXTS))),
    )
    rows = rows[np.array([len(TEXTS[at]) > 7 for at in rows])]
    once, copied = (contrast([TEXTS[at] for at in own], labels[own], vectors=wv) for own in (np.unique(rows), rows))
    assert numbers(once) == numbers(copied) and 0.4 < copied.repeats.share < 0.6 and "repeats" in copied.notes[-1]
    assert len(contrast([TEXTS[at] for at in rows], labels[rows], vectors=wv, keep_repeats=True).top(None)) > 50


def test_a_footer_is_shown_and_is_no_finding(wv):
    footer = "The Government said: all rights of the people are reserved, in Australia."
    texts = [" ".join(words) + f" {footer}" * (at % 2) for at, words in enumerate(TEXTS)]
    study = contrast(texts, np.arange(len(texts)) % 2, vectors=wv)
    passage, copies = study.repeats.commonest[0]
    assert passage == footer and copies > 300 and not study.top() and f"{study.repeats.share:.1%}" in study.method()


def test_drift_that_all_words_share_is_no_words_own():
    with open(datapath("pang_lee_polarity.cor"), encoding="latin-1") as file:
        films = [line.split()[1:] for line in file]
    with open(datapath("alldata-id-10.txt"), encoding="utf-8") as file:
        films += [line.split()[1:] for line in file]
    merged = dict.fromkeys(["palestinian", "israeli", "film", "movie"], "planted")
    texts = [[merged.get(word, word) for word in words] for words in TEXTS + films]
    study = contrast(texts, ["news"] * len(TEXTS) + ["films"] * len(films), vector_size=30)
    top = study.top(None)
    assert all(study[word].distance < 0.1 and not study[word].stands_out for word in ("the", "and", "of"))
    assert all(shift.distance > 0.005 for shift in top), "the test and the distance agree on what a difference is"
    assert [s.low for s in top] == sorted((s.low for s in top), reverse=True)
    assert all(s.stands_out == (s.low > study.typical) and s.low <= s.distance <= s.high for s in top)
    assert study.typical == np.median([s.distance for s in study.values()]) and study["planted"].stands_out


def test_the_pair_has_ten_uses_on_each_side_where_any_pair_has():
    rows, groups = written([("a", 0), ("b", 0), ("b", 1)] * 10 + [("c", 9), ("d", 9)] * 3)
    texts = [row.words for row in rows] + [[f"t{theme}w{n}", "bank", f"t{theme}w7"] for theme in (4, 5) for n in (0, 1)]
    study = contrast(
        texts, [row.label for row in rows] + list("ccdd"), groups=[*groups, *range(90, 94)], vector_size=16
    )
    assert study["bank"].between == ("a", "b") and study["bank"].uses["c"] == 2


def test_along_a_number_with_a_control():
    rows, groups = written([(None, int(at >= 20)) for at in range(40)])
    texts, noise = [row.words for row in rows], np.random.default_rng(0).normal(size=40)[groups]
    study = contrast(texts, along=1900 + groups, groups=groups, controls={"noise": noise}, vector_size=16)
    assert (
        study.top(1)[0].word == "bank" and study["bank"].between == ("1900 to 1907", "1932 to 1939") and study.ordered
    )
    assert (
        study.trajectory("bank")[-1].distance > 0.7 and "along a number" in study.method() and "noise" in study.method()
    )
    held = contrast(texts, along=groups, groups=groups, controls={"late": groups >= 20}, vector_size=16)
    assert held["bank"].p > 0.01


def test_what_is_left_out_is_counted():
    rows, groups = written([("a", 0), ("b", 1)] * 10)
    texts, labels, era = [row.words for row in rows], [row.label for row in rows], list(groups // 2)
    texts[:3], labels[3:8], era[8:10], era[760:] = ["", None, []], [None] * 5, [np.nan] * 2, [99] * 40
    with pytest.warns(UserWarning, match="710 rows are compared"):
        study = contrast(texts, labels, groups=groups, within={"era": era}, vector_size=8)
    assert study.left_out == {
        "have no label": 5,
        "have no value in era": 2,
        "are empty": 3,
        "are in the 2 of 11 values of era that have only one class": 80,
    }
    assert "710 rows, in 18 groups" in study.method()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"controls": {"age": [1, 5, 2, 3], "side": [7, 9, 7, 9]}}, "the control 'side' fixes"),
        ({"controls": {"x": [0, 3, 2, 1], "y": [0, -2, -2, 0]}}, "'x' and 'y' fixes"),
        ({"within": {"x": [0, 0, 1, 1], "y": [0, 1, 0, 1]}}, "each value of x and y"),
        ({"controls": {"age": ["old"] * 4}}, "age must hold numbers"),
        ({"along": [1, 2, 3, 4]}, "not both"),
        ({"labels": None, "along": [1] * 4}, "two values of along"),
        ({"labels": None, "along": [1, 2, 3, np.inf]}, "infinite"),
        ({"words": {"nothing": []}}, "no words"),
    ],
)
def test_a_design_that_cannot_be_estimated_names_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        contrast(["a b", "b c", "c d", "d a"], **{"labels": list("abab")} | options)


def test_no_class_tables_are_trained_until_they_are_asked_for():
    rows, groups = written([("a", 0), ("b", 1)] * 6)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        study = contrast(rows, groups=groups, vector_size=8)
    assert "model" not in vars(study) and study.model.uses("bank") == study["bank"].uses
