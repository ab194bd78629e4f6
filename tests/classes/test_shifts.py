import numpy as np
import pytest
from conftest import planted
from scipy import sparse

from gensim_classvec import ClassWord2Vec
from gensim_classvec._classes import shifts
from gensim_classvec._support.vectors import unit


def test_compare_keeps_to_the_words_that_a_class_uses():
    model = ClassWord2Vec(planted(600), vector_size=24, workers=1, min_count=1, sample=0, epochs=2, sg=1)
    near = model.compare("t9w0", 99)
    assert not near[0] and model.uses("t9w0")[0] == 0 and all(model.uses(word)[1] for word, _ in near[1]) and near[1]


@pytest.mark.parametrize("classes", [7, 300])
def test_the_quick_ranking_finds_each_words_farthest_pair(classes):
    rng = np.random.default_rng(0)
    counts = sparse.csr_matrix(rng.integers(40, 60, (classes, 5)) * (rng.random((classes, 5)) < 0.8))
    rows = unit(1 + rng.normal(0, 0.1, (counts.nnz, 8)) * (1 + 30 * (rng.random((counts.nnz, 1)) < 0.02)))
    for word, best in enumerate(shifts._farthest(counts, rows)[0]):
        own, n = rows[counts.indices == word], counts.data[counts.indices == word]
        assert best == pytest.approx(((1 - own @ own.T) * np.minimum.outer(n / (n + 20), n / (n + 20))).max())
