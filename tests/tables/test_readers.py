import csv
import gzip
import io
import json
import tarfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_classvec.readers import ROW_LIMIT, read_labelled, read_table, write_csv

TEXTS = ['He said "no", twice; café', "two\nlines", "NA", "007"]
LABELS = ["NA", "None", "007", "very good"]
IDS = ["1234567890123456789", "2", "03", "4.50"]
ROWS = list(zip(IDS, TEXTS, LABELS, strict=True))


def as_csv(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return file.getvalue()


CLEAN = as_csv([("id", "text", "label"), *ROWS])
SAVED = {
    "clean.csv": CLEAN,
    "excel.csv": "\ufeff" + as_csv([("id", "Text", "Label"), *ROWS], delimiter=";", lineterminator="\r\n"),
    "mac.csv": as_csv([("id", "TWEET", "Class"), *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
    "spaces.csv": as_csv([(" id", " text ", " label "), *ROWS]),
    "gaps.csv": "\n" + as_csv([("id", "text", "label", ""), ("", "", ""), *ROWS, (), ("", " ", "", "")]),
    "title.csv": "Tweets, October; 2012\n;;\n" + as_csv([("id", "text", "label"), *ROWS], delimiter=";"),
    "hint.csv": "sep=,\n" + CLEAN,
    "tabs.tsv": as_csv([("id", "text", "label"), *ROWS], delimiter="\t"),
    "tabs.txt": as_csv([("id", "text", "label"), *ROWS], delimiter="\t"),
    "rows.jsonl": "\ufeff"
    + "\r\n\n".join(
        f'{{"id": {id if id[0] != "0" else json.dumps(id)}, "text": {json.dumps(text)}, "label": "{label}"}}'
        for id, text, label in ROWS
    ),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.filterwarnings("ignore:the header is on line")
def test_a_file_as_people_save_it(tmp_path, name, zipped):
    path = tmp_path / (name + ".gz" * zipped)
    path.write_bytes(gzip.compress(SAVED[name].encode()) if zipped else SAVED[name].encode())
    assert read_labelled(path) == (TEXTS, LABELS)
    assert read_table(path).to_numpy().tolist() == list(map(list, ROWS))


def test_workbooks_and_parquet(tmp_path):
    frame = pd.DataFrame(ROWS, columns=["id", " Text", "Label"])
    frame.to_parquet(tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        frame.to_excel(book, sheet_name="first", index=False, startrow=2)
        pd.DataFrame({"text": ["a", "b", "c"], "label": [1, None, 0]}).to_excel(book, sheet_name="numbers", index=False)
    assert read_labelled(tmp_path / "a.parquet") == read_labelled(tmp_path / "a.xlsx", sheet="first") == (TEXTS, LABELS)
    assert read_labelled(tmp_path / "a.xlsx", sheet="numbers")[1] == ["1", None, "0"]
    pd.DataFrame({"id": pd.array([int(IDS[0]), None], "Int64")}).to_parquet(tmp_path / "b.parquet")
    assert read_table(tmp_path / "b.parquet")["id"].tolist() == [IDS[0], ""]


def test_a_folder_for_each_class(tmp_path):
    for name in ("data/pos/a.txt", "data/neg/b.txt", "data/neg/.DS_Store"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"é {name[-5]}", "latin-1")
    with tarfile.open(tmp_path / "data.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "data", "data")
    for name in ("data", "data.tar.gz"):
        assert read_labelled(tmp_path / name, encoding="latin-1") == (["é b", "é a"], ["neg", "pos"])
    with pytest.raises(ValueError, match=r"\.txt.*--encoding"):
        read_labelled(tmp_path / "data")


@pytest.mark.parametrize(
    "name, content, options, expected",
    [
        ("a.txt", b"__label__a one two\n\n__label__b three\n", {}, (["one two", "three"], ["a", "b"])),
        ("a.txt", b"__label__a __label__b one\n__label__b two", {}, (["one", "two"], [["a", "b"], ["b"]])),
        (
            "a.all",
            b"0 caf\xe9 \x85 x\n1 b\n",
            {"format": "label-first", "encoding": "latin-1"},
            (["café \x85 x", "b"], ["0", "1"]),
        ),
        (
            "a.tsv",
            b'1\tpos\t"open\n2\tneg\tshut"\n',
            {"header": False, "text": 3, "label": "2"},
            (['"open', 'shut"'], ["pos", "neg"]),
        ),
        ("a.csv", b'text, label\n"a, b", "x"\n', {}, (["a, b"], ["x"])),
        (
            "a.csv",
            b"text,label\na,x|y\nb,\nc, z \n",
            {"label_separator": "|"},
            (["a", "b", "c"], [["x", "y"], None, ["z"]]),
        ),
        ("a.csv", b'text,label\n"a,x\n', {"quotes": False}, (['"a'], ["x"])),
        (
            "a.csv",
            "Survey\nAnswer;Region\né;N".encode("utf-16"),
            {"encoding": "utf-16", "text": "answer", "label": "Region"},
            (["é"], ["N"]),
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:the header is on line")
def test_options(tmp_path, name, content, options, expected):
    (tmp_path / name).write_bytes(content)
    assert read_labelled(tmp_path / name, **options) == expected


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b"Answer,Region\na,b\n", "'Answer', 'Region'.*--text"),
        ("a.csv", b"text,text,label\na,b,c\n", "several columns"),
        ("a.csv", b"text,label\ncaf\xe9,a\n", "--encoding"),
        ("a.csv", "text,label".encode("utf-16-le"), "--encoding"),
        ("a.csv", b"text,label\na,b\none, two,c\n", "line 3 has 3 cells"),
        ("a.csv", b'text,label\n"open,a\nb,c\n"d",e\n', "quote on line 2"),
        ("a.csv", b"text,label\n" + b"x" * (ROW_LIMIT + 1), "line 2 is longer than the limit"),
        ("a.jsonl", b'{"text": "a"}\n{oops', "line 2 is not JSON"),
        ("a.xlsx", b"text,label", "not in the format"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:40], "damaged"),
        ("a.parquet", b"text,label", "(?i)parquet"),
        ("a.xls", b"", "save it as .xlsx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_labelled(tmp_path / name)


@given(
    st.lists(st.tuples(st.text(" ,;|\t\"'\n\ré\x85a"), st.sampled_from(LABELS)), min_size=1, max_size=5),
    st.sampled_from(",;"),
)
def test_what_is_written_reads_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "round.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(pd.DataFrame(rows, columns=["text", "label"]), file, separator=separator)
    assert list(zip(*read_labelled(path), strict=True)) == rows


def test_formulas_become_text_and_numbers_stay():
    cells, file = ["=1+1", "@sum(a)", "-1+1", " +cmd", "\tx", "-1", "+2.5e3", "a=b"], io.StringIO()
    write_csv(pd.DataFrame({"=h": cells}), file)
    assert [row[0] for row in csv.reader(io.StringIO(file.getvalue()))] == [
        "'=h",
        *(f"'{c}" for c in cells[:5]),
        *cells[5:],
    ]


def test_a_cover_sheet_is_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Blank")
        pd.DataFrame({"Exported on Monday": []}).to_excel(book, sheet_name="Cover", index=False)
        pd.DataFrame({"Text": ["flood"], "Label": ["007"]}).to_excel(book, sheet_name="Data", index=False)
    assert read_labelled(tmp_path / "a.xlsx") == (["flood"], ["007"])


def test_a_tsv_with_another_separator_names_the_option(tmp_path):
    (tmp_path / "a.tsv").write_text("text;label\nflood;storm\n")
    with pytest.raises(ValueError, match="--separator"):
        read_labelled(tmp_path / "a.tsv")
    assert read_labelled(tmp_path / "a.tsv", separator=";") == (["flood"], ["storm"])
