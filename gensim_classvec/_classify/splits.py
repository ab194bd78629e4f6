"""Which rows are held out. `family` numbers the rows from 0, and those of one family stay on one side."""

import numpy as np


def _strata(targets: np.ndarray, family: np.ndarray) -> list[np.ndarray]:
    """The families, by their rarest class."""
    has = np.zeros((family.max() + 1, targets.shape[1]), bool)
    rows, classes = np.nonzero(targets)
    has[family[rows], classes] = True
    strata = np.where(has.any(axis=1), np.where(has, targets.sum(axis=0), np.inf).argmin(axis=1), -1)
    return [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]


def held_out(targets: np.ndarray, family: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """A stratified choice of about that share of the rows. A class always keeps a family to train on."""
    sizes = np.bincount(family)
    chosen = np.zeros(len(sizes), bool)
    for own in map(rng.permutation, _strata(targets, family)):
        wanted = round(share * sizes[own].sum())
        small = own[:-1][sizes[own[:-1]] <= 2 * wanted]  # one large family must not take most of a class away
        chosen[small[sizes[small].cumsum() - sizes[small] / 2 < wanted]] = True
    return chosen[family]


def folds(targets: np.ndarray, family: np.ndarray, count: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Up to so many stratified masks. A class's only family is in none."""
    fold = np.full(family.max() + 1, -1)
    dealt = [own for own in map(rng.permutation, _strata(targets, family)) if len(own) > 1]
    count = min(count, max(map(len, dealt), default=0))  # so that classes of one size lose a row each
    if dealt:
        fold[np.concatenate(dealt)] = np.arange(sum(map(len, dealt))) % count
    return [fold[family] == at for at in range(count)]


def with_lone_apart(targets: np.ndarray, family: np.ndarray) -> np.ndarray:
    """The families, with a class's only one broken into its rows: they can learn that class only from each other."""
    lone = np.isin(family, [own[0] for own in _strata(targets, family) if len(own) == 1])
    return np.where(lone, family.max() + lone.cumsum(), family)
