"""`Doc2Vec`, with gensim's tagged documents."""

from gensim.models.doc2vec import TaggedDocument, TaggedLineDocument

from ._train.models import Doc2Vec

__all__ = ["Doc2Vec", "TaggedDocument", "TaggedLineDocument"]
