"""How a model of classes builds its tables, and trains them."""

from collections import defaultdict
from typing import Any, cast

import numpy as np
from scipy import sparse

from .._support.notices import warn
from .._support.numbering import ids_in
from .._train.engine.census import Found, in_vocabulary
from .._train.engine.chunks import Schema
from .._train.engine.corpus import Corpus, is_one_shot
from .._train.engine.threads import Order
from .._train.model.objective import Terms
from . import polarity
from .methods import METHODS
from .state import ClassState
from .tables import ClassTables

FOUND_POLARITY_WORDS = 3


class ClassModel(ClassState):
    _skipped_phases: tuple[str, ...] = ()

    @property
    def _tables(self) -> ClassTables:
        return METHODS[self.method](self)

    # The vocabulary.

    def _forget(self) -> None:
        super()._forget()
        self._tables.clear()

    def _schema(self) -> Schema:
        return Schema("labels", self.attributes)

    def _tag_rows(self, tags: list[Any]) -> np.ndarray:
        rows = self._tables.numbers(tags)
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

    def _add_tables(self, found: Found) -> None:
        super()._add_tables(found)
        self._tables.add(found["tags"], in_vocabulary(found["label_words"], found["words"], self.wv))
        if len(self.wv):
            self._choose_polarity_words()

    def _choose_polarity_words(self) -> None:
        counts = self._tables.counts()
        for at, label in enumerate(self.classes):
            if counts.indptr[at] == counts.indptr[at + 1]:
                warn(f"the class {label!r} has no word in the vocabulary (min_count={self.min_count})")
            if self.polarity is not None:
                self.polarity_words[label] = list(self.polarity.get(label, ()))
            elif not self.polarity_words.get(label):
                rows = polarity.typical_words(counts, self.wv.expandos["count"], at, FOUND_POLARITY_WORDS)
                self.polarity_words[label] = [self.wv.index_to_key[row] for row in rows]

    def reset_from(self, other_model: Any) -> None:
        """Take a copy of another model's vocabulary and classes, and start the weights afresh."""
        super().reset_from(other_model)
        if isinstance(other_model, ClassModel):
            self._tables.add(other_model.classes, other_model._tables.counts())
            self._choose_polarity_words()

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """gensim's estimate in bytes, with our own tables."""
        rows = sum(getattr(self, name).nbytes for name in ("pair_word", "pair_count", *ClassTables.ARRAYS))
        return super().estimate_memory(vocab_size, {**(report or {}), "class_rows": rows})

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

    def _admit(self, corpus: Corpus) -> None:
        """A class that starts to use a known word gets a row for it."""
        corpus.cache |= is_one_shot(corpus.rows)  # this pass must not use it up
        counts = sparse.csr_matrix((len(self.classes), len(self.wv)), dtype=np.int64)
        for part in corpus.parts(self._index()):
            counts += part.tag_counts(*counts.shape)
        new = counts - counts.multiply(self._tables.counts() > 0)
        if new.nnz:
            self._tables.add(self.classes, new)

    def _order(self, shared_out: bool) -> Order:
        return "shuffled"  # so that rows sorted by label do no harm

    def _beyond_gensim(self) -> str | None:
        return "classes"

    def _phases(self) -> list[str]:
        return [phase for phase in self._tables.phases() if phase not in self._skipped_phases]

    def _relabel(self, rows: list[Any]) -> None:
        """Forget the classes, and learn those of these rows from the general vectors, which have already trained."""
        self._tables.clear()
        self.corpus_total_words, self.corpus_count = self.scan_vocab(rows)
        self._add_tables(cast(Found, self._scanned))
        self.raw_vocab, self._scanned = defaultdict(int), None
        self._check_trainable()
        self._end_epoch()
        self._skipped_phases = ("general",)
        if self._phases():
            self.min_alpha_yet_reached = self.alpha
            totals: dict[str, Any] = {"total_examples": len(rows), "total_words": self.corpus_total_words}
            self.train(rows, epochs=self.epochs, compute_loss=self.compute_loss, **totals)
        del self._skipped_phases

    def _begin_phase(self, phase: str) -> None:
        super()._begin_phase(phase)
        self._tables.begin(phase)

    def _end_epoch(self) -> None:
        """V(class) follows the general vectors until rows have started from it."""
        if self._settled < len(self.classes):
            rows = [
                np.unique(ids_in(self.wv.key_to_index, self.polarity_words[label]))
                for label in self.classes[self._settled :]
            ]
            self.shift_vectors[self._settled :] = polarity.class_vectors(self.wv.vectors, rows, self.polarity_topn)

    def _phase_terms(self) -> list[Terms]:
        (general,) = super()._phase_terms()
        by_class = [] if self.phase == "general" else [self._tables.terms(general)]
        return by_class if self.phase == "classes" else [general, *by_class]

    def _weights(self) -> dict[str, np.ndarray]:
        ours = {name: getattr(self, name) for name in ClassTables.ARRAYS}
        return super()._weights() | {name: rows for name, rows in ours.items() if rows.size}
