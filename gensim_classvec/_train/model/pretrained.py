"""Starting words from vectors trained elsewhere."""

import os

import numpy as np
from gensim.models import KeyedVectors

from ..._support.notices import logger, warn
from ..._support.numbering import ids_in
from ..._support.vectors import VectorSource
from ..._text.tokenizer import encodable
from ..engine.tables import locks_of
from . import vector_files


def load_vectors(source: VectorSource) -> KeyedVectors:
    """KeyedVectors, a model's `wv`, or a file: word2vec's text or binary, GloVe's, Facebook's .bin, or gensim's own."""
    if isinstance(source, str | os.PathLike):
        source = vector_files.read(os.fspath(source))
    vectors = getattr(source, "wv", source)
    if not isinstance(vectors, KeyedVectors):
        raise TypeError(f"pretrained must be KeyedVectors or a path, not a {type(source).__name__}")
    return vectors


def start_from(wv: KeyedVectors, rows: str, pretrained: KeyedVectors, first: int, freeze: bool) -> np.ndarray:
    """Copy the vectors of the words in common to the array `rows` of `wv`, from row `first` on, and return their rows.

    With fastText's vectors, the other words start from their n-grams, and are not frozen.
    """
    theirs = ids_in(pretrained.key_to_index, wv.index_to_key[first:])
    ours = np.flatnonzero(theirs >= 0) + first
    vectors = pretrained.vectors[theirs[theirs >= 0]]
    if not np.isfinite(vectors).all():
        raise ValueError("the pretrained vectors hold NaN or infinity")
    getattr(wv, rows)[ours] = vectors
    for row in np.flatnonzero(theirs < 0) + first if getattr(pretrained, "bucket", 0) else ():
        word = wv.index_to_key[row]
        if isinstance(word, str) and len(word) + 2 >= pretrained.min_n:
            getattr(wv, rows)[row] = pretrained.get_vector(encodable(word))
    if freeze:
        locks = np.broadcast_to(locks_of(wv, "wv", rows), len(wv)).copy()
        locks[ours] = 0
        setattr(wv, f"{rows}_lockf", locks)
    logger.info(
        "pretrained vectors cover %i of %i new words (%.1f%%)",
        len(ours),
        len(theirs),
        100 * len(ours) / max(len(theirs), 1),
    )
    if len(wv) and not first and not len(ours) and not getattr(pretrained, "bucket", 0):
        warn("the pretrained vectors have no word in common with the vocabulary")
    return ours
