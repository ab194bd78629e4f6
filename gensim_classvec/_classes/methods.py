"""All that differs between Kuang and Davison's methods."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from gensim.models.keyedvectors import prep_vectors

from .._train.engine import tables, vocabulary
from .._train.engine.objective import ClassRows, Objective, Paths, Table, Target, WordRows
from .._train.engine.tree import huffman
from .._train.model.parts.part import Plan, seed_for
from .._train.model.parts.words import output_layers
from .tables import ClassTables

CBOW_RATE = 4


class Shifted(ClassTables):
    """Basic II: the general vector + V(class)."""

    has_senses = False

    def _phases(self) -> tuple[str, ...]:
        return ("general",)


class Joint(ClassTables):
    """Advanced I and II: a row for each pair, which starts from the general vectors and shares their output layer."""

    def _phases(self) -> tuple[str, ...]:
        return ("general", "classes") if self.model._settled < len(self.model.classes) else ("both",)

    def _first_rows(self) -> np.ndarray:
        rows = self.model.wv.vectors[self.model.pair_word]
        if self.model.sg:
            rows += self.offsets(self.pair_class())
        return rows

    def _grow(self, kept: np.ndarray) -> None:
        self.model.pair_vectors = self._placed(self.model.pair_vectors, kept, self._first_rows())

    def begin_epoch(self, phase: str) -> None:
        model = self.model
        if phase == "classes" and model._settled < len(model.classes):
            first = model.pair_start[model._settled]
            model.pair_vectors[first:] = self._first_rows()[first:]
            model._settled = len(model.classes)

    def _default_rate(self) -> float:
        """CBOW updates a row less often, and needs a higher rate. More noise or a higher alpha already gives it one."""
        model = self.model
        if model.sg:
            return 1
        weight = model.alpha / 0.025 * max(model.negative / 5, 1)  # beside gensim's defaults
        return max(CBOW_RATE / max(weight, 1), 1)

    def _class_objective(self, general: Objective) -> Objective:
        model, size = self.model, self.model.vector_size
        # Frozen general vectors are only where classes start, so their locks do not count.
        rate = np.full(1, self._default_rate() if model.class_rate is None else model.class_rate, np.float32)
        rows = tables.table("pair_vectors", model.pair_vectors, (len(model.pair_word), size), rate)
        shape = len(model.classes), size
        shifts = None if model.sg else tables.table("shift_vectors", model.shift_vectors, shape, None)
        return general.with_words(ClassRows(rows, model.pair_start, model.pair_word, general.inputs[0].table, shifts))

    def general_is_blind(self) -> bool:
        """They share their output layer with the classes, and train again on unlabelled rows or in a second call."""
        model = self.model
        labelled = np.array_equal(np.bincount(model.pair_word, model.pair_count), model.wv.expandos["count"])
        return model.train_count == 1 and model.phase != "both" and labelled

    def _own_offsets(self, classes: np.ndarray) -> np.ndarray | int:
        return 0 if self.model.sg else self.offsets(classes)  # CBOW adds V(class) after it pools the rows

    def _with_rows(self) -> int:
        return self.model._settled


class Split(ClassTables):
    """Basic I: each class trains alone, with its own output layer, noise and subsampling."""

    one_space = False

    def _phases(self) -> tuple[str, ...]:
        return ("both",)

    def plan(self, plan: Plan) -> Plan:
        return super().plan(plan)._replace(options=(*plan.options, "method='split'"))

    def _starts(self, count: int) -> np.ndarray:
        """The rows from which every class starts: random ones, but for any that were pretrained."""
        model = self.model
        rows = prep_vectors((count, model.vector_size), seed=seed_for(model, -1))
        return self._placed(model.split_start, np.arange(len(model.split_start)), rows)

    @cached_property
    def _start(self) -> np.ndarray:
        return self._starts(len(self.model.wv))

    def _base(self) -> np.ndarray:
        return self._start

    def _move_base(self, places: np.ndarray) -> None:
        before, after = self._starts(len(places)), self._starts(max(len(places), len(self.model.wv)))
        after[places[places >= 0]] = before[places >= 0]
        self.model.split_start = after[: len(self.model.wv)]

    def offsets(self, classes: np.ndarray) -> np.ndarray:
        return np.zeros_like(super().offsets(classes))

    def _with_rows(self) -> int:
        return len(self.model.classes)

    def _grow(self, kept: np.ndarray) -> None:
        model = self.model
        if model._pretrained is not None:  # the general vectors of the new words have not trained yet
            model.split_start = self._placed(
                model.split_start, np.arange(len(model.split_start)), model.wv.vectors.copy()
            )
        model.pair_vectors = self._placed(model.pair_vectors, kept, self._start[model.pair_word])
        for name in (f"pair_{layer}" for layer in output_layers(model)):
            setattr(model, name, self._placed(getattr(model, name), kept, np.zeros_like(model.pair_vectors)))

    def _class_objective(self, general: Objective) -> Objective:
        model = self.model

        def table(name: str, locks: np.ndarray = tables.UNLOCKED) -> Table:
            return tables.table(name, getattr(model, name), (len(model.pair_word), model.vector_size), locks)

        locks = tables.locks_of(model.wv, "wv")
        rows = table("pair_vectors", locks=locks if len(locks) == 1 else locks[model.pair_word])
        groups = [model.pair_count[lo:hi] for lo, hi in pairwise(model.pair_start)]
        keep = np.concatenate([vocabulary.keep_probability(counts, model.sample) for counts in groups])
        targets = []
        if model.negative:
            noise = tables.count_noise(model.pair_count, model.ns_exponent, model.pair_start)
            targets.append(Target(WordRows(table("pair_syn1neg")), noise=noise))
        if model.hs:
            starts, nodes, codes = zip(*map(huffman, groups), strict=True)
            start = np.cumsum(np.concatenate([[0], *map(np.diff, starts)]), dtype=np.int64)
            node = np.concatenate([of_class + first for of_class, first in zip(nodes, model.pair_start, strict=False)])
            paths = Paths(start, node.astype(np.int32), np.concatenate(codes))
            targets.append(Target(WordRows(table("pair_syn1")), paths=paths))
        inputs = (ClassRows(rows, model.pair_start, model.pair_word),)
        return replace(general, inputs=inputs, targets=tuple(targets), keep=vocabulary.sample_ints(keep))


METHODS: dict[str, type[ClassTables]] = {"joint": Joint, "shift": Shifted, "split": Split}
