"""What hides a word from a search: invisible characters, odd forms of letters, elided articles, and capitals."""

import re
import unicodedata
from collections.abc import Mapping

import regex

# Scripts without spaces mark the end of a word with a zero-width space.
_BREAK = regex.compile(r"(?<=[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}])\u200b")
# Joiners, variation selectors and tags are parts of an emoji, so they stay after one.
_INVISIBLE = regex.compile(
    r"\u00ad\r?\n|(?<=[\p{L}\p{Mn}\p{Mc}\s]|^)(?<![\ufe0e\ufe0f])\p{DI}+|(?![\u200d\ufe0e\ufe0f\U000e0020-\U000e007f])\p{DI}"
)
_VARIANTS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d7ff]+")
_APOSTROPHE = regex.compile(r"(?<=\p{L})[\u02bc\u2018`\u00b4](?=\p{L})")
# Of French, Catalan and Italian. The second kind needs a vowel after it, so that "c'mon" stays whole.
_ELIDED = re.compile(
    r"((?:l|d|un|[dn]ell|d?all|sull|coll|quell|quest)'(?=\w\w)"
    r"|(?:[cdjlmnstv]|(?:jus|lors|puis|quoi)?qu|anch|sant|tutt|senz|mezz|dov|cos|com)'(?=[aeiouyhà-æè-ïò-öù-üœ]))(.+)",
    re.IGNORECASE,
)


def plain(text: str) -> str:
    """Without invisible characters, and with ligatures and full-width letters as ordinary ones."""
    if not text.isascii():
        text = _INVISIBLE.sub("", _BREAK.sub(" ", text))
        text = _VARIANTS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return text if text.isascii() and "`" not in text else _APOSTROPHE.sub("'", text)


def unelided(token: str) -> list[str]:
    """ "l'eau" is "l'" and "eau"."""
    found = _ELIDED.fullmatch(token)
    return [found[1], *unelided(found[2])] if found else [token]


def _capitals(word: str) -> str:
    """Greek is written without its accents in capitals."""
    parts = unicodedata.normalize("NFD", word.upper())
    return regex.sub(r"(?<=\p{Greek})\p{M}+", "", parts)


class Capitals:
    """Finds a word in capitals among a text's other words, where lower-casing alone would miss it.

    STRASSE is "straße", ΟΔΟΣ is "οδός", and in Turkish Işık is "ışık". Only the text can tell.
    """

    def __init__(self, counts: Mapping[str, int]) -> None:
        """`counts` has the tokens as they were written."""
        commonest = sorted(counts, key=lambda word: (counts[word], word))
        telling = (word for word in commonest if not word.isupper() and not word.startswith("I"))
        self._seen = dict.fromkeys(word.lower() for word in telling)
        self._by_capitals = {_capitals(word): word for word in self._seen if not word.isascii()}

    def lower(self, written: str, lowered: str) -> str:
        if lowered in self._seen or not (written.isupper() or written.startswith("I")):
            return lowered
        return self._by_capitals.get(_capitals(written), lowered)
