"""The patch's forms of what programs call for each row, and of FastText's loading, beside gensim's own."""

import pickle

import gensim
import numpy as np
import pytest
from gensim.models import KeyedVectors, Phrases
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model

import gensim_classvec
from gensim_classvec import Doc2Vec, FastText, Word2Vec


def both(call):
    """What a call gives with gensim alone and under the patch. An error counts as a result."""
    results = []
    for switch in (gensim_classvec.unpatch_gensim, gensim_classvec.patch_gensim):
        switch()
        try:
            results.append(call())
        except (KeyError, ValueError) as error:
            results.append(repr(error))
    gensim_classvec.unpatch_gensim()
    return results


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
@pytest.mark.parametrize("keys", [["salt", "rain", "salt"], ("oven", "unknown", "the"), ["a", "b", "c"], [0, 1, 2], []])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"pre_normalize": False},
        {"post_normalize": True},
        {"ignore_missing": False},
        {"weights": [0.3, -2.0, 1.0]},
        {"weights": np.array([0.3, -2.0, 1.0])},
    ],
)
def test_a_mean_vector_is_gensims_to_the_bit(sentences, kind, keys, options):
    wv = kind(sentences, vector_size=12, epochs=1, **{"bucket": 50} if kind is FastText else {}).wv
    theirs, ours = both(lambda: np.asarray(wv.get_mean_vector(keys, **options)))
    assert np.array_equal(theirs, ours) and np.asarray(theirs).dtype == np.asarray(ours).dtype


@pytest.mark.parametrize(
    "options", [{"threshold": 0.2}, {"threshold": -1.0, "scoring": "npmi"}, {"threshold": 0.1, "min_count": 15}]
)
def test_phrases_that_are_not_frozen_join_as_in_gensim(sentences, options):
    phrases = Phrases(sentences, connector_words=frozenset(["the", "and"]), **options)
    theirs, ours = both(lambda: list(phrases[[*sentences, ["unseen", "salt", "", "oven"]]]))
    assert theirs == ours and any("_" in word for row in ours for word in row)


@pytest.mark.parametrize("frozen", [False, True])
def test_patched_methods_can_be_sent_to_another_process(sentences, frozen):
    phrases = Phrases(sentences, threshold=0.2)
    phrases = phrases.freeze() if frozen else phrases
    theirs, ours = both(lambda: pickle.loads(pickle.dumps(phrases.__getitem__))(sentences[0]))
    assert theirs == ours


def test_fasttext_loads_as_in_gensim(sentences, tmp_path):
    model = FastText([*sentences, ["crème", "水"] * 9], vector_size=12, bucket=99, epochs=1).to_gensim()
    model.save(str(tmp_path / "model"))
    model.wv.save(str(tmp_path / "vectors"))
    save_facebook_model(model, str(tmp_path / "facebook.bin"))
    for load in (
        lambda: gensim.models.FastText.load(str(tmp_path / "model")).wv,
        lambda: KeyedVectors.load(str(tmp_path / "vectors")),
        lambda: load_facebook_vectors(str(tmp_path / "facebook.bin")),
    ):
        theirs, ours = both(load)
        np.testing.assert_array_equal(theirs.vectors, ours.vectors)
        assert all(map(np.array_equal, theirs.buckets_word, ours.buckets_word)) and "adjust_vectors" not in vars(ours)


def test_a_loop_that_lowers_alpha_below_zero_is_told_the_cure_and_its_model_infers(labelled):
    model = Doc2Vec(labelled, vector_size=8, epochs=5, workers=1)
    usual = model.infer_vector(labelled[0].words)
    model.alpha = model.min_alpha = -0.005
    with pytest.raises(ValueError, match=r"Do not lower alpha in a loop: call model\.train"):
        model.train(labelled, total_examples=400, epochs=1)
    np.testing.assert_array_equal(model.infer_vector(labelled[0].words), usual)


@pytest.mark.parametrize("option, value", [("window", 10**10), ("vector_size", 10**10)])
def test_a_huge_option_is_named(sentences, option, value):
    with pytest.raises(ValueError, match=f"{option}={value}"):
        Word2Vec(sentences, **{option: value})


def test_a_small_update_builds_no_noise_table_unless_the_counts_have_changed(sentences, monkeypatch):
    from gensim_classvec._train.engine import tables

    model, built, build = Word2Vec(sentences, vector_size=8), [], tables.word_noise
    monkeypatch.setattr(tables, "word_noise", lambda *arguments: built.append(1) or build(*arguments))
    model.train(sentences[:5], total_examples=5, epochs=3)
    assert not built
    model.cum_table[0] -= 1
    model.train(sentences[:5], total_examples=5, epochs=3)
    assert len(built) == 1
