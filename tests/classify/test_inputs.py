"""Every method takes its texts through one function, and its labels through another."""

import numpy as np
import pandas as pd
import pytest
from conftest import labelled_rows

from gensim_classvec import ClassVecClassifier

ROWS = labelled_rows(90)
TEXTS = [" ".join(row.words) + f" {cue}" for row, cue in zip(ROWS, ["a", "b", "c"] * 30, strict=True)]
LABELS = ["a", "b", "c"] * 30
ONE_HOT = pd.get_dummies(pd.Series(LABELS)).astype(int)
METHODS = {
    "fit": lambda model, texts: fast().fit(texts, LABELS).predict_proba(TEXTS).tolist(),
    "unlabelled": lambda model, texts: fast().fit(TEXTS[:9], LABELS[:9], unlabelled=texts).score(TEXTS, LABELS),
    "predict_proba": lambda model, texts: model.predict_proba(texts).tolist(),
    "evaluate": lambda model, texts: model.evaluate(texts, LABELS),
    "worth_labelling": lambda model, texts: model.worth_labelling(texts, 3),
}


def fast():
    return ClassVecClassifier(recipe="fast", random_state=0)


@pytest.fixture(scope="module")
def model():
    return fast().fit(TEXTS[:60], LABELS[:60])


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_a_column_of_texts_reads_as_the_texts_and_two_are_refused(model, method):
    expected = method(model, TEXTS)
    for column in ([[text] for text in TEXTS], [(text,) for text in TEXTS], pd.DataFrame({"text": TEXTS})):
        assert method(model, column) == expected
    with pytest.raises(ValueError, match="pass each text as one string"):
        method(model, [[text, text] for text in TEXTS])


def test_a_matrix_of_labels_is_matched_by_name_or_must_have_every_column():
    model = fast().fit(TEXTS, ONE_HOT)
    expected = model.score(TEXTS, ONE_HOT)
    assert expected > 0.9 and model.score(TEXTS, ONE_HOT[["c", "a", "b"]]) == expected
    assert model.score(TEXTS[1::3], ONE_HOT[["b", "c"]][1::3]) == model.score(TEXTS[1::3], ONE_HOT[1::3])
    narrow = ONE_HOT.to_numpy()[:, 1:]
    with pytest.raises(ValueError, match="2 columns, and the classifier has 3"):
        model.evaluate(TEXTS, narrow)
    with pytest.raises(ValueError, match="2 columns, and the classifier has 3"):
        fast().fit(TEXTS[:60], ONE_HOT[:60], validation=(TEXTS[60:], narrow[60:]))


@pytest.mark.parametrize("values", [("yes", "no"), ("high", "low"), (2, 3)])
def test_columns_that_answer_different_questions_are_not_pooled(values):
    table = pd.DataFrame(np.random.default_rng(0).choice(values, (90, 2)), columns=["urgent", "angry"])
    with pytest.raises(ValueError, match="each column must be one label"):
        fast().fit(TEXTS, table)


def test_mean_ratings_are_not_taken_for_classes_in_silence():
    with pytest.warns(UserWarning, match="numbers with fractions"):
        fast().fit(TEXTS, [round(1 + at % 13 / 3, 2) for at in range(90)])
