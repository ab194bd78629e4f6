"""From the State of the Union addresses to findings: which words changed, and do the parties differ?

python state_of_the_union.py DATA    # the folder that holds state-of-the-union.csv.gz
"""

import sys
from pathlib import Path

from gensim_classvec.contrast import contrast_file
from gensim_classvec.report import write_report

path = Path(sys.argv[1], "state-of-the-union.csv.gz")

study = contrast_file(path, label="year", bins=[1850, 1900, 1950, 1990], group="speech")
print(study)
for shift in study.top(5):
    first, second = study.trajectory(shift.word).largest_step
    print(f"\n{shift.word}: distance {shift.distance:.2f}, q = {shift.q:.2g}; it moves most from {first} to {second}")
    quotations = study.quotations(shift.word, 1, width=6)
    for label in shift.between:
        print(f"  {label}:", *quotations[label][0]["before"], shift.word.upper(), *quotations[label][0]["after"])
write_report(study, "periods.html", "The State of the Union, by period")

# A party's speeches are those of a few presidents, at certain times. Each step takes away one other explanation.
print()
parties = {"label": "party", "order": ["Democratic", "Republican"]}
for design in (
    {"group": "speech"},
    {"group": "president"},
    {"group": "president", "within": "year", "within_bins": 60},
):
    print(design, contrast_file(path, **parties, **design))
