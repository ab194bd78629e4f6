"""Serving without TensorFlow, the fast recipe, encoders, few examples, and decisions."""

import json
import os
import pickle
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest
from conftest import labelled_rows
from scipy import sparse

from gensim_classvec import ClassVecClassifier
from gensim_classvec._command.main import run
from gensim_classvec.classifier import likely_mislabelled
from gensim_classvec.contrast import contrast_file
from gensim_classvec.tokens import tokenize

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
TEXTS, LABELS = map(list, zip(*((" ".join(row), row.label) for row in labelled_rows(200)), strict=True))
MINILM = "Xenova/all-MiniLM-L6-v2"


def fast(**options):
    return ClassVecClassifier(recipe="fast", random_state=0, **options)


class Letters:
    def __init__(self, salt=0):
        self.salt = salt

    def encode(self, texts):
        return [
            np.bincount([zlib.crc32(word.encode(), self.salt) % 64 for word in text.split()], minlength=64)
            for text in texts
        ]


def test_loading_predicting_and_the_fast_recipe_need_no_tensorflow():
    code = """if True:
        import sys, numpy as np; sys.modules.update(tensorflow=None, keras=None)
        from gensim_classvec import ClassVecClassifier
        for name in ("ClassVecClassifier", "classifier-paper"):
            p = ClassVecClassifier.load(f"{name}-1.model").predict_proba(["The FLOOD and the wind!"])
            print(np.allclose(p[0], np.load(f"{name}-1.npy")[0], atol=1e-5))
        model = ClassVecClassifier(recipe="fast").fit(["good day", "bad day"] * 9, [True, False] * 9)
        print(*model.predict(["good"]))"""
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "tests/released", text=True).split()
        == ["True"] * 3
    )


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threads_and_a_forked_child_predict_and_a_fit_there_says_why_not():
    model = ClassVecClassifier(vector_size=8, filters=4, epochs=1, widths=(2, 5), random_state=0).fit(TEXTS, LABELS)
    expected = model.predict_proba(TEXTS)
    with ThreadPoolExecutor(4) as pool:
        assert all(np.allclose(p, expected) for p in pool.map(model.predict_proba, [TEXTS] * 8))
    assert len(model.network_.inputs) == 4
    if not (child := os.fork()):
        try:
            assert np.allclose(model.predict_proba(TEXTS), expected)
            model.fit(TEXTS, LABELS)
        except RuntimeError as error:
            os._exit("forked" not in str(error))
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_the_forking_server():
    command = [sys.executable, ROOT / "examples/serve.py", ROOT / "tests/released/ClassVecClassifier-1.model", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port, answers = int(server.stdout.readline().split()[-1]), []
            for body in (["flood and rain", "salt dough"], "one text"):
                connection = HTTPConnection("127.0.0.1", port, timeout=60)
                connection.request("POST", "/", json.dumps(body))
                answers.append(json.load(connection.getresponse()))
        finally:
            server.kill()
    assert [labels[0][0] for labels in answers[0]] == ["storm", "recipe"] and "list of texts" in answers[1]


def test_an_encoder_object_is_named_again_on_loading(tmp_path):
    model = fast(encoder=Letters()).fit(TEXTS, LABELS)
    model.save(tmp_path / "m")
    for other in (ClassVecClassifier.load(tmp_path / "m", encoder=Letters()), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(other.predict_proba(TEXTS), model.predict_proba(TEXTS))
    for encoder, message in ((None, "pass it to load"), (Letters(1), "not the encoder")):
        with pytest.raises(ValueError, match=message):
            ClassVecClassifier.load(tmp_path / "m", encoder=encoder)


@pytest.mark.skipif(not os.environ.get("CI"), reason="downloads a model, so it runs only where CI is set")
def test_minilm_knows_words_that_the_examples_lack(tmp_path, monkeypatch):
    texts = [
        "heavy rain",
        "a flood",
        "strong wind",
        "a gale",
        "bake bread",
        "boil pasta",
        "fry an egg",
        "stir the soup",
    ]
    fast(encoder=MINILM).fit(texts, ["storm"] * 4 + ["recipe"] * 4).save(tmp_path / "m")
    model = ClassVecClassifier.load(tmp_path / "m")
    assert model.predict(["hurricane", "cook dinner"]).tolist() == ["storm", "recipe"]
    assert len(model._fitted.members["encoder"].revision) == 40
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(FileNotFoundError, match=f"{MINILM}.*encoder="):
        ClassVecClassifier.load(tmp_path / "m")


def test_few_examples_are_all_judged_by_cross_validation():
    model = fast().fit(TEXTS[:10], LABELS[:10])
    assert model.validation_["targets"].sum(axis=0).tolist() == [5, 5] and model.score(TEXTS, LABELS) > 0.95
    rng = np.random.default_rng(0)
    noise = fast().fit([f"w{n} x{n}" for n in range(60)], rng.permutation(60) % 20)
    assert noise.validation_scores()["accuracy"] < 0.25


def test_decisions():
    model, new = fast().fit(TEXTS, LABELS), ["flood rain wind", "the and"]
    assert model.predict(new, min_probability=0.8).tolist() == ["storm", None]
    assert model.top_labels(new, 5)[0] == list(zip(["storm", "recipe"], model.predict_proba(new)[0, ::-1], strict=True))
    wrong = {"storm": "recipe", "recipe": "storm"}[model.predict(new)[1]]
    table = {
        row["min_probability"]: (row["coverage"], row["accuracy"])
        for row in model.evaluate(new, ["storm", wrong])["coverage"]
    }
    assert table[0] == (1, 0.5) and table[0.8] == (0.5, 1)


def test_the_cut_for_several_labels_is_chosen_on_held_out_rows():
    rng = np.random.default_rng(0)
    y = [["abc"[at % 3]] if rng.random() < 0.4 else [] for at in range(3000)]
    model = fast().fit([f"cue{at % 3}" for at in range(3000)], y)
    assert model.predict(["cue0"]) == [["a"]] and model.predict(["cue0"], min_probability=0.5) == [[]]


def test_mislabelled_rows_and_the_commands_options(tmp_path, monkeypatch, capsys):
    labels = ["recipe" if at in (4, 90) else label for at, label in enumerate(LABELS)]
    assert {(own["row"], own["suggested"]) for own in likely_mislabelled(TEXTS, labels)} == {
        (4, "storm"),
        (90, "storm"),
    }
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text("text,label\n" + "".join(map("{},{}\n".format, TEXTS, labels)))
    Path("b.csv").write_text("text,label\n" + "".join(map("{} again,{}\n".format, TEXTS, labels)))
    outputs = []
    for line in (
        "mislabelled a.csv --json",
        "train a.csv -o m --recipe fast",
        "predict m a.csv --top 2 --json",
        "evaluate m b.csv",
    ):
        with pytest.raises(SystemExit, match="^(0|None)?$"):
            run(line.split())
        outputs.append(capsys.readouterr().out)
    assert {own["row"] for own in json.loads(outputs[0])} == {5, 91} and "coverage" in outputs[3]
    assert json.loads(outputs[2])[0]["predicted"] == ["storm", "recipe"]


def test_scripts_without_spaces_are_segmented_only_when_asked(tmp_path):
    assert tokenize("洪水来了") == ["洪水来了"] and tokenize("洪水がABC น้ำท่วม", segment=True) == [
        *"洪水が",
        "abc",
        "น้ำ",
        "ท่",
        "ว",
        "ม",
    ]
    assert fast().fit(["洪水来了", "今天洪水", "面粉和盐", "今天面粉"], [1, 1, 0, 0]).predict(
        ["大洪水", "买面粉"]
    ).tolist() == [1, 0]
    rng, themes = np.random.default_rng(0), (["洪水", "大风", "海岸", "暴雨"], ["面粉", "食盐", "烤箱", "黄油"])
    lines = [
        "".join(rng.choice(themes[theme] + ["温度"] * (theme == at % 2), 8)) + f",{at % 2},{at // 40}\n"
        for at, theme in enumerate(rng.integers(2, size=800).tolist())
    ]
    (tmp_path / "a.csv").write_text("text,label,by\n" + "".join(lines), "utf-8")
    assert contrast_file(tmp_path / "a.csv", group="by", vector_size=16).top(1)[0].word == "温度"


def test_links_and_entities():
    assert tokenize("pic.twitter.com/XyZ AT&T; don&apos;t &lt;3") == [
        "pic.twitter.com/XyZ",
        "at",
        "&",
        "t",
        ";",
        "don't",
        "<3",
    ]


def test_the_wrong_kind_of_text_and_weights_for_an_absent_class():
    model = fast(class_weight={"storm": 1, "recipe": 2, "rare": 9}).fit(list(map(str.split, TEXTS)), LABELS)
    with pytest.warns(UserWarning, match="lists of tokens"):
        model.predict(["flood"])
    for texts in ([{"text": "flood"}], sparse.eye(2).tocsr(), np.ones((2, 3))):
        with pytest.raises((TypeError, ValueError), match="tokens"):
            model.predict(texts)


@pytest.mark.parametrize(
    "module, name, encoder", [("onnxruntime", "ORT", "encoder-2"), ("huggingface_hub", "HF_HUB", "no/folder")]
)
def test_telemetry_is_off_before_a_library_is_imported(module, name, encoder):
    """The hook ends the process at the import, so nothing could be sent even if the test failed."""
    code = f"""if True:
        import os, sys
        os.environ.pop("{name}_DISABLE_TELEMETRY", None)
        def stop(event, arguments):
            if event == "import" and arguments[0] == "{module}":
                print(os.environ.get("{name}_DISABLE_TELEMETRY"), flush=True)
                os._exit(0)
        sys.addaudithook(stop)
        from gensim_classvec import ClassVecClassifier
        ClassVecClassifier(recipe="fast", encoder="{encoder}").fit(["wet", "dry"], [0, 1])"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "tests/released", text=True) == "1\n"
