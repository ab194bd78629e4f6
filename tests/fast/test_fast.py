"""The faster steps beside gensim's own: the same tokens, phrases, bytes, floats and answers."""

import pickle
import subprocess
import sys

import gensim
import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.phrases import FrozenPhrases, Phrases
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gensim_classvec import Word2Vec, fast, nearest_words, patch_gensim, unpatch_gensim
from gensim_classvec._fast import neighbours, originals
from gensim_classvec._support.vectors import keyed


def both(job):
    """Its result with gensim alone and under the patch. An error's result is its type and its message."""
    results = []
    for switch in (unpatch_gensim, patch_gensim):
        switch()
        try:
            results.append(job())
        except Exception as error:
            results.append((type(error), str(error)))
        finally:
            unpatch_gensim()
    return results


@pytest.fixture
def never_gensims(monkeypatch):
    """So that a test of sameness cannot pass by handing everything over."""
    for name in ("simple_preprocess", "learn_vocab", "export_phrases", "save_word2vec_format", "load_word2vec_format"):
        monkeypatch.delattr(originals, name)


@settings(max_examples=300)
@given(st.text() | st.text("aé_1 ²İßΣ٣\u0301-") | st.binary(), st.booleans(), st.integers(0, 3), st.integers(0, 16))
def test_the_tokens(text, deacc, shortest, longest):
    assert fast.simple_preprocess(text, deacc, shortest, longest) == gensim.utils.simple_preprocess(
        text, deacc, shortest, longest
    )


def test_every_character_is_a_letter_or_not_as_for_gensim(never_gensims):
    text = " ".join(map(chr, range(sys.maxunicode + 1)))
    assert fast.simple_preprocess(text, min_len=1) == gensim.utils.simple_preprocess(text, min_len=1)


def longer_is_better(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return 1 / bigram_count


SENTENCES = st.lists(st.lists(st.sampled_from(["a", "b", "c", "of", "the", "a_b", "", "é"]), max_size=8), max_size=12)
OPTIONS = st.fixed_dictionaries(
    {
        "min_count": st.integers(1, 3),
        "threshold": st.sampled_from([0.01, 0.3, 1]),
        "scoring": st.sampled_from(["default", "npmi", longer_is_better]),
        "delimiter": st.sampled_from(["_", " ", "--"]),
        "connector_words": st.sampled_from([(), ("of", "the")]),
        "max_vocab_size": st.sampled_from([10, 1000]),
    }
)


@settings(max_examples=300)
@given(SENTENCES, SENTENCES, OPTIONS)
def test_the_phrases(sentences, more, options):
    def job():
        phrases = Phrases(sentences, **options)
        phrases.add_vocab(iter(more))
        frozen, counts = phrases.freeze(), (phrases.corpus_word_count, phrases.min_reduce)
        return [*phrases.vocab.items()], counts, [*frozen.phrasegrams.items()], list(frozen[sentences + more])

    theirs, ours = both(job)
    assert ours == theirs


def test_phrases_without_the_patch(never_gensims):
    with open(datapath("lee_background.cor"), encoding="utf-8") as file:
        sentences = list(map(fast.simple_preprocess, file))
    ours, theirs = fast.find_phrases(sentences, min_count=3), Phrases(sentences, min_count=3).freeze()
    assert type(ours) is FrozenPhrases and ours.phrasegrams == theirs.phrasegrams and len(ours.phrasegrams) > 300
    assert list(fast.with_phrases(ours, sentences)) == list(theirs[sentences])


def test_phrases_over_a_list_are_joined_once_for_all_the_epochs(sentences, monkeypatch):
    frozen, calls = Phrases(sentences, threshold=0.1).freeze(), []
    joined = list(frozen[sentences])
    monkeypatch.setattr(
        FrozenPhrases, "__getitem__", lambda self, row: calls.append(1) or originals.apply_phrases(self, row)
    )
    models = [Word2Vec(rows, vector_size=8, workers=1) for rows in (frozen[sentences], joined)]
    assert len(calls) == 1 + len(sentences) and np.array_equal(models[0].wv.vectors, models[1].wv.vectors)


def state(kv):
    values = vars(kv) | {"vectors": kv.vectors.tobytes(), "lifecycle_events": [e["msg"] for e in kv.lifecycle_events]}
    return values | {"expandos": {name: (own.dtype, own.tolist()) for name, own in kv.expandos.items()}}


def test_the_bytes_and_the_floats_of_any_number(tmp_path, never_gensims):
    rng = np.random.default_rng(0)
    bits = rng.integers(2**32, size=40_000, dtype=np.uint32).view(np.float32)
    edges = np.r_[2.0 ** np.arange(-20, 30), 10.0 ** np.arange(-6, 19)].astype(np.float32)
    usual = rng.normal(size=100_000) * 10 ** rng.uniform(-5, 4, 100_000)
    short = np.r_[np.arange(-4000, 4000) / 1024, np.arange(4000) / 1000, -0.0]
    values = np.r_[bits[abs(bits) < 1e38], usual, short, edges, np.nextafter(edges, 0), np.nextafter(edges, 1e30)]
    kv = keyed([f"w{at}" for at in range(100)], np.resize(values.astype(np.float32), (100, len(values) // 100 + 1)))
    kv.save_word2vec_format(tmp_path / "theirs")
    fast.save_word2vec_format(kv, tmp_path / "ours")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    assert state(fast.load_word2vec_format(tmp_path / "ours")) == state(
        KeyedVectors.load_word2vec_format(tmp_path / "ours")
    )


KEYS = st.lists(st.sampled_from(["a", "é", "", "b c", "x\ty", 0, 1]), min_size=1, max_size=4, unique=True)
SAVING = {"write_header": st.booleans(), "prefix": st.just("*"), "total_vec": st.just(9), "binary": st.booleans()}


@settings(max_examples=150)
@given(KEYS, st.data(), st.fixed_dictionaries({}, optional=SAVING), st.sampled_from(["v", "v.gz"]))
def test_saving_with_any_keys_counts_and_options(tmp_path_factory, keys, data, options, name):
    kv, path = keyed(keys, data.draw(arrays(np.float32, (len(keys), 2)))), tmp_path_factory.getbasetemp() / name
    if data.draw(st.booleans()):
        kv.expandos["count"] = data.draw(arrays(st.sampled_from([int, float]), len(keys), elements=st.integers(0, 2)))

    def job():
        for append in (False, True):
            kv.save_word2vec_format(str(path), append=append, **options)
        with gensim.utils.open(path, "rb") as file:
            return file.read()

    theirs, ours = both(job)
    assert ours == theirs


NUMBERS = [
    "1",
    "-.5",
    "+2.",
    "0.12345678901234567890",
    "1e-5",
    "1E3",
    "1e99",
    "1e",
    "nan",
    "-inf",
    "1_0",
    "",
    "1,5",
    ".",
]
LINES = st.tuples(
    st.sampled_from([b"a", b"b", b"c", b"", "é".encode(), b"\xff"]),
    st.lists(st.sampled_from(NUMBERS[:6]), min_size=2, max_size=2) | st.lists(st.sampled_from(NUMBERS), max_size=3),
    st.sampled_from([b"\n", b" \n", b"\r\n"]),
).map(lambda parts: parts[0] + b" " + " ".join(parts[1]).encode() + parts[2])
LOADING = {"limit": st.integers(0, 3), "unicode_errors": st.just("replace"), "datatype": st.just(np.float16)}


@settings(max_examples=400)
@given(st.lists(LINES, max_size=3), st.sampled_from([None, -1, 0, 0, 1]), st.fixed_dictionaries({}, optional=LOADING))
@pytest.mark.filterwarnings("ignore")
def test_loading_any_file_gives_gensims_vectors_or_its_error(tmp_path_factory, lines, more, options):
    path = tmp_path_factory.getbasetemp() / "loaded"
    path.write_bytes((b"" if more is None else b"%d 2\n" % (len(lines) + more)) + b"".join(lines))
    theirs, ours = both(lambda: state(KeyedVectors.load_word2vec_format(path, no_header=more is None, **options)))
    assert ours == theirs


@pytest.fixture
def kv(monkeypatch):
    for name in ("QUERIES", "CANDIDATES"):
        monkeypatch.setattr(neighbours, name, 70)
    words = [f"{letter}{at}" for at in range(100) for letter in "wW"]
    return keyed(words, np.random.default_rng(0).normal(size=(200, 4)).astype(np.float32))


@pytest.mark.parametrize(
    "options", [{}, {"restrict_vocab": 90}, {"case_insensitive": False}, {"restrict_vocab": 7, "dummy4unknown": True}]
)
def test_the_analogies(kv, tmp_path, options):
    rng, lines = np.random.default_rng(1), [": first", "too few words"]
    for a, b, c in rng.choice(kv.index_to_key[:120], (300, 3)):
        lines.append(f"{a} {b} {c} {kv.most_similar([b, c], [a], topn=2)[rng.integers(2)][0]}")
    (tmp_path / "a.txt").write_text("\n".join([*lines, ": second", "w0 w1 w2 w3", "w0 w1 w2 unknown"]))
    theirs, ours = both(lambda: kv.evaluate_word_analogies(tmp_path / "a.txt", **options))
    assert ours == theirs and (0.05 < ours[0] < 0.9 or "dummy4unknown" in options)


@pytest.mark.parametrize("topn", [0, 3, 500])
def test_nearest_words_are_most_similars(kv, topn):
    found = nearest_words(kv, topn=topn)
    assert list(found) == kv.index_to_key and nearest_words(kv, ["w7"], topn).keys() == {"w7"}
    for word, near in found.items():
        expected = kv.most_similar(word, topn=topn)
        assert dict(near) == pytest.approx(dict(expected), abs=1e-5) and near == sorted(near, key=lambda pair: -pair[1])


def test_nearest_words_of_odd_words(kv):
    kv.vectors[0] = 0
    found = nearest_words(kv, topn=300)
    assert found["w0"] == [] and len(found["w1"]) == 198
    for words, error in ((["unheard"], KeyError), ("w1", TypeError)):
        with pytest.raises(error):
            nearest_words(kv, words)
    subwords = gensim.models.fasttext.load_facebook_vectors(datapath("lee_fasttext_new.bin"))
    assert dict(nearest_words(subwords, ["unheard"])["unheard"]) == pytest.approx(
        dict(subwords.most_similar("unheard"))
    )


def test_without_the_patch_nothing_of_gensims_is_changed():
    owners = gensim.utils, Phrases, FrozenPhrases, KeyedVectors
    before = [dict(vars(owner)) for owner in owners]
    patch_gensim()
    assert all(dict(vars(owner)) != old for owner, old in zip(owners, before, strict=True))
    unpatch_gensim()
    assert [dict(vars(owner)) for owner in owners] == before


def test_what_is_made_under_the_patch_opens_with_gensim_alone(sentences, kv, tmp_path):
    def job():
        kv.save_word2vec_format(tmp_path / "v")
        phrases = Phrases(sentences)
        made = phrases, phrases.freeze()[sentences], KeyedVectors.load_word2vec_format(tmp_path / "v")
        return pickle.dumps([*made, gensim.utils.simple_preprocess])

    code = "import sys, pickle; sys.modules['gensim_classvec'] = None; print(pickle.load(sys.stdin.buffer)[3]('Oh no'))"
    assert subprocess.check_output([sys.executable, "-c", code], input=both(job)[1]).strip() == b"['oh', 'no']"
