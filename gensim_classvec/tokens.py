"""Raw text to tokens."""

import unicodedata
from functools import cache, lru_cache
from typing import Any

LONGEST = 500  # characters without a space that are tokenised at once: NLTK's pattern is slow on long runs


@cache
def _casual() -> Any:
    from nltk.tokenize import casual  # NLTK takes a second to import

    return casual


@lru_cache(1 << 16)
def _split(run: str) -> list[str]:
    tokenizer = _casual().TweetTokenizer(match_phone_numbers=False)
    return [token for at in range(0, len(run), LONGEST) for token in tokenizer.tokenize(run[at : at + LONGEST])]


@lru_cache(1 << 16)
def fold_case(token: str) -> str:
    """Lower case, except where `:D` would become `:d`, or a link would break."""
    return token if _casual().EMOTICON_RE.search(token) else token.lower()


def tokenize(text: str, lowercase: bool = True) -> list[str]:
    """Split text with NLTK's tweet tokeniser, which keeps hashtags, mentions, emoticons and every script.

    Emoticons and links keep their case. A script written without spaces is cut only at punctuation.
    """
    if not isinstance(text, str):
        raise TypeError(f"tokenize takes a string, not a {type(text).__name__} ({text!r:.40})")
    tokens: list[str] = []
    for run in unicodedata.normalize("NFC", text).replace("\u2019", "'").replace("\ufeff", "").split():
        tokens += [run] if run.isalpha() else _split(run)
    return list(map(fold_case, tokens)) if lowercase else tokens


def encodable(token: str) -> str:
    """For libraries that need UTF-8: a tweet cut in mid-emoji holds half a surrogate pair, which is spelt out."""
    return token.encode("utf-8", "backslashreplace").decode()
