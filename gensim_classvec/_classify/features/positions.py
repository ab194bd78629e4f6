"""What the network is given at each position of a text."""

import itertools

import numpy as np
from gensim.models import KeyedVectors

from ..._support.numbering import ids_in
from ..._support.values import Label, Word
from ...class_word2vec import ClassWord2Vec
from .texts import Tokenized

SHAPES = 5
BATCH_TOKENS = 1024  # more would outgrow the cache


class EmbeddingLookup:
    """The embeddings, with any pretrained words that the training texts lack."""

    def __init__(self, model: ClassWord2Vec, extra: KeyedVectors, classes: list[Label]) -> None:
        self._tables, self._words = model._tables, len(model.wv)
        self.index = model.wv.key_to_index | {word: row for row, word in enumerate(extra.index_to_key, len(model.wv))}
        # Vectors from little text share one large component, which would only load the filters' biases.
        self._centre = model.wv.vectors.mean(axis=0)
        self._general = np.vstack([model.wv.vectors, extra.vectors, self._centre]) - self._centre  # last: unknown
        self._class = self._tables.numbers(classes)

    def general(self, rows: np.ndarray) -> np.ndarray:
        return self._general[rows]

    def in_class(self, rows: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Each word's vector in the table of the class beside it, without building those tables."""
        classes = self._class[classes]
        vectors = self._general[rows] + self._tables.offsets(classes) * ((rows >= 0) & (classes >= 0))[..., None]
        known = (rows >= 0) & (rows < self._words) & (classes >= 0)
        vectors[known] = self._tables.vectors(rows[known], classes[known], origin=self._centre)
        return vectors


def _rounded(length: int) -> int:
    """Up to 8, 16, 24, 32, 48, 64, 96 and so on: JAX and GPUs compile the network anew for each shape."""
    step = max(1 << max((length - 1).bit_length() - 2, 0), 8)
    return -(-length // step) * step


class Positions:
    """The first `max_length` tokens of some texts, end to end."""

    def __init__(self, texts: list[Tokenized], index: dict[Word, int], max_length: int) -> None:
        full = np.array([len(text.words) for text in texts], np.int64)
        self.lengths = np.minimum(full, max_length)
        self.starts = self.lengths.cumsum() - self.lengths
        place = np.arange(self.lengths.sum()) - self.starts.repeat(self.lengths)
        self.tokens = place + (full.cumsum() - full).repeat(self.lengths)  # among all the texts' tokens
        self.rows = ids_in(index, list(itertools.chain.from_iterable(t.words[:max_length] for t in texts)))
        forms: dict[str, int] = {}
        written = ids_in(forms, list(itertools.chain.from_iterable(t.written[:max_length] for t in texts)), grow=True)
        looks = np.array([(form.istitle(), form.isupper() and len(form) > 1, form[:1].isdigit()) for form in forms])
        self.shapes = np.c_[
            looks.reshape(-1, 3)[written], 1 / (1 + place), (1 + place) / self.lengths.repeat(self.lengths)
        ].astype(np.float32)

    def of(self, texts: np.ndarray) -> np.ndarray:
        """The positions of these texts."""
        lengths = self.lengths[texts]
        return np.arange(lengths.sum()) + (self.starts[texts] - (lengths.cumsum() - lengths)).repeat(lengths)

    def padded(self, texts: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Values for the positions of these texts, as a batch for Keras."""
        inside = np.arange(_rounded(int(self.lengths[texts].max(initial=1)))) < self.lengths[texts, None]
        result = np.zeros(inside.shape + values.shape[1:], np.int32 if values.ndim == 1 else np.float32)
        result[inside] = values
        return result

    def batches(self, texts: np.ndarray) -> list[np.ndarray]:
        """These texts in runs that are small enough to score at once."""
        return np.split(texts, np.flatnonzero(np.diff(self.lengths[texts].cumsum() // BATCH_TOKENS)) + 1)
