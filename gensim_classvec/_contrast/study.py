"""A study: every word's distance and test, and the evidence for any one."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from scipy.stats import false_discovery_control

from .._support.checks import at_least
from .._support.cores import one_blas_thread
from .._support.values import Label, Word, present
from ..class_word2vec import ClassWord2Vec
from ..sentences import TaggedSentence
from . import examples, figures, plots, senses, tables
from .account import FALSE_DISCOVERIES, held_equal
from .analysis import MOST_USES, Analysis, ComparedText, Measure
from .axes import Poles
from .context_words import ContextWords
from .design import Question
from .distance import UNKNOWN
from .examples import Quotation
from .options import StudyOptions
from .regression import Fit
from .results import Axis, Distance, Sense, Shift, Trajectory
from .terms import loose
from .text import Spans
from .word_fit import trajectory

if TYPE_CHECKING:
    import pandas as pd
    from plotly import graph_objects

T = TypeVar("T")
MARKS, SENSE_EXAMPLES = 8, 3
WIDTH = 14  # words on each side of a quoted use
DESCRIBED_P = 0.05  # a word with a higher p has no neighbours
Ends = tuple[Iterable[Word], Iterable[Word]]  # of an axis


class TestedWords(Mapping[Word, Spans]):
    """The uses of each word that is tested. Those of a word of the vocabulary are looked up when they are needed."""

    def __init__(self, compared: ComparedText, words: Mapping[Word, int | Spans]) -> None:
        self._compared, self._words = compared, words

    def __getitem__(self, word: Word) -> Spans:
        found = self._words[word]
        return found if isinstance(found, Spans) else self._compared.of_unit(found)

    def __iter__(self) -> Iterator[Word]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)


class Study(Mapping[Word, Shift]):
    """What `contrast` returns: each word that was tested, with its `Shift`.

    Attributes:
        classes: The labels compared, in order. With `along`, they are ranges of the number.
        ordered: Whether that order means something.
        grouped: Whether the rows were given in groups.
        typical: The distance of the typical word, which is the median over the words that are used often enough.
        repeats: The `Repeats` that were left out.
        left_out: For each reason why rows were not compared, how many were not.
        tokens: How many tokens of each class were compared.
        levels: The values of `by`, in order.
        columns: For a study of a file, the names of the columns that it used, by their role.
        notes: What the result assumes, and what it cannot show. Each was also a warning.
    """

    def __init__(
        self,
        analysis: Analysis,
        tested: TestedWords,
        measures: list[Measure],
        typical: float,
        excluded: np.ndarray,
        notes: list[str],
        method: str,
        options: StudyOptions,
    ) -> None:
        self._analysis = analysis
        self._compared = analysis.compared
        self._text = analysis.text
        design = analysis.design
        self._tested = tested
        self._excluded = excluded
        self._method = method
        # Only these are kept, since the others hold the user's columns.
        self._model_options: dict[str, Any] = {
            "vector_size": options.vector_size,
            "min_count": min(options.min_count or 5, 5),
            "seed": options.seed,
            "progress": options.progress,
        }
        self.classes = design.classes
        self.ordered = design.ordered
        self.typical = typical
        self.notes = notes
        self.repeats, self.tokens = self._text.repeats, self._by_class(design.tokens.astype(int).tolist())
        self.grouped = design.group_names is not None
        self.levels = design.levels
        self.columns = dict(options.columns)
        self._axes: dict[tuple[tuple[Word, ...], ...], Poles] = {}
        self.left_out = {reason: count for reason, count in design.left_out.items() if count}
        q = np.atleast_1d(false_discovery_control([measure.p for measure in measures])).tolist()
        self._shifts = dict(zip(tested, map(self._shift, tested, measures, q), strict=True))

    def _by_class(self, values: Iterable[T]) -> dict[Label, T]:
        return dict(zip(self.classes, values, strict=True))

    def _shift(self, word: Word, measure: Measure, q: float) -> Shift:
        spans, count = self._tested[word], len(self.classes)
        units = np.unique(self._compared.groups(spans) * count + self._compared.labels(spans))
        distance, low, high = measure.distance
        return Shift(
            word,
            distance,
            measure.p,
            q,
            between=measure.pair and (self.classes[measure.pair[0]], self.classes[measure.pair[1]]),
            uses=self._by_class(self._compared.counts(spans).tolist()),
            groups=self._by_class(np.bincount(units % count, minlength=count).tolist()),
            low=low,
            high=high,
            stands_out=q <= FALSE_DISCOVERIES and low > self.typical,
            levels=measure.levels and (self.levels[measure.levels[0]], self.levels[measure.levels[1]]),
            by={level: (measure.by_level or {}).get(at, UNKNOWN) for at, level in enumerate(self.levels)},
        )

    @cached_property
    def model(self) -> ClassWord2Vec:
        """A `ClassWord2Vec` of the same rows. Unless the study came from one, it is trained when first asked for."""
        rows = [TaggedSentence(words, labels=[label]) for words, label in self.labelled_rows()]
        epochs = min(max(2_000_000 // sum(map(len, rows)), 5), 30)  # little text needs more
        return ClassWord2Vec(
            rows, sg=1, workers=1, device="cpu", compute_loss=True, epochs=epochs, **self._model_options
        )

    def labelled_rows(self) -> Iterator[tuple[list[Word], Label]]:
        """Each row's words outside repeated passages, with its label, or None if it was not compared."""
        design = self._analysis.design
        for words, cell in zip(self._text.rows(self._text.keys), design.cell.tolist(), strict=True):
            yield words, self.classes[design.label[cell]] if cell >= 0 else None

    @cached_property
    def _loosely(self) -> dict[Word, Word]:
        return {loose(word): word for word in reversed(self._shifts)}

    def __getitem__(self, word: Word) -> Shift:
        name = word if word in self._shifts else self._loosely.get(loose(word), word)
        if name not in self._shifts:
            raise KeyError(f"{word!r} was not tested: it is absent or too rare, and words= tests any that occur")
        return self._shifts[name]

    def __iter__(self) -> Iterator[Word]:
        return iter(self._shifts)

    def __len__(self) -> int:
        return len(self._shifts)

    def __repr__(self) -> str:
        passed = self.top(None)
        return (
            f"<Study of {len(self.classes)} classes: {len(passed)} of {len(self)} words have q <= 0.05, and "
            f"{sum(shift.stands_out for shift in passed)} stand out>"
        )

    def _repr_html_(self) -> str:
        return figures.table(repr(self)[1:-1], self.top(20) or self.ranked()[:20], self.notes)

    def top(self, topn: int | None = 20, q: float = FALSE_DISCOVERIES) -> list[Shift]:
        """Of the words whose false discovery rate is at most `q`, those with the highest `low`. None gives all."""
        at_least(0, Integral, topn=topn or 0)
        at_least(0, q=q)
        passed = [shift for shift in self._shifts.values() if shift.q <= q]
        return sorted(passed, key=lambda s: (-s.low, -s.distance) if s.between else (1, 0))[:topn]

    def ranked(self) -> list[Shift]:
        """Every word: those of `top`, and then the others by p."""
        return self.top(None) + sorted((s for s in self._shifts.values() if s.q > FALSE_DISCOVERIES), key=lambda s: s.p)

    def records(self, axes: Iterable[Ends] = ()) -> list[dict[str, Any]]:
        """The rows of `to_frame`, in the order of `ranked`."""
        axes = [(present(first), present(second)) for first, second in axes]
        records = []
        for shift in self.ranked():
            records.append(tables.of_shift(shift))
            for first, second in axes:
                records[-1] |= tables.of_axis(self.axis(shift.word, first, second))
            if self.columns:
                records[-1]["columns"] = tables.columns_used(self.columns)
        return records

    def to_frame(self, axes: Iterable[Ends] = ()) -> "pd.DataFrame":
        """A pandas DataFrame with a row for each word, and columns of uses and groups for each class.

        Each of `axes` is two lists of words, as for `axis`, and adds every word's scores between them.
        """
        records = self.records(axes)
        return tables.as_frame(records, None if records else tables.FIRST_COLUMNS)

    def method(self) -> str:
        """A paragraph that states what was done, for citing."""
        return self._method

    # The evidence for one word.

    def _spans(self, word: Word) -> Spans:
        return self._tested[self[word].word]

    def _typical(self, word: Word, n: int) -> dict[Label, Spans]:
        at_least(0, Integral, n=n)
        spans, x = self._analysis.read(self._spans(word), examples.MOST_USES)
        found = examples.typical(x, self._compared.labels(spans), self._compared.groups(spans), n)
        return self._by_class(spans.take(found.get(at, [])) for at in range(len(self.classes)))

    def examples(self, word: Word, n: int = 5) -> dict[Label, list[tuple[int, list[Word]]]]:
        """For each class, up to `n` rows (number, words) typical of its use of the word, each from another group."""
        numbers = {label: self._text.numbers[spans.rows].tolist() for label, spans in self._typical(word, n).items()}
        return {label: [(row, self._text.source.words(row)) for row in rows] for label, rows in numbers.items()}

    def quotations(
        self, word: Word, n: int = 5, width: int = WIDTH, classes: Iterable[Label] | None = None
    ) -> dict[Label, list[Quotation]]:
        """The `examples`, each with its `row` and `group`, and up to `width` words `before` and `after` the word.

        Its `text` is that passage exactly as it was written, in which the word runs from `start` to `stop`.
        With `classes`, only those are quoted.
        """
        at_least(0, Integral, width=width)
        typical = self._typical(word, n)
        chosen = typical if classes is None else present(classes)
        return {label: examples.quoted(self._compared, typical[label], width) for label in chosen}

    def spread(self, word: Word) -> dict[Label, list[tuple[Hashable, int]]]:
        """For each class, the groups that use the word and how often, most first. Without groups they are rows."""
        spans = self._spans(word)
        names = self._analysis.design.group_names
        groups = self._compared.groups(spans) if names else self._text.numbers[spans.rows]
        pairs, counts = np.unique(np.c_[self._compared.labels(spans), groups], axis=0, return_counts=True)
        found: dict[Label, list[tuple[Hashable, int]]] = {label: [] for label in self.classes}
        for at in np.argsort(-counts, kind="stable"):
            label, group = pairs[at].tolist()
            found[self.classes[label]].append((names[group] if names else group, int(counts[at])))
        return found

    def between(self, word: Word, first: Label, second: Label) -> Distance:
        """The word's distance between two classes of your choice, with its interval."""
        if unknown := [label for label in (first, second) if label not in self.classes]:
            raise KeyError(f"{unknown[0]!r} is not among the classes, which are {self.classes!s:.300}")
        if first == second:
            raise ValueError(f"a distance needs two classes, and both are {first!r}")
        with one_blas_thread():
            fit = self._analysis.class_fit(self._spans(word))
            gap = fit and fit.gap(*sorted(map(self.classes.index, (first, second))))
            return gap.distance() if gap else UNKNOWN

    def trajectory(self, word: Word) -> Trajectory:
        """The word's distance from the first class in each class, in order, beside what chance would give."""
        with one_blas_thread():
            return trajectory(self._analysis.class_fit(self._spans(word)), self.classes)

    @cached_property
    def _context_words(self) -> ContextWords:
        return ContextWords(self._text, self._compared.reach, self._excluded)

    def _classes_differ(self, word: Word) -> bool:
        if not self.levels:
            return self[word].p <= DESCRIBED_P
        fit = self._analysis.class_fit(self._spans(word))  # the word's own p is for a change in the gap
        return fit is not None and fit.p() <= DESCRIBED_P

    def neighbours(self, word: Word, topn: int = 10) -> dict[Label, list[tuple[Word, float]]]:
        """For each class, the words that are near the word more often there than in the others.

        There are none if the word's p is above 0.05. A neighbour's score is its excess in that class, in standard
        errors. Neighbours describe a difference, and are not tested one by one.
        """
        at_least(0, Integral, topn=topn)
        found = self._by_class(list[tuple[Word, float]]() for _ in self.classes)
        with one_blas_thread():
            if self._classes_differ(word):
                spans = self._compared.sample(self._spans(word))
                layout = self._analysis.layout(spans, Question.CLASSES if self.levels else None)
                for label, near in zip(layout.classes, self._context_words.by_class(spans, layout), strict=True):
                    found[self.classes[label]] = [(self._text.keys[other], score) for other, score in near[:topn]]
        return found

    def _grouped(self, word: Word) -> tuple[Spans, np.ndarray, np.ndarray]:
        """The word's uses or a sample of them, their vectors, and the number of each one's sense."""
        spans = self._compared.sample(self._spans(word))
        uses = self._analysis.uses
        if not len(spans.rows):
            return spans, np.zeros((0, 1), np.float32), np.zeros(0, np.int64)
        x = uses.at(spans)
        with one_blas_thread():
            return spans, x, senses.grouped(x, uses.halves(spans), spans)

    def _senses(self, spans: Spans, x: np.ndarray, sense: np.ndarray) -> list[Sense]:
        if not len(x):
            return []
        typical = examples.typical(x, sense, self._compared.groups(spans), SENSE_EXAMPLES)
        totals, found = np.maximum(self._compared.counts(spans), 1), []
        for at, marks in enumerate(self._context_words.marks(spans, sense, MARKS)):
            chosen = spans.take(sense == at)
            found.append(
                Sense(
                    [self._text.keys[other] for other in marks],
                    sorted(self._text.numbers[chosen.rows].tolist()),
                    self._by_class((self._compared.counts(chosen) / totals).tolist()),
                    [use["text"] for use in examples.quoted(self._compared, spans.take(typical[at]), WIDTH)],
                )
            )
        return found

    def senses(self, word: Word) -> list[Sense]:
        """The word's uses in groups that were found without the labels, the largest first. There may be only one."""
        return self._senses(*self._grouped(word))

    def _poles(self, first: Iterable[Word], second: Iterable[Word]) -> Poles:
        ends = tuple(present(first)), tuple(present(second))
        if ends not in self._axes:
            self._axes[ends] = Poles(self._analysis, list(ends[0]), list(ends[1]))
        return self._axes[ends]

    def axis(self, word: Word, first: Iterable[Word], second: Iterable[Word]) -> Axis:
        """Place the word's uses between two lists of words, in each class, and test whether the place differs."""
        with one_blas_thread():
            return self._poles(first, second).place(self[word].word, self._spans(word))

    def uses(self, word: Word, axis: Ends | None = None, width: int = WIDTH) -> "pd.DataFrame":
        """A pandas DataFrame with a row for each use that was compared, in the order of the text.

        Its columns are `row` (from 0), `label`, `group`, `passage` and `sense`, which is a place in the list of
        `senses`. A study with `by` adds that. With `axis`, two lists of words, `score` is the use's place between them.
        The passage has up to `width` words on each side, as they were written.
        """
        at_least(0, Integral, width=width)
        spans, design = self._spans(word), self._analysis.design
        quoted = examples.quoted(self._compared, spans, width)
        columns: dict[str, object] = {
            "row": [use["row"] for use in quoted],
            "label": [self.classes[at] for at in self._compared.labels(spans)],
            "group": [use["group"] for use in quoted],
            "passage": [use["text"] for use in quoted],
            "sense": self._sense_of_each(word),
        }
        if self.levels:
            columns["by"] = [self.levels[at] for at in design.level[self._compared.cells(spans)]]
        if axis is not None:
            with one_blas_thread():
                columns["score"] = self._poles(*axis).of_each(spans)
        return tables.as_frame(columns).sort_values("row", kind="stable", ignore_index=True)

    def _sense_of_each(self, word: Word) -> np.ndarray:
        spans = self._spans(word)
        sample, x, sense = self._grouped(word)
        if len(sample.rows) == len(spans.rows):
            return sense
        found = np.concatenate(
            [senses.nearest(self._analysis.uses.at(part), x, sense) for part in spans.batches(MOST_USES)]
        )
        found[np.searchsorted(spans.starts, sample.starts)] = sense
        return found

    # Figures.

    def figure(self, word: Word) -> tuple[plots.Figure, list[Sense]]:
        """`plot` as plain values, and the word's senses."""
        shift = self[word]
        held = held_equal(self._analysis.design)
        spans, x, sense = self._grouped(word)
        found = shown = self._senses(spans, x, sense)
        if self.levels:
            return figures.by_level(shift), found
        if held and found:
            fit = Fit(self._analysis.layout(spans, Question.CLASSES), np.eye(len(found), dtype=np.float32)[sense])
            shares = fit.means.clip(0)  # a linear fit may stray below 0
            shares /= shares.sum(axis=1, keepdims=True)
            labels = [self.classes[at] for at in fit.layout.classes]
            by_sense = [dict(zip(labels, column, strict=True)) for column in shares.T.tolist()]
            shown = [each._replace(shares=fitted) for each, fitted in zip(found, by_sense, strict=True)]
        return figures.shares(shift, shown, self.ordered, held), found

    def plot(self, word: Word) -> "graph_objects.Figure":
        """A Plotly figure of what was tested. It needs the `report` extra.

        It has the shares of the word's senses in each class, with the strata and the controls held equal. With `by`,
        it has the classes' distance at each value of that.
        """
        return plots.as_plotly(self.figure(word)[0])

    def plot_top(self, topn: int | None = 20) -> "graph_objects.Figure":
        """A Plotly figure of the words of `top`, with their intervals. It needs the `report` extra."""
        return plots.as_plotly(figures.top(self.top(topn), self.typical))
