"""Which texts to label next: to teach, unsure ones of as many kinds as possible; and to check, a random sample."""

import warnings

import numpy as np
from scipy.special import logit
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer

from .._text.tokenizer import is_punctuation
from .duplicates import duplicate_groups, text_hashes
from .ensemble import BATCH_TEXTS, Ensemble
from .features.texts import Tokenized, words_in
from .pool import margins

UNSURE_SHARE = 0.2
MOST_CLUSTERED = 5000


def _margins(model: Ensemble, texts: list[Tokenized]) -> np.ndarray:
    found = []
    for at in range(0, len(texts), BATCH_TEXTS):
        logits = model.logits(texts[at : at + BATCH_TEXTS])
        found.append(np.abs(logits - logit(model.labels.cut)).min(axis=1) if model.labels.several else margins(logits))
    return np.concatenate(found)


def _distinct(texts: list[list[str]], places: np.ndarray) -> np.ndarray:
    """The first of each group of copies and near copies, in the order given."""
    first = np.unique(duplicate_groups([texts[at] for at in places]), return_index=True)[1]
    return places[np.sort(first)]


def worth_checking(model: Ensemble, texts: list[Tokenized], count: int, seed: int) -> list[int]:
    """A random sample of the texts that have no label yet and were not chosen for being hard."""
    history, hashes = model.history, text_hashes(words_in(texts))
    places = np.flatnonzero(~history.is_no_sample(hashes) & ~np.isin(hashes, history.labelled))
    chosen = np.random.default_rng([seed, len(history.labelled)]).permutation(places)[:count]
    history.to_check = np.union1d(history.to_check, hashes[chosen])
    return chosen.tolist()


def worth_labelling(model: Ensemble, texts: list[Tokenized], count: int) -> list[int]:
    chosen = _unsure_and_varied(model, texts, count)
    model.history.to_teach = np.union1d(model.history.to_teach, text_hashes([texts[at].words for at in chosen]))
    return chosen


def _unsure_and_varied(model: Ensemble, texts: list[Tokenized], count: int) -> list[int]:
    """The text nearest the centre of each cluster of unsure texts, the least sure first."""
    words, history = words_in(texts), model.history
    hashes = text_hashes(words)
    places = np.sort(np.unique(hashes, return_index=True)[1])
    places = places[~np.isin(hashes[places], np.r_[history.taught, history.labelled, history.to_check])]
    places = places[[not all(map(is_punctuation, words[at])) for at in places]]
    if not len(places):
        return []
    ranked = places[np.argsort(_margins(model, [texts[at] for at in places]), kind="stable")]

    taken = max(int(UNSURE_SHARE * len(ranked)), 2 * count)
    stride = -(-taken // max(MOST_CLUSTERED, 2 * count))
    unsure = _distinct(words, ranked[:taken:stride])
    if len(unsure) <= count:
        return _distinct(words, ranked)[:count].tolist()

    if model.vectors and model.vectors.topics:
        x = model.vectors.topics.vectors([words[at] for at in unsure])
    else:
        x = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform([words[at] for at in unsure])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # texts of unknown words share one vector
        distances = KMeans(count, n_init=1, random_state=0).fit_transform(x)
    chosen: list[int] = []
    for to_centre in distances.T:
        to_centre[chosen] = np.inf
        chosen.append(int(to_centre.argmin()))
    return unsure[sorted(chosen)].tolist()
