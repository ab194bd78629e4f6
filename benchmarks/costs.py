"""What classes and attributes cost beside plain training, and how near the machine's peaks the kernel is."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import data
import harness
import numpy as np
import quality

from gensim_classvec import ClassWord2Vec, TaggedSentence, Word2Vec
from gensim_classvec._train.model.sharing import sharing
from gensim_classvec.annotate import add_lemmas, add_topics


def timed(function, *args, **kwargs):
    began = time.perf_counter()
    return function(*args, **kwargs), time.perf_counter() - began


def peaks():
    """FLOP/s of a float32 matrix product, and bytes/s read and written by adding in place, on two threads."""
    square = np.ones((3000, 3000), np.float32)
    flops = max(2 * 3000**3 / timed(np.matmul, square, square)[1] for _ in range(8))
    rates = []
    for megabytes in (8, 400):  # a thread's array: within the last cache, and far beyond it
        arrays, passes = [np.ones(megabytes * 250_000, np.float32) for _ in range(2)], 4000 // megabytes
        with ThreadPoolExecutor(2) as pool:
            work = [lambda a=a, n=passes: [np.add(a, 1, out=a) for _ in range(n)] for a in arrays]
            seconds = min(timed(lambda work=work: list(pool.map(lambda f: f(), work)))[1] for _ in range(3))
        rates.append(2 * 2 * megabytes * 1e6 * passes / seconds)
    return flops, *rates


def reached(sentences, sg, size):
    """FLOP/s and bytes/s of training, as if skip-gram's tiles were all full. Weights of 0 do not count."""
    model = Word2Vec(sg=sg, vector_size=size, workers=2, epochs=10)
    model.build_vocab(sentences)
    tokens, _ = model.train(sentences, total_examples=len(sentences), epochs=model.epochs)
    shared, window, negative = sharing(model), model.window, model.negative
    # Three products for each output, of 2 operations a dimension; and two for each input that CBOW pools.
    operations = 3 * 2 * (2 * window + shared.tile_noise) if sg else 3 * 2 * (1 + negative) + 2 * 2 * (window + 1)
    # The rows that a token brings into the cache, each of which is read and written once.
    rows = 2 + ((2 * window + shared.tile_noise) / shared.tile if sg else negative - shared.reused)
    return np.array([operations * size, 2 * rows * 4 * size]) * tokens / model.total_train_time


def main():
    args = harness.arguments(__doc__, articles=600)
    articles = list(data.wikipedia(args.data, args.articles))
    plain = [sentence for article in articles for sentence in article]
    labelled = [TaggedSentence(sentence, at % 2) for at, article in enumerate(articles) for sentence in article]
    tagged, rows = list(add_topics(add_lemmas(plain), iterations=10)), []
    for name, sg in (("skip-gram", 1), ("CBOW", 0)):
        cases = {
            "plain": (Word2Vec, plain, {}),
            "`ClassWord2Vec`": (ClassWord2Vec, labelled, {}),
            "lemmas": (Word2Vec, tagged, {"attributes": ["lemma"]}),
            "topics": (Word2Vec, tagged, {"attributes": ["topic"]}),
            "lemmas and topics": (Word2Vec, tagged, {}),
        }
        runs = {case: [] for case in cases}
        for seed in range(args.seeds):
            for case, (kind, corpus, options) in cases.items():
                model, seconds = timed(kind, corpus, **{"sg": sg, "workers": 2, "seed": seed, **options})
                runs[case].append((seconds, model.total_train_time, quality.similarity(model.wv, quality.wordsim())))
        for case, results in runs.items():
            ratios = np.array(results) / runs["plain"]
            rows.append(
                [
                    name,
                    case,
                    harness.median_range(ratios[:, 0]),
                    harness.median_range(ratios[:, 1]),
                    f"{statistics.mean(result[2] for result in results):.1f}",
                ]
            )
    harness.table(["Mode", "Case", "Whole call", "Epochs alone", "WordSim-353"], rows)

    flops, cache, memory = (peak / 1e9 for peak in peaks())
    rows = []
    for name, sg in (("skip-gram", 1), ("CBOW", 0)):
        for size in (100, 300):
            operations, moved = np.median([reached(plain, sg, size) for _ in range(args.seeds)], axis=0) / 1e9
            rows.append([f"{name}, {size}", f"{operations:.0f}", f"{operations / flops:.0%}", f"{moved:.1f}"])
    rows.append(["The machine's peak", f"{flops:.0f}", "", f"{cache:.0f} in cache, {memory:.0f} beyond"])
    harness.table(["", "GFLOP/s", "Of the peak", "GB/s"], rows)


if __name__ == "__main__":
    main()
