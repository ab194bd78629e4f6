"""gensim's own tests of phrases and of KeyedVectors, under the patch."""

import unittest

import pytest
from gensim.models.phrases import Phrases
from gensim.test import test_keyedvectors, test_phrases

from gensim_classvec import patch_gensim, unpatch_gensim


@pytest.fixture(autouse=True, scope="module")
def patched():
    patch_gensim()
    yield
    unpatch_gensim()


CASES = {
    name: case
    for module in (test_keyedvectors, test_phrases)
    for name, case in vars(module).items()
    if isinstance(case, type) and issubclass(case, unittest.TestCase)
}
globals().update(CASES)


def test_the_suite_is_whole_and_sees_our_steps():
    assert sum(len(unittest.defaultTestLoader.getTestCaseNames(case)) for case in CASES.values()) >= 89
    assert "gensim_classvec" in Phrases._learn_vocab.__code__.co_filename
