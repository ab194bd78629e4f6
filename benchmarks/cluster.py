"""distributed.fit beside one process: time, quality, bytes a round, and the planted senses."""

import tempfile
from collections import defaultdict
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import dask.bag
import data
import harness
import quality
import senses
from distributed import Client, LocalCluster
from gensim.models.word2vec import LineSentence

from gensim_classvec import ClassWord2Vec, Word2Vec
from gensim_classvec.distributed import fit

PARTITIONS = 8


@contextmanager
def cluster(workers):
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "memory_limit": 0}
    with LocalCluster(n_workers=workers, **options) as local, Client(local) as client:
        client.run(exec, "import gensim_classvec.distributed")  # as the one process has, before its clock starts
        yield client


def trial(name, train):
    try:
        with harness.measured() as run:
            model = train()
    except FloatingPointError:
        return None
    run["google"] = quality.analogies(model.wv, quality.google())
    run["wordsim"] = quality.similarity(model.wv, quality.wordsim())
    run["traffic"] = "–––"
    if events := [event for event in model.lifecycle_events if event["event"] == "distributed_epoch"]:
        last = events[-1]
        sizes = (last[field] / last["rounds"] / last["workers"] / 1e6 for field in ("bytes_sent", "bytes_received"))
        run["traffic"] = last["rounds"], *(f"{size:.1f}" for size in sizes)
    harness.note(name, run)
    return run


def row(name, runs):
    if not all(runs):
        return [name, "diverged", *"–––––"]
    scores = (harness.mean_sd(run[field] for run in runs) for field in ("google", "wordsim"))
    return [name, harness.median_range((run["seconds"] for run in runs), 1), *scores, *runs[0]["traffic"]]


def wikipedia(args, folder):
    """One process and the smallest cluster take turns, for each seed."""
    path = data.write_lines(data.wikipedia_sentences(args.data, args.articles or None), folder / "words.txt")
    bag = dask.bag.read_text(path, blocksize=Path(path).stat().st_size // PARTITIONS).map(str.split)
    assert bag.npartitions == PARTITIONS
    runs = defaultdict(list)

    def add(name, function, *given, **options):
        runs[name].append(trial(name, partial(function, *given, **options)))

    for workers in sorted(args.workers):
        smallest = workers == min(args.workers)
        with cluster(workers) as client:
            for seed in range(1, 1 + (args.seeds if smallest else 1)):
                if smallest:
                    add("1 process, 2 threads", Word2Vec, LineSentence(path), sg=1, workers=2, seed=seed)
                add(f"{workers} workers", fit, Word2Vec(sg=1, seed=seed), bag, client, rounds=args.rounds or None)
    header = ["", "Seconds", "Google", "WordSim-353", "Rounds an epoch", "MB sent", "MB received"]
    harness.table(header, [row(*each) for each in runs.items()])


def planted(args):
    posts, truth = senses.planted(data.newsgroups(args.data), ["comp", "rec"], 0)
    with cluster(2) as client:
        parts = [
            client.scatter([[post for post in posts if post.label == label]], workers=[worker], hash=False)[0]
            for label, worker in zip(("comp", "rec"), client.nthreads(), strict=True)
        ]
        bag = dask.bag.from_delayed(list(map(dask.delayed, parts)))
        models = {
            name: fit(ClassWord2Vec(vector_size=50, sg=sg), bag, client) for name, sg in (("skip-gram", 1), ("CBOW", 0))
        }
    harness.table(
        ["A class a worker", "Class tables", "In `most_shifted(100)`"],
        [
            [name, f"{senses.recovered(dict(model.class_wv), truth):.0f}", f"{senses.found(model, truth):.0f}"]
            for name, model in models.items()
        ],
    )


def main():
    args = harness.arguments(__doc__, articles=0, workers=[2, 8], rounds=0, no_senses=False)
    with tempfile.TemporaryDirectory() as folder:
        wikipedia(args, Path(folder))
    if not args.no_senses:
        planted(args)


if __name__ == "__main__":
    main()
