import math
import pickle
import tracemalloc

import numpy as np
import pytest
from conftest import written

from gensim_classvec import ClassWord2Vec, TaggedSentence
from gensim_classvec.contrast import contrast_file

SMALL = {"vector_size": 24, "workers": 1, "min_count": 1, "sample": 0, "epochs": 2, "sg": 1}
pytestmark = pytest.mark.filterwarnings("ignore:without groups")


ROWS, GROUPS = written([("river", 0), ("money", 1)] * 15)


@pytest.fixture(scope="module")
def model():
    return ClassWord2Vec(ROWS, **SMALL)


@pytest.fixture(scope="module")
def study(model):
    return model.contrast(iter(ROWS), groups=GROUPS)


def test_the_planted_word_is_found_with_its_counts(study):
    (shift,) = study.top(1)
    assert shift == study["bank"] and shift.between == ("money", "river") and shift.distance > 0.7 and shift.q < 0.01
    for label in ("river", "money"):
        own = [(row.words.count("bank"), group) for row, group in zip(ROWS, GROUPS, strict=True) if row.label == label]
        assert shift.uses[label] == sum(n for n, _ in own) == sum(n for _, n in study.spread("bank")[label])
        assert shift.groups[label] == len({group for n, group in own if n})
    assert len(study) == 65 and "," not in study and not study.notes
    assert study.to_frame().iloc[0][["word", "uses river"]].tolist() == ["bank", shift.uses["river"]]
    with pytest.raises(KeyError, match="not tested"):
        study[","]


def test_examples_are_real_rows_of_the_sense_from_different_groups(study):
    for (label, examples), theme in zip(study.examples("bank", 5).items(), ("t1", "t0"), strict=True):
        assert len({GROUPS[row] for row, _ in examples}) == 5
        for row, words in examples:
            assert (
                ROWS[row].words == words and ROWS[row].label == label and "bank" in words and theme in " ".join(words)
            )


def test_a_distance_does_not_depend_on_the_other_words_nor_a_result_on_the_threads(model, study, monkeypatch):
    assert model.contrast(ROWS, groups=GROUPS, words=["t3w0", "bank"])["bank"].distance == study["bank"].distance
    monkeypatch.setattr(model, "workers", 3)
    monkeypatch.setattr("gensim_classvec._contrast.text.CHUNK", 500)
    monkeypatch.setattr("gensim_classvec._text.repeats.MOST_BITS", 10)
    assert dict(model.contrast(ROWS, groups=GROUPS)) == dict(study)


def test_any_word_may_be_asked_for(model):
    rows = [*ROWS, TaggedSentence(["once", "t0w0"], "river"), TaggedSentence(["unlabelled"])]
    study = model.contrast(rows, words=["once", "unlabelled"])
    assert math.isnan(study["once"].distance) and study["once"][2:6] == (1, 1, None, {"river": 1, "money": 0})
    assert study.examples("unlabelled") == {"river": [], "money": []} and study.trajectory("once").largest_step is None


def test_groups_keep_a_few_authors_habits_from_passing(model):
    """Most authors of one class happen to use one sense."""
    rows, groups = written([("a", 0)] * 3 + [("a", 1), ("b", 0)] + [("b", 1)] * 3, seed=1)
    more = [written([("a", 0)] * 3 + [("a", 1), ("b", 0)] + [("b", 1)] * 3, seed)[0] for seed in range(2, 11)]
    rows, groups = sum(more, rows), np.tile(groups, 10)
    with pytest.warns(UserWarning, match="each row counts as independent"):
        assert model.contrast(rows)["bank"].q < 0.05
    with pytest.warns(UserWarning, match="8 groups are too few: the smallest possible p is 0.029"):
        assert model.contrast(rows, groups=groups)["bank"].p > 0.2


def test_within_takes_away_what_the_era_explains(model):
    plan = [("a", 0)] * 16 + [("b", 0)] * 4 + [("a", 1)] * 4 + [("b", 1)] * 16
    rows, groups = written(plan)
    alone, within = (model.contrast(rows, groups=groups, within=era)["bank"] for era in (None, groups // 20))
    assert alone.q < 0.05 < within.p and within.distance < alone.distance / 10
    with pytest.raises(ValueError, match="nothing can be compared"):
        model.contrast(rows, groups=groups, within=[row.label for row in rows])


def test_an_author_in_both_classes_is_compared_with_herself(model):
    """Each has a sense of her own, and writes mostly in the class that goes with it."""
    rows, runs = written(
        [(label, sense) for sense in (0, 1) * 10 for label in ("ab", "ba")[sense][0] * 3 + "ba"[sense]]
    )
    assert model.contrast(rows, groups=runs)["bank"].q < 0.05 < model.contrast(rows, groups=runs // 4)["bank"].p
    assert model.contrast(ROWS, groups=GROUPS // 2)["bank"].q < 0.05


@pytest.mark.parametrize("design", ["rows", "groups", "pairs", "strata", "uneven", "many"])
def test_p_values_are_uniform_where_nothing_differs(model, design):
    p = []
    for seed in range(5):
        labels = np.random.default_rng(seed).permutation(40) % (10 if design == "many" else 2)
        rows, groups = written([(at % 2 if design == "pairs" else labels[at], 0) for at in range(40)], seed)
        if design == "uneven":  # one class's groups are a fifth as large, and so noisier
            rows = [row if row.label or at % 5 == 0 else TaggedSentence([]) for at, row in enumerate(rows)]
        options = {"rows": {}, "pairs": {"groups": groups // 2}, "strata": {"groups": groups, "within": groups % 3}}
        p += [shift.p for shift in model.contrast(rows, seed=seed, **options.get(design, {"groups": groups})).values()]
    assert len(p) > 250 and np.mean(np.array(p) < 0.05) < 0.1 and 0.4 < np.mean(p) < 0.6


@pytest.mark.parametrize("count", [5, 200])
def test_a_trajectory_names_its_largest_step(model, count):
    rows, groups = written([(at, int(at >= 3)) for at in range(count) for _ in range(6 if at < 5 else 2)])
    study = model.contrast(rows, classes=range(count - 1, -1, -1), groups=groups, words=["bank"])
    path = study.trajectory("bank")
    assert [point.label for point in path] == study.classes and path.largest_step == (3, 2) and path[0].distance == 0
    assert path[-1].distance > 0.7 and path[-1].distance > path[-1].chance and path[1].distance < 0.3
    assert study["bank"].between[0] >= 3 > study["bank"].between[1] and study["bank"].p < 0.001


@pytest.mark.parametrize("how", ["split", "shift", "again", "unlabelled", "attribute"])
def test_the_test_never_reads_vectors_that_have_seen_the_labels(how):
    rows = [*ROWS, TaggedSentence(["bank", "t0w0"])] if how == "unlabelled" else ROWS
    options = {"split": {"method": how}, "shift": {"method": how}, "attribute": {"attributes": ["label"]}}
    model = ClassWord2Vec(rows, **SMALL, **options.get(how, {}))
    if how == "again":
        model.train(rows, total_examples=len(rows), epochs=1)
    before = model.contrast(ROWS, groups=GROUPS)["bank"]
    model.wv.vectors[:] = model.wv.vectors[::-1]
    assert before.q < 0.05 and (model.contrast(ROWS, groups=GROUPS)["bank"] == before) == (
        how not in ("split", "shift")
    )


@pytest.mark.parametrize(
    "rows, options, message",
    [
        ([*ROWS, TaggedSentence(["a"], labels=[1, 2])], {}, "row 1200 has several labels"),
        (ROWS, {"groups": [1, 2]}, "1200 rows, but groups has 2"),
        (ROWS, {"within": [None] * 1200}, "row 0 has no value in within"),
        (ROWS, {"groups": "author"}, "a value for each row"),
        (ROWS, {"classes": ["river", "sea"]}, "'sea'"),
        (ROWS, {"classes": ["river"]}, "two classes"),
        (ROWS, {"words": ["unheard"]}, "'unheard'"),
        ([], {}, "two classes"),
        ([3.5], {}, "row 0 is a float"),
    ],
)
def test_bad_input_names_its_cause(model, rows, options, message):
    with pytest.raises((ValueError, TypeError, KeyError), match=message):
        model.contrast(rows, **options)


def test_memory_does_not_follow_the_tokens(model, monkeypatch):
    monkeypatch.setattr("gensim_classvec._contrast.rows.CHUNK", 10_000)
    monkeypatch.setattr("gensim_classvec._contrast.text.CHUNK", 10_000)
    monkeypatch.setattr("gensim_classvec._text.repeats.MOST_BITS", 14)
    monkeypatch.setattr("gensim_classvec._support.spool.IN_MEMORY_BYTES", 1000)
    peaks = []
    for times in (3, 30):
        tracemalloc.start()
        model.contrast((TaggedSentence(row.words * times, row.label) for row in ROWS), words=["bank"])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_a_study_pickles(study):
    other = pickle.loads(pickle.dumps(study))
    assert dict(other) == dict(study) and other.examples("bank") == study.examples("bank")


def test_from_a_file_with_phrases_and_gaps(tmp_path):
    lines = [
        f'"{" ".join(row.words).replace("bank", "Left Bank")} {" ".join(f"x{at}y{n}" for n in range(9))}",'
        f"{1900 + 60 * (row.label == 'river') + at % 7}.0,{GROUPS[at] if at else ''}\n"
        for at, row in enumerate(ROWS)
    ]
    (tmp_path / "a.csv").write_text("text,year,by\n" + "".join(lines))
    with pytest.warns(UserWarning, match="1 rows have no value in groups"):
        study = contrast_file(tmp_path / "a.csv", label="year", bins=50, group="by", phrases=True, vector_size=16)
    assert study.classes == ["1900-1949", "1950-1966"] and study.top(1)[0].word == "left_bank"
