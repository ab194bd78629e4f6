"""Thousands of tokens train at once on a GPU. That must not spoil the vectors, whatever the settings."""

import numpy as np
import parity
import pytest
import torch
from conftest import weights_of
from lockstep import Lockstep

from gensim_classvec import Word2Vec
from gensim_classvec._train.gpu import backend, launch, tiling

pytestmark = pytest.mark.slow
HAS_GPU = torch.cuda.is_available()
HARD = {"negative": 15, "alpha": 0.05, "window": 10, "sample": 0}


@pytest.mark.parametrize("sg", [0, 1])
def test_the_lockstep_is_the_kernel(sg, sentences, monkeypatch):
    """At a rate where the damping and the shortening both matter, and with one tile at a time."""
    steps = backend.tiling
    monkeypatch.setattr(tiling, "REPEATS", 1000)
    monkeypatch.setattr(backend, "tiling", lambda *load: steps(*load)._replace(programs=1, crowd=30.0))
    options = {"sg": sg, "vector_size": 12, "alpha": 0.1, "negative": 10, "sample": 0, "epochs": 1, "device": "cuda"}
    real = Word2Vec(sentences[:12], **options)
    monkeypatch.setattr(launch, "train_tiles", Lockstep())
    with torch.device(backend.find_device("cuda")):
        stepped = Word2Vec(sentences[:12], **options)
    for ours, theirs in zip(weights_of(real).values(), weights_of(stepped).values(), strict=True):
        assert np.linalg.norm(ours - theirs) < 0.02 * np.linalg.norm(theirs)


def purity(device, **options):
    rows, group = parity.corpus("4,000 words")
    wv = Word2Vec(rows, vector_size=16, min_count=1, epochs=4, workers=1, device=device, **options).wv
    return parity.purity(wv.vectors[:1000], np.array([group(int(word)) for word in wv.index_to_key[:1000]]))


@pytest.fixture
def crowded(monkeypatch):
    """So that this small corpus trains in whole tiles, and as many at once as an H100 holds."""
    monkeypatch.setattr(tiling, "TOKENS_A_SHARE", 1)
    monkeypatch.setattr(tiling, "REPEATS", 1000)
    if not HAS_GPU:
        monkeypatch.setattr(launch, "train_tiles", Lockstep())


@pytest.mark.parametrize("settings", [{}, HARD], ids=["defaults", "hard"])
@pytest.mark.parametrize("sg", [0, 1])
def test_stale_steps_give_vectors_as_good_as_the_cpus(crowded, sg, settings):
    assert purity("cuda", sg=sg, **settings) >= purity("cpu", sg=sg, **settings) - parity.MARGIN


def test_without_damping_they_would_not(crowded, monkeypatch):
    steps = backend.tiling
    monkeypatch.setattr(backend, "tiling", lambda *load: steps(*load)._replace(crowd=0.0))
    try:
        assert purity("cuda", sg=1) < 0.5
    except FloatingPointError as error:
        assert "diverged" in str(error)
