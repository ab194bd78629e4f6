"""gensim's own classes."""

from gensim.models import Doc2Vec, FastText, Word2Vec

__all__ = ["Doc2Vec", "FastText", "Word2Vec"]
