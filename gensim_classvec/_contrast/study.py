"""A study: every word's distance and test, and the evidence for any one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control

from .._support.checks import at_least
from .._support.cores import one_blas_thread
from .._support.notices import needs
from .._support.values import present
from . import distance, examples, figures, senses
from .analysis import Analysis, Compared, Measure
from .axes import placed
from .company import Company
from .regression import Fit
from .results import Axis, Point, Sense, Shift, Trajectory
from .terms import Finder, loose
from .text import Spans

FALSE_DISCOVERIES = 0.05
MARKS, SENSE_EXAMPLES = 8, 3


class Tested(Mapping[Any, Spans]):
    """The uses of each word that is tested. Those of a word of the vocabulary are looked up when they are needed."""

    def __init__(self, compared: Compared, words: Mapping[Any, int | Spans]) -> None:
        self._compared, self._words = compared, words

    def __getitem__(self, word: Any) -> Spans:
        own = self._words[word]
        return own if isinstance(own, Spans) else self._compared.of_unit(own)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)


class Study(Mapping[Any, Shift]):
    """What `contrast` returns: each word that was tested, with its `Shift`.

    Attributes:
        classes: The labels compared, in order. With `along`, they are ranges of the number.
        ordered: Whether that order means something.
        grouped: Whether the rows were given in groups.
        typical: The distance of the typical word, which is the median over the words that are used often enough.
        repeats: The `Repeats` that were left out.
        left_out: For each reason why rows were not compared, how many were not.
        tokens: How many tokens of each class were compared.
        notes: What the result assumes, and what it cannot show. Each was also a warning.
    """

    def __init__(
        self,
        analysis: Analysis,
        tested: Tested,
        measures: list[Measure],
        typical: float,
        excluded: np.ndarray,
        notes: list[str],
        method: str,
        make_model: Callable[["Study"], Any] | None,
    ) -> None:
        self._analysis, self._compared, self._text, design = analysis, analysis.compared, analysis.text, analysis.design
        self._tested, self._excluded, self._method, self._make_model = tested, excluded, method, make_model
        self.classes, self.ordered, self.typical, self.notes = design.classes, design.ordered, typical, notes
        self.repeats, self.tokens = self._text.repeats, self._by_class(design.tokens.astype(int).tolist())
        self.grouped = design.group_names is not None
        self.left_out = {reason: count for reason, count in design.left_out.items() if count}
        q = np.atleast_1d(false_discovery_control([measure.p for measure in measures])).tolist()
        self._shifts = {own[0]: self._shift(*own) for own in zip(tested, measures, q, strict=True)}

    def _by_class(self, values: Iterable[Any]) -> dict[Any, Any]:
        return dict(zip(self.classes, values, strict=True))

    def _shift(self, word: Any, measure: Measure, q: float) -> Shift:
        spans, count = self._tested[word], len(self.classes)
        units = np.unique(self._compared.groups(spans) * count + self._compared.labels(spans))
        counts = self._compared.counts(spans), np.bincount(units % count, minlength=count)
        between = measure.pair and (self.classes[measure.pair[0]], self.classes[measure.pair[1]])
        shift = Shift(
            word, measure.distance.value, measure.p, q, between, *(self._by_class(n.tolist()) for n in counts)
        )
        shift.low, shift.high = measure.distance.low, measure.distance.high
        shift.stands_out = q <= FALSE_DISCOVERIES and shift.low > self.typical
        return shift

    @cached_property
    def model(self) -> Any:
        """A `ClassWord2Vec` of the same rows. Unless the study came from one, it is trained when first asked for."""
        return self._make_model and self._make_model(self)

    def labelled_rows(self) -> Iterator[tuple[list[Any], Any]]:
        """Each row's words outside repeated passages, with its label, or None if it was not compared."""
        design = self._analysis.design
        for words, cell in zip(self._text.rows(self._text.keys), design.cell.tolist(), strict=True):
            yield words, self.classes[design.label[cell]] if cell >= 0 else None

    @cached_property
    def _loosely(self) -> dict[Any, Any]:
        return {loose(word): word for word in reversed(self._shifts)}

    def __getitem__(self, word: Any) -> Shift:
        name = word if word in self._shifts else self._loosely.get(loose(word), word)
        if name not in self._shifts:
            raise KeyError(f"{word!r} was not tested: it is absent or too rare, and words= tests any that occur")
        return self._shifts[name]

    def __iter__(self) -> Iterator[Any]:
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

    def records(self) -> list[dict[str, Any]]:
        """The rows of `to_frame`, in the order of `ranked`."""
        return [
            {"word": s.word, "distance": s.distance, "p": s.p, "q": s.q}
            | dict(zip(("between", "and"), s.between or (None, None), strict=True))
            | {"low": s.low, "high": s.high, "stands out": s.stands_out}
            | {f"{kind} {label}": n for kind in ("uses", "groups") for label, n in getattr(s, kind).items()}
            for s in self.ranked()
        ]

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each word, and columns of uses and groups for each class."""
        with needs("cli"):
            import pandas as pd
        names = "word", "distance", "p", "q", "between", "and", "low", "high", "stands out"
        return pd.DataFrame(self.records() or {name: [] for name in names})

    def method(self) -> str:
        """A paragraph that states what was done, for citing."""
        return self._method

    # The evidence for one word.

    def _spans(self, word: Any) -> Spans:
        return self._tested[self[word].word]

    def _typical(self, word: Any, n: int) -> dict[Any, Spans]:
        at_least(0, Integral, n=n)
        spans, x = self._analysis.read(self._spans(word), examples.MOST_USES)
        found = examples.typical(x, self._compared.labels(spans), self._compared.groups(spans), n)
        return self._by_class(spans.take(found.get(at, [])) for at in range(len(self.classes)))

    def examples(self, word: Any, n: int = 5) -> dict[Any, list[tuple[int, list[Any]]]]:
        """For each class, up to `n` rows (number, words) typical of its use of the word, each from another group."""
        numbers = {label: self._text.numbers[own.rows].tolist() for label, own in self._typical(word, n).items()}
        return {label: [(row, self._text.given.words(row)) for row in rows] for label, rows in numbers.items()}

    def quotations(
        self, word: Any, n: int = 5, width: int = 14, classes: Iterable[Any] | None = None
    ) -> dict[Any, list[dict[str, Any]]]:
        """The `examples`, each with its `row` and `group`, and up to `width` words `before` and `after` the word.

        Its `text` is that passage exactly as it was written, in which the word runs from `start` to `stop`.
        With `classes`, only those are quoted.
        """
        at_least(0, Integral, width=width)
        typical = self._typical(word, n)
        chosen = typical if classes is None else present(classes)
        return {label: examples.quoted(self._compared, typical[label], width) for label in chosen}

    def spread(self, word: Any) -> dict[Any, list[tuple[Any, int]]]:
        """For each class, the groups that use the word and how often, most first. Without groups they are rows."""
        spans, names = self._spans(word), self._analysis.design.group_names
        groups = self._compared.groups(spans) if names else self._text.numbers[spans.rows]
        pairs, counts = np.unique(np.c_[self._compared.labels(spans), groups], axis=0, return_counts=True)
        found: dict[Any, list[tuple[Any, int]]] = {label: [] for label in self.classes}
        for at in np.argsort(-counts, kind="stable"):
            label, group = pairs[at].tolist()
            found[self.classes[label]].append((names[group] if names else group, int(counts[at])))
        return found

    def trajectory(self, word: Any) -> Trajectory:
        """The word's distance from the first class in each class, in order, beside what chance would give."""
        spans, x = self._analysis.read(self._spans(word))
        values = np.full((len(self.classes), 4), np.nan)
        if len(x):
            with one_blas_thread():
                fit = Fit(self._analysis.layout(spans, by_class=True), x)
                values[fit.layout.classes] = distance.path(fit, self._analysis.drift)
        return Trajectory(Point(label, *own) for label, own in zip(self.classes, values.tolist(), strict=True))

    @cached_property
    def _company(self) -> Company:
        return Company(self._text, self._excluded)

    def neighbours(self, word: Any, topn: int = 10) -> dict[Any, list[tuple[Any, float]]]:
        """For each class, the words that keep the word company there more than chance would. Often there are none.

        A word's score is its excess in that class, in standard errors.
        """
        at_least(0, Integral, topn=topn)
        spans, found = self._compared.sample(self._spans(word)), self._by_class([] for _ in self.classes)
        if len(spans.rows):
            with one_blas_thread():
                layout = self._analysis.layout(spans)
                for label, own in zip(layout.classes, self._company.by_class(spans, layout), strict=True):
                    found[self.classes[label]] = [(self._text.keys[other], score) for other, score in own[:topn]]
        return found

    def senses(self, word: Any) -> list[Sense]:
        """The word's uses in groups that were found without the labels, the largest first. There may be only one."""
        spans = self._compared.sample(self._spans(word))
        if not len(spans.rows):
            return []
        x, labels = self._analysis.uses.at(spans), self._compared.labels(spans)
        with one_blas_thread():
            kinds = senses.grouped(x, self._analysis.uses.halves(spans), spans)
        typical = examples.typical(x, kinds, self._compared.groups(spans), SENSE_EXAMPLES)
        totals = np.maximum(self._compared.counts(spans), 1)
        return [
            Sense(
                [self._text.keys[other] for other in marks],
                sorted(self._text.numbers[spans.rows[kinds == kind]].tolist()),
                self._by_class((np.bincount(labels[kinds == kind], minlength=len(totals)) / totals).tolist()),
                [own["text"] for own in examples.quoted(self._compared, spans.take(typical[kind]), 14)],
            )
            for kind, marks in enumerate(self._company.marks(spans, kinds, MARKS))
        ]

    def axis(self, word: Any, first: Iterable[Any], second: Iterable[Any]) -> Axis:
        """Place the word's uses between two lists of words, in each class, and test whether the place differs."""
        finder = Finder(self._text)
        poles = [finder.units(present(terms)) for terms in (first, second)]
        with one_blas_thread():
            p, scores = placed(self._analysis, self._spans(word), *poles)
        return Axis(p, self._by_class(scores))

    def plot(self, word: Any) -> Any:
        """A Plotly figure of the shares of the word's senses in each class. It needs the `report` extra."""
        with needs("report"):
            from plotly.graph_objects import Figure
        return Figure(figures.shares(self[word], self.senses(word), self.ordered))
