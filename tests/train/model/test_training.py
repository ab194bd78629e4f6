"""Training, on all three models: what hangs, crashes or silently fails in gensim must not here."""

import _thread
import copy
import inspect
import logging
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import gensim
import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec

from gensim_classvec import ClassWord2Vec, Doc2Vec, EarlyStopping, FastText, TaggedSentence, Word2Vec

SMALL = {"vector_size": 12, "workers": 1, "min_count": 1, "sample": 0, "epochs": 2}


@pytest.fixture(params=[Word2Vec, ClassWord2Vec, Doc2Vec])
def kind(request):
    return request.param


class AfterEpoch(CallbackAny2Vec):
    def __init__(self, action):
        self.on_epoch_end = action


def built(kind, rows, **options):
    model = kind(**SMALL | options)
    model.build_vocab(rows)
    return model


def train(model, rows, **options):
    return model.train(rows, **{"total_examples": len(rows), "epochs": 1} | options)


def test_importing_is_light():
    code = "import sys; from gensim_classvec import *; assert not {'tensorflow', 'keras', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "ours, stock", [(kind, getattr(gensim.models, kind.__name__)) for kind in (Word2Vec, Doc2Vec, FastText)]
)
@pytest.mark.parametrize(
    "name",
    [
        "__init__",
        "train",
        "scan_vocab",
        "prepare_vocab",
        "init_weights",
        "update_weights",
        "estimate_memory",
        "reset_from",
        "_clear_post_train",
        "_load_specials",
        "_check_corpus_sanity",
        "make_cum_table",
    ],
)
def test_our_methods_take_gensims_arguments(ours, stock, name):
    def positional(kind):
        parameters = inspect.signature(getattr(kind, name)).parameters.values()
        return [(p.name, p.default) for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD]

    assert issubclass(ours, stock) and getattr(ours, name) is not getattr(stock, name)
    theirs = positional(gensim.utils.SaveLoad if name == "_load_specials" else stock)  # the models' takes *args
    assert positional(ours)[: len(theirs)] == theirs


def test_one_seed_gives_one_result_across_processes():
    code = (
        "from conftest import labelled_rows, weights_of; from gensim_classvec import *; import zlib\n"
        "for kind in Word2Vec, ClassWord2Vec, Doc2Vec:\n"
        "    weights = weights_of(kind(labelled_rows(), workers=1))\n"
        "    print(zlib.crc32(b''.join(array.tobytes() for array in weights.values())))"
    )
    runs = [
        subprocess.check_output(
            [sys.executable, "-c", code], cwd=Path(__file__).parents[2], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    ]
    assert runs[0] == runs[1] and len(set(runs[0].split())) == 3


def test_an_error_in_a_later_pass_reaches_the_caller(kind, labelled):
    class Flaky:
        passes = 0

        def __iter__(self):
            self.passes += 1
            yield from labelled
            if self.passes == 2:
                raise OSError("the disk went away")

    before = threading.active_count()
    with pytest.raises(OSError, match="went away"):
        kind(Flaky(), workers=3)
    assert threading.active_count() <= before


@pytest.mark.parametrize(
    "options, message",
    [
        ({"window": 0}, "window"),
        ({"workers": 0}, "workers"),
        ({"alpha": -0.1}, "alpha"),
        ({"epochs": 0}, "epochs"),
        ({"vector_size": 0}, "vector_size"),
        ({"negative": -1}, "negative"),
        ({"alpha": float("nan")}, "alpha"),
        ({"freeze_words": True}, "pretrained"),
    ],
)
def test_bad_settings_are_named(kind, labelled, options, message):
    with pytest.raises(ValueError, match=message):
        kind(labelled, **options)


@pytest.mark.parametrize("old, new", [("size", "vector_size"), ("iter", "epochs"), ("colour", "colour")])
def test_old_and_unknown_keywords(kind, old, new):
    with pytest.raises(TypeError, match=new):
        kind(**{old: 5})


def test_a_tree_of_one_word_is_refused():
    with pytest.raises(ValueError, match="two words"):
        Word2Vec([["a"] * 9], hs=1, negative=0)


def test_min_count_that_removes_every_word(kind):
    with pytest.raises(RuntimeError, match="min_count=5.*highest count is 2"):
        kind([TaggedSentence(["a", "a", "b"], label="x", tags=[0])])


@pytest.mark.parametrize("row", [None, float("nan"), 7])
def test_a_bad_row_is_named(kind, labelled, row):
    with pytest.raises(TypeError, match=f"row 3 is a {type(row).__name__}"):
        kind([*labelled[:3], row])


def test_strings_in_place_of_tokens(labelled, sentences, caplog):
    with caplog.at_level(logging.WARNING):
        Word2Vec([*sentences, "a string"], **SMALL)
    assert "should be a list of words" in caplog.text and "Row 400" in caplog.text
    with pytest.raises(TypeError, match="row 400 is a str"):
        ClassWord2Vec([*labelled, TaggedSentence("a string", "storm")])


@pytest.mark.parametrize("once", [iter, lambda rows: map(copy.copy, rows), lambda rows: (row for row in rows)])
def test_a_corpus_that_can_be_read_once(kind, labelled, once):
    with pytest.raises(TypeError, match="only once"):
        kind(once(labelled))
    assert np.array_equal(
        kind(once(labelled), cache_corpus=True, **SMALL).wv.vectors, kind(labelled, **SMALL).wv.vectors
    )


def test_one_epoch_from_a_generator(sentences):
    model = built(Word2Vec, iter(sentences))
    assert model.train(iter(sentences), total_examples=400, epochs=1) == (4000, 4000)


def test_all_cores_are_as_many_as_the_process_may_use(kind, labelled, monkeypatch, tmp_path):
    (tmp_path / "system.slice/ours.service").mkdir(parents=True)
    for name, quota in {".": "max", "system.slice": 250000, "system.slice/ours.service": 800000}.items():
        (tmp_path / name / "cpu.max").write_text(f"{quota} 100000\n")
    (tmp_path / "own").write_text("0::/system.slice/ours.service\n")
    monkeypatch.setattr("gensim_classvec._support.cores.OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr("gensim_classvec._support.cores.CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    threads, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda thread: threads.append(thread.name) or start(thread))
    model = kind(labelled, workers=-1, epochs=1, batch_words=100)
    assert model.workers == 3 and threads.count("classvec") == 3 * (2 if kind is ClassWord2Vec else 1)


def test_ctrl_c_stops_the_threads_and_the_model_saves(tmp_path, request):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    rows = [list(map(str, range(1000)))] * 1000
    model = built(Word2Vec, rows, sg=1, workers=2, window=200, vector_size=500)  # many minutes of work
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        train(model, rows, epochs=1000)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("classvec")]
    model.save(tmp_path / "model")
    assert np.array_equal(Word2Vec.load(tmp_path / "model").wv.vectors, model.wv.vectors)


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda v: v.astype(float), "float32"),
        (lambda v: v[:-1], "shape"),
        (np.asfortranarray, "contiguous"),
        (lambda v: np.frombuffer(v.tobytes(), np.float32).reshape(v.shape), "without mmap"),
    ],
)
def test_vectors_that_cannot_be_trained(kind, labelled, spoil, message):
    model = built(kind, labelled)
    model.wv.vectors = spoil(model.wv.vectors)
    with pytest.raises(ValueError, match=message):
        train(model, labelled)


def test_reset_from_then_train(kind, labelled):
    other, model = kind(labelled, **SMALL), kind(**SMALL)
    model.reset_from(other)
    train(model, labelled, epochs=2)
    np.testing.assert_array_equal(model.wv.vectors, other.wv.vectors)


@pytest.mark.parametrize("options", [{}, {"batch_words": 50000}, {"sg": 1}])
def test_the_end_of_a_long_sentence_trains(options):
    rows = [["a", "b"] * 12_500 + ["y", "z"]]
    model = built(Word2Vec, rows, **options)
    before = model.wv["z"].copy()
    assert train(model, rows) == (25_002, 25_002)
    assert not np.array_equal(model.wv["z"], before)


@pytest.mark.parametrize("workers", [1, 4])
def test_the_loss_of_an_untrained_model_is_exact(kind, labelled, workers):
    """Every score starts at zero, so each of a tree's turns costs log 2."""
    model = built(kind, labelled, hs=1, negative=0, workers=workers, batch_words=100, alpha=1e-12, min_alpha=0)
    train(model, labelled, epochs=2, compute_loss=True)
    turns = sum(len(model.wv.get_vecattr(word, "code")) for row in labelled for word in row)
    assert model.loss_history == pytest.approx([turns * np.log(2) / 4000] * (4 if kind is ClassWord2Vec else 2))
    assert model.get_latest_training_loss() == pytest.approx(turns * np.log(2) * len(model.loss_history))


def test_the_cumulative_loss_does_not_stick(sentences):
    def inflate(model):
        model.running_training_loss = max(model.running_training_loss, 2.0**27)

    model = Word2Vec([sentences[0][:2]], compute_loss=True, callbacks=[AfterEpoch(inflate)], **SMALL)
    assert model.get_latest_training_loss() == pytest.approx(2**27 + 2 * model.loss_history[1], abs=1e-4)


def test_stopping_early(kind, labelled):
    stop = AfterEpoch(lambda model: setattr(model, "stop_training", len(model.loss_history) == 2))
    assert len(kind(labelled, epochs=9, compute_loss=True, callbacks=[stop]).loss_history) == 2
    patient = kind(labelled, epochs=9, compute_loss=True, callbacks=[EarlyStopping(lambda model: 0, patience=2)])
    assert len(patient.loss_history) == (6 if kind is ClassWord2Vec else 3)


def test_an_end_alpha_of_zero_is_honoured(kind, labelled):
    model = built(kind, labelled)
    train(model, labelled, end_alpha=0.0)
    assert model.min_alpha_yet_reached == 0


def test_a_huge_alpha_warns_and_divergence_raises(sentences):
    with pytest.warns(UserWarning, match="alpha=5"):
        Word2Vec([sentences[0]], alpha=5, **SMALL)
    with pytest.warns(UserWarning), pytest.raises(FloatingPointError, match="diverged"):
        Word2Vec(sentences, alpha=1e39, **SMALL)


def test_norms_are_fresh_in_a_callback(kind, labelled):
    cosines = []
    look = AfterEpoch(lambda model: cosines.append((model.wv.most_similar("water")[0], copy.deepcopy(model.wv))))
    kind(labelled, callbacks=[look], **SMALL)
    for (word, cosine), wv in cosines:
        assert cosine == pytest.approx(wv.similarity("water", word), abs=1e-5)


@pytest.mark.parametrize("kind", [Word2Vec, Doc2Vec])
def test_locks_mean_what_they_say(kind, labelled):
    model = built(kind, labelled)
    model.wv.vectors_lockf = np.arange(len(model.wv)) % 2.0  # float64
    more = [TaggedSentence(["hail", "water", "sleet"], tags=[0])] * 5
    model.build_vocab(more, update=True)
    before = model.wv.vectors.copy()
    train(model, labelled + more)
    assert (model.wv.vectors != before).any(axis=1).tolist() == [at % 2 == 1 for at in range(17)] + [True, True]


@pytest.mark.parametrize("source", ["vectors", "saved.kv", "text.txt", "binary.bin"])
def test_pretrained_words_start_from_it_and_freeze(kind, labelled, source, tmp_path, caplog):
    kv = gensim.models.KeyedVectors(12)
    kv.add_vectors(["salt", "absent", "water"], np.random.default_rng(0).normal(size=(3, 12)))
    kv.save(str(tmp_path / "saved.kv"))
    kv.save_word2vec_format(str(tmp_path / "text.txt"))
    kv.save_word2vec_format(str(tmp_path / "binary.bin"), binary=True)
    with caplog.at_level(logging.INFO):
        model = kind(labelled, pretrained=kv if source == "vectors" else tmp_path / source, freeze_words=True, **SMALL)
    assert "cover 2 of 17" in caplog.text
    np.testing.assert_array_equal(model.wv["salt", "water"], kv["salt", "water"])
    assert not np.array_equal(model.wv["rain"], built(kind, labelled).wv["rain"])
    with pytest.raises(ValueError, match="12 dimensions"):
        kind(labelled, pretrained=kv)


def test_the_progress_bar(kind, labelled, capsys):
    kind(labelled, **SMALL)
    assert capsys.readouterr().err == ""
    kind(labelled, progress=True, **SMALL)
    assert "100%" in capsys.readouterr().err


def test_score_is_the_log_probability_of_each_pair(sentences):
    model, expected = Word2Vec(sentences, sg=1, hs=1, negative=0, **SMALL), 0
    for word, context in (("salt", "oven"), ("oven", "salt")):
        scores = model.syn1[model.wv.get_vecattr(word, "point")] @ model.wv[context]
        expected -= np.logaddexp(0, scores * (2.0 * model.wv.get_vecattr(word, "code") - 1)).sum()
    assert model.score([["salt", "unheard", "oven"], []]).tolist() == pytest.approx([expected, 0])


@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("epochs", [5, 10], ids=["too short for copies", "just long enough"])
def test_threads_with_their_own_top_of_the_tree_learn_as_much(sg, epochs):
    rng = np.random.default_rng(0)
    rows = (rng.integers(100, size=(8000, 1)) * 20 + rng.integers(20, size=(8000, 10))).astype(str).tolist()
    options = {"sg": sg, "hs": 1, "negative": 0, "vector_size": 20, "epochs": epochs}
    alone, many = (Word2Vec(rows, workers=workers, **options) for workers in (1, 4))
    assert many.syn1[-33:-1].any(axis=1).all()
    assert many.score(rows[:500]).mean() == pytest.approx(alone.score(rows[:500]).mean(), rel=0.03)
