import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_classvec._text import repeats


@given(st.lists(st.lists(st.integers(0, 1), max_size=14), max_size=30), st.sampled_from([8, 23]))
def test_the_finder_agrees_with_a_set_of_runs_however_many_passes_it_takes(rows, bits):
    seen, expected = set(), []
    for row in rows:
        repeated = np.zeros(len(row), bool)
        for at in range(max(len(row) - 7, len(row) >= 5)):
            repeated[at : at + 8] |= tuple(row[at : at + 8]) in seen
            seen.add(tuple(row[at : at + 8]))
        expected += repeated.tolist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(repeats, "MOST_BITS", bits)
        found = repeats.sources(np.array(sum(rows, []), np.int32), np.cumsum([0, *map(len, rows)]), ["a", "b"])
    assert (found >= 0).tolist() == expected
