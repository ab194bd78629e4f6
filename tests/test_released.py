"""The two promises. The files in released/ were saved by the release that their number names, and are never made again.

Beside each is what that release read from it: a model's arrays, or a classifier's probabilities for NEW.
"""

import json
import pickle
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from gensim_classvec import ClassVecClassifier, ClassWord2Vec, Doc2Vec, TaggedSentence, Word2Vec, embeddings
from gensim_classvec.cnn import SequenceEncoder

RELEASED = Path(__file__).parent / "released"
NEW = ["The FLOOD and the wind!", "stir the flour and water", "", "xx pic.twitter.com/XyZ AT&T; 洪水来了 rain salt 42"]
MORE = [TaggedSentence(["water", "hail", "rain"], "storm", tags=["new"])] * 20


def assert_holds(model, name):
    found = {"wv": model.wv, **{f"class {label}": kv for label, kv in getattr(model, "class_wv", {}).items()}}
    for attribute, av in model.av.items():
        found |= {f"av {attribute}": av, f"composed {attribute}": model.composed_wv(attribute)}
    found |= {name: getattr(model, name) for name in ("dv", "syn1", "syn1neg") if hasattr(model, name)}
    saved = np.load(RELEASED / f"{name}-1.npz")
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


@pytest.mark.parametrize("name", ["joint-skip-gram", "shift", "split", "dw", "attributes", "side-files", "checkpoint"])
def test_a_model_is_whole_and_stays_so_when_saved_again(name, tmp_path):
    Word2Vec.load(RELEASED / f"{name}-1.model").save(tmp_path / "again", sep_limit=10)
    for path in (RELEASED / f"{name}-1.model", tmp_path / "again"):
        model = Word2Vec.load(path)
        assert_holds(model, name)
        assert_trains_on(model)


def test_side_files_are_mapped():
    model = ClassWord2Vec.load(RELEASED / "side-files-1.model", mmap="r")
    assert isinstance(model.pair_vectors, np.memmap) and isinstance(model.av["initial"].vectors, np.memmap)
    assert_holds(model, "side-files")


def test_embeddings_only():
    assert_holds(embeddings.load(RELEASED / "embeddings-only-1.model"), "embeddings-only")


@pytest.mark.parametrize(
    "name",
    [
        "ClassVecClassifier",
        *(f"classifier-{x}" for x in ("paper", "paper-many", "split", "several", "many", "pickled")),
    ],
)
def test_a_classifier_predicts_as_it_did_and_does_so_when_saved_again(name, tmp_path):
    path, expected = RELEASED / f"{name}-1.model", np.load(RELEASED / f"{name}-1.npy")
    classifier = pickle.loads(path.read_bytes()) if "pickled" in name else ClassVecClassifier.load(path)
    classifier.save(tmp_path / "again")
    for each in (classifier, ClassVecClassifier.load(tmp_path / "again"), pickle.loads(pickle.dumps(classifier))):
        np.testing.assert_allclose(each.predict_proba(NEW[: len(expected)]), expected, atol=1e-5)
        assert each.embeddings_.method == each.method and each.validation_.keys() >= {"targets", "probabilities"}


def test_a_sequence_encoder():
    assert SequenceEncoder.load(RELEASED / "SequenceEncoder-1.json")([["water", "x", 7]]).tolist() == [[3, 1, 4, 0]]


def test_every_public_name_is_still_there():
    names = json.loads((RELEASED / "names-1.json").read_text())
    assert not [
        (module, name) for module in names for name in names[module] if not hasattr(import_module(module), name)
    ]


def test_classes_saved_as_floats_match_new_files():
    classifier = ClassVecClassifier.load(RELEASED / "classifier-many-1.model")
    predicted = classifier.predict(NEW).tolist()
    assert all(label.endswith(".0") for label in predicted)
    plain = [label.removesuffix(".0") for label in predicted]
    assert classifier.score(NEW, plain) == classifier.evaluate(NEW, map(int, plain))["accuracy"] == 1
