"""The classifier with a few labels or none, and much unlabelled text. Times are CPU seconds on one thread."""

import itertools
import time

import data
import harness
import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.pipeline import make_pipeline

from gensim_classvec import ClassVecClassifier
from gensim_classvec._classify.scores import wilson
from gensim_classvec._text.encoder import SentenceEncoder

MINILM = "Xenova/all-MiniLM-L6-v2"
ENCODERS = {"none": None, "MiniLM": MINILM}
GROUP_WORDS = """atheism graphics windows pc mac x11 sale car motorcycle baseball hockey encryption electronics medical
space christian guns israel politics religion"""
# A word for each class, in the order of the sorted labels. They were written down before any score was seen.
POLARITY = {
    "AG": ["business", "technology", "sports", "government"],
    "20NG": GROUP_WORDS.split(),
    "Sandy": [[], "hurricane"],
    "Alberta": [[], "flood"],
}


def classifier(seed, **options):
    return ClassVecClassifier(random_state=seed, **options)


def at(values, rows):
    return [values[row] for row in rows]


def drawn(labels, each, rng):
    """So many random rows of each class, and the other rows in a random order."""
    first = np.array([label[0] if isinstance(label, list) else label for label in labels])
    known = np.concatenate([rng.permutation(np.flatnonzero(first == label))[:each] for label in np.unique(first)])
    return known, rng.permutation(np.setdiff1d(np.arange(len(labels)), known))


def scored(model, texts, labels):
    """Accuracy, or micro-F1 with several labels a text; and macro-F1."""
    scores = model.evaluate(texts, labels)
    return 100 * scores["micro_f1"], 100 * scores["macro_f1"]


def timed_fit(model, *arguments, **options):
    began = time.process_time()
    model.fit(*arguments, **options)
    return time.process_time() - began


def few(args, name, seed, encoder):
    texts, labels, *test = data.labelled(args.data, name, args.validation)
    known, others = drawn(labels, 10, np.random.default_rng(seed))
    fitted = classifier(seed, encoder=encoder)
    seconds = timed_fit(fitted, at(texts, known), at(labels, known), unlabelled=at(texts, others))
    return *scored(fitted, *test), seconds


def show_by_encoder(args, measure, columns):
    rows = []
    for name, encoder in itertools.product(args.sets, args.encoders):
        runs = [harness.apart(measure, args, name, seed, ENCODERS[encoder]) for seed in range(args.seeds)]
        harness.note(name, encoder, np.round(runs, 1).tolist())
        rows.append([name, encoder, *map(harness.mean_sd, zip(*runs, strict=True))])
    harness.table(["Set", "Encoder", *columns], rows)


def show_few(args):
    show_by_encoder(args, few, ["Accuracy", "Macro-F1", "Seconds"])


def matched(labels, found):
    """Accuracy after the best one-to-one matching of found classes to labels."""
    counts = contingency_matrix(labels, found)
    return 100 * counts[linear_sum_assignment(counts, maximize=True)].sum() / len(labels)


def found_classes(args, name, seed, encoder):
    """Ours, and the peer's: NMF on TF-IDF without an encoder, and k-means on the encoder's vectors with one."""
    texts, labels, test_texts, test_labels = data.labelled(args.data, name, args.validation)
    count = len(set(labels))
    ours = classifier(seed, n_classes=count, encoder=encoder).fit(texts).predict(test_texts)
    if encoder is None:
        tfidf = TfidfVectorizer(stop_words="english", min_df=2, sublinear_tf=True)
        peer = make_pipeline(tfidf, NMF(count, random_state=seed)).fit(texts).transform(test_texts).argmax(axis=1)
    else:
        encode = SentenceEncoder(encoder)
        sample = at(texts, np.random.default_rng(seed).permutation(len(texts))[:10_000])  # as many as ours encodes
        peer = KMeans(count, n_init=10, random_state=seed).fit(encode(sample)).predict(encode(test_texts))
    return matched(test_labels, ours), matched(test_labels, peer)


def show_found(args):
    show_by_encoder(args, found_classes, ["n_classes", "NMF, or the encoder with k-means"])


def uneven(labels, rows):
    """Of these rows, all of the first class, a third of the second, a ninth of the third, and so on."""
    labels = np.array(labels)
    own = [rows[labels[rows] == label] for label in np.unique(labels)]
    return np.concatenate([part[: len(part) // 3**place] for place, part in enumerate(own)])


def with_and_without(args, case, seed):
    """The scores of one draw of labels with the case's unlabelled text, and with none."""
    name, _, kind = case.partition("/")
    texts, labels, test_texts, test_labels = data.labelled(args.data, name, args.validation)
    known, others = drawn(labels, 10, np.random.default_rng(seed))
    unlabelled, options = at(texts, others), {"recipe": args.recipe}
    if kind == "200":
        unlabelled = unlabelled[:200]
    elif kind == "50000":
        tweets = [text for text, _ in data.more_labels(args.data, "emoticon-tweets", "train")]
        tweets += data.labelled(args.data, "Sandy")[0] + data.labelled(args.data, "Alberta")[0]
        unlabelled = (unlabelled + tweets)[:50_000]
    elif kind == "uneven":
        unlabelled, kept = at(texts, uneven(labels, others)), uneven(test_labels, np.arange(len(test_labels)))
        test_texts, test_labels = at(test_texts, kept), at(test_labels, kept)
    elif kind == "encoder":
        options["encoder"] = MINILM
    elif kind:
        unlabelled = data.labelled(args.data, kind)[0]
    models = [
        classifier(seed, **options).fit(at(texts, known), at(labels, known), unlabelled=extra)
        for extra in (unlabelled, [])
    ]
    return [scored(model, test_texts, test_labels)[0] for model in models]


def show_harm(args):
    rows = []
    for case in args.cases:
        runs = np.array([harness.apart(with_and_without, args, case, seed) for seed in range(args.seeds)])
        harness.note(case, runs.round(1).tolist())
        rows.append([case, *map(harness.mean_sd, runs.T), f"{np.mean(runs[:, 0] - runs[:, 1]):+.1f}"])
    harness.table(["Case", "With the unlabelled text", "Without", "Gain"], rows)


def from_words(args, name, seed):
    """Ours, and a rule: the first class whose word the text holds, or else the one with no word, or the first."""
    texts, labels, test_texts, test_labels = data.labelled(args.data, name, args.validation)
    polarity = dict(zip(sorted(set(labels)), POLARITY[name], strict=True))
    rest = next((label for label, word in polarity.items() if not word), labels[0])
    holds = [[label for label, word in polarity.items() if word and word in text.lower()] for text in test_texts]
    by_rule = f1_score(test_labels, [found[0] if found else rest for found in holds], average="micro")
    return scored(classifier(seed, polarity=polarity).fit(texts), test_texts, test_labels)[0], 100 * by_rule


def show_polarity(args):
    rows = []
    for name in (name for name in args.sets if name in POLARITY):
        runs = [harness.apart(from_words, args, name, seed) for seed in range(args.seeds)]
        harness.note(name, np.round(runs, 1).tolist())
        rows.append([name, *map(harness.mean_sd, zip(*runs, strict=True))])
    harness.table(["Set", "One word a class", "The text holds the word"], rows)


def shares(args, name, seed, draws=200, checked=200):
    """In percent, how often the intervals cover, in all and for the rarest class; and how much narrower they are."""
    texts, labels, *_ = data.labelled(args.data, name, args.validation)
    rng = np.random.default_rng(seed)
    known, others = drawn(labels, 10, rng)
    rows = rng.permutation(uneven(labels, others))[:3000]
    corpus, truth = at(texts, rows), np.array(at(labels, rows))
    model = classifier(seed).fit(at(texts, known), at(labels, known), unlabelled=corpus)
    true_shares = (truth[:, None] == model.classes_).mean(axis=0)
    covered, narrower = [], []
    for _ in range(draws):
        sample = rng.permutation(len(rows)) < checked
        table = model.shares(corpus, np.where(sample, truth.astype(object), None))
        covered.append((table["low"] <= true_shares) & (true_shares <= table["high"]))
        # Wilson's interval, with the same allowance for a finite corpus.
        low, high = np.transpose([wilson((truth[sample] == label).sum(), checked) for label in model.classes_])
        alone = (high - low).sum() * np.sqrt(1 - checked / len(rows))
        narrower.append(alone / (table["high"] - table["low"]).sum())
    return 100 * np.mean(covered), 100 * np.mean(covered, axis=0)[true_shares.argmin()], np.mean(narrower)


def show_shares(args):
    rows = []
    for name in args.sets:
        overall, rarest, narrower = np.mean([harness.apart(shares, args, name, seed) for seed in range(args.seeds)], 0)
        rows.append([name, f"{overall:.1f}", f"{rarest:.1f}", f"{narrower:.2f}"])
    harness.table(["Set", "Coverage", "Of the rarest class", "Times narrower"], rows)


def rounds(args, name, seed):
    """From two labels a class: the score after four rounds of chosen rows, after as many random ones, and times."""
    texts, labels, *test = data.labelled(args.data, name, args.validation)
    known, others = drawn(labels, 2, np.random.default_rng(seed))
    model, batch, seconds = classifier(seed, recipe=args.recipe, warm_start=True), len(known), []

    def fit(rows):
        seconds.append(timed_fit(model, at(texts, rows), at(labels, rows), unlabelled=texts))

    chosen = known.tolist()
    fit(chosen)
    for _ in range(4):
        began = time.process_time()
        chosen += model.worth_labelling(texts, batch)
        asking = time.process_time() - began
        fit(chosen)
        seconds[-1] += asking
    by_choice = scored(model, *test)[0]
    fit([*known, *others[: 4 * batch]])
    return by_choice, scored(model, *test)[0], seconds[0], np.mean(seconds[1:5])


def show_rounds(args):
    rows = []
    for name in args.sets:
        runs = [harness.apart(rounds, args, name, seed) for seed in range(args.seeds)]
        harness.note(name, np.round(runs, 1).tolist())
        rows.append([name, *map(harness.mean_sd, zip(*runs, strict=True))])
    harness.table(["Set", "Chosen rows", "Random rows", "Seconds, first fit", "Seconds a round"], rows)


def million(args):
    """Each text joins halves of two real tweets, with a name that no other text has."""
    texts, labels, *test = data.labelled(args.data, "Sandy")
    rng = np.random.default_rng(0)
    known, others = drawn(labels, 10, rng)
    words = [text.split() for text in at(texts, others)]
    made = [
        " ".join([f"@user{number}", *words[first][:8], *words[second][-8:]])
        for number, (first, second) in enumerate(rng.integers(len(words), size=(1_000_000, 2)))
    ]
    with harness.measured() as cost:
        model = classifier(0, recipe=args.recipe).fit(at(texts, known), at(labels, known), unlabelled=made)
    return [f"{scored(model, *test)[0]:.1f}", f"{cost['megabytes']:.0f}", f"{cost['seconds']:.0f}"]


def show_million(args):
    harness.table(["Accuracy", "Peak MB", "Seconds"], [harness.apart(million, args)])


PARTS = {
    "few": show_few,
    "harm": show_harm,
    "polarity": show_polarity,
    "found": show_found,
    "shares": show_shares,
    "rounds": show_rounds,
    "million": show_million,
}


def main():
    cases = ["AG/200", "Sandy/200", "Banking77/200", "SemEval/50000", "AG/uneven", "Sandy/AG", "AG/Sandy"]
    args = harness.arguments(
        __doc__,
        seeds=5,
        parts=list(PARTS),
        sets=["20NG", "AG", "Banking77", "Sandy", "SemEval"],
        encoders=list(ENCODERS),
        cases=[*cases, "GoEmotions", "AG/encoder"],
        recipe="blend",
        validation=False,
    )
    for part in args.parts:
        PARTS[part](args)


if __name__ == "__main__":
    main()
