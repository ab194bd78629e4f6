"""A contrast between classes straight from a file, as `classvec contrast` makes it, and the types of its results."""

import bisect
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

from ._contrast.study import Point, Shift, Study, Trajectory, is_punctuation
from ._support.files import FilePath
from ._support.notices import warn
from ._tables.matching import Matcher, canonical
from ._text.segments import UNIT
from .class_word2vec import ClassWord2Vec
from .sentences import TaggedSentence
from .tokens import tokenize

__all__ = ["Point", "Shift", "Study", "Trajectory", "binned", "contrast_file", "write_study"]

Bins = int | Sequence[int] | str
Column = str | int | None


def binned(cells: Sequence[str | None], bins: Bins) -> list[str | None]:
    """Years or dates as periods. `bins` is a number of years, the years at which periods start, or "month"."""
    pattern = r"(\d{4})[-/](\d\d?)\b" if bins == "month" else r"^(-?\d{1,4})$|(?<!\d)(\d{4})(?:\d{4})?(?!\d)"
    found = {}
    for cell in filter(None, set(cells)):
        if not (match := re.search(pattern, cell)):
            raise ValueError(f"{cell!r:.40} cannot be put in a bin: write it as 1990-12-31, or give the whole year")
        found[cell] = f"{match[1]}-{int(match[2]):02}" if bins == "month" else match[1] or match[2]
    if not isinstance(bins, str) and found:
        years = {cell: int(year) for cell, year in found.items()}
        first, last = min(years.values()), max(years.values())
        if isinstance(bins, int) and bins < 1:
            raise ValueError(f"a bin must hold a year or more, not {bins}")
        starts = range(first - first % bins, last + 1, bins) if isinstance(bins, int) else bins
        edges = sorted({first, last + 1, *(start for start in starts if first < start <= last)})
        names = [str(lo) if lo == hi - 1 else f"{lo}-{hi - 1}" for lo, hi in zip(edges, edges[1:], strict=False)]
        found = {cell: names[bisect.bisect(edges, year) - 1] for cell, year in years.items()}
    return [found[cell] if cell else None for cell in cells]


def _with_phrases(sentences: list[list[str]]) -> list[list[str]]:
    phrases = Phrases(sentences, min_count=10, connector_words=ENGLISH_CONNECTOR_WORDS).freeze()
    phrases.phrasegrams = {
        phrase: score
        for phrase, score in phrases.phrasegrams.items()
        if not any(map(is_punctuation, phrase.split("_")))
    }
    return [phrases[sentence] for sentence in sentences]


def _with_words(sentences: list[list[str]], asked: list[str]) -> list[list[str]]:
    """Join the characters of scripts without spaces: into the words asked for, and then those that go together."""
    if asked := sorted(filter(UNIT.match, asked), key=len, reverse=True):
        pattern = re.compile("|".join(rf"(?<!\S){re.escape(' '.join(tokenize(w, segment=True)))}(?!\S)" for w in asked))
        sentences = [pattern.sub(lambda found: found[0].replace(" ", ""), " ".join(own)).split() for own in sentences]
    for _ in range(2):  # which gives words of up to four
        found = Phrases(sentences, min_count=5, threshold=0.4, scoring="npmi", delimiter="\0").freeze()
        found.phrasegrams = {
            pair: score
            for pair, score in found.phrasegrams.items()
            if all(UNIT.match(part) and part not in asked for part in pair.split("\0"))
        }
        sentences = [[word.replace("\0", "") for word in found[own]] for own in sentences]
    return sentences


def _natural(label: str) -> tuple[float, str]:
    number = re.search(r"^-?\d+(\.\d+)?|\d+$", label)
    return float(number[0]) if number else 0, label


def contrast_file(
    path: FilePath,
    *,
    text: Column = None,
    label: Column = None,
    group: Column = None,
    within: Column = None,
    order: Iterable[Any] | None = None,
    bins: Bins | None = None,
    within_bins: Bins | None = None,
    phrases: bool = False,
    min_count: int | None = None,
    words: Iterable[str] | None = None,
    vector_size: int = 100,
    seed: int = 0,
    label_separator: str | None = None,
    **options: Any,
) -> Study:
    """Train a `ClassWord2Vec` on a file, and contrast its classes. It needs the `cli` extra.

    Args:
        path: As for `readers.read_table`, whose `options` it takes.
        text: A column, by name or number; as are `label`, `group` and `within`.
        order: The classes to compare, in order. By default all, sorted by any number in them.
        bins: Turns the labels into periods, as `binned` does; and `within_bins`, the column `within`.
        phrases: Join words that often go together, such as health_care.
        min_count: As for `contrast`, as are `words` and `seed`. One seed gives one result.
    """
    from .readers import labels_in, read_columns

    words, order = (None if own is None else list(own) for own in (words, order))
    extra = [(role, name) for role, name in (("group", group), ("within", within)) if name is not None]
    texts, labels, *others = read_columns(path, [("text", text), ("label", label), *extra], **options)
    columns = {role: [canonical(str(c)) or None for c in own] for (role, _), own in zip(extra, others, strict=True)}
    if bins is None:
        found = labels_in(labels.to_frame("label"), label_separator=label_separator)
    else:
        found = binned([canonical(str(cell)) for cell in labels], bins)
    if within_bins is not None:
        if within is None:
            raise ValueError("--within-bins needs --within")
        columns["within"] = binned(columns["within"], within_bins)
    for role, values in columns.items():
        if gaps := sum(value is None and own is not None for value, own in zip(values, found, strict=True)):
            warn(f"{gaps} rows have nothing in the column of --{role}, so they are not compared")
            found = [None if value is None else own for value, own in zip(values, found, strict=True)]
    sentences = [tokenize(own, segment=True) if isinstance(own, str) else list(map(str, own)) for own in texts]
    if any(UNIT.search(own) for own in texts if isinstance(own, str)):
        sentences = _with_words(sentences, ["".join(tokenize(word, segment=True)) for word in words or ()])
    sentences = _with_phrases(sentences) if phrases else sentences
    rows = [TaggedSentence(words, labels=own) for words, own in zip(sentences, found, strict=True)]
    if several := [at for at, row in enumerate(rows, 1) if len(set(row.labels)) > 1]:
        raise ValueError(f"row {several[0]} has several labels, and a contrast needs one a row")
    classes = sorted({own for row in rows for own in row.labels}, key=_natural)
    if order is not None:
        match = Matcher(classes)
        if unknown := [own for own in order if match(own) is None]:
            raise KeyError(f"no row has the label {unknown[0]!r}; the labels are {classes}")
        classes = [classes[match(own) or 0] for own in order]
    if len(classes) < 2:
        raise ValueError(f"a contrast needs two classes or more, and {os.fspath(path)} gives {classes}")
    epochs = min(max(2_000_000 // max(sum(map(len, sentences)), 1), 5), 30)  # little text needs more
    size: dict[str, Any] = {"vector_size": vector_size, "min_count": min(min_count or 5, 5), "epochs": epochs}
    model = ClassWord2Vec(rows, sg=1, seed=seed, workers=1, compute_loss=True, **size)
    model.workers = -1  # the test's result does not depend on them
    words = None if words is None else ["_".join(tokenize(word)) for word in words]
    return model.contrast(rows, classes, columns.get("group"), columns.get("within"), words, seed, min_count=min_count)


def write_study(study: Study, output: FilePath, title: str = "Word meanings by class") -> None:
    """A report if the name ends in .html, and otherwise the table, in the format that its suffix names."""
    if os.fspath(output).lower().endswith((".html", ".htm")):
        from .report import write_report

        return write_report(study, output, title)
    from ._tables import writing

    frame = study.to_frame()
    writing.write([frame.astype(object).where(frame.notna(), None)], os.fspath(output), False, True, None)
