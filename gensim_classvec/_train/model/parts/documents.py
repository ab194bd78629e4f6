"""A row for each document's tag. As in gensim, integer tags are the first rows, and only the others are indexed."""

from collections.abc import Hashable
from dataclasses import replace
from typing import TypeGuard, cast

import numpy as np

from ...._support import vectors
from ...._support.notices import logger, warn
from ...._support.numbering import ids_in
from ...engine import tables
from ...engine.corpus import Index
from ...engine.counting import VocabularyCounts
from ...engine.objective import Objective, Table, TagRows, Target
from ...engine.vocabulary import NULL_WORD
from ..state import DocumentState, ModelState
from .part import Part, Plan, seed_for

STRINGS = "Each 'words' should be a list of words (usually unicode strings)."  # gensim's warning
MOST_UNUSED_ROWS = 2**26  # that an integer tag may make


def _is_row(tag: Hashable) -> TypeGuard[int]:
    return isinstance(tag, int | np.integer)


class Documents(Part):
    model: DocumentState

    @property
    def is_attribute(self) -> bool:
        """Whether a document is an attribute of its words, as in Niu et al.'s DW."""
        return self.model.objective == "dw"

    @property
    def tag_count(self) -> int | None:
        """That every document must have, where they are laid end to end with the window."""
        return self.model.dm_tag_count if self.model.dm and self.model.dm_concat else None

    @property
    def rate(self) -> float:
        """Skip-gram's DW updates a document once for each pair of a window; at the full rate it learns noise."""
        return 1 / (2 * self.model.window) if self.is_attribute and not self.model.dm else 1

    @property
    def _trains_words(self) -> bool:
        return bool(self.model.dm or self.model.dbow_words or self.is_attribute)

    @property
    def _uses_window(self) -> bool:
        return self._trains_words or bool(self.model.av)

    def plan(self, plan: Plan) -> Plan:
        schema = plan.schema._replace(tags="documents", strings=STRINGS, tag_count=self.tag_count)
        plan = plan._replace(schema=schema, uses_window=self._uses_window)
        if self.tag_count is not None:
            plan = plan._replace(options=(*plan.options, "dm_concat=1"))
        # "pv" reads in gensim's order, and so gives gensim's results.
        return plan._replace(order="shuffled", beyond_gensim="objective='dw'") if self.is_attribute else plan

    def index(self, index: Index) -> Index:
        return index._replace(tag_rows=self._rows_to_train)

    def _numbered(self) -> int:
        return len(self.model.dv) - len(self.model.dv.key_to_index)

    def _rows(self, tags: list[Hashable]) -> np.ndarray:
        rows = ids_in(self.model.dv.key_to_index, tags)
        numbered = self._numbered()
        for at in np.flatnonzero(rows < 0):
            if _is_row(tag := tags[at]) and tag < numbered:
                rows[at] = tag
        return rows

    def _rows_to_train(self, tags: list[Hashable]) -> np.ndarray:
        rows = self._rows(tags)
        if (rows < 0).any():
            warn(
                f"tags such as {tags[rows.argmin()]!r} have no vector and are not trained: call "
                "build_vocab(documents, update=True) first"
            )
        return rows

    def _new(self, tags: list[Hashable]) -> tuple[list[Hashable], int]:
        """The tags that have no row, and how many rows the integers among them add."""
        new = [tags[at] for at in np.flatnonzero(self._rows(tags) < 0)]
        numbered = self._numbered()
        return new, max((int(tag) + 1 for tag in new if _is_row(tag)), default=numbered) - numbered

    def rows_for(self, tags: list[Hashable]) -> int:
        """How many rows these tags would add."""
        new, added_numbers = self._new(tags)
        return added_numbers + len(new) - sum(map(_is_row, new))

    def check_counts(self, counted: VocabularyCounts) -> None:
        new, added_numbers = self._new(counted["tags"])
        unused = max(added_numbers - len(new), 0)
        try:
            if unused > MOST_UNUSED_ROWS:
                raise MemoryError
            np.empty((unused, self.model.vector_size + 16), np.float32)  # 16 for a row's key and counts
        except MemoryError:
            raise ValueError(
                f"the tag {self._numbered() + added_numbers - 1} would make {unused:,} unused rows, as an integer tag "
                "is a row number: make it a string"
            ) from None

    def add(self, counted: VocabularyCounts, update: bool) -> None:
        dv = self.model.dv
        tags = counted["tags"]
        seed = seed_for(self.model, 0)
        dv.resize_vectors(seed)  # for tags that gensim's own scan has put there
        new, added_numbers = self._new(tags)
        numbered = self._numbered()
        if added_numbers > len(tags) + 1:
            logger.warning(
                "the highest integer tag, %i, makes %i rows that no document uses",
                numbered + added_numbers - 1,
                added_numbers - sum(map(_is_row, new)),
            )
        first_named = numbered + added_numbers
        names = [*dv.index_to_key[numbered:], *(tag for tag in new if not _is_row(tag))]
        old_rows = np.r_[:numbered, first_named : len(dv) + added_numbers]  # new integers push the named rows down
        old_vectors = dv.vectors
        old_locks = tables.locks_of(dv, "dv")
        old_expandos = dv.expandos

        vectors.clear(dv)
        dv.index_to_key = [*range(first_named), *names]
        dv.key_to_index = {tag: row for row, tag in enumerate(names, first_named)}
        dv.resize_vectors(seed)
        dv.vectors[old_rows] = old_vectors
        dv.vectors_lockf = old_locks
        if len(old_locks) > 1:
            dv.vectors_lockf = np.ones(len(dv), np.float32)
            dv.vectors_lockf[old_rows] = old_locks
        zeros = np.zeros(len(old_rows), np.int64)
        for name, values in ({"doc_count": zeros, "word_count": zeros} | old_expandos).items():
            dv.expandos[name] = np.zeros(len(dv), values.dtype)
            dv.expandos[name][old_rows] = values
        rows = self._rows(tags)
        dv.expandos["doc_count"][rows] += counted["tag_sentences"]
        dv.expandos["word_count"][rows] += counted["tag_tokens"]

    def clear(self) -> None:
        vectors.clear(self.model.dv)

    def copy_from(self, other_model: ModelState) -> None:
        vectors.copy_keys(cast(DocumentState, other_model).dv, self.model.dv).resize_vectors(seed_for(self.model, 0))

    def check_trainable(self) -> None:
        if not len(self.model.dv) and (self.is_attribute or not self._trains_words):
            raise ValueError("the model has no document tags: call build_vocab on tagged documents")

    def objectives(self, objectives: list[Objective], learn: bool) -> list[Objective]:
        """Without `learn` there are no tags, since inference brings its own."""
        (general,), model, dv = objectives, self.model, self.model.dv
        if not (self._trains_words if learn else model.dm):
            general = general.with_words(None)
        if not (self._uses_window if learn else model.dm or self.is_attribute):
            general = replace(general, window=0)
        if self.tag_count is not None:
            general = replace(general, pooling="concat", null_word=model.wv.key_to_index[NULL_WORD])
        if not learn:
            return [general]
        table = tables.table("dv.vectors", dv.vectors, (len(dv), model.vector_size), tables.locks_of(dv, "dv"))
        if self.is_attribute and model.dm:
            noise = tables.count_noise(dv.expandos["word_count"], model.ns_exponent)
            return [general.with_targets(Target(self.lookup(table), noise))]
        return [general.with_inputs(self.lookup(table))]

    def lookup(self, table: Table) -> TagRows:
        """How this model's objective uses a table of documents that learns."""
        assert table.locks is not None
        return TagRows(replace(table, locks=table.locks * self.rate), "token" if self.is_attribute else "text")

    def refresh(self) -> None:
        self.model.dv.norms = None
