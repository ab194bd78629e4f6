"""The test of `contrast` on real text: where nothing differs, where words are planted, and what it costs."""

import itertools
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import data
import harness
import numpy as np
import pandas as pd
import psutil
from scipy.stats import false_discovery_control
from shuffles import shuffled_p

from gensim_classvec import FastText
from gensim_classvec.annotate import tokenize
from gensim_classvec.contrast import contrast, contrast_file


@cache
def speeches(folder, since=1946):
    table = pd.read_csv(folder / "state-of-the-union.csv.gz").query(f"year >= {since}").reset_index(drop=True)
    return table.assign(era=table.year >= 1985, time=(table.year - table.year.mean()) / table.year.std())


ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def dealt(column, rng, classes=2, rare=0.0):
    """A random label for each value of the column: in even classes, or with a rare one."""
    ids, values = pd.factorize(column)
    order = rng.permutation(len(values))
    return (order < round(rare * len(values)) if rare else order % classes)[ids]


def drawn(column, draw):
    ids, values = pd.factorize(column)
    return draw(size=len(values))[ids]


def retweeted(table, rng):
    rows = np.repeat(table.index, np.where(rng.random(len(table)) < 0.2, 5, 1))
    return {"texts": table.text[rows], "labels": dealt(table.index, rng)[rows], "groups": None}


NULLS = {
    "Labels dealt to speeches": lambda t, rng: {"labels": dealt(t.speech, rng)},
    "Labels dealt to presidents": lambda t, rng: {"labels": dealt(t.president, rng), "groups": t.president},
    "A class of 3% of the speeches": lambda t, rng: {"labels": dealt(t.speech, rng, rare=0.03)},
    "Nine classes": lambda t, rng: {"labels": dealt(t.speech, rng, 9)},
    "Authors in both classes": lambda t, rng: {"labels": dealt(t.index, rng)},
    "A label that follows two strata": lambda t, rng: {
        "labels": drawn(t.speech, rng.random) < 0.15 + 0.35 * t.era + 0.35 * (t.party == "Democratic"),
        "within": t[["era", "party"]],
    },
    "A random number": lambda t, rng: {"along": drawn(t.speech, rng.normal)},
    "A number that follows a control": lambda t, rng: {
        "along": t.time + drawn(t.speech, rng.normal),
        "controls": t[["time"]],
    },
    "A fifth of the rows five times": retweeted,
}


def nearly_fixed(table, rng):
    labels = dealt(table.speech, rng)
    return {"labels": labels, "controls": {"near": labels + 0.05 * drawn(table.speech, rng.normal)}}


def chopped(table, rng):
    """One class's paragraphs are cut into rows of twelve tokens."""
    rows = []
    for words, label, speech in zip(map(tokenize, table.text), dealt(table.speech, rng), table.speech, strict=True):
        size = 12 if label else max(len(words), 1)
        rows += [(words[at : at + size], label, speech) for at in range(0, len(words), size)]
    return dict(zip(("texts", "labels", "groups"), zip(*rows, strict=True), strict=True))


def turnover(table, rng):
    """Each speech's paragraphs are dealt to the twenty years around it, so only the authors change with time."""
    return {"along": table.year + rng.integers(-10, 10, len(table))}


def uneven_speakers(table, rng):
    """Each speech is in both classes, and nine tenths of it in one."""
    return {"labels": dealt(table.speech, rng) ^ (rng.random(len(table)) < 0.1)}


HARDER_NULLS = {
    "Authors mostly in one class": uneven_speakers,
    "A trend only in who speaks": turnover,
    "Forty classes": lambda t, rng: {"labels": dealt(t.index, rng, 40), "groups": None},
    "A control that nearly fixes the label": nearly_fixed,
    "Rows of another length": chopped,
    "A real gap, by random eras": lambda t, rng: {"labels": t.era, "by": dealt(t.speech, rng)},
}


def nulls(args):
    table, rows = speeches(args.data), []
    for name, design in (NULLS | HARDER_NULLS).items():
        shifts, quiet, fewest, typical = [], 0, [], []
        for seed in range(args.first, args.first + args.seeds):
            given = {"texts": table.text, "groups": table.speech} | design(table, np.random.default_rng(seed))
            study = contrast(**given, seed=seed)
            shifts, quiet, fewest = [*shifts, *study.values()], quiet + (not study.top()), [*fewest, len(study)]
            typical.append(study.typical)
        p, low, high = np.array([(s.p, s.low, s.high) for s in shifts if s.between]).T
        shares = (f"{share.mean():.1%}" for share in (p < 0.05, low == 0))
        rows.append([name, min(fewest), f"{quiet} of {args.seeds}", *shares, f"{np.median(high - low):.2f}"])
        rows[-1].append(f"{np.mean(typical):.2f}")
        harness.note(*rows[-1])
    header = ["Null", "Fewest words", "No discovery", "p < 0.05", "Interval reaches 0", "Median width", "Typical"]
    harness.table(header, rows)


def coverage(args):
    """In one class, a share of each of 60 words' uses is replaced by another word's. The truth is from 2,400 uses.

    Each smaller sample is of other uses than those, and is given a name of its own in the same text.
    """
    rng, rows = (
        np.random.default_rng(args.first),
        [row for article in data.wikipedia(args.data) for row in article],
    )
    labels, places = rng.integers(2, size=len(rows)), defaultdict(list)
    for row, words in enumerate(rows):
        for word, at in {word: at for at, word in enumerate(words)}.items():
            places[word, labels[row]].append((row, at))
    words = sorted(word for word, label in places if label and 3500 <= len(places[word, 1]) <= 50_000)
    words = rng.choice(words, 120, replace=False).tolist()
    vectors = FastText(rows, sg=1, workers=1, epochs=2, seed=args.first).wv
    sizes, shares, names = [2400] + [20] * 6 + [40] * 5 + [200] * 3, {}, []
    for word, other, share in zip(words[:60], words[60:], itertools.cycle([0.25, 0.5, 1])):
        left = {key: rng.permutation(places[key]).tolist() for key in ((word, 0), (word, 1), (other, 1))}
        for sample, size in enumerate(sizes):
            names.append(name := f"{word}#{sample}")
            for key in [(word, 0)] * size + [(other if rng.random() < share else word, 1) for _ in range(size)]:
                row, at = left[key].pop()
                rows[row][at] = name
            vectors.key_to_index[name], shares[word] = vectors.key_to_index[word], share
    study, table = contrast(rows, labels, words=names, vectors=vectors, min_count=10**6), []
    for size in (20, 40, 200):
        pairs = [(word, study[f"{word}#{at}"]) for word in shares for at in np.flatnonzero(np.equal(sizes, size))]
        covered = np.array([s.low <= study[f"{word}#0"].distance <= s.high for word, s in pairs])
        by_share = [covered[[shares[word] == share for word, _ in pairs]] for share in (0.25, 0.5, 1)]
        width = np.median([s.high - s.low for _, s in pairs])
        table.append([size, len(pairs), *(f"{own.mean():.1%}" for own in (covered, *by_share)), f"{width:.2f}"])
    harness.table(["Uses a side", "Intervals", "Covered", "A quarter replaced", "Half", "All", "Median width"], table)


def planted(args):
    """In one class, each of 30 words is given all the uses of another word as well as its own."""
    table = speeches(args.data)
    rows = list(map(tokenize, table.text))
    words = sorted(w for w, n in Counter(w for row in rows for w in row).items() if 100 <= n <= 400 and w.isalpha())
    designs = {
        "By speech": (table.speech, 0),
        "Authors in both": (table.index, 0),
        "A class of 5%": (table.speech, 0.05),
    }
    found = {name: [] for name in (*designs, "The same, by plain shuffles")}
    for seed in range(args.first, args.first + 5):
        for name, (column, rare) in designs.items():
            rng = np.random.default_rng(seed)
            chosen, labels = rng.choice(words, 60, replace=False).tolist(), dealt(column, rng, rare=rare)
            becomes = dict(zip(chosen[30:], chosen[:30], strict=True))
            texts = [
                [becomes.get(w, w) for w in row] if label else row for row, label in zip(rows, labels, strict=True)
            ]
            study = contrast(texts, labels, groups=table.speech, seed=seed, min_count=5 if rare else None)
            found[name].append(len({s.word for s in study.top(None)} & set(chosen[:30])) / 0.3)
        q = false_discovery_control([shuffled_p(study, word) for word in study])
        passed = {word for word, own in zip(study, q, strict=True) if own <= 0.05}
        found["The same, by plain shuffles"].append(len(passed & set(chosen[:30])) / 0.3)
    harness.table(["Planted words", "% found"], [(name, harness.mean_sd(own)) for name, own in found.items()])


def eras(args):
    table = speeches(args.data, 0)

    def study_of(part, **options):
        return contrast(part.text, part.year >= 1920, groups=part.speech, **options)

    study, half = study_of(table), dealt(table.speech, np.random.default_rng(0)) == 1
    top = [s.word for s in study.top()]
    print(study, f"typical {study.typical:.2f};", *(f"{w} {study[w].distance:.3f}" for w in ("the", "and", "of")))
    print("The top 20:", *top)
    standing = [any(study.neighbours(s.word).values()) for s in study.values() if s.stands_out]
    print(f"{np.mean(standing):.1%} of the words that stand out have neighbours")
    print(
        f"{np.mean([s.distance < 0.005 for s in study.top(None)]):.1%} of the words that pass have a distance of 0.00"
    )
    for name, other in {
        "shuffled rows": study_of(table.sample(frac=1, random_state=0)),
        "seed 1": study_of(table, seed=1),
    }.items():
        print(f"With {name}, {len(set(top) & {s.word for s in other.top()})} of them stay")
    first, second = study_of(table[half]), study_of(table[~half])
    pairs = [(s, second[s.word]) for s in first.values() if s.word in set(second)]
    overlap = np.mean([a.low <= b.high and b.low <= a.high for a, b in pairs])
    width = np.median([s.high - s.low for s in study.values()])
    print(f"Two halves' intervals overlap for {overlap:.1%} of {len(pairs)} words. The median width is {width:.2f}\n")


def congress(args):
    for design in ({"label": "party"}, {"along": "ideology"}):
        study = contrast_file(args.data / "congress.csv.gz", within="gender", words=["immigration"], **design)
        print(design, study["immigration"])


def command(path, *options):
    """The seconds and the peak resident megabytes of `classvec contrast`."""
    line = [sys.executable, "-m", "gensim_classvec", "contrast", path, *options]
    began, peak = time.perf_counter(), 0
    with psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{line} failed")
    return time.perf_counter() - began, peak / 1e6


def eras_options(args):
    return args.data.resolve() / "state-of-the-union.csv.gz", "--label", "year", "--bins", "1920,", "--group", "speech"


def encoded(args):
    seconds, peak = command(*eras_options(args), "--encoder", args.encoder)
    print(f"With the encoder, the command takes {seconds:.0f} seconds and {peak:.0f} MB on the State of the Union\n")


def cost(args):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, more in {"printing": [], "with its report": ["-o", f"{folder}/report.html"]}.items():
            options = *eras_options(args), *more
            seconds, peak = command(*options)
            rows.append([f"State of the Union, {name}", f"{seconds:.0f}", f"{peak:.0f}"])
        # Real text, since copies of one corpus would count once: Wikipedia, and then 20 Newsgroups.
        posts = [[data.words(post)] for own in data.newsgroups(args.data)[::2] for post in own]
        lines = [
            (" ".join(row), at % 2, at) for at, own in enumerate([*data.wikipedia(args.data), *posts]) for row in own
        ]
        whole = pd.DataFrame(lines, columns=["text", "label", "by"])
        for millions in (2, 20):
            whole[(whole.text.str.count(" ") + 1).cumsum() <= millions * 1e6].to_csv(Path(folder, "a.csv"))
            seconds, peak = command(Path(folder, "a.csv"), "--group", "by")
            rows.append([f"{millions} million words", f"{seconds:.0f}", f"{peak:.0f}"])
    harness.table(["The command", "Seconds", "Peak MB"], rows)


def main():
    parts = {part.__name__: part for part in (nulls, coverage, planted, eras, congress, cost, encoded)}
    args = harness.arguments(__doc__, seeds=4, first=100, parts=list(parts), encoder=ENCODER)
    warnings.simplefilter("ignore")
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
