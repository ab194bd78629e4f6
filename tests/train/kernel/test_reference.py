"""The kernel against tests/reference.py: every objective, loss, form and size."""

import copy

import numpy as np
import pytest
from conftest import weights_of
from reference import Reference

from gensim_classvec import ClassWord2Vec, Doc2Vec, FastText, TaggedSentence, Word2Vec, instruction_sets
from gensim_classvec._train.cpu import sharing

LOSSES = {"ns": {}, "hs": {"hs": 1, "negative": 0}, "both": {"hs": 1, "negative": 8}}
PLAIN = {"attributes": []}
MODES = {
    "skip-gram": (Word2Vec, PLAIN | {"sg": 1}),
    "skip-gram, fresh negatives": (Word2Vec, PLAIN | {"sg": 1, "shared_negatives": False}),
    "skip-gram, wide fixed window": (Word2Vec, PLAIN | {"sg": 1, "window": 12, "shrink_windows": False}),
    "cbow": (Word2Vec, PLAIN),
    "cbow sum": (Word2Vec, PLAIN | {"cbow_mean": 0}),
    "skip-gram attributes": (Word2Vec, {"sg": 1}),
    "cbow attributes": (Word2Vec, {}),
    "dbow": (Doc2Vec, PLAIN | {"dm": 0}),
    "dbow words": (Doc2Vec, {"dm": 0, "dbow_words": 1}),
    "dm": (Doc2Vec, {}),
    "dm sum": (Doc2Vec, PLAIN | {"dm_mean": 0}),
    "dm concat": (Doc2Vec, PLAIN | {"dm_concat": 1, "dm_tag_count": 2, "window": 2}),
    "dw cbow": (Doc2Vec, PLAIN | {"objective": "dw"}),
    "dw skip-gram": (Doc2Vec, PLAIN | {"objective": "dw", "dm": 0}),
    "fasttext skip-gram": (FastText, {"sg": 1, "bucket": 30}),
    "fasttext cbow": (FastText, {"bucket": 30, "min_n": 4}),
    "fasttext cbow sum": (FastText, PLAIN | {"bucket": 30, "min_n": 5, "cbow_mean": 0}),
    "basic I": (ClassWord2Vec, {"method": "split", "sg": 1}),
    "split cbow": (ClassWord2Vec, PLAIN | {"method": "split"}),
    "basic II": (ClassWord2Vec, PLAIN | {"method": "shift", "sg": 1, "polarity_topn": 3}),
    "advanced I": (ClassWord2Vec, {"sg": 1, "polarity_topn": 3}),
    "advanced II": (ClassWord2Vec, {"polarity_topn": 3}),
}


@pytest.fixture(autouse=True)
def long_runs(monkeypatch):
    """So that a tiny corpus shares as a large one does, in tiles of the size that ships."""
    monkeypatch.setattr(sharing, "TOKENS_A_SHARE", 1)


def corpus(varied):
    """Few words, so that rows repeat within a block; with unknown words, missing values and an empty row."""
    rng, rows = np.random.default_rng(0), []
    for at, length in enumerate([9, 1, 22, 0, 14, 12]):
        words = [f"w{number}" for number in rng.geometric(0.2, length).repeat(2)[:length]]
        if varied:  # words come back within a tile's reach, but seldom at once
            first = sum(map(len, rows))
            words = [
                f"w{(place - 2 * (place == 20)) % 15 + 20 * (place == 40)}" for place in range(first, first + length)
            ]
        attributes = {"topic": [[None, 7, 0, "x"][number] for number in rng.integers(4, size=length)], "by": at % 2}
        labels = [["a"], ["b"], ["b", "c"], ["a"], [], ["a"]][at]
        rows.append(TaggedSentence(words, labels=labels, attributes=attributes, tags=[at, f"group{at % 2}"]))
    return rows


def untrained(mode, loss, size, varied):
    kind, options = MODES[mode]
    model = kind(
        vector_size=size,
        min_count=2,
        sample=0.04,
        epochs=2,
        workers=1,
        alpha=0.05,
        compute_loss=True,
        **options,
        **LOSSES[loss],
    )
    if size == 1:  # cosines in one dimension are all ties, so V(class) takes every word
        model.polarity_topn = 100
    model.build_vocab(corpus(varied))
    rng = np.random.default_rng(1)
    for weights in weights_of(model).values():  # far from zero, so that every term matters
        weights[:] = rng.normal(size=weights.shape) * 0.7 / size**0.25
    if kind is FastText:
        model.wv.vectors_vocab_lockf = np.r_[1, 0, 0.5, np.ones(len(model.wv) - 3)]
        model.wv.vectors_ngrams_lockf = np.arange(30) % 3 / 2
    elif kind is not ClassWord2Vec:
        model.wv.vectors_lockf = np.r_[1, 0, 0.5, np.ones(len(model.wv) - 3)]
    return model


@pytest.mark.parametrize("size", [1, 7, 16, 50, 100, 301])
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("varied", [False, True])
def test_the_kernel_agrees_with_numpy(varied, mode, loss, size, monkeypatch):
    start, rows = untrained(mode, loss, size, varied), corpus(varied)
    reference, before = Reference(start).train(rows), weights_of(start)
    if loss == "ns" and MODES[mode][1].get("sg") and "fresh" not in mode:
        assert "tiles" in reference.paths if varied else reference.paths - {"tiles"}
    for form in instruction_sets():
        monkeypatch.setenv("CLASSVEC_SIMD", form)
        model = copy.deepcopy(start)
        model.train(rows, total_examples=model.corpus_count, epochs=model.epochs)
        for name, weights in weights_of(model).items():
            np.testing.assert_allclose(weights, reference.weights[name], atol=2e-4, err_msg=f"{name} on {form}")
        assert max(np.abs(weights - before[name]).max() for name, weights in weights_of(model).items()) > 0.02
        np.testing.assert_allclose(model.loss_history, reference.losses, rtol=1e-4)
        if reference.shifts is not None:
            np.testing.assert_allclose(list(model.class_vectors.values()), reference.shifts, atol=2e-4)


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("batch_words", [64, 10000])
def test_windows_cross_the_edges_of_jobs_and_pieces(sg, batch_words, monkeypatch):
    monkeypatch.undo()
    rng = np.random.default_rng(2)
    rows = [TaggedSentence(rng.geometric(0.1, length).astype(str).tolist()) for length in (700, 3, 1500)]
    model = Word2Vec(vector_size=8, sg=sg, sample=0.01, epochs=1, workers=1, batch_words=batch_words)
    model.shared_negatives = False
    model.build_vocab(rows)
    reference = Reference(model).train(rows)
    model.train(rows, total_examples=3, epochs=1)
    np.testing.assert_allclose(model.wv.vectors, reference.weights["wv"], atol=1e-5)


@pytest.mark.parametrize("sg", [0, 1])
def test_every_prediction_is_made_once_across_the_edges_of_jobs_and_pieces(sg):
    """Every score starts at zero, so a prediction and each of its five negatives cost log 2."""
    rows = [[str(at) for at in range(length)] for length in (700, 3, 1, 2500)]
    options = {"sample": 0, "min_count": 1, "shrink_windows": False, "alpha": 1e-12, "min_alpha": 0, "epochs": 1}
    model = Word2Vec(rows, sg=sg, vector_size=8, workers=2, batch_words=777, compute_loss=True, **options)
    predictions = 2 * sum(min(at, 5) for row in rows for at in range(len(row))) if sg else 3203
    assert model.running_training_loss == pytest.approx(6 * np.log(2) * predictions, rel=1e-3)
    assert model.running_training_loss / model.loss_history[0] == pytest.approx(predictions)
