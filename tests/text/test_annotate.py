import pickle
import subprocess
import sys

import nltk
import pytest
from conftest import TOPICS
from gensim.models.doc2vec import TaggedDocument

from gensim_classvec import TaggedSentence, Word2Vec
from gensim_classvec.annotate import add_lemmas, add_topics, tokenize


def has_wordnet():
    try:
        return bool(nltk.corpus.wordnet.morphy("geese"))
    except LookupError:
        return False


@pytest.mark.parametrize(
    "text, tokens",
    [
        ("Stay safe @Me, #Sandy's here :D", ["stay", "safe", "@me", ",", "#sandy's", "here", ":D"]),
        ("Вода हिन्दी 水 cafe\u0301!", ["вода", "हिन्दी", "水", "café", "!"]),
        ("don’t &amp; 😀", ["don't", "&", "😀"]),
        (" ", []),
    ],
)
def test_tokenize(text, tokens):
    assert tokenize(text) == tokens


def test_a_long_run_without_spaces_is_kept():
    assert "".join(tokenize("12345" * 40_000)) == "12345" * 40_000


@pytest.mark.skipif(not has_wordnet(), reason="needs WordNet: python -m nltk.downloader wordnet")
def test_a_word_that_is_a_common_lemma_stays():
    words = ["feed", "species", "geese", "went", "years"]
    assert next(iter(add_lemmas([words]))).attributes["lemma"] == ["feed", "species", "goose", "go", "year"]


@pytest.mark.skipif(not has_wordnet(), reason="needs WordNet: python -m nltk.downloader wordnet")
def test_lemmas():
    (row,) = add_lemmas(["Geese went hoping; the boss rated bigger years as ours"])
    assert row.attributes["lemma"] == ["goose", "go", "hope", ";", "the", "boss", "rate", "big", "year", "as", "ours"]


def test_missing_wordnet_gives_the_command():
    code = "import nltk; nltk.data.path.clear(); from gensim_classvec.annotate import *; add_lemmas([['a']])"
    error = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "python -m nltk.downloader wordnet" in error.splitlines()[-1]


def test_each_word_is_looked_up_once_and_rows_keep_what_they_carry():
    asked, row = [], TaggedSentence(["a", "b", "a"], labels=[1, 2], attributes={"by": "x"}, tags=["t"])
    corpus = add_lemmas([row, TaggedDocument(["b"], [5])], lambda word: asked.append(word) or word.upper())
    first, second = list(corpus)
    assert first == TaggedSentence(
        row.words, labels=[1, 2], attributes={"by": "x", "lemma": ["A", "B", "A"]}, tags=["t"]
    )
    assert second.tags == [5] and list(corpus) == [first, second] and row.attributes == {"by": "x"}
    assert next(iter(corpus([["a", "c"]]))).attributes["lemma"] == ["A", "C"] and asked == ["a", "b", "c"]


def test_topics_separate_the_classes_and_annotate_new_text(labelled):
    rows = [TaggedSentence([]), *labelled]
    corpus = add_topics(rows, 2, iterations=50)
    topics = {
        label: [
            topic for row in corpus for word, topic in zip(row, row.attributes["topic"], strict=True) if word in words
        ]
        for label, words in TOPICS.items()
    }
    storm = round(sum(topics["storm"]) / len(topics["storm"]))
    assert topics["storm"].count(storm) > 0.95 * len(topics["storm"]) > 20 * topics["recipe"].count(storm)
    assert list(corpus) == list(add_topics(rows, 2, iterations=50))
    new = list(corpus([["flood", "unheard", "rain"], ["unheard"]]))
    assert [row.attributes["topic"] for row in new] == [[storm, None, storm], [None]]
    assert corpus.topic_words(storm, 1)[0][0] in TOPICS["storm"]


def test_annotators_chain_in_any_order(labelled):
    one = add_topics(add_lemmas(labelled, str.upper), 3, iterations=5)
    assert list(one) == list(add_lemmas(add_topics(labelled, 3, iterations=5), str.upper))
    assert set(Word2Vec(one, vector_size=4).av) == {"lemma", "topic"}
    assert set(next(iter(one([["salt"]]))).attributes) == {"lemma", "topic"}


def test_a_source_that_runs_dry_is_refused(sentences):
    with pytest.raises(TypeError, match="only once"):
        add_topics(iter(sentences))
    with pytest.raises(TypeError, match="only once"):
        add_topics(add_lemmas(iter(sentences), str.upper))
    with pytest.raises(ValueError, match="no words"):
        add_topics([[]])


def test_half_a_surrogate_pair_gets_a_topic():
    rows = add_topics([["flood", "\ud83d"]] * 3, 1, iterations=2)
    assert [(row.words, row.attributes["topic"]) for row in rows] == [(["flood", "\ud83d"], [0, 0])] * 3


def test_topics_outlive_their_process(sentences):
    topics = add_topics([[], *sentences], 2, iterations=20)
    other = pickle.loads(pickle.dumps(topics))
    assert list(other) == list(topics) and other.topic_words(0) == topics.topic_words(0)
    assert None not in next(iter(other([["salt", "rain"]]))).attributes["topic"]
