"""What kind of corpus a user has given: whether it is one, whether it can be read twice, and whether it has changed."""

import inspect
import os
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
from gensim.models import doc2vec, word2vec

from ..._fast.phrases import source_of
from ..._support.files import FilePath
from ..._support.snapshot import Snapshot
from ...sentences import TaggedSentence
from .chunks import Schema

FILE_READERS = (
    word2vec.LineSentence,
    word2vec.PathLineSentences,
    word2vec.Text8Corpus,
    word2vec.BrownCorpus,
    doc2vec.TaggedLineDocument,
    doc2vec.TaggedBrownCorpus,
)


def check_source(rows: object, path: object) -> None:
    if (rows is None) == (path is None):
        raise TypeError("pass either a corpus of sentences or corpus_file, and not both")
    if rows is None and not (isinstance(path, str | os.PathLike) and os.path.isfile(path)):
        raise TypeError(f"corpus_file must be the path of a file, and {path!r:.200} is not")
    if isinstance(rows, str | bytes | os.PathLike):
        raise TypeError(f"the corpus is a {type(rows).__name__}: pass lists of tokens, or a path as corpus_file=")
    if hasattr(rows, "columns") and hasattr(rows, "dtypes"):
        raise TypeError("the corpus is a table, which iterates over its headers: pass its column of token lists")
    if path is None and not isinstance(rows, Iterable):
        raise TypeError(f"the corpus must be an iterable of sentences, and {rows!r:.40} is not")


def is_one_shot(rows: object) -> bool:
    """Whether a second pass is sure to be empty. An iterator class written in Python may rewind itself."""
    return isinstance(rows, Iterator) and not inspect.isfunction(type(rows).__iter__)


def second_pass_error(rows: object) -> TypeError:
    return TypeError(
        f"a {type(rows).__name__} can be read only once, and this needs a second pass: "
        "pass a list, or an object whose __iter__ starts again"
    )


def no_rows_error(rows: object) -> TypeError:
    """For a pass that gave nothing."""
    if is_one_shot(rows):
        return second_pass_error(rows)
    return TypeError(
        f"the corpus is empty: a pass over the {type(rows).__name__} gave no sentence. If an earlier pass gave "
        "some, its __iter__ does not start again"
    )


def _is_plain(kind: type) -> bool:
    """Whether iterating over one gives just what it holds."""
    method = getattr(kind, "__iter__", None)
    is_series = kind.__module__.startswith("pandas") and kind.__name__ == "Series"
    return is_series or any(method is plain.__iter__ for plain in (list, tuple, str, deque, np.ndarray))


def cannot_change(rows: Any) -> bool:
    """Whether every pass is sure to give the same sentences, so long as nobody edits them."""
    if (source := source_of(rows)) is not None:
        return cannot_change(source)
    if not _is_plain(type(rows)):
        return type(rows) in FILE_READERS or getattr(rows, "repeatable", False) is True
    kinds = set(map(type, rows))
    if kinds <= {list, tuple, str, np.ndarray}:
        return True
    computed = any(isinstance(getattr(kind, name, None), property) for kind in kinds for name in ("words", "tags"))
    return not computed and all(map(_is_plain, {type(getattr(row, "words", row)) for row in rows}))


def file_of(rows: Any, schema: Schema) -> FilePath | None:
    """The file whose lines a plain `LineSentence` gives."""
    if type(rows) is not word2vec.LineSentence or rows.limit is not None or schema.tags is not None:
        return None
    return rows.source if isinstance(rows.source, str | os.PathLike) and os.path.isfile(rows.source) else None


def _held(values: Any) -> Collection[object]:
    """As a container whose objects change if the values do. A copy of an array never matches, which is safe."""
    if type(values) in (list, tuple):
        return values
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str | bytes) else (values,)


def _containers(rows: Any) -> Iterator[Collection[object]]:
    """All that the sentences of a corpus in memory are made from."""
    if (source := source_of(rows)) is not None:
        yield vars(rows.obj)
        yield from (part for part in vars(rows.obj).values() if isinstance(part, dict))
        yield from _containers(source)
    elif type(rows) is list and set(map(type, rows)) <= {list, tuple}:
        yield from rows
    elif _is_plain(type(rows)):
        for row in rows:
            yield _held(getattr(row, "words", row))
            yield _held(getattr(row, "tags", None))
            if isinstance(row, TaggedSentence):
                yield row.labels
                yield row.attributes
                yield from map(_held, row.attributes.values())
    elif type(rows) is word2vec.LineSentence:
        yield vars(rows)
    else:
        yield [object()]  # there is no telling


def _path_of(rows: object) -> object:
    source = source_of(rows)
    return getattr(rows, "source", None) if source is None else _path_of(source)


class Watch:
    """Tells whether a corpus is still as it was. A file is known by its size and time, and the rest by its objects."""

    def __init__(self, rows: Any, path: FilePath | None) -> None:
        self.rows, self.path = rows, path or _path_of(rows)
        self._stamp, self._snapshot = self._file_stamp(), Snapshot(self._containers())

    def _containers(self) -> Iterable[Collection[object]]:
        return () if self.rows is None else _containers(self.rows)

    def _file_stamp(self) -> object:
        if self.path is None:
            return None
        if not (isinstance(self.path, str | os.PathLike) and os.path.isfile(self.path)):
            return object()  # an open file or an address, of which there is no telling
        status = os.stat(self.path)
        return status.st_size, status.st_mtime_ns

    def is_unchanged(self) -> bool:
        return self._stamp == self._file_stamp() and self._snapshot.matches(self._containers())
