"""Random tables and folders, as other programs write them: what is read is what was written, or it is refused."""

import datetime
import shutil
import warnings

import openpyxl
import pandas as pd
import pytest
from babel.dates import format_date
from babel.numbers import format_decimal, get_decimal_symbol
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_classvec._contrast.files import StudyColumns, read_study
from gensim_classvec._tables.values import Notation
from gensim_classvec.readers import read_labelled, read_table

LOCALES = st.sampled_from(
    [
        "en_US",
        "en_GB",
        "en_IN",
        "de_DE",
        "de_CH",
        "fr_FR",
        "es_ES",
        "pt_BR",
        "it_IT",
        "nl_NL",
        "pl_PL",
        "ru_RU",
        "sv_SE",
        "ja_JP",
    ]
)
NUMBERS = st.one_of(
    st.lists(st.integers(-2000, 99_999), min_size=1, max_size=5),
    st.lists(st.integers(-99_999, 9_999_999).map(lambda n: n / 1000), min_size=1, max_size=5),
)
DATES = st.lists(st.dates(datetime.date(1971, 1, 1), datetime.date(2025, 12, 31)), min_size=1, max_size=5)
pytestmark = pytest.mark.filterwarnings("ignore:.*century")


def along(path, **notation):
    """The column `value`, as it reaches a contrast."""
    unset = dict.fromkeys(["text", "label", "by", "within", "controls", "order", "bins", "within_bins", "by_bins"])
    columns = StudyColumns(
        **unset, along="value", group=False, notation=Notation(**notation), label_separator=None, exact_labels=False
    )
    return read_study(path, columns)[1]["along"]


def in_years(day):
    return day.year + (day.timetuple().tm_yday - 1) / 366


def as_csv(folder, cells, separator):
    pd.DataFrame({"text": "some words", "value": cells}).to_csv(folder / "a.csv", sep=separator, index=False)
    return folder / "a.csv"


def read_or_refused(path, expected):
    try:
        assert along(path) == pytest.approx(expected, abs=1e-9)
    except ValueError as error:
        assert "--" in str(error), "a refusal says what to pass"


@settings(max_examples=150)
@given(NUMBERS, LOCALES, st.booleans(), st.sampled_from(",;\t"))
def test_numbers_in_any_countrys_marks(tmp_path_factory, numbers, locale, grouped, separator):
    cells = [format_decimal(number, locale=locale, group_separator=grouped) for number in numbers]
    path = as_csv(tmp_path_factory.getbasetemp(), cells, separator)
    read_or_refused(path, numbers)
    assert along(path, decimal=get_decimal_symbol(locale)) == pytest.approx(numbers, abs=1e-9)


@settings(max_examples=200)
@given(DATES, LOCALES, st.sampled_from(["short", "medium", "long", "full"]))
def test_dates_in_any_countrys_words(tmp_path_factory, days, locale, length):
    path = as_csv(tmp_path_factory.getbasetemp(), [format_date(day, length, locale) for day in days], ";")
    read_or_refused(path, list(map(in_years, days)))
    if length == "long":
        assert along(path, date_language=locale) == pytest.approx(list(map(in_years, days)), abs=1e-9)


def as_workbook(frame, path, number_format):
    book = openpyxl.Workbook()
    for row in (frame.columns, *frame.to_numpy()):
        book.active.append(list(row))
    for cell in book.active["B"][1:]:
        cell.number_format = number_format
    book.save(path)


WRITERS = {
    "a.parquet": pd.DataFrame.to_parquet,
    "a.feather": pd.DataFrame.to_feather,
    "a.dta": pd.DataFrame.to_stata,
    "a.xlsx": pd.DataFrame.to_excel,
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, date_format="iso"),
}


@settings(max_examples=12)
@given(NUMBERS, DATES, st.sampled_from(["#,##0", "0.0", "0%", "#,##0.00", "General"]))
def test_typed_cells_are_never_in_doubt(tmp_path_factory, numbers, days, number_format):
    folder, quarters = tmp_path_factory.getbasetemp(), pd.PeriodIndex(days, freq="Q")
    for values, expected in ((numbers, numbers), (pd.to_datetime(days), list(map(in_years, days)))):
        frame = pd.DataFrame({"text": "some words", "value": values})
        for name, write in WRITERS.items():
            write(frame, folder / name)
            assert along(folder / name) == pytest.approx(expected, abs=1e-9), name
            assert {type(cell) for cell in read_table(folder / name)["value"]} == {str}
    as_workbook(pd.DataFrame({"text": "some words", "value": numbers}), folder / "a.xlsx", number_format)
    assert along(folder / "a.xlsx") == pytest.approx(numbers, abs=1e-9)
    pd.DataFrame({"text": "some words", "value": quarters}).to_parquet(folder / "a.parquet")
    assert along(folder / "a.parquet") == pytest.approx([in_years(start) for start in quarters.start_time])


@pytest.mark.parametrize("format_id", [14, 31, 57])
def test_a_workbooks_built_in_date_formats(tmp_path, format_id):
    book = openpyxl.Workbook()
    for row in (["text", "value"], ["some words", 41211]):
        book.active.append(row)
    book.active["B2"].number_format = "0.00"
    book.active["B2"]._style.numFmtId = format_id
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx")["value"].tolist() == ["2012-10-29"]


CLASSES = st.lists(
    st.sampled_from(["red", "licensed", "_other", "license", "readme", "part", "état", "1.5", "data"]),
    min_size=2,
    max_size=3,
    unique=True,
)
STRAYS = st.lists(
    st.sampled_from(["README.md", "notes.txt", "details.csv", ".old", "scan.png"]), max_size=2, unique=True
)


@settings(max_examples=120)
@given(CLASSES, STRAYS, st.booleans(), st.sampled_from([None, "zip", "tar"]), st.data())
def test_each_text_in_a_folder_keeps_its_class_or_is_named(tmp_path_factory, classes, strays, tables, archive, data):
    root, written = tmp_path_factory.mktemp("folder") / "corpus", {}

    def write(name, content):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, "utf-8")

    for label in classes:
        if tables:
            name, text = label + data.draw(st.sampled_from([".csv", ".tsv", ".txt"])), f"about {len(written)}"
            write(name, f"{data.draw(st.sampled_from(['text', 'Text', 'tweet', 'body']))}\n{text}\n")
            written[text] = name, label
        for at in range(0 if tables else 4):
            name, text = f"{label}/{data.draw(st.sampled_from(['', '', '', 'more/']))}{at}.txt", f"about {len(written)}"
            write(name, text)
            written[text] = name, label
    for name in strays:
        write(name, "id,year\n1,2001\n")

    path = shutil.make_archive(root, archive, root.parent, "corpus") if archive else root
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        try:
            read = dict(zip(*read_labelled(path), strict=True))
        except ValueError:
            return
    notes = " ".join(str(warning.message) for warning in said)
    if "--label folder" in notes or tables and not any(text in read for text in written):
        return  # it says that it may be wrong; or the tables were all saved as .txt, which makes them texts
    for text, (name, label) in written.items():
        assert read.get(text) == label or text not in read and name in notes
    assert all(name in notes for name in strays)
