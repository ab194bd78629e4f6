"""The arguments of `fit`, read and checked before anything trains."""

import difflib
from collections.abc import Hashable, Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._support.notices import warn
from .._support.values import Label, RawText, as_list, is_no_label, is_several
from .._tables.matching import Matcher
from . import polarity, pool
from .duplicates import duplicate_groups, text_hashes
from .features.texts import Reading, Tokenized, words_in
from .history import CHECK, TEACH, History
from .settings import Settings
from .targets import GivenLabels, LabelColumn, Labels, checked_weights, plain_label, read_labels
from .training_set import LabelledTexts


class FitArguments(NamedTuple):
    """What the user passed to `fit`."""

    X: Iterable[RawText]
    y: LabelColumn | None
    sample_weight: ArrayLike | None
    unlabelled: Iterable[RawText]
    groups: Iterable[Hashable] | None
    validation: tuple[Iterable[RawText], LabelColumn] | None
    purposes: Iterable[str | None] | None


class FitData(NamedTuple):
    """Those, read and checked."""

    labels: Labels
    rows: LabelledTexts
    unlabelled: list[Tokenized]
    phrases: dict[Label, list[polarity.Phrase]]
    matches: list[list[int]]  # for each class with words, the unlabelled texts that hold one
    history: History


def _validation(reading: Reading, validation: object, labels: Labels) -> tuple[list[Tokenized], list[list[Label]]]:
    if not isinstance(validation, tuple | list) or len(validation) != 2:
        raise TypeError("validation must be a pair: (texts, labels)")
    texts = reading.read(validation[0])
    given = labels.read(validation[1])
    given.check_one_for_each(texts)
    match = Matcher(labels.classes)
    if new := [label for row in given.rows for label in row or () if match(label) is None]:
        raise ValueError(f"the validation rows have the label {new[0]!r}, which no training row has")
    if not labels.several and any(row is not None and len(row) != 1 for row in given.rows):
        raise ValueError("each validation row needs one label, as the training rows have")
    known = [row is not None for row in given.rows]
    rows = [[labels.classes[match(label) or 0] for label in row] for row in given.rows if row is not None]
    return list(compress(texts, known)), rows


def _phrases(settings: Settings, reading: Reading, given: GivenLabels) -> dict[Label, list[polarity.Phrase]]:
    """The words of each class in `polarity`, under the name that the labels have for it."""
    if settings.polarity is None:
        return {}
    phrases = polarity.checked(settings.polarity, reading, bool(given.distinct()))
    if given.form != "single":
        raise ValueError("polarity guesses one class for each text, so it cannot go with several labels a text")
    classes = given.distinct()
    match = Matcher(classes)
    folded = {str(label).casefold(): label for label in classes}
    spelt = {str(label).casefold() for label in classes if label in phrases}
    named = {}
    for label, its_phrases in phrases.items():
        place = match(plain_label(label))
        near = difflib.get_close_matches(str(label).strip().casefold(), folded.keys() - spelt, 1, 0.8)
        if place is None and near:
            raise ValueError(f"polarity names {label!r}, but the labels spell it {folded[near[0]]!r}")
        named[plain_label(label) if place is None else classes[place]] = its_phrases
    if len(classes) > 1 and sum(map(bool, named.values())) > 1 and named.keys().isdisjoint(classes):
        raise ValueError(
            f"polarity names {list(named)}, and none of those is among the labels, {classes[:10]}: name the classes "
            "as the labels do"
        )
    if len(wordless := [label for label, its_phrases in named.items() if not its_phrases]) > 1:
        raise ValueError(f"only one class can take what fits no other, but {wordless} have no words")
    return named


def _labelled_rows(
    reading: Reading,
    labels: Labels,
    texts: list[Tokenized],
    rows: list[list[Label]],
    weights: np.ndarray,
    groups: list[Hashable] | None,
    purposes: list[str | None],
    validation: object,
) -> tuple[LabelledTexts, History]:
    """The labelled rows, with the user's validation rows last. A row that is to score must be no copy of another."""
    count = len(texts)
    more, their_rows = ([], []) if validation is None else _validation(reading, validation, labels)
    texts, rows, purposes = texts + more, rows + their_rows, purposes + [None] * len(more)
    validating = np.array([purpose == CHECK or at >= count for at, purpose in enumerate(purposes)], bool)
    group = duplicate_groups(words_in(texts), groups)
    kept = ~validating | ~np.isin(group, group[~validating])
    if validation is not None and not kept[count:].any():
        raise ValueError("the validation rows have no labelled text that is not a copy of a training text")
    if not kept.all():
        warn(
            f"{(~kept).sum()} of {validating.sum()} validation rows are copies of training texts, so they are left out"
        )
    weights = np.r_[weights, np.full(len(more), weights.mean() if count else 1)]
    match = Matcher(labels.classes)  # a checked row may be of a class that the model lacks, and is then an error
    targets = labels.matrix([[labels.classes[at] for at in map(match, row) if at is not None] for row in rows])
    hard = np.array([purpose == TEACH for purpose in purposes], bool)
    history = History.of(text_hashes(words_in(texts[:count])), rows[:count], purposes[:count], ~validating[:count])
    return LabelledTexts(texts, targets, weights, group, validating, hard).chosen(kept), history


def _purposes(
    given: Iterable[str | None] | None, texts: list[Tokenized], rows: list[list[Label] | None], earlier: History | None
) -> list[str | None]:
    """As the user marked each text, or else as the classifier remembers choosing it."""
    marks = [None] * len(texts) if given is None else as_list(given)
    purposes: list[str | None] = [None if is_no_label(own) else own for own in marks]
    if len(purposes) != len(texts) or not set(purposes) <= {None, TEACH, CHECK}:
        raise ValueError(f"purposes must give each of the {len(texts)} texts None, {TEACH!r} or {CHECK!r}")
    if earlier is not None and len(earlier.to_teach) + len(earlier.to_check):
        places = [at for at, row in enumerate(rows) if row is not None]
        remembered = earlier.purposes(text_hashes([texts[at].words for at in places]))
        for at, purpose in zip(places, remembered, strict=True):
            purposes[at] = purposes[at] or purpose
    return purposes


def _classes(settings: Settings, given: GivenLabels, phrases: dict[Label, list[polarity.Phrase]]) -> Labels:
    if settings.n_classes is None:
        if not phrases and not given.distinct() and not given.width:
            raise ValueError(
                "fit needs labels as y, or a word for each class, as in ClassVecClassifier(polarity={...}), or the "
                "number of classes to find, as in ClassVecClassifier(n_classes=8)"
            )
        return Labels.of(given, list(phrases))  # a class stays though it weighs nothing
    if given.distinct():
        raise ValueError(
            "n_classes finds classes without labels. To go on from those with labels, pass the first model's "
            "`polarity_` as polarity, in place of n_classes"
        )
    return Labels(list(range(settings.n_classes)), "single")  # they are named once they are found


def read(settings: Settings, reading: Reading, arguments: FitArguments, earlier: History | None, seed: int) -> FitData:
    texts = reading.read_to_keep(arguments.X, settings.progress)
    given = read_labels([None] * len(texts) if arguments.y is None else arguments.y)
    given.check_one_for_each(texts)
    weights = checked_weights(arguments.sample_weight, len(texts), "sample_weight")
    groups = as_list(arguments.groups) if is_several(arguments.groups) else None
    if arguments.groups is not None and (groups is None or len(groups) != len(texts)):
        raise ValueError(f"groups must give each of the {len(texts)} texts a value")
    purposes = _purposes(arguments.purposes, texts, given.rows, earlier)
    teaching = given._replace(
        rows=[None if own == CHECK else row for row, own in zip(given.rows, purposes, strict=True)]
    )
    phrases = _phrases(settings, reading, teaching)
    labels = _classes(settings, teaching, phrases)

    has_label = np.array([row is not None for row in given.rows])
    if 0 < (missing := (~has_label).sum()) < has_label.sum():  # a few gaps may be a mistake, and most cannot be
        warn(f"{missing} of {len(texts)} texts have no label, so they count as unlabelled text")
    unlabelled = list(compress(texts, ~has_label & (weights > 0)))
    unlabelled += reading.read_to_keep(arguments.unlabelled, settings.progress)
    used = has_label & (weights > 0)
    texts = list(compress(texts, used))
    if not phrases and not settings.n_classes and not any(text.words for text in texts):
        raise ValueError("the labelled texts hold no words")
    rows = [row or [] for row in compress(given.rows, used)]
    groups, purposes = groups and list(compress(groups, used)), list(compress(purposes, used))
    labelled, history = _labelled_rows(
        reading, labels, texts, rows, weights[used], groups, purposes, arguments.validation
    )
    if earlier is not None:  # a text that was asked about may get its label in a later round
        history.to_teach = np.union1d(history.to_teach, earlier.to_teach)
        history.to_check = np.setdiff1d(np.union1d(history.to_check, earlier.to_check), history.taught)

    if settings.recipe != "paper":  # a copy of a labelled text must not be given another label
        is_new = ~np.isin(text_hashes(words_in(unlabelled)), text_hashes(words_in(labelled.texts)))
        order = np.random.default_rng(seed).permutation(np.flatnonzero(is_new))
        unlabelled = [unlabelled[at] for at in order if unlabelled[at].words]
    if settings.n_classes and len({tuple(text.words) for text in pool.sample(unlabelled)}) < 2 * settings.n_classes:
        raise ValueError(f"there are too few different texts in which to find {settings.n_classes} classes")
    matches = polarity.texts_by_class(phrases, unlabelled + labelled.texts) if any(phrases.values()) else []
    matches = [[at for at in places if at < len(unlabelled)] for places in matches]
    return FitData(labels, labelled, unlabelled, phrases, matches, history)
