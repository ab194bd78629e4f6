"""Words that a saved classifier must not hold."""

import re

from gensim.utils import RULE_DEFAULT, RULE_DISCARD

PERSONAL = re.compile(r".@.|\d(?:\W?\d){6}")  # an e-mail address, or a number as long as a telephone's or a card's
PUBLIC_USES = 20  # one that is so common is a help line's, and not a person's


def trim_rule(word: str, count: int, min_count: int) -> int:
    return RULE_DISCARD if min_count <= count < PUBLIC_USES and PERSONAL.search(word) else RULE_DEFAULT
