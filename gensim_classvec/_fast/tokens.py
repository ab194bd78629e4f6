"""`simple_preprocess`."""

from gensim import utils

from . import originals
from .words import runs_of_letters

LETTERS = utils.PAT_ALPHABETIC


def simple_preprocess(doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15) -> list[str]:
    """`gensim.utils.simple_preprocess`: the runs of letters in lower case, of a length within the limits."""
    if utils.PAT_ALPHABETIC is not LETTERS:  # some programs put a pattern of their own there
        return originals.simple_preprocess(doc, deacc, min_len, max_len)
    text = (doc if isinstance(doc, str) else utils.to_unicode(doc, errors="ignore")).lower()
    if deacc and not text.isascii():
        text = utils.deaccent(text)
    return runs_of_letters(str(text), min_len, max_len)
