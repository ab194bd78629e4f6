"""Scores for word and document vectors, all in points out of 100."""

import csv
from pathlib import Path

import numpy as np
from gensim.test.utils import datapath
from scipy.stats import spearmanr
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

COMMONEST = 30_000


def _rows(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]


def google():
    lines = Path(datapath("questions-words.txt")).read_text("utf-8").lower().splitlines()
    return [line.split() for line in lines if not line.startswith(":")]


def msr(folder):
    return [[word.lower() for word in row[2:]] for row in _rows(Path(folder, "word-benchmarks", "msr.csv"))]


def _pairs(name):
    lines = Path(datapath(name)).read_text("utf-8").lower().splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def wordsim():
    return _pairs("wordsim353.tsv")


def simlex():
    return _pairs("simlex999.txt")


def men(folder):
    return [(a[:-2], b[:-2], score) for _, a, b, score in _rows(Path(folder, "word-benchmarks", "men.csv"))]


def analogies(kv, questions):
    """The share answered, of the questions whose four words are among the commonest. As gensim's, in batches."""
    index = {word: row for row, word in enumerate(kv.index_to_key[:COMMONEST])}
    rows = np.array([[index[word] for word in words] for words in questions if all(word in index for word in words)])
    vectors, right = normalize(kv.vectors[:COMMONEST]), 0
    for batch in np.array_split(rows, len(rows) // 256 + 1):
        a, b, c, answer = batch.T
        scores = (vectors[b] - vectors[a] + vectors[c]) @ vectors.T
        np.put_along_axis(scores, batch[:, :3], -np.inf, axis=1)
        right += (scores.argmax(axis=1) == answer).sum()
    return float(100 * right / len(rows))


def similarity(kv, pairs):
    """Spearman's correlation with people's scores, over the pairs whose words are known."""
    scores = [(kv.similarity(a, b), float(score)) for a, b, score in pairs if a in kv and b in kv]
    return float(100 * spearmanr(scores).statistic)


def svm_accuracy(train, train_labels, test, test_labels):
    """A linear SVM on normalised vectors."""
    svm = LinearSVC(dual=True, random_state=0).fit(normalize(train), train_labels)
    return float(100 * svm.score(normalize(test), test_labels))
