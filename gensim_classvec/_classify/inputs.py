"""What the network is given at each position of a text."""

import itertools
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors

from .._engine.chunks import ids_in
from ..class_word2vec import ClassWord2Vec
from ..sentences import as_list, is_several
from ..tokens import fold_case, tokenize

SHAPES = 5


class Text(NamedTuple):
    words: list[str]
    written: list[str]  # before lower-casing


def read_texts(texts: Any, lowercase: bool) -> list[Text]:
    """Strings are tokenised; lists of tokens are taken as they are."""
    if hasattr(texts, "columns"):
        if texts.shape[1] != 1:
            raise ValueError(f"the texts are a table of {texts.shape[1]} columns: pass the one that holds the text")
        texts = np.asarray(texts)[:, 0]
    if not is_several(texts):
        raise TypeError(f"pass a list of texts, not one {type(texts).__name__}")
    if getattr(texts, "ndim", 1) == 2 and texts.shape[1] == 1:
        texts = texts[:, 0]
    result = []
    for at, text in enumerate(texts):
        if isinstance(text, str):
            written = tokenize(text, lowercase=False)
            result.append(Text(list(map(fold_case, written)) if lowercase else written, written))
        elif is_several(text):
            words = list(map(str, as_list(getattr(text, "words", text))))
            result.append(Text(words, words))
        else:
            raise ValueError(f"text {at} is {text!r:.40} ({type(text).__name__}), not a string or a list of tokens")
    return result


class Tables:
    """The embeddings, with any pretrained words that the training texts lack."""

    def __init__(self, model: ClassWord2Vec, extra: KeyedVectors, classes: list[Any]) -> None:
        self.model, self.extra = model, extra
        self.index = model.wv.key_to_index | {word: row for row, word in enumerate(extra.index_to_key, len(model.wv))}
        # Vectors from little text share one large component, which would only load the filters' biases.
        self._centre = model.wv.vectors.mean(axis=0)
        self._general = np.vstack([model.wv.vectors, extra.vectors, self._centre]) - self._centre  # last: unknown
        self._class = model._class_rows(classes)
        self._pairs = model._pair_class() << 32 | model.pair_word

    def general(self, rows: np.ndarray) -> np.ndarray:
        return self._general[rows]

    def in_class(self, rows: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Each word's vector in the table of the class beside it, without building those tables."""
        model, classes = self.model, self._class[classes].astype(np.int64)
        shifts = model.shift_vectors[classes] * ((rows >= 0) & (classes >= 0))[..., None]
        vectors, wanted = self._general[rows] + shifts, classes << 32 | rows
        if len(model.pair_vectors):
            at = np.minimum(np.searchsorted(self._pairs, wanted), len(self._pairs) - 1)
            found = self._pairs[at] == wanted
            vectors[found] = model.pair_vectors[at[found]] - self._centre
            if model.method == "joint" and not model.sg:
                vectors[found] += shifts[found]
        return vectors


class Positions:
    """The first `max_length` tokens of some texts, end to end. `evidence` is filled in by the owner."""

    evidence: np.ndarray

    def __init__(self, texts: list[Text], tables: Tables, max_length: int) -> None:
        self.tables, full = tables, np.array([len(text.words) for text in texts], int)
        self.lengths = np.minimum(full, max_length)
        self.starts = self.lengths.cumsum() - self.lengths
        place = np.arange(self.lengths.sum()) - self.starts.repeat(self.lengths)
        self.tokens = place + (full.cumsum() - full).repeat(self.lengths)  # among all the texts' tokens
        self.rows = ids_in(tables.index, list(itertools.chain.from_iterable(t.words[:max_length] for t in texts)))
        forms: dict[str, int] = {}
        written = ids_in(forms, list(itertools.chain.from_iterable(t.written[:max_length] for t in texts)), grow=True)
        looks = np.array([(form.istitle(), form.isupper() and len(form) > 1, form[:1].isdigit()) for form in forms])
        self.shapes = np.c_[
            looks.reshape(-1, 3)[written], 1 / (1 + place), (1 + place) / self.lengths.repeat(self.lengths)
        ]

    def _padded(self, values: np.ndarray, inside: np.ndarray) -> np.ndarray:
        result = np.zeros(inside.shape + values.shape[1:], np.int32 if values.ndim == 1 else np.float32)
        result[inside] = values
        return result

    def batch(self, texts: np.ndarray, recipe: str, evidence: bool, class_tables: bool) -> list[np.ndarray]:
        """The network's inputs for these texts."""
        inside = np.arange(self.lengths[texts].max(initial=1)) < self.lengths[texts, None]
        at = (self.starts[texts, None] + np.arange(inside.shape[1]))[inside]
        rows = self.rows[at]
        ids = self._padded(rows + 2, inside)
        if recipe == "paper":
            return [ids] * len(self.tables.model.classes)
        seen = self.evidence[at].astype(np.float32)
        clues = np.c_[seen.reshape(len(at), seen.shape[1] * seen.shape[2]) * evidence, self.shapes[at]]
        general = self.tables.general(rows)
        # A new text has no label, so each word is read in the class that it and its bigrams point to.
        specific = self.tables.in_class(rows, seen[:, :3, :-1].sum(axis=1).argmax(axis=1)) if class_tables else general
        return [ids, *(self._padded(values, inside) for values in (general, specific, clues))]
