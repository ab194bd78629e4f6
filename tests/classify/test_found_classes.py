"""From a pile of texts to classes, honest scores and shares."""

import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pytest
from test_few_labels import LABELS, NEW, TEXTS, THEMES, fast, posts

from gensim_classvec import ClassVecClassifier, ClassWord2Vec, TaggedSentence
from gensim_classvec._classify import scores, shares

pytestmark = pytest.mark.filterwarnings("ignore:.*have no label")


@pytest.fixture(scope="module")
def found():
    return ClassVecClassifier(n_classes=3, random_state=0).fit(TEXTS)


@pytest.fixture(scope="module")
def few():
    return fast().fit(TEXTS[:15], LABELS[:15], unlabelled=TEXTS[15:])


def test_found_classes_are_the_themes_and_are_named_by_their_words(found):
    assert all(name.startswith(label) for name, label in zip(found.predict(NEW[0]), NEW[1], strict=True))
    table = found.describe(TEXTS)
    assert list(table["label"]) == list(found.classes_) == found.embeddings_.classes and table["count"].sum() == 900
    for label, count, words, texts in table.itertuples(index=False):
        theme = label.partition("_")[0]
        assert count == 300 and words[0] == theme and len(texts) == 3 and all(theme in text for text in texts)


def test_their_words_serve_as_polarity(found):
    renamed = {words[0]: words for words in found.polarity_.values()}
    assert fast(polarity=renamed).fit(TEXTS).score(*NEW) > 0.97


@pytest.mark.parametrize(
    "options, labels, message",
    [
        ({"n_classes": 3}, LABELS, "finds classes without labels"),
        ({"n_classes": 3, "polarity": {"a": "sport"}}, None, "only one of the two"),
        ({"n_classes": 1}, None, "n_classes must be"),
        ({"n_classes": 500}, None, "too few different texts"),
        ({"polarity": {"sport": "sport", "money": "money"}}, [0, 1] * 5 + [None] * 890, "none of those is among"),
        ({"polarity": {"sports": "sport"}}, LABELS[:9] + [None] * 891, "the labels spell it 'sport'"),
        ({"polarity": {"sport": "sport", "Sport ": "money"}}, None, "spell one class one way"),
        ({}, [0, 1, 2] * 10 + [-1] * 870, "give an unlabelled text None"),
    ],
)
def test_what_would_mislead_is_refused(options, labels, message):
    with pytest.raises(ValueError, match=message):
        fast(**options).fit(TEXTS, labels)


def test_a_blank_label_is_no_label():
    labels = LABELS[:30] + ["", " "] * 35
    assert list(fast().fit(TEXTS[:100], labels).classes_) == sorted(THEMES)
    rows = [TaggedSentence(text.split(), label) for text, label in zip(TEXTS, labels, strict=False)]
    assert sorted(ClassWord2Vec(rows, vector_size=4, epochs=1).classes) == sorted(THEMES)


def test_an_encoder_is_part_of_the_vector_that_finds_classes():
    """Only the encoder knows that a text's length decides its class."""

    class ByLength:
        def encode(self, texts):
            return np.array([[len(text.split()) > 8, len(text.split()) <= 8] for text in texts], float)

    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in rng.integers(40, size=6 + 6 * (at % 2))) for at in range(300)]
    model = fast(n_classes=2, encoder=ByLength()).fit(texts)
    assert abs(np.mean((model.predict(texts) == model.classes_[0]) == np.arange(300) % 2) - 0.5) > 0.45


def test_with_few_labels_the_default_gives_tables_without_tensorflow():
    program = f"""
import sys
from gensim_classvec import ClassVecClassifier
model = ClassVecClassifier().fit({TEXTS[:12]}, {LABELS[:12]}, unlabelled={TEXTS[12:200]})
assert len(model.embeddings_.class_wv) == 3 and dir(model) and not {{"tensorflow", "keras"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_nothing_reads_as_calibrated_until_labels_have_checked_it(found, few):
    assert few.calibrated_ and not found.calibrated_
    with pytest.warns(UserWarning, match="only rank the texts"):
        assert found.predict_proba(NEW[0]).max(axis=1).mean() < 0.75
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert (found.margins(NEW[0]) >= 0).all() and len(found.predict(NEW[0])) == 300


def test_chosen_rows_make_up_no_score_and_checked_rows_teach_nothing():
    model, labels = fast(warm_start=True), LABELS[:15] + [None] * 885
    to_check, to_teach = model.fit(TEXTS, labels).worth_checking(TEXTS, 40), model.worth_labelling(TEXTS, 20)
    assert len({*to_check, *to_teach}) == 60 and min(to_check) >= 15
    for at in to_teach:
        labels[at] = LABELS[at]
    assert model.fit(TEXTS, labels).validation_scores()["rows"] == 15
    for at in to_check:  # every one of them wrong
        labels[at] = LABELS[(at + 1) % 3]
    scored = model.fit(TEXTS, labels).validation_scores()
    assert scored["rows"] == 40 and scored["accuracy"] < 0.1 and model.score(*NEW) > 0.97
    with pytest.warns(UserWarning, match="35 of 900 labelled texts are left out"):
        assert model.evaluate(TEXTS, LABELS)["rows"] == 865
    with pytest.raises(ValueError, match="label some others"):
        model.evaluate(TEXTS[:15], LABELS[:15])


def test_misleading_words_do_not_make_labels_worse():
    words = {"sport": "anyaa", "money": "anyab", "food": []}
    with_words, without = (fast(polarity=own).fit(TEXTS[:45], LABELS[:45], unlabelled=TEXTS) for own in (words, None))
    assert with_words.score(*NEW) >= without.score(*NEW) - 0.01


def test_labels_can_go_with_a_class_for_the_rest():
    texts, labels = posts(900, 2, [*THEMES, "law", "art"])
    known = [at for at, label in enumerate(labels[:50]) if label in THEMES]
    model = fast(polarity={"other": []}).fit(
        [texts[at] for at in known], [labels[at] for at in known], unlabelled=texts
    )
    assert model.score(texts, [label if label in THEMES else "other" for label in labels]) > 0.85


def test_rare_addresses_and_long_numbers_are_not_saved(tmp_path):
    private = ["jo.doe@example.org", "4111111111111111"]
    texts = [f"{text} {private[at % 2]}" if 20 <= at < 24 else text for at, text in enumerate(TEXTS)]
    fast().fit(texts[:15], LABELS[:15], unlabelled=texts[15:]).save(tmp_path / "model")
    header = np.load(tmp_path / "model")["header"].tobytes().decode()
    assert "sportaa" in header and not [word for word in private if word in header]


def test_a_dict_of_texts_is_refused_and_predicting_holds_no_table_of_scores():
    model = fast().fit([f"a{at // 3} b{at // 3} c{at}" for at in range(600)], [at // 3 for at in range(600)])
    with pytest.raises(TypeError, match="dict"):
        model.predict({"id": "a1 b1"})
    texts = [f"a{at % 200} z" for at in range(30_000)]
    tracemalloc.start()
    model.predict(texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000 * 200 * 4


def test_each_scores_interval_covers_the_truth():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 20_000, p=[0.6, 0.3, 0.1])
    guess = np.where(rng.random(20_000) < 0.7, truth, rng.integers(3, size=20_000))
    targets, predicted = np.eye(3, dtype=bool)[truth], np.eye(3, dtype=bool)[guess]
    whole, names = scores.summary([0, 1, 2], targets, predicted), ["accuracy", "macro_f1", "micro_f1"]
    covered = []
    for rows in rng.integers(20_000, size=(300, 150)):
        some = scores.summary([0, 1, 2], targets[rows], predicted[rows])
        pairs = [(some, whole, name) for name in names]
        pairs += [(some["classes"][2], whole["classes"][2], name) for name in ("precision", "recall", "f1")]
        covered.append(
            [own[f"{name}_interval"][0] <= true[name] <= own[f"{name}_interval"][1] for own, true, name in pairs]
        )
    assert np.mean(covered, axis=0).min() > 0.9


@pytest.mark.parametrize("checked", [0, 4, 29, 30, 200])
def test_shares_cover_the_truth_however_biased_the_classifier_and_however_few_the_rows(checked):
    rng = np.random.default_rng(0)
    truth = np.eye(3)[rng.choice(3, 5000, p=[0.72, 0.25, 0.03])]
    chances = np.where(rng.random((5000, 1)) < 0.85, 0.9 * truth, [0, 0.1, 0.8]) + 0.1 / 3
    covered, widths = [], []
    for _ in range(300):
        every = rng.permutation(5000)[:200]
        rows, weights = every[:checked], shares.weights_for(chances[every], truth[every])
        group = shares.Group(np.zeros(3), 0, chances.sum(axis=0), 5000, chances[rows], truth[rows])
        _, low, high = shares.estimate(group, weights, np.zeros(3))
        covered.append((low <= truth.mean(axis=0)) & (truth.mean(axis=0) <= high))
        widths.append(high - low)
    assert np.mean(covered, axis=0).min() >= (0.93 if checked < 30 else 0.89) and np.mean(covered) >= 0.93
    if checked == 200:
        assert np.mean(widths, axis=0)[1] < np.diff(scores.wilson(50, 200)) / 1.15


def test_shares_by_a_column_and_of_a_class_that_the_model_lacks(few):
    texts, truth = posts(1200, 5, [*THEMES, "law"])
    labels = [None] * 1200
    for at in few.worth_checking(texts, 200):
        labels[at] = truth[at]
    table = few.shares(texts, labels)
    assert list(table["label"]) == [*sorted(THEMES), "law"] and table["share"].sum() == pytest.approx(1, abs=0.05)
    assert ((table["low"] <= 0.25) & (table["high"] >= 0.25) & (table["high"] - table["low"] < 0.15)).all()
    by_month = few.shares(texts, labels, by=["March"] * 1192 + ["January"] * 8)
    assert (
        list(by_month["by"].unique()) == ["January", "March"] and (by_month["high"] - by_month["low"])[:4].min() > 0.5
    )


def test_shares_say_how_to_get_a_sample(few):
    for labels in (None, [None] * 900, LABELS[:15] + [None] * 885):
        with pytest.raises(ValueError, match="worth_checking"):
            few.shares(TEXTS, labels)


def test_a_huge_text_is_refused_at_once():
    with pytest.raises(ValueError, match="limit of 10,000,000 characters"):
        fast().fit(["a " * 5_000_001, "b"], ["x", "y"])
