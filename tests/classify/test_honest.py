"""A held-out score is honest, an option is used or refused, and labels and weights are scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from gensim_classvec import ClassVecClassifier
from gensim_classvec.classifier import likely_mislabelled

RNG = np.random.default_rng(0)
TEXTS = [" ".join(f"w{n}" for n in RNG.integers(3000, size=14)) for _ in range(900)]
LABELS = RNG.integers(2, size=900).tolist()  # which nothing predicts


def fast(**options):
    return ClassVecClassifier(recipe="fast", random_state=0, **options)


@pytest.mark.parametrize(
    "copied",
    [
        str,
        str.upper,
        "RT @someone: {} https://t.co/x".format,
        "{} and so say we".format,
        lambda text: text.replace(" ", " x ", 1),
    ],
)
@pytest.mark.parametrize("rows", [60, 600])
def test_copies_and_near_copies_stay_on_one_side(copied, rows):
    model = fast().fit(TEXTS[:rows] + list(map(copied, TEXTS[:rows])), LABELS[:rows] * 2)
    assert model.validation_scores()["accuracy"] < 0.7 and model.predict_proba(TEXTS[600:]).max(axis=1).mean() < 0.62


def test_the_network_is_not_taught_to_trust_a_copys_evidence():
    model = ClassVecClassifier(vector_size=8, filters=8, epochs=1, random_state=0).fit(
        TEXTS[:600] * 2, LABELS[:600] * 2
    )
    assert model.validation_scores()["accuracy"] < 0.65 and model.predict_proba(TEXTS[600:]).max(axis=1).mean() < 0.62


def test_a_form_that_all_texts_fill_in_does_not_make_them_copies():
    model = fast().fit([f"{text[:30]} {TEXTS[0]} {TEXTS[1]}" for text in TEXTS[2:602]], LABELS[:600])
    assert model.validation_scores()["rows"] == pytest.approx(60, abs=2)


def test_groups_stay_on_one_side():
    groups = np.arange(900) // 6
    texts, labels = (
        [f"{text} by{group} of{group}" for text, group in zip(TEXTS, groups, strict=True)],
        np.array(LABELS)[groups],
    )
    accuracy = [fast().fit(texts, labels, groups=own).validation_scores()["accuracy"] for own in (None, groups)]
    assert accuracy[0] > 0.9 and accuracy[1] < 0.75


@pytest.mark.parametrize("recipe", ["fast", "blend"])
def test_the_users_own_validation_rows_are_scored_and_teach_nothing(recipe):
    model = ClassVecClassifier(
        recipe=recipe, random_state=0, **{"epochs": 1, "filters": 8} if recipe == "blend" else {}
    )
    with pytest.warns(UserWarning, match="10 of 310 validation rows are copies"):
        model.fit(TEXTS[:600], LABELS[:600], validation=(TEXTS[590:], LABELS[590:]))
    assert model.validation_scores()["rows"] == 300
    np.testing.assert_allclose(model.predict_proba(TEXTS[600:]), model.validation_["probabilities"], atol=2e-3)


def test_too_few_distinct_texts_still_train_and_say_so():
    with pytest.warns(UserWarning, match="2 distinct texts or groups are too few"):
        model = fast().fit(["good day", "bad day"] * 50, [1, 0] * 50)
    assert model.validation_scores() is None and model.predict(["good", "bad"]).tolist() == [1, 0]


def test_a_wrong_label_is_not_hidden_by_its_copy():
    texts = [f"{'wet' if at % 2 else 'dry'} {text}" for at, text in enumerate(TEXTS[:200])]
    found = likely_mislabelled(texts + texts[:1] * 5, [1, *(at % 2 for at in range(1, 200))] + [1] * 5)
    assert {own["row"] for own in found} == {0, *range(200, 205)}


@pytest.mark.parametrize("filler", [300, 30_000])
def test_explain_explains_the_prediction_for_a_text_of_any_length(filler):
    model = fast().fit(
        [f"{'sunny' if at % 2 else 'rainy stormy windy'} {text}" for at, text in enumerate(TEXTS)], [0, 1] * 450
    )
    text = " ".join(["sunny", *(f"ж{at % 3000}" for at in range(filler)), "rainy stormy windy"])
    assert model.predict([text])[0] == 0 and {word for word, _ in model.explain(text, 3)} == {
        "rainy",
        "stormy",
        "windy",
    }


@pytest.mark.parametrize(
    "options, given",
    [
        ({"pretrained": "vectors.txt"}, {}),
        ({"embedding_options": {"sg": 0}}, {}),
        ({"vector_size": 300}, {}),
        ({"linear": False}, {}),
        ({"recipe": "paper", "class_tables": False}, {}),
        ({"recipe": "paper", "polarity": {"a": "flood"}}, {}),
    ],
)
def test_an_option_that_the_recipe_cannot_use_is_refused(options, given):
    with pytest.raises(ValueError, match=f"cannot use {[*options, *given][-1]}"):
        ClassVecClassifier(**{"recipe": "fast"} | options).fit(TEXTS, LABELS, **given)


Y = RNG.integers(2, size=(90, 3))
X = [" ".join([text[:25], *np.array(["flood", "fire", "storm"])[row > 0]]) for text, row in zip(TEXTS, Y, strict=False)]


@pytest.mark.parametrize(
    "form",
    [
        lambda y: 2 * y - 1,
        lambda y: (2 * y - 1).tolist(),
        lambda y: y > 0,
        sparse.csr_array,
        lambda y: pd.DataFrame(y, dtype="Int64"),
    ],
)
def test_every_form_of_a_label_matrix(form):
    model = fast().fit(X, form(Y))
    assert np.array_equal(model.predict_proba(X), fast().fit(X, Y).predict_proba(X)) and model.score(X, form(Y)) > 0.9


@pytest.mark.parametrize("dtype", [float, "Int64"])
def test_gaps_in_a_label_matrix(dtype):
    gaps = pd.DataFrame(Y, dtype=dtype)
    gaps.iloc[0] = None
    with pytest.warns(UserWarning, match="1 of 90 texts have no label"):
        assert fast().fit(X, gaps).classes_.tolist() == [0, 1, 2]
    gaps.iloc[1, 1] = None
    for y, message in ((gaps, "row 1 of y"), (Y * [1, 2, 3], "each column must be one label")):
        with pytest.raises(ValueError, match=message):
            fast().fit(X, y)


def test_weights():
    y = np.array(["ant", "bee", "cat"] * 30)
    texts = [f"{label} {text[:25]}" for label, text in zip(y, TEXTS, strict=False)]
    for model in (fast().fit(texts, y, sample_weight=y != "bee"), fast(class_weight={"bee": 0}).fit(texts, y)):
        assert model.classes_.tolist() == ["ant", "bee", "cat"] and model.predict_proba(["bee", ""])[:, 1].max() < 1e-6
    assert np.array_equal(fast().fit(texts, y, 2.0).predict_proba(texts), fast().fit(texts, y).predict_proba(texts))
    heavy = fast(class_weight=[{0: 1, 1: 30}, {}, {}]).fit(TEXTS[:90], Y).predict_proba(TEXTS[90:]).mean(axis=0)
    assert heavy[0] > 0.7 > heavy[1]
