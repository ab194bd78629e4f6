"""From the State of the Union addresses to a figure and a paragraph: how did a word change, and do the parties differ?

python state_of_the_union.py DATA [WORD]    # DATA is the folder that holds state-of-the-union.csv.gz
"""

import sys
from pathlib import Path

from gensim_classvec.contrast import contrast_file
from gensim_classvec.report import write_report

path = Path(sys.argv[1], "state-of-the-union.csv.gz")

study = contrast_file(path, label="year", bins=[1850, 1900, 1950, 1990], group="speech")
print(study, *(shift.word for shift in study.top(10)))
write_report(study, "periods.html", "The State of the Union, by period")

shift = study[sys.argv[2]] if sys.argv[2:] else study.top(1)[0]
print(f"\n{shift.word}: distance {shift.distance:.2f} ({shift.low:.2f} to {shift.high:.2f}), q = {shift.q:.2g}")
print(f"That is between {shift.between}. The typical word's distance is {study.typical:.2f}. Uses: {shift.uses}")
for sense in study.senses(shift.word):
    print("\n", *sense.words, {period: f"{share:.0%}" for period, share in sense.shares.items()})
    print(f'  "{sense.examples[0]}"')
study.plot(shift.word).write_html("senses.html")  # or write_image("senses.svg"), which needs kaleido
print(f"\n{study.method()}\n")

# A party's speeches are those of a few presidents, at certain times. Each step takes away one other explanation.
parties = {"label": "party", "order": ["Democratic", "Republican"]}
for design in ({"group": "speech"}, {"group": "president", "within": "year", "within_bins": 60}):
    print(design, contrast_file(path, **parties, **design))
