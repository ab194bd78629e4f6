"""Kuang and Davison's Advanced I on CrisisLex's Hurricane Sandy tweets, from the text to a held-out score."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from sklearn.model_selection import train_test_split

from gensim_classvec import ClassWord2Vec, SequenceEncoder, build_cnn, load_tables, read_labelled, tokenize

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", help="the folder that holds crisislex-t6/, from github.com/sajao/CrisisLex")
parser.add_argument("--device", default="cpu", help="where the class tables train: cpu or cuda")
arguments = parser.parse_args()

texts, labels = read_labelled(Path(arguments.data, "crisislex-t6", "2012_Sandy_Hurricane-ontopic_offtopic.csv"))
tokens = [tokenize(text) for text in texts]
# The split comes before any stage sees the labels.
train, test, train_labels, test_labels = train_test_split(
    tokens, labels, test_size=0.2, random_state=0, stratify=labels
)

model = ClassWord2Vec(
    train,
    labels=train_labels,
    sg=1,
    vector_size=50,
    min_count=2,
    epochs=10,
    device=arguments.device,
    polarity={"on-topic": "hurricane"},
)
for word in ("water", "power", "hit"):
    for label, neighbours in model.compare(word, topn=6).items():
        print(f"{word:>6} {label:>10}:", *(neighbour for neighbour, _ in neighbours))

with tempfile.TemporaryDirectory() as folder:
    model.export(folder)
    tables = load_tables(folder)

encode, network = SequenceEncoder(tables), build_cnn(tables)
network.fit([encode(train)] * 2, encode.targets(train_labels), epochs=3, batch_size=64, verbose=2)
_, accuracy = network.evaluate([encode(test)] * 2, encode.targets(test_labels), verbose=0)
majority = max(Counter(test_labels).values()) / len(test_labels)
print(f"Held-out accuracy: {accuracy:.1%} (majority class: {majority:.1%})")
