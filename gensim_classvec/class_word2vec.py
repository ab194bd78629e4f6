"""`ClassWord2Vec`: Kuang and Davison's class-specific word embeddings, for any number of classes."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from gensim.models import KeyedVectors
from scipy import sparse

from ._classes import shifts
from ._classes.export import export
from ._classes.labelled import with_labels
from ._classes.methods import METHODS
from ._classes.tables import ClassTables
from ._support.checks import at_least, one_of
from ._support.files import FilePath
from ._support.values import Label, Sentence, Word, present
from ._support.vectors import Neighbours, nearest
from ._train.model import training
from ._train.model.build import forget_scan
from ._train.model.parts.part import Part
from ._train.model.parts.words import require_vocabulary
from .sentences import TaggedSentence
from .word2vec import Word2Vec

if TYPE_CHECKING:
    from .contrast import Study


T = TypeVar("T")


class _ByClass(Mapping[Label, T]):
    """Label to value, made on request."""

    def __init__(self, classes: list[Label], make: Callable[[int], T]) -> None:
        self._index = {label: at for at, label in enumerate(classes)}
        self._make = make

    def __getitem__(self, label: Label) -> T:
        if label not in self._index:
            raise KeyError(f"there is no class {label!r}; the classes are {list(self._index)}")
        return self._make(self._index[label])

    def __contains__(self, label: object) -> bool:
        return label in self._index

    def __iter__(self) -> Iterator[Label]:
        return iter(self._index)

    def __len__(self) -> int:
        return len(self._index)


class ClassWord2Vec(Word2Vec):
    """Word vectors for each class of labelled sentences. It takes all the arguments of `Word2Vec`.

    Args:
        sentences: Lists of tokens, with `labels`; or `TaggedSentence`s; or `TaggedDocument`s whose tags are labels.
            A row without a label trains the general vectors.
        labels: For each sentence, its label, a list of several, or None.
        method: "joint" learns a row for each (word, class) pair in one shared space (the paper's Advanced I with
            `sg=1`, Advanced II with `sg=0`). "shift" adds V(class) to the general vectors (Basic II). "split"
            trains each class alone (Basic I).
        polarity: For each label, a word or several that stand for it. A class left out gets a V(class) of zeros.
            None finds the words by weighted log-odds.
        polarity_topn: V(class) is the mean of this many general vectors nearest to the polarity words.
        class_rate: With "joint", the learning rate of the classes' rows as a multiple of `alpha`. None is 1 for
            skip-gram and 4 for CBOW, which updates a row less often and would keep the other classes' senses. That 4
            falls towards 1 as `alpha` or `negative` rises above its default, or the rows would overshoot.

    Attributes:
        classes: The labels, sorted. Any that `build_vocab(update=True)` adds come after them.
        polarity_words: For each label, the words given or found.
    """

    classes: list[Label]
    polarity_words: dict[Label, list[Word]]

    def __init__(
        self,
        sentences: Iterable[Sentence] | None = None,
        *args: Any,
        labels: Iterable[Label | Iterable[Label]] | None = None,
        method: str = "joint",
        polarity: Mapping[Any, Word | Iterable[Word]] | None = None,
        polarity_topn: int = 100,
        class_rate: float | None = None,
        **kwargs: Any,
    ) -> None:
        one_of(tuple(METHODS), method=method)
        at_least(1, Integral, polarity_topn=polarity_topn)
        at_least(0, class_rate=class_rate or 0)
        if polarity is not None and not isinstance(polarity, Mapping):
            raise TypeError(f"polarity maps labels to words, as in {{'on-topic': 'hurricane'}}; it is {polarity!r}")
        self.method, self.polarity_topn, self.class_rate = method, polarity_topn, class_rate
        self.polarity = None if polarity is None else {label: present(words) for label, words in polarity.items()}
        self._tables.clear()
        super().__init__(with_labels(sentences, labels), *args, **kwargs)

    def _part_types(self) -> list[type[Part]]:
        return [*super()._part_types(), METHODS[self.method]]

    @property
    def _tables(self) -> ClassTables:
        return METHODS[self.method](self)

    def _relabel(self, rows: list[TaggedSentence]) -> None:
        """Forget the classes, and learn those of these rows from the general vectors, which have already trained."""
        self._tables.clear()
        self.corpus_total_words, self.corpus_count = self.scan_vocab(rows)
        assert self._scanned is not None
        self._tables.add(self._scanned, update=True)
        forget_scan(self)
        self._check_trainable()
        run = self._run()
        run.parts.after_training()
        run.phases = [phase for phase in run.parts.plan().phases if phase != "general"]
        if run.phases:
            with self._open(rows, None) as corpus:
                training.train(run, corpus, training.TrainOptions(len(rows), self.corpus_total_words, self.epochs))

    @property
    def class_counts(self) -> sparse.csr_matrix:
        """How often each word occurs in each class: a new sparse matrix of classes x words."""
        return self._tables.counts()

    @property
    def class_vectors(self) -> dict[Label, np.ndarray]:
        """V(class) for each label."""
        return dict(zip(self.classes, self.shift_vectors.copy(), strict=True))

    @property
    def class_wv(self) -> Mapping[Label, KeyedVectors]:
        """For each label, plain KeyedVectors with the words and row order of `wv`.

        `get_vecattr(word, "class_count")` tells how often the class uses a word. A table is built anew each time it is
        looked up, so keep the one that you use.
        """
        return self._class_tables(0)

    def class_table(self, label: Label, min_count: int = 1) -> KeyedVectors:
        """As `class_wv[label]`, with only the words that the class uses at least `min_count` times."""
        return self._class_tables(min_count)[label]

    def _class_tables(self, min_count: int) -> Mapping[Label, KeyedVectors]:
        at_least(0, Integral, min_count=min_count)
        return _ByClass(self.classes, lambda at: self._tables.keyed_vectors(at, min_count))

    def compare(self, word: Word, topn: int = 10) -> dict[Label, Neighbours]:
        """A word's nearest neighbours in each class, with their cosines, among the words that the class uses.

        A class that never uses the word has none. `uses` tells how much text stands behind each.
        """
        at_least(0, Integral, topn=topn)
        if word not in self.wv.key_to_index:
            raise KeyError(f"{word!r} is not in the vocabulary")
        row, tables, result = self.wv.key_to_index[word], self._tables, {}
        for at, label in enumerate(self.classes):
            among = tables.used(at)[0]
            others = among[among != row]
            query = tables.vectors(np.array([row]), at)[0]
            keys = [self.wv.index_to_key[other] for other in others]
            result[label] = nearest(keys, tables.vectors(others, at), query, topn * (row in among))
        return result

    def uses(self, word: Word) -> dict[Label, int]:
        """How often each class uses a word."""
        return dict(zip(self.classes, self._tables.uses(self.wv.key_to_index.get(word, -1)).tolist(), strict=True))

    def contrast(
        self,
        rows: Iterable[Sentence],
        classes: Iterable[Label] | None = None,
        groups: Iterable[Hashable] | None = None,
        within: Iterable[Hashable] | None = None,
        words: Iterable[Word] | None = None,
        seed: int = 0,
        *,
        min_count: int | None = None,
    ) -> "Study":
        """`gensim_classvec.contrast.contrast` on labelled sentences, with this model's general vectors.

        Where those may have learned from the labels, the study learns vectors of its own.
        """
        from .contrast import contrast_of_model  # contrast rests on this class, and is loaded only for this call

        return contrast_of_model(self, rows, classes, groups, within, words, seed, min_count)

    def most_shifted(self, topn: int = 20, classes: Iterable[Label] | None = None) -> list[tuple[Word, float]]:
        """A quick, untested ranking of the words that differ most between any two of `classes`, with their scores.

        Shuffled labels give a list too. `contrast` tells which words differ by more than chance.
        """
        at_least(0, Integral, topn=topn)
        tables = self._tables
        if not tables.one_space:
            raise ValueError(
                "method='split' gives each class a space of its own, so shifts cannot be measured: use method='joint'"
            )
        numbers = _ByClass(self.classes, int)
        chosen = list(
            dict.fromkeys(numbers[label] for label in (self.classes if classes is None else present(classes)))
        )
        if len(chosen) < 2:
            raise ValueError("a shift needs two classes or more")
        rows = [tables.vectors(tables.used(at)[0], at) for at in chosen]
        ranked = shifts.most_shifted(self.class_counts[chosen], rows, topn)
        return [(self.wv.index_to_key[row], score) for row, score in ranked]

    def export(self, folder: FilePath, format: str = "kv", min_count: int = 0) -> dict[Label, Path]:
        """Write a file for each class, and `manifest.json`. Returns each label's path.

        Args:
            folder: Made if it is missing. An earlier export in it is replaced.
            format: "kv", "word2vec", "word2vec-binary", or "projector" for TensorFlow's Embedding Projector.
            min_count: Keep only the words that a class uses so often. With 0, all tables have the same words.
        """
        require_vocabulary(self)
        return export(self._class_tables(min_count), folder, format, shared_words=not min_count)
