"""`tokenize`."""

from ._text.tokenizer import lower, split


def tokenize(text: str, lowercase: bool = True, *, segment: bool = False) -> list[str]:
    """Split text into words, numbers, links, hashtags, mentions, emoticons and punctuation, in every script.

    A compound such as "covid-19" is one word. Emoticons and links keep their case. Invisible characters are
    dropped, and an elided article, as in "l'eau", is a token of its own.

    A script written without spaces is cut only at punctuation, unless `segment`
    cuts Chinese and Japanese into characters, and Thai and Lao into letters with their vowels.
    """
    if not isinstance(text, str):
        raise TypeError(f"tokenize takes a string, not a {type(text).__name__} ({text!r:.40})")
    tokens = split(text, segment)
    return lower(tokens) if lowercase else tokens
