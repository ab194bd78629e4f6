"""Training a Keras network on batches of like length."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._notices import progress_bar
from .blend import Blend
from .lesson import Lesson

Batch = Callable[[np.ndarray], list[np.ndarray]]  # the network's inputs for some texts

EPOCHS_UNWATCHED = 3  # when no row can be held out
FEWEST_STEPS = 40  # in an epoch, which repeats the texts if they are few
SNAPSHOTS = 12
TOKENS_A_BATCH = 1 << 14


def scores(network: Any, batch: Batch, texts: np.ndarray, lengths: np.ndarray, several: bool) -> np.ndarray:
    """The network's log-probabilities, or log-odds where a text has several labels."""
    order = np.argsort(lengths[texts], kind="stable")
    groups = (lengths[texts[order]] + 4).cumsum() // TOKENS_A_BATCH
    result = np.zeros((len(texts), network.output_shape[-1]))
    for part in filter(len, np.split(order, np.flatnonzero(np.diff(groups)) + 1)):
        result[part] = network.predict_on_batch(batch(texts[part]))
    return np.log(result + 1e-7) - (np.log(1 - result + 1e-7) if several else 0)


def _batches(texts: np.ndarray, lengths: np.ndarray, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    count, size = -(-len(texts) // size), min(size, len(texts))
    for _ in range(-(-FEWEST_STEPS // count)):
        # Like lengths together waste little on padding; the jitter makes each epoch's batches new.
        order = texts[np.argsort((lengths[texts] + 1) * rng.uniform(0.7, 1.3, len(texts)))]
        # All of one size, for which a few texts come twice.
        parts = order[np.linspace(0, len(texts) - 1, count * size).round().astype(int)].reshape(count, size)
        yield from (parts[at] for at in rng.permutation(count))


def once(network: Any, batch: Batch, lengths: np.ndarray, lesson: Lesson, known: np.ndarray) -> list[np.ndarray]:
    """An epoch on the `known` rows. Returns the mean of its weights, which predicts better than the last."""
    y = lesson.targets if lesson.labels.several else lesson.targets.argmax(axis=1).astype(np.int32)
    parts = list(_batches(np.flatnonzero(known), lengths, lesson.params.batch_size, lesson.rng))
    marks, mean = set(np.linspace(0, len(parts) - 1, SNAPSHOTS + 1)[1:].astype(int)), None
    for step, part in enumerate(parts):
        if not np.isfinite(network.train_on_batch(batch(part), y[part], lesson.weights[part])).all():
            raise FloatingPointError("the network's loss is no longer finite")
        if step in marks:
            now = [weight / len(marks) for weight in network.get_weights()]
            mean = now if mean is None else [a + b for a, b in zip(mean, now, strict=True)]
    return mean or []


def train(
    network: Any, batch: Batch, lengths: np.ndarray, lesson: Lesson
) -> tuple[list[np.ndarray], np.ndarray, list[float]]:
    """The weights of the epoch that does best on the held-out rows, its scores of them, and every epoch's loss."""
    params, held, several = lesson.params, lesson.held, lesson.labels.several
    epochs = params.epochs if held.any() else min(params.epochs, EPOCHS_UNWATCHED)
    history, waited = list[float](), 0
    with progress_bar(params.progress, "classifier", total=epochs, unit=" epochs") as bar:
        while len(history) < epochs and waited < params.patience:
            mean, last = once(network, batch, lengths, lesson, ~held), network.get_weights()
            network.set_weights(mean)
            held_scores = scores(network, batch, np.flatnonzero(held), lengths, several)
            network.set_weights(last)
            loss, waited = (
                Blend.fit(held_scores[None], lesson.targets[held], lesson.weights[held], several)[1],
                waited + 1,
            )
            if not held.any() or loss < min(history, default=np.inf):
                best, waited = (mean, held_scores), 0
            history.append(loss)
            bar.set_postfix(validation_loss=f"{loss:.4f}", refresh=False)
            bar.update()
    return *best, history
