import copy
import subprocess
import sys

import keras
import numpy as np
import pytest
from gensim.models import KeyedVectors

from gensim_classvec import ClassWord2Vec
from gensim_classvec.cnn import SequenceEncoder, build_cnn, embedding_layer

pytestmark = pytest.mark.slow


@pytest.fixture
def kv():
    vectors = KeyedVectors(4)
    vectors.add_vectors(["the", "#storm", "@me", 7], np.arange(1, 17).reshape(4, 4) / 16)
    return vectors


def test_zero_is_padding_and_one_is_unknown(kv):
    ids = SequenceEncoder(kv)([["the", "#storm", "@me"], ["unheard", 7, 1], []])
    assert ids.dtype == np.int32 and ids.tolist() == [[2, 3, 4], [1, 5, 1], [0, 0, 0]]
    vectors = np.asarray(embedding_layer(kv)(ids))
    np.testing.assert_array_equal(vectors[0], kv.vectors[:3])
    assert not vectors[2].any()
    assert SequenceEncoder(kv, max_length=2)([["the"] * 5, []]).tolist() == [[2, 2], [0, 0]]
    with pytest.raises(TypeError, match="row 0 is a str"):
        SequenceEncoder(kv)(["the storm"])


@pytest.mark.parametrize("options", [{}, {"trainable": False, "share_towers": True, "widths": (2, 4)}])
def test_the_main_job_and_padding_changes_nothing(labelled, options):
    model = ClassWord2Vec(labelled, vector_size=8, sample=0, workers=1)
    encode, network = SequenceEncoder(model.wv), build_cnn(model.class_wv, 2, seed=0, **options)
    ids, y = encode([row.words[: 4 + at % 7] for at, row in enumerate(labelled)]), np.arange(400) % 2
    history = network.fit([ids, ids], y, epochs=4, verbose=0).history
    assert history["accuracy"][-1] > 0.9 and len(network.inputs) == 2
    tuned = not np.array_equal(network.get_layer("table_1").get_weights()[0][2:], model.class_wv["storm"].vectors)
    assert tuned == options.get("trainable", True)
    for text in ([], ["salt"], ["unheard", "flood", "water"]):
        alone, padded = encode([text]), encode([text, ["the"] * 40])
        np.testing.assert_allclose(network([alone] * 2)[0], network([padded] * 2)[0], atol=1e-6)
    np.testing.assert_allclose(network([np.zeros((1, 0), "int32")] * 2), network([encode([[]])] * 2), atol=1e-6)


def test_a_network_and_its_encoder_load_again(kv, tmp_path):
    encode, network = SequenceEncoder(kv), build_cnn([kv, kv, kv], n_classes=5)
    network.save(tmp_path / "cnn.keras")
    encode.save(tmp_path / "encoder.json")
    ids = SequenceEncoder.load(tmp_path / "encoder.json")([["@me", 7]])
    assert ids.tolist() == [[4, 5]]
    np.testing.assert_array_equal(keras.saving.load_model(tmp_path / "cnn.keras")([ids] * 3), network([ids] * 3))
    code = "import sys; sys.modules['gensim_classvec'] = None; import keras; keras.saving.load_model('cnn.keras')"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_the_users_image_format_changes_nothing(kv, request):
    ids, expected = np.array([[2, 3, 4]]), build_cnn([kv], seed=0)
    keras.config.set_image_data_format("channels_first")
    request.addfinalizer(lambda: keras.config.set_image_data_format("channels_last"))
    np.testing.assert_array_equal(build_cnn([kv], seed=0)([ids]), expected([ids]))


def test_evidence_is_a_words_log_share_less_its_mean_over_the_classes(kv):
    tables = [copy.deepcopy(kv), copy.deepcopy(kv)]
    tables[0].expandos["class_count"], tables[1].expandos["class_count"] = np.array([[50, 48, 2, 0], [50, 8, 2, 40]])
    network = build_cnn(tables, evidence=True, trainable=False)
    first, second = (network.get_layer(f"evidence_{at}").get_weights()[0][:, 0] for at in range(2))
    np.testing.assert_allclose(first / 3, [0, 0, 0, np.log(50 / 10) / 2, 0, np.log(2 / 42) / 2], atol=1e-6)
    np.testing.assert_allclose(second, -first, atol=1e-6)
    short, padded = np.array([[3, 5]]), np.array([[3, 5, 0, 0]])
    np.testing.assert_allclose(network([short] * 2), network([padded] * 2), atol=1e-6)
    with pytest.raises(ValueError, match="class_count"):
        build_cnn([kv, kv], evidence=True)
    with pytest.raises(ValueError, match="two or more"):
        build_cnn(tables[:1], evidence=True)
