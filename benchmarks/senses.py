"""Planted senses: one made-up token stands for a word of each class. Do the class tables tell the two apart?"""

from collections import Counter

import data
import harness
import numpy as np
from few_labels import at, drawn

from gensim_classvec import ClassVecClassifier, ClassWord2Vec, TaggedSentence

PAIRS = 50


def planted(newsgroups, groups, seed):
    """The posts of two hierarchies, sorted by label, and for each planted token its word in each class."""
    texts, labels = newsgroups[0] + newsgroups[2], newsgroups[1] + newsgroups[3]
    posts = {
        group: [data.words(text) for text, label in zip(texts, labels, strict=True) if label.startswith(group)]
        for group in groups
    }
    counts = [Counter(word for post in posts[group] for word in post) for group in groups]
    rng, chosen = np.random.default_rng(seed), []
    for own, other in (counts, counts[::-1]):
        particular = [word for word, count in own.items() if 100 <= count <= 600 and other[word] <= 0.02 * count]
        chosen.append(rng.choice(particular, PAIRS, replace=False).tolist())
    senses = {f"planted{at}": dict(zip(groups, pair, strict=True)) for at, pair in enumerate(zip(*chosen, strict=True))}
    token = {word: name for name, pair in senses.items() for word in pair.values()}
    rows = [
        TaggedSentence([token[word] if word in token and rng.random() < 0.5 else word for word in post], group)
        for group in groups
        for post in posts[group]
    ]
    return rows, senses


def recovered(tables, senses):
    """The share of tokens that have, in each class's table, that class's word among their three nearest."""
    return 100 * np.mean(
        [
            all(word in dict(tables[label].most_similar(token, topn=3)) for label, word in pair.items())
            for token, pair in senses.items()
        ]
    )


def found(model, senses):
    return 100 * len(senses.keys() & dict(model.most_shifted(topn=100))) / len(senses)


def from_few_labels(posts, seed):
    """The default classifier's tables, when ten posts of each class keep their label."""
    labels, texts = [post.label for post in posts], [post.words for post in posts]
    known, others = drawn(labels, 10, np.random.default_rng(seed))
    classifier = ClassVecClassifier(random_state=seed)
    return classifier.fit(at(texts, known), at(labels, known), unlabelled=at(texts, others)).embeddings_


MODELS = {
    "skip-gram": lambda posts, seed: ClassWord2Vec(posts, vector_size=50, sg=1, seed=seed),
    "CBOW": lambda posts, seed: ClassWord2Vec(posts, vector_size=50, sg=0, seed=seed),
    "ten labels": from_few_labels,
}


def main():
    args = harness.arguments(__doc__, groups=["comp,rec", "sci,talk", "comp,talk"], models=list(MODELS))
    newsgroups, rows = data.newsgroups(args.data), []
    for groups in args.groups:
        cases = [planted(newsgroups, groups.split(","), seed) for seed in range(args.seeds)]
        for name in args.models:
            runs = []
            for seed, (posts, senses) in enumerate(cases):
                model = MODELS[name](posts, seed)
                runs.append(
                    (
                        recovered(dict.fromkeys(model.classes, model.wv), senses),
                        recovered(dict(model.class_wv), senses),
                        found(model, senses),
                    )
                )
            rows.append(
                [groups.replace(",", " and "), name, *(harness.mean_sd(run, 0) for run in zip(*runs, strict=True))]
            )
    harness.table(["Classes", "Model", "General table", "Class tables", "In `most_shifted(100)`"], rows)


if __name__ == "__main__":
    main()
