"""`contrast` against people's judgements, on shuffled labels, on planted senses, across seeds, and in time."""

import gzip
import warnings
from collections import Counter

import harness
import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes
from scipy.stats import spearmanr

from gensim_classvec import ClassWord2Vec, TaggedSentence, Word2Vec
from gensim_classvec.annotate import tokenize

LANGUAGES = ("latin", "english", "german", "norwegian")


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def fitted(rows, seed=1):
    return ClassWord2Vec(rows, sg=1, seed=seed, workers=2)


def procrustes(rows, words, seed):
    first, second = (Word2Vec([r.words for r in rows if r.label == c], sg=1, seed=seed, workers=2).wv for c in (1, 2))
    shared = [word for word in first.index_to_key if word in second]
    rotation = orthogonal_procrustes(unit(first[shared]), unit(second[shared]))[0]
    return [1 - unit(first[w] @ rotation) @ unit(second[w]) if w in first and w in second else np.nan for w in words]


def judged(args):
    """Each score's values for the judged words, by language and seed. A word without one gets the median."""
    scores, truth = {"`contrast`": [], "Procrustes": [], "`most_shifted`": []}, []
    for language in LANGUAGES:
        folder = args.data / "meaning-change" / language
        gold = dict(map(str.split, (folder / "graded.txt").read_text("utf-8").splitlines()))
        rows = []
        for period in (1, 2):
            with gzip.open(folder / f"corpus{period}.txt.gz", "rt", encoding="utf-8") as file:
                rows += [TaggedSentence(line.split(), period) for line in file]
        runs = []
        for seed in range(1, args.seeds + 1):
            model = fitted(rows, seed)
            study, quick = model.contrast(rows, words=gold), dict(model.most_shifted(len(model.wv)))
            values = (
                [study[w].distance for w in gold],
                procrustes(rows, gold, seed),
                [quick.get(w, np.nan) for w in gold],
            )
            runs.append([np.where(np.isnan(own), np.nanmedian(own), own) for own in values])
        truth.append(np.array(list(gold.values()), float))
        for own, values in zip(scores.values(), zip(*runs, strict=True), strict=True):
            own.append(np.array(values))

    def by_language(own, picks):
        return [
            np.mean([spearmanr(run[at], y[at])[0] for run in runs])
            for runs, y, at in zip(own, truth, picks, strict=True)
        ]

    rng, table = np.random.default_rng(0), []
    resamples = [[rng.integers(len(y), size=len(y)) for y in truth] for _ in range(500)]
    for name, own in scores.items():
        each = by_language(own, [slice(None)] * len(truth))
        low, high = np.quantile([np.mean(by_language(own, picks)) for picks in resamples], [0.025, 0.975])
        table.append([name, *(f"{value:.2f}" for value in each), f"{np.mean(each):.3f} ({low:.2f}–{high:.2f})"])
    harness.table(["Spearman", *map(str.title, LANGUAGES), "Mean (95% interval)"], table)


def speeches(args, since=1946):
    table = pd.read_csv(args.data / "state-of-the-union.csv.gz").query(f"year >= {since}").reset_index()
    return table.assign(words=table.text.map(tokenize), era=table.year >= 1985)


def tagged(table, labels):
    return list(map(TaggedSentence, table.words, labels))


def shuffled(args):
    table, results = speeches(args), []
    for group in ("speech", "president"):
        parties, studies = table.groupby(group).party.first(), []
        for seed in range(20):
            labels = pd.Series(np.random.default_rng(seed).permutation(parties), parties.index)
            rows = tagged(table, table[group].map(labels))
            studies.append(fitted(rows, seed).contrast(rows, groups=table[group], seed=seed))
        small = np.mean([shift.p < 0.05 for study in studies for shift in study.values()])
        results.append([group, sum(not study.top() for study in studies), f"{small:.1%}", min(map(len, studies))])
    harness.table(["Shuffled by", "Runs of 20 without a discovery", "p < 0.05", "Fewest words tested"], results)


def era(args):
    """Four speeches in five get the label of their era."""
    table, found = speeches(args), []
    for seed in range(5):
        eras = table.groupby("speech").era.first()
        rows = tagged(table, table.speech.map(eras ^ (np.random.default_rng(seed).random(len(eras)) < 0.2)))
        model = fitted(rows, seed)
        found.append([len(model.contrast(rows, groups=table.speech, within=w).top(None)) for w in (None, table.era)])
    harness.table(
        ["A label that follows the era", "Discoveries"],
        zip(("alone", "`within`"), zip(*found, strict=True), strict=True),
    )


def planted(args):
    table, shares = speeches(args), []
    counts = Counter(word for words in table.words for word in words)
    for seed in range(5):
        rng, names = np.random.default_rng(seed), table.speech.unique()
        chosen = rng.choice(
            [w for w, n in counts.items() if 100 <= n <= 400 and w.isalpha()], 60, replace=False
        ).tolist()
        becomes = dict(zip(chosen[30:], chosen[:30], strict=True))
        labels = table.speech.map(dict(zip(names, rng.permutation(len(names)) % 2, strict=True)))
        words = [[becomes.get(w, w) for w in own] if c else own for own, c in zip(table.words, labels, strict=True)]
        rows = list(map(TaggedSentence, words, labels))
        model = fitted(rows, seed)
        found = [
            {s.word for s in model.contrast(rows, groups=table.speech, within=w).top(None)} for w in (None, table.era)
        ]
        shares.append([len(own & set(chosen[:30])) / 0.3 for own in found])
    harness.table(["Planted words found, %", "With `within`"], [map(harness.mean_sd, zip(*shares, strict=True))])


def stable(args):
    table = speeches(args, 0)
    rows = tagged(table, table.year >= 1920)
    tops = [
        [s.word for s in fitted(rows, seed).contrast(rows, groups=table.speech, seed=seed).top()] for seed in (1, 2, 3)
    ]
    shared = [len(set(tops[a]) & set(tops[b])) for a, b in ((0, 1), (0, 2), (1, 2))]
    print(f"Of the top 20, pairs of seeds share {shared}: {', '.join(tops[0])}\n")


def _timed(args, times, grouped=None):
    """Training, or with `grouped` given, the contrast."""
    warnings.simplefilter("ignore")
    table = speeches(args)
    rows = tagged(table, table.party) * times
    with harness.measured() as run:
        model = fitted(rows)
    if grouped is not None:
        groups = [f"{name} {copy}" for copy in range(times) for name in table.speech] if grouped else None
        before = harness.private_megabytes()
        with harness.measured() as run:
            run["words"] = len(model.contrast(iter(rows), groups=groups))
        run["megabytes"] -= before
    return run


def cost(args):
    rows = []
    for times in (1, 10):
        training = harness.in_release(args.release, _timed, args, times)["seconds"]
        for grouped in (True, False):
            run = harness.apart(_timed, args, times, grouped)
            values = run["seconds"], run["seconds"] / training, run["megabytes"]
            rows.append([f"{times}×", "speech" if grouped else "none", run["words"], *(f"{v:.1f}" for v in values)])
    harness.table(["Text", "Groups", "Words", "Seconds", "Over the first release's time to train", "More MB"], rows)


def main():
    parts = {part.__name__: part for part in (judged, shuffled, era, planted, stable, cost)}
    args = harness.arguments(__doc__, parts=list(parts), release="build/release")
    warnings.simplefilter("ignore")
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
