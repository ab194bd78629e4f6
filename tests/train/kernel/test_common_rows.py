"""Which rows each thread copies, and that training with copies loses nothing."""

import numpy as np
import pytest
from conftest import labelled_rows, weights_of

from gensim_classvec import ClassWord2Vec, Doc2Vec, FastText, TaggedSentence, Word2Vec
from gensim_classvec._train.cpu import backend, common_rows, sharing


@pytest.mark.parametrize("threads", [2, 16, 64])
def test_more_threads_copy_no_fewer_rows(threads):
    shares = 1 / np.arange(1, 50_001) / 11.4  # Zipf's law
    common = common_rows.chosen(common_rows.RowUses(np.arange(50_000), shares), False, threads, 1e9)
    assert len(common.rows) >= (40 if threads == 2 else 300) and common.rows[:3].tolist() == [0, 1, 2]
    assert (np.diff(common.periods) >= 0).all()


@pytest.mark.parametrize(
    "kind, options, tables",
    [
        (Word2Vec, {"attributes": ["label"]}, {"wv.vectors", "syn1neg", "av['label'].vectors"}),
        (Word2Vec, {"sg": 1, "hs": 1, "negative": 0}, {"wv.vectors", "syn1"}),
        (ClassWord2Vec, {"sg": 1}, {"wv.vectors", "syn1neg", "pair_vectors"}),
        (Doc2Vec, {"dm": 0}, {"syn1neg", "dv.vectors"}),
        (FastText, {"bucket": 5000}, {"syn1neg", "wv.vectors_ngrams"}),
    ],
)
def test_every_kind_of_row_has_copies_and_learns_through_them(kind, options, tables, monkeypatch):
    """One thread trains, with the copies that sixteen would have. So the result must be that without copies."""
    rows = [TaggedSentence(row.words, row.label, tags=[row.label]) for row in labelled_rows()]
    options = options | {"vector_size": 8, "workers": 1, "epochs": 1, "sample": 0, "alpha": 0.005}
    monkeypatch.setattr(sharing, "TOKENS_A_SHARE", 1)
    plain, copied = kind(rows, **options), set()

    def for_sixteen(objective, phase, text, threads):
        common = common_rows.common_rows(objective, phase, text, 16)
        copied.update(name for name, own in common.items() if len(own.rows))
        return common

    monkeypatch.setattr(common_rows, "LEAST_EXCHANGES", 0)
    monkeypatch.setattr(backend, "common_rows", for_sixteen)
    for name, weights in weights_of(kind(rows, **options)).items():
        np.testing.assert_allclose(weights, weights_of(plain)[name], atol=1e-4)
    assert copied == tables
