"""A vector for each text that says what it is about, learned from the texts alone."""

import itertools
from collections import Counter
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ..._support.numbering import ids_in
from ..._support.vectors import keyed, unit
from ...word2vec import Word2Vec
from ..embeddings import trim_rule

SIZE, WINDOW = 200, 20  # so wide a window finds what a word is about, and not its part of speech
TOKENS_TRAINED = 15_000_000  # over all epochs: a small text is read many times
FEWEST_EPOCHS, MOST_EPOCHS = 2, 30
LARGE = 500_000  # tokens. A smaller text cannot spare as many uses of its common words
MOST_WORDS = 100_000
CENTRED_ON = 20_000  # texts


def _counts(texts: list[list[str]], index: dict[str, int]) -> sparse.csr_matrix:
    """Texts x words."""
    words = ids_in(index, list(itertools.chain.from_iterable(texts)))
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    known = words >= 0
    return sparse.csr_matrix((np.ones(known.sum(), np.float32), (rows[known], words[known])), (len(texts), len(index)))


class TopicSpace(NamedTuple):
    words: KeyedVectors  # each row's length is its word's inverse document frequency
    centre: np.ndarray  # what all texts share

    @classmethod
    def learn(cls, texts: list[list[str]], uses: Counter[str], seed: int, progress: bool | None) -> "TopicSpace":
        tokens = uses.total()
        model = Word2Vec(
            texts,
            sg=1,
            vector_size=SIZE,
            window=WINDOW,
            min_count=min(2, max(uses.values())),
            max_final_vocab=MOST_WORDS,
            sample=1e-4 if tokens > LARGE else 1e-3,
            epochs=int(np.clip(TOKENS_TRAINED // tokens, FEWEST_EPOCHS, MOST_EPOCHS)),
            trim_rule=trim_rule,
            device="cpu",
            workers=1,  # one seed, one result
            seed=seed,
            progress=progress,
        )
        # With the output rows added, words that occur together are close, and not only those in the same company.
        rows = model.wv.vectors + model.syn1neg
        frequency = _counts(texts, model.wv.key_to_index).getnnz(axis=0)
        idf = np.log((1 + len(texts)) / (1 + frequency)) + 1
        words = keyed(model.wv.index_to_key, unit(rows - rows.mean(axis=0)) * idf[:, None].astype(np.float32))
        uncentred = cls(words, np.zeros(SIZE, np.float32))
        return cls(words, uncentred.vectors(texts[:CENTRED_ON]).mean(axis=0))

    def vectors(self, texts: list[list[str]]) -> np.ndarray:
        """The TF-IDF sum of each text's words, at length 1. A text with no known word gets zeros."""
        counts = _counts(texts, self.words.key_to_index)
        counts.data = 1 + np.log(counts.data)
        has_words = counts.getnnz(axis=1) > 0
        return unit(unit(counts @ self.words.vectors) - self.centre) * has_words[:, None]
