import numpy as np
import pytest
from conftest import TOPICS

from gensim_classvec import ClassWord2Vec, TaggedSentence, Word2Vec
from gensim_classvec._support.vectors import unit
from gensim_classvec._train.cpu.sharing import sharing
from gensim_classvec._train.engine.backend import Phase

SMALL = {"vector_size": 12, "workers": 1, "min_count": 1, "sample": 0}


@pytest.fixture
def tagged(labelled):
    return [
        TaggedSentence(
            row.words,
            row.label,
            {
                "topic": {"storm": 70, "recipe": -1}[row.label],
                "initial": [None if w == "the" else w[0] for w in row.words],
            },
        )
        for row in labelled
    ]


@pytest.mark.parametrize("kind", [Word2Vec, ClassWord2Vec])
@pytest.mark.parametrize("sg", [0, 1])
@pytest.mark.parametrize("loss", [{}, {"hs": 1, "negative": 0}])
def test_a_topic_is_near_its_words(tagged, kind, sg, loss):
    model = kind(tagged, sg=sg, **SMALL, **loss)
    assert set(model.av) == {"topic", "initial"} and set(model.av["topic"].index_to_key) == {70, -1}
    for value, other in ((70, "recipe"), (-1, "storm")):
        assert not {word for word, _ in model.words_near("topic", value, 5)} & set(TOPICS[other])
    with pytest.raises(KeyError, match="no value 0"):
        model.words_near("topic", 0)


def test_composed_vectors_add_the_unit_value(tagged):
    model = Word2Vec(tagged, sg=1, attributes=["initial"], **SMALL)
    composed = model.composed_wv("initial")
    assert list(model.av) == ["initial"]
    np.testing.assert_allclose(composed["salt"], unit(model.wv["salt"]) + unit(model.av["initial"]["s"]), atol=1e-6)
    np.testing.assert_allclose(composed["the"], unit(model.wv["the"]), atol=1e-6)


def test_attributes_survive_saving_and_grow(tagged, tmp_path):
    Word2Vec(tagged, sg=1, **SMALL).save(tmp_path / "m", sep_limit=1)
    model = Word2Vec.load(tmp_path / "m")
    old, more = model.av["topic"][70].copy(), [TaggedSentence(["tap", "water"], attributes={"topic": 3, "by": "a"})] * 9
    model.build_vocab(more, update=True)
    model.train(more, total_examples=9, epochs=2)
    np.testing.assert_array_equal(model.av["topic"][70], old)
    np.testing.assert_allclose(
        model.composed_wv("topic")["tap"], unit(model.wv["tap"]) + unit(model.av["topic"][3]), atol=1e-6
    )
    np.testing.assert_allclose(model.composed_wv("initial")["tap"], unit(model.wv["tap"]), atol=1e-6)


def test_errors_name_the_attribute(tagged):
    with pytest.raises(ValueError, match="row 400: attribute 'initial' has 1 values for 2 words"):
        Word2Vec([*tagged, TaggedSentence(["a", "b"], attributes={"initial": ["a"]})])
    with pytest.raises(ValueError, match="'lemma'"):
        Word2Vec(tagged, attributes=["lemma"])


def test_a_long_run_shares_its_noise_among_fewer_tokens_if_they_have_attributes(labelled):
    """With tiles of 30, topics cost skip-gram four points on analogies."""

    def tile(**options):
        (objective,) = Word2Vec(labelled, sg=1, vector_size=4, epochs=1, **options)._parts().objectives(learn=True)
        return sharing(objective, Phase((objective,), 1e9, 0.025, True, False)).tile

    assert (tile(attributes=[]), tile(attributes=["label"])) == (30, 6)
