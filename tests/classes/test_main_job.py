"""Labels beside the tokens, sorted classes, and an encoder that remembers their names."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from gensim_classvec import ClassWord2Vec, SequenceEncoder, TaggedSentence
from gensim_classvec.annotate import add_lemmas

TOKENS, LABELS = [["flood", "water"], ["salt", "water"]] * 20, [1, 0] * 20
OPTIONS = {"vector_size": 4, "workers": 1, "sample": 0}


class Stream:
    def __iter__(self):
        return iter(TOKENS)


def test_every_way_to_give_labels_gives_one_model():
    expected = ClassWord2Vec(list(map(TaggedSentence, TOKENS, LABELS)), **OPTIONS)
    assert expected.classes == [0, 1] and expected.uses("flood") == {0: 0, 1: 20}
    given = [(TOKENS, LABELS), (pd.Series(TOKENS), np.array(LABELS)), (iter(TOKENS), LABELS), (Stream(), LABELS)]
    for sentences, labels in [*given, (list(zip(TOKENS, LABELS, strict=True)), None)]:
        model = ClassWord2Vec(sentences, labels=labels, **OPTIONS)
        np.testing.assert_array_equal(model.class_wv[1].vectors, expected.class_wv[1].vectors)


@pytest.mark.parametrize("count", [39, 41])
def test_each_sentence_needs_a_label(count):
    with pytest.raises(ValueError, match=f"40 sentences and {count} labels"):
        ClassWord2Vec(TOKENS, labels=[0] * count)


def test_a_saved_encoder_names_the_outputs(tmp_path):
    SequenceEncoder(ClassWord2Vec(TOKENS, labels=["storm", "recipe"] * 20, **OPTIONS)).save(tmp_path / "encoder.json")
    encode = SequenceEncoder.load(tmp_path / "encoder.json")
    assert encode.targets(["storm", "recipe"]).tolist() == [1, 0] and encode.labels([[0.2, 0.8]]) == ["storm"]
    with pytest.raises(ValueError, match="'hail' is not among the classes"):
        encode.targets(["hail"])


def test_an_annotated_corpus_splits():
    train, test = train_test_split(add_lemmas(TOKENS, str.upper), test_size=10)
    assert (len(train), len(test)) == (30, 10) and test[0].attributes["lemma"][1] == "WATER"
