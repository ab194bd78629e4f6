"""The class tables' counts, and the way out to files and back."""

from collections import Counter

import numpy as np
import pytest
from conftest import labelled_rows

from gensim_classvec import ClassWord2Vec, TaggedSentence, embeddings
from gensim_classvec.sentences import PADDING, SequenceEncoder

ROWS = labelled_rows()
FORMATS = ["kv", "word2vec", "word2vec-binary", "projector"]


@pytest.fixture(scope="module")
def model():
    return ClassWord2Vec(ROWS, vector_size=4, workers=1)


@pytest.mark.parametrize("method", ["joint", "shift", "split"])
def test_a_table_has_its_class_counts_and_can_keep_to_them(method):
    model = ClassWord2Vec(ROWS, vector_size=4, method=method)
    uses = Counter(word for row in ROWS if row.label == "storm" for word in row.words)
    full = model.class_wv["storm"]
    assert [full.get_vecattr(word, "class_count") for word in full.index_to_key] == [uses[w] for w in full.index_to_key]
    least = uses["flood"]
    short = model.class_table("storm", min_count=least)
    assert set(short.index_to_key) == {word for word in uses if uses[word] >= least}
    np.testing.assert_array_equal(short.vectors, full[short.index_to_key])
    with pytest.raises(ValueError, match="lower min_count"):
        model.class_table("storm", min_count=10**6)


@pytest.mark.parametrize("min_count", [0, 1])
@pytest.mark.parametrize("format", FORMATS)
def test_an_export_reads_back(model, tmp_path, format, min_count):
    model.export(tmp_path, format, min_count)
    tables = embeddings.load_tables(tmp_path)
    assert list(tables) == model.classes
    for label, table in tables.items():
        expected = model.class_table(label, min_count)
        assert table.index_to_key == expected.index_to_key
        np.testing.assert_allclose(table.vectors, expected.vectors, rtol=1e-6)
        for name in ("count", "class_count"):
            np.testing.assert_array_equal(table.expandos[name], expected.expandos[name])


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_replaces_the_last_and_nothing_else(model, tmp_path, format):
    (tmp_path / "notes.txt").write_text("mine")
    model.export(tmp_path, format)
    ClassWord2Vec([TaggedSentence(row.words, "only") for row in ROWS], vector_size=4).export(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"0-only.kv", "manifest.json", "notes.txt"}


def test_each_loader_names_what_it_needs(model, tmp_path):
    with pytest.raises(FileNotFoundError, match="no manifest.json"):
        embeddings.load_tables(tmp_path)
    model.export(tmp_path)
    with pytest.raises(ValueError, match="load_tables"):
        embeddings.load(tmp_path)


def test_further_training_gives_a_class_a_word_that_it_never_used():
    model = ClassWord2Vec(ROWS, vector_size=4, sg=1, sample=0)
    more = [TaggedSentence(["flour", "flood", "rain"], "storm")] * 50
    model.train(iter(more), total_examples=50, epochs=1)
    assert model.uses("flour")["storm"] == 50
    offsets = model.class_wv["storm"][["flour", "salt", "oven"]] - model.wv[["flour", "salt", "oven"]]
    np.testing.assert_allclose(offsets[1], offsets[2], atol=1e-5)
    assert np.abs(offsets[0] - offsets[1]).max() > 1e-3


def test_the_matrix_is_indexed_by_the_encoders_ids(model):
    encode, table = SequenceEncoder(model.wv), model.class_wv["storm"]
    matrix = encode.matrix(table)
    np.testing.assert_array_equal(matrix[encode([["flood", "salt"]])[0][:2]], table[["flood", "salt"]])
    assert not matrix[PADDING].any()
