"""Which words mean different things in different classes of text, by how much, and is that more than chance?"""

import dataclasses
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._contrast.build import make_study
from ._contrast.options import StudyOptions
from ._contrast.results import Axis, Distance, Point, Score, Sense, Shift, Trajectory
from ._contrast.study import Ends, Study
from ._contrast.text import Repeats
from ._support.files import FilePath, is_html
from ._support.notices import needs
from ._support.values import Label, RawText, Sentence, Word, present
from ._support.vectors import VectorSource
from ._tables.cells import Bins, Column
from ._text.encoder import EncoderSource
from ._train.model.parts.words import require_vocabulary
from .annotate import Lemmatizer
from .class_word2vec import ClassWord2Vec

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "Axis",
    "Distance",
    "Point",
    "Repeats",
    "Score",
    "Sense",
    "Shift",
    "Study",
    "Trajectory",
    "binned",
    "contrast",
    "contrast_file",
    "write_study",
    "write_uses",
]


def contrast(
    texts: Iterable[RawText],
    labels: Iterable[Label] | None = None,
    along: Iterable[float] | None = None,
    groups: Iterable[Hashable] | None = None,
    within: Iterable[Hashable] | Mapping[str, Iterable[Hashable]] | None = None,
    controls: Mapping[str, Iterable[float]] | None = None,
    words: Iterable[Word] | Mapping[Any, Iterable[Word]] | None = None,
    vectors: VectorSource | None = None,
    encoder: EncoderSource | None = None,
    classes: Iterable[Label] | None = None,
    min_count: int | None = None,
    seed: int = 0,
    *,
    by: Iterable[Hashable] | None = None,
    exclude: Iterable[Word] | None = None,
    lemmas: bool | Lemmatizer = False,
    phrases: bool = False,
    keep_repeats: bool = False,
    vector_size: int = 100,
    progress: bool | None = None,
    cache_dir: FilePath | None = None,
) -> Study:
    """Measure how far each word's uses differ between classes, or along a number, and test the difference.

    A row that lacks any value is left out, and `Study.notes` says how many did.

    Args:
        texts: Strings, or lists of tokens. They are read once, so they may be streamed.
        labels: A class for each row, of 500 classes at most. `TaggedSentence`s may carry their own.
        along: In place of labels, a number for each row, such as an ideology score or a year.
        groups: A value for each row, such as its author. The rows of a group are one piece of evidence.
            Without it, every row is taken to be independent of the others.
        within: A category for each row, or several by name. Rows are compared only where all of them are equal.
        controls: By name, a number for each row, whose linear effect is taken out.
        words: Test only these, however rare. Each is a word, a phrase, or a prefix such as "immigra*". A dict gives
            concepts, each of whose words are tested as one. By default, every word that is used often enough.
        vectors: KeyedVectors or a path, with which contexts are read. They must not have learned from the labels.
            By default they are learned from the texts.
        encoder: A pretrained sentence encoder, as for `ClassVecClassifier`, which reads each use too.
        classes: Some of the labels, or all, in order. By default all, with numbers and months in their own order.
        min_count: Often enough is twice this in all, and this often outside the class that uses the word most.
            By default 20, or 10 or 5 in a text where fewer than 500 words reach that.
        seed: One seed gives one result, whatever the order of the rows or the number of cores.
        by: A category for each row, such as its era. The question is then whether the gap between the classes
            differs between its values, and `Shift.by` has their distance at each.
        exclude: Words or prefixes that are neither tested nor read as context.
        lemmas: True takes each word as its English lemma, by WordNet. A function of a word gives your own.
        phrases: Join words that often go together, such as health_care.
        keep_repeats: Count a repeated passage each time. Its copies are then taken as independent evidence.
        vector_size: The dimensions of the vectors that are learned.
        progress: Show bars. None: on a terminal or in a notebook.
        cache_dir: Where a large text is kept while the study lives. By default, the system's temporary folder.
    """
    options = StudyOptions(
        labels=labels,
        along=along,
        by=by,
        groups=groups,
        within=within,
        controls=controls,
        words=words,
        vectors=vectors,
        encoder=encoder,
        classes=classes,
        min_count=min_count,
        seed=seed,
        exclude=exclude,
        lemmas=lemmas,
        phrases=phrases,
        keep_repeats=keep_repeats,
        vector_size=vector_size,
        progress=progress,
        cache_dir=cache_dir,
    )
    return make_study(texts, options)


def contrast_of_model(
    model: ClassWord2Vec,
    rows: Iterable[Sentence],
    classes: Iterable[Label] | None,
    groups: Iterable[Hashable] | None,
    within: Iterable[Hashable] | None,
    words: Iterable[Word] | None,
    seed: int,
    min_count: int | None,
) -> Study:
    """See `ClassWord2Vec.contrast`."""
    require_vocabulary(model)
    if not model.train_count:
        raise RuntimeError("a contrast needs a trained model")
    is_blind = not model.av and model._tables.general_is_blind()
    options = StudyOptions(
        classes=classes,
        groups=groups,
        within=within,
        words=words,
        seed=seed,
        min_count=min_count,
        vectors=model.wv if is_blind else None,
        vector_size=model.vector_size,
        progress=model.progress,
        cache_dir=model.cache_dir,
        known_classes=model.classes,
    )
    study = make_study(rows, options)
    study.model = model
    return study


def binned(
    cells: Sequence[object],
    bins: Bins,
    day_first: bool | None = None,
    *,
    date_format: str | None = None,
    date_language: str | None = None,
    decimal: str | None = None,
) -> list[str | None]:
    """Dates as periods, or numbers as ranges. A gap, such as NA, gives None. It needs the `cli` extra.

    Args:
        cells: A column of dates, of numbers, or of names that hold a year.
        bins: The width of each, in years for dates; or the values at which they start; or "month".
        day_first: Whether 01/02/2020 is in February. It is needed only if no date settles that, and the bins differ.
        date_format: How the dates are written, as for `strptime`, such as "%d.%m.%Y".
        date_language: The language of the months' names, such as "de". English needs none.
        decimal: The decimal mark, "." or ",". It is needed only if no number settles whether 1.200 is above 1000.
    """
    with needs("cli"):
        from ._tables.bins import binned as binned_column
        from ._tables.values import Notation
    return binned_column(cells, bins, Notation(day_first, date_format, date_language, decimal))


def contrast_file(
    path: FilePath,
    *,
    text: Column | Sequence[Column] = None,
    label: Column = None,
    along: Column = None,
    by: Column = None,
    group: Column | bool = None,
    within: Column | Sequence[Column] = None,
    controls: Column | Sequence[Column] = None,
    order: Iterable[Label] | None = None,
    bins: Bins | None = None,
    within_bins: Bins | Mapping[str, Bins] | None = None,
    by_bins: Bins | None = None,
    day_first: bool | None = None,
    date_format: str | None = None,
    date_language: str | None = None,
    decimal: str | None = None,
    label_separator: str | None = None,
    exact_labels: bool = False,
    **options: Any,
) -> Study:
    """`contrast` on the columns of a file, as `classvec contrast` runs it. It needs the `cli` extra.

    Args:
        path: As for `readers.read_table`.
        text: A column, by name or number; as are `label`, `along`, `by` and `group`. `text`, `within` and
            `controls` may be several.
        group: By default, a column with a usual name, such as speaker or author; or else a column of names that
            divides each class's rows, such as president. False takes none.
        order: The classes to compare, in order.
        bins: Turns the labels into periods or ranges, as `binned` does.
        within_bins: The same for the column `within`; or, by name, for any of several.
        by_bins: The same for the column `by`.
        day_first: As for `binned`; and so are `date_format`, `date_language` and `decimal`.
        exact_labels: As for `readers.labels_in`; and so is `label_separator`.
        options: Those of `contrast`, such as `words`, `phrases` and `seed`; and those of `readers.read_columns`.
    """
    from ._contrast.files import StudyColumns, read_study
    from ._tables.values import Notation

    columns = StudyColumns(
        text=text,
        label=label,
        along=along,
        by=by,
        group=group,
        within=within,
        controls=controls,
        order=order,
        bins=bins,
        within_bins=within_bins,
        by_bins=by_bins,
        notation=Notation(day_first, date_format, date_language, decimal),
        exact_labels=exact_labels,
        label_separator=label_separator,
    )
    of_study = {
        field.name: options.pop(field.name) for field in dataclasses.fields(StudyOptions) if field.name in options
    }
    texts, from_file = read_study(path, columns, **options)
    return make_study(texts, StudyOptions(**from_file, **of_study))


def _write_table(frame: "pd.DataFrame", output: FilePath) -> None:
    from ._tables import writing

    writing.write([frame.astype(object).where(frame.notna(), None)], os.fspath(output), False, True, None)


def write_study(
    study: Study, output: FilePath, title: str = "Word meanings by class", axes: Iterable[Ends] = ()
) -> None:
    """A report if the name ends in .html, and otherwise the table, in the format that its suffix names.

    Each of `axes` is two lists of words, as for `Study.axis`, between which the words are placed.
    """
    if is_html(output):
        from .report import write_report

        write_report(study, output, title, axes)
    else:
        _write_table(study.to_frame(axes), output)


def write_uses(study: Study, words: Iterable[Word], output: FilePath, axis: Ends | None = None) -> None:
    """`Study.uses` for each of these words, as one table with a column `word`."""
    words = present(words)
    frames = [study.uses(word, axis) for word in words]
    with needs("cli"):
        import pandas as pd
    for word, frame in zip(words, frames, strict=True):
        frame.insert(0, "word", [word] * len(frame))
    empty = pd.DataFrame(columns=["word", "row", "label", "group", "passage", "sense"])
    _write_table(pd.concat(frames) if frames else empty, output)
