"""Faster forms of the steps around training, with gensim's arguments and gensim's results.

`patch_gensim` puts them in the place of gensim's own. Importing them from here changes nothing of gensim's.
"""

from ._fast.neighbours import evaluate_word_analogies, nearest_words
from ._fast.phrases import find_phrases, with_phrases
from ._fast.tokens import simple_preprocess
from ._fast.vector_text import load_word2vec_format, save_word2vec_format

__all__ = [
    "evaluate_word_analogies",
    "find_phrases",
    "load_word2vec_format",
    "nearest_words",
    "save_word2vec_format",
    "simple_preprocess",
    "with_phrases",
]
