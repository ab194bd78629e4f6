"""Raw text to tokens."""

import html
import re
import unicodedata
from functools import cache, lru_cache, partial
from html.entities import html5
from typing import Any

from .segments import spaced
from .words import split_runs

LONGEST = 500  # characters without a space that are tokenised at once: NLTK's pattern is slow on long runs
# A word and a stop, as most runs are. NLTK would split it so, in twenty times as long.
PLAIN = re.compile(r"([A-Za-z]+(?:['-][A-Za-z]+)*|[0-9]{1,4})?([,.!?])?")


@cache
def _casual() -> Any:
    from nltk.tokenize import casual  # NLTK takes a second to import

    return casual


@lru_cache(1 << 16)
def _split(run: str) -> list[str]:
    if len(run) <= LONGEST and (plain := PLAIN.fullmatch(run)):
        return list(filter(None, plain.groups()))
    tokenizer = _casual().TweetTokenizer(match_phone_numbers=False)
    return [token for at in range(0, len(run), LONGEST) for token in tokenizer.tokenize(run[at : at + LONGEST])]


@lru_cache(1 << 16)
def _fold_emoticons(token: str) -> str:
    return token if _casual().EMOTICON_RE.search(token) else token.lower()


@lru_cache(1 << 16)
def fold_case(token: str) -> str:
    """Lower case, except where `:D` would become `:d`, or a link would break."""
    return token if re.match(r"[\w.-]+\.[A-Za-z]{2,}/", token) else _fold_emoticons(token)


def _runs(text: str) -> list[str]:
    return split_runs(unicodedata.normalize("NFC", text).replace("\u2019", "'").replace("\ufeff", "").split(), _split)


def _entity(found: re.Match[str]) -> str:
    """NLTK deletes an entity that HTML 4 lacks, such as the "&T;" of "AT&T;". So it is given none but "&amp;"."""
    known = found[0].startswith("&#") or found[0][1:] in html5
    return (html.unescape(found[0]) if known else found[0]).replace("&", "&amp;")


def split(text: str, segment: bool) -> list[str]:
    """The tokens, in the case in which they were written."""
    text = re.sub(r"&[^&;\s]{1,40};", _entity, text) if "&" in text else text
    return _runs(spaced(unicodedata.normalize("NFC", text)) if segment else text)


# A classifier keeps the one that it was trained with, so none may change: each splits a text, and folds a token.
TOKENIZERS: dict[int, Any] = {
    1: (_runs, _fold_emoticons),
    2: (partial(split, segment=True), fold_case),
}


def encodable(token: str) -> str:
    """For libraries that need UTF-8: a tweet cut in mid-emoji holds half a surrogate pair, which is spelt out."""
    return token.encode("utf-8", "backslashreplace").decode()
