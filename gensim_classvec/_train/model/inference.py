"""Running sentences through a trained model: the vectors of new documents, and the likelihood of sentences."""

import itertools
import threading
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from typing import NamedTuple

import numpy as np

from ..._support.checks import at_least
from ..._support.cores import thread_count
from ..._support.notices import warn
from ..._support.numbering import ids_in
from ..._support.values import Sentence, Word
from ..cpu.binding import bind
from ..cpu.threads import each_sentence
from ..engine import tables
from ..engine.chunks import Schema, read_rows
from ..engine.corpus import Index
from ..engine.objective import Table
from ..kernel import arrays
from ..kernel.train import Jobs, Objective, Worker
from .derived import from_weights
from .parts.documents import Documents
from .parts.part import Parts, seed_for
from .parts.words import STRINGS, Words, require_vocabulary
from .state import DocumentState, ModelState

NOISE_CONTEXTS = 4096
USUAL_RATES = 0.025, 0.0001
SHORT = 4096  # tokens. Beside a longer document's training, setting up costs little
SETTINGS = "window", "negative", "hs", "sample", "sg", "cbow_mean", "shrink_windows", "dm_concat", "objective"


def _word_index(model: ModelState) -> Index:
    return Parts([Words(model)]).index()


def log_likelihoods(model: ModelState, sentences: Iterable[Sentence], most: int) -> np.ndarray:
    """See `Model.score`."""
    require_vocabulary(model)
    if not model.hs:
        raise RuntimeError("score needs hierarchical softmax: train with hs=1, negative=0")
    if model.layer1_size != model.vector_size:
        raise RuntimeError("score is not defined for dm_concat=1")
    (general,) = Words(model).objectives([], learn=False)
    tree = tuple(target for target in general.targets if target.paths is not None)
    objective = bind(replace(general, targets=tree, keep=None, shrink=False), want_loss=True)
    rows, losses = iter(sentences), [np.zeros(0)]
    for chunk in read_rows(itertools.islice(rows, int(most)), Schema(strings=STRINGS)):
        part = _word_index(model).encode(chunk)
        losses.append(each_sentence(objective, part, thread_count(model.workers), 0, 0, 0, 1))
    if next(rows, None) is not None:
        warn(f"only the first {most} sentences were scored: raise total_sentences")
    return -np.concatenate(losses).astype(np.float32)


class Schedule(NamedTuple):
    """How a new document's vector is trained."""

    seed: int
    alpha: float
    min_alpha: float
    epochs: int

    @classmethod
    def of(
        cls, model: DocumentState, alpha: float | None, min_alpha: float | None, epochs: int | None, seed: int | None
    ) -> "Schedule":
        """What is not given is the model's, unless a loop around gensim's `train` has taken its rates below zero."""
        require_vocabulary(model)
        is_spent = min(model.alpha, model.min_alpha) < 0
        own_alpha, own_min_alpha = USUAL_RATES if is_spent else (model.alpha, model.min_alpha)
        return _checked(
            (model.seed or 0) if seed is None else seed,
            own_alpha if alpha is None else alpha,
            own_min_alpha if min_alpha is None else min_alpha,
            model.epochs if epochs is None else epochs,
        )


@lru_cache(typed=True)  # a loop over short documents would spend a fifth of its time here
def _checked(seed: int, alpha: float, min_alpha: float, epochs: int) -> Schedule:
    at_least(0, alpha=alpha, min_alpha=min_alpha)
    at_least(1, Integral, epochs=epochs)
    return Schedule(int(seed) % 2**64, alpha, min_alpha, epochs)


def _noise_contexts(model: DocumentState) -> arrays.Table:
    """Contexts of random words, which stand in for those of other documents when CBOW's DW infers."""
    counts = model.wv.expandos["count"] * (model.wv.expandos["sample_int"] / 2**32 if model.sample else 1.0)
    shape = model.window + 1, NOISE_CONTEXTS
    draws = np.random.default_rng(seed_for(model, 0)).choice(len(counts), shape, p=counts / counts.sum())
    contexts = sum(model.wv.vectors[words] for words in draws) / np.float32(len(draws) if model.cbow_mean else 1)
    return arrays.Table(np.asarray(contexts), None, arrays.Noise(np.ones(NOISE_CONTEXTS)))


def _objective(model: DocumentState, vectors: np.ndarray) -> Objective:
    """The one that trains these rows, one for each new document, and nothing else."""
    documents = Documents(model)
    (general,) = Parts([Words(model), documents]).objectives(learn=False)
    contexts = None
    if documents.is_attribute and model.dm:
        contexts = from_weights.get(
            model, "contexts", lambda: _noise_contexts(model), [model.wv.vectors], len(model.wv)
        )
    return bind(general.with_inputs(documents.lookup(Table("inferred", vectors, tables.UNLOCKED))), contexts=contexts)


def _own_tags(model: DocumentState, count: int) -> tuple[np.ndarray, np.ndarray]:
    """With their offsets. A document's one vector fills every tag's place in a concatenation."""
    places = Documents(model).tag_count or 1
    return np.arange(count, dtype=np.int32).repeat(places), np.arange(count + 1, dtype=np.int64) * places


def document_vectors(model: DocumentState, documents: Iterable[Sentence], schedule: Schedule) -> np.ndarray:
    results = [np.zeros((0, model.vector_size), np.float32)]
    for part in map(_word_index(model).encode, read_rows(documents, Schema())):
        results.append(np.zeros((part.sentences, model.vector_size), np.float32))
        tags, tag_offsets = _own_tags(model, part.sentences)
        part = part._replace(tags=tags, tag_offsets=tag_offsets)
        each_sentence(_objective(model, results[-1]), part, thread_count(model.workers), *schedule)
    return np.concatenate(results)


class _ShortDocuments:
    """Infers one at a time. To set the kernel up for each would take longer than to train it."""

    def __init__(self, model: DocumentState) -> None:
        self._words = np.zeros(SHORT, np.int32)
        self._offsets = np.array([0, SHORT], np.int64)
        self._vector = np.zeros((1, model.vector_size), np.float32)
        self._loss = np.zeros(1)
        self._jobs = Jobs(1)
        text = arrays.Text(self._words, self._offsets, *_own_tags(model, 1))
        self._worker = Worker(_objective(model, self._vector), text, self._jobs)

    def infer(self, words: np.ndarray, schedule: Schedule) -> np.ndarray:
        self._words[: len(words)] = words
        self._offsets[1] = len(words)
        self._vector.fill(0)
        self._jobs.restart()
        self._worker.each_sentence(*schedule, self._loss)
        return self._vector[0].copy()


def document_vector(model: DocumentState, words: list[Word], schedule: Schedule) -> np.ndarray:
    """The same as `document_vectors` gives it."""
    if len(words) > SHORT:
        return document_vectors(model, [words], schedule)[0]
    wv, state = model.wv, vars(model)
    of_words = wv.vectors, wv.expandos.get("sample_int"), wv.expandos.get("point")
    sources = *of_words, state.get("syn1"), state.get("syn1neg"), model.cum_table
    settings = [len(wv), *map(state.get, SETTINGS)]
    of_thread = from_weights.get(model, "short documents", threading.local, sources, settings)
    if not hasattr(of_thread, "documents"):
        of_thread.documents = _ShortDocuments(model)
    return of_thread.documents.infer(ids_in(wv.key_to_index, words), schedule)
