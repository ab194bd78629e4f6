"""The whole constructor call beside gensim's and fastText's, with memory and quality.

The libraries take turns on one input. gensim gets `corpus_file`, then a list, then whichever was faster, and its time
is the faster one's. Sizes after the first repeat only skip-gram and CBOW; their other modes run once, on the input that
was faster at the first size. fastText and the next narrower form of our kernel run at the first size.
"""

import json
import os
import statistics
import tempfile
import time
from pathlib import Path

import data
import gensim
import harness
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
}
LIBRARIES = {"ours": gensim_classvec, "gensim": gensim.models}
WORKERS = 2


def fasttext_vectors(path, sg=0, vector_size=100, hs=0, negative=5, epochs=5, seed=0):
    """fastText without subwords, at gensim's settings but its own learning rate. It takes no seed."""
    import fasttext

    with harness.measured() as run:
        model = fasttext.train_unsupervised(
            path,
            model="skipgram" if sg else "cbow",
            dim=vector_size,
            epoch=epochs,
            loss="hs" if hs else "ns",
            maxn=0,
            bucket=0,
            t=1e-3,
            thread=WORKERS,
            verbose=0,
        )
    kv = gensim.models.KeyedVectors(vector_size)
    kv.add_vectors(model.words, model.get_input_matrix())
    return run, kv


def words_run(library, source, path, form="", workers=WORKERS, score=True, **options):
    os.environ["CLASSVEC_SIMD"] = form
    if library == "fastText":
        run, kv = fasttext_vectors(path, **options)
    else:
        kind = LIBRARIES[library].Word2Vec
        corpus = {"sentences": data.read_lines(path)} if source == "list" else {"corpus_file": path}
        with harness.measured() as run:
            model = kind(**corpus, workers=workers, **options)
        run["epochs"], kv = model.total_train_time, model.wv
    if score:
        run |= {"google": quality.analogies(kv, quality.google()), "wordsim": quality.similarity(kv, quality.wordsim())}
    return run


def documents_run(library, source, path, labels, test_labels, form="", workers=WORKERS, **options):
    """Vectors are learned for all posts, with no labels. Inference is timed on every tenth test post."""
    os.environ["CLASSVEC_SIMD"] = form
    kind, posts = LIBRARIES[library].Doc2Vec, data.read_lines(path)
    corpus = {"documents": [TaggedDocument(post, [at]) for at, post in enumerate(posts)]}
    with harness.measured() as run:
        model = kind(**(corpus if source == "list" else {"corpus_file": path}), workers=workers, epochs=5, **options)
    train, test = model.dv.vectors[: len(labels)], model.dv.vectors[len(labels) :]
    new, began = posts[len(labels) :: 10], time.perf_counter()
    inferred = model.infer_vectors(new) if library == "ours" else [model.infer_vector(post) for post in new]
    return run | {
        "epochs": model.total_train_time,
        "inference": time.perf_counter() - began,
        "accuracy": quality.svm_accuracy(train, labels, test, test_labels),
        "inferred": quality.svm_accuracy(train, labels, inferred, test_labels[::10]),
    }


class Runs(list):
    """Every run's settings and results, written to `path` as they come."""

    def __init__(self, path, resume):
        super().__init__(json.loads(path.read_text()) if resume else [])
        self.path = path

    def add(self, function, case, library, source, *args, **options):
        run = harness.cleared if library == "fastText" else harness.apart
        result = run(function, library, source, *args, **options)
        self.append({"case": case, "library": library, "source": source, "form": options.get("form", "")} | result)
        harness.note(self[-1])
        self.path.write_text(json.dumps(self))

    def of(self, case, library, field, form="", source=None):
        return [
            run[field]
            for run in self
            if (run["case"], run["library"], run["form"]) == (case, library, form)
            and source in (None, run["source"])
            and field in run
        ]

    def faster(self, case):
        times = {source: self.of(case, "gensim", "seconds", source=source) for source in ("corpus_file", "list")}
        return min(times, key=lambda source: statistics.median(times[source] or [float("inf")]))

    def compare(self, function, case, args, options, seeds, source=None):
        """Take turns, so that a slow spell of the machine falls on both. Returns gensim's faster input."""
        for turn in range(seeds):
            given = source or ("corpus_file", "list", self.faster(case))[min(turn, 2)]
            for library in ("gensim", "ours"):
                self.fill(turn + 1, function, case, library, given, *args, seed=turn + 1, **options)
        return self.faster(case)

    def fill(self, count, function, case, library, *args, **options):
        for _ in range(len(self.of(case, library, "seconds", options.get("form", ""))), count):
            self.add(function, case, library, *args, **options)

    def ratio(self, case, source, field="seconds", form=""):
        theirs, ours = self.of(case, "gensim", field, source=source), self.of(case, "ours", field, form, source)
        return statistics.median(theirs) / statistics.median(ours)

    def cells(self, case, source, field, show, libraries=("ours", "gensim", "fastText")):
        costs = field in ("seconds", "megabytes")  # which depend on the input, as quality does not
        values = [
            self.of(case, name, field, source=source if costs and name in LIBRARIES else None) for name in libraries
        ]
        return " / ".join(show(value) if value else "–" for value in values)


def words(args, runs, folder):
    sources, narrower = {}, gensim_classvec.instruction_sets()[1:2]
    for size, articles in enumerate(args.articles):
        path, rows = data.write_lines(data.wikipedia_sentences(args.data, articles or None), folder / "words.txt"), []
        for mode in args.modes:
            case, options = f"{mode}, {articles or 'all'}", MODES[mode]
            repeats = args.seeds if not size or mode in ("skip-gram", "CBOW") else 1
            source = runs.compare(
                words_run, case, [path], options, repeats, sources.get(mode) if repeats == 1 else None
            )
            if not size:
                sources[mode] = source
                for form in narrower:
                    runs.fill(args.seeds, words_run, case, "ours", source, path, form=form, score=False, **options)
                runs.fill(1, words_run, case, "fastText", "corpus_file", path, **options)
            rows.append(
                [
                    mode,
                    source,
                    f"**{runs.ratio(case, source):.1f}**",
                    *("–" if size else f"{runs.ratio(case, source, form=form):.1f}" for form in narrower),
                    runs.cells(case, source, "seconds", lambda values: harness.median_range(values, 1)),
                    runs.cells(case, source, "megabytes", lambda values: f"{max(values):.0f}"),
                    *(
                        runs.cells(case, source, field, lambda values: f"{statistics.mean(values):.1f}")
                        for field in ("google", "wordsim")
                    ),
                ]
            )
        print(f"{articles or 'All'} articles: ours / gensim / fastText\n")
        harness.table(["Mode", "Input", "Times gensim", *narrower, "Seconds", "Peak MB", "Google", "WordSim-353"], rows)


def newsgroups(source, folder):
    """A file of all the posts, shuffled, with the training ones first; and their labels."""
    from sklearn.utils import shuffle

    texts, labels, test_texts, test_labels = data.newsgroups(source)
    texts, labels = shuffle(texts, labels, random_state=0)
    test_texts, test_labels = shuffle(test_texts, test_labels, random_state=0)
    return [data.write_lines(map(data.words, texts + test_texts), folder / "posts.txt"), labels, test_labels]


def documents(args, runs, folder):
    inputs = newsgroups(args.data, folder)
    rows, both, narrower = [], ("ours", "gensim"), gensim_classvec.instruction_sets()[1:2]
    for case, options in {"PV-DBOW": {"dm": 0}, "PV-DM": {"dm": 1}}.items():
        source = runs.compare(documents_run, case, inputs, options, args.seeds)
        for form in narrower:
            runs.fill(1, documents_run, case, "ours", source, *inputs, form=form, **options)
        rows.append(
            [
                case,
                source,
                f"**{runs.ratio(case, source):.1f}**",
                *(f"{runs.ratio(case, source, form=form):.1f}" for form in narrower),
                runs.cells(case, source, "seconds", lambda values: harness.median_range(values, 1), both),
                runs.cells(case, source, "megabytes", lambda values: f"{max(values):.0f}", both),
                runs.cells(case, source, "accuracy", harness.mean_sd, both),
                f"**{runs.ratio(case, source, 'inference'):.1f}**",
                runs.cells(case, source, "inferred", harness.mean_sd, both),
            ]
        )
    print("20 Newsgroups: ours / gensim\n")
    harness.table(
        [
            "Mode",
            "Input",
            "Times gensim",
            *narrower,
            "Seconds",
            "Peak MB",
            "Accuracy",
            "Inference, times gensim",
            "Accuracy, inferred",
        ],
        rows,
    )


def plot(runs, path):
    from matplotlib import pyplot

    figure, panels = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")
    for panel, field, title in zip(panels, ("google", "wordsim"), ("Google analogies", "WordSim-353"), strict=True):
        for colour, library in enumerate(("ours", "gensim", "fastText")):
            for marker, family in (("o", "skip-gram"), ("^", "CBOW")):
                points = [
                    (run["seconds"], run[field])
                    for run in runs
                    if run["library"] == library and run["case"].startswith(family) and field in run
                ]
                if points:
                    panel.plot(
                        *zip(*points, strict=True), marker, color=f"C{colour}", alpha=0.7, label=f"{library}, {family}"
                    )
        panel.set(xscale="log", xlabel="seconds", title=title)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.savefig(path, dpi=110)


def main():
    args = harness.arguments(
        __doc__, articles=[600, 0], modes=list(MODES), no_documents=False, resume=False, out=Path("build")
    )
    args.out.mkdir(exist_ok=True)
    runs = Runs(args.out / "speed.json", args.resume)
    print(f"Kernel: {gensim_classvec.instruction_set()}\n")
    with tempfile.TemporaryDirectory() as folder:
        if not args.no_documents:
            documents(args, runs, Path(folder))
        words(args, runs, Path(folder))
    if args.articles:
        plot(runs, args.out / "speed.png")


if __name__ == "__main__":
    main()
