"""The whole constructor call beside the last release's, in interleaved pairs, with quality and memory.

Words are all of Wikipedia, documents are 20 Newsgroups, and walks are on a made-up graph.
`make build/release` builds the release.
"""

import statistics
import tempfile
from pathlib import Path

import data
import harness
import numpy as np
import parity
import quality
from speed import HS, newsgroups

MODES = {
    "CBOW": ("Word2Vec", {}),
    "CBOW-300": ("Word2Vec", {"vector_size": 300}),
    "PV-DBOW": ("Doc2Vec", {"dm": 0, "epochs": 5}),
    "PV-DM": ("Doc2Vec", {"epochs": 5}),
    "FastText CBOW": ("FastText", {}),
    "ClassWord2Vec": ("ClassWord2Vec", {}),
    "skip-gram": ("Word2Vec", {"sg": 1}),
    "skip-gram-300": ("Word2Vec", {"sg": 1, "vector_size": 300}),
    "skip-gram-hs": ("Word2Vec", {"sg": 1, **HS}),
    "CBOW-hs": ("Word2Vec", HS),
    "skip-gram on walks": ("Word2Vec", {"sg": 1}),
    "FastText skip-gram": ("FastText", {"sg": 1}),
    "PV-DBOW with words": ("Doc2Vec", {"dm": 0, "dbow_words": 1, "epochs": 5}),
    "PV-DM, concatenated": ("Doc2Vec", {"dm_concat": 1, "window": 2, "epochs": 5}),
}


def run(kind, path, labels, test_labels, **options):
    import gensim_classvec

    corpus = {"corpus_file": path}
    if kind == "ClassWord2Vec":  # the first half of the lines is one class
        lines = data.read_lines(path)
        tagged = [gensim_classvec.TaggedSentence(line, 2 * at // len(lines)) for at, line in enumerate(lines)]
        corpus = {"sentences": tagged}
    with harness.measured() as result:
        model = getattr(gensim_classvec, kind)(**corpus, workers=2, **options)
    if kind == "Doc2Vec":
        train, test = model.dv.vectors[: len(labels)], model.dv.vectors[len(labels) :]
        return result | {"accuracy": quality.svm_accuracy(train, labels, test, test_labels)}
    google, wordsim = quality.analogies(model.wv, quality.google()), quality.similarity(model.wv, quality.wordsim())
    return result | {"google": google, "wordsim": wordsim}


def run_on_walks(kind, path, **options):
    """The accuracy is the share of a node's nearest that are of its own community."""
    import gensim_classvec

    with harness.measured() as result:
        wv = getattr(gensim_classvec, kind)(corpus_file=path, workers=2, **options).wv
    community = parity.corpus("long walks")[1]
    communities = np.array([community(int(node)) for node in wv.index_to_key[:1000]])
    return result | {"accuracy": 100 * parity.purity(wv.vectors[:1000], communities)}


def main():
    args, rows = harness.arguments(__doc__, seeds=3, modes=list(MODES), articles=0, release=Path("build/release")), []
    with tempfile.TemporaryDirectory() as folder:
        words = data.write_lines(data.wikipedia_sentences(args.data, args.articles or None), Path(folder, "words.txt"))
        posts = newsgroups(args.data, Path(folder))
        walks = data.write_lines(parity.corpus("long walks")[0], Path(folder, "walks.txt"))
        for mode in args.modes:
            (kind, options), pairs = MODES[mode], []
            if mode.endswith("walks"):
                job = run_on_walks, kind, walks
            else:
                job = run, kind, *(posts if kind == "Doc2Vec" else [words, None, None])
            for seed in range(1, args.seeds + 1):
                theirs = harness.in_release(args.release, *job, seed=seed, **options)
                pairs.append((harness.apart(*job, seed=seed, **options), theirs))
                harness.note(mode, *pairs[-1])
            both = [
                " / ".join(f"{statistics.mean(pair[side][field] for pair in pairs):.1f}" for side in (0, 1))
                if field in theirs
                else ""
                for field in ("seconds", "megabytes", "google", "wordsim", "accuracy")
            ]
            rows.append([mode, harness.median_range(old["seconds"] / new["seconds"] for new, old in pairs), *both])
    print("Cells are now / the release.\n")
    harness.table(["Mode", "Times as fast", "Seconds", "Peak MB", "Google", "WordSim-353", "Accuracy"], rows)


if __name__ == "__main__":
    main()
