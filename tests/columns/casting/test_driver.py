import warnings
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
import simon
from hypothesis import example, given, settings
from hypothesis import strategies as st
from simon.columns.casting import CastOptions, cast_table
from simon.columns.serialization import TYPES
from simon.tables.options import ReadOptions
from simon.tables.sources import read_table

pytestmark = pytest.mark.filterwarnings("error::simon.CastWarning")
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def make_annotation(type, **fields):
    return simon.TableAnnotation.from_dict({"columns": [{"name": "x", "type": type, **fields}]})


def cast(cells, type, options=None, **fields):
    table = pa.table({"x": cells})
    return simon.cast(table, make_annotation(type, **fields), **options or {})["x"]


def cast_values(*arguments, **fields):
    return cast(*arguments, **fields).to_pylist()


@pytest.mark.parametrize(
    ("cells", "type", "fields", "expected"),
    [
        (["1", " 2 ", "", "n/a", "3.0", "1e3"], "integer", {}, [1, 2, None, None, 3, 1000]),
        (["9007199254740993", "-9223372036854775808.0"], "integer", {}, [2**53 + 1, -(2**63)]),
        (["9,007,199,254,740,993", "1"], "integer", {}, [2**53 + 1, 1]),
        (["+5", "-3"], "integer", {}, [5, -3]),
        (["1.234,50", "7,25"], "real", {}, [1234.5, 7.25]),
        (["5.000,-", "99,-"], "real", {}, [5000, 99]),
        (["%12,5", "%3"], "real", {"labels": ["percentage"]}, [0.125, 0.03]),
        (["$1,480.25", "($58.00)", "-$2"], "real", {}, [1480.25, -58, -2]),
        (["12%", "1.1 %", "0"], "real", {"labels": ["percentage"]}, [0.12, 0.011, 0]),
        (["1.5", "nan", "inf"], "real", {"decimal_mark": "."}, [1.5, None, float("inf")]),
        (["-999", "4"], "integer", {"missing": ["-999"]}, [None, 4]),
        ([-999, 4], "integer", {"missing": ["-999"]}, [None, 4]),
        (["later"], "real", {"missing": ["later"], "decimal_mark": "."}, [None]),
        ([""], "string", {}, [None]),
        ([1.0, None, 3.0], "integer", {}, [1, None, 3]),
        (["Yes", "NO", "", "1"], "boolean", {}, [True, False, None, True]),
        (["3/4/2021", "?"], "dateTime", {"format": "%d/%m/%Y"}, [date(2021, 4, 3), None]),
        ([20210403], "dateTime", {"format": "%Y%m%d"}, [date(2021, 4, 3)]),
        (["9:30"], "string", {"labels": ["time"], "format": "%H:%M"}, [time(9, 30)]),
        (["[1, 2.5]", "[]", "", "3 4"], "realVector", {}, [[1, 2.5], [], None, [3, 4]]),
        (["007", " a ", "", "NA"], "string", {}, ["007", " a ", None, "NA"]),
        (["a", "n/a"], "categorical", {"missing": ["n/a"]}, ["a", None]),
        (["2", "NA", "1"], "categorical", {"missing": ["NA"]}, [2, None, 1]),
        (["01", "2"], "categorical", {}, ["01", "2"]),
        (["60614"], "categorical", {"labels": ["postal_code"]}, ["60614"]),
        ([0.5, 1.5], "categorical", {}, [0.5, 1.5]),
    ],
)
def test_cast_converts_cells_to_annotated_type(cells, type, fields, expected):
    assert cast_values(cells, type, **fields) == expected


@pytest.mark.parametrize(
    ("cells", "type", "loss"),
    [
        (["12", "007"], "integer", "leading zero"),
        (["1", "9223372036854775808"], "integer", "too large"),
        (["1.5", "1e-400"], "real", "more digits"),
        (["1.5", "008.61"], "real", "leading zero"),
        (["1.5", "1e999"], "real", "more digits"),
        (["$5.50", "€5.50"], "real", "another currency"),
        (["1;2", "5,5;6,25"], "realVector", "decimal commas"),
    ],
)
def test_cast_keeps_text_when_numeric_conversion_is_lossy(cells, type, loss):
    with pytest.warns(simon.CastWarning, match=f"'x', row 2: .*{loss}.*overrides="):
        assert cast_values(cells, type, decimal_mark=".") == cells


def test_cast_drops_leading_zeros_when_type_is_overridden():
    table = {"month": ["01", "02", "11"]}
    result = simon.annotate(table, overrides={"month": "int"})
    assert simon.cast(table, result) == {"month": [1, 2, 11]}


@pytest.mark.parametrize(
    ("cells", "type", "fields"),
    [
        (["1", "many"], "integer", {}),
        (["1", "0x1F"], "integer", {}),
        (["1", "2.5"], "integer", {}),
        (["1", "1.0000000000000000001"], "integer", {}),
        (["1.5", "2,5"], "real", {"decimal_mark": "."}),
        (["5%", "7"], "real", {"labels": ["percentage"]}),
        (["yes", "maybe"], "boolean", {}),
        (["2021-02-28", "2021-02-30"], "dateTime", {"format": "%Y-%m-%d"}),
        (["[1]", "[a]"], "realVector", {}),
    ],
)
def test_cast_handles_invalid_cell_according_to_misfits_option(cells, type, fields):
    with pytest.raises(simon.CastError, match=r"column 'x', row 2: .*misfits="):
        cast(cells, type, **fields)
    with pytest.warns(simon.CastWarning, match=r"row 2: .*now null"):
        first, second = cast_values(cells, type, {"misfits": "null"}, **fields)
    assert first is not None
    assert second is None
    with pytest.warns(simon.CastWarning, match="stays as it is"):
        assert cast_values(cells, type, {"misfits": "keep"}, **fields) == cells


def test_cast_raises_on_ambiguous_day_month():
    table = {"date": ["03/04/2021", "05/06/2021", "01/12/2020"]}
    for misfits in ("stop", "null", "keep"):
        with pytest.raises(simon.CastError, match=r"'date', row 1 .*day_first="):
            simon.cast(table, misfits=misfits)
    assert simon.cast(table, day_first=True)["date"][0] == date(2021, 4, 3)
    assert simon.cast(table, day_first=False)["date"][0] == date(2021, 3, 4)


def test_cast_resolves_ambiguous_date_format_from_new_cells():
    ambiguous_formats = {"format": "%m/%d/%Y", "other_format": "%d/%m/%Y"}
    assert cast_values(["03/04/2021", "25/04/2021"], "dateTime", **ambiguous_formats)[0] == date(
        2021, 4, 3
    )
    assert cast_values(["03/04/2021", "04/25/2021"], "dateTime", **ambiguous_formats)[0] == date(
        2021, 3, 4
    )


def test_cast_infers_decimal_mark_or_raises_on_ambiguity():
    amounts = {"amount": ["1,234", "5,678", "2,500"]}
    overrides = {"amount": "int"}

    def cast_amount(table, **options):
        return simon.cast(table, simon.annotate(table, overrides=overrides), **options)["amount"][0]

    with pytest.raises(simon.CastError, match=r"'amount', row 1 .*decimal_mark="):
        cast_amount(amounts)
    assert cast_amount(amounts, decimal_mark=",") == 1.234
    assert cast_amount(amounts, decimal_mark=".") == 1234
    assert cast_amount({**amounts, "weight": ["1,5", "2,25", "30,75"]}) == 1.234
    assert cast_amount({**amounts, "weight": ["1.5", "2.25", "30.75"]}) == 1234
    assert cast_values(["$1,234"], "real") == [1234]
    assert cast_values(["1.234"], "real") == [1.234]
    assert cast_values(["2", "1.234"], "real") == [2, 1.234]
    for ambiguous_cells in (["1.234 €"], ["$30.890"], ["983", "893.549", "12.500"]):
        with pytest.raises(simon.CastError, match="decimal_mark="):
            cast(ambiguous_cells, "real")


def test_cast_raises_on_ambiguous_comma_in_table_with_dotted_dates(tmp_path):
    path = tmp_path / "fuel.csv"
    path.write_text('day,price\n21.01.2024,"1,688"\n22.01.2024,"1,673"\n')
    with pytest.raises(simon.CastError, match="decimal_mark="):
        simon.cast(path, simon.annotate(path, overrides={"price": "float"}))


def test_cast_keeps_decimal_point_of_float_in_mixed_column():
    table = {"rate": [1.103, "-", 1.105], "fee": ["1,50", "2,25", "0,75"]}
    result = simon.annotate(table, overrides={"rate": "float", "fee": "float"})
    assert simon.cast(table, result)["rate"] == [1.103, None, 1.105]


def test_cast_keeps_text_when_conversion_would_merge_distinct_values():
    table = {"python": ["3.1", "3.9", "3.10"] * 20, "shift": ["F", "S", "N"] * 20}
    assert simon.cast(table) == table


def test_cast_warns_of_excluded_rows_and_reuses_saved_read_options(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text("shop,sales\nOak,120\nElm,80\nTotal,200\n")
    with pytest.warns(simon.CastWarning, match="'Total, 200'"):
        assert len(simon.cast(path)) == 2
    simon.annotate(path, options=ReadOptions(footer_rows=0)).save(tmp_path / "types.json")
    assert len(simon.cast(path, tmp_path / "types.json")) == 3


def test_cast_preserves_uniform_offset_and_converts_mixed_offsets_to_utc():
    format = "%Y-%m-%d %H:%M%z"
    timestamp = cast_values(["2021-04-03 10:00+05:30"], "dateTime", format=format)[0]
    assert (timestamp.hour, timestamp.utcoffset()) == (10, timedelta(hours=5.5))
    with pytest.warns(simon.CastWarning, match="now in UTC"):
        mixed = cast_values(
            ["2021-01-03 10:00+01:00", "2021-07-03 10:00+02:00"], "dateTime", format=format
        )
    assert mixed[1] == datetime(2021, 7, 3, 8, tzinfo=timezone.utc)


def test_cast_orders_levels_and_appends_unknown_level():
    with pytest.warns(simon.CastWarning, match=r"row 3: 'unsure' is not in the column's order"):
        column = cast(["High", "low", "unsure"], "categorical", order=["low", "mid", "high"])
    assert column.type.ordered
    assert column.chunk(0).dictionary.to_pylist() == ["low", "mid", "high", "unsure"]
    assert column.to_pylist() == ["high", "low", "unsure"]


def test_cast_keeps_na_category_unless_listed_in_missing():
    assert simon.cast({"x": ["EMEA", "NA"]}) == {"x": ["EMEA", "NA"]}
    assert cast_values(["EMEA", "NA"], "categorical", {"missing": "NA"}) == ["EMEA", None]


def test_cast_preserves_pandas_index_labels_and_passthrough_columns():
    columns = {
        0: ["9007199254740993", ""],
        "price": [Decimal("1.10"), Decimal("2.25")],
        "tags": [["a"], ["b", "c"]],
        "until": ["9999-12-31", "2020-01-31"],
    }
    frame = pd.DataFrame(columns, index=["b", "b"])
    before = frame.copy()
    typed = simon.cast(frame, simon.annotate(frame, overrides={0: "int", "until": "datetime"}))
    assert typed[0].tolist() == [2**53 + 1, pd.NA]
    assert typed[["price", "tags"]].equals(frame[["price", "tags"]])
    assert typed["until"].iloc[0].year == 9999
    assert frame.equals(before)
    typed.iloc[1, 0] = 5  # The result must be writable.


def test_cast_returns_writable_frame():
    typed = simon.cast(pd.DataFrame({"x": ["1.5", "2.5"]}), make_annotation("real"))
    typed.iloc[0, 0] = 0.5
    assert typed["x"].tolist() == [0.5, 2.5]


def test_cast_returns_polars_frame_for_polars_input():
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame({"size": ["low", "high"], "at": ["2021-04-03T10:00:00+02:00"] * 2})
    result = simon.annotate(frame, overrides={"size": "ordinal", "at": "datetime"})
    typed = simon.cast(frame.lazy(), result).collect()
    assert typed["size"].dtype == pl.Enum(["low", "high"])
    assert typed["at"][0].isoformat() == "2021-04-03T10:00:00+02:00"


def test_cast_table_applies_given_schema_and_row_offset():
    result = make_annotation("integer")
    schema = cast_table(read_table({"x": ["1"]}), result).table.schema
    second_batch = read_table({"x": ["2", "007"]})
    with pytest.raises(simon.CastError, match=r"row 102: '007' would lose its leading zero"):
        cast_table(second_batch, result, schema=schema, rows_before=100)


def test_cast_infers_types_from_last_row_of_long_table():
    def make_column(repeated_cells, last_cell):
        return pa.chunked_array(
            [repeated_cells * (200_000 // len(repeated_cells)), [last_cell]], pa.string()
        )

    typed = simon.cast(
        pa.table(
            {
                "distance": make_column([str(km) for km in range(1000)], "41.75"),
                "date": make_column(["03/04/2021", "05/06/2021"], "25/04/2021"),
                "refund": make_column([""], "$12.50"),
            }
        )
    )
    assert typed["date"][0].as_py() == date(2021, 4, 3)
    assert (typed["distance"][-1].as_py(), typed["refund"][-1].as_py()) == (41.75, 12.5)


def test_cast_matches_columns_by_name_and_warns_of_unmatched():
    result = simon.TableAnnotation.from_dict(
        {"columns": [{"name": name, "type": "integer"} for name in "ab"]}
    )
    with pytest.warns(simon.CastWarning) as caught:
        assert simon.cast({"c": ["1"], "a": ["2"]}, result) == {"c": ["1"], "a": [2]}
    assert [str(warning.message)[:22] for warning in caught] == [
        "column 'c' is not in t",
        "column 'b' is in the a",
    ]


SEPARATORS = [(",", "."), (".", ","), (" ", ","), ("'", "."), ("\u202f", ","), ("", "."), ("", ",")]


@quick
@given(
    st.lists(st.integers(-(10**14), 10**14), min_size=1, max_size=8),
    st.sampled_from(SEPARATORS),
    st.sampled_from(
        [
            "{}",
            "${}",
            "{} €",
            "EUR {}",
            "{} kr.",
            "S/.{}",
            "руб.{}",
            "kr. {}",
            "R$ {}",
            "{} zł",
            " {} ",
        ]
    ),
    st.sampled_from(["-{}", "({})", "{}-", "−{}"]),
)
def test_cast_round_trips_localized_amounts(cents, style, unit, negative):
    marks = str.maketrans({",": style[0], ".": style[1]})
    amounts = [Decimal(value).scaleb(-2) for value in cents]
    bodies = [f"{abs(amount):,.2f}".translate(marks) for amount in amounts]
    cells = [unit.format(negative.format(x) if n < 0 else x) for x, n in zip(bodies, amounts)]
    assert cast_values(cells, "real") == list(map(float, amounts))


@quick
@given(st.lists(st.integers(-(2**63), 2**63 - 1)), st.sampled_from(["{}", "{:,}", "{}.0", " {}"]))
def test_cast_round_trips_int64(numbers, style):
    cells = pa.array(map(style.format, numbers), pa.string())
    assert cast_values(cells, "integer", decimal_mark=".") == numbers


@quick
@given(st.lists(st.floats(allow_nan=False), min_size=1))
@example([1e15, 2.0**-24])
def test_cast_round_trips_floats(numbers):
    assert cast_values(list(map(repr, numbers)), "real", decimal_mark=".") == numbers


@quick
@given(
    st.lists(st.datetimes(datetime(1001, 1, 1), datetime(9998, 1, 1)), min_size=1, max_size=5),
    st.integers(-720, 840),
)
def test_cast_round_trips_timestamps_with_offset(timestamps, minutes):
    zone = timezone(timedelta(minutes=minutes))
    cells = [timestamp.replace(tzinfo=zone).isoformat() for timestamp in timestamps]
    typed = cast_values(cells, "dateTime", format="%Y-%m-%dT%H:%M:%S.%f%z")
    assert [timestamp.isoformat() for timestamp in typed] == cells


TOKENS = [
    "руб.",
    "s/",
    ",-",
    *"0019.,-+e%$() /:[];",
    "inf",
    "nan",
    "kr.",
    "€",
    "2021",
    "9" * 19,
    "yes",
    "NA",
    "İ",
]
any_cells = st.lists(
    st.none() | st.lists(st.sampled_from(TOKENS), max_size=6).map("".join), max_size=6
)


@settings(quick, max_examples=200)
@given(any_cells, st.sampled_from(TYPES), st.sampled_from([None, ".", ","]), st.booleans())
def test_cast_table_reports_nulled_cells_and_is_stable_under_its_schema(cells, type, mark, fixed):
    table = read_table(pa.table({"x": pa.array(cells, pa.string())}))
    result, options = make_annotation(type, decimal_mark=mark, fixed=fixed), CastOptions("null")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            typed = cast_table(table, result, options)
        except simon.CastError as error:
            is_ambiguous = "may " in str(error)
            typed = None
    if typed is None:
        assert is_ambiguous
        return
    typed.table.validate(full=True)
    nulled_cells = [
        c for c, v in zip(cells, typed.table["x"].to_pylist()) if v is None and c is not None
    ]
    if any(character in "123456789" for character in "".join(nulled_cells)):
        assert typed.findings
    recast = cast_table(table, result, options, schema=typed.table.schema)
    assert recast.table.equals(typed.table)
