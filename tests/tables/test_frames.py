from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from simon.errors import InputError
from simon.tables.sources import read_table


def list_texts(table, position=0):
    """A column as the rest of SIMON takes it: counted, and cast to text."""
    column = read_table(table).columns[position]
    column.value_counts()
    return column.cast(pa.string()).to_pylist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a", None, float("nan"), pd.NA, pd.NaT], ["a", None, None, None, None]),
        ([1, "a", 2.5, True], ["1", "a", "2.5", "true"]),
        ([1, True], ["1", "true"]),
        ([2**70, 1], [str(2**70), "1"]),
        ([2**53 + 1, 0.5], [str(2**53 + 1), "0.5"]),
        ([np.int64(1), np.float32(0.1)], ["1", "0.1"]),
        ([Decimal("1.10"), Decimal("NaN")], ["1.10", None]),
        ([[1, 2], {"a": None}, {3}], ["[1, 2]", '{"a": null}', "[3]"]),
        ([b"ok", b"\xff"], ["ok", "0xff"]),
        (["\ud800"], ["\\ud800"]),
        ([date(2024, 1, 15), "soon"], ["2024-01-15", "soon"]),
        ([timedelta(hours=26, seconds=5), None], ["26:00:05", None]),
        (
            [datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=timezone.utc)],
            ["2024-01-01 00:00:00", "2024-01-01 00:00:00+00:00"],
        ),
        ([None, None], [None, None]),
        ([], []),
    ],
    ids=ascii,
)
def test_read_table_converts_python_objects(cells, expected):
    assert list_texts({"a": cells}) == expected
    assert list_texts(pd.DataFrame({"a": pd.Series(cells, dtype=object)})) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (pd.array([1, None], "Int64"), ["1", None]),
        (pd.array([True, None], "boolean"), ["true", None]),
        (pd.array(["a", None], "string"), ["a", None]),
        (np.array([0.5, np.nan], np.float16), ["0.5", None]),
        (np.array([1 + 2j]), ["(1+2j)"]),
        (pd.Categorical(["b", None, 1]), ["b", None, "1"]),
        (pd.to_timedelta(["-90s", "1.5s"]), ["-0:01:30", "0:00:01.5"]),
        (pd.period_range("2024-01", periods=1, freq="M"), ["2024-01"]),
        (pd.cut([1], [0, 5]), ["(0, 5]"]),
        (pd.arrays.SparseArray([0, 2]), ["0", "2"]),
    ],
    ids=lambda value: str(getattr(value, "dtype", "")),
)
def test_read_table_converts_pandas_dtype(cells, expected):
    assert list_texts(pd.DataFrame({"a": cells})) == expected


def test_read_table_keeps_zone_and_category_order():
    frame = pd.DataFrame(
        {
            "at": pd.to_datetime(["2024-01-15 09:00"]).tz_localize("Europe/Paris"),
            "size": pd.Categorical(["M"], ["S", "M"], ordered=True),
        }
    )
    times, sizes = read_table(frame).columns
    assert times.type.tz == "Europe/Paris"
    assert (sizes.type.ordered, sizes.dictionary.to_pylist()) == (True, ["S", "M"])


def test_uncountable_arrow_types_become_text():
    table = pa.table({"a": [[1, 2]], "b": [{"x": 1}], "c": [Decimal("1.50")], "d": pa.nulls(1)})
    assert [list_texts(table, index) for index in range(4)] == [
        ["[1, 2]"],
        ['{"x": 1}'],
        ["1.50"],
        [None],
    ]


def test_polars_frames_are_read_eager_or_lazy():
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame(
        [
            pl.Series("text", ["a", None]),
            pl.Series("size", ["M", "S"], pl.Enum(["S", "M"])),
            pl.Series("kind", ["x", "x"], pl.Categorical),
            pl.Series("list", [[1], []]),
        ]
    )
    expected = [["a", None], ["M", "S"], ["x", "x"], ["[1]", "[]"]]
    assert [list_texts(frame.lazy(), index) for index in range(4)] == expected
    assert read_table(frame).columns[1].type.ordered


def test_names_are_text_and_may_repeat():
    frame = pd.DataFrame([["w", "x", "y", "z"]], columns=["a", "a", 3, ("b", "c")], dtype=object)
    assert read_table(frame).names == ["a", "a", "3", "b c"]
    assert [list_texts(frame, index) for index in range(4)] == [["w"], ["x"], ["y"], ["z"]]


def test_read_table_accepts_empty_frame():
    assert read_table(pd.DataFrame(columns=["a"])).names == ["a"]
    assert read_table(pd.DataFrame()).rows == 0


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (42, "cannot read"),
        ({"a": "text"}, "column 'a' is a str"),
        (dict.fromkeys(range(100_001), ()), "limit of 100,000"),
    ],
    ids=["number", "text", "wide"],
)
def test_read_table_rejects_non_table(table, cause):
    with pytest.raises(InputError, match=cause):
        read_table(table)


TYPED_VALUES = {
    "decimal": [Decimal("1.250"), Decimal("860"), None],
    "duration": [timedelta(hours=25), None, timedelta(microseconds=-1)],
    "list": [[1.5, None], [], None],
    "struct": [{"a": 1, "b": ["x"]}, None, {"a": None, "b": []}],
    "binary": [b"ok", b"", None],
}


@pytest.mark.parametrize("container", ["mapping", "records", "pandas", "arrow", "polars"])
def test_typed_columns_hold_original_values(container):
    columns = {"id": [1, 2, 3], **TYPED_VALUES}
    table = read_table(
        {
            "mapping": lambda: columns,
            "records": lambda: pa.table(columns).to_pylist(),
            "pandas": lambda: pd.DataFrame(columns),
            "arrow": lambda: pa.table(columns),
            "polars": lambda: pytest.importorskip("polars").from_arrow(pa.table(columns)),
        }[container]()
    )
    originals = {table.names[i]: column.to_pylist() for i, column in table.typed_columns.items()}
    assert originals == TYPED_VALUES
    assert {column.type for column in table.columns[1:]} == {pa.string()}


def test_objects_with_different_keys_stay_json_text():
    table = read_table({"a": [{"x": 1}, {"y": 2}]})
    assert (table.columns[0].to_pylist(), table.typed_columns) == (['{"x": 1}', '{"y": 2}'], {})


def test_categorical_timestamps_keep_zone():
    times = pd.to_datetime(["2024-01-15 09:00"] * 2).tz_localize("Asia/Kolkata")
    original = read_table(pd.DataFrame({"a": pd.Categorical(times)})).typed_columns[0]
    assert original.type.value_type.tz == "Asia/Kolkata"
    assert original.to_pylist() == list(times)


@pytest.mark.parametrize(
    ("dtype", "limit"), [(pa.timestamp("us"), 2**63 - 1), (pa.date32(), 2**31 - 1)], ids=str
)
def test_infinite_dates_are_clipped_and_keep_original(dtype, limit):
    column = pa.array([-limit, 0, None, limit], dtype)
    table = read_table(pa.table({"a": column, "b": pa.array([0] * 4, dtype)}))
    assert [day and day.year for day in table.columns[0].to_pylist()] == [1, 1970, None, 9999]
    assert table.typed_columns == {0: pa.chunked_array([column])}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([1.125, "1,5", "2,25", 3], ["1,1250", "1,5", "2,25", "3"]),
        ([1.125, "1.5", "n/a", 2.5], ["1.1250", "1.5", "n/a", "2.5"]),
        ([1.125, "oak", "elm"], ["1.125", "oak", "elm"]),
    ],
)
def test_stored_numbers_among_text_have_one_reading(cells, expected):
    assert list_texts({"a": cells}) == expected


def test_read_table_accepts_arrow_stream_and_records(list_rows):
    class Stream:
        def __arrow_c_stream__(self, requested_schema=None):
            return pa.table({"a": [1, None], "b": [None, "x"]}).__arrow_c_stream__()

    expected = [["a", "b"], [1, None], [None, "x"]]
    assert list_rows(read_table(Stream())) == expected
    assert list_rows(read_table([{"a": 1}, {"b": "x"}])) == expected


def test_strided_numpy_columns_keep_values_and_nulls():
    matrix = np.array([[1.5, 2], [np.nan, 4], [5, 6]])
    assert list_texts({"a": matrix[:, 0]}) == ["1.5", None, "5"]
