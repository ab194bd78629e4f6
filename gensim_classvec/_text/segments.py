"""Scripts that are written without spaces between words."""

import re

# Han and kana, each a unit; and Thai and Lao, whose letters keep the vowels and marks that cannot stand alone.
UNIT = re.compile(
    "([\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f]"
    "|[\u0e40-\u0e44\u0ec0-\u0ec4]?[\u0e01-\u0e2f\u0e46\u0e81-\u0eaf][\u0e30-\u0e3a\u0e47-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd]*)"
)


def spaced(text: str) -> str:
    """With a space around each unit. N-grams and phrases then find the words, with no dictionary."""
    return text if text.isascii() else UNIT.sub(r" \1 ", text)
