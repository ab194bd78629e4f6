"""Quality beside gensim's, with the same arguments, on data that is not Wikipedia. It needs no data folder.

Each corpus has words in known groups. The score: the share of a word's or document's five nearest that are in its own.
"""

import argparse
import itertools
import random
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import gensim
import numpy as np
from gensim.models.doc2vec import TaggedDocument

import gensim_classvec

MARGIN, MOST_SEEDS = 0.04, 40


def _zipf(rng, n, size):
    p = 1 / np.arange(1, n + 1)
    return rng.choice(n, size, p=p / p.sum())


def topics(rng, rows, length, groups=8, size=50, purity=0.6, repeat=1):
    """Word w is of the group w % groups, and row i is mostly of the group i % groups."""
    own = np.where(
        rng.random((rows, length)) < purity,
        np.arange(rows)[:, None] % groups,
        rng.integers(groups, size=(rows, length)),
    )
    return np.repeat(_zipf(rng, size, own.shape) * groups + own, repeat, axis=1), lambda word: word % groups


def few_items(rng, rows, length=10, groups=4, size=6, purity=0.4):
    """Baskets of a few items, all equally common, so that each comes back in almost every window."""
    own = rng.integers(size, size=(rows, length)) * groups + rng.integers(groups, size=(rows, 1))
    anything = rng.integers(groups * size, size=own.shape)
    return np.where(rng.random(own.shape) < purity, own, anything), lambda item: item % groups


def walks(rng, nodes, walks, length=40, groups=8):
    """On a graph of communities, with hubs."""
    near = [[] for _ in range(nodes)]
    for a in np.repeat(np.arange(nodes), 3):
        b = _zipf(rng, nodes // groups, ()) * groups + (a % groups if rng.random() < 0.7 else rng.integers(groups))
        near[a].append(int(b))
        near[b].append(int(a))
    choose, rows = random.Random(0).choice, [[start] for _ in range(walks) for start in rng.permutation(nodes).tolist()]
    for row in rows:
        for _ in range(length - 1):
            row.append(choose(near[row[-1]]))
    return rows, lambda node: node % groups


def kmers(rng, k, rows, length=200):
    """Overlapping k-mers of sequences that are rich in either A and T or C and G."""
    rich = (rng.random((rows, length)) < 0.8) ^ (np.arange(rows)[:, None] % 2)
    bases = 2 * rich + rng.integers(2, size=rich.shape)
    words = np.lib.stride_tricks.sliding_window_view(bases, k, axis=1) @ 4 ** np.arange(k)
    return words, lambda word: sum(word // 4**at % 4 // 2 for at in range(k))


CORPORA = {
    "7,200 tokens": lambda rng: topics(rng, 600, 12, 4, 25, 1),
    "32 words": lambda rng: topics(rng, 1500, 12, 4, 8, 0.5),
    "400 words": lambda rng: topics(rng, 3000, 20),
    "4,000 words": lambda rng: topics(rng, 12000, 25, 16, 250, 0.7),
    "runs": lambda rng: topics(rng, 300, 12, repeat=10),
    "runs, 4,000 words": lambda rng: topics(rng, 3000, 15, 8, 500, 0.8, repeat=6),
    "baskets": lambda rng: topics(rng, 1500, 40, 8, 40, 0.4),
    "baskets, 24 items": lambda rng: few_items(rng, 20_000),
    "baskets, 3,000 words": lambda rng: topics(rng, 3000, 50, 10, 300, 0.6),
    "long, faint documents": lambda rng: topics(rng, 300, 1000, 5, 400, 0.07),
    "walks": lambda rng: walks(rng, 400, 5),
    "walks, 3,000 nodes": lambda rng: walks(rng, 3000, 3),
    "3-mers": lambda rng: kmers(rng, 3, 300),
    "6-mers": lambda rng: kmers(rng, 6, 1000),
}
# Three epochs of these are long enough for all that the engine shares. They train on two workers, at the defaults.
LONG = {
    "long, 20,000 words": lambda rng: topics(rng, 130_000, 25, 40, 500, 0.15),
    "long runs": lambda rng: topics(rng, 55_000, 15, 8, 1000, 0.45, repeat=4),
    "long documents": lambda rng: topics(rng, 16_000, 200, 20, 500, 0.25),
    "long walks": lambda rng: walks(rng, 20_000, 4),
}
SETTINGS = {
    "defaults": {},
    "alpha=0.1": {"alpha": 0.1, "window": 10},
    "sample=0": {"sample": 0},
    "alpha=0.1, sample=0": {"alpha": 0.1, "sample": 0},
    "negative=1": {"negative": 1},
    "negative=25": {"negative": 25, "alpha": 0.05},
    "negative=25, alpha=0.1, sample=0": {"negative": 25, "alpha": 0.1, "sample": 0, "epochs": 10},
    "one epoch": {"epochs": 1},
    "window=30": {"window": 30, "epochs": 2},
    "hs": {"hs": 1, "negative": 0, "alpha": 0.05},
}
MODELS = {
    "skip-gram": ("Word2Vec", {"sg": 1}),
    "CBOW": ("Word2Vec", {}),
    "PV-DBOW": ("Doc2Vec", {"dm": 0, "epochs": 10}),
    "PV-DBOW with words": ("Doc2Vec", {"dm": 0, "dbow_words": 1}),
    "PV-DM": ("Doc2Vec", {}),
    "FastText skip-gram": ("FastText", {"sg": 1, "bucket": 20_000}),
    "FastText CBOW": ("FastText", {"bucket": 20_000}),
}


@cache
def corpus(name):
    rows, group = (CORPORA | LONG)[name](np.random.default_rng(0))
    return [[sys.intern(str(word)) for word in row] for row in rows], group


def purity(vectors, groups):
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = np.argpartition(9 * np.eye(len(vectors)) - vectors @ vectors.T, 5, axis=1)[:, :5]
    return (groups[nearest] == groups[:, None]).mean()


def score(library, model, name, setting, seed, **more):
    """The score, and what chance would give."""
    (kind, options), (rows, group) = MODELS[model], corpus(name)
    usual = {"vector_size": 32, "min_count": 1, "epochs": 3, "workers": 2 if name in LONG else 1, "seed": seed}
    options = usual | options | SETTINGS[setting] | more
    if kind == "Doc2Vec":
        vectors = library.Doc2Vec([TaggedDocument(row, [at]) for at, row in enumerate(rows)], **options).dv.vectors[
            :1000
        ]
        groups = np.array([np.bincount([group(int(word)) for word in row]).argmax() for row in rows[:1000]])
    else:
        wv = getattr(library, kind)(rows, **options).wv
        vectors, groups = wv.vectors[:1000], np.array([group(int(word)) for word in wv.index_to_key[:1000]])
    return purity(vectors, groups), ((np.bincount(groups) / len(groups)) ** 2).sum()


def cell(model, name, setting, seeds=5, device="cpu"):
    """gensim's mean score and ours, or None where gensim is not well above chance."""
    first, chance = score(gensim.models, model, name, setting, 0)
    if first < chance + 0.2:
        return None
    theirs = [first] + [score(gensim.models, model, name, setting, seed)[0] for seed in range(1, seeds)]
    ours = [score(gensim_classvec, model, name, setting, seed, device=device)[0] for seed in range(seeds)]
    return np.mean(theirs), np.mean(ours)


def quiet_cell(model, name, setting, tokens, device):
    """With as many seeds as make up so many tokens, since a small corpus's score varies the most."""
    warnings.simplefilter("ignore")
    return cell(model, name, setting, int(np.clip(tokens // sum(map(len, corpus(name)[0])), 1, MOST_SEEDS)), device)


def main():
    import harness

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=300_000, help="of all the seeds of a cell together")
    parser.add_argument("--device", default="cpu", help="where ours train. A GPU skips hierarchical softmax")
    for name, choices in (("models", MODELS), ("corpora", CORPORA | LONG), ("settings", SETTINGS)):
        parser.add_argument(f"--{name}", nargs="*", choices=choices, default=list(choices))
    args, rows = parser.parse_args(), []
    if args.device != "cpu":
        args.settings = [setting for setting in args.settings if not SETTINGS[setting].get("hs")]
    for model, (length, names) in itertools.product(args.models, {"short": CORPORA, "long": LONG}.items()):
        settings, gaps = [own for own in args.settings if names is CORPORA or own == "defaults"], {}
        with ProcessPoolExecutor(1 if names is LONG else None) as pool:
            cells = itertools.product([name for name in args.corpora if name in names], settings)
            futures = {own: pool.submit(quiet_cell, model, *own, args.tokens, args.device) for own in cells}
            for (name, setting), future in futures.items():
                if scores := future.result():
                    harness.note(f"{model} | {name} | {setting} |", *np.round(scores, 3))
                    gaps[f"{name}; {setting}"] = scores[1] - scores[0]
        if gaps:
            worst, within = min(gaps, key=gaps.get), sum(gap >= -MARGIN for gap in gaps.values())
            mean = f"{np.mean(list(gaps.values())):+.3f}"
            rows.append([model, length, f"{within} of {len(gaps)}", mean, f"{gaps[worst]:+.3f} ({worst})"])
    harness.table(["Model", "Runs", f"Cells within {MARGIN}", "Mean gap", "Worst"], rows)


if __name__ == "__main__":
    main()
