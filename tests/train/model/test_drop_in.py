"""What works around gensim works around us."""

import logging
import os
import subprocess
import sys

import gensim
import numpy as np
import pytest
from conftest import weights_of
from gensim.models.doc2vec import TaggedDocument

from gensim_classvec import ClassWord2Vec, Doc2Vec, EarlyStopping, TaggedSentence, Word2Vec

SMALL = {"vector_size": 8, "workers": 1, "min_count": 1, "sample": 0, "epochs": 2}
KINDS = pytest.mark.parametrize("kind", [Word2Vec, ClassWord2Vec, Doc2Vec])


def test_the_host_keeps_its_threads_streams_and_start_method():
    code = """if True:
        import multiprocessing, sys, threading
        from gensim_classvec import Word2Vec
        class Stream:
            write = flush = staticmethod(lambda *_: None)
        def job():
            threading.main_thread().join()
            sys.stderr = stream = Stream()
            for progress in (None, True):
                Word2Vec([list("abc")] * 200, workers=-1, progress=progress)
            print(multiprocessing.get_start_method(allow_none=True), threading.active_count(), sys.stderr is stream)
        threading.Thread(target=job).start()"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["None", "2", "True"]


@pytest.mark.parametrize("kind", [Word2Vec, Doc2Vec])
@pytest.mark.parametrize("hook", ["_do_train_job", "_train_epoch", "_get_next_alpha", "_do_train_epoch", "_scan_vocab"])
def test_an_overridden_hook_gets_gensims_loop(kind, hook, sentences, tmp_path, caplog):
    calls = []

    def override(self, *args, **kwargs):
        calls.append(hook)
        return getattr(kind, hook)(self, *args, **kwargs)

    (tmp_path / "a.txt").write_text("".join(" ".join(row) + "\n" for row in sentences))
    rows = [TaggedDocument(row, [at]) for at, row in enumerate(sentences)] if kind is Doc2Vec else sentences
    corpus = (None, str(tmp_path / "a.txt")) if hook == "_do_train_epoch" else (rows,)
    with caplog.at_level(logging.WARNING):
        model = type("Mine", (kind,), {hook: override})(*corpus, **SMALL | {"epochs": 10})
    assert calls and f"overrides {hook}" in caplog.text
    assert model.wv.similarity("salt", "oven") > model.wv.similarity("salt", "rain") + 0.1


def test_gensims_loop_has_our_callbacks_and_refuses_what_it_cannot_train(labelled, sentences):
    hook = {"_do_train_job": lambda self, *args: Word2Vec._do_train_job(self, *args)}
    stop = EarlyStopping(lambda model: 0)
    model = type("Mine", (Word2Vec,), hook)(sentences, compute_loss=True, callbacks=[stop], **SMALL | {"epochs": 9})
    assert len(model.loss_history) == 3 and all(model.loss_history)
    for kind, options, what in ((ClassWord2Vec, {}, "classes"), (Word2Vec, {"attributes": ["label"]}, "attributes")):
        with pytest.raises(TypeError, match=f"_do_train_job.*cannot train {what}"):
            type("Mine", (kind,), hook)(labelled, **options)


def test_a_subclass_gets_the_users_corpus_by_keyword_and_may_change_it(sentences):
    class Mine(Word2Vec):
        def train(self, **options):
            assert options["corpus_iterable"] is sentences and options["start_alpha"] == 0.025
            del sentences[100:]
            self.counts = super().train(**options)

    assert Mine(sentences, **SMALL).counts == (2000, 2000)


@KINDS
@pytest.mark.parametrize("options", [{"sample": 0.1}, {"hs": 1, "negative": 0}])
def test_an_edited_vocabulary_trains_on(kind, labelled, options, tmp_path):
    model = kind(labelled, **SMALL | options)
    model.wv.add_vectors(["<unk>"], np.zeros((1, 8), "f4"))
    model.wv.key_to_index["H2O"] = model.wv.key_to_index["water"]
    model.save(tmp_path / "m", sep_limit=1)
    model, rows = kind.load(tmp_path / "m"), [TaggedSentence(["<unk>", "H2O", "salt", "hail"], tags=[0])] * 20
    assert kind is not Doc2Vec or model.infer_vector(rows[0].words).any()
    model.train(rows, total_examples=20, epochs=2)
    assert model.wv["<unk>"].any()
    model.build_vocab(rows, update=True)
    assert model.wv.index_to_key[model.wv.key_to_index["hail"]] == "hail" and len(model.wv.vectors) == 19


def test_a_vocabulary_cut_short_trains_on(sentences):
    model = Word2Vec(sentences, **SMALL)
    wv = model.wv
    wv.index_to_key, wv.vectors = wv.index_to_key[:9], wv.vectors[:9].copy()
    wv.key_to_index = {word: row for row, word in enumerate(wv.index_to_key)}
    kept = sum(word in wv.key_to_index for row in sentences for word in row)
    assert model.train(sentences, total_examples=400, epochs=1) == (kept, 4000)


@pytest.mark.parametrize("counts", [[2.5, 1.5, 7.0], [0, 3, 9], [2**40, 5, 2**33], np.array([2**30] * 3, np.int32)])
@pytest.mark.parametrize("hs", [0, 1])
def test_odd_counts(counts, hs):
    model = Word2Vec(hs=hs, **SMALL | {"min_count": 0, "sample": 0.5})
    model.build_vocab_from_freq(dict(zip("abc", counts, strict=True)))
    assert [model.wv.get_vecattr(word, "count") for word in "abc"] == list(counts)
    assert model.train([list("abc")] * 9, total_examples=9, epochs=1)[0] and model.syn1neg.any()


@pytest.mark.parametrize("kind", [ClassWord2Vec, Doc2Vec])
def test_another_min_count_on_a_kept_raw_vocabulary(kind, labelled):
    model, fresh = kind(**SMALL), kind(**SMALL | {"min_count": 250})
    model.build_vocab(labelled, keep_raw_vocab=True)
    model.prepare_vocab(min_count=250)
    model.prepare_weights()
    fresh.build_vocab(labelled)
    assert 0 < len(model.wv) < 17 and all(map(np.array_equal, weights_of(model).values(), weights_of(fresh).values()))


def test_memory_is_estimated_before_it_is_taken():
    documents, sizes = [TaggedDocument(["a"], [tag]) for tag in (0, 4, "x", "y")], []
    for model in (gensim.models.Doc2Vec(min_count=1), Doc2Vec(min_count=1)):
        model.scan_vocab(documents)
        sizes.append(model.estimate_memory(1))
    assert sizes[0] == sizes[1]
    with pytest.raises(ValueError, match="tag 1500000000.*make it a string"):
        Doc2Vec([TaggedDocument(["a"], [1_500_000_000])], min_count=1)


def test_an_empty_corpus_is_called_empty(sentences):
    empty = type("Empty", (), {"__iter__": lambda self: iter([])})()
    with pytest.raises(TypeError, match="is empty"):
        Word2Vec(sentences, **SMALL).train(empty, total_examples=1, epochs=1)


def test_a_row_with_many_labels_costs_only_its_own_pairs(labelled, monkeypatch):
    from gensim_classvec._train.engine.counting import Tally

    counted, count = [], Tally.count_pairs
    monkeypatch.setattr(
        Tally, "count_pairs", lambda self, ids, *rest: counted.append(len(ids)) or count(self, ids, *rest)
    )
    model = ClassWord2Vec([*labelled, TaggedSentence(["salt", "rain"], labels=[*range(1000), 0])], **SMALL)
    assert sum(counted) == model.class_counts.sum() == 4000 + 2000


def test_class_counts_are_a_copy_and_concatenations_are_not_composed(labelled):
    model = ClassWord2Vec(labelled, **SMALL)
    model.class_counts.data[:] = 0
    assert model.class_counts.sum() == 4000
    with pytest.raises(ValueError, match="dm_concat"):
        Doc2Vec(labelled, dm_concat=1, attributes=["label"], **SMALL).composed_wv("label")


def test_a_home_path(sentences, tmp_path, monkeypatch):
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", os.fspath(tmp_path))
    Word2Vec(sentences, **SMALL).save("~/m", sep_limit=1)
    assert len(Word2Vec.load("~/m").wv) == 17 and (tmp_path / "m.wv.vectors.npy").exists()
