"""More than two classes: the classifier has two towers, however many there are."""

from docstrings import labelled

from gensim_classvec import ClassVecClassifier

train, test = labelled("click", "jinja2", "tqdm", "email", "asyncio", "logging")
classifier = ClassVecClassifier(class_weight="balanced", epochs=4, random_state=0)
classifier.fit([row.words for row in train], [row.label for row in train])
print(f"Held-out accuracy: {classifier.score([row.words for row in test], [row.label for row in test]):.1%}")

words = ["wait", "until", "the", "event", "loop", "has", "run", "the", "callback"]
print(*words, "->", classifier.predict([words])[0], classifier.explain(words, topn=3))
