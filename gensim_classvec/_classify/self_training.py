"""The one method for few labels or none: a first guess, a loop of self-training, and one student.

docs/classifier-method.md describes it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.special import softmax

from .blend import Blend
from .features.texts import Texts, Tokenized
from .members import regression
from .members.linear import Linear, plain_features
from .members.member import Member
from .pool import Pool, surest
from .seeds import WordScores
from .space import TextSpace
from .training_set import LabelledTexts, TrainingSet

ROUNDS, SURE_SHARE = 3, 0.5  # of each predicted class, teaches the next round
STUDENT_SHARE = 0.9
PSEUDO_LABEL_RATIO = 5  # in the loop, together at most so many times as much as the rows that it starts from
MOST_SEEDS, SEED_WEIGHT = 1000, 0.3  # beside a text whose label was given
COST, RIDGE = 30, 0.1  # of the models on vectors and on n-grams
MOST_IN_RIDGE = 5000  # rows, whose cube is its cost
FIRST_GUESS_WEIGHT = 0.5  # beside the teacher, where no label says how far to trust that


def _standardised(scores: np.ndarray, pool: slice = slice(None)) -> np.ndarray:
    """In units of their spread over the pool."""
    scores = scores - scores.mean(axis=1, keepdims=True)
    return scores / max(float(scores[pool].std()), 1e-6)


class Examples(NamedTuple):
    """Places among the labelled rows and then the pool, each with a class and a weight."""

    places: np.ndarray
    classes: np.ndarray
    weights: np.ndarray

    def and_(self, more: "Examples") -> "Examples":
        return Examples(*map(np.concatenate, zip(self, more, strict=True)))


@dataclass
class Teacher:
    """It scores the labelled rows and the pool twice, by their vectors and by their n-grams."""

    rows: LabelledTexts
    weights: np.ndarray
    pool: Pool
    vectors: np.ndarray  # of the rows, and then of the pool
    ngrams: sparse.csr_matrix  # likewise
    first_guess: WordScores | np.ndarray | None  # or the pool's scores for the classes that were found
    seed: int

    @property
    def n_classes(self) -> int:
        return self.rows.targets.shape[1]

    def given(self, known: np.ndarray) -> Examples:
        return Examples(np.flatnonzero(known), self.rows.targets[known].argmax(axis=1), self.weights[known])

    def pseudo_labelled(self, scores: np.ndarray, share: float, weight: float) -> Examples:
        """The texts of the pool whose scores are surest."""
        sure = surest(scores, share)
        return Examples(len(self.weights) + sure, scores[sure].argmax(axis=1), np.full(len(sure), weight))

    def first_scores(self, given: Examples) -> np.ndarray:
        """Of the pool. With neither words nor clusters they are zeros, of which none is sure."""
        if isinstance(self.first_guess, WordScores):
            return self.first_guess.scores(self.vectors[given.places], given.classes)
        return np.zeros((len(self.pool.texts), self.n_classes)) if self.first_guess is None else self.first_guess

    def seeds(self, given: Examples, for_all: bool) -> Examples:
        """Only the labels that are `given` reach them. Without `for_all`, only classes with no label get any."""
        seeds = self.pseudo_labelled(self.first_scores(given), SURE_SHARE, SEED_WEIGHT)
        rng, kept = np.random.default_rng(self.seed), []
        for label in np.setdiff1d(seeds.classes, [] if for_all else given.classes):
            own = rng.permutation(np.flatnonzero(seeds.classes == label))
            kept += own[: max(MOST_SEEDS // self.n_classes, 1)].tolist()
        return Examples(*(column[kept] for column in seeds))

    def _targets(self, examples: Examples) -> np.ndarray:
        return examples.classes[:, None] == np.arange(self.n_classes)

    def _by_vectors(self, start: Examples) -> np.ndarray:
        """The loop: a logistic regression learns again from its own surest pseudo-labels."""
        examples = start
        for rounds_left in range(ROUNDS, -1, -1):
            x = self.vectors[examples.places]
            scores = regression.scores(
                self.vectors, regression.fit(x, self._targets(examples), examples.weights, False, COST)
            )
            if rounds_left:
                weight = min(PSEUDO_LABEL_RATIO * start.weights.sum() / (SURE_SHARE * len(self.pool.texts)), 1)
                examples = start.and_(
                    self.pseudo_labelled(scores[len(self.weights) :], SURE_SHARE, weight * self.pool.relatedness**2)
                )
        return scores

    def _by_ngrams(self, start: Examples) -> np.ndarray:
        """Ridge regression in its dual form, where one solve serves any number of classes."""
        chosen = np.random.default_rng(self.seed).permutation(np.flatnonzero(start.weights))[:MOST_IN_RIDGE]
        x, targets = self.ngrams[start.places[chosen]], self._targets(start)[chosen].astype(np.float32)
        gram = (x @ x.T).toarray() + 1  # the 1 is an intercept
        gram[np.diag_indices_from(gram)] += RIDGE / start.weights[chosen]
        duals = linalg.solve(gram, targets, assume_a="pos").astype(np.float32)
        used = np.flatnonzero(x.getnnz(axis=0))
        return self.ngrams[:, used] @ (x[:, used].T @ duals) + duals.sum(axis=0)

    def scores(self, known: np.ndarray, with_seeds: bool) -> np.ndarray:
        """Models x texts x classes, in units of each model's spread over the pool."""
        given = self.given(known)
        start = given.and_(self.seeds(given, with_seeds))
        pool = slice(len(self.weights), None)
        return np.array([_standardised(self._by_vectors(start), pool), _standardised(self._by_ngrams(start), pool)])


class CrossValidation(NamedTuple):
    """A teacher's cross-validation."""

    with_seeds: bool
    blend: Blend
    loss: float
    held: np.ndarray  # the rows that were in a fold
    probabilities: np.ndarray  # of those, by a blend that was fitted without them


def _cross_validated(teacher: Teacher, training: TrainingSet, with_seeds: bool) -> CrossValidation:
    rows, weights, trust = training.rows, training.weights, [training.topic_trust, 1]
    parts = [] if not training.settings.validation_fraction else training.trainable_folds()
    held = np.any([np.zeros(len(weights), bool), *parts], axis=0)
    scores = np.zeros((2, *rows.targets.shape))
    for fold in parts:
        scores[:, fold] = teacher.scores(training.trainable & ~fold, with_seeds)[:, : len(weights)][:, fold]

    def fit(known: np.ndarray) -> tuple[Blend, float]:
        return Blend.fit(scores[:, known], rows.targets[known], weights[known], False, trust)

    probabilities = np.zeros(rows.targets.shape)
    for fold in parts:
        blend = fit(held & ~fold)[0]
        probabilities[fold] = blend.probabilities(blend.logits(scores[:, fold]))
    return CrossValidation(with_seeds, *fit(held), held, probabilities[held])


def _temperature(logits: np.ndarray, confidence: float) -> float:
    """The factor at which the likeliest class has this mean probability."""

    def gap(log_factor: float) -> float:
        return abs(softmax(logits * np.exp(log_factor), axis=1).max(axis=1).mean() - confidence)

    return float(np.exp(optimize.minimize_scalar(gap, bounds=(-3, 4), method="bounded").x))


class Student(NamedTuple):
    members: dict[str, Member]  # whose scores add up to one linear model's
    blend: Blend
    held: np.ndarray  # the rows that score it
    probabilities: np.ndarray  # of those


def self_trained(training: TrainingSet, space: TextSpace, first_guess: WordScores | np.ndarray | None) -> Student:
    rows, pool, labels, trainable = training.rows, training.pool, training.labels, training.trainable
    texts: list[Tokenized] = rows.texts + pool.texts
    vectors = np.vstack([space.vectors(rows.texts), space.pool])
    ngrams = Texts(texts, len(labels.classes))
    teacher = Teacher(rows, training.weights, pool, vectors, plain_features(ngrams), first_guess, training.seed)

    # Words must not make labels worse, so the classes that have labels get seeds only where cross-validation agrees.
    choices = [True, False] if isinstance(first_guess, WordScores) and trainable.any() else [first_guess is not None]
    checked = min((_cross_validated(teacher, training, choice) for choice in choices), key=lambda own: own.loss)
    logits = checked.blend.logits(teacher.scores(trainable, checked.with_seeds))[len(rows.texts) :]

    if not checked.held.any():
        logits += FIRST_GUESS_WEIGHT * _standardised(teacher.first_scores(teacher.given(trainable)))

    # Every fifth text of the pool is kept from the student, to show how sure it is of new texts.
    is_new = np.arange(len(logits)) % 5 == 4
    examples = teacher.pseudo_labelled(np.where(is_new[:, None], 0, logits), STUDENT_SHARE, pool.relatedness**2)
    examples = teacher.given(trainable).and_(examples)
    targets = (examples.classes[:, None] == np.arange(len(labels.classes))).astype(np.float32)
    variance = space.variances(training.topic_trust)
    linear, of_vectors = Linear.with_vectors(
        labels, ngrams, examples.places, targets, examples.weights, vectors, variance
    )
    members = {"linear": linear, **space.members(labels, of_vectors)}
    scores = linear.scores_of(ngrams.ngrams()[1]) + vectors @ of_vectors
    of_rows, of_pool = np.split(scores.astype(float), [len(rows.texts)])

    if rows.validating.any():  # these score the student itself, and set only how sure it is
        held = rows.validating
        right = rows.targets[held][np.arange(held.sum()), of_rows[held].argmax(axis=1)]
        factor = _temperature(of_rows[held], (right.sum() + 1) / (len(right) + 2))
        probabilities = softmax(factor * of_rows[held], axis=1)
    else:
        held, probabilities, some = checked.held, checked.probabilities, is_new if is_new.any() else ~is_new
        unknown = (1 + 1 / len(labels.classes)) / 2  # with nothing to calibrate by, halfway from chance to certainty
        factor = _temperature(
            of_pool[some], softmax(logits[some], axis=1).max(axis=1).mean() if held.any() else unknown
        )
    blend = Blend(np.full(len(members), factor), np.zeros(len(labels.classes)), False)
    return Student(members, blend, held, probabilities)
