"""Raw text to tokens."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache, partial
from html.entities import html5
from typing import Any

from . import boundaries
from .spelling import plain, unelided
from .unspaced import spaced
from .words import folded, split_runs

LONGEST = 500  # characters without a space that are tokenised at once: NLTK's pattern is slow on long runs
# A word and a stop, as most runs are. NLTK would split it so, in twenty times as long.
PLAIN = re.compile(r"([A-Za-z]+(?:['-][A-Za-z]+)*|[0-9]{1,4})?([,.!?])?")
ORDINARY = re.compile(r'(["(])?([A-Za-z]{2,}(?:-[A-Za-z]+)*)([,.!?;:")])?')  # the same, for the latest tokeniser
EMOJI_END = re.compile(r"(?<![^\W\d])[\ufe0e\ufe0f\u20e3](?=\w)")  # invisible marks, which would join the next word
RUN = re.compile(r"(?:\u00ad\r?\n|\S)+")


@cache
def _casual() -> Any:
    from nltk.tokenize import casual  # NLTK takes a second to import

    return casual


@lru_cache(1 << 16)
def _split(run: str) -> list[str]:
    if len(run) <= LONGEST and (found := PLAIN.fullmatch(run)):
        return list(filter(None, found.groups()))
    tokenizer = _casual().TweetTokenizer(match_phone_numbers=False)
    return [token for at in range(0, len(run), LONGEST) for token in tokenizer.tokenize(run[at : at + LONGEST])]


@lru_cache(1 << 16)
def _split_articles(run: str) -> list[str]:
    return [part for token in _split(run) for part in unelided(token)]


@lru_cache(1 << 16)
def _split_words(run: str) -> list[str]:
    """NLTK alone would join "war--and", part "covid-19", and find an emoticon in "Cons:price"."""
    if found := ORDINARY.fullmatch(run):
        return list(filter(None, found.groups()))
    tokens = []
    for at in range(0, len(run), LONGEST):
        for piece, is_token in boundaries.pieces(run[at : at + LONGEST]):
            tokens += unelided(piece) if is_token else _split(piece.replace("&", "&amp;"))
    return tokens


@lru_cache(1 << 16)
def _fold_words(token: str) -> str:
    """Lower case, except where `:D` would become `:d`, or a link would break."""
    return token if boundaries.KEEPS_CASE.fullmatch(token) else token.lower()


@lru_cache(1 << 16)
def _fold_emoticons(token: str) -> str:
    return token if _casual().EMOTICON_RE.search(token) else token.lower()


@lru_cache(1 << 16)
def _fold_links(token: str) -> str:
    return token if re.match(r"[\w.-]+\.[A-Za-z]{2,}/", token) else _fold_emoticons(token)


def _runs(text: str, split_run: Callable[[str], list[str]] = _split) -> list[str]:
    runs = unicodedata.normalize("NFC", text).replace("\u2019", "'").replace("\ufeff", "").split()
    return split_runs(runs, split_run)


def _entity(found: re.Match[str]) -> str:
    """NLTK deletes an entity that HTML 4 lacks, such as the "&T;" of "AT&T;". So it is given none but "&amp;"."""
    known = found[0].startswith("&#") or found[0][1:] in html5
    return (html.unescape(found[0]) if known else found[0]).replace("&", "&amp;")


def _unescaped(text: str) -> str:
    return re.sub(r"&[^&;\s]{1,40};", _entity, text) if "&" in text else text


def _segmented(text: str) -> str:
    return spaced(unicodedata.normalize("NFC", text))


def _tokens(text: str, segment: bool = True) -> list[str]:
    text = boundaries.plain_hyphens(plain(_unescaped(text).replace("&amp;", "&")))
    return _runs(_segmented(text) if segment else text, _split_words)


def split(text: str, segment: bool = True) -> list[str]:
    """The tokens, in the case in which they were written."""
    return _tokens(text if text.isascii() else EMOJI_END.sub(r"\g<0> ", text), segment)


def lower(tokens: list[str], fold: Callable[[str], str] = _fold_words) -> list[str]:
    """Python lowers İ to an i and a combining dot, which no one types."""
    return [token if token.isascii() else token.replace("i\u0307", "i") for token in folded(tokens, fold)]


# A classifier keeps the one that it was trained with, so none may change: each splits a text, and lowers its tokens.
TOKENIZERS: dict[int, tuple[Callable[[str], list[str]], Callable[[list[str]], list[str]]]] = {
    1: (_runs, lambda tokens: folded(tokens, _fold_emoticons)),
    2: (lambda text: _runs(_segmented(_unescaped(text))), lambda tokens: folded(tokens, _fold_links)),
    3: (lambda text: _runs(_segmented(plain(_unescaped(text))), _split_articles), partial(lower, fold=_fold_links)),
    4: (_tokens, lower),
    5: (split, lower),
}


@lru_cache(1 << 16)
def _places(run: str) -> list[tuple[int, int]]:
    """Where a run's tokens lie in it. One that was respelt takes what lies between its neighbours."""
    starts = list[int]()
    stops = list[int | None]()
    at = 0
    for token in split(run):
        start = run.find(token, at)
        starts.append(at if start < 0 else start)
        stops.append(None if start < 0 else (at := start + len(token)))
    ends = [*starts[1:], len(run)]
    return [(start, end if stop is None else stop) for start, stop, end in zip(starts, stops, ends, strict=False)]


def places(text: str) -> list[tuple[int, int]]:
    """Where each token of `split` starts and stops in the text."""
    text = boundaries.plain_hyphens(text.replace("\u2019", "'"))  # which moves nothing
    runs = ((run.start(), _places(run[0])) for run in RUN.finditer(text))
    return [(first + start, first + stop) for first, spans in runs for start, stop in spans]


def is_punctuation(word: object) -> bool:
    return isinstance(word, str) and all(unicodedata.category(c)[0] in "PZC" or c in "$+<=>^`|~" for c in word)


def encodable(token: str) -> str:
    """For libraries that need UTF-8: a tweet cut in mid-emoji holds half a surrogate pair, which is spelt out."""
    return token.encode("utf-8", "backslashreplace").decode()
