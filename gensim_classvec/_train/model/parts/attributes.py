"""A row for each value of each attribute, such as a topic or a lemma."""

import copy
from collections.abc import Hashable

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ...._support.vectors import copy_keys, grow, keyed_like, nearest, unit
from ...engine import tables
from ...engine.corpus import Index
from ...engine.counting import VocabularyCounts, in_vocabulary
from ...engine.objective import AttributeRows, Objective, Target
from ...engine.vocabulary import add_keys
from ..state import ModelState
from .part import Part, Plan, seed_for


def _add_values(
    av: KeyedVectors, usual: np.ndarray, values: list[Hashable], by_word: sparse.csr_matrix, seed: int, zeros: bool
) -> np.ndarray:
    """Give a row to each new value that occurs with a known word, commonest first.

    `usual` has, for each word, the row of its commonest value and how often they were seen together; the
    result is the same brought up to date.
    """
    counts, old = np.asarray(by_word.sum(axis=1)).ravel(), len(av)
    kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    rows = np.full(len(values), -1)
    rows[kept] = add_keys(av, [values[at] for at in kept])
    av.expandos["count"][rows[kept]] += counts[kept]
    grow(av, seed)
    if zeros:
        av.vectors[old:] = 0

    pairs = by_word.tocoo()
    usual = np.pad(usual, ((0, by_word.shape[1] - len(usual)), (0, 0)))
    together = pairs.data + np.where(usual[pairs.col, 0] == rows[pairs.row], usual[pairs.col, 1], 0)
    order = np.lexsort((-together, pairs.col))
    best = order[np.unique(pairs.col[order], return_index=True)[1]]
    best = best[together[best] > usual[pairs.col[best], 1]]
    usual[pairs.col[best]] = np.stack([rows[pairs.row[best]], together[best]], axis=1)
    return usual


def _output_vectors(model: ModelState) -> np.ndarray:
    """Each word as the output layer sees it."""
    if model.negative:
        return vars(model)["syn1neg"]
    # A tree has no row for a word; the signed sum of its path is the direction that makes it likelier.
    paths = zip(model.wv.expandos["point"], model.wv.expandos["code"], strict=True)
    return np.array([(1 - 2 * code.astype(np.float32)) @ vars(model)["syn1"][point] for point, code in paths])


class Attributes(Part):
    """The model's `av` has each attribute's table, and its `_usual` each word's commonest value."""

    def plan(self, plan: Plan) -> Plan:
        plan = plan._replace(schema=plan.schema._replace(attributes=self.model.attributes))
        return plan._replace(beyond_gensim="attributes") if self.model.av or self.model.attributes else plan

    def index(self, index: Index) -> Index:
        return index._replace(values={name: av.key_to_index for name, av in self.model.av.items()})

    def check_counts(self, counted: VocabularyCounts) -> None:
        for name in self.model.attributes or ():
            has_values = name in self.model.av or name in counted["values"] and counted["values"][name][0]
            if counted["words"] and not has_values:
                raise ValueError(f"no sentence has a value of the attribute {name!r}")

    def _seed(self, name: str) -> int:
        return seed_for(self.model, 1 + list(self.model.av).index(name))

    def add(self, counted: VocabularyCounts, update: bool) -> None:
        model = self.model
        for name, (values, by_word) in counted["values"].items():
            by_word = in_vocabulary(by_word, counted["words"], model.wv)
            if by_word.nnz:
                av = model.av.setdefault(name, KeyedVectors(model.layer1_size))
                usual = model._usual.get(name, np.zeros((0, 2), np.int64))
                model._usual[name] = _add_values(av, usual, values, by_word, self._seed(name), zeros=not model.sg)

    def clear(self) -> None:
        self.model.av, self.model._usual = {}, {}

    def copy_from(self, other_model: ModelState) -> None:
        model = self.model
        model._usual = copy.deepcopy(getattr(other_model, "_usual", {}))
        for name, av in getattr(other_model, "av", {}).items():
            model.av[name] = copy_keys(av, KeyedVectors(model.layer1_size))
            model.av[name].resize_vectors(self._seed(name))

    def memory(self) -> dict[str, int]:
        sizes = [av.vectors.nbytes + 200 * len(av) for av in self.model.av.values()]
        return {"attributes": sum(sizes)} if sizes else {}

    def check_trainable(self) -> None:
        if absent := [name for name in self.model.attributes or () if name not in self.model.av]:
            raise ValueError(f"the attributes {absent} have no values: build_vocab saw none beside a known word")

    def objectives(self, objectives: list[Objective], learn: bool) -> list[Objective]:
        """In skip-gram a value predicts its word's window. In CBOW the window predicts it."""
        (general,), model = objectives, self.model
        for column, (name, av) in enumerate(model.av.items()):
            values = AttributeRows(tables.keyed_table(f"av[{name!r}]", av, model.layer1_size, learn), column)
            if model.sg:
                general = general.with_inputs(values)
            else:
                noise = tables.count_noise(av.expandos["count"], model.ns_exponent)
                general = general.with_targets(Target(values, noise))
        return [general]

    def refresh(self) -> None:
        for av in self.model.av.values():
            av.norms = None

    # Queries.

    def _table(self, name: str) -> KeyedVectors:
        if name not in self.model.av:
            raise KeyError(f"the model has no attribute {name!r}; it has {list(self.model.av)}")
        return self.model.av[name]

    def words_near(self, name: str, value: Hashable, topn: int) -> list[tuple[Hashable, float]]:
        av, wv = self._table(name), self.model.wv
        if value not in av.key_to_index:
            raise KeyError(f"the attribute {name!r} has no value {value!r}")
        vectors = wv.vectors if self.model.sg else _output_vectors(self.model)
        return nearest(wv.index_to_key, vectors, av.vectors[av.key_to_index[value]], topn)

    def composed(self, name: str) -> KeyedVectors:
        av, wv = self._table(name), self.model.wv
        if av.vector_size != wv.vector_size:
            raise ValueError("with dm_concat=1 a value is as wide as a whole window, so it cannot be added to a word")
        usual = self.model._usual[name]
        vectors, words = unit(wv.vectors), np.flatnonzero(usual[:, 1])
        vectors[words] += unit(av.vectors)[usual[words, 0]]
        return keyed_like(wv, vectors)
