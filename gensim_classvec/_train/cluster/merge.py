"""The rows that workers changed in a round, and the rule that makes one change of them."""

from typing import NamedTuple

import numpy as np

from .rows import add_rows, differences

# Each worker merges one shard of the rows, so that no link carries more than another. A round has a task for
# each worker and shard, and beyond this many the scheduler would be the slower part.
MOST_SHARDS = 32


def rounds(tokens: int, workers: int, vocabulary: int) -> int:
    """Merges an epoch. More workers drift further apart, so they merge more often.

    A merge costs in proportion to the vocabulary, so the longest round that a worker trains grows with it.
    """
    longest = max(2_500_000, 32 * vocabulary)
    return max(-(-tokens // (workers * longest)), min(2 * workers, tokens // 20_000), 1)


class Change(NamedTuple):
    """Sums over workers, so that they can be added up in any grouping."""

    rows: np.ndarray
    total: np.ndarray  # of the rows' changes
    squares: np.ndarray  # of their squared lengths
    workers: np.ndarray  # that touched each row

    @classmethod
    def between(cls, before: np.ndarray, after: np.ndarray, shard: int = 0, shards: int = 1) -> "Change":
        rows, total = differences(before, after, shard, shards)  # dealt in turn, as the first rows change most often
        return cls(rows, total, _squares(total), np.ones(len(rows), np.float32))


class Update(NamedTuple):
    """What every worker adds to the rows as they were before the round."""

    rows: np.ndarray
    total: np.ndarray
    factors: np.ndarray


Changes = dict[str, Change]  # by table
Updates = dict[str, Update]


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def size(message: Changes | Updates) -> int:
    return sum(array.nbytes for table in message.values() for array in table)


def add(*parts: Changes) -> Changes:
    result = {}
    for name in parts[0]:
        changes = [part[name] for part in parts]
        rows = np.unique(np.concatenate([change.rows for change in changes]))
        result[name] = Change(rows, *(np.zeros((len(rows), *array.shape[1:]), np.float32) for array in changes[0][1:]))
        for change in changes:
            at = np.searchsorted(rows, change.rows).astype(np.int32)
            add_rows(result[name].total, at, change.total, np.ones(len(at), np.float32))
            result[name].squares[at] += change.squares
            result[name].workers[at] += change.workers
    return result


def _overlap(change: Change) -> np.ndarray:
    """1 where the workers' changes are at right angles, and 1/n where n of them are the same."""
    return np.minimum(change.squares / np.maximum(_squares(change.total), 1e-30), 1)


def factors(change: Change, alpha: float) -> np.ndarray:
    """What the sum of each row's changes is multiplied by.

    A row still on its way to its optimum needs every worker's step; one that has arrived needs it only once.
    Around an optimum, noise leaves SGD a squared distance of about `alpha` a dimension from where it was. A smaller
    change marks a row that was seldom updated.
    """
    arrived = change.squares / change.workers / max(float(alpha) * change.total.shape[1], 1e-30)
    return _overlap(change) ** np.minimum(arrived, 1)


def merged(alpha: float, *parts: Changes) -> Updates:
    return {name: Update(change.rows, change.total, factors(change, alpha)) for name, change in add(*parts).items()}
