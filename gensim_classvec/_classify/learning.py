"""From checked arguments to an ensemble: by self-training where labels are few, and otherwise from the labels alone."""

from itertools import compress

import numpy as np

from .._support.notices import progress_bar
from .._text.encoder import SentenceEncoder
from ..class_word2vec import ClassWord2Vec
from ..sentences import TaggedSentence
from . import pool, seeds
from .ensemble import BATCH_TEXTS, Ensemble
from .features.texts import Reading, words_in
from .fitting import FitData
from .framework import start_keras
from .recipes import MEMBERS, RECIPES, member_names, refuse_changed
from .self_training import self_trained
from .settings import Settings
from .space import TextSpace
from .training_set import TrainingSet, are_few
from .word_vectors import WordVectors

FEWEST_UNLABELLED = 100  # texts, from which to learn what texts are about
FEWEST_MATCHES = 100  # texts with a class's word that the pool should have, if the corpus has so many


def _pool(settings: Settings, data: FitData, vectors: WordVectors | None) -> pool.Pool:
    if vectors is None or vectors.topics is None:
        return pool.Pool([], 0)
    if not data.phrases and not settings.n_classes:
        return pool.related(data.rows.texts, data.unlabelled, vectors.topics)
    texts = pool.sample(data.unlabelled)  # the labelled texts need not show every class
    more = sorted({at for places in data.matches for at in places[:FEWEST_MATCHES] if at >= len(texts)})
    return pool.Pool(texts + [data.unlabelled[at] for at in more])


def training_set(
    settings: Settings, defaults: Settings, data: FitData, seed: int, earlier: WordVectors | None
) -> TrainingSet:
    """Learn what needs no label, or keep it from an `earlier` fit."""
    rows, unlabelled, classes, vectors = data.rows, data.unlabelled, data.labels.classes, None
    n_taught, has_labels = (~rows.validating).sum(), rows.targets[~rows.validating].any(axis=0)
    matches = dict(zip((label for label, own in data.phrases.items() if own), data.matches, strict=True))
    for label in (label for label in compress(classes, ~has_labels) if label in data.phrases):
        if not matches.get(label, unlabelled):
            raise ValueError(f"no unlabelled text fits the class {label!r}: give it other words, or some labels")
    needs_pseudo_labels = bool(settings.n_classes) or bool(data.phrases) and not has_labels.all()
    with_topics = needs_pseudo_labels or len(unlabelled) >= max(n_taught, FEWEST_UNLABELLED)
    is_few = needs_pseudo_labels or with_topics and are_few(n_taught, len(classes))
    with_tables = settings.recipe == "blend" or is_few
    if not is_few:
        refuse_changed(settings, defaults, RECIPES[settings.recipe].unused_with_many_labels)
    if settings.recipe != "paper" and (unlabelled or settings.warm_start):
        texts = words_in(unlabelled + rows.texts)
        vectors = WordVectors.learn(settings, texts, with_topics, with_tables, seed, earlier)
    pooled = _pool(settings, data, vectors)
    return TrainingSet(settings, data.labels, rows, unlabelled, pooled, vectors, data.phrases, data.history, seed)


def learn(training: TrainingSet, reading: Reading) -> Ensemble:
    if training.self_trains:
        ensemble = _self_trained(training, reading)
    else:
        names = member_names(training.settings, bool(training.pool.texts), training.has_few_labels)
        if {"network", "paper"} & set(names):  # before the other members' long work
            start_keras()
        ensemble = Ensemble.blended(training, reading, {name: MEMBERS[name].fit(training) for name in names})
    if training.unlabelled and training.vectors and training.vectors.general:
        ensemble.embeddings = _tables_over_all_text(training, ensemble)
    elif {"network", "paper"} & ensemble.members.keys():
        ensemble.embeddings = training.embeddings[0]
    return ensemble


def _self_trained(training: TrainingSet, reading: Reading) -> Ensemble:
    assert training.vectors and training.vectors.topics
    settings, pooled, classes = training.settings, training.pool.texts, training.labels.classes
    encoder = None if settings.encoder is None else SentenceEncoder(settings.encoder)
    space = TextSpace(training.vectors.topics, encoder, pooled)
    first_guess: seeds.WordScores | np.ndarray | None = None
    words = {label: [phrase.written for phrase in phrases] for label, phrases in training.phrases.items()}
    if settings.n_classes:
        first_guess = seeds.cluster_scores(pooled, space, settings.n_classes, training.seed)
        found = seeds.class_words(pooled, first_guess.argmax(axis=1), settings.n_classes)
        names = seeds.class_names(found)
        order = sorted(range(len(names)), key=names.__getitem__)
        first_guess, words = first_guess[:, order], {names[at]: found[at] for at in order}
        training.labels = training.labels._replace(classes=list(words))
    elif training.phrases:
        first_guess = seeds.WordScores([training.phrases.get(label) for label in classes], pooled, space)
    student = self_trained(training, space, first_guess)
    return Ensemble.of(training, reading, student.members, student.blend, student.held, student.probabilities, words)


def _tables_over_all_text(training: TrainingSet, ensemble: Ensemble) -> ClassWord2Vec:
    """Class tables from the given labels, and from a guess for every unlabelled text."""
    assert training.vectors is not None
    labels, unlabelled = ensemble.labels, training.unlabelled
    rows = training.tagged(training.rows.validating)
    quick = ensemble.without("encoder")  # which would take hours over a large corpus
    with progress_bar(training.settings.progress, "guessing labels", total=len(unlabelled), unit=" texts") as bar:
        for at in range(0, len(unlabelled), BATCH_TEXTS):
            batch = unlabelled[at : at + BATCH_TEXTS]
            chosen = labels.decide(quick.blend.probabilities(quick.logits(batch)))
            for text, row in zip(batch, chosen, strict=True):
                rows.append(TaggedSentence(text.words, labels=compress(labels.classes, row)))
            bar.update(len(batch))
    words = {label: [word for phrase in own for word in phrase.tokens] for label, own in training.phrases.items()}
    return training.vectors.class_tables(training.settings, rows, words)
