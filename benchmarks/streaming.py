"""A streamed corpus at one and ten times the size, with one vocabulary: time should grow, and memory should not."""

import tempfile
from pathlib import Path

import data
import gensim
import harness
import quality

import gensim_classvec


class Stream:
    def __init__(self, path, times):
        self.path, self.times = path, times

    def __iter__(self):
        for _ in range(self.times):
            with open(self.path, encoding="utf-8") as file:
                yield from map(str.split, file)


def run(ours, path, times, **options):
    kind = (gensim_classvec if ours else gensim.models).Word2Vec
    with harness.measured() as result:
        model = kind(Stream(path, times), min_count=5 * times, workers=2, epochs=2, **options)
    return result | {"wordsim": quality.similarity(model.wv, quality.wordsim())}


def main():
    args = harness.arguments(__doc__, articles=600)
    cases = {"ours": (True, {}), "ours, `cache_corpus=True`": (True, {"cache_corpus": True}), "gensim": (False, {})}
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = data.write_lines(data.wikipedia_sentences(args.data, args.articles), Path(folder, "words.txt"))
        for name, (ours, options) in cases.items():
            runs = [harness.apart(run, ours, path, times, **options) for times in (1, 10)]
            rows.append(
                [
                    name,
                    *(
                        " → ".join(f"{result[field]:.{digits}f}" for result in runs)
                        for field, digits in (("seconds", 1), ("megabytes", 0), ("wordsim", 1))
                    ),
                ]
            )
    harness.table(["1× → 10×", "Seconds", "Peak private MB", "WordSim-353"], rows)


if __name__ == "__main__":
    main()
