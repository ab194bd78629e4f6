"""An encoder gives the vectors that its makers publish."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from gensim_classvec._support.vectors import unit
from gensim_classvec._text.encoder import LibraryEncoder, SentenceEncoder
from gensim_classvec._text.onnx import OnnxEncoder

TINY = Path(__file__).parents[1] / "released/encoder-2"  # each token's state is its row of a table
TABLE = onnx.numpy_helper.to_array(onnx.load(TINY / "onnx/model.onnx").graph.initializer[0])
TEXTS = ["The water is rising.", "", "Wir kochen heute Nudeln, und morgen Reis.", "salt and flour " * 120]
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
downloads = pytest.mark.skipif(not os.environ.get("CI"), reason="downloads a model, so it runs only where CI is set")


def tiny(tmp_path, **files):
    folder = shutil.copytree(TINY, tmp_path / "encoder")
    for name, content in files.items():
        (folder / f"{name.replace('pooling', '1_Pooling/config')}.json").write_text(json.dumps(content))
    return folder


@pytest.mark.parametrize(
    "files, expected",
    [
        ({}, TABLE[1:4].max(axis=0)),
        ({"pooling": {"pooling_mode": "cls"}}, TABLE[1]),
        ({"config_sentence_transformers": {"truncate_dim": 2}}, TABLE[1:4, :2].max(axis=0)),
        ({"pooling": {"pooling_mode_lasttoken": True, "pooling_mode_mean_tokens": False}}, TABLE[3]),
        ({"pooling": {}, "sentence_bert_config": {"max_seq_length": 2}}, TABLE[1:3].mean(axis=0)),
        (
            {"pooling": {}, "tokenizer_config": {"model_max_length": 2, "truncation_side": "left"}},
            TABLE[2:4].mean(axis=0),
        ),
    ],
)
def test_the_light_path_follows_the_models_settings(tmp_path, files, expected):
    encoder = SentenceEncoder(tiny(tmp_path, **files))
    for each in (encoder, pickle.loads(pickle.dumps(encoder))):
        np.testing.assert_allclose(each(["salt", "flood rain wind", ""])[1], unit(expected), atol=1e-6)


@pytest.mark.parametrize(
    "files, message",
    [
        ({"pooling": {"pooling_mode": "weightedmean"}}, "pooling 'weightedmean'"),
        ({"pooling": {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": True}}, r"pooling 'cls\+mean'"),
        ({"modules": [{"type": "models.Dense", "path": "2_Dense"}]}, "Dense"),
        ({"config_sentence_transformers": {"prompts": {"q": "query: "}, "default_prompt_name": "q"}}, "prompt"),
    ],
)
def test_an_onnx_file_alone_that_it_cannot_run_exactly_is_refused(tmp_path, files, message):
    with pytest.raises(ValueError, match=message):
        SentenceEncoder(tiny(tmp_path, **files))


def test_an_input_that_it_cannot_give_is_named(tmp_path):
    model = onnx.load(path := tiny(tmp_path) / "onnx/model.onnx")
    model.graph.input.append(onnx.helper.make_tensor_value_info("task_id", onnx.TensorProto.INT64, []))
    onnx.save(model, path)
    with pytest.raises(ValueError, match="input 'task_id'"):
        SentenceEncoder(path.parents[1])


def test_a_tasks_head_is_not_taken_for_a_sentence_vector(tmp_path):
    model = onnx.load(path := tiny(tmp_path) / "onnx/model.onnx")
    model.graph.output[0].name = model.graph.node[-1].output[0] = "logits"
    onnx.save(model, path)
    with pytest.raises(ValueError, match="task's head"):
        SentenceEncoder(path.parents[1])


def test_a_folders_own_code_is_never_run(tmp_path):
    folder = tiny(tmp_path, modules=[{"idx": 0, "name": "0", "path": "", "type": "own.Module"}])
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "model.safetensors").touch()
    with pytest.raises(ValueError, match="names code of its own"):
        SentenceEncoder(folder)
    assert not (tmp_path / "ran").exists()


def apart(code, *arguments):
    """PyTorch is kept out of the tests' own process, which has TensorFlow."""
    done = subprocess.run(
        [sys.executable, "-c", f"if True:{code}", *arguments], capture_output=True, text=True, timeout=280
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and /proc")
@pytest.mark.parametrize("name", [TINY, pytest.param(MINILM, marks=downloads)])
def test_a_forked_worker_exits_and_threads_keep_to_the_cores(name):
    code = """
        import os, signal, sys
        os.environ.pop("OMP_NUM_THREADS", None)
        from gensim_classvec._text.encoder import SentenceEncoder
        texts = ["flood rain " * n for n in range(1, 30)]
        encoder = SentenceEncoder(sys.argv[1])
        expected = encoder(texts)
        if not (child := os.fork()):
            signal.alarm(60)
            for own in os.listdir("/proc/self/task"):  # as taskset -a does
                os.sched_setaffinity(int(own), {min(os.sched_getaffinity(0))})
            same = abs(encoder(texts) - expected).max() < 1e-5
            encoder = SentenceEncoder(sys.argv[1])
            encoder(texts)
            sys.exit(not same or any(len(os.sched_getaffinity(int(own))) > 1 for own in os.listdir("/proc/self/task")))
        print(os.waitpid(child, 0)[1])"""
    assert apart(code, name) == "0\n"


@downloads
def test_the_two_paths_agree_and_the_library_runs_every_other_model(tmp_path):
    code = f"""
        import shutil, sys, numpy as np
        from gensim_classvec import ClassVecClassifier
        from gensim_classvec._text.encoder import SentenceEncoder
        from gensim_classvec._text.hub import Files
        texts, folder = {TEXTS!r}, sys.argv[1]
        theirs, light = SentenceEncoder({MINILM!r}), Files("Xenova/all-MiniLM-L6-v2", None, True)
        light.fetch("onnx/model.onnx")
        shutil.copytree(Files({MINILM!r}, None, True).folder, folder + "/both")
        shutil.copy(light.folder / "onnx/model.onnx", folder + "/both")
        ours = SentenceEncoder(folder + "/both")
        print(type(ours._model).__name__, type(theirs._model).__name__, abs(ours(texts) - theirs(texts)).max())

        from sentence_transformers import SentenceTransformer, models
        made = SentenceTransformer({MINILM!r}, prompts={{"q": "query: "}}, default_prompt_name="q")
        made.append(models.Dense(384, 16))
        made.save(folder + "/dense", create_model_card=False)
        shutil.copy(light.folder / "onnx/model.onnx", folder + "/dense")
        print(abs(SentenceEncoder(folder + "/dense")(texts) - made.encode(texts, normalize_embeddings=True)).max())

        for name in ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "intfloat/e5-small-v2"):
            examples = ["heavy rain", "a flood", "strong wind", "bake bread", "boil pasta", "fry an egg"]
            ClassVecClassifier(recipe="fast", encoder=name).fit(examples, [1, 1, 1, 0, 0, 0]).save(folder + "/m")
            print(*ClassVecClassifier.load(folder + "/m").predict(["thunderstorm", "cook dinner"]))"""
    first, second, *answers = apart(code, tmp_path).splitlines()
    light, library, gap = first.split()
    assert (light, library) == (OnnxEncoder.__name__, LibraryEncoder.__name__) and max(float(gap), float(second)) < 1e-4
    assert answers == ["1 0"] * 2
