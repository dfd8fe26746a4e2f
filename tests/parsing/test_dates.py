from collections import Counter
from datetime import date, datetime, time, timezone

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simon.errors import InputError
from simon.parsing.dates.inference import parse_with_pattern
from simon.parsing.dates.search import PatternSearch
from simon.parsing.dates.words import get_numbers_by_name, load_name_lists
from simon.parsing.text import casefold_and_strip_accents

quick = settings(max_examples=150, derandomize=True, deadline=None)


def find_format(values, counts):
    return PatternSearch(values, counts).find_pattern()


def search_cells(cells):
    counts = Counter(cell.lower() for cell in cells)
    return find_format(pa.array(list(counts), pa.string()), np.array(list(counts.values()), int))


def parse_cells(cells, format):
    return parse_with_pattern(pa.array(cells, pa.string()), format).to_pylist()


def make_utc(*fields):
    return datetime(*fields, tzinfo=timezone.utc)


DAY, MINUTE = date(2021, 3, 14), datetime(2021, 3, 14, 15, 9)


@pytest.mark.parametrize(
    ("cell", "format", "value"),
    [
        ("2021-03-14", "%Y-%m-%d", DAY),
        ("2021/3/14", "%Y/%m/%d", DAY),
        ("14.03.21", "%d.%m.%y", DAY),
        ("99-03-14", "%y-%m-%d", date(1999, 3, 14)),
        ("20210314", "%Y%m%d", DAY),
        ("20210314.0", "%Y%m%d.0", DAY),
        ("2021-03", "%Y-%m", date(2021, 3, 1)),
        ("Mar-21", "%b-%y", date(2021, 3, 1)),
        ("March 14th, 2021", "%B %d, %Y", DAY),
        ("1er MARS 2021", "%d %B %Y", date(2021, 3, 1)),
        ("14 fevrier 2021", "%d %B %Y", date(2021, 2, 14)),
        ("domingo, 14 de marzo de 2021", "%A, %d de %B de %Y", DAY),
        ("mar, 16 mar 2021", "%a, %d %b %Y", date(2021, 3, 16)),
        ("14 марта 2021 г.", "%d %B %Y г.", DAY),
        ("2021年3月14日", "%Y年%m月%d日", DAY),
        ("2021年3月14日 下午3:09", "%Y年%m月%d日 %p%I:%M", MINUTE),
        ("14. März 2021 um 15.09 Uhr", "%d. %B %Y um %H.%M Uhr", MINUTE),
        ("3/14/2021 3:09\u202fp.m.", "%m/%d/%Y %I:%M %p", MINUTE),
        ("14MAR2021:15:09:00", "%d%b%Y:%H:%M:%S", MINUTE),
        ("20210314150900", "%Y%m%d%H%M%S", MINUTE),
        ("20210314T150900Z", "%Y%m%dT%H%M%S%z", make_utc(2021, 3, 14, 15, 9)),
        ("2021-03-14T01:09:00+05:30", "%Y-%m-%dT%H:%M:%S%z", make_utc(2021, 3, 13, 19, 39)),
        ("Sun, 14 Mar 2021 15:09 PDT", "%a, %d %b %Y %H:%M %Z", make_utc(2021, 3, 14, 22, 9)),
        ("Sun Mar 14 15:09:00 -0100 2021", "%a %b %d %H:%M:%S %z %Y", make_utc(2021, 3, 14, 16, 9)),
        ("1615734540", "%s", make_utc(2021, 3, 14, 15, 9)),
        ("1615734540250", "%Q", make_utc(2021, 3, 14, 15, 9, 0, 250_000)),
        ("9:05", "%H:%M", time(9, 5)),
        ("15h09", "%Hh%M", time(15, 9)),
        ("12:30 AM", "%I:%M %p", time(0, 30)),
        ("12pm", "%I%p", time(12)),
        ("15:09:26,5", "%H:%M:%S,%f", time(15, 9, 26, 500_000)),
    ],
)
def test_find_pattern_infers_pattern_that_parses_cell(cell, format, value):
    match = search_cells([cell])
    assert (match.pattern, match.alternative_pattern) == (format, None)
    assert parse_cells([cell], format) == [value]


@pytest.mark.parametrize(
    "cell",
    [
        *("", "May", "May 12", "2021", "2021.03", "3:2", "1,2,2020", "10:00-12:00", "36:15:00"),
        *("9105-5", "48213377", "6175550108", "192.0.2.17", "fixed on 2021-03-14", "31/02/2021"),
    ],
)
def test_find_pattern_returns_none_for_non_dates(cell):
    assert search_cells([cell]) is None


def test_find_pattern_requires_majority_of_rows_to_be_dates():
    assert search_cells([]) is None
    assert search_cells(["2021-03-14", "2021-03-15", "soon", "soon"]) is None
    assert search_cells(["2021-03-14"] * 3 + ["soon", "later"]).parsed.is_valid.tolist() == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(("cell", "format"), [("13/4/2021", "%d/%m/%Y"), ("4/13/2021", "%m/%d/%Y")])
def test_find_pattern_resolves_day_month_order_from_one_row(cell, format):
    match = find_format(pa.array(["3/4/2021", cell]), np.array([999_999, 1]))
    assert (match.pattern, match.alternative_pattern) == (format, None)


@pytest.mark.parametrize(
    ("cells", "format", "other_format"),
    [
        (["03.04.2021"], "%d.%m.%Y", "%m.%d.%Y"),
        (["03/04/2021 1:00 pm"], "%m/%d/%Y %I:%M %p", "%d/%m/%Y %I:%M %p"),
        (["03/04/2021 13:00"], "%d/%m/%Y %H:%M", "%m/%d/%Y %H:%M"),
        (["01/03/2021", "01/04/2021"], "%d/%m/%Y", "%m/%d/%Y"),
        (["13/04/2021", "04/13/2021", "03/04/2021"], "%m/%d/%Y", "%d/%m/%Y"),
        (["21-03-02", "21-03-30", "22-04-15"], "%y-%m-%d", "%d-%m-%y"),
        (["03/03/2021", "04/04/2021"], "%m/%d/%Y", "%d/%m/%Y"),
        (["2021-03-04"], "%Y-%m-%d", None),
    ],
)
def test_find_pattern_returns_alternative_pattern_on_tie(cells, format, other_format):
    match = search_cells(cells)
    assert (match.pattern, match.alternative_pattern) == (format, other_format)


def test_find_pattern_keeps_field_order_despite_one_invalid_date():
    match = search_cells(["31/02/21", *(f"{day}/03/21" for day in range(13, 20))])
    assert match.pattern == "%d/%m/%y"
    assert match.parsed.is_valid.tolist() == [False] + [True] * 7


def test_parse_with_pattern_accepts_omitted_fraction_seconds_or_time():
    cells = ["2021-03-14", "2021-03-14 15:09", "2021-03-14T15:09:00", "2021-03-14T15:09:00.5"]
    assert search_cells(cells).pattern == "%Y-%m-%dT%H:%M:%S.%f"
    expected = [datetime(2021, 3, 14), MINUTE, MINUTE, MINUTE.replace(microsecond=500_000)]
    assert parse_cells(cells, search_cells(cells).pattern) == expected


@pytest.mark.parametrize(
    ("cell", "format"),
    [
        *((cell, "%F") for cell in ("1900-02-29", "2021-04-31", "2021-00-10", "0000-01-01")),
        ("2021-03-14 15:09", "%F"),
        ("2021-03-14 15:09:00", "%F %T%z"),
        ("0001-01-01 00:00:00+01", "%F %T%z"),
        ("2021-366", "%Y-%j"),
        ("2021-03-02", "%Y-%m-01"),
        ("14 Smarch 2021", "%d %B %Y"),
        ("24:00", "%R"),
        ("13:00 AM", "%H:%M %p"),
        ("10:00:00.1234567891", "%T.%f"),
        ("9999-01-01 10:00:00.123456789", "%F %T.%f"),
    ],
)
def test_parse_with_pattern_returns_null_for_invalid_or_lossy_cell(cell, format):
    assert parse_cells([cell], format) == [None]


def test_parse_with_pattern_preserves_nanoseconds():
    parsed = parse_with_pattern(pa.array(["1970-01-01 00:00:01.000000002"]), "%F %T.%f")
    assert parsed.type == pa.timestamp("ns")
    assert parsed.cast(pa.int64()).to_pylist() == [1_000_000_002]


@pytest.mark.parametrize(
    ("cell", "format", "value"),
    [
        ("2021", "%Y", date(2021, 1, 1)),
        ("2020-366", "%Y-%j", date(2020, 12, 31)),
        ("week of 14/3/2021 (100%)", "Week of %-d/%-m/%Y (100%%)", DAY),
        ("-1.25", "%s.%f", make_utc(1969, 12, 31, 23, 59, 58, 750_000)),
    ],
)
def test_parse_with_pattern_applies_user_pattern(cell, format, value):
    assert parse_cells([cell], format) == [value]


@pytest.mark.parametrize(
    ("format", "cause"),
    [("%Y-%U", "%U"), ("%d/%m", "year"), ("%Y %y", "twice"), ("%I:%M", "%p"), ("yyyy", "year")],
)
def test_parse_with_pattern_raises_on_invalid_pattern(format, cause):
    with pytest.raises(InputError, match=f"' .*{cause}"):
        parse_cells([], format)


@pytest.mark.parametrize("type", [pa.string(), pa.large_string()])
def test_parse_with_pattern_handles_slices_nulls_and_padding(type):
    cells = pa.array(["skipped", None, " 2021-03-14\t", "", "skipped"], type)[1:4]
    assert parse_with_pattern(cells, "%Y-%m-%d").to_pylist() == [None, DAY, None]


def test_month_names_map_to_unique_numbers():
    for names in (names for names in load_name_lists() if names.kind == "month"):
        for number, spellings in enumerate(names.names, start=1):
            assert {
                get_numbers_by_name("month")[casefold_and_strip_accents(name)] for name in spellings
            } == {number}


FORMATS = [
    *("%Y-%m-%dT%H:%M:%S.%f", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%m-%d-%Y", "%d.%m.%Y"),
    *("%Y%m%d", "%Y%m%d%H%M%S", "%A, %B %d, %Y", "%d-%b-%Y", "%Y-%m-%d %H:%M:%S%z"),
]
datetimes = st.datetimes(
    datetime(1750, 1, 1), datetime(2099, 1, 1), timezones=st.just(timezone.utc)
)


@quick
@given(st.lists(datetimes, max_size=8), st.sampled_from(FORMATS))
def test_inferred_pattern_parses_strftime_output_like_strptime(values, format):
    cells = [value.strftime(format) for value in [make_utc(2021, 3, 14, 15, 9), *values]]
    match = search_cells(cells)
    assert (match.pattern, match.alternative_pattern, match.parsed.is_valid.all()) == (
        format,
        None,
        True,
    )
    expected = [datetime.strptime(cell, format) for cell in cells]
    assert parse_cells(cells, format) == (
        expected if "%M" in format else [e.date() for e in expected]
    )


TOKENS = [
    "1",
    "03",
    "12",
    "31",
    "2021",
    "0",
    "/",
    "-",
    ".",
    ":",
    " ",
    "T",
    "Z",
    "+",
    "pm",
    "may",
    "mar",
    "de",
    "年",
    "İ",
    "%",
    "{}",
]
random_cells = st.lists(st.sampled_from(TOKENS), max_size=10).map("".join) | st.text(max_size=8)
dates = st.builds(datetime.strftime, datetimes, st.sampled_from([*FORMATS, "%d/%m/%y"]))


@quick
@given(st.lists(random_cells | dates, max_size=5))
def test_find_pattern_ignores_cell_order_and_agrees_with_parser(cells):
    match, reversed_match = search_cells(cells), search_cells(cells[::-1])
    if match is None:
        assert reversed_match is None
        return
    assert (match.pattern, match.alternative_pattern) == (
        reversed_match.pattern,
        reversed_match.alternative_pattern,
    )
    distinct = pa.array(list(Counter(cell.lower() for cell in cells)))
    assert (
        parse_with_pattern(distinct, match.pattern).is_valid().to_pylist()
        == match.parsed.is_valid.tolist()
    )


@quick
@given(
    st.lists(st.sampled_from([*TOKENS, *("%" + code for code in "YymdbHIMSfpzjsQ%")])).map("".join),
    st.lists(random_cells, max_size=3),
)
def test_parse_with_pattern_raises_input_error_or_returns_valid_array(format, cells):
    try:
        parsed = parse_with_pattern(pa.array(cells, pa.string()), format)
    except InputError:
        return
    parsed.validate(full=True)
    assert len(parsed) == len(cells)


@pytest.mark.parametrize(
    "cells",
    [[f"24/03/{day:02}" for day in range(1, 21)], [f"21/{month:02}/01" for month in range(1, 13)]],
)
def test_find_pattern_reports_ambiguous_leading_two_digit_year(cells):
    match = find_format(pa.array(cells, pa.large_string()), np.ones(len(cells), np.int64))
    assert (match.pattern, match.alternative_pattern) == ("%y/%m/%d", "%d/%m/%y")


@pytest.mark.parametrize(
    "cells",
    [
        [f"31/12/{year}" for year in range(10, 24)],
        [f"15/{month:02}/{year}" for year in range(14, 23) for month in range(1, 13)],
        [f"{day:02}/03/01" for day in range(1, 29)],
    ],
)
def test_find_pattern_resolves_trailing_two_digit_year_in_regular_series(cells):
    match = find_format(pa.array(cells, pa.large_string()), np.ones(len(cells), np.int64))
    assert (match.pattern, match.alternative_pattern) == ("%d/%m/%y", None)
