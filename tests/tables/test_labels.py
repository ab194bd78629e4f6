import warnings

import pandas as pd
import pytest

from gensim_classvec.readers import labels_in


def read(*cells, **options):
    return labels_in(pd.DataFrame({"label": pd.Series(cells, dtype=object)}), **options)


@pytest.mark.parametrize(
    "cells, expected",
    [
        (["1", "1.0", "-2.00", "007", "1.10", "07.0", ""], ["1", "1", "-2", "007", "1.10", "07.0", None]),
        (
            ["['a', 'b']", '["a"]', "('b',)", "{'a'}", "set()", "['a' 'b']"],
            [["a", "b"], ["a"], ["b"], ["a"], [], ["a", "b"]],
        ),
        (["[np.str_('a')]", "array(['a', 'b'], dtype=object)", '["\\ud83d\\ude00"]'], [["a"], ["a", "b"], ["😀"]]),
        (["[a, b c]", "[a]", "{a,d}"], [["a", "b c"], ["a"], ["a", "d"]]),
        (
            ["[1. 0. 0.]", "[False, True, True]", "(0, 0, 0)", "", ["0", "1.0", "0"]],
            [["0"], ["1", "2"], [], None, ["1"]],
        ),
        (["1 0 0", "0,1,1", "0|0|1"], [["0"], ["1", "2"], ["2"]]),
        (['{"a": 1, "b": 0.0}', "{'a': False, 'b': True}"], [["a"], ["b"]]),
        (['{"choices": ["a", "b"]}', "a"], [["a", "b"], "a"]),
        (['c("a", "b")', "character(0)", "a"], [["a", "b"], [], "a"]),
        (["[a, b]", "a"], [["a", "b"], "a"]),
        (["[0]", "[0, 1]", "[1]"], [["0"], ["0", "1"], ["1"]]),
        (["[spam]", "(none)", "(0, 10]", "010"], ["[spam]", "(none)", "(0, 10]", "010"]),
    ],
)
def test_however_they_are_written(cells, expected):
    assert read(*cells) == expected


def test_a_column_for_each_label():
    table = pd.DataFrame({"joy": ["1", "0.0", "", "TRUE"], "fear": ["1", "0", "", "false"], "id": list("abcd")})
    assert labels_in(table, ["joy", "fear"]) == [["joy", "fear"], [], None, ["joy"]]
    with pytest.raises(ValueError, match="row 1 of 'id'"):
        labels_in(table, ["joy", "id"])
    with pytest.raises(ValueError, match="different lengths"):
        read("[1, 0, 0]", "[0, 1, 0, 0]")


@pytest.mark.parametrize(
    "cells, message",
    [
        (["positive"] * 20 + ["postive"], "spell them alike"),
        (['"pos', "neg"], "stray punctuation"),
        (["red, big", "red, small", "blue"], "--label-separator ','"),
        ([f"id{n}" for n in range(30)], "really the classes"),
    ],
)
def test_what_looks_like_a_mistake(cells, message):
    with pytest.warns(UserWarning, match=message):
        assert read(*cells) == cells


@pytest.mark.parametrize(
    "cells, message",
    [
        (["pos", "Pos"], "spell them alike"),
        (["very good", "very_good"], "spell them alike"),
        (["pos", "pos."], "spell them alike"),
        (["joy", "joy|fear"], r"--label-separator '\|'"),
        (["joy||fear", "joy||anger"], r"--label-separator '\|\|'"),
        (["joy#fear", "fear#joy"], "--label-separator '#'"),
        (["joy", "joy\nfear"], r"--label-separator '\\n'"),
        (["joy", "fear", "joy, fear"], "--label-separator ','"),
        (["a, b", "b, c"], "--label-separator ','"),
        (["1", "2", "1,2"], "--label-separator ','"),
        (["joy", "fear", "fear joy"], "--label-separator ' '"),
        (['[{"taxonomy": [["a", "b"]]}]', "c"], "name the field"),
        (['{"joy": 0.7, "fear": 0.2}', '{"joy": 0.1}'], "name the field"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_what_nearly_always_is_one_is_refused_unless_labels_are_exact(cells, message):
    with pytest.raises(ValueError, match=f"{message}.*--exact-labels"):
        read(*cells)
    assert read(*cells, exact_labels=True) == cells


def test_what_does_not():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        cells = ["C", "C++", "C#", "1", "-1", "007", "7", "A+", "A-", "very good", "good", "Sci/Tech", "a_1", "a_2"]
        assert read(*cells * 2) == cells * 2
