"""From unlabelled text to classes, class vectors and shares. The texts are docstrings from three of Python's packages.

The package that a text came from stands in for the person who would read it and label it.
"""

from docstrings import labelled

from gensim_classvec import ClassVecClassifier

train, test = labelled("email", "asyncio", "logging")
texts = [" ".join(row.words) for row in train + test]
truth = [row.label for row in train + test]

print("Three classes, found with no labels:")
found = ClassVecClassifier(n_classes=3, random_state=0).fit(texts)
print(found.describe(texts)[["count", "words"]].to_string(index=False))

# Having read those, name the classes that you want, and give each some words.
words = {"email": ["header", "mime"], "asyncio": ["loop", "future"], "logging": ["logger", "record"]}
classifier = ClassVecClassifier(polarity=words, warm_start=True, random_state=0).fit(texts)

# Hard texts teach the classifier. A random sample, which it never learns from, measures it.
labels = [None] * len(texts)
for position in classifier.worth_checking(texts, 200) + classifier.worth_labelling(texts, 30):
    labels[position] = truth[position]
classifier.fit(texts, labels)
print(f"Held-out accuracy: {classifier.validation_scores()['accuracy']:.1%}")

for label, vectors in classifier.embeddings_.class_wv.items():
    print(f"'message' in {label}:", *(word for word, _ in vectors.most_similar("message", topn=5)))

shares = classifier.shares(texts, labels)
shares["true"] = [truth.count(label) / len(truth) for label in shares["label"]]
print(shares.round(3).to_string(index=False))
