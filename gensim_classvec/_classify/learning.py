"""From a training set to an ensemble: on the given labels alone, or by self-training."""

import itertools
from dataclasses import replace

import numpy as np

from .._support.notices import progress_bar
from ..class_word2vec import ClassWord2Vec
from ..sentences import TaggedSentence
from . import guesses
from .ensemble import BATCH_TEXTS, Ensemble
from .features.texts import Reading, Texts, Tokenized
from .members.member import Member
from .recipes import MEMBERS, member_names
from .training_set import TrainingSet

SURE_SHARE = 0.6  # of each guessed class, teaches the students
STUDENT_WEIGHTS = {"taught linear": 5.0, "network": 1.0}  # in units of their spreads. No label is left to fit them to
MOST_ENCODED = 2000  # unlabelled texts that a sentence encoder reads, since it is slow
MOST_PROBED = 1000


def learn(training: TrainingSet, reading: Reading, warm: bool) -> Ensemble:
    """`warm` says that the word vectors are an earlier fit's, so the user is waiting for the next round."""
    names = member_names(training.params, has_topics=bool(training.guessable.texts))
    if training.self_trains:
        if warm and "linear" in names:  # the network would take most of the time, and adds little
            names = [name for name in names if name != "network"]
        return _self_trained(training, reading, names)
    ensemble = Ensemble.of(training, reading, {name: MEMBERS[name].fit(training) for name in names})
    if "network" in names and training.unlabelled:
        ensemble.embeddings = _tables_over_all_text(training, ensemble)
    elif "network" in names or "paper" in names:
        ensemble.embeddings = training.embeddings[0]
    return ensemble


def _spread(scores: np.ndarray) -> float:
    """How far a text's scores for the classes typically lie from their mean."""
    return max(float((scores - scores.mean(axis=1, keepdims=True)).std()), 0.01)


def _with_guesses(training: TrainingSet, teacher: Ensemble, texts: list[Tokenized]) -> TrainingSet:
    """The training rows, and those of these texts of which the teacher is surest."""
    logits = teacher.logits(texts)
    sure = guesses.surest(logits, SURE_SHARE)
    rows = training.rows.chosen(training.trainable)
    rows = rows.with_guesses([texts[at] for at in sure], logits[sure].argmax(axis=1), weight=1)
    params, labels = training.params, training.labels
    return TrainingSet(params, labels, rows, [], training.vectors, training.polarity, training.seed, validate=False)


def _self_trained(training: TrainingSet, reading: Reading, names: list[str]) -> Ensemble:
    """A teacher, blended by cross-validation, guesses labels. The linear model and the network then learn from those.

    The held-out score stays the teacher's: the students have seen guesses that every given label shaped.
    """
    assert training.vectors is not None
    pool = guesses.pool(training.guessable.texts, MOST_ENCODED if "encoder" in names else guesses.MOST_TEXTS)
    probed = min(max(len(pool) // 5, 1), MOST_PROBED)  # the students never see these, so they show scores of new text
    probe = Texts(pool[:probed])

    fitted = {name: MEMBERS[name].fit(training) for name in names if name != "network"}
    on_probe = {name: member.scores(probe) for name, (member, _) in fitted.items()}
    spreads = np.array([_spread(scores) for scores in on_probe.values()])
    teacher = Ensemble.of(training, reading, fitted, spreads)
    members = dict(teacher.members)
    strengths = dict(zip(members, teacher.blend.weights * spreads, strict=True))
    calibrated = _spread(np.tensordot(teacher.blend.weights, list(on_probe.values()), 1))

    def joined_by(name: str, student: Member) -> Ensemble:
        """The blend with this student too, scaled to be as sure of new texts as the teacher is."""
        members[name], on_probe[name] = student, student.scores(probe)
        strengths[name] = STUDENT_WEIGHTS[name] * training.guessable.likeness**2
        unscaled = np.array([strengths[each] / _spread(on_probe[each]) for each in members])
        scale = calibrated / _spread(np.tensordot(unscaled, [on_probe[each] for each in members], 1))
        return replace(teacher, members=dict(members), blend=teacher.blend._replace(weights=scale * unscaled))

    ensemble = teacher
    taught = _with_guesses(training, teacher, pool[probed:])
    tables = None
    if "linear" in names:
        ensemble = joined_by("taught linear", MEMBERS["linear"].fit(taught)[0])
    if training.vectors.general is not None:
        tables = _tables_over_all_text(training, ensemble)
        if "network" in names:
            taught.embeddings = tables, training.vectors.extra_words
            ensemble = joined_by("network", MEMBERS["network"].fit(taught)[0])
    return replace(ensemble, embeddings=tables)


def _tables_over_all_text(training: TrainingSet, ensemble: Ensemble) -> ClassWord2Vec:
    """Class tables from the given labels, and from a guess for every unlabelled text."""
    assert training.vectors is not None
    labels = ensemble.labels
    quick = ensemble.without("encoder")
    unlabelled = training.unlabelled
    rows = list(itertools.compress(training.tagged(training.rows.validating), ~training.rows.guessed))
    with progress_bar(training.params.progress, "guessing labels", total=len(unlabelled), unit=" texts") as bar:
        for at in range(0, len(unlabelled), BATCH_TEXTS):
            batch = unlabelled[at : at + BATCH_TEXTS]
            chosen = labels.decide(quick.blend.probabilities(quick.logits(batch)))
            for text, row in zip(batch, chosen, strict=True):
                rows.append(TaggedSentence(text.words, labels=itertools.compress(labels.classes, row)))
            bar.update(len(batch))
    return training.vectors.class_tables(training.params, rows, training.polarity)
