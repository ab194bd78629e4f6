"""The classifier's compiled parts, each against a plain way to the same numbers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize import casual
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.svm import LinearSVC
from sklearn.utils import murmurhash3_32

from gensim_classvec._classify.features.evidence import PRIOR, Evidence
from gensim_classvec._classify.features.hashes import Columns, hashes
from gensim_classvec._classify.features.ngrams import CHAR_KEYS, LONGEST_WORD, Ngrams
from gensim_classvec._classify.members import linear
from gensim_classvec._text import tokenizer
from gensim_classvec._text.words import folded

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)
TEXTS = [["banana", "a", "banana"], [], ["水", "is", "a", "two words"], ["a"], ["", "nan"], ["is", "a", "banana"]]


@seeded
@given(st.lists(st.text(max_size=50) | st.text("a é水😀\t\0", min_size=38, max_size=45), min_size=1, max_size=4))
def test_hashes_are_scikit_learns_which_saved_files_hold(words):
    chars = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), n_features=CHAR_KEYS, lowercase=False)
    expected = chars.set_params(alternate_sign=False).transform([word[:LONGEST_WORD] for word in words])
    whole, keys, starts = hashes(words, LONGEST_WORD, CHAR_KEYS)
    assert whole.tolist() == [murmurhash3_32(word, positive=True) for word in words]
    assert [set(own.tolist()) for own in np.split(keys, starts[1:-1])] == [set(row.indices) for row in expected]


@seeded
@given(st.sets(st.integers(0, 40) | st.integers(0, 2**64 - 1)), st.lists(st.integers(0, 40)))
def test_columns_finds_each_key_and_no_other(known, others):
    known = sorted(known)
    found = Columns(np.array(known, np.uint64)).of(np.array(known + others, np.uint64))
    assert found.tolist() == [known.index(key) if key in known else -1 for key in known + others]


def test_a_text_holds_each_of_its_known_ngrams_once():
    keys = Ngrams.of(TEXTS[:3]).keys
    presence = Ngrams.of(TEXTS, Columns(keys)).presence().toarray()
    np.testing.assert_array_equal(presence, [np.isin(keys, Ngrams.of([text]).keys) for text in TEXTS])


def test_evidence_is_the_smoothed_log_ratio():
    grams = Ngrams.of(TEXTS, Columns(Ngrams.of(TEXTS[:3]).keys))
    evidence = Evidence.of(grams.presence(), np.eye(3)[[0, 1, 2, 0, 1, 1]], np.array([1, 1, 0, 2, 1, 1.0]))
    counts = evidence.counts.toarray()
    totals = counts.sum(axis=0) + 1
    logs = np.vstack([np.log1p(counts * totals[-1] / totals / PRIOR), np.zeros(4)])  # last: unknown
    ratios = np.c_[logs[:, :-1] - logs[:, -1:], logs[:, -1] / 4]
    chars = [ratios[grams.chars[grams.starts[kind] : grams.starts[kind + 1]]] for kind in grams.types]
    means = np.array([2 * own.sum(axis=0) / ((own[:, -1] > 0).sum() + 2) for own in chars])
    found = evidence.at(grams, np.arange(len(means)))
    np.testing.assert_allclose(found, np.concatenate([ratios[grams.slots], means[:, None]], 1), rtol=6e-4, atol=1e-6)
    np.testing.assert_allclose(found, found.astype(np.float16), rtol=0, atol=1e-7)


@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_the_svm_is_liblinears_on_scaled_features(monkeypatch, index):
    monkeypatch.setattr(linear, "TOLERANCE", 1e-4)
    rng = np.random.default_rng(0)
    x = sparse.csr_matrix(rng.random((200, 50)) * (rng.random((200, 50)) < 0.1), dtype=np.float32)
    y, weights = np.sign(x @ rng.normal(size=50) + 0.3), rng.integers(3, size=200)
    scale = rng.uniform(0.5, 2, 50)
    peer = LinearSVC(C=0.25, tol=1e-8).fit(x.toarray() * scale, y, weights)
    x.indices, x.indptr = x.indices.astype(index), x.indptr.astype(index)
    w = linear.svm(x, *(each.astype(np.float32) for each in (y, 0.25 * weights, np.append(scale**2, 1))))
    np.testing.assert_allclose(w, np.append(peer.coef_[0] * scale, peer.intercept_), atol=1e-3)


@settings(seeded, max_examples=1500)
@given(st.lists(st.sampled_from([*"aDPoO83'-_,.!?:)/éÉ", "com", "12", "www"]), min_size=1, max_size=6).map("".join))
def test_the_shortcuts_split_and_fold_as_nltk_does(run):
    tokens = casual.TweetTokenizer(match_phone_numbers=False).tokenize(run)
    assert tokenizer._runs(run) == tokens
    for fold in (tokenizer._fold_links, tokenizer._fold_emoticons):
        assert folded(tokens, fold) == list(map(fold, tokens))
