"""The statistics of `contrast` as docs/contrast-method.md states them, with dense matrices and loops.

It shares no code and no constant with the package.
"""

import itertools
import math

import numpy as np
from scipy import optimize, stats

RIDGE = 0.02


def dummies(values):
    return np.array([[value == level for level in sorted(set(values))] for value in values], float)


def projection(columns):
    return columns @ np.linalg.pinv(columns, rcond=1e-8)


class Regression:
    """`uses` is a DataFrame with label, level, group, cluster, stratum and `numbers`, and x has a row for each."""

    def __init__(self, uses, x, tested, held, numbers=()):
        """`tested` gives columns from a table of cells, and `held` from that and their weights."""
        by_cell = uses.reset_index(drop=True).groupby(["group", "label", "level", "stratum", *numbers], sort=False)
        self.cells = cells = by_cell.head(1).reset_index(drop=True)
        cell = by_cell.ngroup().to_numpy()
        count = np.bincount(cell)
        in_unit = cells.assign(count=count).groupby(["group", "label", "level"])["count"].transform("sum").to_numpy()
        self.weights = count / (1 + 0.3 * (in_unit - 1))
        self.root = np.sqrt(self.weights)[:, None]
        self.weighted = self.root * np.array([x[cell == at].mean(axis=0) for at in range(len(cells))])
        spreads = [
            x[cell == at].var(axis=0, ddof=1).sum() if n > 1 else (x[cell == at] ** 2).sum()
            for at, n in enumerate(count)
        ]
        self.within = self.weights * spreads / count

        self.tested = tested(cells)
        self.held = projection(self.root * np.hstack([dummies(cells.stratum), held(cells, self.weights)]))
        self.y = self.weighted - self.held @ self.weighted
        self.free = self.root * self.tested - self.held @ (self.root * self.tested)
        left, sizes, _ = np.linalg.svd(self.free, full_matrices=False)
        self.basis = left[:, sizes > 1e-6]
        self.residuals = self.y - projection(self.basis) @ self.y
        self.clusters = {name: (cells.cluster == name).to_numpy() for name in cells.cluster.unique()}

    def kept(self, columns, fitted, rows):
        part = columns * rows[:, None]
        return 1 - np.trace(part.T @ fitted @ part) / max(np.trace(part.T @ part), 1e-12)

    def column(self, label):
        """The class's mean is this, times the weighted cell means."""
        rows = (self.cells.label == label).to_numpy()
        point = np.average(self.tested[rows], 0, self.weights[rows]) - np.average(self.tested, 0, self.weights)
        return self.root[:, 0] / self.weights.sum() + point @ np.linalg.pinv(self.free, rcond=1e-8)

    def estimate(self, column):
        fitted, errors, shares, unseen, keeps = self.held + projection(self.basis), {}, {}, 0, {}
        for name, rows in self.clusters.items():
            kept = self.kept(column[:, None], fitted, rows)
            errors[name] = column[rows] @ self.residuals[rows] * (kept**-0.5 if kept >= 0.02 else 0)
            unseen += column[rows] ** 2 @ self.within[rows] * (kept < 0.02)
            shares[name], keeps[name] = column[rows] @ column[rows], kept
        return Estimate(column @ self.weighted, errors, shares, keeps, unseen)

    def of_drift(self, columns, drift):
        return columns.T @ (self.root * np.array([drift[cell.level, cell.label] for cell in self.cells.itertuples()]))

    def scores(self):
        """For each cluster: the size and the direction in the design of its score, and its mean residual."""
        for rows in self.clusters.values():
            a, score = self.basis[rows], self.basis[rows].T @ self.y[rows]
            usual = a.T @ self.root[rows, 0]
            direction = usual if len(self.clusters) == len(self.cells) else score.sum(axis=1)
            direction = direction / max(np.linalg.norm(direction), 1e-30)
            direction *= -1 if direction @ usual < -1e-4 else 1
            size = (score**2).sum() / max(self.kept(self.basis, self.held, rows), 0.02)
            yield size, direction, direction @ score * math.sqrt(self.weights[rows].sum() / max((a**2).sum(), 1e-12))

    def cosines(self):
        z = np.array([residual for _, _, residual in self.scores()])
        return moments(z) / moments(np.linalg.norm(z, axis=1, keepdims=True))

    def dimensions(self):
        return min(1 / self.cosines()[0], self.y.shape[1])

    def p(self, drift=None, least=0.0):
        effects, sizes = self.basis.T @ self.y, [size for size, _, _ in self.scores()]
        of_drift = 0 * effects if drift is None else self.of_drift(self.basis, drift)
        allowance = beyond = (of_drift**2).sum()
        v = np.array([math.sqrt(size) * direction for size, direction, _ in self.scores()])
        pairs, triangles, cubes = moments(v) * self.cosines()
        along, highest = 0, 0
        for rows in self.clusters.values():
            a = self.basis[rows]
            product = ((a.T @ self.residuals[rows]) * effects).sum()
            kept = max(self.kept(self.basis, self.held, rows), 0.02)
            along += product**2 / kept / (effects**2).sum()
            beyond -= ((a.T @ a @ of_drift) ** 2).sum() / kept
            highest += a.shape[1] * ((a.T @ self.y[rows]) ** 2).sum() / max((a**2).sum(), 1e-12)
        variance = 2 * pairs + 4 * allowance * along
        third = 8 * triangles + 4 * cubes + 24 * allowance * along**2
        expected = sum(sizes) + max(beyond, 0)
        return least + (1 - least) * beta_tail(
            (effects**2).sum() - expected, variance, third, -expected, highest - expected
        )

    def gap(self, first, second, drift):
        a, b = self.column(first), self.column(second)
        difference, middle = self.estimate(a - b), self.estimate((a + b) / 2)
        product = difference.value @ middle.value - sum(difference.errors[g] @ middle.errors[g] for g in self.clusters)
        lengths = [math.sqrt(max(middle.square + difference.square / 4 + s * product, 0) + RIDGE) for s in (1, -1)]
        return Gap(
            difference,
            middle,
            self.of_drift(a - b, drift),
            (lengths[0] - lengths[1]) ** 2,
            self.dimensions(),
        )

    def departures(self):
        """For the sample of all words: each class's part of the drift."""
        columns = {label: self.column(label) for label in self.cells.label.unique()}
        is_real, found = self.p() <= 0.01, {}
        for label, column in columns.items():
            own = self.estimate(column - np.mean(list(columns.values()), axis=0))
            found[label] = is_real * own.value * math.sqrt(max(own.square, 0) / (own.value @ own.value))
        return found


def moments(rows):
    k = rows @ rows.T
    np.fill_diagonal(k, 0)
    return np.array([(k**2).sum(), np.trace(k @ k @ k), (k**3).sum()])


def beta_tail(statistic, variance, third, lowest, highest):
    """The beta distribution is found by search, where the package has a formula."""
    deviation = math.sqrt(variance)
    skew = max(third / deviation**3, 0)
    highest = max(highest, (skew + 2) * deviation)

    def shapes(odds):
        total = (highest / deviation) ** 2 / odds - 1
        return total / (1 + odds), total * odds / (1 + odds)

    odds = optimize.brentq(
        lambda o: stats.beta.stats(*shapes(o), moments="s") - skew, 0.5, highest**2 / variance - 1e-6
    )
    widths = {own: highest * (1 + own) / own for own in (odds, highest / -lowest) if min(shapes(own)) > 0}
    return max(
        stats.beta.sf(statistic, *shapes(own), loc=highest - width, scale=width) for own, width in widths.items()
    )


class Estimate:
    def __init__(self, value, errors, shares, keeps, unseen=0):
        self.value, self.errors, self.shares, self.keeps = value, errors, shares, keeps
        self.noise = unseen + sum(error @ error for error in errors.values())
        self.square = value @ value - self.noise
        self.along = np.array([error @ value for error in errors.values()]) / np.linalg.norm(value)

    def plus(self, other, own_weight, weight):
        errors, shares = (
            dict.fromkeys([*self.errors, *other.errors], 0),
            dict.fromkeys([*self.errors, *other.errors], 0),
        )
        for estimate, factor in ((self, own_weight), (other, weight)):
            for name in estimate.errors:
                errors[name] = errors[name] + factor * estimate.errors[name]
                shares[name] += factor**2 * estimate.shares[name]
        keeps = {name: np.mean([own.keeps[name] for own in (self, other) if name in own.keeps]) for name in errors}
        return Estimate(own_weight * self.value + weight * other.value, errors, shares, keeps)


class Gap:
    def __init__(self, difference, middle, drift, stretch, dimensions):
        self.difference, self.middle, self.drift, self.stretch, self.f = difference, middle, drift, stretch, dimensions

    def change_to(self, other):
        difference, middle = self.difference.plus(other.difference, -1, 1), self.middle.plus(other.middle, 0.5, 0.5)
        return Gap(difference, middle, other.drift - self.drift, 0, self.f)

    def distance(self, pairs=1):
        """With its interval, whose ends are found on a grid."""
        d, m, f = self.difference, self.middle, self.f
        square, scale = d.square - self.stretch - self.drift @ self.drift, max(m.square - self.stretch / 4, 0) + RIDGE
        shares = np.array(list(d.shares.values()))
        freedom = shares.sum() ** 2 / sum(share**2 / d.keeps[name] for name, share in d.shares.items())
        chance = 2 * d.noise**2 / f * (1 + 1 / freedom) + 4 * (self.drift @ self.drift) * (d.along @ d.along)
        gain = math.sqrt(chance * f / 2) * (stats.chi2.ppf(0.5 ** (1 / pairs), f) - stats.chi2.median(f)) / f

        def interval(square):
            distances = np.linspace(0, 2, 40_001)[:-1]
            r = 4 * distances / (2 - distances)
            covariance = 4 * math.sqrt(square * (scale - RIDGE)) * (d.along @ m.along)
            slope = max(4 * scale * (d.along @ d.along) - covariance, 0)
            variance = chance + r * slope + r**2 * (4 * (scale - RIDGE) * (m.along @ m.along) + 2 * m.noise**2 / f)
            return distances[(square - r * scale) ** 2 <= stats.t.ppf(0.975, freedom) ** 2 * variance]

        ratio = max(square - gain, 0) / scale
        return 2 * ratio / (4 + ratio), interval(max(square - gain, 0)).min(), interval(max(square, 0)).max()


def ways_to_deal(labels):
    """Counted one by one. Deals that only swap the classes' names are the same."""
    partitions = set()
    for deal in set(itertools.permutations(labels)):
        partitions.add(frozenset(frozenset(at for at, own in enumerate(deal) if own == label) for label in set(deal)))
    return len(partitions)
