import copy
import os
import pickle
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from conftest import weights_of
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.doc2vec import TaggedDocument
from gensim.test.utils import datapath

from gensim_classvec import ClassWord2Vec, Doc2Vec, Word2Vec
from gensim_classvec._support import upgrade as _upgrade

SMALL = {"vector_size": 8, "workers": 1, "epochs": 2, "attributes": ["label"]}
KINDS = pytest.mark.parametrize("kind", [Word2Vec, ClassWord2Vec, Doc2Vec])


def same(a, b):
    return weights_of(a).keys() == weights_of(b).keys() and all(
        map(np.array_equal, weights_of(a).values(), weights_of(b).values())
    )


@KINDS
@pytest.mark.parametrize("how", ["pickle", "deepcopy", "model", "model.gz", "side files"])
def test_a_copy_trains_on_as_the_original_does(kind, labelled, how, tmp_path):
    model = kind(labelled, hs=1, **SMALL)
    if how in ("pickle", "deepcopy"):
        other = pickle.loads(pickle.dumps(model)) if how == "pickle" else copy.deepcopy(model)
    else:
        model.save(tmp_path / how, sep_limit=1 if how == "side files" else 10**7)
        other = kind.load(tmp_path / how)
    for each in (model, other):
        each.train(labelled, total_examples=400, epochs=1)
    assert type(other) is kind and same(model, other)


@KINDS
def test_a_mapped_model_answers_and_says_why_it_cannot_train(kind, labelled, tmp_path):
    kind(labelled, **SMALL).save(tmp_path / "m", sep_limit=1)
    model = kind.load(tmp_path / "m", mmap="r")
    assert isinstance(model.av["label"].vectors, np.memmap) and model.wv.most_similar("water")
    assert kind is not Doc2Vec or model.infer_vector(["water", "salt"]).any()
    with pytest.raises(ValueError, match="without mmap"):
        model.train(labelled, total_examples=400, epochs=1)
    model.save(tmp_path / "m", sep_limit=1)  # over the files that it maps
    assert same(model, kind.load(tmp_path / "m"))


def test_a_failed_save_leaves_the_earlier_one(labelled, tmp_path):
    first, second = (Word2Vec(labelled, seed=seed, **SMALL) for seed in (1, 2))
    first.save(tmp_path / "m", sep_limit=1)
    files = sorted(tmp_path.iterdir())
    second.comment = lambda: "which cannot be pickled"
    with pytest.raises((pickle.PicklingError, AttributeError)):
        second.save(tmp_path / "m", sep_limit=1)
    assert same(Word2Vec.load(tmp_path / "m"), first) and sorted(tmp_path.iterdir()) == files
    assert second.wv.vectors.shape == (17, 8)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_save_killed_at_any_rename_leaves_one_whole_model(labelled, tmp_path):
    models = [Word2Vec(labelled, seed=seed, **SMALL) for seed in (1, 2)]
    for renames in range(5):
        models[0].save(tmp_path / "m", sep_limit=1)
        if not (child := os.fork()):
            left, replace = iter(range(renames)), os.replace
            os.replace = lambda *paths: os._exit(1) if next(left, None) is None else replace(*paths)  # noqa: B023
            try:
                models[1].save(tmp_path / "m", sep_limit=1)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        assert same(Word2Vec.load(tmp_path / "m"), models[renames > 0])


@KINDS
def test_a_checkpoint_from_a_callback(kind, labelled, tmp_path):
    class Save(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.save(tmp_path / "m")

    assert same(kind(labelled, callbacks=[Save()], **SMALL), kind.load(tmp_path / "m"))


def test_a_newer_format_says_so(labelled, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(_upgrade.MODEL, "version", 99)
        Word2Vec(labelled, **SMALL).save(tmp_path / "m")
    with pytest.raises(ValueError, match="version 99.*newer"):
        Word2Vec.load(tmp_path / "m")


@pytest.mark.parametrize("kind", [Word2Vec, Doc2Vec])
def test_from_gensim_and_back(kind, sentences, tmp_path):
    rows = [TaggedDocument(row, [f"d{at}"]) for at, row in enumerate(sentences)] if kind is Doc2Vec else sentences
    stock = kind._stock(rows, vector_size=8, hs=1, sample=0)
    stock.save(str(tmp_path / "stock"), sep_limit=1)
    model = kind.load(tmp_path / "stock")
    assert type(model) is kind and np.array_equal(model.syn1, stock.syn1)
    model.train(rows, total_examples=400, epochs=1)
    assert not np.array_equal(model.wv.vectors, stock.wv.vectors)
    model.to_gensim().save(str(tmp_path / "back"))
    assert b"gensim_classvec" not in (tmp_path / "back").read_bytes()
    back = kind._stock.load(str(tmp_path / "back"))
    assert type(back) is kind._stock and np.array_equal(back.wv.vectors, model.wv.vectors)
    back.train(rows, total_examples=400, epochs=1)
    assert not np.array_equal(back.wv.vectors, model.wv.vectors)


def test_a_model_from_gensim_3_trains_on():
    model = Word2Vec.load(datapath("word2vec_3.3"))
    before = model.wv.vectors.copy()
    model.train([model.wv.index_to_key] * 200, total_examples=200, epochs=2)
    assert not np.array_equal(model.wv.vectors, before)


def test_a_feature_without_its_extra_names_it():
    code = """if True:
        import importlib, sys
        for module, package, extra in [("cnn", "keras", "keras"), ("classifier", "sklearn", "keras"),
                ("readers", "pandas", "cli"), ("report", "jinja2", "report"), ("distributed", "dask", "distributed")]:
            sys.modules[package] = None
            try:
                importlib.import_module("gensim_classvec." + module)
            except ImportError as error:
                print(f"gensim-classvec[{extra}]" in str(error))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True"] * 5


def in_child(action):
    if not (child := os.fork()):
        try:
            action()
        finally:
            os._exit(0)
    return child


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_loads_among_several_savers_some_killed_are_each_one_whole_save(labelled, tmp_path):
    model = Word2Vec(labelled, **SMALL)

    def save(stamps):
        for stamp in stamps:
            model.wv.vectors[:] = model.syn1neg[:] = model.av["label"].vectors[:] = model.comment = stamp
            model.save(tmp_path / "m", sep_limit=1)

    def load():
        got = Word2Vec.load(tmp_path / "m")
        assert {got.comment} == {weights[0, 0] for weights in weights_of(got).values()}
        return got.comment

    save([0])
    files, seen = sorted(tmp_path.iterdir()), set()
    while len(seen) < 12:
        children = [in_child(lambda: save(range(first, 10**6, 2))) for first in (1, 2)]  # noqa: B023
        try:
            for _ in range(15):
                with suppress(OSError):  # the savers may outrun it
                    seen.add(load())
        finally:
            for child in children:
                os.kill(child, 9)
                os.waitpid(child, 0)
        load()
    save([0])
    assert sorted(tmp_path.iterdir()) == files


@pytest.mark.parametrize("name", ["wv.vectors", "syn1neg", "pair_vectors", "av_0.vectors"])
def test_a_side_file_that_is_not_the_models_is_refused(labelled, tmp_path, name):
    for seed, path in enumerate(("m", "other")):
        ClassWord2Vec(labelled, seed=seed, **SMALL).save(tmp_path / path, sep_limit=1)
    shutil.copy(tmp_path / f"other.{name}.npy", side := tmp_path / f"m.{name}.npy")
    with pytest.raises(ValueError, match="another save"):
        ClassWord2Vec.load(tmp_path / "m")
    np.save(side, np.load(side)[1:])
    with pytest.raises(ValueError, match=f"{name} has the shape"):
        ClassWord2Vec.load(tmp_path / "m", mmap="r")


def test_a_released_model_refuses_such_a_file_too(tmp_path):
    for path in (Path(__file__).parents[2] / "released").glob("side-files-1.model*"):
        shutil.copy(path, tmp_path)
    np.save(tmp_path / "side-files-1.model.pair_vectors.npy", np.zeros((3, 4), "f4"))
    with pytest.raises(ValueError, match="pair_vectors has the shape"):
        ClassWord2Vec.load(tmp_path / "side-files-1.model")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a folder that not even root can write")
def test_a_folder_that_cannot_be_written_is_named(labelled):
    with pytest.raises(OSError, match="/proc/model cannot be written"):
        Word2Vec(labelled, **SMALL).save("/proc/model")


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_rename_that_copies_loses_nothing(labelled, tmp_path, monkeypatch, interrupted):
    def copying(source, target, replace=os.replace):
        replace(shutil.copy(source, tmp_path / "in flight"), target)
        if interrupted and Path(target).name == "m":
            raise KeyboardInterrupt
        os.unlink(source)

    Word2Vec(labelled, seed=1, **SMALL).save(tmp_path / "m", sep_limit=1)
    model = Word2Vec(labelled, seed=2, **SMALL)
    monkeypatch.setattr(os, "replace", copying)
    with suppress(KeyboardInterrupt):
        model.save(tmp_path / "m", sep_limit=1)
    assert same(Word2Vec.load(tmp_path / "m"), model)


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_save_through_a_link_opens_by_both_names(labelled, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "latest").symlink_to("store/v1")
    Word2Vec(labelled, seed=1, **SMALL).to_gensim().save(str(tmp_path / "latest"), sep_limit=1)
    assert len(Word2Vec.load(tmp_path / "latest").wv) == 17  # gensim leaves its side files beside the link
    (model := Word2Vec(labelled, seed=2, **SMALL)).save(tmp_path / "latest", sep_limit=1)
    assert (tmp_path / "latest").is_symlink() and all(
        same(Word2Vec.load(tmp_path / n), model) for n in ("latest", "store/v1")
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes")
def test_a_private_model_stays_private_even_while_it_is_written(labelled, tmp_path, monkeypatch):
    def modes():
        return {
            path.stat().st_mode & 0o777 for path in tmp_path.rglob("*") if path.is_file() and "lock" not in path.name
        }

    model, seen = ClassWord2Vec(labelled, **SMALL), set()
    model.save(tmp_path / "m")
    model.export(tmp_path / "tables")
    for path in filter(Path.is_file, tmp_path.rglob("*")):
        path.chmod(0o600)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: seen.update(modes()))
        model.save(tmp_path / "m", sep_limit=1)
    model.export(tmp_path / "tables")
    assert seen == modes() == {0o600} and (tmp_path / "m.syn1neg.npy").exists()


@pytest.mark.parametrize("separately", [None, ["syn1neg"]])
def test_a_save_over_files_that_are_mapped_changes_only_what_loads_next(labelled, tmp_path, separately):
    first, second = (Word2Vec(labelled, seed=seed, **SMALL) for seed in (1, 2))
    first.save(tmp_path / "m", sep_limit=1)
    files, mapped = sorted(tmp_path.iterdir()), Word2Vec.load(tmp_path / "m", mmap="r")
    second.save(tmp_path / "m", separately, sep_limit=1)
    assert same(mapped, first) and same(Word2Vec.load(tmp_path / "m", mmap="r"), second)
    del mapped
    second.save(tmp_path / "m", sep_limit=1)
    assert isinstance(Word2Vec.load(tmp_path / "m", mmap="r").syn1neg, np.memmap)
    assert sorted(tmp_path.iterdir()) == files


def test_a_save_waits_for_a_reader(labelled, tmp_path):
    first, second = (Word2Vec(labelled, seed=seed, **SMALL) for seed in (1, 2))
    first.save(tmp_path / "m")
    with open(tmp_path / "m", "rb") as reader:
        threading.Timer(0.3, reader.close).start()
        second.save(tmp_path / "m")
    assert same(Word2Vec.load(tmp_path / "m"), second)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses")
def test_a_file_that_stays_open_is_named_and_kept(labelled, tmp_path, monkeypatch):
    monkeypatch.setattr("gensim_classvec._support.files.PATIENCE", 0.1)
    first, second = (Word2Vec(labelled, seed=seed, **SMALL) for seed in (1, 2))
    first.save(tmp_path / "m", sep_limit=1)
    files = sorted(tmp_path.iterdir())
    with open(tmp_path / "m", "rb"), pytest.raises(PermissionError, match="m cannot be written.*another program"):
        second.save(tmp_path / "m", sep_limit=1)
    assert same(Word2Vec.load(tmp_path / "m"), first) and sorted(tmp_path.iterdir()) == files
