import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_classvec._text.phrases import joined
from gensim_classvec._text.tokenizer import TOKENIZERS, places, split
from gensim_classvec.annotate import tokenize


@pytest.mark.parametrize(
    "text, tokens",
    [
        ("L’eau, qu'il d'abord jusqu'à l`été", "l' eau , qu' il d' abord jusqu' à l' été"),
        ("dell'acqua un'altra", "dell' acqua un' altra"),
        ("don't O'Brien c'mon aujourd'hui John's", "don't o'brien c'mon aujourd'hui john's"),
        ("Haus\u00adhalt wa\u200bter \u200ewater\u2060 \u202bمی\u200cروم", "haushalt water water میروم"),
        ("ﬁsh Ｗａｔｅｒ 𝐛𝐨𝐥𝐝", "fish water bold"),
        ("İstanbul ВОДА ΟΔΌΣ Ǆep", "istanbul вода οδός ǆep"),
        ("war--and _war_ left_bank", "war - - and _ war _ left_bank"),
        ("Slow delivery.They lie.so Cons:price at 8PM", "slow delivery . they lie . so cons : price at 8pm"),
        ("covid-19 COVID\u201019 covid\u201119 war\u2014and", "covid-19 covid-19 covid-19 war \u2014 and"),
        (
            "See Example.com, a@b.org (bit.ly/Xy) good:D ;-P 3.5mm",
            "see example.com , a@b.org ( bit.ly/Xy ) good :D ;-P 3.5 mm",
        ),
        ("👩\u200d🚒 ទឹក\u200bជំនន់", "👩\u200d🚒 ទឹក ជំនន់"),
    ],
)
def test_nothing_hides_a_word_or_splits_it(text, tokens):
    assert tokenize(text) == tokens.split()


PIECES = [
    *"ab ,.'’-\n\u00ad\u200b\ufeff\u0301\xa0ﬁ水😀\u200d\ufe0f1_:D\u2011",
    "l'",
    "&amp;",
    "&nbsp;",
    "&#32;",
    "http://a.b/c",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_each_token_has_its_place_in_order(text):
    found = places(text)
    edges = [edge for place in found for edge in place]
    assert len(found) == len(split(text)) and edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)


@given(st.lists(st.sampled_from(["war", "Peace", "dog", "Open", "été"]), min_size=2, max_size=4), st.data())
def test_a_word_is_found_whatever_punctuation_touches_it(words, data):
    marks = st.sampled_from([*'.,:;!?/()*"=|—…', "--", "...", "__", " _", "_ ", ":-", ".-"])
    tokens = tokenize("".join(data.draw(marks) + word for word in words) + data.draw(marks))
    assert [token for token in tokens if any(map(str.isalpha, token))] == [word.lower() for word in words]


def test_earlier_tokenisers_have_not_changed():
    for version in (1, 2, 3):
        split_text, lower = TOKENIZERS[version]
        assert lower(split_text("War--and covid-19 Cons:Price")) == [
            "war--and",
            "covid",
            "-",
            "19",
            "cons",
            ":P",
            "rice",
        ]


def test_words_without_spaces_are_found_whole():
    rng, long = np.random.default_rng(0), ["ワクチン", "コロナ", "インターネット", "人民币", "巴基斯坦"]
    short = [chr(0x5E00 + at) + chr(0x5E01 + at) for at in range(0, 300, 2)]
    rows = [[*rng.choice(short, 3), rng.choice(long), *rng.choice(short, 3)] for _ in range(500)]
    found = joined(lambda: (list("".join(row)) for row in rows), characters=True, phrases=False)
    assert np.mean([[word for word, _ in words] == row for words, row in zip(found, rows, strict=True)]) > 0.97


def test_a_word_after_an_emoji_is_found():
    assert {"love", "first"} <= set(split("\u2764\ufe0flove 1\ufe0f\u20e3first"))
    assert "love" not in TOKENIZERS[4][0]("\u2764\ufe0flove")  # saved classifiers keep theirs
