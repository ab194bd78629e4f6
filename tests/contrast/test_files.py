"""From a file's columns to a design."""

import json

import pandas as pd
import pytest
from conftest import written

from gensim_classvec._command.main import run
from gensim_classvec.contrast import contrast_file

ROWS, GROUPS = written([("a", 0), ("b", 1)] * 8)
pytestmark = pytest.mark.filterwarnings("ignore:without groups")


@pytest.fixture
def study_of(tmp_path):
    def make(columns, **options):
        frame = pd.DataFrame({"text": [" ".join(row) for row in ROWS], "label": [row.label for row in ROWS]} | columns)
        frame.to_csv(tmp_path / "a.csv", index=False)
        return contrast_file(tmp_path / "a.csv", **{"words": ["bank"], "vector_size": 8} | options)

    return make


def by_group(*values):
    return [values[group % len(values)] for group in GROUPS]


def test_a_column_of_authors_is_found_and_named(study_of):
    with pytest.warns(UserWarning, match="'Speaker' is taken as the group"):
        assert study_of({"Speaker": GROUPS})["bank"].groups == {"a": 8, "b": 8}
    assert not study_of({"Speaker": GROUPS}, group=False).grouped
    assert not study_of({"speaker": GROUPS % 2}, label="speaker").grouped


@pytest.mark.parametrize(
    "columns, options, taken",
    [
        ({"president": [f"P{at}" for at in GROUPS % 8], "speech": [f"s{at}" for at in GROUPS]}, {}, "president"),
        ({"doc_id": GROUPS}, {}, "doc_id"),
        ({"member": [f"M{at}" for at in GROUPS], "age": GROUPS}, {"along": "age"}, "member"),
        ({"ideology": GROUPS / 7, "year": 1990 + GROUPS, "day": [f"2020-01-{1 + at:02}" for at in GROUPS]}, {}, None),
        ({"again": by_group("first", "second"), "town": [f"T{at}" for at in GROUPS // 2]}, {}, None),
        ({"title": [f"row {at}" for at in range(640)]}, {}, None),
        ({"side": by_group("left", "right"), "age": GROUPS}, {"along": "age"}, None),
        ({"president": [f"P{at}" for at in GROUPS]}, {"group": False}, None),
    ],
)
@pytest.mark.filterwarnings("ignore:.*taken as the group")
def test_names_that_divide_each_class_are_the_group(study_of, columns, options, taken):
    study = study_of(columns, **options)
    assert study.columns.get("group") == (taken and [taken]) and study.grouped == bool(taken)


@pytest.mark.filterwarnings("ignore:.*taken as the group", "ignore:.*left out")
def test_rows_without_text_do_not_hide_the_author(tmp_path):
    rows = [(" ".join(row), row.label, group) for row, group in zip(ROWS, GROUPS, strict=True)] + [("", "a", "")] * 700
    pd.DataFrame(rows, columns=["text", "label", "user"]).to_csv(tmp_path / "a.csv")
    assert contrast_file(tmp_path / "a.csv", words=["bank"], vector_size=8)["bank"].groups == {"a": 8, "b": 8}


def test_the_command_writes_by_the_axis_the_uses_and_the_columns(study_of, tmp_path, monkeypatch, capsys):
    study_of({"year": 1900 + GROUPS * 5, "who": GROUPS})
    monkeypatch.chdir(tmp_path)
    line = "contrast a.csv --group who --by year --by-bins 40 --words bank --vector-size 8 --axis t0w1:t1w1 -o"
    for output in ("table.csv --uses uses.csv", "report.html --json"):
        with pytest.raises(SystemExit) as stop:
            run(f"{line} {output}".split())
        assert not stop.value.code
    printed, table, uses = capsys.readouterr().out, pd.read_csv("table.csv"), pd.read_csv("uses.csv")
    result = json.loads(printed.splitlines()[-1])
    assert table["columns"][0] == "text: text; label: label; by: year; group: who" and "all words" in printed
    assert table["axis t0w1:t1w1 p"][0] == pytest.approx(result["axes"][0]["p"])
    assert table["distance 1920-1959"][0] == pytest.approx(result["words"][0]["by"]["1920-1959"]["distance"])
    assert len(uses) == sum(row.words.count("bank") for row in ROWS) and {"word", "by", "score"} < set(uses)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "by: year" in page and 'id="plot-axis0"' in page and "axis t0w1:t1w1 p" in page


@pytest.mark.parametrize(
    "columns, options, message",
    [
        ({"label": range(640)}, {"classes": None}, "--along"),
        ({"label": by_group("a", "b", "NA")}, {}, "'NA' is taken as a label.*--missing NA"),
        ({"by": by_group("Ann", "Bo", "NA")}, {"group": "by"}, "'NA' is taken as a group"),
        ({"by": by_group("Ann", "Bo", "Ａｎｎ")}, {"group": "by"}, "spell them alike"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_what_may_be_a_mistake_is_said(study_of, columns, options, message):
    columns = {"label": [at // 16 for at in range(640)]} if "classes" in options else columns
    with pytest.warns(UserWarning, match=message):
        study_of(columns, **{name: value for name, value in options.items() if value})


@pytest.mark.filterwarnings("ignore:.*left out")
@pytest.mark.parametrize(
    "labels, options, classes",
    [
        (("10", "9", "NA"), {}, ["9", "10"]),
        (("a", "b", "NA"), {"missing": ["NA"]}, ["a", "b"]),
        (
            ("1 March 2019", "20 January 2020", "n/a", "5 May 2018"),
            {},
            ["5 May 2018", "1 March 2019", "20 January 2020"],
        ),
        (("April", "February"), {}, ["February", "April"]),
    ],
)
def test_gaps_and_order(study_of, labels, options, classes):
    assert study_of({"label": by_group(*labels)}, **options).classes == classes


@pytest.mark.parametrize(
    "columns, options",
    [
        ({"era": by_group("old", "old", "old.", "old.")}, {"within": "era"}),
        ({"label": by_group("正面", "正面。", "负面")}, {}),
    ],
)
def test_near_twins_among_labels_and_strata_are_refused(study_of, columns, options):
    with pytest.raises(ValueError, match="spell them alike"):
        study_of(columns, **options)
    with pytest.warns(UserWarning, match="spell them alike"):
        study_of(columns, exact_labels=True, **options)


def test_several_strata_and_controls(study_of):
    columns = {"year": 1900 + GROUPS * 5, "house": by_group(*"uull"), "age": GROUPS**2 % 7, "by": GROUPS}
    options = {"group": "by", "within": ["house", "year"], "controls": "age"}
    for bins in (40, {"Year": 40}):
        assert (
            "each combination of house and year, and age as" in study_of(columns, within_bins=bins, **options).method()
        )
    with pytest.raises(ValueError, match="say which column"):
        study_of(columns, within=["year", "age"], within_bins=40)
    with pytest.raises(ValueError, match="the column 'house'.*no number"):
        study_of(columns, along="house")


def test_an_empty_column_of_texts_is_named(study_of):
    with pytest.raises(ValueError, match="'text' has no text in any row"):
        study_of({"text": " "})


def test_a_dotted_name_reaches_the_author(tmp_path):
    lines = [
        {"text": " ".join(row), "label": row.label, "user": {"name": f"u{group}", "posts": at}}
        for at, (row, group) in enumerate(zip(ROWS, GROUPS, strict=True))
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    pd.DataFrame(lines).to_parquet(tmp_path / "a.parquet")
    for name in ("a.jsonl", "a.parquet"):
        assert contrast_file(tmp_path / name, group="user.name", vector_size=8)["bank"].groups == {"a": 8, "b": 8}
    for group, message in (("user", "holds objects"), ("user.id", "empty in every row")):
        with pytest.raises(ValueError, match=message):
            contrast_file(tmp_path / "a.jsonl", group=group)
