"""A file's text, rows and labels are those that the user meant, or the message names the option that settles it."""

import csv
from datetime import datetime, timezone

import openpyxl
import pandas as pd
import pytest
from conftest import labelled_rows

from gensim_classvec import ClassWord2Vec
from gensim_classvec._command.main import run
from gensim_classvec.contrast import binned
from gensim_classvec.readers import read_labelled, read_table, write_csv

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(header, rows):
        with open("a.csv", "w", newline="") as file:
            csv.writer(file).writerows([header.split(","), *rows])
        return "a.csv"

    return write


def command(line, capsys):
    with pytest.raises(SystemExit) as stop:
        run(line.split())
    return stop.value.code or 0, capsys.readouterr().err


@pytest.mark.parametrize(
    "options", [("Yes", "Yes, often", "No, never"), ("$0 - $24,999", "$25,000 - $49,999", "$50,000 or more")]
)
def test_answers_may_hold_commas(table, options):
    assert read_labelled(table("text,label", [("a b", option) for option in options]))[1] == list(options)


def test_what_is_written_is_read_back(tmp_path):
    written = pd.DataFrame({"-text": ["=1+1", "'=quoted", "'tis", "@you", "-5"], "label": list("+-+-+")})
    with open(tmp_path / "a.csv", "w", newline="") as file:
        write_csv(written, file)
    assert read_table(tmp_path / "a.csv").to_dict("list") == written.to_dict("list")


def test_a_question_that_repeats_is_not_the_text(table):
    path = table("question,feedback,label", [(f"Q{at % 2}?", f"it was night {at}", "ab"[at % 2]) for at in range(20)])
    with pytest.raises(ValueError, match="'feedback' has many: choose one with --text"):
        read_labelled(path)
    assert read_labelled(path, text="question")[0][0] == "Q0?"


def test_a_rejected_label_is_no_example(table):
    path = table("text,label,answer", [("a", "x", "accept"), ("b", "x", "reject"), ("c", "y", "accept")])
    with pytest.raises(ValueError, match="'answer' .* pass --missing reject"):
        read_labelled(path)
    assert read_labelled(path, missing=["reject"])[1] == ["x", None, "y"]
    assert read_labelled(path, exact_labels=True)[1] == ["x", "x", "y"]


@pytest.mark.parametrize("ticks", [("1", "1"), ("x", "x"), ("Price", "Late delivery")])
def test_a_row_with_no_tick_has_two_readings(table, ticks):
    path, names = table("text,price,late", [("a", ticks[0], ""), ("b", "", ""), ("c", *ticks)]), ["price", "late"]
    with pytest.raises(ValueError, match="row 2 is empty in every"):
        read_labelled(path, label=names)
    assert read_labelled(path, label=names, exact_labels=True)[1] == [["price"], [], names]
    assert read_labelled(path, label=names, missing=[""])[1] == [["price"], None, names]


def test_unix_times_may_be_old():
    times = [datetime(year, 6, 1, tzinfo=timezone.utc).timestamp() for year in (1961, 1975, 2012)]
    assert binned([str(int(1000 * time)) for time in times], [1980]) == ["1961-1979", "1961-1979", "1980-2012"]


def test_a_workbook_rounds_as_excel_does(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["rating"])
    for value, form in (2.5, "0"), (-0.5, "0"), (1.005, "0.00"), (0.125, "0%"):
        book.active.append([value])
        book.active.cell(book.active.max_row, 1).number_format = form
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx")["rating"].tolist() == ["3", "-1", "1.01", "13%"]


def test_the_command_names_its_columns_and_writes_over_no_data(table, tmp_path, capsys):
    table("id,review,sentiment", [(at, " ".join(row), row.label) for at, row in enumerate(labelled_rows(100))])
    status, said = command("train a.csv --recipe fast -o model", capsys)
    assert status == 0 and "text is the column 'review'" in said and "'sentiment', which starts with '" in said
    assert "text is the column 'review'" in command("predict model a.csv -o b.csv", capsys)[1]
    assert "b.csv is not a model" in command("train a.csv --recipe fast -o b.csv", capsys)[1]
    assert "is an input too" in command(f"predict model {tmp_path} -o b.csv", capsys)[1]


@pytest.mark.parametrize(
    "line", ["compare m water", "export m -o v", "train a.csv --pretrained m --embeddings-only -o n"]
)
def test_the_command_unpickles_only_when_told_to(table, line, capsys):
    table("text,label", [(" ".join(row), row.label) for row in labelled_rows(100)])
    ClassWord2Vec(labelled_rows(100), vector_size=4, epochs=1).save("m")
    assert command(line, capsys) == (
        1,
        "classvec: m is a pickle, which can run any code: pass --trust-pickle if you trust it\n",
    )
    assert command(f"{line} --trust-pickle", capsys)[0] == 0


def test_a_first_row_of_data_is_not_lost_as_a_header(table):
    path = table("it was good,pos", [("it was bad", "neg"), ("fine", "pos")])
    with pytest.raises(ValueError, match="pass --no-header"):
        read_labelled(path, text=1, label=2)
    assert read_labelled(path, text=1, label=2, header=False)[1] == ["pos", "neg", "pos"]
