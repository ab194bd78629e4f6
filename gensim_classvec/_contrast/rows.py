"""The rows as the user gave them: read once, and kept on disk."""

from array import array
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from .._support.files import FilePath
from .._support.keys import number
from .._support.notices import progress_bar
from .._support.numbering import ids_in
from .._support.spool import Spool
from .._support.values import Label, RawText, Word, is_missing, is_several
from .._text.spelling import Capitals
from .._text.tokenizer import lower, places, split
from ..annotate import Lemmatizer
from ..sentences import labels_of, words_of
from .loops import counts

CHUNK = 1 << 19  # tokens
LONG_ROW = 300  # tokens. Such a row is quoted often, so where its tokens lie is remembered


def _check(texts: object) -> None:
    if hasattr(texts, "columns"):
        raise TypeError("the texts are a table, which iterates over its headers: pass its column of texts")
    if not is_several(texts):
        raise TypeError(f"pass a list of texts, not one {type(texts).__name__}")


class SourceRows:
    """Row r has the tokens `written[tokens[offsets[r]:offsets[r + 1]]]`.

    `keys[word[t]]` is the word of which the token t is a form. The keys are sorted, so that no number depends on the
    order of the rows.
    """

    def __init__(
        self, texts: Iterable[RawText], lemmatize: Lemmatizer | None, folder: FilePath | None, progress: bool | None
    ) -> None:
        _check(texts)
        self.folder, self._lemmatize = folder, lemmatize
        self.labels: list[Sequence[Label]] = []  # that the rows carry themselves, a list for each
        self._long_rows: dict[int, tuple[str, np.ndarray]] = {}
        self._read(texts, progress)
        self._capitals = None
        if self._ends[-1]:
            uses = zip(self.written, counts(self.tokens, len(self.written)).tolist(), strict=True)
            self._capitals = Capitals({token: count for token, count in uses if isinstance(token, str)})
        words = [self.word_of(token) for token in self.written]
        self.keys = sorted(dict.fromkeys(words), key=repr)
        self.index = {key: at for at, key in enumerate(self.keys)}
        self.word = ids_in(self.index, words)

    def _read(self, texts: Iterable[RawText], progress: bool | None) -> None:
        index = dict[Word, int]()
        ids = array("i")
        lengths = array("q", [0])
        sizes = array("q", [0])
        bar = progress_bar(progress, "reading", unit=" rows", unit_scale=True, leave=False)
        with bar, closing(Spool(np.int32, self.folder)) as tokens, closing(Spool(np.uint8, self.folder)) as letters:
            for at, row in enumerate(texts):
                text: Any = getattr(row, "words", row)
                raw = text.encode("utf-8", "surrogatepass") if isinstance(text, str) else b""
                row_tokens = split(text) if raw else words_of(text, at) if is_several(text) else _nothing(text, at)
                number(row_tokens, index, ids, True)
                letters.append(np.frombuffer(raw, np.uint8))
                lengths.append(len(row_tokens))
                sizes.append(len(raw))
                self.labels.append(labels_of(row) if row is not text else ())
                if len(ids) > CHUNK:
                    tokens.append(np.array(ids))
                    del ids[:]
                bar.update()
            tokens.append(np.array(ids))
            self.tokens, self._letters = tokens.array(), letters.array()
        self.written = list(index)
        self.offsets = np.cumsum(lengths)
        self._ends = np.cumsum(sizes)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def word_of(self, token: Word) -> Word:
        """Where the rows are lists of tokens, each is its own word."""
        if self._capitals is not None and isinstance(token, str):
            token = self._capitals.lower(token, lower([token])[0])
        return token if self._lemmatize is None else self._lemmatize(token)

    @property
    def has_strings(self) -> bool:
        return bool(self._ends[-1])

    def words(self, row: int, lo: int = 0, hi: int | None = None) -> list[Word]:
        tokens = self.tokens[self.offsets[row] : self.offsets[row + 1]][lo:hi]
        return [self.keys[word] for word in self.word[tokens].tolist()]

    def text(self, row: int) -> tuple[str, np.ndarray | list[tuple[int, int]]]:
        """A row as it was written, and where each of its tokens starts and stops there."""
        if self.offsets[row + 1] - self.offsets[row] < LONG_ROW:
            return self._placed(row)
        if row not in self._long_rows:
            text, found = self._placed(row)
            self._long_rows[row] = text, np.array(found, np.int32)
        return self._long_rows[row]

    def _placed(self, row: int) -> tuple[str, list[tuple[int, int]]]:
        if raw := self._letters[self._ends[row] : self._ends[row + 1]].tobytes():
            text = raw.decode("utf-8", "surrogatepass")
            return text, places(text)
        tokens = [str(self.written[token]) for token in self.tokens[self.offsets[row] : self.offsets[row + 1]].tolist()]
        stops = np.cumsum([len(token) + 1 for token in tokens]).tolist()
        return " ".join(tokens), [(stop - len(token) - 1, stop - 1) for token, stop in zip(tokens, stops, strict=True)]


def _nothing(text: object, at: int) -> list[Word]:
    if not isinstance(text, str) and not is_missing(text):
        raise TypeError(f"row {at} is a {type(text).__name__} ({text!r:.40}), not a string or a list of tokens")
    return []
