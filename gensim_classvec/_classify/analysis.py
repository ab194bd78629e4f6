"""What a fitted classifier says of a whole corpus: its classes' typical texts, and their shares."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from .._support.notices import warn
from .._support.values import Label, RawText, as_list, is_no_label, is_several
from .._tables.matching import Matcher
from .._tables.order import natural
from . import seeds, shares
from .duplicates import text_hashes
from .ensemble import Ensemble
from .features.texts import Tokenized, words_in
from .pool import MOST_TEXTS, margins
from .targets import LabelColumn

TYPICAL_TEXTS = 3
NO_SAMPLE = (
    "shares need a random sample that people labelled, and {}. Draw about 200 rows with `worth_checking`, or with "
    "`classvec suggest --check 200`, and label them"
)


def described(model: Ensemble, texts: Iterable[RawText]) -> pd.DataFrame:
    """See `ClassVecClassifier.describe`. The words and texts come from a sample, and the counts from all."""
    classes, rng = model.labels.classes, np.random.default_rng(0)
    rows = model.reading.checked(texts)
    counts, sample, guesses, leads = np.zeros(len(classes), int), list[Tokenized](), list[int](), list[float]()
    for batch, logits in model.batches(rows):
        counts += model.labels.decide(model.blend.probabilities(logits)).sum(axis=0)
        chosen = np.flatnonzero(rng.random(len(batch)) < 5 * MOST_TEXTS / len(rows))
        sample += [batch[at] for at in chosen]
        guesses += logits[chosen].argmax(axis=1).tolist()
        leads += margins(logits[chosen]).tolist()
    if not sample:
        raise ValueError("there is no text to describe")
    typical: list[dict[int, str]] = [{} for _ in classes]
    hashes = text_hashes(words_in(sample))
    for at in np.argsort(leads)[::-1]:
        if len(own := typical[guesses[at]]) < TYPICAL_TEXTS:
            own.setdefault(hashes[at], sample[at].whole())
    words = seeds.class_words(sample, np.array(guesses), len(classes))
    return pd.DataFrame(
        {"label": classes, "count": counts, "words": words, "texts": [[*own.values()] for own in typical]}
    )


def _groups(by: Iterable[Hashable] | None, count: int) -> tuple[list[Hashable], np.ndarray]:
    """The values in their natural order, and each text's place among them, or -1."""
    if by is None:
        return [None], np.zeros(count, int)
    if not is_several(by) or len(by := as_list(by)) != count:
        raise ValueError(f"by must give each of the {count} texts a value")
    values = natural({value for value in by if not is_no_label(value)})[0]
    places = {value: at for at, value in enumerate(values)}
    groups = np.array([-1 if is_no_label(value) else places[value] for value in by])
    if (groups < 0).any():
        warn(f"{(groups < 0).sum()} of {count} texts have no value of by, so they are in no group")
    return values, groups


def class_shares(
    model: Ensemble, texts: Iterable[RawText], labels: LabelColumn | None, by: Iterable[Hashable] | None
) -> pd.DataFrame:
    """See `ClassVecClassifier.shares`."""
    if labels is None:
        raise ValueError(NO_SAMPLE.format("no labels were given"))
    rows, given = model.reading.checked(texts), model.labels.read(labels)
    given.check_one_for_each(rows)
    values, groups = _groups(by, len(rows))
    match, classes = Matcher(model.labels.classes), model.labels.classes
    classes = classes + sorted({label for label in given.distinct() if match(label) is None}, key=str)
    match = Matcher(classes)  # a class that the model lacks has a share too

    def ticked(own: list[Label]) -> np.ndarray:
        places = set(map(match, own))
        return np.array([place in places for place in range(len(classes))])

    known, chances = np.zeros((2, len(values) + 1, len(classes)))  # the last row is for texts in no group
    n_known, n_others = np.zeros((2, len(values) + 1), int)
    sample, done = [], 0
    for batch, logits in model.batches(rows):
        hashes = text_hashes(words_in(batch))
        probabilities = np.pad(model.blend.probabilities(logits), ((0, 0), (0, len(classes) - logits.shape[1])))
        own_groups, own_labels = groups[done : done + len(batch)], given.rows[done : done + len(batch)]
        is_known, remembered = np.zeros(len(batch), bool), model.history.labels(hashes)
        is_no_sample = model.history.is_no_sample(hashes)
        for at in np.flatnonzero(is_no_sample):  # such a text counts as it was labelled
            if (label := remembered[at] if own_labels[at] is None else own_labels[at]) is not None:
                is_known[at] = True
                known[own_groups[at]] += ticked(label)
        np.add.at(n_known, own_groups[is_known], 1)
        np.add.at(n_others, own_groups[~is_known], 1)
        np.add.at(chances, own_groups[~is_known], probabilities[~is_known])
        for at in np.flatnonzero(~is_no_sample):
            if (label := own_labels[at]) is not None:
                sample.append((own_groups[at], probabilities[at].copy(), ticked(label)))
        done += len(batch)
    if not sample:
        spent = "each labelled text trained the model or was chosen for being hard"
        raise ValueError(NO_SAMPLE.format(spent if given.distinct() else "no text has a label"))

    of_group, sampled, truth = map(np.array, zip(*sample, strict=True))
    weights = shares.weights_for(sampled, truth)
    usual_error, tables = (truth - weights * sampled).mean(axis=0), []
    for place, value in enumerate(values):
        own = of_group == place
        group = shares.Group(known[place], n_known[place], chances[place], n_others[place], sampled[own], truth[own])
        share, low, high = shares.estimate(group, weights, usual_error)
        table = pd.DataFrame({"label": classes, "share": share, "low": low, "high": high, "checked": own.sum()})
        tables.append(table if by is None else table.assign(by=[value] * len(table))[["by", *table.columns]])
    return pd.concat(tables, ignore_index=True)
