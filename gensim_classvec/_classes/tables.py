"""A model's part for classes: the (class, word) pairs, and the one rule for a word's vector in a class."""

from functools import cached_property
from typing import Any, cast

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from .._support.numbering import ids_in
from .._support.values import MOST_CLASSES, Label
from .._support.vectors import keyed
from .._train.engine.corpus import Corpus, Index
from .._train.engine.counting import VocabularyCounts, in_vocabulary
from .._train.engine.objective import Objective
from .._train.engine.sources import is_one_shot
from .._train.model.parts.part import Part, Plan
from .._train.model.state import ModelState
from . import polarity
from .state import ClassState


def _sorting(labels: list[Any]) -> list[int]:
    """The labels' places in sorted order. Labels that cannot be compared keep the order in which they were seen."""
    try:
        return sorted(range(len(labels)), key=labels.__getitem__)
    except TypeError:
        return list(range(len(labels)))


class ClassTables(Part):
    """Class c has the words `pair_word[pair_start[c]:pair_start[c + 1]]`, in rising order, with their `pair_count`.

    The numbers in `pair_word` are places in `_pair_words`, which is the vocabulary as the tables last saw it.

    `shift_vectors` has each V(class). The first `_settled` classes have had their rows started from it, so theirs is
    fixed. methods.py has a subclass for each method.
    """

    model: ClassState

    ARRAYS = ("pair_vectors", "pair_syn1", "pair_syn1neg")  # a row a pair, or none
    one_space = True  # whether rows of different classes can be compared
    has_senses = True  # whether a word's rows differ by more than a constant

    def __init__(self, model: ClassState) -> None:
        super().__init__(model)
        if len(getattr(model, "pair_word", ())) and model._pair_words != model.wv.index_to_key:
            self._follow_vocabulary()

    # What differs between the methods.

    def _phases(self) -> tuple[str, ...]:
        raise NotImplementedError

    def _class_objective(self, general: Objective) -> Objective:
        """The objective of the classes' rows."""
        raise NotImplementedError

    def _grow(self, kept: np.ndarray) -> None:
        """Give rows to new pairs. `kept` is where the old ones now are."""

    def _move_base(self, places: np.ndarray) -> None:
        """The word that was in row i is now in row `places[i]`, or has gone if that is -1."""

    def general_is_blind(self) -> bool:
        """Whether `wv` is sure to have learned nothing from the labels."""
        return True

    def _base(self) -> np.ndarray:
        """A row for each word, for the classes that have none of their own."""
        return self.model.wv.vectors

    def offsets(self, classes: np.ndarray) -> np.ndarray:
        """What each class adds to a row of the base."""
        return self.model.shift_vectors[classes]

    def _own_offsets(self, classes: np.ndarray) -> np.ndarray | int:
        """What each class adds to a row of its own."""
        return 0

    def _with_rows(self) -> int:
        """The first so many classes have rows of their own."""
        return 0

    # As a part.

    def plan(self, plan: Plan) -> Plan:
        """The jobs are shuffled, so that rows sorted by label do no harm."""
        schema = plan.schema._replace(tags="labels", strings=None)
        return plan._replace(schema=schema, order="shuffled", phases=self._phases(), beyond_gensim="classes")

    def index(self, index: Index) -> Index:
        return index._replace(tag_rows=self._known_numbers)

    def check_counts(self, counted: VocabularyCounts) -> None:
        if not counted["words"]:
            return
        labels = [*self.model.classes, *counted["tags"]]
        if len(labels) > MOST_CLASSES and len(set(labels)) > MOST_CLASSES:
            raise ValueError(
                f"there are {len(set(labels)):,} classes, and the limit is {MOST_CLASSES:,}: check that these are "
                "labels and not ids. For a vector for each document, use Doc2Vec"
            )
        if not labels:
            raise ValueError(
                "no sentence has a label: pass labels=, or TaggedSentence(words, label=...), or use Word2Vec"
            )
        if unknown := [label for label in self.model.polarity or () if label not in labels]:
            raise ValueError(f"polarity names {unknown[0]!r}, which is no sentence's label; the labels are {labels}")

    def add(self, counted: VocabularyCounts, update: bool) -> None:
        labels, counts = list(counted["tags"]), in_vocabulary(counted["label_words"], counted["words"], self.model.wv)
        order = _sorting(labels)
        self._count([labels[at] for at in order], counts.tocsr()[order])
        if len(self.model.wv):
            polarity.choose_words(self.model, self.counts())

    def copy_from(self, other_model: ModelState) -> None:
        if hasattr(other_model, "pair_word"):
            other = cast(ClassState, other_model)
            self._count(other.classes, ClassTables(other).counts())
            polarity.choose_words(self.model, self.counts())

    def memory(self) -> dict[str, int]:
        return {
            "class_rows": sum(getattr(self.model, name).nbytes for name in ("pair_word", "pair_count", *self.ARRAYS))
        }

    def check_trainable(self) -> None:
        if not len(self.model.pair_word):
            raise ValueError(
                "no labelled sentence has a known word: call build_vocab on labelled sentences, with "
                "update=True if the model has a vocabulary"
            )
        polarity.check_words(self.model)

    def admit(self, corpus: Corpus, index: Index) -> None:
        """A class that starts to use a known word gets a row for it."""
        corpus.cache |= is_one_shot(corpus.rows)  # this pass must not use it up
        counts = sparse.csr_matrix((len(self.model.classes), len(self.model.wv)), dtype=np.int64)
        for text in corpus.texts(index):
            counts += text.tag_counts(*counts.shape)
        new = counts - counts.multiply(self.counts() > 0)
        if new.nnz:
            self._count(self.model.classes, new)

    def objectives(self, objectives: list[Objective], learn: bool) -> list[Objective]:
        (general,), phase = objectives, self.model.phase
        if phase == "general":
            return [general]
        return [self._class_objective(general)] if phase == "classes" else [general, self._class_objective(general)]

    def after_training(self) -> None:
        """V(class) follows the general vectors until rows have started from it."""
        model = self.model
        if unsettled := model.classes[model._settled :]:
            rows = [np.unique(ids_in(model.wv.key_to_index, model.polarity_words[label])) for label in unsettled]
            model.shift_vectors[model._settled :] = polarity.class_vectors(model.wv.vectors, rows, model.polarity_topn)

    def clear(self) -> None:
        model = self.model
        model.classes, model.polarity_words, model._settled = [], {}, 0
        model.pair_start = np.zeros(1, np.int64)
        model.pair_word = np.zeros(0, np.int32)
        model._pair_words = []
        model.pair_count = np.zeros(0, np.int64)
        for name in (*self.ARRAYS, "shift_vectors", "split_start"):
            setattr(model, name, np.zeros((0, 0), np.float32))

    # The pairs.

    def _follow_vocabulary(self) -> None:
        """gensim lets users sort `wv`, add to it and cut it short. Each word keeps its rows."""
        model, wv = self.model, self.model.wv
        places = ids_in({word: at for at, word in enumerate(wv.index_to_key)}, model._pair_words)
        if (places != np.arange(len(places))).any():
            self._move_base(places)
            words, classes = places[model.pair_word], self.pair_class()
            order = np.lexsort((words, classes))
            order = order[words[order] >= 0]
            for name in ("pair_count", *self.ARRAYS):
                if len(getattr(model, name)):
                    setattr(model, name, getattr(model, name)[order])
            model.pair_word = words[order].astype(np.int32)
            model.pair_start = np.searchsorted(classes[order], np.arange(len(model.classes) + 1)).astype(np.int64)
            if model.negative and len(places) == len(wv) == len(model.syn1neg) and (places >= 0).all():
                model.syn1neg = model.syn1neg[np.argsort(places)]  # or further training would undo the tables
                model.make_cum_table()
        model._pair_words = list(wv.index_to_key)

    def _known_numbers(self, labels: list[Label]) -> np.ndarray:
        numbers = self.numbers(labels)
        if (numbers < 0).any():
            new = labels[numbers.argmin()]
            raise ValueError(f"the label {new!r} is new: call build_vocab(sentences, update=True) first")
        return numbers

    def numbers(self, labels: list[Label]) -> np.ndarray:
        """Each label's place among the classes, or -1."""
        return ids_in({label: at for at, label in enumerate(self.model.classes)}, labels)

    def counts(self) -> sparse.csr_matrix:
        """Classes x words, in arrays of its own."""
        model = self.model
        arrays = model.pair_count, model.pair_word, model.pair_start
        return sparse.csr_matrix(arrays, (len(model.pair_start) - 1, len(model.wv)), copy=True)

    def used(self, at: int) -> tuple[np.ndarray, np.ndarray]:
        """The words that a class uses, and how often."""
        pairs = slice(*self.model.pair_start[at : at + 2])
        return self.model.pair_word[pairs], self.model.pair_count[pairs]

    def uses(self, word: int) -> np.ndarray:
        """How often each class uses a word."""
        model, counts = self.model, np.zeros(len(self.model.classes), np.int64)
        pairs = np.flatnonzero(model.pair_word == word)
        counts[np.searchsorted(model.pair_start, pairs, side="right") - 1] = model.pair_count[pairs]
        return counts

    def pair_class(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.model.pair_start) - 1, dtype=np.int64), np.diff(self.model.pair_start))

    @cached_property
    def _keys(self) -> np.ndarray:
        return self.pair_class() << 32 | self.model.pair_word

    def _count(self, labels: list[Label], counts: sparse.csr_matrix) -> None:
        """Count more uses: labels x words. Pairs that were there keep their rows."""
        model = self.model
        old = self.counts().tocoo()
        new = counts.tocoo()
        old_keys = self._keys
        model.classes += [labels[at] for at in np.flatnonzero(self.numbers(labels) < 0)]
        where = np.r_[old.row, self.numbers(labels)[new.row]], np.r_[old.col, new.col]
        counts = sparse.csr_matrix((np.r_[old.data, new.data], where), (len(model.classes), len(model.wv)))
        counts.sum_duplicates()
        model.pair_start = counts.indptr.astype(np.int64)
        model.pair_word = counts.indices.astype(np.int32)
        model.pair_count = counts.data.astype(np.int64)
        model._pair_words = list(model.wv.index_to_key)
        del self._keys
        shifts = np.zeros((len(model.classes), model.vector_size), np.float32)
        model.shift_vectors = self._placed(model.shift_vectors, np.arange(len(model.shift_vectors)), shifts)
        self._grow(np.searchsorted(self._keys, old_keys))

    @staticmethod
    def _placed(rows: np.ndarray, places: np.ndarray, among: np.ndarray) -> np.ndarray:
        among[places] = rows.reshape(len(places), among.shape[1])
        return among

    # The rule.

    def vectors(self, words: np.ndarray, classes: np.ndarray | int, origin: np.ndarray | int = 0) -> np.ndarray:
        """Each word's vector in the class beside it, or in the one class, as seen from `origin`."""
        classes = np.broadcast_to(np.asarray(classes, np.int64), words.shape)
        vectors = self._base()[words] - origin + self.offsets(classes)
        if self._with_rows() and len(self._keys):
            wanted = classes << 32 | words
            pairs = np.minimum(np.searchsorted(self._keys, wanted), len(self._keys) - 1)
            has_row = (self._keys[pairs] == wanted) & (classes < self._with_rows())
            vectors[has_row] = self.model.pair_vectors[pairs[has_row]] - origin + self._own_offsets(classes[has_row])
        return vectors

    def keyed_vectors(self, at: int, min_count: int) -> KeyedVectors:
        """The words that a class uses so often, in the order of `wv`, sharing nothing with the model."""
        wv, (used, uses) = self.model.wv, self.used(at)
        counts = np.zeros(len(wv), np.int64)
        counts[used] = uses
        rows = np.flatnonzero(counts >= min_count)
        if not len(rows):
            raise ValueError(f"the class {self.model.classes[at]!r} uses no word {min_count} times: lower min_count")
        kv = keyed([wv.index_to_key[row] for row in rows], self.vectors(rows, at))
        kv.expandos = {"count": wv.expandos["count"][rows], "class_count": counts[rows]}
        return kv
