"""gensim's own Word2Vec and Doc2Vec tests, run against our classes."""

import unittest

import pytest
from gensim.test import test_doc2vec, test_word2vec

import gensim_classvec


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


CASES = {
    name: case
    for module in (test_word2vec, test_doc2vec)
    for name, case in vars(module).items()
    if isinstance(case, type) and issubclass(case, unittest.TestCase)
}
globals().update(CASES)


def test_the_suite_is_whole_and_sees_our_classes():
    assert sum(len(unittest.defaultTestLoader.getTestCaseNames(case)) for case in CASES.values()) >= 130
    assert test_word2vec.word2vec.Word2Vec is gensim_classvec.Word2Vec
    assert test_doc2vec.doc2vec.Doc2Vec is gensim_classvec.Doc2Vec
