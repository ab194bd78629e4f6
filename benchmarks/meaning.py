"""`contrast` against people's judgements of change and of senses, with and without an encoder.

The settings are the same for every set. They were chosen on the sets in CHOSE, and on every other word of senses.
"""

import gzip
import warnings
from functools import cache

import harness
import numpy as np
import pandas as pd
from contrast import dealt, speeches
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score

from gensim_classvec._text.encoder import SentenceEncoder
from gensim_classvec.contrast import contrast

# Sets that share their words are on one side: dwug-en and english, dwug-de and german, nordiachange1 and norwegian.
CHOSE = {"axolotl-fi", "durel", "dwug-de", "dwug-en", "nordiachange1", "tempowic"}
CHOSE |= {"english", "german", "norwegian", "norwegian2"}
AXES = [(["war", "enemy"], ["peace", "friends"]), (["tax", "budget"], ["family", "children"])]


class Remembering(dict):
    """An encoder that does no work twice, so that shuffled labels cost little."""

    def __init__(self, name):
        self.encoder = SentenceEncoder(name)

    def encode(self, texts):
        if new := [text for text in texts if text not in self]:
            self.update(zip(new, self.encoder(new), strict=True))
        return [self[text] for text in texts]


@cache
def encoder(name):
    return Remembering(name) if name else None


def uses(args, name, most, by):
    table = pd.read_csv(args.data / "judged-uses" / name / "uses.csv.gz", dtype=str, keep_default_na=False)
    return table.sample(frac=1, random_state=0).groupby(by).head(most).reset_index() if args.encoder else table


def gold(folder):
    return {
        word: float(score) for word, score in map(str.split, (folder / "graded.txt").read_text("utf-8").splitlines())
    }


def distances(args, texts, labels, words):
    """A word without one gets the median."""
    study = contrast(texts, labels, words=words, encoder=encoder(args.encoder))
    found = np.array([study[word].distance for word in words])
    return np.where(np.isnan(found), np.nanmedian(found), found)


def halves(rows, header):
    means = [
        [name, *np.mean([row[1:] for row in rows if (row[0] in CHOSE) in wanted], axis=0)]
        for name, wanted in (
            ("Sets used to choose the settings", [True]),
            ("The other sets", [False]),
            ("All", [True, False]),
        )
    ]
    harness.table(header, [[row[0], *(f"{value:.3f}" for value in row[1:])] for row in rows + means])


def judged(args):
    rows = []
    for folder in sorted(path.parent for path in args.data.glob("judged-uses/*/graded.txt")):
        table, scores = uses(args, folder.name, 50, ["word", "period"]), gold(folder)
        shuffled = np.random.default_rng(0).permutation(table.period)
        real, null = (distances(args, table.text, labels, list(scores)) for labels in (table.period, shuffled))
        rows.append([folder.name, spearmanr(real, list(scores.values()))[0], np.median(null) / np.quantile(real, 0.9)])
        harness.note(*rows[-1])
    halves(rows, ["Judged uses", "Spearman", "Shuffled median over the real 90th percentile"])


def corpora(args):
    rows = []
    for folder in sorted((args.data / "meaning-change").iterdir()):
        parts = [gzip.decompress((folder / f"corpus{at}.txt.gz").read_bytes()).decode().splitlines() for at in (1, 2)]
        texts, scores = (line.split() for part in parts for line in part), gold(folder)
        found = distances(args, texts, np.repeat([1, 2], list(map(len, parts))), list(scores))
        rows.append([folder.name, spearmanr(found, list(scores.values()))[0]])
        harness.note(*rows[-1])
    halves(rows, ["Corpus", "Spearman"])


def agreement(table, found_senses):
    found = pd.Series({row: at for at, sense in enumerate(found_senses) for row in sense.rows})
    judged = table[(table.sense != "") & table.index.isin(found.index)]
    return adjusted_rand_score(judged.sense, found[judged.index])


def senses(args):
    rows = []
    for name in ("senses-coarsewsd20", "senses-dwug-de"):
        table, scores = uses(args, name, 150, "word"), []
        words = sorted(set(table.word))
        for seed in range(args.seeds):  # one seed's score on DWUG is anywhere from 0.11 to 0.16
            study = contrast(table.text, table.index % 2, words=words, encoder=encoder(args.encoder), seed=seed)
            scores.append([agreement(table[table.word == word], study.senses(word)) for word in words])
        by_word = np.mean(scores, axis=0)
        rows.append([name, *(f"{np.mean(own):.3f}" for own in (by_word[::2], by_word[1::2], by_word))])
    harness.table(["Adjusted Rand index", "Words that chose", "The other words", "All"], rows)


def direction(args):
    table, small, near = speeches(args.data), [], []
    for seed in range(args.seeds):
        study = contrast(table.text, dealt(table.speech, np.random.default_rng(seed)), groups=table.speech, seed=seed)
        for word in list(study)[::4]:
            small += [study.axis(word, *axis).p < 0.05 for axis in AXES]
            near.append(any(study.neighbours(word).values()))
    harness.table(
        ["Shuffled labels: axes with p < 0.05", "Words with any neighbour"],
        [[f"{np.mean(own):.1%}" for own in (small, near)]],
    )


def main():
    parts = {part.__name__: part for part in (judged, corpora, senses, direction)}
    args = harness.arguments(__doc__, seeds=5, parts=list(parts), encoder="")
    warnings.simplefilter("ignore")
    for name in args.parts:
        if not args.encoder or name in ("judged", "senses"):
            parts[name](args)


if __name__ == "__main__":
    main()
