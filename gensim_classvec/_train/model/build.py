"""A model's vocabulary, from the counts of a corpus. These are the steps of gensim's `build_vocab`."""

from collections import defaultdict
from collections.abc import Callable

from ..._support.notices import logger
from ..engine import vocabulary
from ..engine.chunks import Schema
from ..engine.counting import VocabularyCounter, VocabularyCounts
from .parts.part import Parts
from .state import ModelState

TrimRule = Callable[..., int] | None


def take_counts(model: ModelState, parts: Parts, counter: VocabularyCounter) -> tuple[int, int]:
    """Put its counts in `raw_vocab`, and return its numbers of words and of sentences."""
    counted = counter.counts()
    parts.check_counts(counted)
    model.raw_vocab = defaultdict(int, counter.word_counts())
    model._scanned = counted
    logger.info(
        "collected %i word types from a corpus of %i raw words and %i sentences",
        len(model.raw_vocab),
        counter.n_tokens,
        counter.n_sentences,
    )
    return counter.n_tokens, counter.n_sentences


def choose_words(
    model: ModelState, parts: Parts, update: bool, trim_rule: TrimRule, min_count: int, sample: float, dry_run: bool
) -> dict[str, int]:
    """Choose them from `raw_vocab` and set their subsampling. Returns gensim's report."""
    if update and not len(model.wv.vectors):
        raise RuntimeError("update=True needs a vocabulary to add to: call build_vocab without it first")
    raw = model.raw_vocab
    model.effective_min_count = vocabulary.effective_min_count(raw, min_count, model.max_final_vocab)
    kept = vocabulary.retained(raw, model.effective_min_count, trim_rule)
    counts = vocabulary.as_counts(kept.values())
    probability = vocabulary.keep_probability(counts, sample)
    report = {
        "drop_unique": len(raw) - len(kept),
        "retain_total": sum(kept.values()),
        "downsample_unique": int((probability < 1).sum()),
        "downsample_total": int((probability * counts).sum()),
        "num_retained_words": len(kept),
    }
    model.add_lifecycle_event("prepare_vocab", msg=f"effective_min_count={model.effective_min_count} gives {report}")
    if dry_run:
        return report

    if not update:
        model.min_count = min_count
        model.sample = sample
        model._highest_count = max(raw.values(), default=0)
        if len(model.wv):
            parts.clear()
    vocabulary.add_words(model.wv, list(kept), raw, probability)
    if model.null_word and kept and vocabulary.NULL_WORD not in model.wv.key_to_index:
        model.add_null_word()
    if model.sorted_vocab and not update:
        model.wv.sort_by_descending_frequency()
    if model.hs:
        model.create_binary_tree()
    if model.negative:
        model.make_cum_table()
    model._found = model._scanned
    return report


def forget_scan(model: ModelState) -> None:
    model.raw_vocab, model._scanned = defaultdict(int), None


def add_rows(model: ModelState, parts: Parts, update: bool) -> None:
    """For the words that were chosen, and for all else that their scan found."""
    counted: VocabularyCounts | None = model._found
    model._found = None
    try:
        parts.add(counted or VocabularyCounter(Schema()).counts(), update)
    except MemoryError as error:
        raise MemoryError(
            f"there is no room for {len(model.wv):,} words at vector_size={model.vector_size} ({error}): lower "
            "vector_size, or raise min_count"
        ) from error
