"""From a training set to an ensemble: by self-training where labels are few, and otherwise from the labels alone."""

import itertools

import numpy as np

from .._support.notices import progress_bar
from .._text.encoder import SentenceEncoder
from ..class_word2vec import ClassWord2Vec
from ..sentences import TaggedSentence
from . import seeds
from .ensemble import BATCH_TEXTS, Ensemble
from .features.texts import Reading
from .framework import start_keras
from .recipes import MEMBERS, member_names
from .self_training import self_trained
from .space import TextSpace
from .training_set import TrainingSet


def learn(training: TrainingSet, reading: Reading) -> Ensemble:
    if training.self_trains:
        ensemble = _self_trained(training, reading)
    else:
        names = member_names(training.params, bool(training.pool.texts), training.has_few_labels)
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
    params, pool, classes = training.params, training.pool.texts, training.labels.classes
    encoder = None if params.encoder is None else SentenceEncoder(params.encoder)
    space = TextSpace(training.vectors.topics, encoder, pool)
    first_guess: seeds.WordScores | np.ndarray | None = None
    words = {label: [phrase.written for phrase in phrases] for label, phrases in training.phrases.items()}
    if params.n_classes:
        first_guess = seeds.cluster_scores(pool, space, params.n_classes, training.seed)
        found = seeds.class_words(pool, first_guess.argmax(axis=1), params.n_classes)
        names = seeds.class_names(found)
        order = sorted(range(len(names)), key=names.__getitem__)
        first_guess, words = first_guess[:, order], {names[at]: found[at] for at in order}
        training.labels = training.labels._replace(classes=list(words))
    elif training.phrases:
        first_guess = seeds.WordScores([training.phrases.get(label) for label in classes], pool, space)
    student = self_trained(training, space, first_guess)
    return Ensemble.of(training, reading, student.members, student.blend, student.held, student.probabilities, words)


def _tables_over_all_text(training: TrainingSet, ensemble: Ensemble) -> ClassWord2Vec:
    """Class tables from the given labels, and from a guess for every unlabelled text."""
    assert training.vectors is not None
    labels, unlabelled = ensemble.labels, training.unlabelled
    rows = training.tagged(training.rows.validating)
    quick = ensemble.without("encoder")  # which would take hours over a large corpus
    with progress_bar(training.params.progress, "guessing labels", total=len(unlabelled), unit=" texts") as bar:
        for at in range(0, len(unlabelled), BATCH_TEXTS):
            batch = unlabelled[at : at + BATCH_TEXTS]
            chosen = labels.decide(quick.blend.probabilities(quick.logits(batch)))
            for text, row in zip(batch, chosen, strict=True):
                rows.append(TaggedSentence(text.words, labels=itertools.compress(labels.classes, row)))
            bar.update(len(batch))
    words = {label: [word for phrase in own for word in phrase.tokens] for label, own in training.phrases.items()}
    return training.vectors.class_tables(training.params, rows, words)
