"""Training a Keras network on batches of like length."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from .._support.notices import progress_bar
from .blend import Blend
from .training_set import TrainingSet

if TYPE_CHECKING:
    import keras

Batch = Callable[[np.ndarray], list[np.ndarray]]  # the network's inputs for some texts
Scorer = Callable[[list[np.ndarray], np.ndarray], np.ndarray]  # of some texts, by some weights

EPOCHS_UNWATCHED = 3  # when no row can be held out
FEWEST_STEPS = 40  # in an epoch, which repeats the texts if they are few
SNAPSHOTS = 12
SLIGHT = 0.05  # a fall in the validation loss by less than this share does not renew the patience


def _batches(texts: np.ndarray, lengths: np.ndarray, size: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    count, size = -(-len(texts) // size), min(size, len(texts))
    for _ in range(-(-FEWEST_STEPS // count)):
        # Like lengths together waste little on padding; the jitter makes each epoch's batches new.
        order = texts[np.argsort((lengths[texts] + 1) * rng.uniform(0.85, 1.15, len(texts)))]
        # All of one size, for which a few texts come twice.
        parts = order[np.linspace(0, len(texts) - 1, count * size).round().astype(int)].reshape(count, size)
        yield from (parts[at] for at in rng.permutation(count))


def once(
    network: "keras.Model", batch: Batch, lengths: np.ndarray, training: TrainingSet, known: np.ndarray
) -> list[np.ndarray]:
    """An epoch on the `known` rows. Returns the mean of its weights, which predicts better than the last."""
    y = training.targets if training.labels.several else training.targets.argmax(axis=1).astype(np.int32)
    parts = list(_batches(np.flatnonzero(known), lengths, training.settings.batch_size, training.rng))
    marks = set(np.linspace(0, len(parts) - 1, SNAPSHOTS + 1)[1:].astype(int))
    mean = None
    for step, part in enumerate(parts):
        if not np.isfinite(network.train_on_batch(batch(part), y[part], training.weights[part])).all():
            raise FloatingPointError("the network's loss is no longer finite")
        if step in marks:
            now = [weight / len(marks) for weight in network.get_weights()]
            mean = now if mean is None else [a + b for a, b in zip(mean, now, strict=True)]
    return mean or []


def train(
    network: "keras.Model", batch: Batch, score: Scorer, lengths: np.ndarray, training: TrainingSet, hidden: np.ndarray
) -> tuple[list[np.ndarray], list[float]]:
    """The weights of the epoch that does best on the held-out rows, and every epoch's loss there.

    It learns from all but the `hidden` rows.
    """
    settings, held, several = training.settings, training.held, training.labels.several
    epochs = settings.epochs if held.any() else min(settings.epochs, EPOCHS_UNWATCHED)
    history, waited = list[float](), 0
    with progress_bar(settings.progress, "classifier", total=epochs, unit=" epochs") as bar:
        while len(history) < epochs and waited < settings.patience:
            mean = once(network, batch, lengths, training, ~hidden)
            loss = Blend.fit(
                score(mean, np.flatnonzero(held))[None], training.targets[held], training.weights[held], several
            )[1]
            lowest = min(history, default=np.inf) if held.any() else np.inf
            waited = 0 if loss < (1 - SLIGHT) * lowest else waited + 1
            if loss < lowest:
                best = mean
            history.append(loss)
            bar.set_postfix(validation_loss=f"{loss:.4f}", refresh=False)
            bar.update()
    return best, history


def restart(network: "keras.Model", weights: list[np.ndarray]) -> "keras.Model":
    """The network as it was built, but already compiled."""
    network.set_weights(weights)
    for variable in (variable for variable in network.optimizer.variables if variable.name != "learning_rate"):
        variable.assign(np.zeros(variable.shape, variable.dtype))
    return network
