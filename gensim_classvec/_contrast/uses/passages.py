"""A use as a sentence encoder's vector of the passage around it, joined to the vector of the words around it."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from ..._support.notices import progress_bar
from ..._support.values import Word
from ..._support.vectors import unit
from ..._text.encoder import SentenceEncoder
from ..reach import Reach
from ..text import Spans, StudyText
from . import Uses

LENGTH = 32  # of a passage, in tokens
SHARED_STRIDE = 0.75  # of a passage, from one to the next, where one pass over the text must serve every word
BATCH = 256
SHARE = 0.7  # of a use's squared length, that is the encoder's


class PassageUses(Uses):
    affordable = 1000
    typical_words, typical_uses = 25, 100

    def __init__(
        self,
        text: StudyText,
        reach: Reach,
        words: Uses,
        encoder: SentenceEncoder,
        usual: Spans,
        shared: bool,
        progress: bool | None,
    ) -> None:
        """`usual` is a sample of all uses. Without `shared`, each use is at the centre of a passage of its own."""
        self._text, self._reach, self._words, self._encoder = text, reach, words, encoder
        self._shared = shared
        self._usual = usual
        self._progress = progress
        self._centre = np.zeros(0)
        self._vectors: dict[str, np.ndarray] = {}
        self._by_start: dict[int, np.ndarray] = {}

    def _lengths(self, spans: Spans) -> np.ndarray:
        return np.minimum(self._reach.lengths(spans), LENGTH)

    def _starts(self, spans: Spans) -> np.ndarray:
        first = self._text.offsets[spans.rows]
        end = self._text.offsets[spans.rows + 1]
        lengths = self._lengths(spans)
        strides = np.ceil(SHARED_STRIDE * lengths).astype(int) if self._shared else 1
        centred = (spans.starts + spans.stops - lengths) // 2 - first
        start = first + (centred + strides // 2) // strides * strides
        return np.maximum(np.minimum(start, end - lengths), first)

    def _passage(self, start: int, length: int) -> str:
        """Without the repeats in it."""
        kept = self._text.words[start : start + length] >= 0
        edges = start + np.flatnonzero(np.diff(kept, prepend=False, append=False))
        return " ".join(self._text.passage(lo, hi) for lo, hi in edges.reshape(-1, 2).tolist())

    def prepare(self, spans: Iterable[Spans]) -> None:
        starts = np.unique(np.concatenate([np.unique(self._starts(part)) for part in chain(spans, [self._usual])]))
        new = self._text.spans(np.array([start for start in starts.tolist() if start not in self._by_start], np.int64))
        passages = list(map(self._passage, new.starts.tolist(), self._lengths(new).tolist()))
        unseen = [passage for passage in dict.fromkeys(passages) if passage not in self._vectors]
        with progress_bar(self._progress if unseen else False, "encoding", total=len(unseen), unit=" passages") as bar:
            for at in range(0, len(unseen), BATCH):
                batch = unseen[at : at + BATCH]
                self._vectors.update(zip(batch, self._encoder(batch).astype(np.float16), strict=True))
                bar.update(len(batch))
        self._by_start.update(zip(new.starts.tolist(), map(self._vectors.__getitem__, passages), strict=True))
        self._centre = self._encoded(self._usual).mean(axis=0)

    def _encoded(self, spans: Spans) -> np.ndarray:
        starts, places = np.unique(self._starts(spans), return_inverse=True)
        if not self._by_start.keys() >= set(starts.tolist()):
            self.prepare([spans])
        return np.array([self._by_start[start] for start in starts.tolist()], np.float32)[places]

    def _joined(self, words: np.ndarray, encoded: np.ndarray) -> np.ndarray:
        return unit(np.hstack([words * (1 - SHARE) ** 0.5, unit(encoded - self._centre) * SHARE**0.5]))

    def at(self, spans: Spans) -> np.ndarray:
        return self._joined(self._words.at(spans), self._encoded(spans))

    def halves(self, spans: Spans) -> tuple[np.ndarray, np.ndarray]:
        return self._words.halves(spans)

    def of_words(self, words: list[Word]) -> np.ndarray:
        return self._joined(self._words.of_words(words), self._encoder([str(word).replace("_", " ") for word in words]))

    def method(self) -> str:
        name = self._encoder.name or "that was supplied"
        passage = f"a passage of {LENGTH} tokens that holds it" if self._shared else f"the {LENGTH} tokens around it"
        return f"the vector that the sentence encoder {name} gives to {passage}, joined to {self._words.method()}"
