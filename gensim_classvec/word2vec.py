"""`Word2Vec`, with gensim's corpus readers."""

from gensim.models.word2vec import LineSentence, PathLineSentences, Text8Corpus

from ._train.models import Word2Vec

__all__ = ["LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]
