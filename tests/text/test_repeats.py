import numpy as np
import pytest
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from gensim_classvec._classify.duplicates import duplicate_groups
from gensim_classvec._text import repeats


def repeated(rows, bits=23):
    """For each row, which of its tokens are repeats."""
    keys, words = np.unique(np.array([word for row in rows for word in row], int), return_inverse=True)
    offsets = np.cumsum([0, *map(len, rows)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repeats, "MOST_BITS", bits)
        found = repeats.sources(words.astype(np.int32), offsets, keys.tolist())
    return [part.tolist() for part in np.split(found >= 0, offsets[1:-1])][: len(rows)]


@given(st.lists(st.lists(st.integers(0, 1), max_size=14), max_size=30))
def test_no_exact_repeat_is_missed_however_many_passes_it_takes(rows):
    found, seen = repeated(rows), set()
    assert found == repeated(rows, bits=8)
    for row, marks in zip(rows, found, strict=True):
        for at in range(max(len(row) - 7, len(row) >= 5)):
            assert tuple(row[at : at + 8]) not in seen or all(marks[at : at + 8])
            seen.add(tuple(row[at : at + 8]))


def edited(letter, rng, how):
    """With one word in seven changed, put in or left out."""
    copy, first = [], rng.integers(7)
    for at, word in enumerate(letter):
        new = int(rng.integers(1000, 100_000))
        copy += {"changed": [new], "put in": [new, word], "left out": []}[how] if at % 7 == first else [word]
    return copy


@pytest.mark.parametrize("how", ["changed", "put in", "left out"])
@pytest.mark.parametrize("length", [16, 50, 400])
def test_a_form_letter_counts_once_for_contrast_and_for_the_classifier(how, length):
    rng = np.random.default_rng(0)
    letters = rng.integers(1000, size=(5, length)).tolist()
    rows = [edited(letters[at % 5], rng, how) for at in range(100)] + rng.integers(1000, size=(100, length)).tolist()
    found = repeated(rows)
    assert sum(marks.count(False) for marks in found[:100]) < 2 * 5 * length
    assert not any(map(any, found[:5] + found[100:]))
    groups = duplicate_groups([[f"w{word}" for word in row] for row in rows])
    assert len(set(groups[:100])) <= 7 and len(set(groups[100:])) == 100


def test_a_letter_inside_a_longer_row_leaves_the_writers_own_words():
    rng = np.random.default_rng(0)
    letter = list(range(40))
    rows = [[*range(100, 130), *letter], [*range(200, 220), *edited(letter, rng, "changed"), *range(300, 320)]]
    _, marks = repeated(rows)
    assert not any(marks[:20] + marks[60:]) and all(marks[22:58])


def test_independent_writers_are_left_alone():
    with open(datapath("pang_lee_polarity.cor"), encoding="latin-1") as file:
        reviews = [line.split()[1:] for line in file]
    assert duplicate_groups(reviews).max() == len(reviews) - 1
    assert not any(map(any, repeated([list(map(hash, words)) for words in reviews])))
