"""gensim's own functions, taken before `patch_gensim` can replace them. They get whatever ours do not take over."""

from gensim import utils
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors
from gensim.models.phrases import FrozenPhrases, Phrases

TABLES = KeyedVectors, FastTextKeyedVectors

simple_preprocess = utils.simple_preprocess
learn_vocab = Phrases._learn_vocab
export_phrases = Phrases.export_phrases
apply_phrases = FrozenPhrases.__getitem__  # which `Phrases` inherits too
get_mean_vector = KeyedVectors.get_mean_vector
adjust_vectors = FastTextKeyedVectors.adjust_vectors
recalc_char_ngram_buckets = FastTextKeyedVectors.recalc_char_ngram_buckets
save_word2vec_format = KeyedVectors.save_word2vec_format
load_word2vec_format = KeyedVectors.load_word2vec_format.__func__
evaluate_word_analogies = KeyedVectors.evaluate_word_analogies


def is_plain(value: object, *kinds: type) -> bool:
    """Whether it is of one of these very classes, with no method of the user's in place of gensim's."""
    return type(value) in kinds and not any(callable(getattr(type(value), name, None)) for name in vars(value))


def is_plain_table(kv: KeyedVectors) -> bool:
    return is_plain(kv, *TABLES) and kv.vectors.dtype == "float32" and kv.vectors.size > 0
