"""The whole constructor call beside gensim's and fastText's, with memory, quality, and the share of the machine's peak.

The libraries take turns, each in a process of its own. We read --source, and gensim reads both a file and lists, of
which the faster counts. Words are from Wikipedia, and documents are all of 20 Newsgroups.
fastText runs at gensim's settings but its own learning rate, and with subwords only in their modes.
"""

import statistics
import tempfile
import time
from pathlib import Path

import data
import gensim
import harness
import numpy as np
import quality
from gensim.models.doc2vec import TaggedDocument

import gensim_classvec

HS = {"hs": 1, "negative": 0}
MODES = {
    "skip-gram": {"sg": 1},
    "CBOW": {},
    "skip-gram-300": {"sg": 1, "vector_size": 300},
    "CBOW-300": {"vector_size": 300},
    "skip-gram-hs": {"sg": 1, **HS},
    "CBOW-hs": HS,
    "FastText skip-gram": {"sg": 1, "subwords": True},
    "FastText CBOW": {"subwords": True},
}
DOCUMENTS = {"PV-DBOW": {"dm": 0}, "PV-DM": {"dm": 1}}
LIBRARIES = {"ours": gensim_classvec, "gensim": gensim.models}
WORKERS = 2


def peak():
    """The operations a second of a large float32 matrix product, on all cores."""
    square, times = np.ones((3000, 3000), np.float32), []
    for _ in range(8):
        began = time.perf_counter()
        square @ square
        times.append(time.perf_counter() - began)
    return 2 * 3000**3 / min(times)


def operations(model):
    """The useful arithmetic, if no sentence cut a window: 6 a dimension for an output, and 4 for a pooled input."""
    from gensim_classvec._train.cpu.sharing import TILE_NOISE

    kept = model.wv.expandos["count"] * (model.wv.expandos["sample_int"] / 2**32)
    outputs = np.average(list(map(len, model.wv.expandos["code"])), weights=kept) if model.hs else 1 + model.negative
    window, documents = model.window + 1, hasattr(model, "dv")
    if not model.sg:
        each = 6 * outputs + 4 * (window + documents)
    elif documents or model.hs:
        each = 6 * outputs * (1 if documents else window)
    else:
        each = 6 * (2 * model.window - model.window // 2 + TILE_NOISE)
    return each * model.vector_size * kept.sum() * model.epochs


def fasttext_vectors(path, subwords, workers, sg=0, vector_size=100, hs=0, negative=5, seed=0):
    """It takes no seed."""
    import fasttext

    options = {"model": "skipgram" if sg else "cbow", "dim": vector_size, "loss": "hs" if hs else "ns", "t": 1e-3}
    with harness.measured() as run:
        model = fasttext.train_unsupervised(
            path, **options, **({} if subwords else {"maxn": 0, "bucket": 0}), thread=workers, verbose=0
        )
    kv = gensim.models.KeyedVectors(vector_size)
    kv.add_vectors(model.words, [model.get_word_vector(word) for word in model.words])
    return run, kv


def words_run(library, source, path, workers=WORKERS, subwords=False, **options):
    if library == "fastText":
        run, kv = fasttext_vectors(path, subwords, workers, **options)
    else:
        kind = getattr(LIBRARIES[library], "FastText" if subwords else "Word2Vec")
        corpus = {"sentences": data.read_lines(path)} if source == "list" else {"corpus_file": path}
        with harness.measured() as run:
            model = kind(**corpus, workers=workers, **options)
        run["epochs"], kv = model.total_train_time, model.wv
        if library == "ours" and not subwords:
            run["rate"] = operations(model) / run["epochs"]
    return run | {
        "google": quality.analogies(kv, quality.google()),
        "wordsim": quality.similarity(kv, quality.wordsim()),
    }


def documents_run(library, source, path, labels, test_labels, workers=WORKERS, **options):
    """Vectors are learned for all posts, with no labels. Inference is timed on every tenth test post."""
    kind, posts = LIBRARIES[library].Doc2Vec, data.read_lines(path)
    corpus = {"documents": [TaggedDocument(post, [at]) for at, post in enumerate(posts)]}
    with harness.measured() as run:
        model = kind(**(corpus if source == "list" else {"corpus_file": path}), workers=workers, epochs=5, **options)
    train, test = model.dv.vectors[: len(labels)], model.dv.vectors[len(labels) :]
    new, began = posts[len(labels) :: 10], time.perf_counter()
    inferred = model.infer_vectors(new) if library == "ours" else [model.infer_vector(post) for post in new]
    run |= {"inference": time.perf_counter() - began, "epochs": model.total_train_time}
    if library == "ours":
        run["rate"] = operations(model) / run["epochs"]
    return run | {
        "accuracy": quality.svm_accuracy(train, labels, test, test_labels),
        "inferred": quality.svm_accuracy(train, labels, inferred, test_labels[::10]),
    }


def newsgroups(source, folder):
    """A file of all the posts, shuffled, with the training ones first; and their labels."""
    from sklearn.utils import shuffle

    texts, labels, test_texts, test_labels = data.newsgroups(source)
    texts, labels = shuffle(texts, labels, random_state=0)
    test_texts, test_labels = shuffle(test_texts, test_labels, random_state=0)
    return [data.write_lines(map(data.words, texts + test_texts), folder / "posts.txt"), labels, test_labels]


def row(mode, runs, most):
    """`runs` has a list for each library."""

    def cell(field, digits=1):
        means = (statistics.mean(run[field] for run in own) for own in runs.values() if field in own[0])
        return " / ".join(f"{mean:.{digits}f}" for mean in means)

    def times(field):
        return statistics.median(b[field] / a[field] for a, b in zip(runs["ours"], runs["gensim"], strict=True))

    if mode in DOCUMENTS:
        print(f"{mode} infers {times('inference'):.1f} times as fast as gensim; accuracy {cell('inferred')}\n")
    share = f"{statistics.median(run['rate'] for run in runs['ours']) / most:.0%}" if "rate" in runs["ours"][0] else ""
    scores = map(cell, ("google", "wordsim", "accuracy"))
    return [mode, f"**{times('seconds'):.1f}**", cell("seconds"), cell("megabytes", 0), *scores, share]


def main():
    args = harness.arguments(
        __doc__, seeds=1, document_seeds=1, articles=3000, modes=[*MODES, *DOCUMENTS], source="file", no_fasttext=False
    )
    rows, most = [], peak()
    print(f"Kernel: {gensim_classvec.instruction_set()}. The peak is {most / 1e9:.0f} GFLOP/s.\n")
    with tempfile.TemporaryDirectory() as folder:
        words = data.write_lines(data.wikipedia_sentences(args.data, args.articles or None), Path(folder, "words.txt"))
        posts = newsgroups(args.data, Path(folder))
        for mode in args.modes:
            function, *given = (documents_run, *posts) if mode in DOCUMENTS else (words_run, words)
            runs = {"ours": [], "gensim": []}
            if mode not in DOCUMENTS and not args.no_fasttext:
                runs["fastText"] = []
            for seed in range(1, 1 + (args.document_seeds if mode in DOCUMENTS else args.seeds)):
                for library, own in runs.items():
                    start = harness.cleared if library == "fastText" else harness.apart
                    sources = ["file", "list"] if library == "gensim" else [args.source]
                    options = {"seed": seed, **(MODES | DOCUMENTS)[mode]}
                    tried = [start(function, library, source, *given, **options) for source in sources]
                    own.append(min(tried, key=lambda run: run["seconds"]))
                    harness.note(mode, library, own[-1])
            rows.append(row(mode, runs, most))
    print("Cells are ours / gensim's / fastText's.\n")
    harness.table(
        ["Mode", "Times gensim", "Seconds", "Peak MB", "Google", "WordSim-353", "Accuracy", "Of the peak"], rows
    )


if __name__ == "__main__":
    main()
