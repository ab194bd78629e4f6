"""`ClassWord2Vec`: Kuang and Davison's class-specific word embeddings, for any number of classes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from . import _settings, _shifts, polarity
from ._attributes import keyed_like, nearest
from ._engine import tables, vocabulary
from ._engine.census import Found, in_vocabulary
from ._engine.chunks import Schema, ids_in
from ._engine.threads import Order
from ._files import FilePath
from ._kernel.arrays import Classes, Paths, huffman
from ._notices import warn
from .export import export
from .sentences import present
from .word2vec import Word2Vec

FOUND_POLARITY_WORDS = 3


class _ByClass(Mapping[Any, Any]):
    """Label to value, made on request."""

    def __init__(self, classes: list[Any], make: Callable[[int], Any]) -> None:
        self._index, self._make = {label: at for at, label in enumerate(classes)}, make

    def __getitem__(self, label: Any) -> Any:
        if label not in self._index:
            raise KeyError(f"there is no class {label!r}; the classes are {list(self._index)}")
        return self._make(self._index[label])

    def __contains__(self, label: Any) -> bool:
        return label in self._index

    def __iter__(self) -> Iterator[Any]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)


class ClassWord2Vec(Word2Vec):
    """Word vectors for each class of labelled sentences. It takes all the arguments of `Word2Vec`.

    Args:
        sentences: `TaggedSentence`s, or `TaggedDocument`s whose tags are labels. A row without a label trains the
            general vectors.
        method: "joint" learns a row for each (word, class) pair in one shared space (the paper's Advanced I with
            `sg=1`, Advanced II with `sg=0`). "shift" adds V(class) to the general vectors (Basic II). "split"
            trains each class alone (Basic I).
        polarity: For each label, a word or several that stand for it. A class left out gets a V(class) of zeros.
            None finds the words by weighted log-odds.
        polarity_topn: V(class) is the mean of this many general vectors nearest to the polarity words.
        class_rate: With "joint", the learning rate of the classes' rows as a multiple of `alpha`. None is 1 for
            skip-gram and 4 for CBOW, which updates a row less often and would keep the other classes' senses.

    Attributes:
        classes: The labels, in the order first seen.
        polarity_words: For each label, the words given or found.
    """

    def __init__(
        self,
        sentences: Iterable[Any] | None = None,
        *args: Any,
        method: str = "joint",
        polarity: Mapping[Any, Any] | None = None,
        polarity_topn: int = 100,
        class_rate: float | None = None,
        **kwargs: Any,
    ) -> None:
        _settings.one_of(("joint", "shift", "split"), method=method)
        _settings.at_least(1, Integral, polarity_topn=polarity_topn)
        _settings.at_least(0, class_rate=class_rate or 0)
        if polarity is not None and not isinstance(polarity, Mapping):
            raise TypeError(f"polarity maps labels to words, as in {{'on-topic': 'hurricane'}}; it is {polarity!r}")
        self.method, self.polarity_topn, self.class_rate = method, polarity_topn, class_rate
        self.polarity = None if polarity is None else {label: present(words) for label, words in polarity.items()}
        self._forget_classes()
        super().__init__(sentences, *args, **kwargs)

    # Classes and their pairs. Class c has the words pair_word[pair_start[c]:pair_start[c + 1]], in rising order.

    def _forget_classes(self) -> None:
        self.classes: list[Any] = []
        self.polarity_words: dict[Any, list[Any]] = {}
        self.pair_start, self.pair_word = np.zeros(1, np.int64), np.zeros(0, np.int32)
        self.pair_count = np.zeros(0, np.int64)
        self.pair_vectors = self.pair_syn1 = self.pair_syn1neg = self.shift_vectors = np.zeros((0, 0), np.float32)
        self._settled = 0  # the classes whose V(class) is fixed and whose rows have started from it

    def _forget(self) -> None:
        super()._forget()
        self._forget_classes()

    def _schema(self) -> Schema:
        return Schema("labels", self.attributes)

    def _class_rows(self, labels: list[Any]) -> np.ndarray:
        return ids_in({label: at for at, label in enumerate(self.classes)}, labels)

    def _tag_rows(self, tags: list[Any]) -> np.ndarray:
        rows = self._class_rows(tags)
        if (rows < 0).any():
            raise ValueError(
                f"the label {tags[rows.argmin()]!r} is new: call build_vocab(sentences, update=True) first"
            )
        return rows

    def _check_found(self, found: Found) -> None:
        super()._check_found(found)
        labels = [*self.classes, *found["tags"]]
        if found["words"] and not labels:
            raise ValueError("no sentence has a label: pass TaggedSentence(words, label=...), or use Word2Vec")
        if found["words"] and (unknown := [label for label in self.polarity or () if label not in labels]):
            raise ValueError(f"polarity names {unknown[0]!r}, which is no sentence's label; the labels are {labels}")

    @property
    def class_counts(self) -> sparse.csr_matrix:
        """How often each word occurs in each class: a sparse matrix of classes x words."""
        return sparse.csr_matrix((self.pair_count, self.pair_word, self.pair_start), (len(self.classes), len(self.wv)))

    def _pair_class(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.pair_start) - 1), np.diff(self.pair_start))

    def _add_tables(self, found: Found) -> None:
        super()._add_tables(found)
        old = self.class_counts.tocoo()
        new = in_vocabulary(found["label_words"], found["words"], self.wv.key_to_index).tocoo()
        self.classes += [found["tags"][at] for at in np.flatnonzero(self._class_rows(found["tags"]) < 0)]
        where = np.r_[old.row, self._class_rows(found["tags"])[new.row]], np.r_[old.col, new.col]
        self._set_pairs(sparse.csr_matrix((np.r_[old.data, new.data], where), (len(self.classes), len(self.wv))))

    def _set_pairs(self, counts: sparse.csr_matrix) -> None:
        """Make room for the pairs in `counts`, which include the old ones. Those keep their rows."""
        old = self._pair_class() << 32 | self.pair_word
        counts.sum_duplicates()
        self.pair_start, self.pair_word = counts.indptr.astype(np.int64), counts.indices.astype(np.int32)
        self.pair_count = counts.data.astype(np.int64)
        kept = np.searchsorted(self._pair_class() << 32 | self.pair_word, old)
        self.shift_vectors = self._grown(self.shift_vectors, np.arange(len(self.shift_vectors)), len(self.classes))
        if self.method != "shift":
            trained, self.pair_vectors = self.pair_vectors, self._first_rows()
            self.pair_vectors[kept] = trained.reshape(len(kept), self.vector_size)
        if self.method == "split" and self.negative:
            self.pair_syn1neg = self._grown(self.pair_syn1neg, kept, len(self.pair_word))
        if self.method == "split" and self.hs:
            self.pair_syn1 = self._grown(self.pair_syn1, kept, len(self.pair_word))
        if len(self.wv):
            self._choose_polarity_words()

    def _grown(self, rows: np.ndarray, places: np.ndarray, count: int) -> np.ndarray:
        result = np.zeros((count, self.vector_size), np.float32)
        result[places] = rows.reshape(len(places), self.vector_size)
        return result

    def _untrained(self) -> np.ndarray:
        """The rows from which each class of "split" starts, and which the words that it never uses keep."""
        kv = self._emptied(self.wv, self.vector_size)
        kv.resize_vectors(self._seed_for(-1))
        return kv.vectors

    def _first_rows(self) -> np.ndarray:
        """Where each pair's row starts."""
        if self.method == "split":
            return (self._untrained() if self._pretrained is None else self.wv.vectors)[self.pair_word]
        rows = self.wv.vectors[self.pair_word]
        if self.sg:
            rows += self.shift_vectors[self._pair_class()]
        return rows

    def _choose_polarity_words(self) -> None:
        counts = self.class_counts
        for at, label in enumerate(self.classes):
            if not counts[at].nnz:
                warn(f"the class {label!r} has no word in the vocabulary (min_count={self.min_count})")
            if self.polarity is not None:
                self.polarity_words[label] = list(self.polarity.get(label, ()))
            elif not self.polarity_words.get(label):
                rows = polarity.typical_words(counts, self.wv.expandos["count"], at, FOUND_POLARITY_WORDS)
                self.polarity_words[label] = [self.wv.index_to_key[row] for row in rows]

    def reset_from(self, other_model: Any) -> None:
        """Take a copy of another model's vocabulary and classes, and start the weights afresh."""
        self._forget_classes()
        super().reset_from(other_model)
        if isinstance(other_model, ClassWord2Vec):
            self.classes, self.pair_start = list(other_model.classes), np.zeros_like(other_model.pair_start)
            counts = other_model.class_counts
            counts.resize(len(self.classes), len(self.wv))
            self._set_pairs(counts)

    def _extra_memory(self) -> dict[str, int]:
        arrays = self.pair_word, self.pair_count, self.pair_vectors, self.pair_syn1, self.pair_syn1neg
        return super()._extra_memory() | {"class_rows": sum(array.nbytes for array in arrays)}

    # Training.

    def _check_trainable(self) -> None:
        super()._check_trainable()
        if not len(self.pair_word):
            raise ValueError(
                "no labelled sentence has a known word: call build_vocab on labelled sentences, with "
                "update=True if the model has a vocabulary"
            )
        for label, words in self.polarity_words.items():
            if unknown := [word for word in words if word not in self.wv.key_to_index]:
                raise ValueError(
                    f"the polarity word {unknown[0]!r} of {label!r} is not in the vocabulary "
                    f"(min_count={self.min_count})"
                )

    def _order(self, shared_out: bool) -> Order:
        return "shuffled"  # so that rows sorted by label do no harm

    def _phases(self) -> list[str]:
        if self.method == "joint" and self._settled < len(self.classes):
            return ["general", "classes"]
        return ["general"] if self.method == "shift" else ["both"]

    def _begin_phase(self, phase: str) -> None:
        super()._begin_phase(phase)
        if phase == "classes" and self._settled < len(self.classes):
            first = self.pair_start[self._settled]
            self.pair_vectors[first:] = self._first_rows()[first:]
            self._settled = len(self.classes)

    def _end_epoch(self) -> None:
        """V(class) follows the general vectors until rows have started from it."""
        if self._settled < len(self.classes):
            rows = [
                np.unique(ids_in(self.wv.key_to_index, self.polarity_words[label]))
                for label in self.classes[self._settled :]
            ]
            self.shift_vectors[self._settled :] = polarity.class_vectors(self.wv.vectors, rows, self.polarity_topn)

    def _phase_terms(self) -> list[dict[str, Any]]:
        general = self._terms(learn=True)
        if self.phase == "general":
            return [general]
        shape, apart = (len(self.pair_word), self.vector_size), self.method == "split"
        locks = tables.locks_of(self.wv, "wv")
        if not apart:
            rate = (1 if self.sg else 4) if self.class_rate is None else self.class_rate
            locks = np.full(1, rate, np.float32)  # frozen general vectors are only where classes start
        rows = tables.table(
            "pair_vectors", self.pair_vectors, shape, locks if len(locks) == 1 else locks[self.pair_word]
        )
        shifts = None
        if not self.sg and not apart:
            shifts = tables.table("shift_vectors", self.shift_vectors, (len(self.classes), self.vector_size), None)
        by_class = general | {"classes": Classes(self.pair_start, self.pair_word, rows, shifts, apart)}
        if apart:
            by_class |= self._split_terms(shape)
        return [by_class] if self.phase == "classes" else [general, by_class]

    def _split_terms(self, shape: tuple[int, int]) -> dict[str, Any]:
        """An output layer, a noise distribution and subsampling for each class."""
        groups = [self.pair_count[lo:hi] for lo, hi in pairwise(self.pair_start)]
        keep = np.concatenate([vocabulary.keep_probability(counts, self.sample) for counts in groups])
        terms: dict[str, Any] = {"attributes": [], "keep": vocabulary.sample_ints(keep)}
        if self.negative:
            noise = tables.count_noise(self.pair_count, self.ns_exponent, self.pair_start)
            terms["outputs"] = tables.table("pair_syn1neg", self.pair_syn1neg, shape, noise=noise)
        if self.hs:
            starts, nodes, codes = zip(*map(huffman, groups), strict=True)
            start = np.cumsum(np.concatenate([[0], *map(np.diff, starts)]), dtype=np.int64)
            node = np.concatenate([own + first for own, first in zip(nodes, self.pair_start, strict=False)])
            terms["paths"] = Paths(start, node.astype(np.int32), np.concatenate(codes))
            terms["nodes"] = tables.table("pair_syn1", self.pair_syn1, shape)
        return terms

    def _weights(self) -> dict[str, np.ndarray]:
        ours = {name: getattr(self, name) for name in ("pair_vectors", "pair_syn1", "pair_syn1neg")}
        return super()._weights() | {name: rows for name, rows in ours.items() if rows.size}

    # Results.

    def _pairs(self, at: int) -> slice:
        return slice(self.pair_start[at], self.pair_start[at + 1])

    def _class_table(self, at: int) -> np.ndarray:
        pairs, shift = self._pairs(at), self.shift_vectors[at]
        if self.method == "split":
            vectors = self._untrained()
            vectors[self.pair_word[pairs]] = self.pair_vectors[pairs]
            return vectors
        vectors = self.wv.vectors + shift
        if at < self._settled:
            vectors[self.pair_word[pairs]] = self.pair_vectors[pairs] + (0 if self.sg else shift)
        return vectors

    @property
    def class_vectors(self) -> dict[Any, np.ndarray]:
        """V(class) for each label."""
        return dict(zip(self.classes, self.shift_vectors.copy(), strict=True))

    @property
    def class_wv(self) -> Mapping[Any, KeyedVectors]:
        """For each label, plain KeyedVectors with the words and row order of `wv`.

        A table is built anew each time it is looked up, so keep the one that you use.
        """
        return _ByClass(self.classes, lambda at: keyed_like(self.wv, self._class_table(at)))

    def compare(self, word: Any, topn: int = 10) -> dict[Any, list[tuple[Any, float]]]:
        """A word's nearest neighbours in each class's table, with their cosines.

        With "split", only the words that a class uses are trained, so only they count.
        """
        _settings.at_least(0, Integral, topn=topn)
        if word not in self.wv.key_to_index:
            raise KeyError(f"{word!r} is not in the vocabulary")
        row, result = self.wv.key_to_index[word], {}
        for at, label in enumerate(self.classes):
            among = self.pair_word[self._pairs(at)] if self.method == "split" else np.arange(len(self.wv))
            vectors = self._class_table(at)
            result[label] = nearest(
                self.wv.index_to_key, vectors, vectors[row], topn * (row in among), among[among != row]
            )
        return result

    def most_shifted(self, topn: int = 20, classes: Iterable[Any] | None = None) -> list[tuple[Any, float]]:
        """The words whose meaning differs most between any two of `classes` (by default, all), with their scores."""
        _settings.at_least(0, Integral, topn=topn)
        if self.method == "split":
            raise ValueError(
                "method='split' gives each class a space of its own, so shifts cannot be measured: use method='joint'"
            )
        numbers = _ByClass(self.classes, int)
        chosen = list(
            dict.fromkeys(numbers[label] for label in (self.classes if classes is None else present(classes)))
        )
        if len(chosen) < 2:
            raise ValueError("a shift needs two classes or more")
        rows = [self._class_table(at)[self.pair_word[self._pairs(at)]] for at in chosen]
        ranked = _shifts.most_shifted(self.class_counts[chosen], rows, topn)
        return [(self.wv.index_to_key[row], score) for row, score in ranked]

    def export(self, folder: FilePath, format: str = "kv") -> dict[Any, Path]:
        """Write a file for each class, and `manifest.json`. Returns each label's path.

        Args:
            folder: Made if it is missing.
            format: "kv", "word2vec", "word2vec-binary", or "projector" for TensorFlow's Embedding Projector.
        """
        self._require_vocabulary()
        return export(self.class_wv, folder, format)
