import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import TOPICS, labelled_rows
from gensim.models import KeyedVectors
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

from gensim_classvec import ClassVecClassifier, ClassWord2Vec, TaggedSentence
from gensim_classvec._classify.blend import Blend
from gensim_classvec._classify.features.evidence import Evidence, out_of_fold
from gensim_classvec._classify.features.ngrams import Ngrams
from gensim_classvec._classify.features.positions import EmbeddingLookup
from gensim_classvec._classify.features.texts import Reading, Texts
from gensim_classvec._classify.members.member import Member
from gensim_classvec._classify.recipes import MEMBERS, RECIPES, ClassifierRecipe
from gensim_classvec._support import upgrade as _upgrade

pytestmark = pytest.mark.slow

ROWS = sorted(labelled_rows(200), key=lambda row: row.label)
TEXTS, LABELS = [" ".join(row.words) for row in ROWS], [row.label for row in ROWS]
NEW = ["The FLOOD and the wind!", "stir the flour and water"]


def small(**options):
    return ClassVecClassifier(**{"vector_size": 8, "filters": 8, "epochs": 2, "random_state": 0} | options)


@pytest.fixture(scope="module")
def fitted():
    return small().fit(TEXTS, LABELS)


def test_rows_sorted_by_label(fitted):
    assert fitted.classes_.tolist() == ["recipe", "storm"] and fitted.predict(NEW).tolist() == ["storm", "recipe"]
    assert fitted.validation_["targets"].sum(axis=0).tolist() == [10, 10]
    assert fitted.embeddings_.class_counts.sum() == 180 * 10  # the held-out rows' labels never reached them
    assert fitted.score([*NEW, "salt", "rain"], ["storm", "storm", None, "unheard"]) == pytest.approx(1 / 3)


def test_odd_texts_get_the_same_prediction_in_any_batch(fitted):
    texts = ["", "zzz qqq", "salt", ["flood", "rain"], "flood " * 1_000_000]
    together = fitted.predict_proba(texts)
    np.testing.assert_allclose(together.sum(axis=1), 1)
    np.testing.assert_allclose(together[:4], [fitted.predict_proba([text])[0] for text in texts[:4]], atol=1e-5)
    assert together[4, 1] > 0.5 and fitted.predict([]).shape == (0,)


def test_one_random_state_gives_one_result(fitted):
    again = clone(fitted).fit(pd.Series(TEXTS, index=range(200, 0, -1)), pd.Series(LABELS))
    np.testing.assert_array_equal(again.predict_proba(NEW), fitted.predict_proba(NEW))


def test_explain(fitted):
    weights = fitted.explain("the flood and more salt levee", label="storm")
    assert {word for word, _ in weights[:2]} == {"flood", "levee"} and weights[-1][0] == "salt" and weights[-1][1] < 0
    assert fitted.explain("") == []


def test_saving_and_pickling(fitted, tmp_path, monkeypatch):
    copies = [pickle.loads(pickle.dumps(fitted))]
    fitted.save(tmp_path / "model")
    with monkeypatch.context() as patch:
        for name in ("load", "loads", "Unpickler"):
            patch.setattr(pickle, name, None)
        copies.append(ClassVecClassifier.load(tmp_path / "model"))
    for other in copies:
        np.testing.assert_array_equal(other.predict_proba(NEW), fitted.predict_proba(NEW))
        assert other.get_params() == fitted.get_params()
        assert other.embeddings_.compare("water") == fitted.embeddings_.compare("water")
        assert other.embeddings_.train(ROWS, total_examples=200, epochs=1)[1] == 2000

    (tmp_path / "cut").write_bytes((tmp_path / "model").read_bytes()[:5000])
    with pytest.raises(ValueError, match="damaged"):
        ClassVecClassifier.load(tmp_path / "cut")
    with monkeypatch.context() as patch:
        patch.setattr(_upgrade.CLASSIFIER, "version", 99)
        fitted.save(tmp_path / "model")
    with pytest.raises(ValueError, match="version 99.*newer"):
        ClassVecClassifier.load(tmp_path / "model")


@pytest.mark.parametrize("recipe", ["blend", "paper"])
def test_many_classes_with_awkward_labels(recipe, tmp_path):
    labels = ["very good", "a/b", "../x", "Pos", "pos", "NA", -1, 0.5, 200000]
    texts = [f"word{at % 9} the word{at % 9} filler{at % 4}" for at in range(180)]
    model = small(recipe=recipe, epochs=8, filters=32).fit([*texts, "only once"], [*labels * 20, "single"])
    model.save(tmp_path / "model")
    assert ClassVecClassifier.load(tmp_path / "model").predict(texts[:9]).tolist() == labels


@pytest.mark.parametrize("form", ["sets", "indicator"])
def test_several_labels(form):
    texts = TEXTS + [f"{a} {b}" for a, b in zip(TEXTS[:60], TEXTS[100:], strict=False)] + ["the and some"] * 20
    sets = [[label] for label in LABELS] + [["recipe", "storm"]] * 60 + [[]] * 20
    y = sets if form == "sets" else np.array([["recipe" in row, "storm" in row] for row in sets], int)
    model = small(epochs=4).fit(texts, y)
    predicted = model.predict([texts[0], texts[200], texts[-1]])
    assert list(map(list, predicted)) == [list(y[at]) for at in (0, 200, -1)] and model.score(texts, y) > 0.9


def test_balanced_weights_find_a_rare_class():
    rng = np.random.default_rng(0)
    y = np.arange(2040) < 40  # 50 to 1; "cue" marks every rare text, but even more common ones
    texts = [f"{'cue' if rare or rng.random() < 0.1 else 'plain'} text" for rare in y]
    assert small().fit(texts, y).predict(["cue text"]).tolist() == [False]
    assert small(class_weight="balanced").fit(texts, y).predict(["cue text", "plain text"]).tolist() == [True, False]
    assert small().fit(texts, y, sample_weight=1 + 49 * y).predict(["cue text"]).tolist() == [True]


def test_pretrained_and_unlabelled_text():
    kv, rng = KeyedVectors(6), np.random.default_rng(0)
    for sign, words in ((1, [*TOPICS["storm"], "xx"]), (-1, [*TOPICS["recipe"], "qq"])):
        kv.add_vectors(words, sign + rng.normal(0, 0.1, (7, 6)))
    with pytest.warns(UserWarning, match="1 of 201 texts have no label"):
        model = small(pretrained=kv, evidence=False, linear=False).fit(
            [*TEXTS, "hail hail"], [*LABELS, np.nan], unlabelled=["sleet sleet"]
        )
    assert model.predict(["xx xx", "qq qq"]).tolist() == ["storm", "recipe"]
    assert "hail" in model.embeddings_.wv and "sleet" in model.embeddings_.wv


def test_half_a_surrogate_pair_is_a_word_like_any_other(tmp_path):
    small().fit(["\ud83d"] * 5 + ["\ud83c"] * 5, [1] * 5 + [0] * 5).save(tmp_path / "model")
    assert ClassVecClassifier.load(tmp_path / "model").predict(["\ud83d", "\ud83c"]).tolist() == [1, 0]


@pytest.mark.parametrize("seed", range(3))
def test_two_texts(seed):
    assert small(random_state=seed).fit(["good", "bad"], [1, 0]).predict(["good", "bad"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    "texts, labels, options, message",
    [
        (TEXTS, ["a"] * 200, {}, "two classes"),
        ([*TEXTS[1:], np.nan], LABELS, {}, "text 199 is nan"),
        (TEXTS, LABELS[1:], {}, "200 texts and 199 labels"),
        (TEXTS, range(200), {}, "really the classes"),
        ("one text", LABELS, {}, "list of texts"),
        (["", ""], [0, 1], {}, "no words"),
        ([], [], {}, "0 texts"),
        (TEXTS, LABELS, {"recipe": "soup"}, "recipe"),
        (TEXTS, LABELS, {"class_weight": {"sea": 2}}, "'sea'"),
    ],
)
def test_bad_input_names_its_cause(texts, labels, options, message):
    model = small(**options)
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(texts, labels)
    with pytest.raises(NotFittedError):
        model.predict(NEW)


def test_a_grid_search_over_a_pipeline():
    search = GridSearchCV(Pipeline([("cnn", small(epochs=1))]), {"cnn__method": ["split"]}, cv=2, scoring="roc_auc")
    assert search.fit(TEXTS, LABELS).best_score_ > 0.95


def on_random_labels():
    """The accuracy of `validation_`, and how sure the network is of new texts. Chance is 0.5 for both."""
    rng = np.random.default_rng(0)
    texts = [[f"w{n}" for n in rng.integers(1500, size=8)] for _ in range(1200)]
    model = small(validation_fraction=0.4, epochs=1, batch_size=8).fit(texts[:1000], rng.integers(2, size=1000))
    scores = model._fitted.members["network"].scores(Texts(Reading(True).read(texts[1000:])))
    return model.validation_scores()["accuracy"], softmax(scores, axis=1).max(axis=1).mean()


def test_random_labels_validate_at_chance():
    accuracy, confidence = on_random_labels()
    assert abs(accuracy - 0.5) < 0.07 and confidence < 0.65


def test_that_test_fails_without_the_folds(monkeypatch):
    def in_sample(grams, presence, targets, weights, tokens, rng, group):
        return Evidence.of(presence, targets, weights).at(grams, tokens)

    monkeypatch.setattr("gensim_classvec._classify.members.network.out_of_fold", in_sample)
    assert on_random_labels()[1] > 0.65


def test_that_test_fails_if_held_out_labels_are_counted(monkeypatch):
    linear = MEMBERS["linear"]
    monkeypatch.setattr(linear, "_fit", lambda training, known, fit=linear._fit: fit(training, np.ones_like(known)))
    assert on_random_labels()[0] > 0.57


def test_out_of_fold_evidence_never_counts_a_texts_own_label():
    grams = Ngrams.commonest([["shared", f"own{at}"] for at in range(20)])
    presence = grams.presence()
    targets, tokens = np.eye(2)[np.arange(20) % 2], np.arange(40)
    assert Evidence.of(presence, targets, np.ones(20)).at(grams, tokens)[1::2, 0].all()
    held = out_of_fold(grams, presence, targets, np.ones(20), tokens, np.random.default_rng(0), np.arange(20))
    assert not held[1::2, :4].any() and held[0::2, 0, -1].all()


@pytest.mark.parametrize("method", ["joint", "shift", "split"])
@pytest.mark.parametrize("sg", [0, 1])
def test_the_second_tower_reads_the_class_tables(sg, method):
    model = ClassWord2Vec(ROWS, sg=sg, method=method, vector_size=4, sample=0)
    tables, rows = EmbeddingLookup(model, KeyedVectors(4), ["storm", "recipe"]), np.arange(len(model.wv))
    np.testing.assert_allclose(
        tables.in_class(rows, 0 * rows) - tables.general(rows),
        model.class_wv["storm"].vectors - model.wv.vectors,
        atol=1e-5,
    )


class Cue(Member):
    @classmethod
    def fit(cls, training):
        member = cls(training.labels)
        return member, member.scores(training.texts)[training.validated]

    def scores(self, texts):
        return np.array([[0, 1e4 * ("cue" in text.words)] for text in texts.rows])


def test_a_member_is_a_class_and_a_place_in_a_recipe(tmp_path, monkeypatch):
    monkeypatch.setitem(MEMBERS, "cue", Cue)
    monkeypatch.setitem(RECIPES, "fast", ClassifierRecipe(("linear", "cue"), ()))
    small(recipe="fast").fit(TEXTS, LABELS).save(tmp_path / "model")
    assert ClassVecClassifier.load(tmp_path / "model").predict(["salt", "salt cue"]).tolist() == ["recipe", "storm"]


def test_training_the_embeddings_on_changes_no_prediction(fitted, tmp_path):
    model, new = pickle.loads(pickle.dumps(fitted)), [*NEW, "hail and sleet"]
    more = [TaggedSentence(["hail", "sleet", "flood", "salt"], "storm")] * 50
    model.embeddings_.build_vocab(more, update=True)
    model.embeddings_.train(more, total_examples=50, epochs=5)
    model.save(tmp_path / "model")
    for each in (model, ClassVecClassifier.load(tmp_path / "model")):
        np.testing.assert_array_equal(each.predict_proba(new), fitted.predict_proba(new))
        assert "hail" in each.embeddings_.wv


def test_the_blend_recovers_a_known_temperature():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(2, 5000, 3))
    targets = np.eye(3)[(2 * scores[0] + rng.gumbel(size=(5000, 3))).argmax(axis=1)]
    np.testing.assert_allclose(Blend.fit(scores, targets, np.ones(5000), False)[0].weights, [2, 0], atol=0.1)


def test_labels_keep_the_form_that_fit_saw_and_a_range_saves(tmp_path):
    model = small(widths=range(1, 3), epochs=1).fit(["a b", "a", "b"] * 20, [[0, 1], [0], [1]] * 20)
    model.save(tmp_path / "model")
    assert model.predict(["a b"] * 2) == [[0, 1]] * 2 and model.score(["a b"] * 2, [[0, 1]] * 2) == 1


def test_any_changed_byte_is_named_or_harmless(fitted, tmp_path):
    fitted.save(tmp_path / "model")
    whole, refused = (tmp_path / "model").read_bytes(), 0
    for at in [*range(0, 200, 3), *range(200, len(whole), len(whole) // 60), *range(len(whole) - 200, len(whole), 3)]:
        (tmp_path / "bad").write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            state = ClassVecClassifier.load(tmp_path / "bad")._fitted.members["linear"]
            np.testing.assert_array_equal(state.coefficients, fitted._fitted.members["linear"].coefficients)
        except ValueError as error:
            refused += str(tmp_path / "bad") in str(error) or pytest.fail(str(error))
    assert refused > 100


def test_the_network_trains_on_a_few_shapes(monkeypatch):
    import keras

    shapes, rng = set(), np.random.default_rng(0)
    monkeypatch.setattr(keras.Model, "train_on_batch", lambda self, x, *_: shapes.add(x[0].shape) or 0.0)
    small(epochs=1).fit([["a"] * n for n in rng.integers(1, 60, 3000)], rng.integers(2, size=3000))
    assert shapes == {(64, length) for length in (8, 16, 24, 32, 48, 64)}
