"""Users' texts as tokens."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ...sentences import as_list, is_several
from ...tokens import fold_case, tokenize
from .ngrams import Ngrams


class Text(NamedTuple):
    words: list[str]
    written: list[str]  # before lower-casing


def read_texts(texts: Any, lowercase: bool) -> list[Text]:
    """Strings are tokenised; lists of tokens are taken as they are."""
    if hasattr(texts, "columns"):
        if texts.shape[1] != 1:
            raise ValueError(f"the texts are a table of {texts.shape[1]} columns: pass the one that holds the text")
        texts = np.asarray(texts)[:, 0]
    if not is_several(texts):
        raise TypeError(f"pass a list of texts, not one {type(texts).__name__}")
    if getattr(texts, "ndim", 1) == 2 and texts.shape[1] == 1:
        texts = texts[:, 0]
    result = []
    for at, text in enumerate(texts):
        if isinstance(text, str):
            written = tokenize(text, lowercase=False)
            result.append(Text(list(map(fold_case, written)) if lowercase else written, written))
        elif is_several(text):
            words = list(map(str, as_list(getattr(text, "words", text))))
            result.append(Text(words, words))
        else:
            raise ValueError(f"text {at} is {text!r:.40} ({type(text).__name__}), not a string or a list of tokens")
    return result


class Texts:
    """Some texts, and their n-grams, which are found once for all the members."""

    def __init__(self, rows: list[Text]) -> None:
        self.rows = rows
        self._ngrams: dict[int, tuple[Ngrams, sparse.csr_matrix]] = {}

    def ngrams(self, keys: np.ndarray | None = None) -> tuple[Ngrams, sparse.csr_matrix]:
        """With their presence in each text. Without `keys`, the commonest n-grams of these texts are the columns."""
        if id(keys) not in self._ngrams:
            words = [text.words for text in self.rows]
            grams = Ngrams.commonest(words)[0] if keys is None else Ngrams.of(words, keys)
            self._ngrams[id(keys)] = grams, grams.presence()
        return self._ngrams[id(keys)]
