"""One table reads the same however it was written, packed or shown; and cost follows the data."""

import datetime
import gzip
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tracemalloc
import zipfile

import dask.dataframe
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_classvec.readers import read_batches, read_labelled, read_table

WRITERS = {
    **{f"a.csv{packed}": pd.DataFrame.to_csv for packed in ("", ".gz", ".bz2", ".xz", ".zip", ".tar.gz")},
    "excel.csv": lambda frame, path: frame.to_csv(path, sep=";", index=False, encoding="utf-8-sig"),
    "a.tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    **{
        f"{orient}.json": lambda frame, path, orient=orient: frame.to_json(path, orient=orient, indent=len(orient) % 2)
        for orient in ("columns", "index", "records", "split", "table")
    },
    "lists.json": lambda frame, path: path.write_text(json.dumps(frame.to_dict("list"))),
    "a.jsonl.gz": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "openpyxl.xlsx": lambda frame, path: frame.to_excel(path, engine="openpyxl"),
    "xlsxwriter.xlsx": lambda frame, path: frame.to_excel(path, engine="xlsxwriter", index=False),
    "a.parquet": pd.DataFrame.to_parquet,
    "a.feather": pd.DataFrame.to_feather,
    "parts.parquet": lambda frame, path: dask.dataframe.from_pandas(frame.astype({"text": str}), 2).to_parquet(path),
}
LABELS = {  # as a program holds them, and as they should be read
    "words": [("pos", "pos"), ("NA", "NA"), ("007", "007"), ("1.10", "1.10"), ("ne\u0301g", "nég"), (None, None)],
    "numbers": [(1, "1"), (0, "0"), (-2, "-2"), (0.5, "0.5"), (None, None)],
    "lists": [(["a", "b c"], ["a", "b c"]), (["it's"], ["it's"]), ([], []), (["x, y"], ["x, y"])],
    "vectors": [([1, 0, 0], ["0"]), ([0, 1, 1], ["1", "2"]), ([0, 0, 0], [])],
}
TEXT = st.text(" ,;|\t\"'\\\né😀{a1", max_size=8).map(lambda text: f"x{text}x")


@pytest.mark.filterwarnings("ignore:the label")
@pytest.mark.parametrize("kind", LABELS)
@settings(max_examples=8)
@given(data=st.data())
def test_one_table_in_every_format(tmp_path_factory, kind, data):
    rows = data.draw(st.lists(st.tuples(TEXT, st.sampled_from(LABELS[kind])), min_size=1, max_size=5))
    texts, folder = [text for text, _ in rows], tmp_path_factory.mktemp("formats")
    frame = pd.DataFrame({"text": texts, "label": [label for _, (label, _) in rows]})
    with dask.config.set({"dataframe.convert-string": False, "scheduler": "sync"}):
        for name, write in WRITERS.items():
            if name == "parts.parquet" and kind != "numbers":
                (folder / name).mkdir()
                frame.to_parquet(folder / name / "part-00000.snappy.parquet")
            else:
                write(frame, folder / name)
            options = {"quotes": True} if name == "a.tsv" else {}
            assert read_labelled(folder / name, **options) == (texts, [label for _, (_, label) in rows]), name


@pytest.mark.parametrize(
    "name, content, expected",
    [
        ("a.csv", "Satz,Art,Kanal\nwo,question,text\nda,x,y\n", ["wo", "da"]),
        ("a.csv", "Satz,Art\nhallo,x\nReview,\n", ["hallo", "Review"]),
        ("a.csv", "Exported,Monday\ntext,label\na,b\n", ["a"]),
        ("a.csv", "text\na\ntext\n", ["a", "text"]),
        ("spark.csv", 'text,label\n"say \\"no\\", twice",a\n', ['say "no", twice']),
        ("a.tsv", 'text\tlabel\n"steps:\n\topen"\ta\n', ["steps:\n\topen"]),
        ("a.tsv", "__label__a\tgood film\n", ["good film"]),
        ("a.json", '[["a", "x"], ["b", "y"]]', ["a", "b"]),
        ("a.jsonl", '{"text": ["a", "b"], "label": ["x", "y"]}', [["a", "b"]]),
    ],
)
@pytest.mark.filterwarnings("ignore:the header is on line")
def test_the_first_column(tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content.encode())
    assert read_table(tmp_path / name).iloc[:, 0].tolist() == expected


@pytest.mark.parametrize(
    "content, message",
    [
        (b"\xd0\xcf\x11\xe0\0", "old .xls"),
        (b"version https://git-lfs", "git lfs pull"),
        (b"[1, 2]", "not a table"),
        (b'{"text": ' + b"[" * 2000 + b"]" * 2000 + b', "label": 1}', "nested too deeply"),
        (b"BZh91AY&SY and no more", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_true_cause(tmp_path, content, message):
    (tmp_path / "a.json").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read_labelled(tmp_path / "a.json")


def test_a_compression_is_known_by_its_bytes(tmp_path):
    (tmp_path / "a.csv").write_bytes(gzip.compress(b"text,label\na,b\n"))
    with pa.output_stream(tmp_path / "b.csv.zst") as file:
        file.write(b"text,label\na,b\n")
    assert read_labelled(tmp_path / "a.csv") == read_labelled(tmp_path / "b.csv.zst") == (["a"], ["b"])


def test_a_workbook_as_it_shows(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        old, sheet, other = (book.add_worksheet(name) for name in ("Old", "Now", "Other"))
        for each in (old, other):
            each.write_row(0, 0, ["text", "label"])
        sheet.activate()
        old.hide()
        sheet.write_row(0, 0, ["text", "label", "label", "day"])
        sheet.set_column(1, 1, options={"hidden": True})
        sheet.write_column(1, 0, ["a\r\nb", "c", "d", "e", 0.1 + 0.2])
        sheet.write(1, 2, 7, book.add_format({"num_format": "000"}))
        sheet.write(2, 2, 1.1, book.add_format({"num_format": "0.00"}))
        sheet.merge_range(3, 2, 4, 2, "both")
        sheet.write(1, 3, datetime.datetime(2012, 10, 29), book.add_format({"num_format": "d mmm yyyy"}))
        sheet.autofilter(0, 0, 5, 3)
        sheet.set_row(2, options={"hidden": True})
    with pytest.raises(ValueError, match=r"several sheets could hold the table \('Now', 'Other'\).*--sheet"):
        read_table(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx", sheet="Now")
    assert table.to_dict("list") == {
        "text": ["a\r\nb", "c", "d", "e", "0.3"],
        "label": ["007", "1.10", "both", "both", ""],
        "day": ["2012-10-29", "", "", "", ""],
    }


def test_a_formula_without_a_result_is_not_silently_empty(tmp_path):
    pd.DataFrame({"text": ["=) so good"], "label": ["a"]}).to_excel(tmp_path / "a.xlsx", engine="openpyxl")
    with pytest.warns(UserWarning, match="B2 have no saved result"):
        assert read_labelled(tmp_path / "a.xlsx") == (["=) so good"], ["a"])


@pytest.mark.parametrize("archive", ["zip", "tar", "gztar", "xztar"])
@pytest.mark.parametrize("holds", ["classes", "parts"])
def test_an_archive_is_its_folder(tmp_path, archive, holds):
    data = tmp_path / "data"
    if holds == "parts":
        pd.DataFrame({"text": ["b", "a"], "label": ["neg", "p/s"]}).to_parquet(data, partition_cols=["label"])
        (data / "_SUCCESS").touch()
    else:
        for name, text in {"neg/1.txt": "b", "p s/1.txt": "a", "README": "no text", "neg/._1.txt": "\0"}.items():
            (data / name).parent.mkdir(parents=True, exist_ok=True)
            (data / name).write_text(text)
        os.link(data / "neg/1.txt", data / "neg/2.txt")
    packed = shutil.make_archive(tmp_path / "packed", archive, tmp_path, "data")
    expected = (["b", "a"], ["neg", "p/s"]) if holds == "parts" else (["b", "b", "a"], ["neg", "neg", "p s"])
    assert read_labelled(data) == read_labelled(packed) == expected and read_table(data).equals(read_table(packed))


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_folders_that_are_linked_empty_or_of_several_tables(tmp_path):
    for name in ("data/a", "other/b", "empty", "tables"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("data/a/1", "other/b/1", "tables/train.csv", "tables/test.csv"):
        (tmp_path / name).write_text("text\nx\n")
    (tmp_path / "data/b").symlink_to(tmp_path / "other/b")
    (tmp_path / "data/a/loop").symlink_to(tmp_path / "data")
    assert read_labelled(tmp_path / "data")[1] == ["a", "b"]
    assert read_table(tmp_path / "tables", format="csv")["text"].tolist() == ["x", "x"]
    for name, message in (("empty", "neither a folder of texts"), ("tables", "several tables")):
        with pytest.raises(ValueError, match=message):
            read_table(tmp_path / name)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.jsonl", "a.parquet", "a.txt"])
def test_batches_keep_empty_rows(tmp_path, name):
    frame, path = pd.DataFrame({"text": ["a", "", None, "b"]}), tmp_path / name
    writers = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}
    writers |= {"jsonl": lambda path, index: frame.to_json(path, orient="records", lines=True)}
    writers.get(name[2:], lambda path, index: path.write_text("a\n\n \nb\n"))(path, index=False)
    batches = read_batches(path, 3, format="lines" if name == "a.txt" else None)
    assert [batch["text"].tolist() for batch in batches] == [["a", "", ""], ["b"]]


def peak(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_what_is_unused_takes_no_memory(tmp_path):
    (tmp_path / "a.csv").write_text(("text,label\n" + "a,b\n" * 1000).replace("\n", "," * 2000 + "\n"))
    (tmp_path / "a.jsonl").write_text("".join(f'{{"text": "a", "label": "b", "k{n}": 1}}\n' for n in range(3000)))
    pd.DataFrame({"text": "a", "label": "b", "image": [b"\xff" * 10**5] * 300}).to_parquet(tmp_path / "a.parquet")
    book = openpyxl.Workbook()
    for row in (["text", "label"], ["a", "b"]):
        book.active.append(row)
    book.active["XFD1048576"] = "a note"
    book.save(tmp_path / "a.xlsx")
    for path in tmp_path.iterdir():
        assert set(zip(*read_labelled(path), strict=True)) == {("a", "b")}
        assert peak(lambda: read_labelled(path)) < 5e6, path.name  # noqa: B023


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.tar.gz", "a.parquet", "a.xlsx", "a.feather"])
def test_a_file_that_expands_too_far(tmp_path, name):
    frame, path = pd.DataFrame({"text": ["a " * 10_000] * 500, "label": "x"}), tmp_path / name
    {"a.parquet": frame.to_parquet, "a.xlsx": frame.to_excel, "a.feather": frame.to_feather}.get(name, frame.to_csv)(
        path
    )
    assert (name != "a.zip" or zipfile.is_zipfile(path)) and (name != "a.tar.gz" or tarfile.is_tarfile(path))
    with pytest.raises(ValueError, match="expands past the limit.*--max-gb"):
        read_labelled(path, max_gb=0.005)
    assert len(read_labelled(path, max_gb=0.02)[0]) == 500


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
def test_the_refusal_comes_under_a_cap_on_memory(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"text,label\n") + gzip.compress(b"a,b\n" * 2**22) * 130)
    texts = pa.DictionaryArray.from_arrays(pa.array(np.zeros(20_000, np.int32)), ["a " * 500_000])
    pq.write_table(pa.table({"text": texts, "label": ["x"] * 20_000}), tmp_path / "a.parquet", compression="zstd")
    code = """if True:
        import resource
        from gensim_classvec.readers import read_labelled
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        for name in ("a.csv.gz", "a.parquet"):
            try:
                read_labelled(name)
            except ValueError as error:
                print(error)"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).count("limit of 2 GB") == 2
