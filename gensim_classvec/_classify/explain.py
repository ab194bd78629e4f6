"""Which words drove a prediction."""

import numpy as np
from scipy.special import logsumexp

from .._support.values import Label, RawText
from .ensemble import Ensemble
from .features.texts import Tokenized

MOST_TOKENS = 500_000  # that are scored at once
FEWEST_TRIED = 50


def _without(text: Tokenized, word: str | None) -> Tokenized:
    kept = [at for at, other in enumerate(text.words) if other != word]
    return Tokenized([text.words[at] for at in kept], [text.written[at] for at in kept])


def explained(model: Ensemble, text: RawText, topn: int, label: Label) -> list[tuple[str, float]]:
    classes = model.labels.classes
    if label is not None and label not in classes:
        raise KeyError(f"there is no class {label!r}; the classes are {classes}")
    (read,) = model.reading.read([text])
    column = model.logits([read])[0].argmax() if label is None else classes.index(label)

    def odds(texts: list[Tokenized]) -> np.ndarray:
        logits = model.logits(texts)
        return logits[:, column] - (0 if model.labels.several else logsumexp(np.delete(logits, column, 1), axis=1))

    words = list(dict.fromkeys(read.words))
    step = max(MOST_TOKENS // max(len(read.words), 1), 1)
    if len(words) > (most := max(step, 3 * topn, FEWEST_TRIED)):  # only those that say most on their own are tried
        alone = odds([Tokenized([word], [word]) for word in words])
        words = [words[at] for at in np.argsort(-alone, kind="stable")[:most]]
    tried = [None, *words]
    found = np.concatenate(
        [odds([_without(read, word) for word in tried[at : at + step]]) for at in range(0, len(tried), step)]
    )
    return sorted(zip(words, (found[0] - found[1:]).tolist(), strict=True), key=lambda pair: -pair[1])[:topn]
