"""The whole constructor call on `corpus_file`, over the first release's: the median of interleaved pairs."""

import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import data
import harness
from speed import MODES, words_run

import gensim_classvec


def main():
    forms = gensim_classvec.instruction_sets()[:2]
    args = harness.arguments(__doc__, seeds=5, modes=list(MODES), forms=forms, articles=0, release="build/release")
    runs = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        path = data.write_lines(data.wikipedia_sentences(args.data, args.articles or None), Path(folder, "words.txt"))
        for seed in range(1, args.seeds + 1):
            for form in args.forms:
                for mode in args.modes:
                    call, options = (words_run, "ours", "corpus_file", path, form), MODES[mode] | {"seed": seed}
                    pair = harness.in_release(args.release, *call, **options), harness.apart(*call, **options)
                    runs[mode, form].append(pair)
                    harness.note(mode, form, *pair)
    rows = [
        [
            *case,
            harness.median_range(old["seconds"] / new["seconds"] for old, new in pairs),
            *(
                " / ".join(f"{statistics.mean(pair[side][field] for pair in pairs):.1f}" for side in (1, 0))
                for field in ("seconds", "megabytes", "google", "wordsim")
            ),
        ]
        for case, pairs in runs.items()
    ]
    print("Cells are ours / the first release's\n")
    harness.table(["Mode", "Form", "Times as fast", "Seconds", "Peak MB", "Google", "WordSim-353"], rows)


if __name__ == "__main__":
    main()
