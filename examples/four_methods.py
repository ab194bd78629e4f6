"""Kuang and Davison's four models on the same text, and Niu et al.'s vectors for attributes and for documents."""

from docstrings import labelled

from gensim_classvec import ClassWord2Vec, Doc2Vec, TaggedSentence, Word2Vec
from gensim_classvec.annotate import add_lemmas

METHODS = {
    "Basic I": {"method": "split", "sg": 1},
    "Basic II": {"method": "shift", "sg": 1},
    "Advanced I": {"method": "joint", "sg": 1},
    "Advanced II": {"method": "joint", "sg": 0},
}
OPTIONS = {"vector_size": 50, "min_count": 2, "epochs": 20}

rows, _ = labelled("email", "logging")
for name, method in METHODS.items():
    for label, neighbours in ClassWord2Vec(rows, **method, **OPTIONS).compare("message", topn=5).items():
        print(f"{name}, 'message' in {label}:", *(word for word, _ in neighbours))

# LW learns a vector for each lemma with the words. This lemmatiser needs no download; the default is WordNet's.
with_lemmas = add_lemmas(rows, lambda word: word.removesuffix("s") or word)
model = Word2Vec(with_lemmas, attributes=["lemma"], **OPTIONS)
print("Lemmas near 'header':", *(lemma for lemma, _ in model.av["lemma"].most_similar("header", topn=5)))

# DW learns a vector for each document. Here a document is a file of source code.
documents = [TaggedSentence(row.words, tags=row.tags) for row in rows]
model = Doc2Vec(documents, objective="dw", **OPTIONS)
first = model.dv.index_to_key[0]
print(f"Documents near {first}:", *(tag for tag, _ in model.dv.most_similar(first, topn=3)))
