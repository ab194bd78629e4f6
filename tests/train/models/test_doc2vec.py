import gensim
import numpy as np
import pytest
from conftest import weights_of
from gensim.models.doc2vec import TaggedDocument

from gensim_classvec import Doc2Vec, TaggedSentence
from gensim_classvec._support.vectors import unit

SMALL = {"vector_size": 12, "workers": 1, "min_count": 1, "sample": 0, "epochs": 3}
MODES = [
    {"dm": 0},
    {"dm": 0, "dbow_words": 1},
    {},
    {"dm_mean": 0},
    {"dm_concat": 1, "window": 2},
    {"hs": 1, "negative": 0},
    {"objective": "dw"},
    {"objective": "dw", "dm": 0},
    {"objective": "dw", "hs": 1, "negative": 0},
]


def test_token_lists_are_refused(labelled, sentences):
    with pytest.raises(TypeError, match="row 0 .* without tags"):
        Doc2Vec(labelled, **SMALL).train(sentences, total_examples=400, epochs=1)


def test_tags():
    assert Doc2Vec([TaggedDocument(["a", "b"], "pos")], **SMALL).dv.index_to_key == ["pos"]
    assert Doc2Vec([TaggedDocument(["a", "b"], [2, "x"])], **SMALL).dv.index_to_key == [0, 1, 2, "x"]
    with pytest.raises(ValueError, match="row 0.*negative"):
        Doc2Vec([TaggedDocument(["a", "b"], [-1])], **SMALL)
    with pytest.raises(ValueError, match="2 tags.*dm_tag_count=1"):
        Doc2Vec([TaggedDocument(["a", "b"], [0, 1])], dm_concat=1, **SMALL)


@pytest.mark.parametrize("options", [{}, {"objective": "dw"}])
def test_new_tags_get_rows_and_old_ones_keep_theirs(options):
    model = Doc2Vec([TaggedDocument(list("abcabc"), [tag]) for tag in (0, 1, "old")], **SMALL, **options)
    old = {tag: model.dv[tag].copy() for tag in (0, 1, "old")}
    more = [TaggedDocument(list("abdabd"), [tag]) for tag in ("new", 2)]
    model.build_vocab(more, update=True)
    assert all(np.array_equal(model.dv[tag], vector) for tag, vector in old.items())
    before = model.dv["new", 2].copy()
    model.train(more, total_examples=2, epochs=2)
    assert (model.dv["new", 2] != before).any(axis=1).all() and len(model.dv) == 5


def test_dm_mean_and_trim_rule_are_honoured(labelled):
    assert not np.allclose(Doc2Vec(labelled, dm_mean=0, **SMALL).dv.vectors, Doc2Vec(labelled, **SMALL).dv.vectors)
    model = Doc2Vec(labelled, trim_rule=lambda word, *_: gensim.utils.RULE_DISCARD * (word == "water"), **SMALL)
    assert "water" not in model.wv and "salt" in model.wv


def test_a_file_with_blank_and_long_lines_trains_as_a_list_does(sentences, tmp_path):
    rows = [sentences[0] * 3000, [], *sentences[:20], []]
    (tmp_path / "a.txt").write_text("".join(" ".join(row) + "\n" for row in rows))
    from_list = Doc2Vec([TaggedDocument(row, [at]) for at, row in enumerate(rows)], **SMALL)
    np.testing.assert_array_equal(Doc2Vec(corpus_file=tmp_path / "a.txt", **SMALL).dv.vectors, from_list.dv.vectors)


@pytest.mark.parametrize("options", MODES, ids=str)
def test_inference_is_pure_and_recognises_a_document(labelled, sentences, options):
    model = Doc2Vec(labelled, **SMALL | {"epochs": 30} | options)
    before = {name: weights.copy() for name, weights in weights_of(model).items()}
    model.workers = 3
    vectors = model.infer_vectors(sentences)
    np.testing.assert_array_equal(vectors[7], model.infer_vector(sentences[7]))
    np.testing.assert_array_equal(vectors[::-1], model.infer_vectors(sentences[::-1]))
    assert all(np.array_equal(before[name], weights) for name, weights in weights_of(model).items())
    assert not np.array_equal(vectors[7], model.infer_vector(sentences[7], seed=5))
    assert not model.infer_vectors([["unheard"], []]).any() and model.infer_vectors([]).shape == (0, 12)
    inferred, trained = (unit(rows - rows.mean(axis=0)) for rows in (vectors, model.dv.vectors))
    assert np.mean((inferred * trained).sum(axis=1) > (inferred * trained[::-1]).sum(axis=1)) > 0.8


@pytest.mark.parametrize("options", MODES, ids=str)
def test_a_loop_infers_what_a_batch_does_even_after_the_model_changes(labelled, sentences, options):
    model = Doc2Vec(labelled, **SMALL | options)
    documents = [sentences[0] * 9, sentences[1][:2], [], ["unheard"], sentences[2] * 500, sentences[3]]
    changes = [
        lambda: None,
        lambda: model.train(labelled, total_examples=len(labelled), epochs=1),
        lambda: setattr(model.wv, "vectors", -model.wv.vectors),
        lambda: setattr(model, "negative", 2 * model.negative),
    ]
    for change in changes:
        change()
        np.testing.assert_array_equal(list(map(model.infer_vector, documents)), model.infer_vectors(documents))


def test_inference_reads_a_long_document_to_its_end(labelled):
    model, start = Doc2Vec(labelled, dm=0, **SMALL), ["the"] * 12_000
    storm, recipe = (model.infer_vector(start + [word] * 3000) for word in ("flood", "flour"))
    assert (storm - recipe) @ (model.infer_vector(["flood"] * 99) - model.infer_vector(["flour"] * 99)) > 0.5


def test_a_label_is_learned_as_an_attribute_only_if_named(labelled):
    assert not Doc2Vec(labelled, **SMALL).av
    assert set(Doc2Vec(labelled, attributes=["label"], **SMALL).av["label"].index_to_key) == {"storm", "recipe"}
    with pytest.raises(TypeError, match="without tags"):
        Doc2Vec([TaggedSentence(["a"], label="x")])


def test_a_key_with_a_space_is_not_exported(tmp_path):
    with pytest.raises(ValueError, match="white space"):
        Doc2Vec([TaggedDocument(["a", "b"], ["my tag"])], **SMALL).save_word2vec_format(tmp_path / "a", doctag_vec=True)
