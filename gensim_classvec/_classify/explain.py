"""Which words drove a prediction."""

from typing import Any

import numpy as np
from scipy.special import logsumexp

from .ensemble import Ensemble
from .features.texts import Tokenized


def explained(model: Ensemble, text: Any, topn: int, label: Any, max_length: int) -> list[tuple[str, float]]:
    if label is not None and label not in model.labels.classes:
        raise KeyError(f"there is no class {label!r}; the classes are {model.labels.classes}")
    (read,) = model.reading.read([text])
    whole = Tokenized(read.words[:max_length], read.written[:max_length])
    words = list(dict.fromkeys(whole.words))
    kept = ([at for at, other in enumerate(whole.words) if other != word] for word in words)
    logits = model.logits(
        [
            whole,
            *(Tokenized([whole.words[at] for at in places], [whole.written[at] for at in places]) for places in kept),
        ]
    )
    column = logits[0].argmax() if label is None else model.labels.classes.index(label)
    odds = logits[:, column] - (0 if model.labels.several else logsumexp(np.delete(logits, column, 1), axis=1))
    return sorted(zip(words, (odds[0] - odds[1:]).tolist(), strict=True), key=lambda pair: -pair[1])[:topn]
