"""`device="cuda"` as a user meets it. With no GPU, Triton interprets the kernel, so the corpora here are tiny."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gensim
import numpy as np
import pytest
import torch
from conftest import labelled_rows, planted, weights_of
from gensim.models.callbacks import CallbackAny2Vec

import gensim_classvec
from gensim_classvec import ClassWord2Vec, Doc2Vec, EarlyStopping, TaggedSentence, Word2Vec
from gensim_classvec._train.engine.corpus import Encoded
from gensim_classvec._train.gpu import backend, tiling, tokens, weights

pytestmark = pytest.mark.slow
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
SMALL = {"vector_size": 8, "sample": 0, "min_count": 1, "epochs": 2, "device": "cuda"}
ROWS = labelled_rows(8)


@pytest.fixture
def whole_tiles(monkeypatch):
    monkeypatch.setattr(tiling, "LEAST_TILE", tiling.TILE)
    monkeypatch.setattr(tiling, "REPEATS", 1000)


class Unread:
    def __iter__(self):
        raise AssertionError("the corpus was read")


@pytest.mark.parametrize(
    "kind, options, cause",
    [
        (Word2Vec, {"hs": 1}, "hierarchical softmax"),
        (Word2Vec, {"window": 31}, "window=31"),
        (Word2Vec, {"vector_size": 1025}, "vector_size=1025"),
        (Word2Vec, {"shared_negatives": False}, "shared_negatives"),
        (Doc2Vec, {"dm_concat": 1}, "dm_concat"),
        (ClassWord2Vec, {"method": "split"}, "split"),
        (Word2Vec, {"device": "gpu"}, "'cpu', 'cuda'"),
    ],
)
def test_what_it_cannot_train_is_refused_before_the_corpus_is_read(kind, options, cause):
    with pytest.raises(ValueError, match=cause):
        kind(Unread(), **SMALL | options)


def test_a_model_that_is_moved_to_the_gpu_is_checked_too():
    model = Word2Vec(ROWS, hs=1, min_count=1)
    model.device = "cuda"
    with pytest.raises(ValueError, match="hierarchical softmax"):
        model.train(Unread(), total_examples=1, epochs=1)
    with pytest.raises(TypeError, match="_get_next_alpha"):
        type("Own", (Word2Vec,), {"_get_next_alpha": lambda *_: 0.01})(Unread(), device="cuda")


def test_a_machine_with_no_gpu_is_refused(monkeypatch):
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for call in (lambda: Word2Vec(Unread(), device="cuda"), lambda: gensim_classvec.patch_gensim(device="cuda")):
        with pytest.raises(RuntimeError, match="needs a GPU"):
            call()
    assert gensim.models.Word2Vec is not Word2Vec


def test_a_file_from_a_gpu_opens_without_pytorch_and_never_trains_elsewhere_in_silence(whole_tiles, tmp_path):
    Word2Vec(ROWS, **SMALL).save(tmp_path / "m")
    program = """
import sys, pytest
class Missing:
    def find_spec(name, *_):
        if name == "torch":
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Missing)
from gensim_classvec import Word2Vec
model = Word2Vec.load(sys.argv[1])
assert model.wv.most_similar("water")
with pytest.raises(ModuleNotFoundError, match="'gpu' extra"):
    model.train([["water", "the"]], total_examples=1, epochs=1)
model.device = "cpu"
assert model.train([["water", "the"]], total_examples=1, epochs=1) == (2, 2)
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "m"], check=True)


def test_the_patch_chooses_the_device(whole_tiles, tmp_path):
    Word2Vec(ROWS, min_count=1).save(tmp_path / "m")
    try:
        gensim_classvec.patch_gensim(device="cuda")
        assert gensim.models.Word2Vec().device == gensim.models.Word2Vec.load(tmp_path / "m").device == "cuda"
    finally:
        gensim_classvec.unpatch_gensim()
    assert Word2Vec().device == "cpu"


def test_weights_stay_on_the_device_unless_a_callback_may_read_them(whole_tiles, monkeypatch):
    pulls, pull = [], weights.Weights.pull
    monkeypatch.setattr(weights.Weights, "pull", lambda self: pulls.append(1) or pull(self))
    model = Word2Vec(ROWS, callbacks=[EarlyStopping(), CallbackAny2Vec()], **SMALL | {"epochs": 3})
    assert len(pulls) == 1 and len(model.loss_history) == 3

    class Edit(CallbackAny2Vec):
        seen = []

        def on_epoch_end(self, model):
            self.seen.append(model.syn1neg.copy())
            model.wv.vectors[0], model.wv.vectors_lockf = 0.5, np.arange(len(model.wv)) > 0

    model = Word2Vec(ROWS, callbacks=[Edit(), CallbackAny2Vec()], **SMALL)
    assert Edit.seen[0].any() and np.array_equal(Edit.seen[1], model.syn1neg)
    assert Edit.seen[1].sum() != Edit.seen[0].sum() and (model.wv.vectors[0] == 0.5).all()


def test_ctrl_c_keeps_what_was_learned(whole_tiles, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    model = Word2Vec(**SMALL)
    model.build_vocab(ROWS)
    monkeypatch.setattr("gensim_classvec._train.model.run._Progress.tick", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.train(ROWS, total_examples=8, epochs=2)
    assert model.syn1neg.any()


def test_frozen_words_stay_and_diverged_weights_are_never_returned(whole_tiles):
    known = Word2Vec(ROWS[:1], **SMALL | {"device": "cpu"}).wv
    model = Word2Vec(ROWS, pretrained=known, freeze_words=True, **SMALL)
    np.testing.assert_array_equal(model.wv[known.index_to_key], known.vectors)
    with pytest.raises(FloatingPointError, match="diverged"), pytest.warns(Warning):
        model.sg = 0
        model.train(ROWS, total_examples=8, epochs=2, start_alpha=1e30, end_alpha=1e30)
    assert all(np.isfinite(array).all() for array in weights_of(model).values())


def test_tables_that_do_not_fit_are_named_with_their_sizes(monkeypatch):
    monkeypatch.setattr(backend, "free_bytes", lambda device: 50_000_000)
    with pytest.raises(MemoryError, match=r"50 MB free: wv.vectors 0 MB, syn1neg 0 MB"):
        Word2Vec(ROWS, **SMALL)


@pytest.mark.parametrize("is_resident", [True, False])
def test_a_corpus_that_does_not_fit_goes_through_in_parts(whole_tiles, is_resident, monkeypatch):
    uploads, upload = [], tokens.Tokens.of
    monkeypatch.setattr(tokens.Tokens, "of", lambda *arguments: uploads.append(1) or upload(*arguments))
    monkeypatch.setattr(backend, "MOST_TOKENS", 160)
    if not is_resident:
        monkeypatch.setattr(backend, "LEAST_TOKENS", 1)
        monkeypatch.setattr(backend, "free_bytes", lambda device: 160 * backend.BYTES_A_TOKEN)
    model = Doc2Vec(dm=0, compute_loss=True, **SMALL)
    model.build_vocab(rows := labelled_rows(32))
    before = model.dv.vectors.copy()
    assert model.train(rows, total_examples=32, epochs=2) == (640, 640)
    assert len(uploads) == (2 if is_resident else 4) and (model.dv.vectors != before).any(axis=1).all()


def test_parts_hold_each_token_once_even_beyond_32_bits():
    """The words are one broadcast number, so they take no memory."""
    lengths = np.r_[np.full(3000, 1_000_000), 200_000_000, 0, 5]
    offsets = np.r_[0, lengths.cumsum()]
    text = Encoded(np.broadcast_to(np.int32(1), offsets[-1]), offsets, np.zeros(0, np.int32), 0 * offsets, [])
    sizes = [sum(len(block.words) for block in part) for part in tokens.parts_of(text, 2**26, 1)]
    assert sum(sizes) == offsets[-1] > 2**31 and max(sizes) <= 2**27


def test_the_cpu_does_not_import_pytorch():
    program = "import sys, gensim_classvec as c; c.Word2Vec([['a', 'b']] * 9); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_kernel_compiles_and_fits_from_turing_to_hopper(tmp_path):
    shared_kb = {75: 64, 80: 163, 86: 99, 89: 99, 90: 227}
    cases = [(75, "wide fasttext"), (80, "classes"), (86, "wide skip-gram"), (90, "skip-gram")]
    environment = {name: value for name, value in os.environ.items() if name != "TRITON_INTERPRET"}

    def compiled(case):
        command = [sys.executable, Path(__file__).with_name("compile_kernel.py"), *map(str, case)]
        return int(subprocess.check_output(command, env=environment))

    with ThreadPoolExecutor(2) as pool:
        for (generation, _), shared in zip(cases, pool.map(compiled, cases), strict=True):
            assert 0 < shared <= 1024 * shared_kb[generation]


@needs_gpu
@pytest.mark.parametrize("sg", [0, 1])
def test_planted_senses_are_recovered(sg):
    model = ClassWord2Vec(planted(), sg=sg, vector_size=24, sample=0, device="cuda")
    assert [{word[:3] for word, _ in near} for near in model.compare("bank", 5).values()] == [{"t4w"}, {"t8w"}]


@needs_gpu
def test_a_gpu_that_is_not_there_is_named():
    with pytest.raises(RuntimeError, match="no device 'cuda:99'"):
        Word2Vec([TaggedSentence(["a"])], device="cuda:99")
