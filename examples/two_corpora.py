"""Which words do two corpora use differently? Each corpus is a class.

python two_corpora.py [FIRST.txt SECOND.txt]    # a sentence a line; by default, two libraries' docstrings
"""

import sys
from pathlib import Path

from docstrings import labelled

from gensim_classvec import ClassWord2Vec, TaggedSentence
from gensim_classvec.annotate import tokenize
from gensim_classvec.report import write_report

rows = [
    TaggedSentence(tokenize(line), label=name)
    for name in sys.argv[1:]
    for line in Path(name).read_text("utf-8").splitlines()
]
model = ClassWord2Vec(rows or labelled("numpy", "nltk")[0], sg=1, vector_size=50, epochs=10, compute_loss=True)

for word, score in model.most_shifted(8):
    print(f"{word} ({score:.2f})")
    for label, neighbours in model.compare(word, topn=5).items():
        print(f"  {label}:", ", ".join(neighbour for neighbour, _ in neighbours))
write_report(model, "two_corpora.html", "Two corpora")
