"""A word keeps its vector in every class, and a folder holds one model."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import labelled_rows

from gensim_classvec import ClassWord2Vec, TaggedSentence
from gensim_classvec.embeddings import load_tables
from gensim_classvec.sentences import SequenceEncoder

ROWS = labelled_rows(200)
MORE = [TaggedSentence(["hail", "sleet"] * 20, "storm")] * 100


@pytest.fixture(scope="module")
def models():
    return [ClassWord2Vec(ROWS, vector_size=4, epochs=1, workers=1, seed=seed) for seed in (1, 2)]


def seeds_in(folder, models):
    tables = load_tables(folder).items()
    return {m.seed for label, kv in tables for m in models if np.allclose(kv.vectors, m.class_wv[label].vectors)}


@pytest.mark.parametrize("method", ["joint", "shift", "split"])
def test_sorting_the_vocabulary_moves_no_vector(method, tmp_path):
    model = ClassWord2Vec(ROWS, method=method, vector_size=4, epochs=1, workers=1)
    model.build_vocab(MORE, update=True)
    model.train(MORE, total_examples=100, epochs=1)
    before, uses = dict(model.class_wv), model.uses("hail")
    model.wv.sort_by_descending_frequency()
    model.save(tmp_path / "model")
    for each in (model, ClassWord2Vec.load(tmp_path / "model")):
        assert each.wv.index_to_key != before["storm"].index_to_key and each.uses("hail") == uses
        for label, table in before.items():
            np.testing.assert_array_equal(each.class_wv[label][table.index_to_key], table.vectors)
        each.train(ROWS, total_examples=200, epochs=1)


def test_cbow_class_rows_do_not_overshoot_with_much_noise():
    rng = np.random.default_rng(0)
    group, own = rng.integers(4, size=(20_000, 1)), rng.random((20_000, 10)) < 0.4
    items = np.where(own, 5 * group + rng.integers(5, size=own.shape), rng.integers(20, size=own.shape))
    rows = [TaggedSentence(list(map(str, row)), int(of) % 2) for row, (of,) in zip(items, group, strict=True)]
    kv = ClassWord2Vec(rows, vector_size=32, negative=25, sample=0, workers=1).class_wv[0]
    right = [int(near) // 5 == item // 5 for item in range(20) for near, _ in kv.most_similar(str(item), topn=4)]
    assert np.mean(right) >= 0.9


def test_ids_are_refused_as_labels():
    with pytest.raises(ValueError, match="the limit is 10,000"):
        ClassWord2Vec([TaggedSentence(["a", "b"], at) for at in range(10_001)])


def test_an_encoder_takes_the_tables(models):
    model = models[0]
    assert SequenceEncoder(model.class_wv).words == model.wv.index_to_key
    with pytest.raises(ValueError, match="different words"):
        SequenceEncoder({label: model.class_table(label) for label in model.classes})


def test_an_export_that_stops_at_any_step_leaves_one_model(models, tmp_path, monkeypatch):
    replace, found = os.replace, []
    for steps in range(7):
        models[0].export(tmp_path, "word2vec")
        left = iter(range(steps))

        def interrupted(*paths, left=left):
            if next(left, None) is None:
                raise KeyboardInterrupt
            replace(*paths)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", interrupted)
            try:
                models[1].export(tmp_path, "word2vec")
            except KeyboardInterrupt:
                assert steps < 6
        found.append(seeds_in(tmp_path, models))
    assert found == [{1}] + [{2}] * 6 and not list(tmp_path.glob(".*"))


def test_writers_and_readers_at_once_see_one_model(models, tmp_path):
    def work(at):
        models[at % 2].export(tmp_path)
        return len(seeds_in(tmp_path, models))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(24))) == {1}


def test_an_export_keeps_a_users_own_file(models, tmp_path):
    (tmp_path / "metadata.tsv").write_text("mine")
    with pytest.raises(FileExistsError, match="metadata.tsv was not written"):
        models[0].export(tmp_path, "projector")
    assert os.listdir(tmp_path) == ["metadata.tsv"] and (tmp_path / "metadata.tsv").read_text() == "mine"
