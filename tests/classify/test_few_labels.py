"""Learning from unlabelled text, from a word for each class, and from the rows that are worth labelling."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from gensim_classvec import ClassVecClassifier

THEMES = ["sport", "money", "food"]
pytestmark = pytest.mark.filterwarnings("ignore:.*have no label")


def spelt(number):
    return chr(ord("a") + number // 15) + chr(ord("a") + number % 15)


def posts(count, seed, themes=THEMES):
    """Each theme has so many words that a few labelled posts show only a little of it."""
    rng, labels = np.random.default_rng(seed), [themes[at % len(themes)] for at in range(count)]
    texts = []
    for label in labels:
        words = [label + spelt(word) for word in rng.integers(150, size=6)]
        words += ["any" + spelt(word) for word in rng.integers(40, size=6)] + [label] * (rng.random() < 0.2)
        texts.append(" ".join(rng.permutation(words)))
    return texts, labels


TEXTS, LABELS = posts(900, 0)
NEW = posts(300, 1)


def fast(**options):
    return ClassVecClassifier(**{"recipe": "fast", "random_state": 0} | options)


def small(**options):
    return ClassVecClassifier(**{"vector_size": 8, "filters": 8, "random_state": 0} | options)


@pytest.fixture(scope="module")
def self_trained():
    return small(warm_start=True).fit(TEXTS[:15], LABELS[:15], unlabelled=TEXTS[15:])


@pytest.fixture(scope="module")
def quick():
    return fast(warm_start=True).fit(TEXTS[:15], LABELS[:15], unlabelled=TEXTS[15:])


def test_unlabelled_text_teaches_words_that_no_labelled_text_has(self_trained, quick):
    texts, labels = ([theme + spelt(word) for theme in THEMES for word in range(150)], np.repeat(THEMES, 150))
    assert self_trained.score(texts, labels) > 0.9 and quick.score(texts, labels) > 0.9
    assert self_trained.score(*NEW) > 0.97 and quick.score(*NEW) > 0.97


def test_text_on_another_subject_teaches_nothing():
    other = [" ".join(word[::-1] for word in text.split()) for text in TEXTS]
    with_it, without = (fast().fit(TEXTS[:30], LABELS[:30], unlabelled=extra) for extra in (other, []))
    np.testing.assert_allclose(with_it.predict_proba(NEW[0]), without.predict_proba(NEW[0]))


def test_a_missing_label_is_unlabelled_text(quick):
    model = fast(warm_start=True).fit(TEXTS, LABELS[:15] + [None] * 885)
    np.testing.assert_array_equal(model.predict_proba(NEW[0]), quick.predict_proba(NEW[0]))


def test_the_fast_recipe_imports_no_tensorflow():
    program = f"""
import sys
from gensim_classvec import ClassVecClassifier
model = ClassVecClassifier(recipe="fast", polarity={{"a": "sport", "b": "money"}}).fit({TEXTS[:200]})
assert model.worth_labelling({TEXTS[:50]}) and not {{"tensorflow", "keras"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_tables_hold_all_the_text(self_trained):
    tables = self_trained.embeddings_.class_wv
    for word, expected in (("sportbb", [1, 0, 0]), ("food", [0, 0, 1])):
        uses = sum(text.split().count(word) for text in TEXTS)
        assert [tables[label].get_vecattr(word, "class_count") / uses for label in THEMES] == expected


def test_only_given_labels_are_scored(self_trained):
    assert self_trained.validation_scores()["rows"] == 15
    assert (
        fast(polarity={theme: theme for theme in THEMES})
        .fit(TEXTS[:9], LABELS[:9], unlabelled=TEXTS[9:])
        .validation_scores()["rows"]
        == 9
    )


def test_random_labels_score_at_chance():
    """A guess carries the labels that made it, so one that reached a fold's model would show here."""
    model, rng, scores = fast(warm_start=True), np.random.default_rng(0), []
    for _ in range(4):
        model.fit(TEXTS[:40], rng.permutation(np.arange(40) % 2), unlabelled=TEXTS[40:])
        scores.append(model.validation_scores()["accuracy"])
    assert np.mean(scores) < 0.62


def test_what_it_learned_is_saved(self_trained, tmp_path):
    self_trained.save(tmp_path / "model")
    for model in (ClassVecClassifier.load(tmp_path / "model"), pickle.loads(pickle.dumps(self_trained))):
        np.testing.assert_array_equal(model.predict_proba(NEW[0]), self_trained.predict_proba(NEW[0]))
        assert model.worth_labelling(TEXTS, 5) == self_trained.worth_labelling(TEXTS, 5)
        vectors = model._fitted.vectors
        assert model.fit(TEXTS[:30], LABELS[:30], unlabelled=TEXTS)._fitted.vectors is vectors


def test_several_labels_a_text():
    labels = [[label, "long"] if "anyab" in text else [label] for text, label in zip(TEXTS, LABELS, strict=True)]
    model = fast().fit(TEXTS[:60], labels[:60], unlabelled=TEXTS[60:])
    assert np.mean([label in row for row, label in zip(model.predict(NEW[0]), NEW[1], strict=True)]) > 0.9
    assert len(set(model.worth_labelling(TEXTS, 6))) == 6


@pytest.mark.parametrize("make", [fast, small])
def test_a_word_for_each_class(make):
    model = make(polarity={"sport": "Sport", "money": ["money", "moneyad"], "food": "food"}).fit(TEXTS)
    assert model.score(*NEW) > 0.97
    assert model.validation_scores() is None and len(model.validation_["targets"]) == 0


def test_a_class_with_no_words_takes_the_rest():
    model = fast(polarity={"sport": "sport", "other": []}).fit(TEXTS)
    assert model.score(NEW[0], [label if label == "sport" else "other" for label in NEW[1]]) > 0.9


def test_a_phrase_counts_only_in_its_order():
    starts = {"sport": "new york ", "money": "york new ", "food": ""}
    texts = [starts[label] * (at % 4 == 0) + text for at, (text, label) in enumerate(zip(TEXTS, LABELS, strict=True))]
    assert fast(polarity={"sport": "New York", "money": "york new", "food": "food"}).fit(texts).score(*NEW) > 0.9


def test_words_for_some_classes_and_labels_for_another():
    model = fast(polarity={"sport": "sport", "money": "money"}).fit(TEXTS[2:30:3], LABELS[2:30:3], unlabelled=TEXTS)
    assert model.score(*NEW) > 0.9


@pytest.mark.parametrize(
    ("polarity", "error", "message"),
    [
        ({"a": "sprot", "b": "money"}, ValueError, "'sprot'. Did you mean 'sport'"),
        ({"a": "sport money", "b": "food"}, ValueError, "never in that order"),
        ({"a": "sport", "b": "Sport"}, ValueError, "two classes"),
        ({"a": "sport", "b": [], "c": []}, ValueError, "only one class can take"),
        ({"a": [], "b": []}, ValueError, "no class a word"),
        ({"a": "sport"}, ValueError, "class"),
        ({"a": 3, "b": "money"}, TypeError, "not a string"),
        (["sport", "money"], TypeError, "maps classes to words"),
        (None, ValueError, "needs labels as y, or a word for each class"),
    ],
)
def test_bad_polarity_is_refused(polarity, error, message):
    with pytest.raises(error, match=message):
        fast(polarity=polarity).fit(TEXTS)


def test_suggestions_are_new_distinct_and_unsure(quick):
    mixed = [f"{TEXTS[at]} {TEXTS[at + 1]}" for at in range(30, 120, 2)]
    copies = [form.format(text) for text in mixed + TEXTS[:15] for form in ("{}", "RT @someone: {}", "'{}!")]
    texts = ["", "?!", *TEXTS[200:600], *copies]
    chosen = quick.worth_labelling(texts, 10)
    assert len({(at - 402) // 3 for at in chosen}) == 10
    assert np.mean([402 <= at < 402 + 3 * len(mixed) for at in chosen]) >= 0.5
    assert quick.worth_labelling(["", *copies[-45:]], 10) == []
    assert quick.worth_labelling([TEXTS[50]] * 4, 3) == [0]


def test_a_warm_start_keeps_vectors_only_while_they_serve(quick):
    model = pickle.loads(pickle.dumps(quick))
    vectors = model._fitted.vectors
    renamed = [{"sport": "food", "food": "sport"}.get(label, label) for label in LABELS[:30]]
    assert model.fit(TEXTS[:30], renamed, unlabelled=TEXTS)._fitted.vectors is vectors
    assert model.predict(["sportaa sportab sportac"]).tolist() == ["food"]

    texts, labels = posts(600, 2, ["law", "art"])
    assert model.fit(texts[:10], labels[:10], unlabelled=texts).score(*posts(100, 3, ["law", "art"])) > 0.95
    vectors = model._fitted.vectors
    assert (
        model.set_params(warm_start=False).fit(texts[:10], labels[:10], unlabelled=texts)._fitted.vectors is not vectors
    )
