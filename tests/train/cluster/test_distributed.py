"""distributed.fit on a real local cluster."""

import os
import shutil
import socket
import threading
from contextlib import contextmanager
from pathlib import Path

import dask.bag
import numpy as np
import pytest
from conftest import labelled_rows, planted, weights_of
from distributed import Client, LocalCluster, Status
from gensim.models.callbacks import CallbackAny2Vec

from gensim_classvec import ClassWord2Vec, Doc2Vec, FastText, TaggedSentence, Word2Vec
from gensim_classvec._support.vectors import unit
from gensim_classvec._train.cluster import driver, merge
from gensim_classvec._train.cluster.replica import Replica
from gensim_classvec._train.cluster.rows import add_rows
from gensim_classvec.distributed import fit

pytestmark = pytest.mark.slow

SMALL = {"vector_size": 12, "min_count": 1, "sample": 0, "epochs": 3}


@contextmanager
def cluster(workers, **more):
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),  # it would call a dead worker for 30
        LocalCluster(n_workers=workers, **options, **more) as local,
        Client(local) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def client():
    with cluster(2) as client:
        yield client


def bag_of(rows, partitions=4):
    return dask.bag.from_sequence(rows, npartitions=partitions)


def epochs_of(model):
    return [event for event in model.lifecycle_events if event["event"] == "distributed_epoch"]


@pytest.mark.parametrize(
    ("tokens", "workers", "vocabulary", "rounds"),
    [(100, 2, 10, 1), (16_200_000, 2, 70_000, 4), (16_200_000, 8, 70_000, 16), (10**11, 32, 10**6, 98)],
)
def test_the_default_rounds(tokens, workers, vocabulary, rounds):
    assert merge.rounds(tokens, workers, vocabulary) == rounds


def sides(model):
    """How far each document lies towards its own class."""
    vectors = unit(model.dv.vectors[:400])
    return (
        (vectors - vectors.mean(axis=0))
        @ unit(vectors[0::2].mean(axis=0) - vectors[1::2].mean(axis=0))
        * np.tile([1, -1], 200)
    )


def test_the_merge_adds_what_is_apart_and_averages_what_is_the_same():
    before = np.zeros((4, 2), np.float32)
    changes = [
        {"t": merge.Change.between(before, np.array(after, np.float32))}
        for after in ([[1, 0], [2, 2], [0, 0], [0, 0]], [[0, 1], [2, 2], [0, 0], [3, 0]])
    ]
    total = merge.add(*changes)["t"]
    assert changes[0]["t"].rows.tolist() == [0, 1] and total.rows.tolist() == [0, 1, 3]
    assert (total.total * merge.factors(total, 0.025)[:, None]).tolist() == [[1, 1], [2, 2], [3, 0]]
    # The same step, where it is small beside the learning rate's noise, is progress that both workers made.
    np.testing.assert_allclose(merge.factors(total, 400), [1, 0.5**0.01, 1], rtol=1e-6)


@pytest.mark.parametrize("shards", [1, 2, 3, 40])
def test_shards_merge_as_the_whole_table_does(shards):
    rng = np.random.default_rng(0)
    before = rng.normal(size=(25, 3)).astype(np.float32)
    afters = before + rng.normal(0, 0.1, (3, 25, 3)).astype(np.float32) * (rng.random((3, 25, 1)) < 0.5)
    whole, result = merge.add(*({"t": merge.Change.between(before, after)} for after in afters))["t"], before.copy()
    for shard in range(shards):
        changes = [{"t": merge.Change.between(before, after, shard, shards)} for after in afters]
        add_rows(result, *merge.merged(0.025, *changes)["t"])
    before[whole.rows] += (afters - before).sum(axis=0)[whole.rows] * merge.factors(whole, 0.025)[:, None]
    np.testing.assert_allclose(result, before, atol=1e-6)


@pytest.mark.parametrize("rows", [[-1], [4], [0, 1]])
def test_rows_outside_a_table_are_refused(rows):
    with pytest.raises(ValueError, match="do not fit"):
        add_rows(np.zeros((4, 2), "f"), np.array(rows, np.int32), np.ones((1, 2), "f"), np.ones(1, "f"))


def test_the_result_is_an_ordinary_model(client, labelled, tmp_path):
    options = SMALL | {"sg": 1, "hs": 1, "attributes": ["label"], "compute_loss": True}
    bag = dask.bag.concat([bag_of(labelled), bag_of([[]], 1), bag_of(labelled).filter(lambda row: False)])
    model, alone = fit(Word2Vec(**options), bag, client=client, rounds=4), Word2Vec(labelled, **options)
    assert {w: model.wv.get_vecattr(w, "count") for w in alone.wv.index_to_key} == {
        w: alone.wv.get_vecattr(w, "count") for w in model.wv.index_to_key
    }
    assert model.loss_history[-1] == pytest.approx(alone.loss_history[-1], rel=0.05) and len(model.loss_history) == 3
    assert model.wv.similarity("salt", "oven") > model.wv.similarity("salt", "rain") + 0.1
    assert [(event["workers"], event["words"]) for event in epochs_of(model)] == [(2, 4000)] * 3
    model.save(tmp_path / "m")
    assert Word2Vec.load(tmp_path / "m").train(labelled, total_examples=400, epochs=1) == (4000, 4000)


def test_senses_with_a_class_on_each_worker(client):
    model = fit(ClassWord2Vec(sg=1, **SMALL | {"vector_size": 24}), bag_of(planted(), 2), client, rounds=5)
    assert [{word[:3] for word, _ in near} for near in model.compare("bank", 5).values()] == [{"t4w"}, {"t8w"}]
    assert len(model.loss_history) == 6 and all(model.loss_history)


@pytest.mark.parametrize("options", [{"dm": 0}, {"objective": "dw"}])
def test_documents_and_a_tag_that_partitions_share(client, labelled, options):
    rows = [TaggedSentence(row.words, tags=[*row.tags, row.label][: 1 + (at < 300)]) for at, row in enumerate(labelled)]
    model = fit(Doc2Vec(**SMALL | {"epochs": 10} | options), bag_of(rows), client, rounds=2)
    assert np.mean(sides(model) > 0) > 0.9
    assert (
        np.mean([model.dv.similarity(at, "storm") > model.dv.similarity(at, "recipe") for at in range(300, 400, 2)])
        > 0.9
    )


@pytest.mark.parametrize("kind", [ClassWord2Vec, Doc2Vec])
def test_a_resumed_run_ends_as_an_unbroken_one(client, labelled, kind, tmp_path):
    class Crash(CallbackAny2Vec):
        def on_epoch_end(self, model):
            if len(model.loss_history) == (4 if kind is ClassWord2Vec else 2):
                raise InterruptedError

    bag = bag_of(labelled, 2)
    with pytest.raises(InterruptedError):
        fit(kind(**SMALL), bag, client, checkpoint=tmp_path / "c", callbacks=[Crash()])
    resumed, whole = fit(kind(**SMALL), bag, client, checkpoint=tmp_path / "c"), fit(kind(**SMALL), bag, client)
    assert resumed.loss_history == pytest.approx(whole.loss_history)
    for name, weights in weights_of(whole).items():
        np.testing.assert_allclose(weights_of(resumed)[name], weights, atol=1e-5)
    with pytest.raises(ValueError, match="corpus of 4000 words"):
        fit(kind(**SMALL), bag_of(labelled[:99]), client, checkpoint=tmp_path / "c")
    with pytest.raises(ValueError, match="window=5"):
        fit(kind(window=2, **SMALL), bag, client, checkpoint=tmp_path / "c")


def test_errors_reach_the_caller(client, labelled):
    with pytest.raises(ZeroDivisionError):
        fit(Word2Vec(), bag_of(labelled).map(lambda row: 1 / 0), client)
    model = Word2Vec(**SMALL)

    class Spoil(CallbackAny2Vec):
        def on_epoch_begin(self, model):
            model.wv.vectors_lockf = np.ones(2)

    with pytest.raises(ValueError, match="vectors_lockf"):
        fit(model, bag_of(labelled), client, callbacks=[Spoil()])
    with pytest.raises(ValueError, match="discard"):
        fit(Word2Vec(labelled), bag_of(labelled), client)


def fit_documents(client, callbacks=()):
    model = Doc2Vec(**SMALL | {"dm": 0, "epochs": 14})
    return fit(model, bag_of(labelled_rows()), client, rounds=6, callbacks=callbacks)


@pytest.fixture(scope="module")
def whole(client):
    return fit_documents(client)


@pytest.mark.parametrize("victim", [0, 1])
def test_a_worker_killed_in_mid_epoch(victim, whole):
    with cluster(2) as client:
        pid = list(client.run(os.getpid).values())[victim]

        class Kill(CallbackAny2Vec):
            reads_weights = False  # so the documents stay on the workers

            def on_epoch_begin(self, model):
                if len(model.loss_history) == 11:
                    threading.Timer(0.05, os.kill, (pid, 9)).start()

        with pytest.warns(UserWarning, match="worker was lost"):
            model = fit_documents(client, [Kill()])
    assert [event["words"] for event in epochs_of(model)] == [4000] * 14 and model.corpus_count == 400
    # The lost documents were learned again: no partition is left with the small steps of the last epochs.
    lengths = [np.linalg.norm(each.dv.vectors, axis=1).reshape(4, 100).mean(axis=1) for each in (model, whole)]
    np.testing.assert_allclose(*lengths, rtol=0.3)
    assert np.mean(sides(model) > 0) > 0.9


@pytest.mark.parametrize("other", [{"ns_exponent": 0.5}, {"class_rate": 2}, {"max_final_vocab": 9}])
def test_the_released_checkpoint_resumes_with_its_own_settings_only(client, tmp_path, other):
    path = shutil.copy(Path(__file__).parents[2] / "released" / "checkpoint-1.model", tmp_path)
    options, bag = {"vector_size": 4, "epochs": 2, "sample": 0}, bag_of(labelled_rows(40), 2)
    with pytest.raises(ValueError, match=next(iter(other))):
        fit(ClassWord2Vec(**options, **other), bag, client, checkpoint=path)
    before = ClassWord2Vec.load(path).loss_history
    after = fit(ClassWord2Vec(**options), bag, client, checkpoint=path).loss_history
    assert after[:3] == before and len(after) == 4


def pause(dask_worker):
    dask_worker.status = Status.paused


def die_in_training():
    Replica.__init__ = lambda *_: os._exit(1)


def test_workers_that_restart_on_their_port_or_pause(labelled, monkeypatch):
    monkeypatch.setattr(driver, "PAUSE_SECONDS", 0.5)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]

    class Trouble(CallbackAny2Vec):
        def on_epoch_begin(self, model):
            if len(model.loss_history) == 1:
                client.run(die_in_training, workers=[f"tcp://127.0.0.1:{port}"])
            if len(model.loss_history) == 2:
                client.wait_for_workers(2)
                client.run(pause, workers=[f"tcp://127.0.0.1:{port}"])

    with cluster(1, worker_port=port) as client:
        client.cluster.new_spec["options"]["worker_port"] = 0
        client.cluster.scale(2)
        client.wait_for_workers(2)
        model = fit(Word2Vec(**SMALL | {"epochs": 4}), bag_of(labelled), client, callbacks=[Trouble()])
        assert [event["words"] for event in epochs_of(model)] == [4000] * 4 and epochs_of(model)[-1]["workers"] == 1
        client.run(pause)
        with pytest.raises(RuntimeError, match="paused for lack of memory"):
            fit(Word2Vec(**SMALL), bag_of(labelled), client)


def test_fasttext(client, labelled):
    model = fit(FastText(sg=1, bucket=500, **SMALL), bag_of(labelled), client, rounds=4)
    assert model.wv.similarity("salty", "oven") > model.wv.similarity("salty", "rain") and len(model.loss_history) == 3
