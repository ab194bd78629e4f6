import json
import pickletools

import numpy as np
import pytest
from conftest import TOPICS, labelled_rows, planted
from gensim.models import KeyedVectors
from gensim.models.doc2vec import TaggedDocument

from gensim_classvec import ClassWord2Vec, TaggedSentence

SMALL = {"vector_size": 12, "workers": 1, "min_count": 1, "sample": 0, "epochs": 3}
METHODS = ["joint", "shift", "split"]


@pytest.mark.parametrize("sg", [0, 1])
def test_each_class_learns_its_own_sense(sg):
    model = ClassWord2Vec(planted(), sg=sg, **SMALL | {"vector_size": 24})
    near = model.compare("bank", topn=5)
    assert all(word.startswith("t4w") for word, _ in near[0]) and all(word.startswith("t8w") for word, _ in near[1])
    assert [word for word, _ in near[1]] == [word for word, _ in model.class_wv[1].most_similar("bank", topn=5)]
    (first, score), (_, next_score) = model.most_shifted(2)
    assert first == "bank" and score > 3 * next_score


@pytest.mark.parametrize("method", METHODS)
def test_tables_are_plain_and_line_up(labelled, method):
    model = ClassWord2Vec(labelled, method=method, **SMALL)
    assert model.classes == list(model.class_wv) == ["recipe", "storm"]
    for kv in model.class_wv.values():
        assert type(kv) is KeyedVectors and kv.index_to_key == model.wv.index_to_key
    assert all(set(words) <= set(TOPICS[label]) for label, words in model.polarity_words.items())
    with pytest.raises(KeyError, match="no class 0"):
        model.class_wv[0]
    with pytest.raises(KeyError, match="vocabulary"):
        model.compare(0)


def test_shift_adds_the_mean_of_the_polarity_words_neighbours(labelled):
    model = ClassWord2Vec(labelled, method="shift", polarity={"storm": "flood"}, polarity_topn=4, **SMALL)
    mean = model.wv[[word for word, _ in model.wv.most_similar("flood", topn=4)]].mean(axis=0)
    np.testing.assert_allclose(model.class_vectors["storm"], mean, atol=1e-6)
    np.testing.assert_allclose(model.class_wv["storm"].vectors, model.wv.vectors + mean, atol=1e-6)
    np.testing.assert_array_equal(model.class_wv["recipe"].vectors, model.wv.vectors)


def test_split_refuses_shifts(labelled):
    with pytest.raises(ValueError, match="space of its own"):
        ClassWord2Vec(labelled, method="split", **SMALL).most_shifted()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"polarity": {"storm": "typhoon"}}, "'typhoon'.*not in the vocabulary"),
        ({"polarity": {"sea": "water"}}, "'sea'"),
        ({"method": "both"}, "method"),
        ({"polarity_topn": 0}, "polarity_topn"),
    ],
)
def test_bad_options(labelled, options, message):
    with pytest.raises(ValueError, match=message):
        ClassWord2Vec(labelled, **SMALL | options)


def test_sentences_without_any_label(sentences):
    with pytest.raises(ValueError, match="no sentence has a label"):
        ClassWord2Vec(sentences)


@pytest.mark.parametrize(
    "pair", [(-1, 1), (0, 4), (7, 200000), ("Pos", "pos"), ("very good", "a/b"), ("../x", ("a", 1))]
)
def test_a_label_is_an_opaque_key(labelled, pair, tmp_path):
    plain = ClassWord2Vec(labelled, **SMALL)
    ClassWord2Vec([TaggedSentence(row.words, pair[at % 2]) for at, row in enumerate(labelled)], **SMALL).save(
        tmp_path / "m"
    )
    model = ClassWord2Vec.load(tmp_path / "m")
    files = model.export(tmp_path / "out")
    assert model.classes == list(files) and set(files) == set(pair)
    assert len({path.name.lower() for path in files.values()}) == 2
    for label, name in zip(pair, ("storm", "recipe"), strict=True):
        assert files[label].parent == tmp_path / "out"
        np.testing.assert_array_equal(KeyedVectors.load(str(files[label])).vectors, plain.class_wv[name].vectors)
        assert "gensim_classvec" not in str(list(pickletools.genops(files[label].read_bytes())))


def test_missing_several_and_document_labels(sentences):
    rows = [
        TaggedSentence(sentences[0], float("nan")),
        TaggedSentence(sentences[1], np.nan),
        sentences[2],
        TaggedDocument(sentences[3], "pos"),
        TaggedSentence(sentences[4], labels=["a", "b", None]),
    ]
    model = ClassWord2Vec(rows, **SMALL)
    assert model.classes == ["a", "b", "pos"] and model.class_counts.sum(axis=1).ravel().tolist() == [[10, 10, 10]]


def test_memory_follows_the_pairs():
    rows = [TaggedSentence([f"w{label}", f"v{label}", "the"] * 2, label) for label in range(200)]
    assert ClassWord2Vec(rows, **SMALL).pair_vectors.shape == (600, 12)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("options", [{}, {"sg": 1, "hs": 1}])
def test_new_classes_and_words_leave_old_rows(labelled, method, options):
    model = ClassWord2Vec(labelled, method=method, compute_loss=True, **SMALL, **options)
    old, shift = model.class_wv["storm"], model.class_vectors["storm"]
    more = [TaggedSentence(["water", "tap", "pipe", "leak"], "plumbing")] * 30 + labelled_rows(10, seed=1)
    with pytest.raises(ValueError, match="'plumbing' is new"):
        model.train(more, total_examples=40, epochs=1)
    model.build_vocab(more, update=True)
    np.testing.assert_array_equal(model.class_wv["storm"][TOPICS["storm"]], old[TOPICS["storm"]])
    before = model.class_wv["plumbing"]["tap"]
    model.train(more, total_examples=40, epochs=2)
    assert model.classes == ["recipe", "storm", "plumbing"] and not np.allclose(
        model.class_wv["plumbing"]["tap"], before
    )
    assert method != "joint" or np.array_equal(model.class_vectors["storm"], shift)


def test_joint_has_two_phases_once(labelled):
    model = ClassWord2Vec(labelled, compute_loss=True, **SMALL)
    model.train(labelled, total_examples=400, epochs=2)
    assert len(model.loss_history) == 3 + 3 + 2


@pytest.mark.parametrize("format", ["word2vec", "word2vec-binary", "projector"])
def test_export_formats(labelled, format, tmp_path):
    model = ClassWord2Vec(labelled, **SMALL)
    model.export(tmp_path, format)
    entry = json.loads((tmp_path / "manifest.json").read_text())["classes"][1]
    if format == "projector":
        words, vectors = (tmp_path / "metadata.tsv").read_text().split(), np.loadtxt(tmp_path / entry["file"])
    else:
        kv = KeyedVectors.load_word2vec_format(tmp_path / entry["file"], binary="binary" in format)
        words, vectors = kv.index_to_key, kv.vectors
    assert words == model.wv.index_to_key
    np.testing.assert_allclose(vectors, model.class_wv[entry["label"]].vectors, atol=1e-7)


def test_a_key_with_a_space_is_refused_before_any_file_is_written(tmp_path):
    with pytest.raises(ValueError, match="'new york'"):
        ClassWord2Vec([TaggedSentence(["new york", "a"], 1)], **SMALL).export(tmp_path, "word2vec")
    assert not list(tmp_path.iterdir())


def test_questions_that_have_no_answer(labelled, tmp_path):
    model = ClassWord2Vec(labelled, vector_size=4)
    for ask in (lambda: model.compare("water", -1), lambda: model.most_shifted(-1)):
        with pytest.raises(ValueError, match="topn"):
            ask()
    with pytest.raises(RuntimeError, match="vocabulary"):
        ClassWord2Vec().export(tmp_path)


def test_half_an_emoji_is_exported_spelt_out(tmp_path):
    files = ClassWord2Vec([TaggedSentence(["a", "\ud83d"], "\ud83c")], **SMALL).export(tmp_path, "word2vec")
    assert "\\ud83d" in KeyedVectors.load_word2vec_format(files["\ud83c"])
    assert json.loads((tmp_path / "manifest.json").read_text())["classes"][0]["label"] == "\ud83c"
