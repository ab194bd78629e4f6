import pickle
import sys

import gensim
import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from gensim_classvec import ClassWord2Vec, EarlyStopping, FastText, Word2Vec
from gensim_classvec._fast.ngrams import buckets
from gensim_classvec.fasttext import load_facebook_model, save_facebook_model

SMALL = {"vector_size": 12, "workers": 1, "min_count": 1, "sample": 0, "bucket": 300}


@given(
    st.lists(st.text("ab<é語😀", max_size=9), max_size=4), st.integers(0, 4), st.integers(0, 7), st.integers(1, 2**31)
)
def test_the_hashes_are_gensims(words, min_n, max_n, count):
    start, rows = buckets(words, min_n, max_n, count)
    assert [own.tolist() for own in np.split(rows, start[1:])[:-1]] == [
        ft_ngram_hashes(w, min_n, max_n, count) for w in words
    ]


def test_it_starts_as_gensims_does(sentences):
    ours, theirs = FastText(**SMALL), gensim.models.FastText(**SMALL)
    for model in (ours, theirs):
        model.build_vocab(sentences)
    np.testing.assert_array_equal(ours.wv.vectors, theirs.wv.vectors)
    assert type(ours.wv) is type(theirs.wv) and ours.estimate_memory() == theirs.estimate_memory()


@pytest.mark.parametrize("options", [{}, {"sg": 1}, {"hs": 1, "negative": 0}, {"max_n": 0}])
@pytest.mark.parametrize("source", ["list", "stream", "file"])
def test_it_learns_and_saves_whole(sentences, tmp_path, options, source):
    (tmp_path / "a.txt").write_text("\n".join(map(" ".join, sentences)))
    corpus = (None, tmp_path / "a.txt") if source == "file" else (sentences,)
    model = FastText(*corpus, epochs=10, cache_corpus=source != "stream", **SMALL, **options)
    word = "flour" if "max_n" in options else "flours"
    assert model.wv.similarity(word, "oven") > model.wv.similarity(word, "rain")
    model.save(tmp_path / "m", sep_limit=1)
    for other in (
        FastText.load(tmp_path / "m"),
        FastText.from_gensim(model.to_gensim()),
        pickle.loads(pickle.dumps(model)),
    ):
        np.testing.assert_array_equal(other.wv.vectors, model.wv.vectors)
        other.train(sentences, total_examples=400, epochs=1)
        assert type(other) is FastText and not np.array_equal(other.wv[word], model.wv[word])


def test_loss_early_stopping_attributes_and_bad_input(labelled):
    stop = EarlyStopping(lambda model: 0)
    model = FastText(labelled, sg=1, epochs=9, attributes=["label"], compute_loss=True, callbacks=[stop], **SMALL)
    assert len(model.loss_history) == 3 and model.loss_history[2] < model.loss_history[0]
    assert not {"salt", "oven"} & dict(model.words_near("label", "storm", 4)).keys()
    for options, message in (({"bucket": -1}, "bucket"), ({"window": 0}, "window"), ({"size": 3}, "vector_size")):
        with pytest.raises((ValueError, TypeError), match=message):
            FastText(labelled, **options)


def test_new_words_and_locks(sentences):
    model = FastText(sentences, **SMALL)
    model.wv.vectors_vocab_lockf, model.wv.vectors_ngrams_lockf = np.zeros(17), np.zeros(1)
    model.build_vocab([["hail", "rain"]] * 9, update=True)
    before = model.wv.vectors.copy()
    model.train([["hail", "rain"]] * 9, total_examples=9, epochs=1)
    assert (model.wv.vectors != before).any(axis=1).tolist() == [False] * 17 + [True]


@pytest.mark.skipif(sys.platform == "win32", reason="their package has no wheel for Windows")
def test_from_facebooks_file_and_back_to_their_package(sentences, tmp_path):
    import fasttext

    model = load_facebook_model(datapath("lee_fasttext_new.bin"))
    before = model.wv["water"].copy()
    model.build_vocab(sentences, update=True)
    model.train(sentences, total_examples=400, epochs=5)
    save_facebook_model(model, str(tmp_path / "m.bin"))
    theirs = fasttext.load_model(str(tmp_path / "m.bin"))
    for word in ("water", "levee", "unheardé"):
        np.testing.assert_allclose(theirs.get_word_vector(word), model.wv[word], atol=1e-5)
    assert not np.allclose(model.wv["water"], before)


@pytest.mark.parametrize("kind", [Word2Vec, ClassWord2Vec])
def test_other_models_start_an_unseen_word_from_its_ngrams(kind, labelled):
    wv = FastText([["floods", "salted"]] * 9, **SMALL).wv
    model = kind(pretrained=wv, vector_size=12)
    model.build_vocab(labelled)
    np.testing.assert_array_equal(model.wv["flood"], wv["flood"])


def test_pretrained_words_keep_their_vectors_when_frozen(sentences):
    wv = Word2Vec([["salt", "rain"]] * 9, vector_size=12, sample=0).wv
    model = FastText(sentences, pretrained=wv, freeze_words=True, **SMALL)
    np.testing.assert_allclose(model.wv["salt", "rain"], wv["salt", "rain"], atol=1e-6)
