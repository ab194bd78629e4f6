"""The classifier as a service would meet it, beside TF-IDF and fastText. Speeds are by CPU time, in a fresh process."""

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

from gensim_classvec import ClassVecClassifier

MODELS = {
    "default": lambda: ClassVecClassifier(random_state=0),
    "fast": lambda: ClassVecClassifier(recipe="fast", random_state=0),
    "encoder": lambda: ClassVecClassifier(encoder="Xenova/all-MiniLM-L6-v2", random_state=0),
    "TF-IDF": peers.tfidf_svm,
    "fastText": peers.FastText,
}


def split(folder, name):
    """A set of data.py's, or one of more-labels; "banking77/5" has five rows a class."""
    name, _, each = name.partition("/")
    if name in data.LABELLED:
        return data.labelled(folder, name)
    train, test = (
        pd.read_csv(Path(folder, "more-labels", name, f"{part}.csv"), dtype=str) for part in ("train", "test")
    )
    train = train.groupby("label").head(int(each)) if each else train
    labels = (part.label.str.split("|") if name == "goemotions" else part.label for part in (train, test))
    return train.text.tolist(), next(labels).tolist(), test.text.tolist(), next(labels).tolist()


def timed(action):
    began = time.process_time()
    return action(), time.process_time() - began


def fit(model, folder, name, path):
    texts, labels, _, _ = split(folder, name)
    fitted, seconds = timed(lambda: MODELS[model]().fit(texts, labels))
    if isinstance(fitted, ClassVecClassifier):
        fitted.save(path)
    elif model == "fastText":
        fitted.model.save_model(f"{path}")
    else:
        path.write_bytes(pickle.dumps(fitted))
    return seconds


def serve(model, folder, name, path):
    _, known, texts, labels = split(folder, name)
    if model == "fastText":
        import fasttext

        fitted = peers.FastText()
        fitted.classes_, fitted.model = np.unique(known), fasttext.load_model(f"{path}")
    else:
        fitted = pickle.loads(path.read_bytes()) if model == "TF-IDF" else ClassVecClassifier.load(path)
    fitted.predict(["Warm up, once!"])
    predicted, batch = timed(lambda: fitted.predict(texts))
    alone = timed(lambda: [fitted.predict([text]) for text in texts[:200]])[1]
    score = fitted.evaluate(texts, labels)["micro_f1"] if isinstance(labels[0], list) else np.mean(predicted == labels)
    return (
        100 * score,
        len(texts) / batch,
        200 / alone,
        psutil.Process().memory_info().rss / 1e6,
        path.stat().st_size / 1e6,
    )


def main():
    sets = ["Sandy", "SemEval", "MR", "TREC", "banking77", "banking77/3", "banking77/5", "banking77/10"]
    args, rows = harness.arguments(__doc__, sets=[*sets, "goemotions", "thucnews"], models=list(MODELS)), []
    with tempfile.TemporaryDirectory() as folder:
        for name in args.sets:
            for model in (
                model for model in args.models if name != "goemotions" or model not in ("TF-IDF", "fastText")
            ):
                call = model, args.data, name, Path(folder, "model")
                seconds = harness.apart(fit, *call)
                rows.append([name, model, *(f"{value:,.1f}" for value in (*harness.apart(serve, *call), seconds))])
                harness.note(*rows[-1])
    harness.table(
        ["Set", "Model", "Score", "Texts a second", "One at a time", "Resident MB", "File MB", "Seconds to fit"], rows
    )


if __name__ == "__main__":
    main()
