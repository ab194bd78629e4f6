"""What docs/code.md says of the package's shape."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "gensim_classvec"
SOURCES = {
    path.relative_to(PACKAGE).with_suffix("").as_posix().removesuffix("/__init__"): ast.parse(path.read_text("utf-8"))
    for path in (*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi"))
}


def imports(name):
    """The package's modules that this one imports anywhere, even inside a function or only for types."""
    folder = (name if (PACKAGE / name).is_dir() else name.rpartition("/")[0]).split("/")
    for node in ast.walk(SOURCES[name]):
        if isinstance(node, ast.ImportFrom) and node.level:
            above = list(filter(None, folder))
            base = above[: len(above) - node.level + 1] + (node.module or "").split(".")
            for alias in node.names:
                whole = "/".join(filter(None, [*base, alias.name]))
                yield whole if whole in SOURCES else whole.rpartition("/")[0]


GRAPH = {name: set(imports(name)) - {""} for name in SOURCES if name != "__init__"}
GRAPH["class_word2vec"].remove("contrast")  # `model.contrast` forwards to it, when it is called: see the test below


def test_each_layer_imports_only_those_above_it():
    table = (ROOT / "docs/code.md").read_text("utf-8").partition("## The layers")[2].partition("\n## ")[0]
    rows = [re.findall(r"`([\w/]+?)(?:/|\.py)`", cell) for cell in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)]
    level = {name: at for at, row in enumerate(rows) for name in row}

    def layer(module):
        return next(name for name in level if f"{module}/".startswith(f"{name}/"))

    pairs = {(layer(name), layer(other)) for name in GRAPH if name != "_train" for other in GRAPH[name]}
    assert len(pairs) > 40 and not [pair for pair in pairs if pair[0] != pair[1] and level[pair[0]] <= level[pair[1]]]


def test_no_modules_import_each_other():
    assert len(list(TopologicalSorter(GRAPH).static_order())) == len(GRAPH)
    named = [path for path in PACKAGE.rglob("*.py") if '("gensim_classvec")' in path.read_text("utf-8")]
    assert [path.name for path in named] == ["notices.py"], "only the logger is found by the package's name"


def test_a_back_end_knows_no_model():
    back_ends = [name for name in GRAPH if name.startswith(("_train/cpu", "_train/gpu", "_train/cluster"))]
    assert len(back_ends) > 10
    for name in back_ends:
        assert not [other for other in GRAPH[name] if other.startswith("_train/model")]
        assert "model" not in {node.arg for node in ast.walk(SOURCES[name]) if isinstance(node, ast.arg)}


def test_the_class_tables_do_their_job_without_the_side_products(tmp_path):
    program = """if True:
        import sys
        from gensim_classvec import ClassWord2Vec, SequenceEncoder, load_tables, tokenize
        model = ClassWord2Vec([tokenize("water rose"), tokenize("boil water")] * 50, labels=["storm", "recipe"] * 50)
        model.compare("water"), model.export("tables"), model.save("model"), SequenceEncoder(load_tables("tables"))
        print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).split()
    ours = {name.split(".")[1].lstrip("_") for name in loaded if name.startswith("gensim_classvec.")}
    assert "classes" in ours and ours.isdisjoint({"contrast", "classify", "classifier", "report", "tables", "command"})


def test_a_class_name_means_one_thing():
    """The kernel has its own form of each of an objective's arrays, under the same name."""
    trees = [tree for name, tree in SOURCES.items() if not name.startswith("_train/kernel")]
    names = Counter(node.name.lstrip("_") for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert len(names) > 150 and [name for name, count in names.items() if count > 1] == []
