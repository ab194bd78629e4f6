"""Raw text to tokens."""

import unicodedata
from functools import cache, lru_cache
from typing import Any

LONGEST = 500  # characters without a space that are tokenised at once: NLTK's pattern is slow on long runs


@cache
def _tweet_tokenizer(lowercase: bool) -> Any:
    from nltk.tokenize import TweetTokenizer  # NLTK takes a second to import

    return TweetTokenizer(preserve_case=not lowercase, match_phone_numbers=False)


@lru_cache(1 << 16)
def _split(run: str, lowercase: bool) -> list[str]:
    pieces = (run[at : at + LONGEST] for at in range(0, len(run), LONGEST))
    return [token for piece in pieces for token in _tweet_tokenizer(lowercase).tokenize(piece)]


def tokenize(text: str, lowercase: bool = True) -> list[str]:
    """Split text with NLTK's tweet tokeniser, which keeps hashtags, mentions, emoticons and every script.

    Emoticons and links keep their case. A script written without spaces is cut only at punctuation.
    """
    if not isinstance(text, str):
        raise TypeError(f"tokenize takes a string, not a {type(text).__name__} ({text!r:.40})")
    tokens = []
    for run in unicodedata.normalize("NFC", text).replace("\u2019", "'").replace("\ufeff", "").split():
        if run.isalpha():
            tokens.append(run.lower() if lowercase else run)
        else:
            tokens += _split(run, lowercase)
    return tokens
