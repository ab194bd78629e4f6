"""`tokenize`, which the manual shows as `annotate.tokenize`."""

from ._text.tokenizer import fold_case, split
from ._text.words import folded


def tokenize(text: str, lowercase: bool = True, *, segment: bool = False) -> list[str]:
    """Split text with NLTK's tweet tokeniser, which keeps hashtags, mentions, emoticons and every script.

    Emoticons and links keep their case. A script written without spaces is cut only at punctuation, unless `segment`
    cuts Chinese and Japanese into characters, and Thai and Lao into letters with their vowels.
    """
    if not isinstance(text, str):
        raise TypeError(f"tokenize takes a string, not a {type(text).__name__} ({text!r:.40})")
    tokens = split(text, segment)
    return folded(tokens, fold_case) if lowercase else tokens
