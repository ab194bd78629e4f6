"""FastText's two loops over the vocabulary, which are most of the time that loading takes."""

from itertools import pairwise

import numpy as np
from gensim.models.fasttext import FastTextKeyedVectors

from . import ngrams, originals


def flat_buckets(wv: FastTextKeyedVectors) -> tuple[np.ndarray, np.ndarray]:
    """Word w has the n-grams `rows[start[w]:start[w + 1]]`. Returns `start` and `rows`."""
    start = np.cumsum([0, *map(len, wv.buckets_word)], dtype=np.int64)
    return start, np.concatenate(wv.buckets_word, dtype=np.int32, casting="unsafe")


def recalc_char_ngram_buckets(wv: FastTextKeyedVectors) -> None:
    start, rows = ngrams.buckets(list(wv.index_to_key), wv.min_n, wv.max_n, wv.bucket)
    unsigned = rows.view(np.uint32)
    wv.buckets_word = [unsigned[lo:hi] for lo, hi in pairwise(start.tolist())]


def adjust_vectors(wv: FastTextKeyedVectors) -> None:
    tables = wv.vectors_vocab, wv.vectors_ngrams
    if wv.bucket and len(wv) and all(table.dtype == np.float32 and table.flags.c_contiguous for table in tables):
        wv.vectors = ngrams.means(*tables, *flat_buckets(wv))
    else:
        originals.adjust_vectors(wv)
