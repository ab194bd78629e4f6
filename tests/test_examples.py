"""The examples, the README's snippets and the manual, run as a user would."""

import csv
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import planted

from gensim_classvec._command.main import run

ROOT = Path(__file__).parents[1]
ACCURACY = r"Held-out accuracy: (\d+\.\d)%"
EXAMPLES = {
    "demo": 85,
    "cnn_by_hand": 70,
    "many_classes": 50,
    "pretrained_vectors": 65,
    "hurricane_sandy": 90,
    "from_gensim": "gensim.models.word2vec.Word2Vec",
    "two_corpora": "nltk:",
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
def test_an_example(name, labelled, tmp_path, monkeypatch, capsys):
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
    runpy.run_path(ROOT / "examples" / f"{name}.py", run_name="__main__")
    out, expected = capsys.readouterr().out, EXAMPLES[name]
    assert expected in out if isinstance(expected, str) else float(re.search(ACCURACY, out)[1]) >= expected
    if name == "demo":
        accuracy, by_rule = map(float, re.findall(r"([\d.]+)%", out.splitlines()[-1]))
        assert accuracy > by_rule + 10


@pytest.mark.filterwarnings("default")
def test_the_readme(labelled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("tweets.csv", "new.csv"):
        write_tweets(tmp_path / name, [(" ".join(row), row.label) for row in labelled])
    speeches = [(" ".join(row), row.label, at // 25) for at, row in enumerate(planted(1000))]
    write_tweets(tmp_path / "speeches.csv", speeches, ("text", "party", "speaker"))
    readme, names = (ROOT / "README.md").read_text("utf-8"), {}
    for snippet in re.findall(r"```python\n(.*?)```", readme, re.DOTALL):
        exec(snippet, names)
    assert names["classifier"].predict(["flood"]).tolist() == ["storm"]
    for line in re.findall(r"^classvec .*", readme, re.MULTILINE):
        with pytest.raises(SystemExit) as stop:
            run(shlex.split(line, comments=True)[1:])
        assert not stop.value.code
    assert (tmp_path / "out.csv").exists() and (tmp_path / "report.html").exists()


def test_the_manual_builds(tmp_path):
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict", "-q", "-d", tmp_path], cwd=ROOT, check=True)
    assert "most_shifted" in (tmp_path / "api" / "index.html").read_text("utf-8")
