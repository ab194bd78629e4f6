"""Dates, numbers and gaps, as researchers keep them."""

import csv
from datetime import datetime, timedelta, timezone

import pytest
from conftest import written
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_classvec._tables.order import natural
from gensim_classvec._tables.values import Notation, as_numbers
from gensim_classvec.contrast import binned, contrast_file

FORMS = (
    *("%Y-%m-%d", "%Y/%m/%d %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M:%S-05:00", "%Y%m%d", "%d%m%Y", "%Y-%m"),
    *(
        "%d/%m/%Y",
        "%m/%d/%Y %I:%M %p",
        "%d.%m.%Y",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%d %B %Y",
        "%d%b%Y",
        "%b %Y",
    ),
    *("%a %b %d %H:%M:%S +0000 %Y", "%a, %d %b %Y %H:%M:%S -0500", "speech_%Y-%m-%d.txt"),
)
SPELLINGS = [lambda time, form=form: time.strftime(form) for form in FORMS] + [
    lambda time, unit=unit: str(int(time.replace(tzinfo=timezone.utc).timestamp()) * unit) for unit in (1, 1000, 1.0)
]
SPELLINGS.append(lambda time: f"{time:%Y}年{time:%m}月{time:%d}日")  # Windows' strftime takes only its region's letters
TIMES = st.lists(st.datetimes(datetime(1985, 1, 1), datetime(2025, 1, 1)), min_size=1, max_size=6)


@given(TIMES, st.sampled_from([1, 10, "month"]))
def test_every_spelling_gives_the_same_bins(times, bins):
    times = [*times, datetime(2012, 10, 29, 22, 15)]  # which settles whether the day comes first
    expected = binned([time.date().isoformat() for time in times], bins)
    assert bins == 10 or expected == [time.strftime("%Y" if bins == 1 else "%Y-%m") for time in times]
    for spell in SPELLINGS:
        assert binned([*map(spell, times), "NA"], bins) == [*expected, None], spell(times[-1])


@settings(max_examples=2)
@given(st.dates(datetime(1990, 1, 1).date(), datetime(2015, 1, 1).date()))
@pytest.mark.filterwarnings("ignore")
def test_one_table_with_its_dates_spelt_in_each_way_gives_one_study(tmp_path_factory, first):
    rows, path = written([("a", 0)] * 3 + [("b", 1)] * 3)[0], tmp_path_factory.mktemp("dates") / "a.csv"
    start, studies = datetime(first.year, first.month, 20, 9), []
    for spell in SPELLINGS:
        lines = [
            (" ".join(row), spell(start + timedelta(366 * (row.label == "b") + at % 4))) for at, row in enumerate(rows)
        ]
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "date"), *lines])
        studies.append(contrast_file(path, label="date", bins=1, words=["bank"], vector_size=8)["bank"])
    assert all(shift == studies[0] for shift in studies) and studies[0].between == (
        str(first.year),
        str(first.year + 1),
    )


@pytest.mark.parametrize(
    "cells, bins, expected",
    [
        (
            ["1790", "1849-12-31", "3/4/1850", "19010203", ""],
            50,
            ["1790-1799", "1800-1849", "1850-1899", "1900-1901", None],
        ),
        (["1790", "1849-12-31", "3/4/1850", "19010203"], [1850], ["1790-1849"] * 2 + ["1850-1901"] * 2),
        (["2020-3-01 10:00", "2012-12-31T23:30-05:00"], "month", ["2020-03", "2012-12"]),
        (
            ["2012Q3", "Q1 2013", "1990s", "1914-1918", "2012-13", "labour_1997.txt"],
            1,
            ["2012", "2013", "1990", "1914", "2012", "1997"],
        ),
        (["18", "25", "64", "NA", "."], 20, ["18-19", "20-39", "60-64", None, None]),
        (["-44", "14"], 50, ["-44--1", "0-14"]),
        (["0.3", "0.25", "1.5"], 0.1, ["0.3 to <0.4", "0.25 to <0.3", "1.5 to 1.5"]),
        (["$1,200.50", "$99"], [1000], ["1000 to 1200.5", "99 to <1000"]),
        (["1,5", "20,25"], [10], ["1.5 to <10", "10 to 20.25"]),
        (["500000000", "1400000000"], 10**9, ["500000000-999999999", "1000000000-1400000000"]),
        (["1890", "1950"], "1900", ["1890-1899", "1900-1950"]),
        (["40191", "41211", "41500"], "2012", ["2010-2011", "2012-2013", "2012-2013"]),
        (["40191", "30000"], "2000.0", ["40000-40191", "30000-31999"]),
        (["2011-12", "2012-13"], 1, ["2011", "2012"]),
        (["16500304", "17000101"], "month", ["1650-03", "1700-01"]),
        (["1946-Truman", "FY2020", "116th Congress 2019", "2_1997.txt"], 1, ["1946", "2020", "2019", "1997"]),
        (["0.125", "1.250"], [1], ["0.125 to <1", "1 to 1.25"]),
        (["12,34,567", "99"], [1000], ["1000-1234567", "99-999"]),
        (["500", "4100"], "2000", ["500-1999", "4000-4100"]),
    ],
)
def test_bins(cells, bins, expected):
    assert binned(cells, bins) == expected


def test_day_or_month_first_is_asked_only_where_it_matters():
    cells = ["01/02/2020", "03/04/2021"]
    assert binned(cells, 1) == ["2020", "2021"]
    assert [binned(cells, "month", first)[0] for first in (True, False)] == ["2020-02", "2020-01"]
    with pytest.raises(ValueError, match="--day-first or --month-first"):
        binned(cells, "month")
    with pytest.warns(UserWarning, match="century.*2012"):
        assert binned(["10/29/12"], "month") == ["2012-10"]


@pytest.mark.parametrize(
    "cells, bins, message",
    [
        (["3/4/50"], 10, "'3/4/50' cannot be put in a bin"),
        (["29/10/2012", "10/29/2012"], 1, "not all day first"),
        (["2012"], "month", "names none"),
        (["2012-10-29", "soon"], 1, "'soon'"),
        (["1,200", "3,400"], 10, "thousands or decimals"),
        (["87", "950", "1.200", "12.500"], 10, "'1.200'.*--decimal"),
        (["1.5", "2,5"], 10, "different decimal marks"),
        (["$5", "€7"], 10, "different units"),
        (["5%", "0.07"], 10, "different units"),
        (["03.2020", "11.2020"], 1, "a month and a year"),
        (["14. April 2020", "14. Dezember 2020"], 1, "'14. Dezember 2020'.*--date-language"),
        (["Dezember 2020", "März 2021"], 1, "'Dezember 2020'"),
        (["14 de diciembre de 2020"], 1, "'14 de diciembre de 2020'"),
        (["14 Decmber 2020"], 1, "'14 Decmber 2020'"),
        (["Spring 2020", "Autumn 2020"], 1, "'Autumn 2020'"),
        (["KW 5 2020", "KW 45 2020"], 1, "'KW 45 2020'"),
        (["2020-02-30", "2020-03-01"], 1, "'2020-02-30'"),
        (["2020-03-01", "41211"], 1, "is no number"),
        (["40191", "30000"], "2000", "2000, with its comma"),
        (["1"], 0, "wider than 0"),
        (["1101.5", "2116.5", "3000.25", "1000kg"], 10, "'1000kg' is no number"),
    ],
)
def test_what_cannot_be_read_is_named(cells, bins, message):
    with pytest.raises(ValueError, match=message):
        binned(cells, bins)


@pytest.mark.parametrize(
    "labels",
    [
        ["-1", "2", "10"],
        ["Jan", "February", "Sept."],
        ["Mon", "Friday"],
        ["wave 2", "wave 10"],
        ["-44--1", "0-14", "15"],
    ],
)
def test_classes_take_their_natural_order(labels):
    assert natural(labels[::-1]) == (labels, True) and natural(["Times", "Guardian"]) == (["Guardian", "Times"], False)


@pytest.mark.parametrize(
    "cells",
    [
        ["1,200.5", "999", "12,000,000"],
        ["1.200,5", "999", "12.000.000"],
        ["1\xa0200,5", "999", "12\u202f000\u202f000"],
        ["1'200.5", "999", "12'000'000"],
        ["1200,5", "999", "12000000"],
    ],
)
def test_numbers_with_any_countrys_marks(cells):
    assert binned([*cells, "#DIV/0!"], 500) == [*binned(["1200.5", "999", "12000000"], 500), None]


def test_a_spreadsheets_serial_numbers_are_dates_where_the_bins_are_of_dates():
    serials = ["40191", "41211.75"]  # 2010-01-13, and the evening of 2012-10-29
    assert binned(serials, "month") == ["2010-01", "2012-10"]
    assert binned(serials, [2012]) == ["2010-2011", "2012"]
    assert binned(["40191", "41211"], 1000) == ["40191-40999", "41000-41211"]


@pytest.mark.parametrize(
    "cell, options, day",
    [
        ("14. Dezember 2020", {"date_language": "de"}, "2020-12-14"),
        ("Montag, 2. März 2020", {"date_language": "de"}, "2020-03-02"),
        ("mar, 14 de abr de 2020", {"date_language": "es"}, "2020-04-14"),
        ("14 февраля 2020 г.", {"date_language": "ru"}, "2020-02-14"),
        ("14-févr.-2020", {"date_language": "fr", "date_format": "%d-%b.-%Y"}, "2020-02-14"),
        ("03.04.20", {"date_format": "%y.%m.%d"}, "2003-04-20"),
        ("03.2020", {"date_format": "%m.%Y"}, "2020-03-01"),
        ("14. 12. 2020", {}, "2020-12-14"),
        ("2020년 12월 14일", {}, "2020-12-14"),
        ("2020-W45", {}, "2020-11-02"),
        ("2020-W45-3", {}, "2020-11-04"),
        ("2020-01-06/2020-01-12", {}, "2020-01-06"),
        ("3Q2020", {}, "2020-07-01"),
        ("2020h2", {}, "2020-07-01"),
        ("2020m3", {}, "2020-03-01"),
        ("speech_2020-12-14.txt", {}, "2020-12-14"),
    ],
)
def test_no_part_of_a_date_is_dropped(cell, options, day):
    assert as_numbers([cell], Notation(**options)) == as_numbers([day], Notation())


def test_the_options_settle_what_the_cells_do_not():
    assert [as_numbers(["1.200", "950"], Notation(decimal=mark)) for mark in ".,"] == [[1.2, 950], [1200, 950]]
    assert as_numbers(["45", "1,5"], Notation(date_format="%d.%m.%Y")) == [45, 1.5]
    with pytest.raises(ValueError, match="'2020-01-02' does not fit --date-format"):
        binned(["01.02.2020", "2020-01-02"], 1, date_format="%d.%m.%Y")
    for options, message in (
        ({"date_language": "klingon"}, "no known language"),
        ({"date_format": "dd.mm"}, "no year"),
    ):
        with pytest.raises(ValueError, match=message):
            binned(["2020"], 1, **options)
