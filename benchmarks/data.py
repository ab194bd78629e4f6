"""The public data sets, with their fixed splits. docs/benchmarks.md says where to get each."""

import csv
import gzip
import itertools
import json
import re
import tarfile
from pathlib import Path

from sklearn.model_selection import train_test_split

WORD = re.compile(r"[^\W\d_]+")


def words(text):
    return WORD.findall(text.lower())


def wikipedia(folder, articles=None):
    """The articles, each a list of sentences."""
    with gzip.open(Path(folder, "wikipedia.jsonl.gz"), "rt", encoding="utf-8") as file:
        for line in itertools.islice(file, articles):
            yield [sentence for sentence in map(words, json.loads(line)["text"].split("\n")) if sentence]


def wikipedia_sentences(folder, articles=None):
    return itertools.chain.from_iterable(wikipedia(folder, articles))


def write_lines(sentences, path):
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(" ".join(sentence) + "\n" for sentence in sentences)
    return str(path)


def read_lines(path):
    with open(path, encoding="utf-8") as file:
        return [line.split() for line in file]


def stop_words():
    from nltk.corpus import stopwords

    return frozenset(stopwords.words("english"))


# Each labelled set is (training texts, their labels, test texts, their labels).


def _columns(train, test):
    return tuple(list(column) for rows in (train, test) for column in zip(*rows, strict=True))


def _split(rows):
    strata = None if isinstance(rows[0][1], list) else [label for _, label in rows]
    return _columns(*train_test_split(rows, test_size=0.2, random_state=0, stratify=strata))


def _crisis(folder, name):
    with Path(folder, "crisislex-t6", f"{name}-ontopic_offtopic.csv").open(encoding="utf-8", newline="") as file:
        return _split([(text, label) for _, text, label in list(csv.reader(file))[1:]])


def _semeval(folder, part):
    text = Path(folder, "semeval-2013", f"twitter-2013{part}-A.tsv").read_text("utf-8")
    rows = [line.split("\t") for line in text.split("\n") if line]
    return [
        (re.sub(r"\\u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), row[2]), row[1])
        for row in rows
        if row[1] != "neutral"
    ]


def _sentences(folder, name):
    lines = Path(folder, "sentences", name).read_text("latin-1").split("\n")
    return [(text, label) for label, _, text in (line.partition(" ") for line in lines if line)]


def newsgroups(folder):
    parts = {"train": [], "test": []}
    with tarfile.open(Path(folder, "20news-bydate.tar.gz")) as archive:
        posts = {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
    for name, post in sorted(posts.items()):
        top, group, _ = name.split("/")[-3:]
        parts[top.rsplit("-", 1)[1]].append((post.decode("latin-1"), group))
    return _columns(parts["train"], parts["test"])


def more_labels(folder, name, part):
    with Path(folder, "more-labels", name, f"{part}.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["text"], row["label"]) for row in csv.DictReader(file)]
    return [(text, label.split("|")) for text, label in rows] if name == "goemotions" else rows


def _more(name):
    return lambda folder: _columns(more_labels(folder, name, "train"), more_labels(folder, name, "test"))


LABELLED = {
    "Sandy": lambda folder: _crisis(folder, "2012_Sandy_Hurricane"),
    "SemEval": lambda folder: _columns(_semeval(folder, "train"), _semeval(folder, "test")),
    "MR": lambda folder: _split(_sentences(folder, "rt-polarity.all")),
    "TREC": lambda folder: _columns(_sentences(folder, "TREC.train.all"), _sentences(folder, "TREC.test.all")),
    "Alberta": lambda folder: _crisis(folder, "2013_Alberta_Floods"),
    "20NG": newsgroups,
    "AG": _more("ag-news"),
    "Banking77": _more("banking77"),
    "GoEmotions": _more("goemotions"),
    "THUCNews": _more("thucnews"),
}


def labelled(folder, name, validation=False):
    """A set's split. With `validation`, a fifth of the training rows stands in for the test rows."""
    texts, labels, *test = LABELLED[name](folder)
    return _split(list(zip(texts, labels, strict=True))) if validation else (texts, labels, *test)
