"""Kuang and Davison's Advanced I on CrisisLex's Hurricane Sandy tweets, from the text to a held-out score."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors
from sklearn.model_selection import train_test_split

from gensim_classvec import ClassWord2Vec, TaggedSentence
from gensim_classvec.annotate import tokenize
from gensim_classvec.cnn import SequenceEncoder, build_cnn
from gensim_classvec.readers import read_labelled

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", help="the folder that holds crisislex-t6/, from github.com/sajao/CrisisLex")
parser.add_argument("--device", default="cpu", help="where the class tables train: cpu or cuda")
arguments = parser.parse_args()

texts, labels = read_labelled(Path(arguments.data, "crisislex-t6", "2012_Sandy_Hurricane-ontopic_offtopic.csv"))
rows = [TaggedSentence(tokenize(text), label=label) for text, label in zip(texts, labels, strict=True)]
train, test = train_test_split(rows, test_size=0.2, random_state=0, stratify=labels)  # before any stage sees labels

model = ClassWord2Vec(
    train, sg=1, vector_size=50, min_count=2, epochs=10, device=arguments.device, polarity={"on-topic": "hurricane"}
)
for word in ("water", "power", "hit"):
    for label, neighbours in model.compare(word, topn=6).items():
        print(f"{word:>6} {label:>10}:", *(neighbour for neighbour, _ in neighbours))

with tempfile.TemporaryDirectory() as folder:
    tables = [KeyedVectors.load(str(path)) for path in model.export(folder).values()]

encode = SequenceEncoder(tables[0])
y, test_y = (np.array([model.classes.index(row.label) for row in part]) for part in (train, test))
network = build_cnn(tables, n_classes=2)
network.fit([encode(train)] * 2, y, epochs=3, batch_size=64, verbose=2)
_, accuracy = network.evaluate([encode(test)] * 2, test_y, verbose=0)
print(f"Held-out accuracy: {accuracy:.1%} (majority class: {np.mean(test_y == np.bincount(y).argmax()):.1%})")
