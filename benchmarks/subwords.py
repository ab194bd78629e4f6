"""FastText's whole constructor call beside gensim's and Facebook's: `corpus_file`, two epochs, default buckets."""

import os
import statistics
import tempfile
from pathlib import Path

import data
import gensim
import harness
import quality

import gensim_classvec


def run(library, path, sg, seed):
    """`library` is gensim, Facebook, or a form of our kernel. Facebook's gets gensim's settings but its own rate."""
    if library == "Facebook":
        import fasttext

        with harness.measured() as result:
            mode = "skipgram" if sg else "cbow"
            model = fasttext.train_unsupervised(path, model=mode, epoch=2, t=1e-3, thread=2, verbose=0)
        kv = gensim.models.KeyedVectors(100)
        kv.add_vectors(model.words, [model.get_word_vector(word) for word in model.words])
    else:
        os.environ["CLASSVEC_SIMD"] = "" if library == "gensim" else library
        kind = (gensim.models if library == "gensim" else gensim_classvec).FastText
        with harness.measured() as result:
            kv = kind(corpus_file=path, sg=sg, epochs=2, workers=2, seed=seed).wv
    return result | {
        "google": quality.analogies(kv, quality.google()),
        "wordsim": quality.similarity(kv, quality.wordsim()),
    }


def main():
    args = harness.arguments(__doc__, libraries=["gensim", *gensim_classvec.instruction_sets()[:2], "Facebook"])
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = data.write_lines(data.wikipedia_sentences(args.data), Path(folder, "words.txt"))
        for mode, sg in (("skip-gram", 1), ("CBOW", 0)):
            runs = {library: [] for library in args.libraries}
            for seed in range(1, args.seeds + 1):
                for library, own in runs.items():
                    own.append(harness.apart(run, library, path, sg, seed))
                    harness.note(mode, library, own[-1])
            fields = "seconds", "megabytes", "google", "wordsim"
            middles = {name: [statistics.median(each[f] for each in own) for f in fields] for name, own in runs.items()}
            for name, own in middles.items():
                rows.append([mode, name, *(f"{value:.1f}" for value in (middles["gensim"][0] / own[0], *own))])
    harness.table(["Mode", "Library", "Times gensim", "Seconds", "Peak MB", "Google", "WordSim-353"], rows)


if __name__ == "__main__":
    main()
