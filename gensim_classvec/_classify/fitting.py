"""The arguments of `fit`, checked, as a `TrainingSet`."""

from itertools import compress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .._support.checks import at_least, one_of
from .._support.notices import warn
from .._support.values import as_list, is_several
from .._tables.matching import Matcher
from . import polarity, seeds
from .duplicates import duplicate_groups, text_hashes
from .features.texts import Reading, Tokenized, words_in
from .recipes import RECIPES
from .targets import GivenLabels, Labels, checked_weights, plain_label, read_labels
from .training_set import Rows, TrainingSet
from .word_vectors import WordVectors

FEWEST_UNLABELLED = 100  # texts, from which to learn what texts are about


class FitArguments(NamedTuple):
    """What the user passed to `fit`."""

    X: Any
    y: Any
    sample_weight: Any
    unlabelled: Any
    groups: Any
    validation: Any


class FitData(NamedTuple):
    """Those, read and checked."""

    labels: Labels
    rows: Rows
    unlabelled: list[Tokenized]
    phrases: dict[Any, list[polarity.Phrase]]
    holders: dict[Any, set[int]]  # see `polarity.holders`: places among the unlabelled texts


def check_params(params: Any, defaults: Any) -> None:
    one_of(tuple(RECIPES), recipe=params.recipe)
    sizes = {name: getattr(params, name) for name in ("epochs", "patience", "batch_size", "max_length", "filters")}
    at_least(1, Integral, **sizes, widths=min(params.widths, default=0))
    if not 0 <= params.validation_fraction < 1:
        raise ValueError(f"validation_fraction must be from 0 to below 1, not {params.validation_fraction}")
    for name in RECIPES[params.recipe].unused:
        given, default = getattr(params, name), getattr(defaults, name)
        changed = given is not None if default is None else not np.array_equal(given, default)
        if changed:
            raise ValueError(
                f"recipe={params.recipe!r} cannot use {name}={given!r:.40}: leave it out, or use the blend"
            )


def _validation(reading: Reading, validation: Any, labels: Labels) -> tuple[list[Tokenized], list[Any]]:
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
    rows = [[labels.classes[match(label) or 0] for label in row] for row in compress(given.rows, known)]
    return list(compress(texts, known)), rows


def _phrases(params: Any, reading: Reading, given: GivenLabels) -> dict[Any, list[polarity.Phrase]]:
    """The words of each class in `polarity`, under the name that the labels have for it."""
    if params.polarity is None:
        return {}
    phrases = polarity.checked(params.polarity, reading)
    if given.form != "single":
        raise ValueError("polarity guesses one class for each text, so it cannot go with several labels a text")
    classes = given.distinct()
    match = Matcher(classes)
    folded = {str(label).casefold(): label for label in classes}
    named = {}
    for label, its_phrases in phrases.items():
        place = match(plain_label(label))
        if place is None and str(label).casefold() in folded:
            raise ValueError(f"polarity names {label!r}, but the labels spell it {folded[str(label).casefold()]!r}")
        named[plain_label(label) if place is None else classes[place]] = its_phrases
    if len(wordless := [label for label, its_phrases in named.items() if not its_phrases]) > 1:
        raise ValueError(f"only one class can take what fits no other, but {wordless} have no words")
    return named


def _labelled_rows(
    reading: Reading,
    labels: Labels,
    texts: list[Tokenized],
    rows: list[Any],
    weights: np.ndarray,
    arguments: FitArguments,
) -> Rows:
    """The training rows, and after them the user's validation rows that are no copies of those."""
    count, validation = len(texts), arguments.validation
    more, their_rows = ([], []) if validation is None else _validation(reading, validation, labels)
    group = duplicate_groups(words_in(texts + more), arguments.groups)
    kept = np.r_[np.ones(count, bool), ~np.isin(group[count:], group[:count])]
    if validation is not None and not kept[count:].any():
        raise ValueError("the validation rows have no labelled text that is not a copy of a training text")
    if not kept.all():
        warn(f"{(~kept).sum()} of {len(more)} validation rows are copies of training texts, so they are left out")
    weights = np.r_[weights, np.full(len(more), weights.mean() if count else 1)]
    validating = np.arange(len(kept)) >= count
    every = Rows(texts + more, labels.matrix(rows + their_rows), weights, group, validating, np.zeros_like(validating))
    return every.chosen(kept)


def read(params: Any, reading: Reading, arguments: FitArguments, seed: int) -> FitData:
    """All that can be checked before anything trains."""
    if arguments.y is None and params.polarity is None:
        raise ValueError("fit needs labels as y, or a word for each class: ClassVecClassifier(polarity={...})")
    texts = reading.read_to_keep(arguments.X, params.progress)
    given = read_labels([None] * len(texts) if arguments.y is None else arguments.y)
    given.check_one_for_each(texts)
    weights = checked_weights(arguments.sample_weight, len(texts), "sample_weight")
    groups = arguments.groups
    if groups is not None and (not is_several(groups) or len(groups := as_list(groups)) != len(texts)):
        raise ValueError(f"groups must give each of the {len(texts)} texts a value")
    phrases = _phrases(params, reading, given)
    labels = Labels.of(given, list(phrases))  # a class stays though it weighs nothing

    has_label = np.array([row is not None for row in given.rows])
    if 0 < (missing := (~has_label).sum()) < has_label.sum():  # a few gaps may be a mistake, and most cannot be
        warn(f"{missing} of {len(texts)} texts have no label, so they count as unlabelled text")
    unlabelled = list(compress(texts, ~has_label & (weights > 0)))
    unlabelled += reading.read_to_keep(arguments.unlabelled, params.progress)
    used = has_label & (weights > 0)
    texts = list(compress(texts, used))
    rows = list(compress(given.rows, used))
    if not phrases and not any(text.words for text in texts):
        raise ValueError("the labelled texts hold no words")
    arguments = arguments._replace(groups=groups and list(compress(groups, used)))
    labelled = _labelled_rows(reading, labels, texts, rows, weights[used], arguments)

    if params.recipe != "paper":  # a copy of a labelled text must not be given another label
        is_new = ~np.isin(text_hashes(words_in(unlabelled)), text_hashes(words_in(labelled.texts)))
        order = np.random.default_rng(seed).permutation(np.flatnonzero(is_new))
        unlabelled = [unlabelled[at] for at in order if unlabelled[at].words]
    holders = polarity.holders(phrases, unlabelled + labelled.texts) if phrases else {}
    holders = {label: {at for at in places if at < len(unlabelled)} for label, places in holders.items()}
    return FitData(labels, labelled, unlabelled, phrases, {label: rows for label, rows in holders.items() if rows})


def _clues(data: FitData, rest: Any) -> dict[Any, seeds.Clues]:
    """For each class of which a text is known, but for the one that takes the rest."""
    rows, clues = data.rows, {}
    for at, label in enumerate(data.labels.classes):
        examples = list(compress(rows.texts, (rows.targets[:, at] > 0) & ~rows.validating))
        if label != rest and (examples or label in data.holders):
            clues[label] = seeds.Clues(data.phrases.get(label, []), data.holders.get(label, set()), examples)
    return clues


def _with_seeds(data: FitData, vectors: WordVectors | None, seed: int) -> Rows:
    """The labelled rows, and those that the polarity words pick out."""
    labels, rows = data.labels, data.rows
    if data.holders and vectors and vectors.topics:
        rest = next((label for label, phrases in data.phrases.items() if not phrases), None)
        found = seeds.seeds(_clues(data, rest), rest, data.unlabelled, vectors.topics, np.random.default_rng(seed))
        texts = [data.unlabelled[at] for places in found.values() for at in places]
        classes = np.repeat([labels.classes.index(label) for label in found], list(map(len, found.values())))
        rows = rows.with_guesses(texts, classes, seeds.WEIGHT)
    for label in compress(labels.classes, ~rows.targets[~rows.validating].any(axis=0)):
        if label in data.phrases:
            raise ValueError(f"no unlabelled text fits the class {label!r}: give it other words, or some labels")
    return rows


def training_set(params: Any, data: FitData, seed: int, earlier: WordVectors | None) -> TrainingSet:
    """Learn what needs no label, or keep it from an `earlier` fit."""
    rows, unlabelled, vectors = data.rows, data.unlabelled, None
    with_topics = bool(data.holders) or len(unlabelled) >= max((~rows.validating).sum(), FEWEST_UNLABELLED)
    if params.recipe != "paper" and (unlabelled or params.warm_start):
        vectors = WordVectors.learn(params, words_in(unlabelled + rows.texts), with_topics, seed, earlier)
    words = {label: [token for phrase in data.phrases[label] for token in phrase.tokens] for label in data.phrases}
    return TrainingSet(params, data.labels, _with_seeds(data, vectors, seed), unlabelled, vectors, words, seed)
