"""The examples, run as a user would."""

import ast
import csv
import importlib
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import planted

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
ACCURACY = r"Held-out accuracy: (\d+\.\d)%"
EXAMPLES = {
    "demo": 85,
    "cnn_by_hand": 70,
    "from_texts_to_shares": 65,
    "many_classes": 50,
    "pretrained_vectors": 65,
    "hurricane_sandy": 90,
    "from_gensim": "gensim.models.word2vec.Word2Vec",
    "two_corpora": "nltk:",
    "four_methods": "Documents near",
    "topics": "LDA's words",
    "state_of_the_union": "bank: distance",
}


def write_tweets(path, rows, header=("text", "label")):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def test_every_example_is_listed():
    assert {path.stem for path in (ROOT / "examples").glob("*.py")} == {
        *EXAMPLES,
        "docstrings",
        "pytorch_cnn",
        "serve",  # see test_serving.py
    }


def test_the_pytorch_example_needs_no_keras():
    program = "import runpy, sys; sys.modules.update(keras=None, tensorflow=None); runpy.run_path('pytorch_cnn.py')"
    out = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT / "examples", text=True)
    accuracy, majority = map(float, re.findall(r"([\d.]+)%", out))
    assert accuracy > majority + (100 - majority) / 3


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example(name, labelled, tmp_path, monkeypatch, capsys, recwarn):
    write_tweets(
        tmp_path / "crisislex-t6" / "2012_Sandy_Hurricane-ontopic_offtopic.csv",
        [
            (
                " ".join(row) + " power hit" + " hurricane" * (row.label == "storm"),
                "on-topic" if row.label == "storm" else "off-topic",
            )
            for row in labelled
        ],
        (" tweet", " label"),
    )
    speeches = [
        (" ".join(row), ("Democratic", "Republican")[at // 20 % 2], 1900 + at // 10, at // 20, at // 10)
        for at, row in enumerate(planted(1000))
    ]
    write_tweets(tmp_path / "state-of-the-union.csv.gz", speeches, ("text", "party", "year", "president", "speech"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.setattr(sys, "argv", [name, "."][: 1 + (name in ("hurricane_sandy", "state_of_the_union"))])
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    out, expected = capsys.readouterr().out, EXAMPLES[name]
    assert expected in out if isinstance(expected, str) else float(re.search(ACCURACY, out)[1]) >= expected
    if name == "demo":
        assert not [warning for warning in recwarn if warning.category is UserWarning]
        accuracy, by_rule = map(float, re.findall(r"([\d.]+)%", out.splitlines()[-1]))
        assert accuracy > by_rule + 10


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "benchmarks").glob("*.py")))
def test_a_benchmark_finds_the_names_that_it_imports(name):
    for node in ast.walk(ast.parse((ROOT / "benchmarks" / f"{name}.py").read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("gensim_classvec"):
            module = importlib.import_module(node.module)
            assert [alias.name for alias in node.names if not hasattr(module, alias.name)] == []
