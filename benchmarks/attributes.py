"""Niu et al.'s word tables and their Figure 4: Word2Vec, TW, LW and TLW on Wikipedia without stop words."""

import itertools
import sys
from collections import defaultdict
from pathlib import Path

import data
import harness
import numpy as np
import quality
from gensim.models import KeyedVectors
from sklearn.preprocessing import normalize

from gensim_classvec import TaggedSentence, Word2Vec
from gensim_classvec.annotate import add_lemmas, add_topics, wordnet_lemma

sys.path.append(str(Path(__file__).parents[1] / "examples"))
MODELS = {"Word2Vec": [], "TW": ["topic"], "LW": ["lemma"], "TLW": ["topic", "lemma"]}


def annotated(args):
    """LDA sees whole articles; training sees their lines."""
    stop = data.stop_words()
    articles = [
        [[sys.intern(word) for word in line if word not in stop] for line in article]
        for article in data.wikipedia(args.data, args.articles or None)
    ]
    topics = add_topics(
        add_lemmas([list(itertools.chain(*article)) for article in articles]),
        100,
        iterations=args.iterations,
        min_count=5,
        workers=-1,
    )
    rows = []
    for article, whole in zip(articles, topics, strict=True):
        for line, stop_at in zip(article, itertools.accumulate(map(len, article)), strict=True):
            span = slice(stop_at - len(line), stop_at)
            rows.append(TaggedSentence(line, attributes={name: row[span] for name, row in whole.attributes.items()}))
    return rows, topics


def with_lemma_groups(wv):
    """The control for `composed_wv`: each plain unit vector plus the unit mean of the words that share its lemma."""
    groups = np.unique([wordnet_lemma(word) for word in wv.index_to_key], return_inverse=True)[1]
    vectors, sums = normalize(wv.vectors), np.zeros((groups.max() + 1, wv.vector_size))
    np.add.at(sums, groups, vectors)
    kv = KeyedVectors(wv.vector_size)
    kv.add_vectors(wv.index_to_key, vectors + normalize(sums)[groups])
    return kv


def main():
    from topics import show

    args = harness.arguments(__doc__, articles=0, iterations=100, out=Path("build"))
    args.out.mkdir(exist_ok=True)
    (rows, topics), results = annotated(args), defaultdict(list)
    tests = [
        (quality.analogies, quality.google()),
        (quality.analogies, quality.msr(args.data)),
        *((quality.similarity, pairs) for pairs in (quality.wordsim(), quality.simlex(), quality.men(args.data))),
    ]
    for seed, (mode, sg), (name, attributes) in itertools.product(
        range(args.seeds), (("skip-gram", 1), ("CBOW", 0)), MODELS.items()
    ):
        model = Word2Vec(rows, sg=sg, attributes=attributes, seed=seed, workers=-1)
        tables = {name: model.wv}
        if sg and name == "Word2Vec":
            tables["Word2Vec + mean of lemma group"] = with_lemma_groups(model.wv)
        if sg and name == "LW":
            tables["LW, `composed_wv`"] = model.composed_wv("lemma")
        if sg and name == "TW" and not seed:
            show(model, topics, args.out / "topics.png")
        for title, kv in tables.items():
            results[mode, title].append([score(kv, cases) for score, cases in tests])
            harness.note(mode, title, results[mode, title][-1])
    harness.table(
        ["Mode", "Model", "Google", "MSR", "WordSim-353", "SimLex-999", "MEN"],
        [[*key, *map(harness.mean_sd, zip(*runs, strict=True))] for key, runs in results.items()],
    )


if __name__ == "__main__":
    main()
