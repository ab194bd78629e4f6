"""What a trained model can be asked."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..._support.cores import thread_count
from ..._support.notices import warn
from ..._support.vectors import keyed_like, nearest
from ..engine.chunks import Schema, read_rows
from ..engine.threads import each_sentence
from . import attributes, objective
from .building import STRINGS, Building


class Queries(Building):
    def score(
        self,
        sentences: Iterable[Any],
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> np.ndarray:
        """The log-probability of each sentence under the general word vectors. It needs `hs=1`."""
        self._require_vocabulary()
        if not self.hs:
            raise RuntimeError("score needs hierarchical softmax: train with hs=1, negative=0")
        if self.layer1_size != self.vector_size:
            raise RuntimeError("score is not defined for dm_concat=1")
        plain = replace(objective.word_terms(self, learn=False), outputs=None, keep=None, shrink=False)
        goal, index, rows = plain.objective(want_loss=True), self._index()._replace(values={}), iter(sentences)
        chunks = read_rows(itertools.islice(rows, int(total_sentences)), Schema(strings=STRINGS))
        losses = [each_sentence(goal, index.encode(chunk), thread_count(self.workers), 0, 0, 0, 1) for chunk in chunks]
        if next(rows, None) is not None:
            warn(f"only the first {total_sentences} sentences were scored: raise total_sentences")
        return -np.concatenate([np.zeros(0), *losses]).astype(np.float32)

    def _attribute(self, name: str) -> KeyedVectors:
        if name not in self.av:
            raise KeyError(f"the model has no attribute {name!r}; it has {list(self.av)}")
        return self.av[name]

    def words_near(self, attribute: str, value: Any, topn: int = 10) -> list[tuple[Any, float]]:
        """The words nearest to a value of an attribute, with their cosines.

        In CBOW a value is a row of the output layer, so it is compared with the words' rows there.
        """
        av = self._attribute(attribute)
        if value not in av.key_to_index:
            raise KeyError(f"the attribute {attribute!r} has no value {value!r}")
        vectors = self.wv.vectors if self.sg else attributes.output_vectors(self)
        return nearest(self.wv.index_to_key, vectors, av.vectors[av.key_to_index[value]], topn)

    def composed_wv(self, attribute: str) -> KeyedVectors:
        """For each word, its unit vector plus the unit vector of its commonest value, such as its lemma."""
        vectors = attributes.compose(self.wv, self._attribute(attribute), self._usual[attribute])
        return keyed_like(self.wv, vectors)
