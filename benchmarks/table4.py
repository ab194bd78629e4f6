"""Kuang and Davison's Table 4, with the control that it lacks, and their studies of dimension and polarity_topn."""

import itertools
import multiprocessing
import os
import statistics
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import data
import harness
import numpy as np
from sswe import sswe

from gensim_classvec import ClassWord2Vec, TaggedSentence, Word2Vec
from gensim_classvec.annotate import tokenize

POLARITY = {"Sandy": {"on-topic": "hurricane"}, "SemEval": {"positive": "good", "negative": "bad"}}
MODELS = {  # with the paper's figures for Sandy and SemEval
    "SSWE": (85.54, 69.92),
    "Skip-gram, one tower": (86.00, 70.72),
    "Skip-gram, two towers (control)": ("–", "–"),
    "Basic I": (88.15, 71.35),
    "Basic II": (87.72, 71.60),
    "Advanced I": (88.19, 73.15),
    "Advanced II": (87.91, 71.99),
}
METHODS = {"Basic I": ("split", 1), "Basic II": ("shift", 1), "Advanced I": ("joint", 1), "Advanced II": ("joint", 0)}
STUDIES = {"vector_size": [10, 25, 50, 100, 165], "polarity_topn": [1, 20, 100, 200]}


def one_thread():
    os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")


def accuracy(folder, name, model, seed, vector_size=50, polarity_topn=100):
    from gensim_classvec.cnn import SequenceEncoder, build_cnn, keras

    texts, labels, test_texts, test_labels = data.labelled(folder, name)
    texts, test_texts = (list(map(tokenize, part)) for part in (texts, test_texts))
    y, test_y = (np.array(part) == labels[0] for part in (labels, test_labels))
    options = {
        "vector_size": vector_size,
        "hs": 1,
        "negative": 0,
        "min_count": 2,
        "epochs": 10,
        "workers": 1,
        "seed": seed,
    }
    if model in METHODS:
        method, sg = METHODS[model]
        tables = list(
            ClassWord2Vec(
                list(map(TaggedSentence, texts, labels)),
                method=method,
                sg=sg,
                polarity=POLARITY[name],
                polarity_topn=polarity_topn,
                **options,
            ).class_wv.values()
        )
    elif model == "SSWE":
        tables = [sswe(texts, 2 * y - 1, vector_size, seed=seed)]
    else:
        tables = [Word2Vec(texts, sg=1, **options).wv] * (2 if "two" in model else 1)
    keras.utils.set_random_seed(seed)
    encode, network = SequenceEncoder(tables[0]), build_cnn(tables)
    network.fit([encode(texts)] * len(tables), y.astype(int), epochs=3, batch_size=64, verbose=0)
    result = 100 * np.mean(network.predict_on_batch([encode(test_texts)] * len(tables)).argmax(axis=1) == test_y)
    keras.backend.clear_session()
    harness.note(name, model, seed, vector_size, polarity_topn, result)
    return result


def plot(scores, seeds, path):
    from matplotlib import pyplot

    figure, panels = pyplot.subplots(2, 2, figsize=(9, 5), layout="constrained", sharey="row")
    for panel, (name, (option, values)) in zip(panels.flat, itertools.product(POLARITY, STUDIES.items()), strict=True):
        runs = [scores(name, "Advanced I", seeds, **{option: value}) for value in values]
        panel.plot(values, list(map(statistics.mean, runs)), "-")
        panel.plot(values, runs, ".", color="grey")
        panel.set(xlabel=option, ylabel=f"{name}, accuracy")
    figure.savefig(path, dpi=110)


def main():
    args = harness.arguments(__doc__, seeds=5, study_seeds=2, out=Path("build"))
    args.out.mkdir(exist_ok=True)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"), initializer=one_thread) as pool:
        futures = {}

        def start(name, model, seeds, vector_size=50, polarity_topn=100):
            keys = [(name, model, seed, vector_size, polarity_topn) for seed in range(seeds)]
            futures.update({key: pool.submit(accuracy, args.data, *key) for key in keys if key not in futures})
            return [futures[key] for key in keys]

        def scores(*case, **options):
            return [future.result() for future in start(*case, **options)]

        for model, name in itertools.product(MODELS, POLARITY):
            start(name, model, args.seeds)
        for name, (option, values) in itertools.product(POLARITY, STUDIES.items()):
            for value in values:
                start(name, "Advanced I", args.study_seeds, **{option: value})
        harness.table(
            ["Model", "Sandy", "Paper", "SemEval", "Paper"],
            [
                [
                    model,
                    *(
                        cell
                        for name, figure in zip(POLARITY, paper, strict=True)
                        for cell in (harness.mean_sd(scores(name, model, args.seeds)), figure)
                    ),
                ]
                for model, paper in MODELS.items()
            ],
        )
        plot(scores, args.study_seeds, args.out / "studies.png")


if __name__ == "__main__":
    main()
