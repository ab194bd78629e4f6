"""The main job: labelled text, then a KeyedVectors for each class, then the dual-input CNN.

It tells SciPy's docstrings from Keras's, in which "kernel" and "filter" mean different things.
Then it does the job again with no labels, from one word for each class.
"""

import tempfile

import numpy as np
from docstrings import labelled
from gensim.models import KeyedVectors

from gensim_classvec import ClassVecClassifier, ClassWord2Vec, SequenceEncoder, build_cnn


def cnn_predictions(tables, rows, targets, new_rows):
    encode = SequenceEncoder(tables[0], max_length=24)  # the tables share their words, so one encoder serves both
    network = build_cnn(tables, n_classes=2, filters=32, seed=0)
    network.fit([encode(rows)] * 2, targets.astype(int), epochs=2, batch_size=64, verbose=2)
    return network.predict([encode(new_rows)] * 2, verbose=0).argmax(axis=1)


train, test = labelled("scipy", "keras")
model = ClassWord2Vec(train, sg=1, vector_size=50, min_count=2, epochs=10)
print(f"{len(train)} training sentences. Polarity words: {model.polarity_words}\n")
for word in ("kernel", "filter", "weights"):
    for label, neighbours in model.compare(word, topn=6).items():
        print(f"{word:>8} in {label}:", ", ".join(neighbour for neighbour, _ in neighbours))

study = model.contrast(train, groups=[row.tags[0] for row in train])  # a file's sentences are not independent
print(f"\n{study}")
for shift in study.top(8):
    print(f"{shift.word:>12}: distance {shift.distance:.2f} ({shift.low:.2f} to {shift.high:.2f}), q = {shift.q:.1g}")
print()

with tempfile.TemporaryDirectory() as folder:
    files = model.export(folder)
    tables = [KeyedVectors.load(str(files[label])) for label in ("scipy", "keras")]

is_keras, test_is_keras = (np.array([row.label == "keras" for row in rows]) for rows in (train, test))
accuracy = np.mean(cnn_predictions(tables, train, is_keras, test) == test_is_keras)
majority = max(test_is_keras.mean(), 1 - test_is_keras.mean())
print(f"\nHeld-out accuracy: {accuracy:.1%} (majority class: {majority:.1%})")

# The same job with no labels at all: a word for each class, and text. The true labels only score it.
words = {"nltk": "sentence", "keras": "tensor"}
train, test = labelled(*words)
texts = [row.words for row in train]
classifier = ClassVecClassifier(polarity=words, random_state=0).fit(texts)
tables = [classifier.embeddings_.class_wv[label] for label in ("nltk", "keras")]
print(f"\nFrom {len(texts)} unlabelled sentences, and the words {words}:")
for label, neighbours in classifier.embeddings_.compare("model", topn=6).items():
    print(f"   model in {label}:", ", ".join(neighbour for neighbour, _ in neighbours))

guessed_keras = classifier.predict(texts) == "keras"
test_is_keras = np.array([row.label == "keras" for row in test])
accuracy = np.mean(cnn_predictions(tables, train, guessed_keras, test) == test_is_keras)

# The rule: the class whose word the sentence holds, or else the class whose word is commoner.
uses = {label: sum(word in text for text in texts) for label, word in words.items()}
by_rule = [next((label for label in words if words[label] in row.words), max(uses, key=uses.get)) for row in test]
rule_accuracy = np.mean([label == row.label for label, row in zip(by_rule, test, strict=True)])
print(f"Accuracy on the true labels: {accuracy:.1%} (keyword rule: {rule_accuracy:.1%})")
