"""How much a word or an n-gram speaks for a class."""

import numpy as np
from scipy import sparse

PRIOR_SHARE = 0.01  # of the corpus, as the weight of the prior
FLOOR = 0.25  # of the variance: words come in bursts, so no count makes a small ratio certain


def log_lift(counts: np.ndarray, share: np.ndarray | float, prior: float) -> np.ndarray:
    """The log of a smoothed rate in a class that has this `share` of the text, less a constant.

    The difference between two of these is a naive Bayes log-ratio. `prior` uses are spread over the whole text, so a
    count of 0 gives 0, and a sparse matrix stays sparse.
    """
    return np.log1p(counts / (prior * share))


def log_odds(counts: sparse.csr_matrix, totals: np.ndarray, label: int) -> tuple[np.ndarray, np.ndarray]:
    """A class's words, and how typical of it each is against the rest of the corpus.

    This is the z-score of a log-odds ratio with the corpus as a Dirichlet prior (Monroe, Colaresi and Quinn 2008),
    so a rare word needs a far more lopsided count than a common one. A floor under the variance keeps out words
    such as "the", which are common and only a little lopsided.

    Args:
        counts: Classes x words.
        totals: Each word's count in the whole corpus.
        label: The class's row.
    """
    row = counts[label]
    words, inside = row.indices, row.data.astype(float)
    outside = np.maximum(totals[words] - inside, 0)
    prior = PRIOR_SHARE * totals[words] + 0.01
    n_inside = inside.sum()
    n_outside = max(totals.sum() - inside.sum(), 0)
    n_prior = PRIOR_SHARE * totals.sum() + 0.01 * (len(totals) + 1)

    def logit(count: np.ndarray, n: float) -> np.ndarray:
        return np.log((count + prior) / np.maximum(n + n_prior - count - prior, 0.01))

    spread = np.sqrt(1 / (inside + prior) + 1 / (outside + prior) + FLOOR)
    return words, (logit(inside, n_inside) - logit(outside, n_outside)) / spread


def typical_words(counts: sparse.csr_matrix, totals: np.ndarray, label: int, topn: int) -> np.ndarray:
    """The rows of the `topn` words with the highest `log_odds`."""
    words, scores = log_odds(counts, totals, label)
    return words[np.argsort(-scores, kind="stable")[:topn]]
