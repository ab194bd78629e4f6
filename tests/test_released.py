"""The two promises. A file in released/ has its format's version in its name, and is never made again.

Beside each is what that release read from it: a model's arrays, or a classifier's probabilities for NEW.
"""

import os
import pickle
from pathlib import Path

import numpy as np
import pytest

from gensim_classvec import ClassVecClassifier, ClassWord2Vec, Doc2Vec, FastText, TaggedSentence, Word2Vec, embeddings
from gensim_classvec.annotate import tokenize
from gensim_classvec.cnn import SequenceEncoder

RELEASED = Path(__file__).parent / "released"
NEW = ["The FLOOD and the wind!", "stir the flour and water", "", "xx pic.twitter.com/XyZ AT&T; 洪水来了 rain salt 42"]
NEW_2 = [*NEW[:2], "?", NEW[3], "L'eau d’Irène, Haus\u00adhalt İSTANBUL ΟΔΟΣ", "flood " * 260 + "salt " * 300]
KINDS = ["joint-skip-gram", "shift", "split", "dw", "attributes", "side-files", "checkpoint"]
MORE = [TaggedSentence(["water", "hail", "rain"], "storm", tags=["new"])] * 20


def assert_holds(model, name):
    found = {"wv": model.wv, **{f"class {label}": kv for label, kv in getattr(model, "class_wv", {}).items()}}
    for attribute, av in model.av.items():
        found |= {f"av {attribute}": av, f"composed {attribute}": model.composed_wv(attribute)}
    found |= {name: getattr(model, name) for name in ("dv", "syn1", "syn1neg") if hasattr(model, name)}
    found |= {"unseen": model.wv["flooded"]} if isinstance(model, FastText) else {}
    saved = np.load(RELEASED / f"{name}.npz")
    assert found.keys() == saved.keys()
    for key, part in found.items():
        np.testing.assert_allclose(getattr(part, "vectors", part), saved[key], atol=1e-7, err_msg=key)


def assert_trains_on(model):
    before = model.wv["water"].copy()
    model.build_vocab(MORE, update=True)
    model.train(MORE, total_examples=20, epochs=2)
    assert "hail" in model.wv and not np.array_equal(model.wv["water"], before)


@pytest.mark.parametrize("kind", [Word2Vec, ClassWord2Vec, Doc2Vec])
def test_each_kind_of_model(kind):
    model, saved = kind.load(RELEASED / f"{kind.__name__}-1.model"), np.load(RELEASED / f"{kind.__name__}-1.npz")
    tables = {"wv": model.wv, "av": model.av["label"], "dv": getattr(model, "dv", None)}
    tables |= getattr(model, "class_wv", {})
    assert type(model) is kind and len(saved) == (2 if kind is Word2Vec else 3)
    for name, vectors in saved.items():
        np.testing.assert_array_equal(tables[name].vectors, vectors)
    assert_trains_on(model)


@pytest.mark.parametrize(
    "name",
    [f"{name}-1" for name in KINDS]
    + [f"{name}-2" for name in (*KINDS, "Word2Vec", "Doc2Vec", "FastText", "ClassWord2Vec", "pickled", "patched")],
)
def test_a_model_is_whole_and_stays_so_when_saved_again(name, tmp_path):
    Word2Vec.load(RELEASED / f"{name}.model").save(tmp_path / "again", sep_limit=10)
    for path in (RELEASED / f"{name}.model", tmp_path / "again"):
        model = Word2Vec.load(path)
        assert_holds(model, name)
        assert_trains_on(model)


@pytest.mark.parametrize("version", [1, 2])
def test_side_files_are_mapped(version):
    model = ClassWord2Vec.load(RELEASED / f"side-files-{version}.model", mmap="r")
    assert isinstance(model.pair_vectors, np.memmap) and isinstance(model.av["initial"].vectors, np.memmap)
    assert_holds(model, f"side-files-{version}")


@pytest.mark.parametrize("version", [1, 2])
def test_embeddings_only(version):
    assert_holds(embeddings.load(RELEASED / f"embeddings-only-{version}.model"), f"embeddings-only-{version}")


def test_other_things_that_users_pickle():
    row, function, corpus, callback = pickle.loads((RELEASED / "others-2.pickle").read_bytes())
    assert (row.label, row.tags, len(row), callback.patience) == ("storm", [0], 10, 4) and function is tokenize
    assert [own.attributes for own in corpus] == [{"lemma": ["GEESE", "FLEW"]}]


def opened(name):
    path = RELEASED / f"{name}.model"
    return pickle.loads(path.read_bytes()) if "pickled" in name else ClassVecClassifier.load(path)


@pytest.mark.parametrize(
    "name",
    ["ClassVecClassifier", *(f"classifier-{x}" for x in ("paper", "fast", "several", "pickled", "encoder", "hub"))],
)
def test_a_classifier_of_version_2_predicts_as_it_did(name, tmp_path, monkeypatch):
    """That release pooled the encoder in encoder-2/ by the mean, though its settings ask for the maximum."""
    monkeypatch.chdir(RELEASED)
    if "hub" not in name:
        classifier = opened(f"{name}-2")
    elif os.environ.get("CI"):
        classifier = ClassVecClassifier.load(f"{name}-2.model", encoder="Xenova/all-MiniLM-L6-v2")
    else:
        pytest.skip("downloads a model, so it runs only where CI is set")
    classifier.save(tmp_path / "again")
    for each in (classifier, ClassVecClassifier.load(tmp_path / "again"), pickle.loads(pickle.dumps(classifier))):
        np.testing.assert_allclose(each.predict_proba(NEW_2), np.load(f"{name}-2.npy"), atol=1e-5)
        assert each.validation_scores()["rows"] == 80


@pytest.mark.parametrize(
    "name",
    [
        "ClassVecClassifier-3",
        *(f"classifier-{x}-3" for x in ("paper", "fast", "several", "pickled", "encoder")),
        *(f"classifier-{x}-4" for x in ("few", "few-fast", "few-pickled", "words")),
    ],
)
def test_a_classifier_of_version_3_or_4_predicts_as_it_did(name, tmp_path, monkeypatch):
    monkeypatch.chdir(RELEASED)
    classifier = opened(name)
    classifier.save(tmp_path / "again")
    for each in (classifier, ClassVecClassifier.load(tmp_path / "again"), pickle.loads(pickle.dumps(classifier))):
        np.testing.assert_allclose(each.predict_proba(NEW_2), np.load(f"{name}.npy"), atol=1e-5)
        assert "words" in name or each.validation_scores()["rows"] == 80


@pytest.mark.parametrize("version", [1, 2])
def test_an_export(version):
    model, tables = (
        ClassWord2Vec.load(RELEASED / "ClassWord2Vec-2.model"),
        embeddings.load_tables(RELEASED / f"export-{version}"),
    )
    assert list(tables) == model.classes
    for label, table in tables.items():
        np.testing.assert_allclose(table.vectors, model.class_wv[label].vectors, atol=1e-6)


@pytest.mark.parametrize(
    "name",
    [
        "ClassVecClassifier",
        *(f"classifier-{x}" for x in ("paper", "paper-many", "split", "several", "many", "pickled")),
    ],
)
def test_a_classifier_predicts_as_it_did_and_does_so_when_saved_again(name, tmp_path):
    classifier, expected = opened(f"{name}-1"), np.load(RELEASED / f"{name}-1.npy")
    classifier.save(tmp_path / "again")
    for each in (classifier, ClassVecClassifier.load(tmp_path / "again"), pickle.loads(pickle.dumps(classifier))):
        np.testing.assert_allclose(each.predict_proba(NEW[: len(expected)]), expected, atol=1e-5)
        assert each.embeddings_.method == each.method and each.validation_.keys() >= {"targets", "probabilities"}


def test_a_sequence_encoder():
    assert SequenceEncoder.load(RELEASED / "SequenceEncoder-1.json")([["water", "x", 7]]).tolist() == [[3, 1, 4, 0]]


def test_classes_saved_as_floats_match_new_files():
    classifier = ClassVecClassifier.load(RELEASED / "classifier-many-1.model")
    predicted = classifier.predict(NEW).tolist()
    assert all(label.endswith(".0") for label in predicted)
    plain = [label.removesuffix(".0") for label in predicted]
    assert classifier.score(NEW, plain) == classifier.evaluate(NEW, map(int, plain))["accuracy"] == 1
