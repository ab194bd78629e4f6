import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_classvec._text.tokenizer import places, split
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
        ("👩\u200d🚒 ទឹក\u200bជំនន់", "👩\u200d🚒 ទឹក ជំនន់"),
    ],
)
def test_nothing_hides_a_word_or_splits_it(text, tokens):
    assert tokenize(text) == tokens.split()


PIECES = [*"ab ,.'’-\n\u00ad\u200b\ufeff\u0301\xa0ﬁ水😀\u200d\ufe0f1", "l'", "&amp;", "&nbsp;", "&#32;", "http://a.b/c"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_each_token_has_its_place_in_order(text):
    found = places(text)
    edges = [edge for place in found for edge in place]
    assert len(found) == len(split(text)) and edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)
