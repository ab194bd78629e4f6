"""The loop of the manual: find or name classes, label what `suggest` writes, train again, and estimate the shares."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

from gensim_classvec import ClassVecClassifier
from gensim_classvec._command.main import run

THEMES = ["sport", "money", "food"]


@pytest.fixture
def classvec(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    words = [[f"{theme}{letter}" for letter in rng.choice(list("abcdefghij"), 8)] for theme in THEMES * 120]
    texts = [" ".join([*own, own[0][:-1] * (at % 4 == 0), f"n{at}"]) for at, own in enumerate(words)]
    pd.DataFrame({"text": texts, "month": ["2024-01", "2024-02"] * 180}).to_csv("posts.csv", index=False)

    def command(line):
        with pytest.raises(SystemExit) as stop:
            run(shlex.split(line))
        return stop.value.code or 0, *capsys.readouterr()

    return command


def label(name):
    table = pd.read_csv(name)
    table["label"] = [text.split()[0][:-1] for text in table["text"]]
    table.to_csv(name, index=False)
    return table


def test_rounds_add_to_what_the_model_knew(classvec, tmp_path):
    words = " ".join(f"--polarity {theme}={theme}" for theme in THEMES)
    assert "suggest --check" in classvec(f"train posts.csv {words} -o model")[1]
    assert classvec("predict model posts.csv")[1].startswith("text,month,predicted,margin")
    assert "no probabilities" in classvec("predict model posts.csv --min-probability 0.8")[2]
    assert "suggest --check" in classvec("shares model posts.csv")[2]

    seen = set()
    for number in (1, 2):
        assert classvec(f"suggest model posts.csv --top 6 --check 40 -o round{number}.csv")[0] == 0
        table = label(f"round{number}.csv")
        assert table["purpose"].value_counts().to_dict() == {"check": 40, "teach": 6} and seen.isdisjoint(table["row"])
        seen |= set(table["row"])
        assert "may hold labels" in classvec(f"suggest model posts.csv -o round{number}.csv")[2]
        scores = json.loads(classvec(f"train posts.csv --from model --labels round{number}.csv -o model --json")[1])
        assert scores["rows"] == 40 * number and scores["accuracy_interval"][0] > 0.8
        model = ClassVecClassifier.load("model")
        assert (
            model.polarity_ == {theme: [theme] for theme in THEMES} and len(model._fitted.history.taught) == 6 * number
        )
    assert classvec("predict model posts.csv")[1].startswith("text,month,predicted,probability")

    status, out, _ = classvec(
        "shares model posts.csv --labels round1.csv --labels round2.csv --by month --json -o s.html"
    )
    shares = json.loads(out)
    assert status == 0 and [row["checked"] for row in shares["overall"]] == [80] * 3 and len(shares["by"]) == 6
    assert all(row["low"] < 1 / 3 < row["high"] for row in shares["overall"] + shares["by"])
    assert "2024-02" in (tmp_path / "s.html").read_text("utf-8")


def test_labels_from_another_file_are_found_again_or_missed_aloud(classvec, tmp_path):
    pd.DataFrame({"text": [f"{theme}a {theme}c z{at}" for at in range(4) for theme in THEMES]}).to_csv("few.csv")
    label("few.csv")
    classvec("train few.csv --unlabelled posts.csv --recipe fast -o model")
    assert classvec("train posts.csv --from model -o again")[0] == 0
    assert len(ClassVecClassifier.load("again")._fitted.history.taught) == 12
    (tmp_path / "few.csv").unlink()
    assert "12 texts that the earlier model had labels for" in classvec("train posts.csv --from model -o again")[2]


def test_found_classes_are_shown_and_give_way_to_the_users_names(classvec):
    status, out, _ = classvec("train posts.csv --classes 3 -o model")
    assert status == 0 and out.count("120 texts:") == 3
    assert classvec("compare model sporta")[0] == 0
    classvec("suggest model posts.csv --top 15 -o round1.csv")
    label("round1.csv")
    assert "other classes" in classvec("train posts.csv --from model --labels round1.csv -o model")[2]
    assert set(ClassVecClassifier.load("model").classes_) <= set(THEMES)
    assert "--classes 8" in classvec("train posts.csv -o model")[2]
