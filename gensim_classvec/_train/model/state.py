"""What every model holds."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..._support.files import FilePath
from ..engine.census import Found
from . import pretrained, stock


class State(stock.Word2Vec, metaclass=stock.StandIn):
    """Each part of `Model` builds on this."""

    wv: KeyedVectors
    av: dict[str, KeyedVectors]
    workers: int
    epochs: int
    min_count: int
    sample: float
    alpha: float
    min_alpha: float
    loss_history: list[float]
    phase: str | None
    _usual: dict[str, np.ndarray]  # see attributes.add_values
    _scanned: Found | None  # as long as its raw_vocab is kept
    _found: Found | None  # between prepare_vocab and prepare_weights
    _resume: dict[str, Any]  # only in a checkpoint

    _stock: type = stock.Word2Vec  # the class that it stands in for
    _word_rows = "vectors"  # the array of `wv` that has a trained row for each word

    def _configure(
        self,
        attributes: Iterable[str] | None,
        pretrained: Any,
        freeze_words: bool,
        shared_negatives: bool,
        cache_corpus: bool | None,
        progress: bool | None,
        cache_dir: FilePath | None,
    ) -> None:
        if freeze_words and pretrained is None:
            raise ValueError("freeze_words=True freezes the words found in pretrained=, which was not given")
        names = [attributes] if isinstance(attributes, str) else attributes
        self.attributes = None if names is None else tuple(dict.fromkeys(names))
        self._pretrained, self._had_pretrained = pretrained, False
        self.freeze_words, self.shared_negatives = freeze_words, shared_negatives
        self.cache_corpus, self.progress = cache_corpus, progress
        self.cache_dir = None if cache_dir is None else os.fspath(cache_dir)
        self.av, self._usual, self._scanned, self._found, self._highest_count = {}, {}, None, None, 0
        self.loss_history, self.stop_training, self.stop_phase, self.phase = [], False, False, None

    def use_pretrained(self, source: Any) -> None:
        """Start the words that are added from now on from these vectors. A saved model does not keep them."""
        vectors = pretrained.load_vectors(source)
        if vectors.vector_size != self.vector_size:
            raise ValueError(
                f"the pretrained vectors have {vectors.vector_size} dimensions, but vector_size={self.vector_size}"
            )
        self._pretrained, self._had_pretrained = vectors, True

    def _beyond_gensim(self) -> str | None:
        """What the model learns that gensim's own class cannot."""
        return "attributes" if self.av or self.attributes else None

    def _layers(self) -> list[str]:
        return ["syn1"] * bool(self.hs) + ["syn1neg"] * bool(self.negative)

    def _seed_for(self, table: int) -> int:
        """A seed for each table, so that no two start alike."""
        return (self.seed or 0) + 7919 * (table + 1)

    def _require_vocabulary(self) -> None:
        if not self.wv.key_to_index and self._highest_count:
            raise RuntimeError(
                f"the vocabulary is empty: min_count={self.effective_min_count} (with any trim_rule) "
                f"removes every word, as the highest count is {self._highest_count}"
            )
        if not self.wv.key_to_index:
            raise RuntimeError("you must first build vocabulary, from a corpus that holds words")
