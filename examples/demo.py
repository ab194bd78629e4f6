"""The main job: labelled text, then a KeyedVectors for each class, then the dual-input CNN.

It tells SciPy's docstrings from Keras's, in which "kernel" and "filter" mean different things.
"""

import tempfile

import numpy as np
from docstrings import labelled
from gensim.models import KeyedVectors

from gensim_classvec import ClassWord2Vec
from gensim_classvec.cnn import SequenceEncoder, build_cnn

train, test = labelled("scipy", "keras")
model = ClassWord2Vec(train, sg=1, vector_size=50, min_count=2, epochs=10)
print(f"{len(train)} training sentences. Polarity words: {model.polarity_words}\n")
for word in ("kernel", "filter", "weights"):
    for label, neighbours in model.compare(word, topn=6).items():
        print(f"{word:>8} in {label}:", ", ".join(neighbour for neighbour, _ in neighbours))

study = model.contrast(train)
print(f"\n{study}")
for shift in study.top(8):
    print(f"{shift.word:>12}: distance {shift.distance:.2f} ({shift.low:.2f} to {shift.high:.2f}), q = {shift.q:.1g}")
print()

with tempfile.TemporaryDirectory() as folder:
    files = model.export(folder)
    tables = [KeyedVectors.load(str(files[label])) for label in ("scipy", "keras")]

encode = SequenceEncoder(tables[0])  # the tables share their words, so one encoder serves both
is_keras, test_is_keras = (np.array([row.label == "keras" for row in rows], int) for rows in (train, test))
network = build_cnn(tables, n_classes=2)
network.fit([encode(train)] * 2, is_keras, epochs=2, batch_size=64, verbose=2)
accuracy = network.evaluate([encode(test)] * 2, test_is_keras, verbose=0)[1]
majority = max(test_is_keras.mean(), 1 - test_is_keras.mean())
print(f"\nHeld-out accuracy: {accuracy:.1%} (majority class: {majority:.1%})")
