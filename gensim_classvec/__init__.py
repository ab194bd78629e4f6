"""Class-specific word embeddings, and a fast drop-in for gensim's Word2Vec, Doc2Vec and FastText."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._classes.export import load_tables
    from ._train.cpu.forms import instruction_set, instruction_sets
    from .callbacks import EarlyStopping
    from .class_word2vec import ClassWord2Vec
    from .classifier import ClassVecClassifier as ClassVecClassifier
    from .cnn import build_cnn as build_cnn
    from .doc2vec import Doc2Vec
    from .fast import nearest_words
    from .fasttext import FastText
    from .patch import patch_gensim, unpatch_gensim
    from .readers import read_labelled as read_labelled
    from .readers import read_table as read_table
    from .sentences import SequenceEncoder, TaggedSentence
    from .tokens import tokenize
    from .word2vec import Word2Vec

__version__ = "0.5.0"
# Without the classifier, the CNN and the readers, so that `import *` needs no extra.
__all__ = [
    "ClassWord2Vec",
    "Doc2Vec",
    "EarlyStopping",
    "FastText",
    "SequenceEncoder",
    "TaggedSentence",
    "Word2Vec",
    "instruction_set",
    "instruction_sets",
    "load_tables",
    "nearest_words",
    "patch_gensim",
    "tokenize",
    "unpatch_gensim",
]

# Names are imported on first use: `classvec --help` need not wait for gensim, nor anyone for TensorFlow.
_HOMES = {
    "ClassVecClassifier": "classifier",
    "ClassWord2Vec": "class_word2vec",
    "Doc2Vec": "doc2vec",
    "EarlyStopping": "callbacks",
    "FastText": "fasttext",
    "nearest_words": "fast",
    "patch_gensim": "patch",
    "unpatch_gensim": "patch",
    "TaggedSentence": "sentences",
    "Word2Vec": "word2vec",
    "SequenceEncoder": "sentences",
    "build_cnn": "cnn",
    "load_tables": "_classes.export",
    "read_labelled": "readers",
    "read_table": "readers",
    "tokenize": "tokens",
    "instruction_set": "_train.cpu.forms",
    "instruction_sets": "_train.cpu.forms",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
