"""gensim's own Word2Vec, Doc2Vec and FastText tests, run against our classes."""

import unittest

import pytest
from gensim.test import test_doc2vec, test_fasttext, test_word2vec

import gensim_classvec
from gensim_classvec.fasttext import load_facebook_model

pytestmark = pytest.mark.slow


class View:
    """One of gensim's modules, with one class swapped."""

    def __init__(self, module, **swapped):
        self._module = module
        vars(self).update(swapped)

    def __getattr__(self, name):
        return getattr(self._module, name)


@pytest.fixture(autouse=True)
def our_classes(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(test_word2vec, "word2vec", View(test_word2vec.word2vec, Word2Vec=gensim_classvec.Word2Vec))
    monkeypatch.setattr(test_doc2vec, "doc2vec", View(test_doc2vec.doc2vec, Doc2Vec=gensim_classvec.Doc2Vec))
    monkeypatch.setattr(test_fasttext, "FT_gensim", gensim_classvec.FastText)
    monkeypatch.setattr("gensim.models.fasttext.load_facebook_model", load_facebook_model)


CASES = {
    name: case
    for module in (test_word2vec, test_doc2vec, test_fasttext)
    for name, case in vars(module).items()
    if isinstance(case, type) and issubclass(case, unittest.TestCase)
}
globals().update(CASES)
globals().update(
    {
        f"{name}_fasttext": test
        for name, test in vars(test_fasttext).items()
        if name.startswith("test_") and callable(test)
    }
)


def test_the_suite_is_whole_and_sees_our_classes():
    assert sum(len(unittest.defaultTestLoader.getTestCaseNames(case)) for case in CASES.values()) >= 208
    assert test_word2vec.word2vec.Word2Vec is gensim_classvec.Word2Vec
    assert test_doc2vec.doc2vec.Doc2Vec is gensim_classvec.Doc2Vec
    assert test_fasttext.FT_gensim is gensim_classvec.FastText
