"""A first guess with no labels: from each class's words, or from the number of classes alone.

Both give every text of the pool a score for each class, and the surest texts become the seeds of self-training.
"""

import itertools
import warnings
from collections import Counter
from collections.abc import Hashable

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.utils.extmath import randomized_svd

from .._support.log_ratios import typical_words
from .._support.vectors import unit
from .features.texts import Tokenized, words_in
from .polarity import Phrase, texts_with
from .space import TextSpace

IN_PASSING = 0.25  # of the texts that hold a class's word
SHORTEST_STEM = 5  # letters. "Flooding" and "#yycflood" hold "flood", but "party" does not hold "art"
LSA_SIZE, LSA_SHARE = 300, 0.36  # of a vector's squared length, when classes are sought
NEIGHBOURS, STARTS = 15, 20
NAMING_WORDS, CLASS_WORDS = 3, 8


def _without(text: Tokenized, phrases: list[Phrase]) -> Tokenized:
    """With no form of the words left in it."""
    stems = [token.casefold() for phrase in phrases for token in phrase.tokens]
    kept = [at for at, word in enumerate(text.words) if not any(stem in word.casefold() for stem in stems)]
    return Tokenized([text.words[at] for at in kept], [text.written[at] for at in kept])


def _matching_texts(phrases: list[Phrase], texts: list[Tokenized]) -> list[int]:
    stems = [phrase.written.casefold() for phrase in phrases if len(phrase.written) >= SHORTEST_STEM]
    words = set(itertools.chain.from_iterable(words_in(texts))) if stems else set()
    longer = {word for word in words if any(stem in word.casefold() for stem in stems)}
    return texts_with(phrases, texts) + [at for at, text in enumerate(texts) if not longer.isdisjoint(text.words)]


class WordScores:
    """A text's score for a class is its cosine with the centre of the class's words and of the texts that hold them."""

    def __init__(self, phrases: list[list[Phrase] | None], pool: list[Tokenized], space: TextSpace) -> None:
        """`phrases` has a list for each class that `polarity` names. An empty one takes what fits no other."""
        self.space, self.rest = space, phrases.index([]) if [] in phrases else None
        self.holds = np.zeros((len(pool), len(phrases)), bool)
        self.centres = np.zeros((len(phrases), space.pool.shape[1]), np.float32)
        self.least = np.zeros(len(phrases))  # the cosine of a text of the class that only just belongs
        for at, own in enumerate(phrases):
            self.holds[_matching_texts(own or [], pool), at] = True
        alone = self.holds & (self.holds.sum(axis=1, keepdims=True) == 1)
        alone |= self.holds & ~alone.any(axis=0)  # a word that never comes without another class's
        for at, own in enumerate(phrases):
            if own:
                words = [token for phrase in own for token in phrase.tokens]
                named = unit(space.vectors([Tokenized(words, words)])[0])
                self.centres[at] = unit(unit(alone[:, at] @ space.pool) + named)
            if own and self.rest is not None and alone[:, at].any():
                matches = [_without(pool[row], own) for row in np.flatnonzero(alone[:, at])[:200]]
                self.least[at] = np.quantile(space.vectors(matches) @ self.centres[at], IN_PASSING)

    def scores(self, vectors: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Texts x classes. A class with no words has the centre of its labelled texts, whose vectors are given."""
        centres, least = self.centres.copy(), self.least.copy()
        for at in np.unique(classes):
            own = vectors[classes == at]
            if not centres[at].any() and at != self.rest:
                centres[at] = unit(own.sum(axis=0))
                least[at] = np.quantile((own * unit(own.sum(axis=0) - own)).sum(axis=1), IN_PASSING)
        cosines = self.space.pool @ centres.T
        if self.rest is None:
            return cosines
        scores = np.where(centres.any(axis=1), cosines - least + self.holds, -1)
        scores[:, self.rest] = 0
        return scores


def _smoothed(vectors: np.ndarray) -> np.ndarray:
    """Half a text's own vector, and half the mean of its nearest texts'."""
    count, means = min(NEIGHBOURS, len(vectors) - 1), []
    for block in np.array_split(vectors, len(vectors) // 1000 + 1):
        nearest = np.argpartition(-block @ vectors.T, count, axis=1)[:, :count]
        means.append(vectors[nearest].mean(axis=1))
    return unit(vectors + np.concatenate(means))


def cluster_scores(pool: list[Tokenized], space: TextSpace, n_classes: int, seed: int) -> np.ndarray:
    """Each text's cosine with the centres of k-means. LSA adds the words themselves, which tell close topics apart."""
    by_word = TfidfVectorizer(analyzer=list, sublinear_tf=True, dtype=np.float32).fit_transform(words_in(pool))
    left, strengths, _ = randomized_svd(by_word, LSA_SIZE, n_iter=2, random_state=seed)
    lsa = unit(left * strengths)
    vectors = _smoothed(np.hstack([(1 - LSA_SHARE) ** 0.5 * space.pool, LSA_SHARE**0.5 * unit(lsa - lsa.mean(axis=0))]))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # too few distinct texts, which the caller reports
        centres = KMeans(n_classes, n_init=STARTS, random_state=seed).fit(vectors).cluster_centers_
    return vectors @ unit(centres).T


def class_words(texts: list[Tokenized], classes: np.ndarray, n_classes: int) -> list[list[str]]:
    """Each class's most typical words, by the texts that hold them. No word is given to two classes."""
    counter = CountVectorizer(analyzer=lambda words: [word for word in words if word.isalpha()] or [""], binary=True)
    holds = counter.fit_transform(words_in(texts))
    members = sparse.csr_matrix((np.ones(len(texts)), (classes, np.arange(len(texts)))), (n_classes, len(texts)))
    counts, words = (members @ holds).tocsr(), counter.get_feature_names_out()
    totals, taken = np.asarray(counts.sum(axis=0)).ravel(), Counter[Hashable]()
    found = []
    for at in range(n_classes):
        ranked = words[typical_words(counts, totals, at, CLASS_WORDS * n_classes)]
        found.append([word for word in ranked if word and word.casefold() not in taken][:CLASS_WORDS])
        taken.update(word.casefold() for word in found[-1])
    return found


def class_names(words: list[list[str]]) -> list[str]:
    return ["_".join(own[:NAMING_WORDS]) or f"class_{at + 1}" for at, own in enumerate(words)]
