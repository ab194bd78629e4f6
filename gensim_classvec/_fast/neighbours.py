"""The nearest words to many vectors at once, by products of blocks that fit the processor's cache."""

import copy
import os
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from gensim import utils
from gensim.models import KeyedVectors

from .._support.checks import at_least
from .._support.files import FilePath
from .._support.values import Word, as_list, is_several
from .._support.vectors import Neighbours, unit
from . import originals
from .ranking import keep_best

QUERIES, CANDIDATES = 2048, 256  # in a block
ANSWERS = 5  # among which gensim's analogy seeks one that is not in the question


def _nearest(kv: KeyedVectors, queries: np.ndarray, count: int, among: int) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the rows of its `count` nearest among the first so many words, and their cosines."""
    rows = np.full((len(queries), min(count, among)), -1, np.int64)
    cosines = np.full(rows.shape, -np.inf, np.float32)
    space = np.empty(len(queries) * CANDIDATES, np.float32)  # a new array for each block would fault its pages in anew
    for start in range(0, among, CANDIDATES):
        block = slice(start, min(start + CANDIDATES, among))
        with np.errstate(invalid="ignore", divide="ignore"):  # a row of zeros gives NaN, which is never kept
            candidates = np.asarray(kv.vectors[block] / kv.norms[block, None], np.float32)
            scores = space[: len(queries) * len(candidates)].reshape(len(queries), -1)
            np.matmul(queries, candidates.T, out=scores)
        keep_best(scores, start, cosines, rows)
    return rows, cosines


def _named(kv: KeyedVectors, rows: np.ndarray, cosines: np.ndarray, excluded: list[int]) -> Neighbours:
    pairs = zip(rows.tolist(), cosines.tolist(), strict=True)
    return [(kv.index_to_key[row], cosine) for row, cosine in pairs if row >= 0 and row not in excluded]


def nearest_words(kv: KeyedVectors, words: Iterable[Word] | None = None, topn: int = 10) -> dict[Word, Neighbours]:
    """`kv.most_similar(word, topn=topn)` for each of the words, or for all, in a fraction of a loop's time.

    Args:
        kv: KeyedVectors, or a model.
        words: By default, the whole vocabulary. A word whose vector is zero has no neighbours, and is nobody's.
        topn: How many neighbours each word gets, with their cosines.
    """
    kv = getattr(kv, "wv", kv)
    at_least(0, Integral, topn=topn)
    if words is not None and not is_several(words):
        raise TypeError(f"words must be a list of words, and {words!r:.40} is not")
    words = list(dict.fromkeys(kv.index_to_key if words is None else as_list(words)))
    found: dict[Word, Neighbours] = {}
    kv.fill_norms()
    for start in range(0, len(words), QUERIES):
        batch = words[start : start + QUERIES]
        queries = np.array([kv.get_vector(word) for word in batch], np.float32)
        queries = np.where(queries.any(axis=1, keepdims=True), unit(queries), np.float32("nan"))
        for word, rows, cosines in zip(batch, *_nearest(kv, queries, topn + 1, len(kv)), strict=True):
            found[word] = _named(kv, rows, cosines, [kv.get_index(word, -1)])[:topn]
    return found


def _questions(path: FilePath, rows: dict[str, int], case_insensitive: bool) -> list[tuple[str, ...]]:
    """The first three words of each analogy whose four are known."""
    with utils.open(path, "rb") as file:
        lines = [utils.to_unicode(line) for line in file]
    quadruples = ((line.upper() if case_insensitive else line).split() for line in lines)
    return list(
        {tuple(words[:3]): None for words in quadruples if len(words) == 4 and all(map(rows.__contains__, words))}
    )


def evaluate_word_analogies(
    kv: KeyedVectors,
    analogies: FilePath,
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    dummy4unknown: bool = False,
    similarity_function: str = "most_similar",
) -> tuple[float, list[dict[str, Any]]]:
    """`kv.evaluate_word_analogies`. An answer may differ only where two cosines tie to rounding."""
    arguments = analogies, restrict_vocab, case_insensitive, dummy4unknown, similarity_function
    keys = kv.index_to_key[:restrict_vocab]
    is_file = isinstance(analogies, str | os.PathLike) and os.path.isfile(analogies)
    if not (is_file and originals.is_plain_table(kv) and all(isinstance(key, str) for key in keys)):
        return originals.evaluate_word_analogies(kv, *arguments)

    kv.fill_norms()
    names = [key.upper() for key in keys] if case_insensitive else keys
    rows = {names[row]: row for row in reversed(range(len(names)))}  # of two that differ only in case, the first
    questions = _questions(analogies, rows, case_insensitive)
    answers: dict[tuple[str, ...], tuple[np.ndarray, np.ndarray]] = {}
    for start in range(0, len(questions), QUERIES):
        batch = questions[start : start + QUERIES]
        asked = np.array([[rows[word] for word in question] for question in batch])
        with np.errstate(invalid="ignore", divide="ignore"):
            a, b, c = (kv.vectors[column] / kv.norms[column, None] for column in asked.T)
        queries = unit(b + c - a).astype(np.float32)
        nearest = _nearest(kv, queries, ANSWERS + asked.shape[1], len(keys))
        for question, near, cosines in zip(batch, *nearest, strict=True):
            answers[question] = near, cosines

    # gensim's own code does the scoring and the logging, on a copy that has the answers ready.
    answering = copy.copy(kv)

    def most_similar(positive: list[str], negative: list[str], **options: Any) -> Neighbours:
        question = (*negative, *positive)
        if question in answers:
            ready = _named(kv, *answers[question], [rows[word] for word in question])
            if len(ready) >= ANSWERS:
                return ready[:ANSWERS]
        return type(kv).most_similar(answering, positive, negative, **options)

    answering.most_similar = most_similar
    return originals.evaluate_word_analogies(answering, *arguments)
