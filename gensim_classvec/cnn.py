"""Kuang and Davison's parallel CNN in Keras, over plain KeyedVectors. It needs the `keras` extra."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ._support.checks import at_least
from ._support.log_ratios import log_lift
from ._support.notices import needs
from ._support.numbering import ids_in
from .sentences import PADDING, UNKNOWN, HasClassTables, SequenceEncoder

with needs("keras"):
    import keras

__all__ = ["PADDING", "UNKNOWN", "SequenceEncoder", "build_cnn", "embedding_layer"]

PSEUDO_COUNT = 2  # uses of each word that every class is taken to have, so that a rare word says little
EVIDENCE_SCALE = 3  # or the one number would be lost among a table's many


def _lookup(matrix: np.ndarray, trainable: bool, **options: Any) -> keras.layers.Embedding:
    return keras.layers.Embedding(
        *matrix.shape, embeddings_initializer="zeros", weights=[matrix], trainable=trainable, **options
    )


def embedding_layer(kv: KeyedVectors, trainable: bool = True, **options: Any) -> keras.layers.Embedding:
    """A Keras `Embedding` for a `SequenceEncoder`'s ids. Padding starts as zeros, and unknown as the mean vector."""
    return _lookup(SequenceEncoder(kv).matrix(kv), trainable, **options)


def _typicality(tables: list[KeyedVectors], at: int) -> np.ndarray:
    """For each id of one table, the log of its word's share of the class's uses, less the mean of that over all."""
    if len(tables) < 2:
        raise ValueError("evidence=True compares the classes, so it needs a table for each of two or more")
    if not all("class_count" in kv.expandos for kv in tables):
        raise ValueError("evidence=True needs tables with a class_count, such as those of class_wv or load_tables")
    sizes = np.array([max(kv.expandos["class_count"].sum(), 1) for kv in tables])
    log_shares = []
    for kv, size in zip(tables, sizes, strict=True):
        rows = ids_in(kv.key_to_index, tables[at].index_to_key)
        counts = np.where(rows >= 0, kv.expandos["class_count"][rows], 0)
        log_shares.append(log_lift(counts, size / sizes.sum(), PSEUDO_COUNT * len(tables)))
    typicality = EVIDENCE_SCALE * (log_shares[at] - np.mean(log_shares, axis=0))
    return np.r_[0, 0, typicality].astype(np.float32)[:, None]  # padding and unknown words say nothing


class LayerFactory:
    """Makes the layers of a network, each with a seed of its own, and leaves Keras's global seed alone."""

    def __init__(self, seed: int | None, widths: Sequence[int], filters: int) -> None:
        at_least(1, Integral, filters=filters, widths=min(widths, default=0))
        self._rng = None if seed is None else np.random.default_rng(seed)
        self.widths = widths
        self.filters = filters

    def _seed(self) -> int | None:
        return None if self._rng is None else int(self._rng.integers(2**30))

    def convolutions(self) -> list[keras.layers.Conv1D]:
        return [
            keras.layers.Conv1D(
                self.filters,
                width,
                padding="same",
                data_format="channels_last",  # or the user's keras.json decides
                activation="relu",
                kernel_initializer=keras.initializers.GlorotUniform(self._seed()),
            )
            for width in self.widths
        ]

    def dropout(self, rate: float) -> keras.layers.Dropout:
        return keras.layers.Dropout(rate, seed=self._seed())

    def dense(self, units: int, activation: str | None) -> keras.layers.Dense:
        return keras.layers.Dense(units, activation, kernel_initializer=keras.initializers.GlorotUniform(self._seed()))


def tower(
    ids: keras.KerasTensor, vectors: keras.KerasTensor, convolutions: list[keras.layers.Conv1D]
) -> list[keras.KerasTensor]:
    """Each filter's strongest response to a text.

    Conv1D drops Keras's masks, so ours is arithmetic. Padding is zero going in, as beyond a text's ends, and zero
    coming out, which no ReLU response is below.
    """
    mask = keras.ops.expand_dims(keras.ops.cast(keras.ops.not_equal(ids, PADDING), "float32"), -1)
    vectors = vectors * mask
    return [
        keras.layers.GlobalMaxPooling1D("channels_last")(convolution(vectors) * mask) for convolution in convolutions
    ]


def finish(
    inputs: list[keras.KerasTensor],
    pooled: list[keras.KerasTensor],
    factory: LayerFactory,
    n_classes: int,
    multilabel: bool,
    dropout: float = 0.5,
    learning_rate: float = 2e-3,
) -> keras.Model:
    """The compiled network that classifies by the towers' features."""
    features = factory.dropout(dropout)(keras.ops.concatenate(pooled, axis=-1))
    network = keras.Model(
        inputs, factory.dense(n_classes, "sigmoid" if multilabel else "softmax")(features), name="parallel_cnn"
    )
    network.compile(
        keras.optimizers.Adam(learning_rate),
        "binary_crossentropy" if multilabel else "sparse_categorical_crossentropy",
        metrics=["binary_accuracy" if multilabel else "accuracy"],
    )
    return network


def build_cnn(
    tables: Iterable[KeyedVectors] | Mapping[Any, KeyedVectors] | HasClassTables,
    n_classes: int | None = None,
    *,
    trainable: bool = True,
    evidence: bool = False,
    widths: Sequence[int] = (1, 3, 5),
    filters: int = 64,
    dropout: float = 0.5,
    share_towers: bool = False,
    multilabel: bool = False,
    learning_rate: float = 2e-3,
    seed: int | None = None,
) -> keras.Model:
    """A compiled `keras.Model` with one input and one tower for each table, and a softmax over integer labels.

    It is made of stock layers, so `keras.saving.load_model` reads it without this package.

    Args:
        tables: KeyedVectors, a model, or its `class_wv`. Each input takes the ids of its table's `SequenceEncoder`.
        n_classes: The labels run from 0 to this less one. None is 2, or for a model the number of its classes.
        trainable: Tune the tables, or keep them frozen.
        evidence: Each tower also reads how typical a word is of its class, from the tables' `class_count`.
            It helps where the tables are frozen, or come from other text.
        widths: The widths of the filters, in words.
        filters: How many there are of each width.
        dropout: The share of pooled features dropped in training.
        share_towers: Use one set of filters for all tables, which suits many classes.
        multilabel: End in a sigmoid for each class, trained on a 0/1 matrix.
        learning_rate: Adam's.
        seed: For the first weights and for dropout. None uses Keras's global seed.
    """
    if n_classes is None:
        n_classes = len(getattr(tables, "classes", range(2)))
    tables = tables.class_wv if isinstance(tables, HasClassTables) else tables
    if isinstance(tables, KeyedVectors):
        tables = [tables]
    tables = list(tables.values() if isinstance(tables, Mapping) else tables)
    if not tables or not all(isinstance(kv, KeyedVectors) for kv in tables):
        raise TypeError("tables must be one or more KeyedVectors, such as model.class_wv[label]")
    at_least(2, Integral, n_classes=n_classes)
    if share_towers and len({kv.vector_size for kv in tables}) > 1:
        raise ValueError("towers can be shared only by tables of one vector_size")
    factory = LayerFactory(seed, widths, filters)
    inputs = []
    pooled = []
    shared = factory.convolutions() if share_towers else None
    for at, kv in enumerate(tables):
        inputs.append(keras.Input((None,), dtype="int32", name=f"ids_{at}"))
        ids = keras.ops.pad(inputs[-1], ((0, 0), (0, 1)))  # so that a batch of empty texts has a position to pool
        vectors = embedding_layer(kv, trainable, name=f"table_{at}")(ids)
        if evidence:
            typicality = _lookup(_typicality(tables, at), False, name=f"evidence_{at}")(ids)
            vectors = keras.ops.concatenate([vectors, typicality], axis=-1)
        pooled += tower(ids, vectors, shared or factory.convolutions())
    return finish(inputs, pooled, factory, n_classes, multilabel, dropout, learning_rate)
