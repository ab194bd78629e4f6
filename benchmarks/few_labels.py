"""The classifier with a few labels or none, and much unlabelled text. Times are CPU seconds on one thread."""

import itertools
import time

import data
import harness
import numpy as np
from sklearn.metrics import f1_score

MINILM = "Xenova/all-MiniLM-L6-v2"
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
    from gensim_classvec import ClassVecClassifier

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


def few(args, name, seed, model):
    texts, labels, *test = data.labelled(args.data, name, args.validation)
    known, others = drawn(labels, 10, np.random.default_rng(seed))
    fitted = classifier(seed, recipe="fast" if model == "fast" else "blend")
    seconds = timed_fit(fitted, at(texts, known), at(labels, known), unlabelled=at(texts, others))
    return *scored(fitted, *test), seconds


def show_few(args):
    rows = []
    for name, model in itertools.product(args.sets, args.models):
        runs = []
        for seed in range(args.seeds):
            if model == "release":
                runs.append(harness.in_release(args.release, few, args, name, seed, model))
            else:
                runs.append(harness.apart(few, args, name, seed, model))
            harness.note(name, model, seed, np.round(runs[-1], 1))
        rows.append([name, model, *map(harness.mean_sd, zip(*runs, strict=True))])
    harness.table(["Set", "Model", "Accuracy", "Macro-F1", "Seconds"], rows)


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


def from_words(args, name, seed, model):
    texts, labels, test_texts, test_labels = data.labelled(args.data, name, args.validation)
    polarity = dict(zip(sorted(set(labels)), POLARITY[name], strict=True))
    if model == "rule":  # the first class whose word the text holds; otherwise the one with no word, or the first
        rest = next((label for label, word in polarity.items() if not word), labels[0])
        holds = [[label for label, word in polarity.items() if word and word in text.lower()] for text in test_texts]
        predicted = [found[0] if found else rest for found in holds]
        return 100 * f1_score(test_labels, predicted, average="micro")
    fitted = classifier(seed, polarity=polarity, recipe="fast" if model == "fast" else "blend").fit(texts)
    return scored(fitted, test_texts, test_labels)[0]


def show_polarity(args):
    rows = []
    for name in (name for name in args.sets if name in POLARITY):
        rows.append([name, f"{from_words(args, name, 0, 'rule'):.1f}"])
        for model in ("default", "fast"):
            runs = [harness.apart(from_words, args, name, seed, model) for seed in range(args.seeds)]
            harness.note(name, model, np.round(runs, 1))
            rows[-1].append(harness.mean_sd(runs))
    harness.table(["Set", "The text holds the word", "Default", "Fast"], rows)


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


PARTS = {"few": show_few, "harm": show_harm, "polarity": show_polarity, "rounds": show_rounds, "million": show_million}


def main():
    cases = ["AG/200", "Sandy/200", "Banking77/200", "SemEval/50000", "AG/uneven", "Sandy/AG", "AG/Sandy"]
    args = harness.arguments(
        __doc__,
        seeds=5,
        parts=list(PARTS),
        sets=["20NG", "AG", "Banking77", "Sandy", "SemEval"],
        models=["default", "fast", "release"],
        cases=[*cases, "GoEmotions", "AG/encoder"],
        recipe="blend",
        validation=False,
        release="build/release",
    )
    for part in args.parts:
        PARTS[part](args)


if __name__ == "__main__":
    main()
