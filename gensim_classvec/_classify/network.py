"""The classifier's network, and its training on batches of like length."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..cnn import Parts, finish, keras, tower
from .inputs import SHAPES

Batch = Callable[[np.ndarray], list[np.ndarray]]

WIDEST_CLUES = 48  # many classes' evidence is projected down, so that the towers' cost stays the same
FEWEST_STEPS = 40  # in an epoch, which repeats the texts if they are few
SNAPSHOTS = 12
TOKENS_A_BATCH = 1 << 14


def build(size: int, n_classes: int, several: bool, widths: Sequence[int], filters: int, seed: int) -> Any:
    """Two towers, over general and class-specific vectors. Both see the evidence and the words' shapes."""
    parts = Parts(seed, widths, filters)
    ids = keras.Input((None,), dtype="int32", name="ids")
    tables = [keras.Input((None, size), name=name) for name in ("general", "class_specific")]
    clues = keras.Input((None, 5 * (n_classes + 1) + SHAPES), name="evidence")
    narrow = parts.dense(WIDEST_CLUES, None)(clues) if clues.shape[-1] > WIDEST_CLUES else clues
    pooled = [
        feature
        for vectors in tables
        for feature in tower(ids, keras.ops.concatenate([vectors, narrow], axis=-1), parts.convolutions())
    ]
    return finish([ids, *tables, clues], pooled, parts, n_classes, several)


def scores(network: Any, batch: Batch, texts: np.ndarray, lengths: np.ndarray, several: bool) -> np.ndarray:
    """The network's log-probabilities, or log-odds where a text has several labels."""
    order = np.argsort(lengths[texts], kind="stable")
    groups = (lengths[texts[order]] + 4).cumsum() // TOKENS_A_BATCH
    result = np.zeros((len(texts), network.output_shape[-1]))
    for part in filter(len, np.split(order, np.flatnonzero(np.diff(groups)) + 1)):
        result[part] = network.predict_on_batch(batch(texts[part]))
    return np.log(result + 1e-7) - (np.log(1 - result + 1e-7) if several else 0)


def _batches(texts: np.ndarray, lengths: np.ndarray, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    count = max(len(texts) // size, 1)
    for _ in range(-(-FEWEST_STEPS // count)):
        # Like lengths together waste little on padding; the jitter makes each epoch's batches new.
        parts = np.array_split(texts[np.argsort((lengths[texts] + 1) * rng.uniform(0.7, 1.3, len(texts)))], count)
        yield from (parts[at] for at in rng.permutation(count))


def train_epoch(
    network: Any,
    batch: Batch,
    texts: np.ndarray,
    lengths: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    size: int,
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """Train once over the texts. Returns the mean of the weights along the way, which predicts better than the last."""
    parts = list(_batches(texts, lengths, size, rng))
    marks, mean = set(np.linspace(0, len(parts) - 1, SNAPSHOTS + 1)[1:].astype(int)), None
    for step, part in enumerate(parts):
        if not np.isfinite(network.train_on_batch(batch(part), y[part], weights[part])).all():
            raise FloatingPointError("the network's loss is no longer finite")
        if step in marks:
            now = [weight / len(marks) for weight in network.get_weights()]
            mean = now if mean is None else [a + b for a, b in zip(mean, now, strict=True)]
    return mean or []
