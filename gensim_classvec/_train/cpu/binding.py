"""An objective in the kernel's own types, which hold pointers to its arrays and have checked their bounds."""

from collections.abc import Iterable, Mapping
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ..engine.objective import AttributeRows, CharNgrams, ClassRows, Noise, Objective, Paths, Table, TagRows, WordRows
from ..kernel import arrays, train
from .common_rows import CommonRows
from .forms import instruction_set
from .sharing import Sharing

T = TypeVar("T")
Common = Mapping[str, CommonRows]
NO_COPIES: Common = {}

# These take time in proportion to the vocabulary, which a small update must not pay again.
_alias_tables: WeakKeyDictionary[Noise, arrays.Noise] = WeakKeyDictionary()
_checked_paths: WeakKeyDictionary[Paths, arrays.Paths] = WeakKeyDictionary()


def _bind_noise(noise: Noise) -> arrays.Noise:
    if noise not in _alias_tables:
        _alias_tables[noise] = arrays.Noise(noise.weights, noise.starts)
    return _alias_tables[noise]


def _bind_table(table: Table, common: Common = NO_COPIES, noise: Noise | None = None) -> arrays.Table:
    return arrays.Table(table.rows, table.locks, _bind_noise(noise) if noise else None, common.get(table.name))


def _bind_ngrams(ngrams: CharNgrams, common: Common) -> arrays.Subwords:
    return arrays.Subwords(ngrams.start, ngrams.row, _bind_table(ngrams.table, common))


def _bind_paths(paths: Paths) -> arrays.Paths:
    if paths not in _checked_paths:
        _checked_paths[paths] = arrays.Paths(paths.start, paths.node, paths.code)
    return _checked_paths[paths]


def _bind_classes(classes: ClassRows, common: Common) -> arrays.Classes:
    shifts = None if classes.shifts is None else _bind_table(classes.shifts)
    return arrays.Classes(
        classes.start, classes.word, _bind_table(classes.table, common), shifts, classes.general is None
    )


def _first(kind: type[T], lookups: Iterable[object]) -> T | None:
    return next((lookup for lookup in lookups if isinstance(lookup, kind)), None)


def bind(
    objective: Objective,
    sharing: Sharing | None = None,
    want_loss: bool = False,
    common: Common = NO_COPIES,
    contexts: arrays.Table | None = None,
) -> train.Objective:
    """Without `sharing`, each prediction has noise of its own. `contexts` are the noise against which DW infers."""
    words, classes = _first(WordRows, objective.inputs), _first(ClassRows, objective.inputs)
    general = words.table if words else classes.general if classes else None
    if general is None:  # the kernel still counts the vocabulary by this table, whose memory is then never touched
        general = Table("", np.empty((objective.n_words, objective.inputs[0].table.size), np.float32), None)

    outputs = nodes = paths = tags = None
    tags_as_attribute = False
    attributes = []
    sampled = [(target.lookup, target.noise) for target in objective.targets if target.paths is None]
    for lookup, noise in [(lookup, None) for lookup in objective.inputs] + sampled:
        if isinstance(lookup, AttributeRows):
            attributes.append(_bind_table(lookup.table, common, noise))
        elif isinstance(lookup, TagRows):
            tags, tags_as_attribute = _bind_table(lookup.table, common, noise), lookup.per == "token"
        elif noise is not None:
            outputs = _bind_table(lookup.table, common, noise)
    for target in objective.targets:
        if target.paths is not None:
            nodes, paths = _bind_table(target.lookup.table, common), _bind_paths(target.paths)

    return train.Objective(
        form=instruction_set(),
        hidden=objective.pooling,
        words=_bind_table(general, common),
        words_predict=bool(words or classes),
        subwords=_bind_ngrams(words.ngrams, common) if words and words.ngrams else None,
        classes=_bind_classes(classes, common) if classes else None,
        attributes=attributes,
        tags=tags,
        tags_as_attribute=tags_as_attribute,
        outputs=outputs,
        nodes=nodes,
        paths=paths,
        contexts=contexts,
        window=objective.window,
        shrink=objective.shrink,
        negative=objective.negative,
        keep=objective.keep,
        null_word=objective.null_word,
        want_loss=want_loss,
        **(sharing or Sharing())._asdict(),
    )
