"""How a word differs: its senses, neighbours, axes and quotations; concepts; and an encoder."""

import zlib
from collections import Counter

import numpy as np
import pytest
from conftest import written

from gensim_classvec.contrast import contrast

pytestmark = pytest.mark.filterwarnings("ignore:without groups", "ignore:.*too few")
ROWS, GROUPS = written([("river", 0), ("money", 1), ("river", 0), ("money", 1), ("money", 0)] * 8)
TEXTS, LABELS = [" ".join(row).title() for row in ROWS], [row.label for row in ROWS]
RIVER, MONEY = ["t0w1", "t0w2"], ["t1w1", "t1w2"]


class Letters:
    """An encoder that knows only which words a text has."""

    def __init__(self):
        self.seen = Counter()

    def encode(self, texts):
        self.seen.update(texts)
        return [np.bincount([zlib.crc32(w.encode()) % 128 for w in text.split()], minlength=128) for text in texts]


@pytest.fixture(scope="module", params=["words", "encoder"])
def study(request):
    return contrast(
        TEXTS, LABELS, groups=GROUPS, vector_size=24, encoder=Letters() if request.param == "encoder" else None
    )


def test_senses_are_the_planted_ones_with_their_shares(study):
    first, second = study.senses("bank")
    for sense, theme in ((first, "t0"), (second, "t1")):
        assert {word[:2] for word in sense.words} == {theme} and all(theme.title() in TEXTS[row] for row in sense.rows)
        assert all("Bank" in text and theme.title() in text for text in sense.examples)
    assert first.shares["river"] == 1 and first.shares["money"] == pytest.approx(1 / 3, abs=0.1)
    assert first.shares["money"] + second.shares["money"] == pytest.approx(1)
    assert len(first.rows + second.rows) == sum(study["bank"].uses.values()) and study.top(1)[0].word == "bank"
    assert [list(trace.y) for trace in study.plot("bank").data][1] == [round(second.shares["money"], 4), 0]


def test_a_word_with_one_theme_gets_one_sense(study):
    assert np.mean([len(study.senses(f"t{theme}w{word}")) == 1 for theme in range(2, 8) for word in range(4)]) > 0.85


def test_an_axis_has_a_direction_and_intervals(study):
    axis, flipped = study.axis("bank", RIVER, MONEY), study.axis("bank", MONEY, RIVER)
    river, money = axis.scores["river"], axis.scores["money"]
    assert axis.p < 0.001 and money.low < money.value < money.high < river.low < river.value < river.high
    assert flipped.scores["river"].value == pytest.approx(-river.value)
    assert np.mean([study.axis(word, RIVER, MONEY).p < 0.05 for word in study if word[:2] > "t1"]) < 0.15
    for ends, message in (
        ((["unheard"], MONEY), "unheard"),
        ((RIVER, RIVER), "the same"),
        (([], MONEY), "needs a word"),
    ):
        with pytest.raises((KeyError, ValueError), match=message):
            study.axis("bank", *ends)


def test_neighbours_set_a_class_apart_or_are_none(study):
    near = study.neighbours("bank")
    assert [{word[:2] for word, _ in near[label]} for label in ("river", "money")] == [{"t0"}, {"t1"}]
    assert np.mean([any(study.neighbours(word).values()) for word in study if word[:2] > "t1"]) < 0.12


def test_axes_and_neighbours_respect_what_is_held_equal():
    rows, groups = written([("a", 0)] * 16 + [("b", 0)] * 4 + [("a", 1)] * 4 + [("b", 1)] * 16)
    alone, within = (contrast(rows, groups=groups, within=era, vector_size=16) for era in (None, groups // 20))
    assert alone.axis("bank", RIVER, MONEY).p < 0.01 < within.axis("bank", RIVER, MONEY).p
    assert any(alone.neighbours("bank").values()) and not any(within.neighbours("bank").values())


@pytest.mark.parametrize("words", [None, ["bank"]])
def test_each_passage_is_encoded_once(words, capsys):
    encoder, texts = Letters(), [" ".join(TEXTS[at : at + 8]) for at in range(0, len(TEXTS), 8)]
    study = contrast(texts, LABELS[::8], words=words, vector_size=8, encoder=encoder, progress=True)
    study.senses("bank"), study.quotations("bank"), study.trajectory("bank")
    assert set(encoder.seen.values()) == {1} and all(
        any(own in text for text in texts) for own in list(encoder.seen)[:50]
    )
    assert words or len(encoder.seen) <= 3 * len(texts)
    assert "encoding" in capsys.readouterr().err and "sentence encoder" in study.method()


@pytest.mark.parametrize(
    "text, word, marked",
    [
        ("“L’Eau,” she  SAID &amp; left.", "eau", "Eau"),
        ("Der Haus\u00adhalt\u200b ist ﬁx.", "haushalt", "Haus\u00adhalt\u200b"),
        ("Der Haus\u00ad\nhalt ist da.", "Haushalt", "Haus\u00ad\nhalt"),
        ("Since COVID-19 came.", "covid-19", "COVID-19"),
        ("An Asylum\n seeker came.", "asylum seeker", "Asylum\n seeker"),
        ("今天洪水来了。", "洪水", "洪水"),
        ("İSTANBUL çok güzel.", "istanbul", "İSTANBUL"),
        (["die", "Freiheit", "ist"], "freiheit", "Freiheit"),
        (["the", "bank_NN", "is"], "bank", "bank_NN"),
        (["the", "asylum seekers", "are"], "asylum seekers", "asylum seekers"),
    ],
)
def test_a_term_is_found_under_its_name_and_quoted_as_written(text, word, marked):
    study = contrast([text, text[:1] + text[:1]], ["a", "b"], words=[word], vector_size=4)
    (own,) = study.quotations(word)["a"]
    assert list(study) == [word] and study[word].uses == {"a": 1, "b": 0}
    assert (
        own["text"] == (text if isinstance(text, str) else " ".join(text))
        and own["text"][own["start"] : own["stop"]] == marked
    )


def test_capitals_are_found_among_the_texts_other_words():
    texts = [
        "die straße ist",
        "DIE STRASSE",
        "bir ışık var",
        "Işık IŞIK",
        "μια οδός",
        "ΟΔΟΣ ΕΡΜΟΥ",
        "die Maße",
        "die Masse",
    ]
    study = contrast(texts, [0, 1] * 4, words=["straße", "ışık", "οδός", "masse"], vector_size=4)
    assert [list(shift.uses.values()) for shift in study.values()] == [[1, 1], [1, 2], [1, 1], [0, 1]]


def test_a_concept_counts_each_use_once():
    texts = ["immigrants and immigration", "asylum seekers wait", "asylum is one", "the immigrant asylum seekers"]
    concepts = {"migrants": ["immigra*", "asylum seekers", "immigrant", "refugee"], "asylum": "asylum"}
    with pytest.warns(UserWarning, match="no row has 'refugee'"):
        study = contrast(texts, [0, 0, 1, 1], words=concepts, vector_size=4)
    assert study["migrants"].uses == {0: 3, 1: 2} and study["asylum"].uses == {0: 1, 1: 2}


def test_phrases_lemmas_and_words_left_out():
    texts = [
        text.replace("Bank", "Left Bank") + "".join(f" x{at}y{n}" for n in range(9))
        for at, text in enumerate(TEXTS[:800])
    ]
    options = {"labels": LABELS[:800], "vector_size": 8}
    uses = contrast(texts, words=["bank"], **options)["bank"].uses
    asked = contrast(texts, words=["bank", "Left bank"], phrases=True, **options)
    assert asked["bank"].uses == asked["Left bank"].uses == asked["left_bank"].uses == uses
    assert "left_bank" in list(contrast(texts, phrases=True, **options))
    study = contrast(texts, lemmas=lambda word: word.partition("w")[0], exclude=["t7", "t6*"], **options)
    assert set(study) == {"left", "bank", *(f"t{theme}" for theme in range(6))} and "lemmas" in study.method()


def test_a_study_is_a_table_in_a_notebook():
    page = contrast([text.replace("Bank", "<b>") for text in TEXTS], LABELS, vector_size=8)._repr_html_()
    assert "<td>&lt;b&gt;</td>" in page and "<b>" not in page and "95% interval" in page


def test_a_few_rows_without_spaces_have_their_words_found_and_leave_the_others_alone():
    rng, others = np.random.default_rng(0), [chr(0x4E00 + at) for at in range(400)]
    few = ["".join(rng.choice(others, 4)) + "洪水" + "".join(rng.choice(others, 4)) for _ in range(30)]
    alone = contrast(TEXTS, LABELS, vector_size=8, min_count=5)
    mixed = contrast(TEXTS + few, LABELS + sorted(set(LABELS)) * 15, vector_size=8, min_count=5)
    assert set(mixed) == {*alone, "洪水"} and mixed["bank"].uses == alone["bank"].uses
