"""What classes and attributes cost beside plain training."""

import statistics
import time

import data
import harness
import numpy as np
import quality

from gensim_classvec import ClassWord2Vec, TaggedSentence, Word2Vec
from gensim_classvec.annotate import add_lemmas, add_topics


def timed(function, *args, **kwargs):
    began = time.perf_counter()
    return function(*args, **kwargs), time.perf_counter() - began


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


if __name__ == "__main__":
    main()
