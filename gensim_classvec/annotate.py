"""From raw text to tagged sentences: tokens, lemmas and topics.

`add_lemmas` and `add_topics` return corpora that can be read again and again, that keep what their rows carry, and
that annotate new text when called on it.
"""

import copy
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from numbers import Integral
from operator import length_hint
from typing import Any

import numpy as np

from ._support.checks import at_least
from ._support.cores import thread_count
from ._support.notices import needs, progress_bar
from ._support.values import RawText, Word
from ._text.tokenizer import encodable
from ._train.engine.sources import cannot_change, check_source, is_one_shot, second_pass_error
from .sentences import TaggedSentence, labels_of, words_of
from .tokens import tokenize

__all__ = ["Annotated", "add_lemmas", "add_topics", "tokenize", "wordnet_lemma"]

Lemmatizer = Callable[[Any], Word]  # it may take only strings
BATCH_ROWS = 1000


class Annotated:
    """A corpus of `TaggedSentence`s with one more attribute. Call it on other sentences to annotate those alike."""

    _kept: list[TaggedSentence] | None = None

    def __init__(self, sentences: Iterable[RawText], name: str, progress: bool | None) -> None:
        check_source(sentences, None)
        self.sentences, self.name, self.progress = sentences, name, progress

    def _values(self, batch: list[list[Word]], first: int) -> Iterable[Sequence[Hashable]]:
        """The attribute's values for these sentences, the first of which is row `first`."""
        raise NotImplementedError

    @property
    def repeatable(self) -> bool:
        """Whether every pass is the same, so that a model may encode it once."""
        return cannot_change(self.sentences) or self.one_shot

    @property
    def one_shot(self) -> bool:
        """Whether there can be only one pass."""
        return getattr(self.sentences, "one_shot", False) or is_one_shot(self.sentences)

    def __len__(self) -> int:
        return len(self.sentences)  # type: ignore[arg-type]

    def __bool__(self) -> bool:
        return True  # its sentences may have no length

    def __getitem__(self, position: Any) -> Any:
        """So that it can be split like a list. The first call annotates all the rows, and keeps them."""
        if self._kept is None:
            self._kept = list(self)
        return self._kept[position]

    def _rows(self) -> Iterator[TaggedSentence]:
        for at, row in enumerate(self.sentences):
            source = getattr(row, "words", row)
            words = tokenize(source) if isinstance(source, str) else words_of(row, at)
            yield TaggedSentence(
                words,
                labels=labels_of(row),
                attributes=getattr(row, "attributes", None),
                tags=getattr(row, "tags", None),
            )

    def __iter__(self) -> Iterator[TaggedSentence]:
        rows, done = self._rows(), 0
        total = length_hint(self.sentences) or None
        with progress_bar(self.progress, self.name, total=total, unit=" rows", leave=False) as bar:
            while batch := list(itertools.islice(rows, BATCH_ROWS)):
                for row, values in zip(batch, self._values([row.words for row in batch], done), strict=True):
                    row.attributes[self.name] = values
                    yield row
                done += len(batch)
                bar.update(len(batch))
        if not done and is_one_shot(self.sentences):
            raise second_pass_error(self.sentences)

    def __call__(self, sentences: Iterable[RawText]) -> "Annotated":
        check_source(sentences, None)
        other = copy.copy(self)
        other._kept = None
        other.sentences = self.sentences(sentences) if isinstance(self.sentences, Annotated) else sentences
        return other


@cache
def _wordnet() -> Any:
    from nltk.corpus import wordnet

    try:
        wordnet.ensure_loaded()
    except LookupError:
        raise LookupError("lemmas need WordNet; install it with: python -m nltk.downloader wordnet") from None
    return wordnet


def _uses(lemma: str, part: str) -> int:
    """In the corpus that WordNet's senses were counted in."""
    return sum(sense.count() for sense in _wordnet().lemmas(lemma, part))


def wordnet_lemma(word: Word) -> Word:
    """A word's lemma without a tagger: the first reading that changes it, of verb, noun and adjective.

    A word that is itself a commoner lemma stays, so "feed" is not the past of "fee".
    """
    if not isinstance(word, str):
        return word
    wordnet, lower = _wordnet(), word.lower()
    for part in "" if lower.endswith("ss") else "vna":  # "boss" is not the plural of "bos"
        # The public `morphy` gives one form, and stops at a word that is a lemma too, such as "better" or "years".
        for lemma in wordnet._morphy(lower, part):
            if lemma != lower and len(lemma) > 1 and _uses(lemma, part) >= _uses(lower, part):
                return lemma
    return lower


class _Lemmas(dict[Word, Word]):
    def __init__(self, lemmatize: Lemmatizer) -> None:
        self.lemmatize = lemmatize

    def __missing__(self, word: Word) -> Word:
        return self.setdefault(word, self.lemmatize(word))


class Lemmatized(Annotated):
    """What `add_lemmas` returns."""

    lemmas: _Lemmas

    def _values(self, batch: list[list[Word]], first: int) -> Iterable[Sequence[Hashable]]:
        return (list(map(self.lemmas.__getitem__, words)) for words in batch)


def add_lemmas(
    sentences: Iterable[RawText],
    lemmatizer: Lemmatizer | None = None,
    *,
    name: str = "lemma",
    progress: bool | None = None,
) -> Lemmatized:
    """Give each word its lemma. Each distinct word is looked up once.

    Args:
        sentences: Token lists, `TaggedSentence`s, `TaggedDocument`s, or strings, which are tokenised.
        lemmatizer: A function from a word to its lemma, or an object with a `lemmatize` method. By default,
            `wordnet_lemma`.
        name: The attribute's name.
        progress: Show a bar. None: on a terminal or in a notebook.
    """
    corpus = Lemmatized(sentences, name, progress)
    if lemmatizer is None:
        _wordnet()
    corpus.lemmas = _Lemmas(getattr(lemmatizer, "lemmatize", lemmatizer) or wordnet_lemma)
    return corpus


class Topical(Annotated):
    """What `add_topics` returns. `lda` is the fitted tomotopy model."""

    lda: Any
    _known: frozenset[str]
    _fitted: list[Any]  # for each row, its document in `lda` or None; empty for new text

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"lda": self.lda.saves(), "_fitted": [document is not None for document in self._fitted]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with needs("topics"):
            import tomotopy
        vars(self).update(state, lda=tomotopy.LDAModel.loads(state["lda"]))
        self._pair_documents(state["_fitted"])

    def __copy__(self) -> "Topical":
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def _pair_documents(self, added: list[bool]) -> None:
        documents = iter(self.lda.docs)
        self._fitted = [next(documents) if is_added else None for is_added in added]

    def topic_words(self, topic: int, topn: int = 10) -> list[tuple[str, float]]:
        """LDA's likeliest words of a topic, with their probabilities."""
        if not 0 <= topic < self.lda.k:
            raise KeyError(f"there is no topic {topic!r}; they run from 0 to {self.lda.k - 1}")
        return self.lda.get_topic_words(topic, topn)

    def _values(self, batch: list[list[Word]], first: int) -> Iterable[Sequence[Hashable]]:
        for at, words in enumerate(batch, first):
            keys = _keys(words)
            document = self._fitted[at] if at < len(self._fitted) else None
            if document is None or list(document) != keys:  # new text, or a source that has changed
                yield self._infer(keys)
            else:
                yield [topic if topic >= 0 else None for topic in document.topics.tolist()]

    def _infer(self, keys: list[str]) -> list[int | None]:
        known = [key for key in keys if key in self._known]
        if not known:
            return [None] * len(keys)
        document = self.lda.make_doc(known)
        self.lda.infer(document, iterations=30, workers=1)
        topics = iter(document.topics.tolist())
        return [next(topics) if key in self._known else None for key in keys]

    def __call__(self, sentences: Iterable[RawText]) -> "Annotated":
        other: Any = super().__call__(sentences)
        other._fitted = []
        return other


def _keys(words: list[Word]) -> list[str]:
    """tomotopy takes strings only, and drops empty ones."""
    return [encodable(str(word)) or " " for word in words]


def add_topics(
    sentences: Iterable[RawText],
    num_topics: int = 100,
    *,
    iterations: int = 200,
    min_count: int = 1,
    seed: int = 1,
    workers: int = 1,
    name: str = "topic",
    progress: bool | None = None,
    **options: Any,
) -> Topical:
    """Fit LDA by collapsed Gibbs sampling, a row being a document, and give each token its sampled topic.

    It needs the `topics` extra. The sampler holds every token in memory.

    Args:
        sentences: As for `add_lemmas`. It is read more than once.
        num_topics: Topics are the integers below this.
        iterations: Sweeps of the sampler.
        min_count: A rarer word gets no topic.
        seed: With `workers=1`, one seed gives one result.
        workers: The sampler's threads; -1 for all cores.
        name: The attribute's name.
        progress: Show a bar. None: on a terminal or in a notebook.
        options: For `tomotopy.LDAModel`, such as `alpha`, `eta` and `rm_top`.
    """
    with needs("topics"):
        import tomotopy
    at_least(1, Integral, num_topics=num_topics, iterations=iterations)
    if num_topics >= 2**15:
        raise ValueError(f"num_topics must be below {2**15}, not {num_topics}")
    corpus = Topical(sentences, name, progress)
    source = sentences
    while isinstance(source, Annotated):
        source = source.sentences
    if is_one_shot(source):
        raise second_pass_error(source)
    corpus.lda = lda = tomotopy.LDAModel(k=num_topics, min_cf=min_count, seed=seed, **options)
    added = [bool(row.words) and lda.add_doc(_keys(row.words)) is not None for row in corpus._rows()]
    if len(lda.docs):
        lda.train(0, workers=1)
    corpus._known = frozenset(lda.used_vocabs) if len(lda.docs) else frozenset()
    if not corpus._known:
        raise ValueError(f"there are no words to find topics in (min_count={min_count})")
    with progress_bar(progress, "LDA", total=iterations, unit=" sweeps") as bar:
        for sweeps in map(len, np.array_split(range(iterations), -(-iterations // 10))):
            lda.train(sweeps, workers=thread_count(workers))
            bar.update(sweeps)
    corpus._pair_documents(added)
    return corpus
