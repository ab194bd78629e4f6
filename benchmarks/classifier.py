"""ClassVecClassifier beside its peers, with an ablation, calibration, shuffled labels, and growth with the data."""

import itertools
import statistics
import time
from collections import defaultdict

import data
import harness
import numpy as np
import peers
from sklearn.model_selection import cross_val_score

from gensim_classvec import ClassVecClassifier
from gensim_classvec._classify.features.texts import Reading, Texts

PEERS = {"TF-IDF SVM": peers.tfidf_svm, "fastText": peers.FastText, "MiniLM + logistic regression": peers.minilm}
ABLATIONS = {
    "`class_tables=False`": {"class_tables": False},
    "`evidence=False`": {"evidence": False},
    '`recipe="paper"`': {"recipe": "paper"},
}


def calibration_error(probabilities, right):
    """The gap between confidence and accuracy, in points, over ten bins of equal size."""
    gaps = (probabilities.max(axis=1) - right)[np.argsort(probabilities.max(axis=1))]
    return 100 * np.mean([abs(part.mean()) for part in np.array_split(gaps, 10)])


def trial(model, texts, labels, test_texts, test_labels):
    with harness.measured() as run:
        model.fit(texts, labels)
    began = time.perf_counter()
    right = model.predict(test_texts) == np.array(test_labels)
    run |= {"rate": len(test_texts) / (time.perf_counter() - began), "accuracy": 100 * right.mean()}
    if isinstance(model, ClassVecClassifier):
        members, texts = model._fitted.members, Texts(Reading(True).read(test_texts))
        run["calibration"] = calibration_error(model.predict_proba(test_texts), right)
        run["epochs"] = sum(len(getattr(member, "history", ())) for member in members.values())
        run["parts"] = {
            name: 100 * np.mean(model.classes_[member.scores(texts).argmax(axis=1)] == test_labels)
            for name, member in members.items()
        }
    harness.note(type(model).__name__, run)
    return run


def accuracy_row(name, runs, value=lambda run: run["accuracy"]):
    """`runs` has a list for each data set."""
    values = [[value(run) for run in each] for each in runs]
    return [name, *map(harness.mean_sd, values), f"{statistics.mean(map(statistics.mean, values)):.2f}"]


def compare(args):
    sets, runs = [data.labelled(args.data, name, args.validation) for name in args.sets], defaultdict(list)
    for split in sets:
        runs["ours"].append([trial(ClassVecClassifier(random_state=seed), *split) for seed in range(args.seeds)])
        for name in args.peers:
            runs[name].append([trial(PEERS[name](), *split)])
    harness.table(
        ["Classifier", *args.sets, "Mean", "Seconds to fit", "Texts a second"],
        [
            [
                *accuracy_row(name, each),
                *(
                    f"{statistics.median(run[field] for run in itertools.chain(*each)):,.0f}"
                    for field in ("seconds", "rate")
                ),
            ]
            for name, each in runs.items()
        ],
    )
    harness.table(
        ["", *args.sets, "Mean"],
        [
            accuracy_row("Its network alone", runs["ours"], lambda run: run["parts"]["network"]),
            accuracy_row("Its linear model alone", runs["ours"], lambda run: run["parts"]["linear"]),
            accuracy_row("Calibration error", runs["ours"], lambda run: run["calibration"]),
        ],
    )


def ablation(args):
    sets, rows = [data.labelled(args.data, name, args.validation) for name in args.sets], []
    for name, options in ABLATIONS.items():
        runs = [
            [trial(ClassVecClassifier(random_state=seed, **options), *split) for seed in range(args.seeds)]
            for split in sets
        ]
        rows.append(
            [
                *accuracy_row(name, runs),
                accuracy_row(name, runs, lambda run: run["parts"].get("network", run["accuracy"]))[-1],
            ]
        )
    harness.table(["", *args.sets, "Mean", "Network alone"], rows)


def shuffled(args):
    texts, labels = (column[:2000] for column in data.labelled(args.data, "MR")[:2])
    scores = cross_val_score(
        ClassVecClassifier(random_state=0), texts, np.random.default_rng(0).permutation(labels), cv=3
    )
    print(f"2,000 rows of MR with shuffled labels, cross-validated: {100 * scores.mean():.1f}%\n")


def _growth_trial(folder, n):
    """Runs of 20 words from Wikipedia, labelled by whether their article is about a person who was born."""
    rows = []
    for article in data.wikipedia(folder):
        words = list(itertools.chain(*article))
        rows += [(" ".join(words[at : at + 20]), "born" in words[:200]) for at in range(0, min(len(words), 400), 20)]
    texts, labels = zip(*(rows[at] for at in np.random.default_rng(0).permutation(len(rows))[: n + 2000]), strict=True)
    return trial(ClassVecClassifier(random_state=0), texts[:n], labels[:n], texts[n:], labels[n:])


def growth(args):
    runs = {n: harness.apart(_growth_trial, args.data, n) for n in (10_000, 100_000)}
    harness.table(
        ["Texts", "Seconds to fit", "Epochs", "Peak MB", "Accuracy"],
        [
            [
                f"{n:,}",
                *(f"{run[field]:,.0f}" for field in ("seconds", "epochs", "megabytes")),
                f"{run['accuracy']:.1f}",
            ]
            for n, run in runs.items()
        ],
    )


def main():
    parts = {part.__name__: part for part in (compare, ablation, shuffled, growth)}
    args = harness.arguments(
        __doc__, sets=["Sandy", "SemEval", "MR", "TREC"], parts=list(parts), peers=list(PEERS), validation=False
    )
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
