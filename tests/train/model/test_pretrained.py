import gzip
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath

from gensim_classvec import ClassWord2Vec, Word2Vec
from gensim_classvec._train.model.pretrained import load_vectors


@pytest.fixture
def kv():
    kv = KeyedVectors(3)
    kv.add_vectors(["1990", "flood", "é"], np.random.default_rng(0).normal(size=(3, 3)))
    return kv


@pytest.mark.parametrize("name", ["v.bin", "v.txt", "v", "v.bin.txt.gz"])
@pytest.mark.parametrize("format", ["text", "binary", "glove", "gensim"])
def test_a_file_is_known_by_its_format_and_not_its_name(kv, tmp_path, name, format):
    path = str(tmp_path / name)
    if format == "gensim":
        kv.save(path, sep_limit=1)
    else:
        kv.save_word2vec_format(path, binary=format == "binary", write_header=format != "glove")
    read = load_vectors(path)
    assert read.index_to_key == kv.index_to_key and np.array_equal(read.vectors, kv.vectors)


def test_facebooks_format_and_gloves_odd_lines(tmp_path):
    (tmp_path / "a.vec").write_bytes(Path(datapath("lee_fasttext_new.bin")).read_bytes())
    expected = load_facebook_vectors(datapath("lee_fasttext_new.bin"))
    np.testing.assert_array_equal(load_vectors(tmp_path / "a.vec").vectors, expected.vectors)
    (tmp_path / "b").write_bytes(gzip.compress("\ufeffthe 1 2\r\n. . . 3 4\r\nthe 5 6\r\n\r\n".encode()))
    assert load_vectors(tmp_path / "b").index_to_key == ["the", ". . ."]


@pytest.mark.parametrize(
    "content",
    ["", "text,label\n", "3 2\na 1 2\nb 3 4\n", "a 1 2\nb 3\n", "a 1 2\nb 3 4 5\n", "2 3\na 1.25 2.5\nb 3.25 4.5\n"],
)
def test_a_damaged_file_is_never_misread(tmp_path, content):
    (tmp_path / "v.bin").write_text(content)
    with pytest.raises(ValueError, match="v.bin is damaged"):
        load_vectors(tmp_path / "v.bin")


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("first", ["", "7", "a\tb", "\xa0", "\x01", "\x85"])
@pytest.mark.parametrize("size", [1, 2, 30])
def test_whatever_gensim_reads_is_read_alike(tmp_path, binary, first, size):
    path = str(tmp_path / "v")
    for seed in range(10):
        kv = KeyedVectors(size)
        kv.add_vectors([first, "flood", "zero"], np.random.default_rng(seed).normal(size=(3, size)) * [[1], [1], [0]])
        kv.save_word2vec_format(path, binary=binary)
        theirs, ours = KeyedVectors.load_word2vec_format(path, binary=binary), load_vectors(path)
        assert ours.index_to_key == theirs.index_to_key and np.array_equal(ours.vectors, theirs.vectors)


@pytest.mark.parametrize("row", [b"1 2\n", np.array([1, 2], np.float32).tobytes()])
def test_a_word_cut_in_mid_letter_is_left_out(tmp_path, row):
    (tmp_path / "v").write_bytes(b"3 2\n" + b"".join(word + b" " + row for word in (b"a", "字".encode()[:2], b"b")))
    with pytest.warns(UserWarning, match="1 of the 3 words"):
        read = load_vectors(tmp_path / "v")
    assert read.index_to_key == ["a", "b"] and read["b"].tolist() == [1, 2]


def test_a_zip_of_one_file_is_read_and_of_several_is_named(tmp_path):
    for count in (1, 2):
        with zipfile.ZipFile(tmp_path / f"{count}.zip", "w") as archive:
            for at in range(count):
                archive.writestr(f"glove{at}.txt", "wet 1 2\n")
    assert load_vectors(tmp_path / "1.zip")["wet"].tolist() == [1, 2]
    with pytest.raises(ValueError, match="an archive of 2 files.*unpack"):
        load_vectors(tmp_path / "2.zip")


def test_a_loaded_model_says_that_it_lacks_them_and_takes_them_again(kv):
    saved = pickle.dumps(Word2Vec([["flood", "rain"]] * 9, pretrained=kv, freeze_words=True, vector_size=3, sample=0))
    with pytest.warns(UserWarning, match="use_pretrained"):
        pickle.loads(saved).build_vocab([["é"]] * 9, update=True)
    model = pickle.loads(saved)
    model.use_pretrained(kv)
    model.build_vocab([["é"]] * 9, update=True)
    assert np.array_equal(model.wv["é"], kv["é"]) and not model.wv.vectors_lockf[-1]


def test_split_gives_an_unused_word_its_pretrained_vector(kv, labelled):
    model = pickle.loads(pickle.dumps(ClassWord2Vec(labelled, method="split", pretrained=kv, vector_size=3, sample=0)))
    assert np.array_equal(model.class_wv["recipe"]["flood"], kv["flood"])
    assert not np.array_equal(model.class_wv["storm"]["flood"], kv["flood"])
