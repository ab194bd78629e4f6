"""From a user's arguments to a study: read the text, lay out the design, choose the words, and measure each."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain
from numbers import Integral
from typing import Any

import numpy as np

from .._support.checks import at_least
from .._support.cores import one_blas_thread
from .._support.files import FilePath
from .._support.notices import progress_bar, warn
from .._support.values import present
from .._text.encoder import SentenceEncoder
from .._text.tokenizer import is_punctuation
from .._train.model.pretrained import load_vectors
from . import account
from .analysis import MOST_USES, Analysis, Compared, evenly
from .design import Design
from .given import Given, Lemmatizer
from .study import Study, Tested
from .terms import Finder
from .text import Spans, StudyText
from .uses import Uses
from .uses.passages import PassageUses
from .uses.words import WordUses, learn
from .variables import Variables

ENOUGH_WORDS = 500  # each rare word that is tested makes it harder for the others to pass


def _concepts(words: Any) -> dict[Any, list[Any]]:
    concepts = {word: [word] for word in present(words)}
    if isinstance(words, Mapping):
        concepts = {name: present(terms) for name, terms in words.items()}
    if empty := [name for name, terms in concepts.items() if not terms]:
        raise ValueError(f"the concept {empty[0]!r} has no words")
    return concepts


def _asked(concepts: dict[Any, list[Any]], finder: Finder) -> tuple[dict[Any, Spans], list[str]]:
    """Each concept's uses, and a note on any of their words that have none."""
    found = {name: finder.find(terms) for name, terms in concepts.items()}
    if absent := [name for name, spans in found.items() if not len(spans.rows)]:
        raise KeyError(f"no row has the word {', '.join(map(repr, absent[:10]))}")
    unused = [
        term for terms in concepts.values() if len(terms) > 1 for term in terms if not len(finder.find([term]).rows)
    ]
    return found, [f"no row has {', '.join(map(repr, unused[:10]))}, which a concept names"] if unused else []


def _often_used(compared: Compared, excluded: np.ndarray, min_count: int | None) -> tuple[list[int], int]:
    """The words that are worth testing, and the uses that they needed outside the class that uses them most."""
    text, outside = compared.text, {}
    for word in np.flatnonzero((text.by_unit.counts >= 2 * max(min_count or 5, 1)) & ~excluded).tolist():
        if not is_punctuation(text.keys[word]):
            counts = compared.counts(compared.of_unit(word))
            outside[word] = min(counts.sum() - counts.max(), counts.sum() // 2)
    if min_count is None:
        min_count = next((n for n in (20, 10) if sum(own >= n for own in outside.values()) >= ENOUGH_WORDS), 5)
    return [word for word, own in outside.items() if own >= max(min_count, 1)], min_count


def _excluded(text: StudyText, finder: Finder, terms: Any) -> np.ndarray:
    excluded = np.zeros(len(text.keys), bool)
    for spans in (finder.find([term]) for term in present(terms)):
        units = text.units[spans.starts]
        excluded[units[(units >= 0) & (text.lengths[units] == spans.stops - spans.starts)]] = True
    return excluded


def make_study(
    texts: Iterable[Any],
    labels: Any = None,
    *,
    along: Any = None,
    groups: Any = None,
    within: Any = None,
    controls: Any = None,
    words: Any = None,
    vectors: Any = None,
    encoder: Any = None,
    classes: Iterable[Any] | None = None,
    min_count: int | None = None,
    seed: int = 0,
    exclude: Iterable[Any] | None = None,
    lemmatize: Lemmatizer | None = None,
    phrases: bool = False,
    keep_repeats: bool = False,
    vector_size: int = 100,
    progress: bool | None = None,
    cache_dir: FilePath | None = None,
    known_classes: Iterable[Any] = (),
    make_model: Callable[[Study], Any] | None = None,
) -> Study:
    """See `contrast`. Classes with no order of their own are listed as in `known_classes`."""
    at_least(0, Integral, seed=seed, min_count=min_count or 0)
    at_least(1, Integral, vector_size=vector_size)
    if labels is not None and along is not None:
        raise ValueError("give labels or along, not both: to hold classes equal along a number, pass them as within")
    concepts = None if words is None else _concepts(words)
    vectors = None if vectors is None else load_vectors(vectors)
    encoder = None if encoder is None else SentenceEncoder(encoder)

    given = Given(texts, lemmatize, cache_dir, progress)
    variables = Variables(
        len(given), given.labels if labels is None else labels, along, classes, groups, within, controls
    )
    variables.prefer_order(known_classes if classes is None else ())
    text = StudyText(given, variables.usable, variables.ties(), seed, keep_repeats, phrases)
    sizes, finder = text.sizes(), Finder(text)
    design = Design(variables, text.numbers, np.diff(text.offsets), sizes)
    compared, excluded = Compared(text, design), _excluded(text, finder, exclude)
    vocabulary, min_count = _often_used(compared, excluded, min_count)
    notes = list(account.design_notes(design, text.repeats))
    if concepts is None:
        tested = Tested(compared, {text.keys[word]: word for word in vocabulary})
    else:
        found, unused = _asked(concepts, finder)
        tested, notes = Tested(compared, {name: compared.only(spans) for name, spans in found.items()}), notes + unused
    notes += account.power_notes(design, len(tested), min_count)
    for note in notes:  # before the long work
        warn(note)

    with one_blas_thread():
        learned = vectors is None
        uses: Uses = WordUses(text, learn(text, vector_size, seed, progress) if learned else vectors, learned, excluded)
    usual = compared.usual(sizes, (Uses if encoder is None else PassageUses).affordable)
    if encoder is not None:
        uses = PassageUses(text, uses, encoder, usual, concepts is None, progress)
    # The typical word is one of the whole vocabulary, even where only a few are tested.
    some = [] if concepts is None else [vocabulary[at] for at in evenly(len(vocabulary), uses.affordable // 40)]
    others = [compared.sample(compared.of_unit(word), uses.affordable // 10) for word in some]
    uses.prepare(map(compared.sample, chain(tested.values(), others)))
    analysis = Analysis(compared, uses, usual)
    with one_blas_thread(), progress_bar(progress, "contrast", iterable=tested.values(), unit=" words") as each:
        measures = list(map(analysis.measure, each))
        distances = [own.distance.value for own in (measures if concepts is None else map(analysis.measure, others))]
    typical = float(np.median([value for value in distances if not np.isnan(value)] or [0]))

    steps = [account.repeats_step(text.repeats, keep_repeats)]
    steps += ["Words were replaced by their lemmas."] if lemmatize else []
    steps += ["Words that often go together were joined into phrases."] if phrases else []
    steps += [f"{excluded.sum():,} chosen words were left out."] if excluded.any() else []
    sampled = any(len(spans.rows) > MOST_USES for spans in tested.values())
    method = account.method(analysis, len(tested), seed, steps, sampled)
    return Study(analysis, tested, measures, typical, excluded, notes, method, make_model)
