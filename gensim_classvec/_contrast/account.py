"""What a study says of itself: its warnings, and its method."""

import math
import textwrap
from collections.abc import Iterator
from numbers import Real

import numpy as np

from .. import __version__
from .._tables.order import NUMBER
from .._text.repeats import RUN, SHORTEST_ROW
from .analysis import MOST_USES, Analysis
from .design import Design
from .regression import ALIKE
from .text import Repeats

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
    if reasons := [reason for reason in left_out(design) if "not chosen" not in reason]:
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
    if (needed := math.ceil(smallest * tested / 0.05)) > 1:
        outcome = "no word can pass" if smallest > 0.05 else f"nothing passes unless {needed} words or more reach it"
        yield f"{design.groups} groups are too few: the smallest possible p is {smallest:.2g}, so {outcome}"


def method(analysis: Analysis, tested: int, seed: int, steps: list[str], sampled: bool) -> str:
    """`steps` are sentences on what was done to the text."""
    design = analysis.design
    compared = f"between {len(design.classes)} classes" if design.along is None else "along a number"
    units = "each taken as independent" if design.group_names is None else f"in {design.groups:,} groups"
    held = [f"each combination of {' and '.join(design.strata)}"] if len(design.strata) > 1 else list(design.strata)
    held += [f"{name} as a linear control" for name in design.control_names]
    sentences = [
        f"Word meanings were compared {compared} with gensim-classvec {__version__} (seed {seed}), on {design.rows:,} "
        f"rows, {units}."
    ]
    if reasons := left_out(design):
        sentences.append(f"Other rows were left out: {'; '.join(reasons)}.")
    sentences += [*steps, f"Each use of a word was represented by {analysis.uses.method()}."]
    if sampled:
        sentences.append(f"A word with more than {MOST_USES:,} uses was represented by a sample of that many.")
    sentences.append(
        f"A word's uses were regressed on the {'class' if design.along is None else 'number'}"
        + (f", holding equal {', and '.join(held)}" if held else "")
        + f", with weights that assume a correlation of {ALIKE} within a {'group' if design.group_names else 'row'}."
    )
    if design.spanning_groups:
        sentences.append(f"The {design.spanning_groups:,} groups that span classes were compared with themselves.")
    ends = "two classes that differ most" if design.along is None else "lowest and highest ranges of the number"
    sentences += [
        "The p-value is from a score test with one score for each independent unit, and a three-cumulant tail.",
        f"The distance is the bias-corrected cosine distance between the fitted mean uses in the {ends}, less the "
        "difference that all words share, with a cluster-robust 95% interval.",
        f"The false discovery rate q is Benjamini and Hochberg's, over {tested:,} words. A word stands out if q is at "
        "most 0.05 and its interval lies above the median word's distance.",
    ]
    return " ".join(sentences)


def repeats_step(repeats: Repeats, kept: bool) -> str:
    if kept:
        return "Repeated passages were kept."
    return (
        f"Repeated passages (runs of {RUN} words, or whole rows of {SHORTEST_ROW} or more) counted once, which removed "
        f"{repeats.share:.1%} of the text."
    )
