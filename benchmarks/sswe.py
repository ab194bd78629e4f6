"""The paper's baseline: sentiment-specific word embeddings, in their unified form (Tang et al. 2014).

A window of three words gets two scores from one hard-tanh layer. Against the same window with a random middle word,
the first score should be higher by 1, and the second should be further by 1 towards the label. AdaGrad trains it.
"""

from collections import Counter

import numpy as np
from gensim.models import KeyedVectors

HIDDEN, RATE, BATCH = 20, 0.1, 256


def sswe(texts, signs, size=50, min_count=2, epochs=5, seed=0):
    """KeyedVectors from token lists whose labels are the `signs` 1 and -1."""
    rng = np.random.default_rng(seed)
    words = [word for word, n in Counter(word for text in texts for word in text).most_common() if n >= min_count]
    index, edge = {word: row for row, word in enumerate(words)}, len(words)
    padded = [[edge, *(index[word] for word in text if word in index), edge] for text in texts]
    windows = np.array(
        [[*ids[at : at + 3], sign] for ids, sign in zip(padded, signs, strict=True) for at in range(len(ids) - 2)]
    )
    table = rng.uniform(-0.01, 0.01, (edge + 1, size))
    layers = [
        rng.normal(0, (3 * size) ** -0.5, (3 * size, HIDDEN)),
        np.zeros(HIDDEN),
        rng.normal(0, HIDDEN**-0.5, (HIDDEN, 2)),
    ]
    squares = [np.full_like(weights, 1e-8) for weights in (table, *layers)]

    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(windows), len(windows) // BATCH + 1):
            n, (first, bias, second) = len(batch), layers
            ids = np.tile(batch[:, :3], (2, 1))
            ids[n:, 1] = rng.integers(edge, size=n)
            x = table[ids].reshape(2 * n, -1)
            hidden = np.clip(x @ first + bias, -1, 1)
            scores, wanted = hidden @ second, np.c_[np.ones(n), batch[:, 3]]
            d_true = -wanted * (wanted * (scores[:n] - scores[n:]) < 1) / 2
            d_scores = np.r_[d_true, -d_true]
            d_hidden = d_scores @ second.T * (np.abs(hidden) < 1)
            rows, inverse = np.unique(ids.ravel(), return_inverse=True)
            d_rows = np.zeros((len(rows), size))
            np.add.at(d_rows, inverse, (d_hidden @ first.T).reshape(-1, size))
            gradients = d_rows, x.T @ d_hidden, d_hidden.sum(axis=0), hidden.T @ d_scores
            for weights, seen, gradient, at in zip(
                (table, *layers), squares, gradients, (rows, ..., ..., ...), strict=True
            ):
                seen[at] += gradient**2
                weights[at] -= RATE * gradient / np.sqrt(seen[at])
    kv = KeyedVectors(size)
    kv.add_vectors(words, table[:edge])
    return kv
