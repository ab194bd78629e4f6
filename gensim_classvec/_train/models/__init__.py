"""The three drop-ins. They are imported together, since each one's `load` opens the others' files too."""

from ..model import stock
from .doc2vec import Doc2Vec
from .fasttext import FastText
from .word2vec import Word2Vec

stock.OURS.update({kind._stock: kind for kind in (Word2Vec, Doc2Vec, FastText)})
