"""A contrast between classes: every word's distance and test, and the evidence for any one."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.stats import false_discovery_control

from .._classes.model import ClassModel
from .._support.checks import at_least
from .._support.cores import thread_count
from .._support.notices import needs, progress_bar, warn
from .._support.numbering import renumber
from .._support.pool import Pool
from .._support.values import present
from .._support.vectors import unit
from .design import Design
from .evidence import WordEvidence
from .text import WINDOW, StudyText

PASS_BYTES = 1 << 25  # of sums, for the words of one pass over the text
ENOUGH = 25  # shuffles that do as well as the labels, after which a word's p is known closely enough
FIRST_SHUFFLES, SHUFFLES_A_WORD = 1000, 200  # the second is a budget, which goes to the words that still stand out
CHANCE_SHUFFLES, MOST_USES = 200, 20_000


class Shift(NamedTuple):
    """How one word differs between the classes.

    Attributes:
        distance: The cosine distance between its mean uses in the classes `between`. NaN if only one class uses it.
        p: The share of shuffles of the labels that spread its classes as far apart.
        q: The false discovery rate at which it would be listed, among the words tested.
        between: The two classes that differ most, or None.
        uses: How often each class uses it.
        groups: How many groups of each class do.
    """

    word: Any
    distance: float
    p: float
    q: float
    between: tuple[Any, Any] | None
    uses: dict[Any, int]
    groups: dict[Any, int]


class Point(NamedTuple):
    """A word in one class. The numbers are NaN if the class does not use it.

    Attributes:
        distance: From the first class that uses it.
        chance: The mean of that distance under shuffled labels.
        chance_high: Its 95th percentile.
        step: The distance from the last class before this one that uses it.
    """

    label: Any
    distance: float
    chance: float
    chance_high: float
    step: float


class Trajectory(list[Point]):
    """A `Point` for each class, in order."""

    @property
    def largest_step(self) -> tuple[Any, Any] | None:
        """The neighbouring classes between which the word moves most."""
        used = [point for point in self if not math.isnan(point.distance)]
        at = max(range(1, len(used)), key=lambda at: used[at].step, default=None)
        return None if at is None else (used[at - 1].label, used[at].label)


def is_punctuation(word: Any) -> bool:
    return isinstance(word, str) and all(unicodedata.category(c)[0] in "PZC" or c in "$+<=>^`|~" for c in word)


class Study(Mapping[Any, Shift]):
    """What `ClassWord2Vec.contrast` returns: each word that was tested, with its `Shift`.

    Attributes:
        model: The model that was asked.
        classes: The labels compared, in order.
        notes: What the result assumes, and what it cannot show. Each was also a warning.
    """

    def __init__(
        self,
        model: ClassModel,
        rows: Iterable[Any],
        classes: Iterable[Any] | None,
        groups: Iterable[Any] | None,
        within: Iterable[Any] | None,
        words: Iterable[Any] | None,
        seed: int,
        min_count: int | None,
    ) -> None:
        at_least(0, Integral, seed=seed, min_count=min_count or 0)
        self.model, self._seed, self._text = model, seed, StudyText(rows, model)
        self.classes = self._chosen(classes)
        numbers = {label: at for at, label in enumerate(self.classes)}
        label = renumber(self._text.label, np.array([numbers.get(label, -1) for label in self._text.labels]))
        self._design = Design(label, groups, within)
        self._uses = self._text.uses(model, seed)
        self._counts, self._groups = self._tally()
        if min_count is None:  # each rare word that is tested makes it harder for the others to pass
            min_count = next((n for n in (20, 10) if len(self._often_used(n)) >= 500), 5)
        self._ids = self._often_used(min_count) if words is None else self._asked(words)
        self._place = {self._text.keys[word]: at for at, word in enumerate(self._ids)}
        self.notes = list(self._notes(min_count))
        for note in self.notes:
            warn(note)
        self._run()

    def _chosen(self, classes: Iterable[Any] | None) -> list[Any]:
        found = self._text.labels
        chosen = [label for label in dict.fromkeys([*self.model.classes, *found]) if label in found]
        chosen = chosen if classes is None else list(dict.fromkeys(present(classes)))
        if unknown := [label for label in chosen if label not in found]:
            raise KeyError(f"no row has the label {unknown[0]!r}; the labels are {found}")
        if len(chosen) < 2:
            raise ValueError(f"a contrast needs rows of two classes or more, and has {chosen}")
        return chosen

    def _tally(self) -> list[sparse.csc_array]:
        """Classes x words: the uses, and the groups."""
        label, group = self._design.label, self._design.group
        order = np.lexsort((group, label)).astype(np.int64)
        parts = np.split(order, np.searchsorted(label[order], range(len(self.classes))))[1:]
        tallies = [sparse.csr_array(self._uses.tally(rows, group)) for rows in parts]
        return [sparse.vstack([tally[[kind]] for tally in tallies], "csc") for kind in (0, 1)]

    def _often_used(self, min_count: int) -> np.ndarray:
        total, most = self._counts.sum(axis=0), self._counts.max(axis=0).toarray().ravel()
        often = np.flatnonzero((total - most >= max(min_count, 1)) & (total >= 2 * min_count))
        return np.array([word for word in often if not is_punctuation(self._text.keys[word])], np.int64)

    def _asked(self, words: Iterable[Any]) -> np.ndarray:
        words = list(dict.fromkeys(present(words)))
        if absent := [word for word in words if word not in self._text.index]:
            raise KeyError(f"no row has the word {', '.join(map(repr, absent[:10]))}")
        return np.array([self._text.index[word] for word in words], np.int64)

    def _notes(self, min_count: int) -> Iterator[str]:
        design = self._design
        if not design.groups:
            yield "each value of `within` has rows of only one class, so nothing can be compared"
            return
        if not design.grouped:
            yield (
                "without groups, each row counts as independent evidence; if rows share an author or a document, name "
                "it as their group, or its habits will pass for those of its class"
            )
        if not len(self._ids):
            yield f"no word has {min_count} uses outside the class that uses it most, so none is tested"
        smallest = design.smallest_p()
        if (needed := math.ceil(smallest * len(self._ids) / 0.05)) > 1:
            outcome = (
                "no word can pass" if smallest > 0.05 else f"nothing passes unless {needed} words or more reach it"
            )
            yield f"{design.groups} groups are too few: the smallest possible p is {smallest:.2g}, so {outcome}"

    def _evidence(self, ids: np.ndarray) -> Iterator[WordEvidence | None]:
        """Each word's, from as many passes over the text as keep the sums small."""
        step = max(PASS_BYTES // (4 * self.model.vector_size * max(len(self._design.cell_unit), 1)), 1)
        for at in range(0, len(ids), step):
            slots = np.full(len(self._text.keys), -1, np.int32)
            slots[ids[at : at + step]] = np.arange(len(ids[at : at + step]))
            for sums, counts in zip(*self._uses.sums(slots, self._design.cell), strict=True):
                yield WordEvidence.of(sums, counts, self._design)

    def _run(self) -> None:
        """A word is shuffled until it is plainly ordinary (Besag and Clifford 1991), or the budget is spent."""
        n, workers = len(self._ids), thread_count(self.model.workers)
        self._distance, self._between = np.full(n, np.nan), list[tuple[int, int] | None]([None] * n)
        as_far, made, standing, most = np.zeros(n, np.int64), np.zeros(n, np.int64), np.arange(n), FIRST_SHUFFLES

        def shuffle(at: int, evidence: WordEvidence | None) -> None:
            if evidence is None:
                as_far[at] = made[at] = ENOUGH
                return
            if not made[at]:
                self._distance[at], self._between[at] = evidence.farthest(len(self.classes))
            seed = np.random.SeedSequence([self._seed, self._ids[at], made[at]]).generate_state(1, np.uint64)[0]
            more = evidence.test(int(seed), most - made[at], ENOUGH - as_far[at])
            as_far[at], made[at] = as_far[at] + more[0], made[at] + more[1]

        with progress_bar(self.model.progress, "contrast", total=n, unit=" words") as bar, Pool(workers) as pool:
            while len(standing):
                for _ in pool.map(shuffle, standing, self._evidence(self._ids[standing])):
                    bar.update(most == FIRST_SHUFFLES)
                standing = np.flatnonzero(as_far < ENOUGH)
                affordable = SHUFFLES_A_WORD * max(n, 500) // max(len(standing), 1)
                standing, most = standing if affordable >= 2 * most else standing[:0], min(affordable, 10 * most)
        self._p = np.where(as_far < ENOUGH, (as_far + 1) / (made + 1), as_far / np.maximum(made, 1))
        self._q = np.atleast_1d(false_discovery_control(self._p))

    def _at(self, word: Any) -> int:
        if word not in self._place:
            raise KeyError(f"{word!r} was not tested: it is absent or too rare, and words= tests any that occur")
        return self._place[word]

    def __getitem__(self, word: Any) -> Shift:
        at = self._at(word)
        counts = [dict.fromkeys(self.classes, 0) for _ in range(2)]
        for own, table in zip(counts, (self._counts, self._groups), strict=True):
            column = slice(*table.indptr[self._ids[at] : self._ids[at] + 2])
            own.update(zip((self.classes[c] for c in table.indices[column]), table.data[column].tolist(), strict=True))
        pair = self._between[at]
        between = pair and (self.classes[pair[0]], self.classes[pair[1]])
        return Shift(word, float(self._distance[at]), float(self._p[at]), float(self._q[at]), between, *counts)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._place)

    def __len__(self) -> int:
        return len(self._place)

    def __repr__(self) -> str:
        return f"<Study of {len(self.classes)} classes: {(self._q < 0.05).sum()} of {len(self)} words have q < 0.05>"

    def top(self, topn: int | None = 20, q: float = 0.05) -> list[Shift]:
        """Of the words whose false discovery rate is at most `q`, those with the greatest distances. None gives all."""
        at_least(0, Integral, topn=topn or 0)
        at_least(0, q=q)
        order = np.argsort(-self._distance, kind="stable")
        return [self[self._text.keys[self._ids[at]]] for at in order[self._q[order] <= q][:topn]]

    def _occurrences(self, word: Any) -> tuple[np.ndarray, np.ndarray]:
        """The word's positions in the rows that are compared, and those rows."""
        positions = self._text.positions(self._ids[self._at(word)]).astype(np.int64)
        rows = np.searchsorted(self._text.offsets, positions, side="right") - 1
        compared = self._design.label[rows] >= 0
        return positions[compared], rows[compared]

    def _typical(self, word: Any, n: int) -> dict[Any, list[tuple[int, int]]]:
        """For each class, the rows of `examples` and the word's place in each."""
        positions, rows = self._occurrences(word)
        label = self._design.label[rows]
        sampled = np.random.default_rng(0).random(len(rows)) * np.bincount(label)[label] * len(set(label)) < MOST_USES
        positions, label = positions[sampled], label[sampled]
        uses, rows = self._uses.at(positions)
        means = {at: unit(uses[label == at].mean(axis=0)) for at in np.unique(label)}
        found: dict[Any, list[tuple[int, int]]] = {label: [] for label in self.classes}
        for at, mean in means.items():
            others = (sum(means.values()) - mean) / max(len(means) - 1, 1)
            own, seen = np.flatnonzero(label == at), set[Any]()
            for use in own[np.argsort(-uses[own] @ (mean - others / 2), kind="stable")]:
                if len(found[self.classes[at]]) == n:
                    break
                marks = {self._design.group[rows[use]], uses[use].tobytes()}  # a quotation that repeats is shown once
                if seen.isdisjoint(marks):
                    found[self.classes[at]].append(
                        (int(rows[use]), int(positions[use] - self._text.offsets[rows[use]]))
                    )
                    seen |= marks
        return found

    def examples(self, word: Any, n: int = 5) -> dict[Any, list[tuple[int, list[Any]]]]:
        """For each class, up to `n` rows (number, words) typical of its sense of the word, each from another group."""
        at_least(0, Integral, n=n)
        return {label: [(row, self._text.row(row)) for row, _ in own] for label, own in self._typical(word, n).items()}

    def quotations(self, word: Any, n: int = 5, width: int = 14) -> dict[Any, list[dict[str, Any]]]:
        """The `examples` as each one's `row` and `group`, and up to `width` words `before` and `after` the word."""
        names = self._design.group_names

        def quoted(row: int, place: int) -> dict[str, Any]:
            words, group = self._text.row(row), names and names[self._design.group[row]]
            before, after = words[max(place - width, 0) : place], words[place + 1 : place + 1 + width]
            return {"row": row, "group": group, "before": before, "after": after}

        return {label: [quoted(*use) for use in own] for label, own in self._typical(word, n).items()}

    def spread(self, word: Any) -> dict[Any, list[tuple[Any, int]]]:
        """For each class, the groups that use the word and how often, most first. Without groups they are rows."""
        rows, design = self._occurrences(word)[1], self._design
        pairs, counts = np.unique(np.c_[design.label[rows], design.group[rows]], axis=0, return_counts=True)
        found: dict[Any, list[tuple[Any, int]]] = {label: [] for label in self.classes}
        for at in np.argsort(-counts, kind="stable"):
            label, group = pairs[at].tolist()
            found[self.classes[label]].append(
                (design.group_names[group] if design.group_names else group, int(counts[at]))
            )
        return found

    def trajectory(self, word: Any) -> Trajectory:
        """The word's distance from the first class in each class, in order, beside what shuffled labels give."""
        (evidence,), count = self._evidence(self._ids[[self._at(word)]]), len(self.classes)
        values = np.full((4, count), np.nan)
        if evidence is not None:
            rng, (used, distances, _) = np.random.default_rng(self._seed), evidence.distances(count)
            chance = [evidence.distances(count, evidence.shuffled(rng))[1][0] for _ in range(CHANCE_SHUFFLES)]
            steps = np.r_[0, distances.diagonal(1)]
            values[:, used] = distances[0], np.mean(chance, axis=0), np.quantile(chance, 0.95, axis=0), steps
        return Trajectory(Point(label, *own) for label, own in zip(self.classes, values.T.tolist(), strict=True))

    def records(self) -> list[dict[str, Any]]:
        """The rows of `to_frame`: those that pass at 0.05 by distance, and then the others by p."""
        shifts = sorted(self.values(), key=lambda s: (s.q > 0.05, s.p if s.q > 0.05 else -s.distance))
        return [
            {"word": s.word, "distance": s.distance, "p": s.p, "q": s.q}
            | dict(zip(("between", "and"), s.between or (None, None), strict=True))
            | {f"{kind} {label}": n for kind in ("uses", "groups") for label, n in getattr(s, kind).items()}
            for s in shifts
        ]

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each word, and columns of uses and groups for each class."""
        with needs("cli"):
            import pandas as pd
        return pd.DataFrame(self.records() or {name: [] for name in ("word", "distance", "p", "q", "between", "and")})

    def method(self) -> str:
        """A paragraph that states the method, for citing."""
        from .. import __version__

        design, model = self._design, self.model
        pieces = f"{design.groups:,} groups" if design.grouped else f"{design.groups:,} rows, taken as independent"
        return (
            f"Word meanings in {len(self.classes)} classes were compared with gensim-classvec {__version__} (seed "
            f"{self._seed}). Each use of a word was the weighted sum of the whitened {model.vector_size}-dimensional "
            f"{'skip-gram' if model.sg else 'CBOW'} vectors of the {WINDOW} words on each side, which were learned "
            "without the labels. A word's distance is the bias-corrected cosine distance between its mean uses in the "
            f"two classes that differ most. Its p-value is from a sequential permutation test of the labels of {pieces}"
            + ", within strata" * design.stratified
            + f"; the {design.mixed_groups:,} with rows in several classes were each compared with themselves"
            * bool(design.mixed_groups)
            + f". The false discovery rate q is Benjamini and Hochberg's, over {len(self):,} words."
        )
