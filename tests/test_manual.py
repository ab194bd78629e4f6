"""The code in the README and in the guide, run as it stands. Small made-up files stand in for the user's."""

import ast
import csv
import re
import shlex
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import gensim
import numpy as np
import pandas as pd
import pytest
from conftest import labelled_rows
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import gensim_classvec
from gensim_classvec._command.main import run

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
GUIDE = re.findall(r"[\w-]+\.md", (ROOT / "mkdocs.yml").read_text("utf-8").split("Guide:")[1].split("Methods:")[0])
PAGES = ["README.md", *(f"docs/{name}" for name in GUIDE)]
POSTS = {
    "sport": ["football", "league", "goal", "won", "team", "match", "late", "coach"],
    "business": ["profit", "shares", "market", "bank", "sales", "firm", "price", "trade"],
    "other": ["garden", "music", "film", "paint", "novel", "song", "stage", "poem"],
}
# For each page, what must be true once its code has run.
OUTCOMES = {
    "README.md": "accuracy > 0.9 and predicted == ['storm'] and b'energy' in Path('report.html').read_bytes()",
    "docs/classes.md": "accuracy > 0.9 and 'flour' not in used and weights.shape == (len(storm) + 2, 50)",
    "docs/few-labels.md": "classifier.predict(['goal']) == ['sport'] and b'2024-0' in Path('shares.html').read_bytes()",
    "docs/gpu.md": "model.device == 'cuda' and 'water' in model.wv",
    "docs/classifier.md": "served.predict(['flood']) == ['storm']",
    "docs/attributes.md": "authors.index_to_key == ['a12', 'b7'] and vector.any()",
    "docs/gensim.md": "list(map(len, neighbours.values())) == [3, 3]",
    "docs/contrast.md": "study.top()[0].word == 'energy' and axis.p < 0.01 and len(change['energy'].by) == 2",
    "docs/command.md": "Path('out.csv').exists() and Path('vectors/manifest.json').exists()",
    "docs/files.md": "len(texts[0].split()) == 10 and 'predicted' in read_table('out.csv')",
    "docs/saving.md": "type(gensim.utils.SaveLoad.load('deployed.model')) is gensim.models.Word2Vec",
    "docs/distributed.md": "model.train_count and 'water' in model.wv",
}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def write(name, header, rows):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def speeches(rng):
    """Sixteen speakers, whose parties put "energy" beside different words."""
    for speaker in np.repeat(range(16), 15):
        fuels = ["energy", *(("oil", "coal"), ("solar", "wind"))[speaker % 2]] * 3
        words = [*rng.choice(fuels, 6), *(f"word{number}" for number in rng.integers(40, size=10))]
        yield " ".join(words), "RD"[speaker % 2], f"s{speaker}", 1980 + 20 * (speaker // 8), speaker // 8


def type_labels(name):
    table = pd.read_csv(name)
    table["label"] = [next(label for label in POSTS if set(POSTS[label]) & set(text.split())) for text in table["text"]]
    table.to_csv(name, index=False)


@pytest.fixture
def users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, tweets = np.random.default_rng(0), labelled_rows(200)
    write("tweets.csv", "text,label", [(" ".join(row), row.label) for row in tweets])
    write("new.csv", "text,label", [(" ".join(row.words[1:]), row.label) for row in tweets])
    tickets = [(" ".join(row.words[:3]), " ".join(row.words[3:]), row.label) for row in tweets]
    write("tickets.csv", "subject,body,team", tickets)
    posts = [(" ".join(rng.choice([*POSTS[label], "a", "the"], 8)), label) for label in list(POSTS) * 100]
    months = ["2024-01", "2024-02"] * 135
    write("posts.csv", "text,month", [(text, month) for (text, _), month in zip(posts[30:], months, strict=True)])
    sample = [(text, months[at], label * (at < 100)) for at, (text, label) in enumerate(posts[30:])]
    write("checked.csv", "text,month,label", sample)
    write("few.csv", "text,label", posts[:30])
    write("speeches.csv", "text,party,speaker,year,era", speeches(rng))
    Path("corpus.txt").write_text("".join(" ".join(row) + "\n" for row in tweets))
    gensim.models.Word2Vec(corpus_file="corpus.txt", vector_size=8, epochs=1).save("saved-by-gensim.model")
    monkeypatch.setattr("gensim_classvec.annotate._wordnet", lambda: None)  # it is a public data set too
    monkeypatch.setattr("gensim_classvec.annotate.wordnet_lemma", str.lower)
    yield
    gensim_classvec.unpatch_gensim()


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize("page", PAGES)
def test_a_page(page, users_files, capsys):
    if page == "docs/gpu.md" and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("needs a GPU")
    names = {}
    for language, code in blocks(page):
        if language == "python":
            capsys.readouterr()
            exec(code, names)
        elif language == "text":  # what the code before it prints
            assert capsys.readouterr().out == code
        for line in re.findall(r"^classvec .*", code, re.MULTILINE):
            if "--from" in line:
                type_labels("round1.csv")
            with pytest.raises(SystemExit) as stop:
                run(shlex.split(line, comments=True)[1:])
            assert not stop.value.code, capsys.readouterr().err
    assert eval(OUTCOMES[page], names | {"Path": Path, "gensim": gensim})


def installed_by(extra):
    """The distributions that this package names for an extra."""
    for requirement in map(Requirement, metadata.requires("gensim-classvec")):
        if requirement.marker is None or requirement.marker.evaluate({"extra": extra}):
            yield canonicalize_name(requirement.name)
            if requirement.name == "gensim-classvec":
                for other in requirement.extras:
                    yield from installed_by(other)


def imported_by(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")[0]


def test_the_readmes_install_is_all_that_the_examples_need():
    programs = [code for page in PAGES for language, code in blocks(page) if language == "python"]
    programs += [path.read_text("utf-8") for path in (ROOT / "examples").glob("*.py") if path.stem != "pytorch_cnn"]
    modules = {module for code in programs for module in imported_by(code)}
    modules -= {*sys.stdlib_module_names, "docstrings", "gensim_classvec"}
    installed, owners = {*installed_by("all"), "distributed"}, metadata.packages_distributions()  # Dask's own extra
    assert len(modules) > 5
    assert [module for module in modules if installed.isdisjoint(map(canonicalize_name, owners[module]))] == []


def test_the_manual_builds(tmp_path):
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--strict", "-q", "-d", tmp_path], cwd=ROOT, check=True)
    assert "most_shifted" in (tmp_path / "api" / "index.html").read_text("utf-8")
