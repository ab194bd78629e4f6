"""Counting, scoring and joining phrases. The first three functions take the place of gensim's methods."""

from collections.abc import Iterable, Iterator
from typing import Any

from gensim import utils
from gensim.interfaces import TransformedCorpus
from gensim.models.phrases import FrozenPhrases, Phrases, logger, npmi_scorer, original_scorer

from . import originals
from .pairs import PairCounter
from .words import Counts, join_phrases

MOST_PENDING = 2**21 - 2**17  # counts that are kept as numbers, which then take 50 MB


def _dict_with_hashes() -> dict[Any, int]:
    """An empty dict. Once it has held a key that is no string, CPython keeps each key's hash in the dict itself.

    A collision then need not fetch the other string from memory, which saves time when there are millions.
    """
    counts: dict[Any, int] = {None: 0}
    del counts[None]
    return counts


def learn_vocab(
    sentences: Iterable[Iterable[str]], max_vocab_size: int, delimiter: Any, connector_words: Any, progress_per: int
) -> tuple[int, dict[str, int], int]:
    """The least count that pruning would next keep, the counts, and the number of words."""
    if type(delimiter) is not str or type(connector_words) is not frozenset:
        return originals.learn_vocab(sentences, max_vocab_size, delimiter, connector_words, progress_per)
    counts = _dict_with_hashes()
    pending = PairCounter(delimiter, connector_words)
    words = 0
    least = 1
    for number, sentence in enumerate(sentences):
        if number % progress_per == 0:
            logger.info("counting phrases: %i sentences and %i words so far", number, words)
        words += pending.add(sentence)
        if pending.size > MOST_PENDING or len(counts) + pending.size > max_vocab_size:
            pending.add_to(counts)
            pending = PairCounter(delimiter, connector_words)
            if len(counts) > max_vocab_size:
                utils.prune_vocab(counts, least)
                least += 1
    pending.add_to(counts)
    return least, counts, words


def _has_usual_scorer(phrases: Phrases) -> bool:
    return originals.is_plain(phrases, Phrases) and phrases.scoring in (original_scorer, npmi_scorer)


def export_phrases(phrases: Phrases) -> dict[str, float]:
    """gensim's two scorers pass nothing that is rarer than `min_count`, which is nearly everything."""
    if not _has_usual_scorer(phrases) or phrases.scoring is original_scorer and not phrases.threshold >= 0:
        return originals.export_phrases(phrases)
    least, found = phrases.min_count, {}
    for candidate in [candidate for candidate, count in phrases.vocab.items() if count >= least]:
        if len(parts := candidate.split(phrases.delimiter)) > 1:
            phrase, score = phrases.score_candidate(parts[0], parts[-1], parts[1:-1])
            if score is not None:
                found[phrase] = score
    return found


def _scores(phrases: Phrases | FrozenPhrases) -> dict[str, float] | Counts | None:
    """None if only gensim's own code is sure to score them right."""
    if type(phrases) is FrozenPhrases:
        return phrases.phrasegrams if type(phrases.phrasegrams) is dict else None
    if type(phrases) is not Phrases or type(phrases.vocab) is not dict:
        return None
    if phrases.scoring is npmi_scorer:
        return Counts(phrases.vocab, phrases.min_count, phrases.corpus_word_count, npmi_scorer)
    is_default = phrases.scoring is original_scorer and phrases.threshold >= 0
    return Counts(phrases.vocab, phrases.min_count, phrases.corpus_word_count, None) if is_default else None


def apply_phrases(phrases: Phrases | FrozenPhrases, sentence: Any) -> Any:
    """`phrases[sentence]`. A corpus becomes gensim's `TransformedCorpus`, which comes here for each sentence."""
    is_usual = (
        type(sentence) is list
        and (not sentence or isinstance(sentence[0], str))
        and vars(phrases).keys().isdisjoint(("score_candidate", "analyze_sentence"))
        and (type(phrases.delimiter), type(phrases.connector_words)) == (str, frozenset)
    )
    if not is_usual or (scores := _scores(phrases)) is None:
        return originals.apply_phrases(phrases, sentence)
    return join_phrases(sentence, scores, phrases.threshold, phrases.delimiter, phrases.connector_words)


def find_phrases(sentences: Iterable[Iterable[str]], **options: Any) -> FrozenPhrases:
    """`Phrases(sentences, **options).freeze()`, which is gensim's own `FrozenPhrases`."""
    phrases = Phrases(**options)
    _, phrases.vocab, phrases.corpus_word_count = learn_vocab(
        sentences, phrases.max_vocab_size, phrases.delimiter, phrases.connector_words, phrases.progress_per
    )
    scores, phrases.vocab = export_phrases(phrases), {}
    frozen = phrases.freeze()
    frozen.phrasegrams = scores
    return frozen


def with_phrases(frozen: FrozenPhrases, sentences: Iterable[Iterable[str]]) -> Iterator[list[str]]:
    """Each of the sentences in turn, with its phrases joined."""
    return (apply_phrases(frozen, sentence) for sentence in sentences)


def source_of(corpus: Any) -> Any:
    """The sentences in `phrases[sentences]`, if the phrases are sure to be the same in every pass. Otherwise None."""
    if type(corpus) is not TransformedCorpus or corpus.chunksize:
        return None
    return corpus.corpus if originals.is_plain(corpus.obj, FrozenPhrases) or _has_usual_scorer(corpus.obj) else None
