"""From the texts that hold a class's words to some that are surely of the class."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from .._support.vectors import unit
from . import guesses
from .features.texts import Tokenized, words_in
from .features.topics import TopicSpace
from .polarity import Phrase

WEIGHT = 0.3  # of a seed, beside a text whose label was given
MOST_SEEDS = 50  # of each class. Self-training finds the others
MOST_HOLDERS = 1000  # of each class, that are sought beyond the pool
SURE_SHARE = 0.5
SHORTEST_STEM = 5  # letters. "Flooding" and "#yycflood" hold "flood", but "party" does not hold "art"
COST, FOLDS = 0.1, 5
WORDS_WEIGH = 2  # a text's own words, beside its topic vector
TYPICAL_SHARE = 0.75  # of a word's holders. The others may use it in passing
MOST_ADDED = 0.9  # of the texts without the word, so that some are left for the rest


@dataclass
class Clues:
    """What is known of one class."""

    phrases: list[Phrase]
    holders: set[int]  # the places of the unlabelled texts that hold one of those
    examples: list[Tokenized]  # its labelled texts

    @property
    def words(self) -> list[str]:
        return [token for phrase in self.phrases for token in phrase.tokens]


def _nearest(clues: list[Clues], holds: np.ndarray, texts: list[list[str]], space: TopicSpace) -> np.ndarray:
    """Texts x classes: whether a text is clearly nearest to the centroid of the class's holders, examples and words."""
    x = space.vectors(texts)
    alone = holds & (holds.sum(axis=1, keepdims=True) == 1)
    alone |= holds & ~alone.any(axis=0)  # a word that never comes without another class's
    examples = np.array([space.vectors(words_in(known.examples)).sum(axis=0) for known in clues])
    centroids = unit(alone.T @ x + examples) + space.vectors([known.words for known in clues])
    cosines = x @ unit(centroids).T
    sure = guesses.surest(cosines, SURE_SHARE)
    nearest = np.zeros_like(holds)
    nearest[sure, cosines[sure].argmax(axis=1)] = True
    return np.where(nearest.any(axis=0), nearest, alone)


def _like_holders(known: Clues, holds: np.ndarray, texts: list[list[str]], space: TopicSpace) -> np.ndarray:
    """Which texts hold a class's word, or read like those that do once the word is taken out.

    If a part of the class holds the word, the texts that score as its typical holders do tell how large the class is.
    """
    words = {word.casefold() for word in known.words}
    stems = [phrase.written.casefold() for phrase in known.phrases if len(phrase.written) >= SHORTEST_STEM]
    texts = texts + words_in(known.examples)
    tokens = set(itertools.chain.from_iterable(texts))
    longer = {token for token in tokens if any(stem in token.casefold() for stem in stems)}
    forms = longer | {token for token in tokens if token.casefold() in words}
    count = len(holds)
    holds = np.r_[holds, np.ones(len(known.examples), bool)] | [not longer.isdisjoint(text) for text in texts]
    folds = min(FOLDS, holds.sum(), (~holds).sum())
    if folds < 2:
        return holds[:count]

    masked = [[token for token in text if token not in forms] for text in texts]
    if not any(masked):
        return holds[:count]
    by_word = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(masked)
    x = sparse.hstack([space.vectors(masked), WORDS_WEIGH * by_word], format="csr")
    model = LogisticRegression(C=COST, class_weight="balanced", max_iter=1000)
    scores = cross_val_predict(model, x, holds, cv=folds, method="decision_function")
    size = (scores > np.quantile(scores[holds], 1 - TYPICAL_SHARE)).sum() / TYPICAL_SHARE
    others = np.flatnonzero(~holds)
    lacking = int(np.clip(size - holds.sum(), 0, MOST_ADDED * len(others)))
    holds[others[np.argsort(-scores[others], kind="stable")[:lacking]]] = True
    return holds[:count]


def seeds(
    clues: dict[Any, Clues], rest: Any, unlabelled: list[Tokenized], space: TopicSpace, rng: np.random.Generator
) -> dict[Any, np.ndarray]:
    """For each class, the places of some unlabelled texts. `rest` is the class that takes what fits none, or None."""
    first_holders = (sorted(known.holders)[:MOST_HOLDERS] for known in clues.values())
    places = np.union1d(np.arange(len(guesses.pool(unlabelled))), list(itertools.chain.from_iterable(first_holders)))
    texts = [unlabelled[at].words for at in places]
    holds = np.array([[at in known.holders for known in clues.values()] for at in places])
    if rest is None:
        nearest = _nearest(list(clues.values()), holds, texts, space)
        return {label: rng.permutation(places[nearest[:, at]])[:MOST_SEEDS] for at, label in enumerate(clues)}

    # The rest has no centre for self-training to find, so every text is placed here.
    claimed = np.transpose(
        [_like_holders(known, holds[:, at], texts, space) for at, known in enumerate(clues.values())]
    )
    claimed = np.where(holds.any(axis=1, keepdims=True), holds, claimed)
    claims = claimed.sum(axis=1)
    found = {label: places[claimed[:, at] & (claims == 1)] for at, label in enumerate(clues)}
    return found | {rest: places[claims == 0]}
