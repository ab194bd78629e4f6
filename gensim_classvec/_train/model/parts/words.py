"""A row for each word, and the output layer that predicts it."""

import numpy as np
from gensim.models import KeyedVectors

from ...._support import vectors
from ...._support.cores import thread_count
from ...._support.notices import warn
from ...engine import tables
from ...engine.corpus import Index
from ...engine.counting import VocabularyCounts
from ...engine.objective import Noise, Objective, Paths, Target, WordRows
from ...engine.vocabulary import ALWAYS
from .. import pretrained
from ..derived import from_vocabulary, from_weights
from ..state import ModelState
from .part import Part, Plan

STRINGS = "Each 'sentences' item should be a list of words (usually unicode strings)."  # gensim's warning


def output_layers(model: ModelState) -> list[str]:
    return ["syn1"] * bool(model.hs) + ["syn1neg"] * bool(model.negative)


def require_vocabulary(model: ModelState) -> None:
    if not model.wv.key_to_index and model._highest_count:
        raise RuntimeError(
            f"the vocabulary is empty: min_count={model.effective_min_count} (with any trim_rule) "
            f"removes every word, as the highest count is {model._highest_count}"
        )
    if not model.wv.key_to_index:
        raise RuntimeError("you must first build vocabulary, from a corpus that holds words")


class Words(Part):
    ROWS = "vectors"  # the array of `wv` that has a trained row for each word

    def plan(self, plan: Plan) -> Plan:
        options: tuple[str, ...] = ("hs=1",) if self.model.hs else ()
        options += () if self.model.shared_negatives else ("shared_negatives=False",)
        return plan._replace(schema=plan.schema._replace(strings=STRINGS), options=options)

    def index(self, index: Index) -> Index:
        return index._replace(words=self.model.wv.key_to_index)

    def add(self, counted: VocabularyCounts, update: bool) -> None:
        model = self.model
        first_new = len(getattr(self.model.wv, self.ROWS)) if update else 0
        self._grow()
        for name in output_layers(model):
            kept = getattr(model, name) if update else np.zeros((len(model.wv), model.layer1_size), np.float32)
            setattr(model, name, vectors.padded(kept, len(model.wv)))
        if model._pretrained is not None:
            self._start_from(model._pretrained, first_new)
        elif model._had_pretrained and len(model.wv) > first_new:
            warn("new words start at random: pretrained vectors are not saved, so call use_pretrained after loading")

    def _grow(self) -> None:
        """Give rows to the words that have none."""
        vectors.grow(self.model.wv, self.model.seed, thread_count(self.model.workers))

    def _start_from(self, source: KeyedVectors, first: int) -> np.ndarray:
        """Start the words from `first` on from pretrained vectors, and return the rows of those that they have."""
        return pretrained.start_from(self.model.wv, self.ROWS, source, first, self.model.freeze_words)

    def clear(self) -> None:
        vectors.clear(self.model.wv)

    def copy_from(self, other_model: ModelState) -> None:
        model = self.model
        vectors.copy_keys(other_model.wv, model.wv)
        model.corpus_count = other_model.corpus_count
        model.corpus_total_words = other_model.corpus_total_words
        if model.null_word:
            model.add_null_word()
        if model.hs:
            model.create_binary_tree()
        model.make_cum_table()
        model.init_weights()

    def check_trainable(self) -> None:
        model = self.model
        require_vocabulary(model)
        if model.hs and not model.negative and len(model.wv) < 2:
            raise ValueError("hs=1 needs at least two words in the vocabulary, and there is one")

    def _follow_vocabulary(self) -> None:
        """gensim lets users add vectors to `wv`, or cut it short. What goes with each word gets the same length."""
        model = self.model
        wv = self.model.wv
        count = len(self.model.wv)
        layers = [name for name in output_layers(model) if isinstance(getattr(model, name, None), np.ndarray)]
        old_count = min((len(getattr(model, name)) for name in layers), default=count)
        if old_count == count == len(wv.expandos.get("sample_int", ())):
            return
        wv.expandos.setdefault("count", np.zeros(count, np.int64))
        wv.expandos.setdefault("sample_int", np.full(count, ALWAYS, np.uint32))
        wv.allocate_vecattrs()
        added = wv.expandos["sample_int"][old_count:]
        added[added == 0] = ALWAYS
        if len(locks := np.atleast_1d(getattr(wv, "vectors_lockf", 1))) == old_count > 1:
            wv.vectors_lockf = vectors.padded(locks, count, 1)[:count]
        for name in layers:
            layer = vectors.padded(getattr(model, name), count)
            setattr(model, name, layer[:count] if name == "syn1neg" else layer)  # a tree's nodes are not words

    def _noise(self) -> Noise:
        cum_table, count = self.model.cum_table, len(self.model.wv)
        if np.ndim(cum_table) != 1:
            raise ValueError("cum_table does not match the vocabulary: call make_cum_table()")
        made_from = cum_table.tobytes(), count
        return from_vocabulary.get(self.model, "noise", lambda: tables.word_noise(cum_table, count), (), made_from)

    def _paths(self) -> Paths:
        wv = self.model.wv
        if "point" not in wv.expandos or "code" not in wv.expandos:
            raise ValueError("the Huffman tree does not match the vocabulary: call create_binary_tree()")
        tree = [wv.expandos["point"], wv.expandos["code"]]
        made_from = [paths.tobytes() for paths in tree], len(wv)  # the address of each word's path
        return from_vocabulary.get(self.model, "paths", lambda: tables.word_paths(wv), tree, made_from)

    def objectives(self, objectives: list[Objective], learn: bool) -> list[Objective]:
        self._follow_vocabulary()
        model, wv = self.model, self.model.wv
        locks = tables.UNLOCKED if learn else None
        targets = []
        if model.negative:
            outputs = tables.table("syn1neg", getattr(model, "syn1neg", None), (len(wv), model.layer1_size), locks)
            targets.append(Target(WordRows(outputs), noise=self._noise()))
        if model.hs:
            syn1 = getattr(model, "syn1", None)
            nodes = tables.table("syn1", syn1, (0 if syn1 is None else len(syn1), model.layer1_size), locks)
            targets.append(Target(WordRows(nodes), paths=self._paths()))
        words = tables.keyed_table("wv", wv, model.vector_size, learn, rows=self.ROWS if learn else "vectors")
        general = Objective(
            inputs=(WordRows(words),),
            targets=tuple(targets),
            pooling="skip-gram" if model.sg else "mean" if model.cbow_mean else "sum",
            n_words=len(wv),
            window=model.window,
            shrink=model.shrink_windows,
            negative=model.negative,
            keep=np.ascontiguousarray(wv.expandos["sample_int"], np.uint32) if model.sample else None,
        )
        return [general]

    def begin_epoch(self, phase: str) -> None:
        self._follow_vocabulary()

    def refresh(self) -> None:
        self.model.wv.norms = None
        from_weights.forget(self.model)
