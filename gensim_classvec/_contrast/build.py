"""From a user's arguments to a study: read the text, lay out the design, choose the words, and measure each."""

from collections.abc import Iterable, Mapping
from itertools import chain

import numpy as np
from gensim.models import KeyedVectors

from .._support.cores import one_blas_thread
from .._support.notices import progress_bar, warn
from .._support.values import RawText, Word, present
from .._text.encoder import SentenceEncoder
from .._text.tokenizer import is_punctuation
from .._train.model.pretrained import load_vectors
from . import account
from .analysis import MOST_USES, Analysis, ComparedText, evenly
from .design import Design
from .options import StudyOptions
from .rows import SourceRows
from .study import Study, TestedWords
from .terms import TermFinder
from .text import Spans, StudyText
from .uses import Uses
from .uses.passages import PassageUses
from .uses.words import WordUses, learn
from .variables import Variables

MIN_COUNTS = 20, 10, 5  # by default, the first that leaves enough words
ENOUGH_WORDS = 500  # each rare word that is tested makes it harder for the others to pass


def _concepts(words: Iterable[Word]) -> dict[Word, list[Word]]:
    concepts = {word: [word] for word in present(words)}
    if isinstance(words, Mapping):
        concepts = {name: present(terms) for name, terms in words.items()}
    if empty := [name for name, terms in concepts.items() if not terms]:
        raise ValueError(f"the concept {empty[0]!r} has no words")
    return concepts


def _asked(concepts: dict[Word, list[Word]], finder: TermFinder) -> tuple[dict[Word, Spans], list[str]]:
    """Each concept's uses, and a note on any of their words that have none."""
    found = {name: finder.find(terms) for name, terms in concepts.items()}
    if absent := [name for name, spans in found.items() if not len(spans.rows)]:
        raise KeyError(f"no row has the word {', '.join(map(repr, absent[:10]))}")
    among_others = [term for terms in concepts.values() if len(terms) > 1 for term in terms]
    unused = [term for term in among_others if not len(finder.find([term]).rows)]
    return found, [f"no row has {', '.join(map(repr, unused[:10]))}, which a concept names"] if unused else []


def _often_used(compared: ComparedText, excluded: np.ndarray, min_count: int | None) -> tuple[list[int], int]:
    """The words that are worth testing, and the uses that they needed outside the class that uses them most."""
    text, outside = compared.text, {}
    fewest = min(MIN_COUNTS) if min_count is None else max(min_count, 1)
    for word in np.flatnonzero((text.by_unit.counts >= 2 * fewest) & ~excluded).tolist():
        if not is_punctuation(text.keys[word]):
            counts = compared.counts(compared.of_unit(word))
            outside[word] = min(counts.sum() - counts.max(), counts.sum() // 2)
    if min_count is None:
        enough = [n for n in MIN_COUNTS if sum(count >= n for count in outside.values()) >= ENOUGH_WORDS]
        min_count = max(enough, default=min(MIN_COUNTS))
    return [word for word, count in outside.items() if count >= max(min_count, 1)], min_count


def _excluded(text: StudyText, finder: TermFinder, terms: Iterable[Word] | None) -> np.ndarray:
    excluded = np.zeros(len(text.keys), bool)
    for spans in (finder.find([term]) for term in present(terms)):
        units = text.units[spans.starts]
        excluded[units[(units >= 0) & (text.lengths[units] == spans.stops - spans.starts)]] = True
    return excluded


def _compared(texts: Iterable[RawText], options: StudyOptions) -> ComparedText:
    source = SourceRows(texts, options.lemmatize, options.cache_dir, options.progress)
    variables = Variables(len(source), source.labels if options.labels is None else options.labels, options)
    text = StudyText(source, variables.usable, variables.ties(), options.seed, options.keep_repeats, options.phrases)
    sizes = text.sizes()
    return ComparedText(text, Design(variables, text.numbers, np.diff(text.offsets), sizes), sizes)


def _analysis(
    compared: ComparedText,
    vectors: KeyedVectors | None,
    encoder: SentenceEncoder | None,
    excluded: np.ndarray,
    options: StudyOptions,
) -> Analysis:
    text, reach, learned = compared.text, compared.reach, vectors is None
    with one_blas_thread():
        if learned:
            vectors = learn(text, options.vector_size, options.seed, options.progress)
        uses = WordUses(text, reach, vectors, learned, excluded)
    if encoder is None:
        return Analysis(compared, uses, compared.usual(Uses.affordable))
    usual = compared.usual(PassageUses.affordable)
    shared = options.words is None
    return Analysis(compared, PassageUses(text, reach, uses, encoder, usual, shared, options.progress), usual)


def make_study(texts: Iterable[RawText], options: StudyOptions) -> Study:
    # What may be wrong with these is found before a long text is read.
    concepts = None if options.words is None else _concepts(options.words)
    vectors = None if options.vectors is None else load_vectors(options.vectors)
    encoder = None if options.encoder is None else SentenceEncoder(options.encoder)

    compared = _compared(texts, options)
    text = compared.text
    design = compared.design
    finder = TermFinder(compared.text)
    excluded = _excluded(text, finder, options.exclude)
    vocabulary, min_count = _often_used(compared, excluded, options.min_count)
    notes = list(account.design_notes(design, text.repeats))
    if concepts is None:
        tested = TestedWords(compared, {text.keys[word]: word for word in vocabulary})
    else:
        found, unused = _asked(concepts, finder)
        tested = TestedWords(compared, {name: compared.only(spans) for name, spans in found.items()})
        notes += unused
    notes += account.power_notes(design, len(tested), min_count)
    for note in notes:  # before the long work
        warn(note)

    analysis = _analysis(compared, vectors, encoder, excluded, options)
    uses, others = analysis.uses, []
    if concepts is not None:  # the typical word is one of the whole vocabulary, even where only a few are tested
        for at in evenly(len(vocabulary), uses.typical_words):
            others.append(compared.sample(compared.of_unit(vocabulary[at]), uses.typical_uses))
    uses.prepare(map(compared.sample, chain(tested.values(), others)))
    with one_blas_thread(), progress_bar(options.progress, "contrast", iterable=tested.values(), unit=" words") as each:
        measures = list(map(analysis.measure, each))
        usual = measures if concepts is None else list(map(analysis.measure, others))
    typical = float(np.median([measure.distance.distance for measure in usual if measure.pair] or [0]))

    sampled = any(len(spans.rows) > MOST_USES for spans in tested.values())
    method = account.method(
        analysis, options, account.WordSelection(len(tested), min_count, int(excluded.sum()), sampled)
    )
    return Study(analysis, tested, measures, typical, excluded, notes, method, options)
