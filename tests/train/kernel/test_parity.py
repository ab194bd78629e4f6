"""A quick part of benchmarks/parity.py: the cells in which steps that share too much lose the most."""

import gensim
import parity
import pytest

import gensim_classvec
from gensim_classvec._train.cpu import sharing

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "model, corpus, setting, long_run",
    [
        ("skip-gram", "runs", "alpha=0.1", True),
        ("skip-gram", "walks", "alpha=0.1, sample=0", True),
        ("skip-gram", "400 words", "negative=25", True),
        ("skip-gram", "3-mers", "one epoch", False),
        ("skip-gram", "baskets, 24 items", "negative=25, alpha=0.1, sample=0", False),
        ("CBOW", "7,200 tokens", "negative=25", False),
        ("CBOW", "400 words", "alpha=0.1", True),
        ("CBOW", "walks", "negative=25", True),
        ("PV-DM", "7,200 tokens", "alpha=0.1, sample=0", False),
        ("PV-DM", "7,200 tokens", "hs", False),
        ("PV-DBOW with words", "runs", "one epoch", True),
        ("PV-DBOW", "long, faint documents", "defaults", True),
        ("FastText skip-gram", "400 words", "one epoch", False),
        ("FastText CBOW", "400 words", "alpha=0.1", True),
    ],
)
def test_as_good_as_gensim(model, corpus, setting, long_run, monkeypatch):
    if long_run:  # shares as much as it would in a large corpus
        monkeypatch.setattr(sharing, "TOKENS_A_SHARE", 1)
    theirs, ours = parity.cell(model, corpus, setting, seeds=1 if "24 items" in corpus else 5)
    assert ours >= theirs - parity.MARGIN


@pytest.mark.parametrize("corpus", ["7,200 tokens", "6-mers"])
def test_the_tree_is_gensims_even_where_counts_tie(corpus):
    trees = []
    for library in (gensim.models, gensim_classvec):
        model = library.Word2Vec(hs=1, negative=0, min_count=1)
        model.build_vocab(parity.corpus(corpus)[0])
        trees.append([[path.tolist() for path in model.wv.expandos[name]] for name in ("point", "code")])
    assert trees[0] == trees[1]
