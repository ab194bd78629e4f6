"""Labels, groups and strata that look like mistakes. Those that nearly always are one are refused."""

import difflib
import re
import unicodedata
from collections import Counter, defaultdict
from typing import NamedTuple

from .._support.notices import warn
from .._text.spelling import plain
from .matching import check_distinct, is_gap
from .numerals import is_number

SEPARATORS = "|||", "||", "|", ";", "##", "#", "\n", "\t", "^"  # which have no other use in a label
JOINERS = ",", "，", "、", "+", "/", "&", " "  # which have, as in "Yes, often"
STRAY = re.compile(r"""^['",;].|.[,;]$|^[^"]+"$|^\[[^])]*$|^[^[(]+\]$""")
KEEP = "--exact-labels"


def _twins(counts: Counter[str]) -> list[str] | None:
    """Labels that differ only by case, spacing or punctuation at an end."""
    spellings = defaultdict(list)
    for label in counts:
        usual = plain(unicodedata.normalize("NFKC", label)).casefold()
        if letters := re.sub(r"(?<=[^\W\d])[\s_-]+(?=[^\W\d])", "", usual).lstrip(",;*'\"`").rstrip(".,;:!?*'\"`。、 "):
            spellings[letters].append(label)
    return next((labels for labels in spellings.values() if len(labels) > 1), None)


def _misspelt(counts: Counter[str]) -> list[str] | None:
    """A common label, and a rare one that is a letter off it."""
    words = [label for label in counts if len(label) > 4 and label.isalpha()] if len(counts) < 300 else []
    for rare in words:
        common = [label for label in words if counts[label] >= 10 * counts[rare] and abs(len(label) - len(rare)) < 2]
        if near := difflib.get_close_matches(rare, common, 1, 0.85):
            return [near[0], rare]
    return None


class JoinedLabel(NamedTuple):
    label: str
    mark: str
    is_sure: bool


def _is_prose(label: str, pieces: list[str], counts: Counter[str]) -> bool:
    """Whether its commas only group digits, or go on in lower case from a capital, as in "Yes, often"."""
    if any(piece in counts for piece in pieces[1:]):
        return False
    goes_on = (
        ", " in label
        and pieces[0][0].isupper()
        and all(piece[0].islower() or piece[:2] == "I " for piece in pieces[1:])
    )
    return goes_on or "," not in re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", label)


def _joined_by(mark: str, counts: Counter[str]) -> JoinedLabel | None:
    parts = {label: [part.strip() for part in label.split(mark)] for label in counts if mark in label}
    parts = {label: pieces for label, pieces in parts.items() if all(pieces)}
    if mark == ",":
        parts = {label: pieces for label, pieces in parts.items() if not _is_prose(label, pieces, counts)}
    uses = Counter(part for pieces in parts.values() for part in set(pieces))
    firsts, lasts = ({pieces[end] for pieces in parts.values() if pieces[0] != pieces[-1]} for end in (0, -1))
    unsure = None
    for label, pieces in parts.items():
        alone = [part in counts for part in pieces]
        is_shared = any(alone) or any(uses[part] > 1 for part in pieces)
        if is_number(label) and not all(alone):
            continue
        if all(alone) or mark.join(pieces[::-1]) in counts.keys() - {label} or mark in SEPARATORS and is_shared:
            return JoinedLabel(label, mark, True)
        if mark in ",，、" and is_shared:
            unsure = JoinedLabel(label, mark, any(alone) or f"{mark} " not in label or not firsts.isdisjoint(lasts))
            if unsure.is_sure:
                break
    return unsure


def _joined(counts: Counter[str]) -> JoinedLabel | None:
    """A label that is made of others."""
    found = [joined for mark in (*SEPARATORS, *JOINERS) if (joined := _joined_by(mark, counts))]
    return max(found, key=lambda joined: joined.is_sure, default=None)


def categories(counts: Counter[str], role: str, exact: bool) -> None:
    """For labels, groups and strata alike."""
    twins = _twins(counts)
    if twins and not exact:
        raise ValueError(
            f"the {role}s {twins[0]!r} and {twins[1]!r} look like one: spell them alike, or pass {KEEP} if they differ"
        )
    if twins := twins or _misspelt(counts):
        warn(f"the {role}s {twins[0]!r} and {twins[1]!r} are taken to differ: if they are one, spell them alike")
    # With only one other value, nothing would be left to compare, so it must be meant.
    if len(counts) > 2 and (gaps := [value for value in counts if is_gap(value) and value != "none"]):
        warn(
            f"{gaps[0]!r} is taken as a {role}, in {counts[gaps[0]]} rows: if it marks a gap, pass --missing {gaps[0]}"
        )


def labels(counts: Counter[str], rows: int, exact: bool) -> None:
    is_free_text = len(counts) > max(100, rows / 2)  # which has its own message
    categories(counts, "label", exact or is_free_text)
    if not is_free_text and (joined := _joined(counts)):
        message = (
            f"labels such as {joined.label!r} look like several in one: if so, pass --label-separator {joined.mark!r}"
        )
        if joined.is_sure and not exact:
            raise ValueError(f"{message}, and if not, {KEEP}")
        warn(message)
    elif stray := next(filter(STRAY.search, counts), None):
        warn(f"the label {stray!r} has stray punctuation: mend it, or check --separator and --label-separator")
    else:
        check_distinct(counts, rows, refuse=False)
