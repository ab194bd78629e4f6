"""Authors are compared with themselves, word by word, and evidence is counted as in the textbook tests."""

import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors

from gensim_classvec.contrast import contrast, contrast_file

pytestmark = pytest.mark.filterwarnings("ignore:.*too few")
WORDS = [f"w{at}" for at in range(300)]
VECTORS = KeyedVectors(30)
VECTORS.add_vectors([*WORDS, "bank"], np.random.default_rng(0).normal(size=(301, 30)))
OPTIONS = {"words": ["bank"], "vectors": VECTORS, "min_count": 10**4}


def corpus(uses):
    """From (author, time, sense) for each use of "bank"."""
    rng, table = np.random.default_rng(0), pd.DataFrame(uses, columns=["author", "time", "sense"])
    texts = [rng.choice(WORDS[40:], 20).tolist() for _ in uses]
    for text, sense in zip(texts, table.sense, strict=True):
        near = rng.choice(WORDS[20 * sense : 20 * sense + 20], 4).tolist()
        text[8:13] = [*near[:2], "bank", *near[2:]]
    return texts, table


@pytest.mark.parametrize("changes", [False, True])
def test_who_says_a_word_most_is_no_change_of_its_meaning(changes):
    uses = [(who, when, when if changes else who % 2) for who in range(40) for when in (0, 1, *[who % 2] * 7)]
    texts, table = corpus(uses)
    others = [np.random.default_rng(at).choice(WORDS[40:], 20).tolist() for at in range(280)]  # so all write evenly
    authors = [*table.author, *np.repeat(range(40), 7)]
    times = [*table.time, *(1 - np.repeat(range(40), 7) % 2)]
    study = contrast(texts + others, times, groups=authors, **OPTIONS)
    assert (study["bank"].p < 0.001) if changes else (study["bank"].p > 0.02)


@pytest.mark.parametrize("changes", [False, True])
def test_a_trend_and_its_decades_ask_one_question(changes):
    uses = [(who, who + at, int((at >= 10) if changes else who >= 20)) for who in range(40) for at in range(20)]
    texts, table = corpus(uses)
    for design in {"along": table.time}, {"labels": table.time // 10}:
        study = contrast(texts, groups=table.author, **design, **OPTIONS)
        assert (study["bank"].p < 0.001) if changes else (study["bank"].p > 0.02)
        assert "compared with themselves" in study.method()


def test_five_matched_pairs_cannot_pass():
    texts, table = corpus([(who, who // 2, who % 2) for who in range(10) for _ in range(20)])
    p = contrast(texts, table.sense, groups=table.author, within=table.time, **OPTIONS)["bank"].p
    assert 1 / 16 <= p < 0.1


def test_two_even_classes_have_the_t_tests_freedom():
    texts, table = corpus([(who, 0, who % 2) for who in range(12) for _ in range(5)])
    study = contrast(texts, table.sense, groups=table.author, **OPTIONS)
    fit = study._analysis.class_fit(study._spans("bank")).fit
    assert fit.estimate({0: 1, 1: -1}).freedom == pytest.approx(10, rel=1e-3)


def test_a_blank_label_is_no_class():
    texts, table = corpus([(who, 0, who % 2) for who in range(12) for _ in range(5)])
    with pytest.warns(UserWarning, match="20 rows have no label"):
        assert contrast(texts, ["a", "b", " "] * 20, groups=table.author, **OPTIONS).classes == ["a", "b"]


def test_guessed_labels_are_refused(tmp_path):
    (tmp_path / "out.csv").write_text("text,predicted,probability\na b,x,0.9\nc d,y,0.8\n")
    with pytest.raises(ValueError, match="guessed from the words"):
        contrast_file(tmp_path / "out.csv", label="predicted")


def test_short_careers_make_no_trend_either():
    texts, table = corpus([(who, 2 * who + at % 4, int(who >= 20)) for who in range(40) for at in range(12)])
    assert contrast(texts, along=table.time, groups=table.author, **OPTIONS)["bank"].p > 0.02
