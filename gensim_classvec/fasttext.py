"""`FastText`, and Facebook's files."""

from gensim.models.fasttext import save_facebook_model

from ._support.files import FilePath
from ._train.model import stock
from ._train.models import FastText

__all__ = ["FastText", "load_facebook_model", "save_facebook_model"]


def load_facebook_model(path: FilePath, encoding: str = "utf-8") -> FastText:
    """The model in a .bin file from Facebook's tool, as one of ours, ready to train on."""
    return FastText.from_gensim(stock.load_facebook_model(str(path), encoding), copy_arrays=False)
