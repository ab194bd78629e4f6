"""Training on a GPU, beside our CPU engine and gensim on the same machine's cores, with quality.

The text is all of Wikipedia's sample, at gensim's defaults. A speed is millions of words a second, counted before
subsampling, over the time that the epochs take. Each GPU run follows one that has compiled its kernel.
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

import data
import gensim
import harness
import quality
import senses
import torch
from gensim.models.callbacks import CallbackAny2Vec

import gensim_classvec
from gensim_classvec import ClassWord2Vec, TaggedSentence
from gensim_classvec._support.cores import thread_count

CORES = thread_count(-1)
MODES = {
    "Skip-gram": ("Word2Vec", {"sg": 1}),
    "CBOW": ("Word2Vec", {}),
    "Skip-gram, 300": ("Word2Vec", {"sg": 1, "vector_size": 300}),
    "CBOW, 300": ("Word2Vec", {"vector_size": 300}),
    "FastText's skip-gram": ("FastText", {"sg": 1}),
    "FastText's CBOW": ("FastText", {}),
}
USUAL = ["Skip-gram", "CBOW"]


def run(library, mode, corpus, **options):
    """The speed, the whole constructor's seconds, and the score on Google's analogies."""
    kind, settings = MODES[mode]
    source = {"corpus_file": corpus} if isinstance(corpus, str) else {"sentences": corpus}
    began = time.perf_counter()
    model = getattr(library, kind)(**source, **{"workers": CORES} | settings | options)
    seconds = time.perf_counter() - began
    result = model.corpus_total_words * model.epochs / model.total_train_time / 1e6, seconds
    harness.note(library.__name__, mode, options, *result)
    return *result, quality.analogies(model.wv, quality.google())


def row(name, mode, runs):
    speeds, seconds, scores = zip(*runs, strict=True)
    return [name, mode, harness.median_range(speeds, 1), harness.median_range(seconds), harness.mean_sd(scores)]


def on_gpu(args, path):
    for mode in args.modes:
        runs = [run(gensim_classvec, mode, path, device="cuda", seed=seed) for seed in range(args.seeds + 1)]
        yield row("GPU", mode, runs[1:])


def ten_times(args, path):
    with open(f"{path}.10", "wb") as copies:
        for _ in range(10):
            with open(path, "rb") as text:
                shutil.copyfileobj(text, copies)
    for mode in USUAL:
        runs = [run(gensim_classvec, mode, f"{path}.10", device="cuda", seed=seed) for seed in range(args.seeds + 1)]
        yield row("GPU, the text ten times over", mode, runs[1:])


def on_cpu(args, path):
    for source, corpus in ("a file", path), ("lists", data.read_lines(path)):
        for workers, mode in ((workers, mode) for workers in args.workers for mode in USUAL):
            yield row(f"{workers} workers, from {source}", mode, [run(gensim_classvec, mode, corpus, workers=workers)])


def in_gensim(args, path):
    for mode in args.gensim_modes:
        yield row(f"gensim, {CORES} workers", mode, [run(gensim.models, mode, path)])


class PhaseTimes(CallbackAny2Vec):
    reads_weights = False

    def __init__(self):
        self.ends = {}

    def on_epoch_end(self, model):
        self.ends[model.phase] = model.total_train_time


def class_tables(args, path):
    """Each phase's speed over Word2Vec's on the same rows, which are in two classes, a hundred lines at a time."""
    lines = data.read_lines(path)
    labelled, newsgroups = (
        [TaggedSentence(line, at // 100 % 2) for at, line in enumerate(lines)],
        data.newsgroups(args.data),
    )
    for mode in USUAL:
        options, ratios = MODES[mode][1] | {"device": "cuda", "workers": CORES}, []
        found = []
        for seed in range(args.seeds):
            posts, planted = senses.planted(newsgroups, ["comp", "rec"], seed)
            models = [
                ClassWord2Vec(posts, vector_size=50, seed=seed, **options | {"device": on}) for on in ("cuda", "cpu")
            ]
            found.append([senses.recovered(dict(model.class_wv), planted) for model in models])
        for _ in range(2):
            times, plain = PhaseTimes(), gensim_classvec.Word2Vec(lines, **options).total_train_time
            ClassWord2Vec(labelled, callbacks=[times], **options)
            ratios = plain / times.ends["general"], plain / (times.ends["classes"] - times.ends["general"])
        means = (f"{statistics.mean(column):.0f}" for column in zip(*found, strict=True))
        yield [mode, *(f"{ratio:.2f}" for ratio in ratios), *means]


def documents(args, path):
    """An SVM on the vectors of 20 Newsgroups' posts, all of which are trained together."""
    texts, labels, test_texts, test_labels = data.newsgroups(args.data)
    posts = [gensim.models.doc2vec.TaggedDocument(data.words(text), [at]) for at, text in enumerate(texts + test_texts)]
    for mode, dm in ("PV-DBOW", 0), ("PV-DM", 1):
        gensim_classvec.Doc2Vec(posts[:2000], dm=dm, device="cuda", epochs=1)
        for name, library, options in ("GPU", gensim_classvec, {"device": "cuda"}), ("gensim", gensim.models, {}):
            model = library.Doc2Vec(posts, dm=dm, workers=CORES, **options)
            known, new = model.dv.vectors[: len(texts)], model.dv.vectors[len(texts) :]
            accuracy = quality.svm_accuracy(known, labels, new, test_labels)
            yield [name, mode, f"{model.total_train_time:.2f}", f"{accuracy:.1f}"]


WORDS = ["Where", "Mode", "Million words a second", "Seconds in all", "Analogies"]
PARTS = {
    "gpu": (on_gpu, WORDS),
    "ten": (ten_times, WORDS),
    "cpu": (on_cpu, WORDS),
    "gensim": (in_gensim, WORDS),
    "classes": (class_tables, ["Mode", "General phase", "Classes' phase", "Planted senses", "The same on the CPU"]),
    "documents": (documents, ["Where", "Mode", "Seconds of training", "Accuracy"]),
}


def main():
    args = harness.arguments(__doc__, parts=list(PARTS), modes=list(MODES), gensim_modes=USUAL, workers=[2, CORES])
    print(torch.cuda.get_device_name(), "\n")
    with tempfile.TemporaryDirectory() as folder:
        path = data.write_lines(data.wikipedia_sentences(args.data), Path(folder, "words.txt"))
        for part in args.parts:
            rows, header = PARTS[part]
            harness.table(header, list(rows(args, path)))


if __name__ == "__main__":
    main()
