"""What a study says of itself: its warnings, and its method."""

import math
import textwrap
from collections.abc import Iterator
from numbers import Real
from typing import NamedTuple

import numpy as np

from .. import __version__
from .._tables.order import NUMBER
from .._text.repeats import NEAR_ROW, ROW_SHARE, RUN, SHORTEST_ROW
from .analysis import MOST_USES, Analysis
from .design import FENCE, ONLY_REPEATS, Design, Question
from .distance import RIDGE
from .options import StudyOptions
from .pairs import TRUSTED
from .regression import CORRELATION
from .tables import columns_used
from .text import Repeats

FALSE_DISCOVERIES = 0.05
NOTED_REPEATS = 0.01  # of the text. Less comes from common turns of phrase
MANY_NUMBERS = 20


def left_out(design: Design) -> list[str]:
    return [f"{count:,} rows {reason}" for reason, count in design.left_out.items() if count]


def design_notes(design: Design, repeats: Repeats) -> Iterator[str]:
    if design.group_names is None:
        yield (
            "without groups, each row counts as independent evidence; if rows share an author or a document, name "
            "it as their group, or its habits will pass for those of its class"
        )
    numeric = all(isinstance(label, Real) or NUMBER.fullmatch(str(label)) for label in design.classes)
    if numeric and len(design.classes) > MANY_NUMBERS:
        yield (
            f"the label is a number with {len(design.classes)} values, and each is taken as a class: to test for a "
            "trend pass it as --along (along= in Python), or group its values with --bins"
        )
    for name, value in design.far_out.items():
        treatment = "are drawn in towards the others" if name == "along" else "get a slope of their own"
        yield f"{name} has values far from the rest, such as {value:g}, which {treatment}: empty any that mark a gap"
    reasons = [reason for reason in left_out(design) if "not chosen" not in reason]
    if repeats.share < NOTED_REPEATS:  # any text has a few, and they are still counted in `left_out`
        deserve_note = [reason for reason in reasons if ONLY_REPEATS not in reason]
    else:
        deserve_note = reasons
    if deserve_note:
        yield f"{design.rows:,} rows are compared, and others are left out: {'; '.join(reasons)}"
    if repeats.share >= NOTED_REPEATS:
        passage, copies = repeats.commonest[0]
        yield (
            f"{repeats.share:.0%} of the text repeats earlier passages, which count only once; the commonest, "
            f"{copies + 1:,} times, is “{textwrap.shorten(passage, 120, placeholder=' …')}”"
        )


def power_notes(design: Design, tested: int, min_count: int) -> Iterator[str]:
    if not tested:
        yield f"no word has {min_count} uses outside the class that uses it most, so none is tested"
    smallest = design.smallest_p(np.arange(len(design.group)))
    if (needed := math.ceil(smallest * tested / FALSE_DISCOVERIES)) > 1:
        outcome = f"nothing passes unless {needed} words or more reach it" if needed <= tested else "no word can pass"
        yield f"{design.groups} groups are too few: the smallest possible p is {smallest:.2g}, so {outcome}"


def held_equal(design: Design) -> str:
    """Briefly, for a figure."""
    return ", ".join(design.strata + design.control_names + ["the group"] * bool(design.spanning_groups))


class WordSelection(NamedTuple):
    tested: int
    min_count: int
    excluded: int
    sampled: bool  # whether any was


def _data(design: Design, options: StudyOptions) -> Iterator[str]:
    compared = f"between {len(design.classes)} classes" if design.along is None else "along a number"
    units = "each taken as independent" if design.group_names is None else f"in {design.groups:,} groups"
    yield (
        f"Word meanings were compared {compared} with gensim-classvec {__version__} (seed {options.seed}), on "
        f"{design.rows:,} rows, {units}."
    )
    if options.columns:
        yield f"The columns were {columns_used(options.columns)}."
    if reasons := left_out(design):
        yield f"Other rows were left out: {'; '.join(reasons)}."


def _text(analysis: Analysis, options: StudyOptions, words: WordSelection) -> Iterator[str]:
    if options.keep_repeats:
        yield "Repeated passages were kept."
    else:
        yield (
            f"Repeated passages counted once, which removed {analysis.text.repeats.share:.1%} of the text: passages "
            f"that agree with an earlier one in {RUN} more words than they differ, copies of rows of {SHORTEST_ROW} "
            f"words or more, and rows that share {NEAR_ROW} words, and {ROW_SHARE:.0%} of all, with an earlier one."
        )
    if options.lemmas:
        yield "Words were replaced by their lemmas."
    if options.phrases:
        yield "Words that often go together were joined into phrases."
    if words.excluded:
        yield f"{words.excluded:,} chosen words were left out."
    if options.words is None:
        yield f"A word was tested if it had {words.min_count} uses outside the class that used it most."
    yield f"Each use of a word was represented by {analysis.uses.method()}."
    yield (
        "Rows were read as if each class's were as short as the shortest class's, which kept "
        f"{analysis.compared.reach.kept:.0%} of their length."
    )
    if words.sampled:
        yield f"A word with more than {MOST_USES:,} uses was represented by a sample of that many."


def _regression(design: Design) -> Iterator[str]:
    held = [f"each combination of {' and '.join(design.strata)}"] if len(design.strata) > 1 else list(design.strata)
    held += [f"{name} as a linear control" for name in design.control_names]
    unit = "group" if design.group_names else "row"
    tested = {
        Question.CLASSES: "the class",
        Question.TREND: "the number",
        Question.CHANGE: f"the class's interaction with a category of {len(design.levels)} values",
    }
    yield (
        f"A word's uses were regressed on {tested[design.question]}"
        + (f", holding equal {', and '.join(held)}" if held else "")
        + f", with weights that assume a correlation of {CORRELATION} within a {unit}."
    )
    if design.far_out:
        names = " and ".join(design.far_out)
        yield f"Values of {names} more than {FENCE} interquartile ranges beyond a quartile did not set the slope."
    if design.spanning_groups:
        spanned = "classes" if design.along is None else "values of the number"
        yield (
            f"For each word, the {design.spanning_groups:,} groups that span {spanned} were compared with themselves, "
            "so a difference that comes only from which of them used the word does not count."
        )
        if others := design.groups - design.spanning_groups:
            yield f"The other {others:,} groups were compared with one another."
    if design.matched_sets:
        yield f"Each of {design.matched_sets:,} strata with one group for each class was one independent unit."
    yield "Its test and its distance count only the squared difference beyond that which all words share."


def _results(design: Design, tested: int) -> Iterator[str]:
    yield "The p-value is from a score test with one score for each independent unit, and a three-cumulant beta tail."
    ends = "the two classes" if design.along is None else "the lowest and the highest range of the number"
    yield (
        f"The distance is the cosine distance between the fitted mean uses in {ends}, corrected for their noise and "
        f"with {RIDGE} added to each product. Its 95% interval is Fieller's, with cluster-robust errors."
    )
    if design.levels:
        yield "The change in the gap is measured in the same way, from the difference of two gaps."
    if design.along is None and (len(design.classes) > 2 or len(design.levels) > 2):
        yield (
            f"It is given for the widest pair with {TRUSTED} uses on each side, less what the widest of so many gains "
            "by chance."
        )
    yield (
        f"The false discovery rate q is Benjamini and Hochberg's, over {tested:,} words. A word stands out if q is at "
        f"most {FALSE_DISCOVERIES} and its interval lies above the median word's distance."
    )


def method(analysis: Analysis, options: StudyOptions, words: WordSelection) -> str:
    design = analysis.design
    parts = _data(design, options), _text(analysis, options, words), _regression(design), _results(design, words.tested)
    return " ".join(sentence for part in parts for sentence in part)
