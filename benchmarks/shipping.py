"""The classifier as a service would meet it, beside its peers. Speeds are by CPU time, in a fresh process."""

import gc
import os
import pickle
import tempfile
import time
from pathlib import Path

import data
import harness
import numpy as np
import pandas as pd
import peers
import psutil

MINILM = "Xenova/all-MiniLM-L6-v2"
OURS = {"default": {}, "fast": {"recipe": "fast"}, "encoder": {"encoder": MINILM}}
PEERS = {"TF-IDF": peers.tfidf_svm, "fastText": peers.FastText, "MiniLM": peers.minilm}


def ours():
    from gensim_classvec import ClassVecClassifier

    return ClassVecClassifier


def split(folder, name):
    """One of data.py's sets; "Banking77/5" has five rows a class."""
    name, _, each = name.partition("/")
    texts, labels, *test = data.labelled(folder, name)
    if each:
        first = pd.DataFrame({"text": texts, "label": labels}).groupby("label").head(int(each))
        texts, labels = first.text.tolist(), first.label.tolist()
    return texts, labels, *test


def timed(action):
    gc.collect()  # or a full collection, of what was imported, falls on one model or another
    began = time.process_time()
    return action(), time.process_time() - began


def score(predicted, labels):
    """Accuracy, or with several labels a text, micro-F1."""
    pairs = [[set(np.atleast_1d(side).tolist()) for side in pair] for pair in zip(predicted, labels, strict=True)]
    return 200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def fit(model, texts, labels, path):
    made = ours()(random_state=0, **OURS[model]) if model in OURS else PEERS[model]()
    fitted, seconds = timed(lambda: made.fit(texts, labels))
    if model in OURS:
        fitted.save(path)
    elif model == "fastText":
        fitted.model.save_model(f"{path}")
    else:
        path.write_bytes(pickle.dumps(fitted[-1] if model == "MiniLM" else fitted))
    return seconds


def load(model, classes, path):
    if model in OURS:
        return ours().load(path)
    if model == "TF-IDF":
        return pickle.loads(path.read_bytes())
    fitted = PEERS[model]()
    if model == "MiniLM":
        fitted.steps[-1] = "regression", pickle.loads(path.read_bytes())
    else:
        import fasttext

        fitted.classes_, fitted.model = classes, fasttext.load_model(f"{path}")
    return fitted


def serve(model, classes, texts, labels, path):
    fitted = load(model, classes, path)
    fitted.predict(["Warm up, once: (so)!"])
    predicted, batch = timed(lambda: fitted.predict(texts))
    alone = timed(lambda: [fitted.predict([text]) for text in texts[:200]])[1]
    sizes = psutil.Process().memory_info().rss / 1e6, path.stat().st_size / 1e6
    return score(predicted, labels), len(texts) / batch, 200 / alone, *sizes


def trial(args, name):
    """Each model is fitted once. Then they take turns to serve, so that a slow spell of the machine falls on all."""
    texts, labels, *test = split(args.data, name)
    classes = None if isinstance(labels[0], list) else np.unique(labels)
    models = [model for model in args.models if model in OURS or classes is not None]
    with tempfile.TemporaryDirectory() as folder:
        seconds = {
            model: (harness.cleared if model == "fastText" else harness.apart)(
                fit, model, texts, labels, Path(folder, model)
            )
            for model in models
        }
        turns = [
            [harness.apart(serve, model, classes, *test, Path(folder, model)) for model in models]
            for _ in range(args.turns)
        ]
    for model, figures in zip(models, np.median(turns, axis=0), strict=True):
        row = [name, model, *(f"{value:,.1f}" for value in (*figures, seconds[model]))]
        harness.note(*row)
        yield row


def main():
    sets = ["Sandy", "SemEval", "MR", "TREC", "Banking77", "Banking77/3", "Banking77/5", "Banking77/10"]
    args = harness.arguments(__doc__, sets=[*sets, "GoEmotions", "THUCNews"], models=[*OURS, *PEERS], turns=5)
    for name in ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"):
        os.environ[name] = "1"  # threads that wait by spinning would count as work
    rows = [row for name in args.sets for row in trial(args, name)]
    harness.table(
        ["Set", "Model", "Score", "Texts a second", "One at a time", "Resident MB", "File MB", "Seconds to fit"], rows
    )


if __name__ == "__main__":
    main()
