"""Corpora in the layouts and formats that researchers have, and the true cause where one cannot be read."""

import bz2
import gzip
import io
import json
import lzma
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
import smart_open

from gensim_classvec import Word2Vec, embeddings
from gensim_classvec._train.model.pretrained import load_vectors
from gensim_classvec.readers import read_labelled, read_table


def folder_of(tmp_path, files):
    for name, content in files.items():
        (tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "data" / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / "data"


@pytest.mark.parametrize(
    "files, options, expected",
    [
        (
            {"x_1990.txt": "a\r\nb", "y_2000.txt": "c", "README.md": "no"},
            {},
            {"file": ["x_1990.txt", "y_2000.txt"], "text": ["a\nb", "c"]},
        ),
        (
            {"x.csv": "text\na\nb", "y.csv.gz": gzip.compress(b"text\nc")},
            {},
            {"text": list("abc"), "file": ["x.csv", "x.csv", "y.csv.gz"], "label": list("xxy")},
        ),
        (
            {"x.csv": "text,class\na,1", "y.csv": "text,class\nb,2"},
            {},
            {"text": ["a", "b"], "class": ["1", "2"], "file": ["x.csv", "y.csv"]},
        ),
        (
            {"x.txt": "a\nb", "y.txt": "c"},
            {"format": "lines"},
            {"text": list("abc"), "file": ["x.txt", "x.txt", "y.txt"], "label": list("xxy")},
        ),
        (
            {"x/all.txt": "a\nb", "y/all.txt": "c"},
            {"format": "lines"},
            {"text": list("abc"), "file": ["x/all.txt", "x/all.txt", "y/all.txt"], "label": list("xxy")},
        ),
    ],
)
def test_a_folder_keeps_which_file_a_row_came_from(tmp_path, files, options, expected):
    assert read_table(folder_of(tmp_path, files), **options).to_dict("list") == expected


@pytest.mark.parametrize(
    "extra",
    [
        ["Start Date,Why?,Side", '"{""ImportId"":""startDate""}","{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"'],
        ["Start Date,Why?,Side"],
        [",Open-Ended Response,Response"],
    ],
)
def test_a_surveys_further_header_rows_are_not_data(tmp_path, extra):
    (tmp_path / "a.csv").write_text("\n".join(["StartDate,Q1,Q2", *extra, "2020-01-01,wet,a", "2020-01-02,dry,b"]))
    assert read_labelled(tmp_path / "a.csv", text="Q1", label="Q2") == (["wet", "dry"], ["a", "b"])


def test_stata_with_its_value_labels(tmp_path):
    pd.DataFrame({"text": ["é", "b"], "label": pd.Categorical(["left", None])}).to_stata(
        tmp_path / "a.dta", version=118
    )
    assert read_labelled(tmp_path / "a.dta") == (["é", "b"], ["left", None])


def test_spark_escapes_only_inside_quotes(tmp_path):
    (tmp_path / "a.csv").write_text('text,label\n"say \\"hi\\" \\\\",a\n\\\\host :\\,b\n')
    assert read_labelled(tmp_path / "a.csv")[0] == ['say "hi" \\', "\\\\host :\\"]


def word_file():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<w/>")
    return content.getvalue()


def jsonl(text):
    return json.dumps({"text": text, "label": 1}).encode()


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.rds", gzip.compress(b"X\n\0\0\0\2"), "an R file.*write.csv"),
        ("a", gzip.compress(b"RDX3\nX\n"), "an R file"),
        ("a.sav", b"$FL2\0", "an SPSS file.*CSV"),
        ("a.docx", word_file(), "Word document"),
        ("a", word_file(), "Word document"),
        ("a.csv", b"text,label\nsome words\0 here,a\n", "line 2 holds a zero"),
        ("a.jsonl", jsonl({"body": "wet"}), "neither a text nor a list of tokens"),
        ("a.jsonl", jsonl([{"role": "user"}]), "neither a text nor"),
        ("a.jsonl", jsonl([["wet"], ["dry"]]), "neither a text nor"),
        ("a.jsonl", jsonl(["It is wet out there.", "It will be dry soon."]), "neither a text nor"),
        ("a.csv.zst", b"\x28\xb5\x2f\xfd and no more", "damaged"),
        ("a.csv.lz4", b"\x04\x22\x4d\x18 and no more", "damaged"),
        ("a.dta", b"<stata_dta> and no more", "a.dta"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_true_cause_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=message) as error:
        read_labelled(tmp_path / name)
    assert "--encoding" not in str(error.value)


def test_a_file_in_a_folder_is_named_with_its_fault(tmp_path):
    with pytest.raises(ValueError, match="b.pdf: it is a PDF"):
        read_table(folder_of(tmp_path, {"a.txt": "wet", "b.pdf": "%PDF-1.7"}))


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst", ".lz4"])
def test_every_compression_opens_everywhere_under_any_name(tmp_path, suffix):
    model = Word2Vec([list("abc")] * 9, vector_size=4, sample=0)
    model.save(tmp_path / f"model{suffix}")
    model.wv.save_word2vec_format(str(tmp_path / f"binary{suffix}"), binary=True)
    with smart_open.open(tmp_path / f"table{suffix}", "w") as file:
        file.write("text,label\na,b\n")
    for name in ("model", "binary", "table"):
        shutil.copy(tmp_path / f"{name}{suffix}", tmp_path / name)
    for end in (suffix, ""):
        assert embeddings.load(tmp_path / f"model{end}").wv.index_to_key == model.wv.index_to_key
        assert all(
            (load_vectors(tmp_path / f"{name}{end}").vectors == model.wv.vectors).all() for name in ("model", "binary")
        )
        assert read_labelled(tmp_path / f"table{end}") == (["a"], ["b"])


@pytest.mark.parametrize("pack", [lambda data: bz2.compress(data, 1), lambda data: lzma.compress(data, preset=0)])
def test_any_level_of_compression(tmp_path, pack):
    (tmp_path / "v").write_bytes(pack(b"wet 1 2\n"))
    assert load_vectors(tmp_path / "v").index_to_key == ["wet"]


@pytest.mark.parametrize(
    "files, labels, left_out",
    [
        (
            {"licensed.csv": "text\na", "_other.csv": "Tweet\nb", "green.txt": "text\nc"},
            ["_other", "green", "licensed"],
            "",
        ),
        ({"a.csv": "text,label\na,x", "b.jsonl": '{"Body": "b", "class": "y"}', "z.csv": "review\nc"}, list("xyz"), ""),
        (
            {"x.csv": "text\na", "y.csv": "text\nb", "notes.txt": "Made, at last", "LICENSE": ""},
            list("xy"),
            "LICENSE, notes.txt",
        ),
        (
            {"x/1.txt": "a", "x/1.json": '{"comment": 1}', "y/1.txt": "b", "y/1.json": "{}"},
            list("xy"),
            "x/1.json, y/1.json",
        ),
        ({"x/1": "a", "x/more/2": "b", "y/3": "c", "y/.4": "d", "y/.DS_Store": ""}, list("xxy"), "y/.4"),
        ({"train/x/1": "a", "train/y/2": "b", "test/x/3": "c", "train/urls.txt": "d"}, list("xxy"), "train/urls.txt"),
    ],
)
def test_every_file_is_read_or_named(tmp_path, files, labels, left_out, recwarn):
    texts, found = read_labelled(folder_of(tmp_path, files))
    assert found == labels and set(texts) <= set("abc")
    assert [str(warning.message).partition("not read: ")[2] for warning in recwarn] == [left_out] * bool(left_out)


def test_a_folder_whose_classes_are_unclear(tmp_path):
    with pytest.raises(ValueError, match="several depths"):
        read_labelled(folder_of(tmp_path / "a", {"2019/1": "a", "2019/x/2": "b", "2020/y/3": "c"}))
    folder = folder_of(tmp_path / "b", {"x/2019/1": "a", "x/2020/2": "b", "y/2019/3": "c"})
    with pytest.warns(UserWarning, match="--label folder"):
        assert read_labelled(folder)[1] == ["2019", "2020", "2019"]
    assert read_labelled(folder, label="folder")[1] == list("xxy")


@pytest.mark.parametrize(
    "content, message",
    [
        ("id,text,label\n1,a,x\n2,b,y\nTotal,,2\n", "line 4 is a total.*--keep-total"),
        ("text,label\na,x\ntext,label\nb,y\n", "repeated 1 times, first on line 3"),
        ("id,text,label\n1,a,x\n2,,\n3,b,y\n", "1 rows with neither text nor label.*row 2"),
    ],
)
def test_a_row_that_is_left_out_is_named(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.warns(UserWarning, match=message):
        assert read_labelled(tmp_path / "a.csv") == (["a", "b"], ["x", "y"])
    assert "Total" not in content or len(read_table(tmp_path / "a.csv", keep_total=True)) == 3


def test_a_sheet_for_each_class(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for name, column in (("pos", "text"), ("neg", "Review")):
            pd.DataFrame({column: [f"so {name}"]}).to_excel(book, sheet_name=name, index=False)
    assert read_labelled(tmp_path / "a.xlsx", sheet="*") == (["so pos", "so neg"], ["pos", "neg"])


def test_several_columns_of_text(tmp_path):
    (tmp_path / "a.csv").write_text("title,body,label\nWet,It rains.,x\n,Dry,y\n")
    assert read_labelled(tmp_path / "a.csv", text=["title", 2]) == (["Wet\n\nIt rains.", "Dry"], ["x", "y"])


def test_what_other_programs_write(tmp_path):
    expected = (["good, food", 'a "trial"'], ["0", "1"])
    table = pa.table({"text": expected[0], "label": [0, 1]})
    folder = folder_of(tmp_path, {"state.json": "{}", "dataset_info.json": "{}"})
    with pa.ipc.new_stream(str(folder / "data-00000-of-00001.arrow"), table.schema) as writer:
        writer.write_table(table)
    with pytest.warns(UserWarning, match="dataset_info.json, state.json"):
        assert read_labelled(folder) == expected

    lines = [f"__label__{label} {text}" for text, label in zip(*expected, strict=True)]
    pd.Series(lines).to_csv(tmp_path / "a.txt", index=False, header=False)
    assert read_labelled(tmp_path / "a.txt") == expected

    frame = pd.DataFrame({"text": list("abc"), "label": pd.array([1, 8, 9], "int8")})
    frame.to_stata(tmp_path / "a.dta", value_labels={"label": {1: "yes", 8: "unsure", 9: "unsure"}})
    assert read_labelled(tmp_path / "a.dta")[1] == ["yes", "unsure", "unsure"]

    content = b"text,label\na,b\n"  # one raw block, in a frame whose window is 2**31 bytes
    frame_start = b"\x28\xb5\x2f\xfd\x00" + bytes([(31 - 10) << 3]) + (len(content) << 3 | 1).to_bytes(3, "little")
    (tmp_path / "a.csv.zst").write_bytes(frame_start + content)
    assert read_labelled(tmp_path / "a.csv.zst") == (["a"], ["b"])


def test_periods_are_read_in_a_process_that_has_not_written_any(tmp_path):
    pd.DataFrame({"quarter": pd.PeriodIndex(["2012Q1", None], freq="Q"), "text": "a"}).to_parquet(
        tmp_path / "a.parquet"
    )
    code = "from gensim_classvec.readers import read_table; print(read_table('a.parquet')['quarter'].tolist())"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "['2012Q1', '']"
