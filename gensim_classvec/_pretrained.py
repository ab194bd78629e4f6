"""Starting words from vectors trained elsewhere."""

import os
import pickle
from typing import Any

import numpy as np
import smart_open
from gensim.models import KeyedVectors
from gensim.utils import SaveLoad

from ._engine.chunks import ids_in
from ._engine.tables import locks_of
from ._notices import logger, warn


def load_vectors(source: Any) -> KeyedVectors:
    """KeyedVectors, a model's `wv`, or a file: saved by gensim, or in word2vec's format (binary if named .bin)."""
    if isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        with smart_open.open(path, "rb") as file:
            pickled = file.read(1) == pickle.PROTO
        try:
            if pickled:
                source = SaveLoad.load(path)
            else:
                source = KeyedVectors.load_word2vec_format(path, binary=".bin" in os.path.basename(path))
        except (ValueError, EOFError, pickle.UnpicklingError) as error:
            raise ValueError(
                f"{path} is neither saved by gensim nor in word2vec's format, whose first line is "
                f"'count size' and whose binary files are named .bin ({error!s:.100})"
            ) from error
    vectors = getattr(source, "wv", source)
    if not isinstance(vectors, KeyedVectors):
        raise TypeError(f"pretrained must be KeyedVectors or a path, not a {type(source).__name__}")
    return vectors


def start_from(wv: KeyedVectors, pretrained: KeyedVectors, first: int, freeze: bool) -> None:
    """Copy the vectors of the words in common, from row `first` on."""
    theirs = ids_in(pretrained.key_to_index, wv.index_to_key[first:])
    ours = np.flatnonzero(theirs >= 0) + first
    vectors = pretrained.vectors[theirs[theirs >= 0]]
    if not np.isfinite(vectors).all():
        raise ValueError("the pretrained vectors hold NaN or infinity")
    wv.vectors[ours] = vectors
    if freeze:
        wv.vectors_lockf = np.broadcast_to(locks_of(wv, "wv"), len(wv)).copy()
        wv.vectors_lockf[ours] = 0
    logger.info(
        "pretrained vectors cover %i of %i new words (%.1f%%)",
        len(ours),
        len(theirs),
        100 * len(ours) / max(len(theirs), 1),
    )
    if len(wv) and not first and not len(ours):
        warn("the pretrained vectors have no word in common with the vocabulary")
