import csv
import io
import json
import re
import subprocess
import sys
import tracemalloc
import warnings

import pytest
from conftest import labelled_rows, planted, written

from gensim_classvec import ClassVecClassifier
from gensim_classvec._command.main import run
from gensim_classvec.predictions import predict_file
from gensim_classvec.readers import read_table

pytestmark = pytest.mark.slow

TAKEN = re.compile(r"classvec: the \w+ is the column .*\n")  # test_meant.py checks these lines
TABLE = "\ufeffid;Text;Label\r\n" + "".join(
    f"{at};{' '.join(row.words)};{'NA' if at % 2 else '007'}\r\n" for at, row in enumerate(labelled_rows(200))
)


def process(folder, *arguments, before="", **options):
    code = f"import sys; {before}\nfrom gensim_classvec.__main__ import main; main()"
    return subprocess.run([sys.executable, "-c", code, *arguments], cwd=folder, capture_output=True, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli")
    (folder / "a.csv").write_bytes(TABLE.encode())
    result = process(folder, "train", "a.csv", "-o", "model", "--vector-size", "8")
    assert (result.returncode, TAKEN.sub("", result.stderr.decode())) == (0, "")
    assert b"20 held-out rows: 100.0%" in result.stdout
    return folder


@pytest.fixture
def classvec(folder, monkeypatch, capsys):
    def call(line):
        with pytest.raises(SystemExit) as stop, warnings.catch_warnings():
            run(line.split())
        out, err = capsys.readouterr()
        return stop.value.code or 0, out, TAKEN.sub("", err)

    monkeypatch.chdir(folder)
    return call


def test_help_imports_nothing_heavy(tmp_path):
    result = process(tmp_path, "--help", before="sys.modules.update(dict.fromkeys(['numpy', 'gensim', 'pandas']))")
    assert result.returncode == 0 and b"classvec train tweets.csv" in result.stdout


def test_predict_keeps_rows_and_columns(classvec, folder):
    (folder / "new.csv").write_text("id,tweet,note\n1234567890123456789,flood and rain,=1+1\n2,salt dough,-1\n3,,x\n")
    assert classvec("predict model new.csv -o out.csv") == (0, "", "")
    header, *rows = csv.reader(io.StringIO((folder / "out.csv").read_text()))
    assert header == ["id", "tweet", "note", "predicted", "probability"] and len(rows) == 3
    assert [row[:4] for row in rows[:2]] == [
        ["1234567890123456789", "flood and rain", "'=1+1", "007"],
        ["2", "salt dough", "-1", "NA"],
    ]
    assert ",=1+1," in classvec("predict model new.csv --no-escape-formulas")[1]
    assert json.loads(classvec("predict model out.csv --json")[1])[1]["predicted_new"] == "NA"


def test_standard_input_and_output(folder):
    result = process(folder, "predict", "model", "-", "--format", "lines", input="flöod, rain\n".encode())
    assert not TAKEN.sub("", result.stderr.decode())
    assert result.stdout.decode().splitlines()[1].startswith('"flöod, rain",007,')


def test_evaluate(classvec, folder):
    (folder / "test.csv").write_text("text,label\nflood rain,007\nsalt dough,007\nflood wind,new\nsalt,\n")
    _, out, err = classvec("evaluate model test.csv --json")
    assert json.loads(out)["confusion"] == [[1, 1, 0], [0, 0, 0], [1, 0, 0]] and "no class 'new'" in err
    assert "Accuracy on 3 rows: 33.3%" in classvec("evaluate model test.csv")[1]


def test_embeddings_need_no_tensorflow(classvec, folder):
    blocked = "sys.modules.update(dict.fromkeys(['tensorflow', 'keras', 'sklearn']))"
    assert process(folder, "train", "a.csv", "-o", "vectors", "--embeddings-only", before=blocked).returncode == 0
    assert b"[keras]" in process(folder, "train", "a.csv", "-o", "other", before=blocked).stderr
    assert process(folder, "report", "model", before=blocked).returncode == 0
    assert "plot-confusion" in (folder / "report.html").read_text("utf-8")
    for model in ("vectors", "model"):
        assert [len(near) for near in json.loads(classvec(f"compare {model} Water -n 3 --json")[1]).values()] == [3, 3]
        assert len(classvec(f"shifts {model} -n 2 --class NA --class 007")[1].splitlines()) == 3
        assert all(
            (folder / path).exists() for path in json.loads(classvec(f"export {model} -o kv --json")[1]).values()
        )
    assert "not a classifier" in classvec("predict vectors a.csv")[2]


@pytest.mark.parametrize(
    "line, message",
    [
        ("train missing.csv -o m", "does not exist"),
        ("train a.csv", "-o"),
        ("train a.csv -o a.csv", "would be lost"),
        ("train a.csv -o no/m", "folder is missing"),
        ("train a.csv -o model --text body", "'id', 'Text', 'Label'"),
        ("train a.csv -o model --label id", "really the classes"),
        ("train a.csv -o model --encoding klingon", "--encoding"),
        ("predict a.csv a.csv", "not a classifier"),
        ("compare a.csv water", "not a saved model"),
        ("compare model unheard", "not in the vocabulary"),
        ("shifts model --class sea", "no class 'sea'"),
        ("predict model a.csv -o out.xlsx", "CSV"),
        ("export model -o a.csv", "a.csv"),
    ],
)
def test_a_mistake_gets_one_line_and_loses_nothing(classvec, folder, line, message):
    before = [(folder / name).read_bytes() for name in ("model", "a.csv")]
    code, out, err = classvec(line)
    assert code and not out and len(err.splitlines()) == 1 and message in err
    assert before == [(folder / name).read_bytes() for name in ("model", "a.csv")]


@pytest.mark.parametrize("name", ["out.tsv", "out.jsonl", "out.json", "out.parquet", "out.csv.gz"])
def test_predictions_take_the_format_of_their_suffix_and_keep_empty_rows(classvec, folder, name):
    (folder / "gaps.txt").write_text("flood rain\n\nsalt dough\n")
    assert classvec(f"predict model gaps.txt --format lines -o {name}") == (0, "", "")
    table = read_table(folder / name)
    assert table["text"].tolist() == ["flood rain", "", "salt dough"] and table["predicted"][::2].tolist() == [
        "007",
        "NA",
    ]


def test_predict_never_holds_more_than_a_batch(folder, monkeypatch):
    classifier, sizes = ClassVecClassifier.load(folder / "model"), []
    monkeypatch.setattr(classifier, "decisions", lambda texts, _: [[("NA", 1.0)]] * len(texts))
    for rows in (4000, 40_000):
        (folder / "many.csv").write_text("text,id\n" + "".join(f"the water is rising,{n}\n" for n in range(rows)))
        tracemalloc.start()
        predict_file(classifier, folder / "many.csv", folder / "many.jsonl")
        sizes.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert sizes[1] < 1.2 * sizes[0] and len((folder / "many.jsonl").read_text().splitlines()) == 40_000


def test_a_column_for_each_label(classvec, folder):
    (folder / "wide.csv").write_text("text,wet,hot\n" + "rain rain,1,0\nsun sun,0,1\nsteam steam,1,1\n" * 9)
    out = classvec("train wide.csv -o wide --label wet --label hot --embeddings-only --json")[1]
    assert json.loads(out)["labels"] == ["hot", "wet"]


def test_contrast(classvec, folder):
    lines = [f"{' '.join(row.words)} !,{row.label},{at // 50},{at % 2}\n" for at, row in enumerate(planted(1500))]
    (folder / "banks.csv").write_text("text,side,author,era\n" + "".join(lines))
    command = "contrast banks.csv --label side --group author --vector-size 16"
    code, out, err = classvec(f"{command} --within era --order 1,0 -o banks.html --json")
    assert (code, err) == (0, "") and [json.loads(out)["words"][0][key] for key in ("word", "between")] == [
        "bank",
        ["1", "0"],
    ]
    assert 'id="method"' in (folder / "banks.html").read_text("utf-8")
    assert "1 of 2 words" in classvec(f"{command} --words Bank,t0w0 -o banks.parquet")[1]
    assert read_table(folder / "banks.parquet")["word"].tolist() == ["Bank", "t0w0"]
    assert "no row has the label '7'" in classvec(f"{command} --order 7,0")[2]


def test_compare_shows_counts_and_shifts_says_that_it_is_untested(classvec):
    assert re.search(r"007 \(\d+ uses\) +NA \(0 uses\)\n\d\.\d\d \w+ \(\d+\)\n", classvec("compare model flood")[1])
    assert "untested" in classvec("shifts model")[1]


@pytest.mark.parametrize("fault", [lambda *_: len(5), lambda *_: [][0], lambda *_: {}["key"], lambda *_: int("x")])
def test_a_bug_says_that_it_is_one(classvec, monkeypatch, fault):
    monkeypatch.setattr("gensim_classvec.ClassWord2Vec.compare", fault)
    code, _, err = classvec("compare model water")
    assert code == 70 and "Traceback" in err and "this is a bug in gensim-classvec" in err


def test_contrast_along_a_number_with_concepts_and_an_axis(classvec, folder):
    rows, groups = written([(None, int(at >= 12)) for at in range(24)])
    lines = [
        f"{' '.join(row).replace(',', '')},{at},{at % 2},{at % 3},{at * at % 7}\n"
        for row, at in zip(rows, groups, strict=True)
    ]
    (folder / "years.csv").write_text("text,year,house,era,age\n" + "".join(lines))
    command = "contrast years.csv --along year --group year --within house --within era --control age --vector-size 16"
    command += " --words t4w0 --concept shore=ban*,t7w7 --axis t0w1,t0w2:t1w1 --exclude t5*"
    found = json.loads(classvec(f"{command} --json")[1])
    shore, axis = found["words"][0], found["axes"][0]
    assert shore["word"] == "shore" and shore["stands_out"] and shore["low"] < shore["distance"] < shore["high"]
    scores = [own["value"] for own in axis["scores"].values()]
    assert axis["p"] < 0.01 and "house and era, and age" in found["method"]
    # The change is one step, in the middle range. A fitted line would fall evenly.
    assert min(scores[:2]) > scores[2] > max(scores[3:])
    assert abs(scores[0] - scores[1]) + abs(scores[3] - scores[4]) < (scores[1] - scores[3]) / 4
    assert re.search(
        "These stand out:.*shore.*These do not pass:.*t4w0.*score.*not show what caused",
        classvec(command)[1],
        re.DOTALL,
    )


def test_train_holds_out_groups_or_the_users_own_rows(classvec, folder):
    (folder / "own.csv").write_text("text,label\nflood levee,007\nsalt oven,NA\n")
    assert json.loads(classvec("train a.csv -o m --recipe fast --validation own.csv --json")[1])["rows"] == 2
    assert "too few to hold any out" in classvec("train a.csv -o m --recipe fast --group Label")[2]
    assert "cannot use vector_size" in classvec("train a.csv -o m --recipe fast --vector-size 9")[2]
    assert "--balanced is for a classifier" in classvec("train a.csv -o m --embeddings-only --balanced")[2]


@pytest.fixture
def posts(tmp_path):
    """A file of texts alone, some of which start as a formula does."""
    texts = [f"{'@' * (at % 2)}post{at} {' '.join(row.words)}" for at, row in enumerate(labelled_rows(300))]
    (tmp_path / "posts.csv").write_text("id,text\n" + "".join(f"p{at},{text}\n" for at, text in enumerate(texts, 1)))
    return tmp_path / "posts.csv"


def test_from_words_through_rounds_of_labelling(classvec, posts, tmp_path):
    model, asked = tmp_path / "model", tmp_path / "asked.csv"
    train = f"train {posts} --recipe fast --polarity storm=flood,rain --polarity recipe=flour -o {model}"
    code, out, _ = classvec(train)
    assert code == 0 and "no held-out score" in out and "Accuracy" not in out
    assert json.loads(classvec(f"{train} --json")[1])["accuracy"] is None
    assert ClassVecClassifier.load(model).predict(["wind surge", "dough oven"]).tolist() == ["storm", "recipe"]

    assert classvec(f"suggest {model} {posts} --top 30 -o {asked}") == (0, "", "")
    table = read_table(asked)
    assert list(table.columns) == ["row", "purpose", "id", "text", "label"] and len(table) == 30
    assert table["id"].tolist() == [f"p{row}" for row in table["row"]]
    table["label"] = ["storm" if int(row) % 2 else "recipe" for row in table["row"]]
    table.to_csv(asked, index=False)
    code, out, _ = classvec(f"train {asked} --unlabelled {posts} --recipe fast -o {model}")
    assert code == 0 and "330 texts" in out and "no held-out score" in out  # they were chosen for being hard
    again = json.loads(classvec(f"suggest {model} {posts} --top 300 --json")[1])
    assert len(again) > 200 and not {row["id"] for row in again} & set(table["id"])


def test_suggest_passes_over_rows_that_have_a_label(classvec, tmp_path):
    (tmp_path / "some.csv").write_text("text,label\nflood salt,NA\nrain flour,\nwind dough,007\nsurge oven,?\n")
    rows = json.loads(classvec(f"suggest model {tmp_path / 'some.csv'} --missing ? --json")[1])
    assert sorted(row["row"] for row in rows) == [2, 4]
    assert "no text that still needs a label" in classvec("suggest model a.csv")[2]


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("", 1, "no label column"),
        ("--polarity flood", 2, "write it as"),
        ("--polarity a=flodo --polarity b=", 1, "Did you mean 'flood'"),
        ("--polarity a=flood --polarity b= --embeddings-only", 1, "--polarity is for a classifier"),
    ],
)
def test_training_without_labels_says_what_it_needs(classvec, posts, tmp_path, options, code, message):
    result = classvec(f"train {posts} {options} -o {tmp_path / 'model'}")
    assert result[0] == code and message in result[2]


@pytest.mark.filterwarnings("default")
def test_an_authors_rows_are_held_out_together(classvec, tmp_path):
    """The label is the author's, by chance, and each author has words of their own."""
    rows = [f"habit{at % 100} n{at} tic{at % 100},{'xy'[at % 100 * 37 % 101 % 2]},a{at % 100}\n" for at in range(1000)]
    (tmp_path / "a.csv").write_text("text,label,author\n" + "".join(rows))
    train = f"train {tmp_path / 'a.csv'} --recipe fast --json -o {tmp_path / 'model'}"
    _, out, said = classvec(train)
    assert "'author' is taken as the group" in said and json.loads(out)["accuracy"] < 0.85
    assert json.loads(classvec(f"{train} --no-group")[1])["accuracy"] > 0.95


def test_several_columns_of_text_are_joined_and_remembered(classvec, folder):
    rows = [(" ".join(row.words), "nothing new", row.label) for row in labelled_rows(200)]
    with open("two.csv", "w", newline="") as file:
        csv.writer(file).writerows([("title", "body", "label"), *rows])
    (folder / "later.csv").write_text((folder / "two.csv").read_text().replace("nothing new", "still nothing new"))
    assert classvec("train two.csv --text title --text body --recipe fast -o two.model")[0] == 0
    assert ClassVecClassifier.load("two.model").text_columns_ == ["title", "body"]
    assert json.loads(classvec("evaluate two.model later.csv --json")[1])["accuracy"] == 1
    predicted = json.loads(classvec("predict two.model two.csv --json")[1])
    assert [row["predicted"] for row in predicted] == [label for _, _, label in rows]
    (folder / "one.csv").write_text("body\nflood\n")
    status, _, error = classvec("predict two.model one.csv")
    assert status == 1 and "no text column named 'title'" in error


@pytest.mark.parametrize(
    "line",
    ["train a.csv -o x -o y", "contrast a.csv --group id --group Text", "contrast a.csv --day-first --month-first"],
)
def test_an_option_that_takes_one_value_refuses_a_second(classvec, line):
    status, _, error = classvec(line)
    assert status == 2 and "takes one value" in error


def test_any_script_is_printed_to_a_pipe_and_a_star_names_no_file(tmp_path):
    rows = written([("东", 0)] * 3 + [("запад", 1)] * 3)[0]
    lines = [f"{' '.join(row.words).replace(',', '')},{row.label}\n" for row in rows]
    (tmp_path / "bänk 水.csv").write_text("text,label\n" + "".join(lines), "utf-8")
    (tmp_path / "bank.txt").touch()
    result = process(tmp_path, "contrast", "bänk 水.csv", "--words", "ban*", "--vector-size", "8")
    assert result.returncode == 0 and re.search(r"ban\* .*запад: \d+.*东: \d+", result.stdout.decode("utf-8"))


def test_a_mistake_in_standard_input_is_named_and_leaves_no_copy(folder, tmp_path):
    temporary = f"import tempfile; tempfile.tempdir = {str(tmp_path)!r}"
    result = process(
        folder,
        "predict",
        "model",
        "-",
        "--format",
        "jsonl",
        before=temporary,
        input=b'{"text": "a"}\n{"text": "b"}\n[\n',
    )
    assert result.returncode == 1 and b"line 3 is not JSON" in result.stderr and not list(tmp_path.iterdir())


def test_predict_refuses_a_question_that_repeats(classvec, folder):
    answers = "".join(f"How was it?,the flood rose {at} feet\n" for at in range(20))
    (folder / "survey.csv").write_text("question,reply\n" + answers)
    code, _, err = classvec("predict model survey.csv")
    assert code == 1 and "repeats a few texts" in err
