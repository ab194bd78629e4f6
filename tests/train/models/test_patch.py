import copy
import pickle
import subprocess
import sys

import cloudpickle
import gensim
import numpy as np
import pytest
from gensim.models.doc2vec import TaggedDocument
from gensim.models.fasttext import FastTextKeyedVectors
from gensim.test.utils import datapath

import gensim_classvec
from gensim_classvec import patch_gensim, unpatch_gensim

pytestmark = pytest.mark.slow

NAMES = pytest.mark.parametrize("name", ["Word2Vec", "Doc2Vec", "FastText"])
STOCK = {name: getattr(gensim.models, name) for name in ("Word2Vec", "Doc2Vec", "FastText")}


@pytest.fixture
def patched():
    patch_gensim()
    yield
    unpatch_gensim()


def trained(kind, sentences, **options):
    rows = (
        [TaggedDocument(row, [at]) for at, row in enumerate(sentences)]
        if issubclass(kind, STOCK["Doc2Vec"])
        else sentences
    )
    options |= {"bucket": 99} if issubclass(kind, STOCK["FastText"]) else {}
    return kind(rows, vector_size=8, workers=1, sample=0, **options), rows


@NAMES
def test_the_names_are_ours_and_then_gensims_again(name):
    homes = gensim.models, getattr(gensim.models, name.lower())
    for _ in range(2):
        patch_gensim()
    assert all(getattr(home, name) is getattr(gensim_classvec, name) for home in homes)
    for _ in range(2):
        unpatch_gensim()
    assert all(getattr(home, name) is STOCK[name] for home in homes)


@NAMES
def test_isinstance_subclasses_and_pickles(name, sentences, patched, tmp_path):
    kind = getattr(gensim.models, name)
    models = [trained(each, sentences)[0] for each in (STOCK[name], kind, type("Mine", (kind,), {}))]
    assert all(isinstance(model, kind) and isinstance(model, gensim.models.Word2Vec) for model in models)
    assert isinstance(models[1], gensim.models.Doc2Vec) == (name == "Doc2Vec")
    for model in models[:2]:
        model.save(str(tmp_path / "m"), sep_limit=1)
        assert type(copy.deepcopy(model)) is type(model)
        for other in (pickle.loads(pickle.dumps(model)), kind.load(str(tmp_path / "m"))):
            assert type(other) is kind and np.array_equal(other.wv.vectors, model.wv.vectors)
            assert other.train(trained(kind, sentences)[1], total_examples=400, epochs=1) == (4000, 4000)


def test_a_plain_model_opens_with_gensim_alone_and_comes_back(sentences, labelled, patched, tmp_path):
    for name in STOCK:
        trained(getattr(gensim.models, name), sentences)[0].save(tmp_path / name, sep_limit=1)
    code = """if True:
        import sys; sys.modules["gensim_classvec"] = None
        import gensim
        for name in ("Doc2Vec", "FastText", "Word2Vec"):
            model = getattr(gensim.models, name).load(name)
            print(type(model).__module__, len(model.wv.most_similar("water")))
        model.build_vocab([["hail"]] * 9, update=True)
        model.save(name, sep_limit=1)"""
    out = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert (
        out.count("gensim.models.") == out.count(" 10\n") == 3
        and "hail" in gensim.models.Word2Vec.load(tmp_path / "Word2Vec").wv
    )
    assert b"gensim_classvec" in pickle.dumps(gensim.models.Word2Vec(labelled, attributes=["label"]))


def test_facebooks_file_gives_one_of_ours(patched):
    from gensim.models.fasttext import load_facebook_model, load_facebook_vectors

    model, vectors = (load(datapath("lee_fasttext_new.bin")) for load in (load_facebook_model, load_facebook_vectors))
    assert type(model) is gensim_classvec.FastText and np.array_equal(model.wv["unheard"], vectors["unheard"])


def test_an_unedited_program_on_node2vec(tmp_path):
    pytest.importorskip("node2vec", reason="`make test` installs it")
    (tmp_path / "graph.py").write_text("import networkx\nGRAPH = networkx.planted_partition_graph(4, 25, 0.4, 0.02, 0)")
    (tmp_path / "walk.py").write_text(
        """if __name__ == "__main__":
        import sys
        from graph import GRAPH
        from node2vec import Node2Vec
        model = Node2Vec(GRAPH, dimensions=16, walk_length=20, num_walks=10, quiet=True, seed=0).fit(min_count=1)
        right = sum(int(model.wv.most_similar(str(node))[0][0]) // 25 == node // 25 for node in GRAPH)
        print(type(model).__module__, right, *sys.argv[1:])
        sys.exit(7)"""
    )
    done = subprocess.run(
        [sys.executable, "-m", "gensim_classvec.patch", tmp_path / "walk.py", "-x"], capture_output=True
    )
    module, right, argument = done.stdout.decode().split()
    assert (done.returncode, module, argument) == (7, "gensim_classvec.word2vec", "-x") and int(right) > 90


PROGRAM = """
import atexit, pickle, sys, threading
file = __file__
def own(): pass
def late(): print(pickle.loads(pickle.dumps(own)) is own, sys.argv, sys.path[0], file, __spec__ and __spec__.name)
atexit.register(late)
threading.Timer(0.2, late).start()
1 / 0
"""


@pytest.mark.parametrize("how", [["app/job.py"], ["-m", "app.job"], ["-m", "app"], ["app"]])
def test_the_runner_treats_a_program_as_python_does(tmp_path, how):
    (tmp_path / "app").mkdir()
    for name in ("job.py", "__main__.py"):
        (tmp_path / "app" / name).write_text(PROGRAM)
    plain, patched = (
        subprocess.run([sys.executable, *runner, *how, "-x"], cwd=tmp_path, capture_output=True, text=True)
        for runner in ([], ["-m", "gensim_classvec.patch"])
    )
    assert (patched.returncode, patched.stdout) == (plain.returncode, plain.stdout) and plain.stdout.count("True") == 2
    assert "ZeroDivisionError" in patched.stderr and "gensim_classvec" not in patched.stderr


def test_patched_modules_pickle(patched):
    for module in (gensim.models.word2vec, gensim.models.doc2vec, gensim.models.fasttext):
        assert pickle.loads(cloudpickle.dumps(lambda module=module: module))() is module


@pytest.mark.parametrize("name", ["recalc_char_ngram_buckets", "adjust_vectors", "resize_vectors"])
def test_an_overridden_method_of_wv_is_honoured(sentences, name):
    def marked(self, *args, **options):
        getattr(FastTextKeyedVectors, name)(self, *args, **options)
        self.buckets_word = [np.array([7], np.uint32) for _ in self.index_to_key]

    model = gensim_classvec.FastText(vector_size=8, bucket=50, sample=0, workers=1)
    model.wv.__class__ = type("Mine", (FastTextKeyedVectors,), {name: marked})
    model.build_vocab(sentences)
    before = model.wv.vectors_ngrams.copy()
    model.train(sentences, total_examples=400, epochs=1)
    assert np.flatnonzero((model.wv.vectors_ngrams != before).any(axis=1)).tolist() == [7]


SPAWNING = """
import multiprocessing
from gensim.models import Word2Vec

def train(seed):
    return type(Word2Vec([["salt", "water"]] * 50, seed=seed)).__module__

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(*pool.map(train, [1]))
"""


def test_the_runner_patches_a_spawned_process_too(tmp_path):
    (tmp_path / "job.py").write_text(SPAWNING)
    out = subprocess.check_output([sys.executable, "-m", "gensim_classvec.patch", "job.py"], cwd=tmp_path, text=True)
    assert out.split() == ["gensim_classvec.word2vec"]
