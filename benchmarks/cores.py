"""Speed and quality by the number of workers, with gensim's time beside ours.

Words are all of Wikipedia, and documents 20 Newsgroups. Workers beyond the machine's cores take turns on them, so each
trains on rows as stale as they would be on a larger machine. Those counts show quality, and say nothing of speed.
"""

import statistics
import tempfile
from pathlib import Path

import data
import harness
from speed import DOCUMENTS, MODES, documents_run, newsgroups, words_run

from gensim_classvec._support.cores import thread_count

CORES = thread_count(-1)


def main():
    counts = sorted({2**power for power in range(CORES.bit_length())} | {CORES, 16, 64})
    modes = ["CBOW", "skip-gram", "CBOW-hs", *DOCUMENTS]
    args, rows = harness.arguments(__doc__, workers=counts, modes=modes, articles=0, no_gensim=False), []
    with tempfile.TemporaryDirectory() as folder:
        words = data.write_lines(data.wikipedia_sentences(args.data, args.articles or None), Path(folder, "words.txt"))
        posts = newsgroups(args.data, Path(folder))
        for mode in args.modes:
            function, *given = (documents_run, *posts) if mode in DOCUMENTS else (words_run, words)
            options, runs = (MODES | DOCUMENTS)[mode], {count: [] for count in args.workers}
            for seed in range(1, args.seeds + 1):
                for count, own in runs.items():
                    own.append(harness.apart(function, "ours", "file", *given, workers=count, seed=seed, **options))
                    harness.note(mode, count, own[-1])
            for count, own in runs.items():
                pairs, speed, theirs = list(zip(runs[args.workers[0]], own, strict=True)), ["", ""], ""
                if count <= CORES:
                    speed = [harness.median_range(a[at] / b[at] for a, b in pairs) for at in ("seconds", "epochs")]
                if count <= CORES and not args.no_gensim:
                    run = harness.apart(function, "gensim", "file", *given, workers=count, **options)
                    theirs = f"{run['seconds']:.1f}"
                means = [
                    f"{statistics.mean(run[field] for run in own):.1f}" if field in own[0] else ""
                    for field in ("seconds", "google", "wordsim", "accuracy")
                ]
                rows.append([mode, count, *speed, means[0], theirs, *means[1:]])
    speeds = [f"{part}, over {args.workers[0]} worker" for part in ("Whole call", "Epochs")]
    harness.table(["Mode", "Workers", *speeds, "Seconds", "gensim's", "Google", "WordSim-353", "Accuracy"], rows)


if __name__ == "__main__":
    main()
