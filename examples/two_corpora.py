"""Which words do two corpora use differently? Each corpus is a class.

python two_corpora.py [FIRST.txt SECOND.txt]    # a sentence a line; by default, two libraries' docstrings
"""

import sys
from pathlib import Path

from docstrings import labelled

from gensim_classvec.contrast import contrast
from gensim_classvec.report import write_report

if sys.argv[1:]:
    rows = [(line, name) for name in sys.argv[1:] for line in Path(name).read_text("utf-8").splitlines()]
    study = contrast(*zip(*rows, strict=True))  # pass groups= if you know each sentence's author or document
else:
    rows = labelled("numpy", "nltk")[0]
    study = contrast(rows, groups=[row.tags[0] for row in rows])

print(study)
for shift in study.top(8):
    print(f"{shift.word} ({shift.low:.2f} to {shift.high:.2f})")
    for label, neighbours in study.neighbours(shift.word, topn=5).items():
        print(f"  {label}:", ", ".join(neighbour for neighbour, _ in neighbours))
write_report(study, "two_corpora.html", "Two corpora")
