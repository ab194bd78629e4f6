"""The plain permutation test, against which the test of `contrast` is checked. It is for two classes of groups."""

import numpy as np


def shuffled_p(study, word, most=100_000):
    """Deal the labels among the groups that use the word, until 50 deals differ as much as the real one."""
    analysis = study._analysis
    spans, x = analysis.read(study._spans(word))
    _, first, group, n = np.unique(analysis.compared.groups(spans), True, True, True)
    label, w = analysis.compared.labels(spans)[first], n / (1 + 0.3 * (n - 1))
    if label.min() == label.max():
        return 1.0
    means = np.stack([np.bincount(group, column) for column in x.T], axis=1) / n[:, None]
    z = (means - w @ means / w.sum()) * w[:, None]
    products = z @ z.T * (1 - np.eye(len(z)))

    def difference(labels):
        a = labels - (labels @ w / w.sum())[:, None]
        return ((a @ products) * a).sum(axis=1) / (a * a @ w)

    rng, observed, as_far, made = np.random.default_rng(0), difference(label[None])[0], 0, 0
    while as_far < 50 and made < most:
        deals = rng.permuted(np.tile(label, (1000, 1)), axis=1)
        as_far, made = as_far + (difference(deals) >= observed - 1e-9).sum(), made + len(deals)
    return (as_far + 1) / (made + 1)
