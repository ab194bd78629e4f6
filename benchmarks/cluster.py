"""distributed.fit beside one process: time, quality, bytes a round, the merge rules, and the planted senses."""

import tempfile
from contextlib import contextmanager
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


def row(name, model, seconds):
    traffic = [event for event in model.lifecycle_events if event["event"] == "distributed_epoch"][-1:]
    each = [
        (
            event["rounds"],
            *(
                f"{event[field] / event['rounds'] / event['workers'] / 1e6:.1f}"
                for field in ("bytes_sent", "bytes_received")
            ),
        )
        for event in traffic
    ]
    cells = [
        name,
        f"{seconds:.1f}",
        f"{quality.analogies(model.wv, quality.google()):.1f}",
        f"{quality.similarity(model.wv, quality.wordsim()):.1f}",
        *(each[0] if each else "–––"),
    ]
    harness.note(*cells)
    return cells


def wikipedia(args, folder):
    path = data.write_lines(data.wikipedia_sentences(args.data, args.articles or None), folder / "words.txt")
    with harness.measured() as run:
        model = Word2Vec(LineSentence(path), sg=1, workers=2)
    rows = [row("1 process, 2 threads", model, run["seconds"])]
    bag = dask.bag.read_text(path, blocksize=Path(path).stat().st_size // PARTITIONS).map(str.split)
    assert bag.npartitions == PARTITIONS
    for workers in args.workers:
        with cluster(workers) as client:
            for rule in args.rules if workers == max(args.workers) else args.rules[:1]:
                try:
                    with harness.measured() as run:
                        model = fit(Word2Vec(sg=1), bag, client, merge=rule, rounds=args.rounds or None)
                    rows.append(row(f"{workers} workers, `{rule}`", model, run["seconds"]))
                except FloatingPointError:
                    rows.append([f"{workers} workers, `{rule}`", "diverged", *"–––––"])
    harness.table(["", "Seconds", "Google", "WordSim-353", "Rounds an epoch", "MB sent", "MB received"], rows)


def planted(args):
    posts, truth = senses.planted(data.newsgroups(args.data), ["comp", "rec"], 0)
    with cluster(2) as client:
        parts = [
            client.scatter([[post for post in posts if post.label == label]], workers=[worker], hash=False)[0]
            for label, worker in zip(("comp", "rec"), client.nthreads(), strict=True)
        ]
        bag = dask.bag.from_delayed(list(map(dask.delayed, parts)))
        models = {
            name: fit(ClassWord2Vec(vector_size=50, sg=sg), bag, client, merge=args.rules[0])
            for name, sg in (("skip-gram", 1), ("CBOW", 0))
        }
    harness.table(
        ["A class a worker", "Class tables", "In `most_shifted(100)`"],
        [
            [name, f"{senses.recovered(dict(model.class_wv), truth):.0f}", f"{senses.found(model, truth):.0f}"]
            for name, model in models.items()
        ],
    )


def main():
    args = harness.arguments(
        __doc__, articles=0, workers=[2, 8], rules=["settled", "overlap", "mean", "sum"], rounds=0, no_senses=False
    )
    with tempfile.TemporaryDirectory() as folder:
        wikipedia(args, Path(folder))
    if not args.no_senses:
        planted(args)


if __name__ == "__main__":
    main()
