"""Which rows are held out. `group` numbers the rows from 0, and those of one group stay on one side."""

import numpy as np


def _strata(targets: np.ndarray, group: np.ndarray) -> list[np.ndarray]:
    """The groups, by their rarest class."""
    has = np.zeros((group.max() + 1, targets.shape[1]), bool)
    rows, classes = np.nonzero(targets)
    has[group[rows], classes] = True
    strata = np.where(has.any(axis=1), np.where(has, targets.sum(axis=0), np.inf).argmin(axis=1), -1)
    return [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]


def held_out(targets: np.ndarray, group: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """A stratified choice of about that share of the rows. A class always keeps a group to train on."""
    sizes = np.bincount(group)
    chosen = np.zeros(len(sizes), bool)
    for stratum in map(rng.permutation, _strata(targets, group)):
        wanted = round(share * sizes[stratum].sum())
        small = stratum[:-1][sizes[stratum[:-1]] <= 2 * wanted]  # one large group must not take most of a class away
        chosen[small[sizes[small].cumsum() - sizes[small] / 2 < wanted]] = True
    return chosen[group]


def folds(targets: np.ndarray, group: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Up to so many stratified masks. A class's only group is in none."""
    fold = np.full(group.max() + 1, -1)
    dealt = [stratum for stratum in map(rng.permutation, _strata(targets, group)) if len(stratum) > 1]
    count = min(count, max(map(len, dealt), default=0))  # so that classes of one size lose a row each
    if dealt:
        fold[np.concatenate(dealt)] = np.arange(sum(map(len, dealt))) % count
    return [fold[group] == at for at in range(count)]


def with_lone_groups_split(targets: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The groups, with a class's only one broken into its rows: they can learn that class only from each other."""
    lone = np.isin(group, [stratum[0] for stratum in _strata(targets, group) if len(stratum) == 1])
    return np.where(lone, group.max() + lone.cumsum(), group)
