"""A cast gives the true values or refuses, on every path, and agrees with the annotation."""

import csv
import random
import warnings
from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import simon
from hypothesis import given, settings
from hypothesis import strategies as st
from simon.cli import main
from simon.columns.casting import CastOptions, cast_table
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.tables import streams
from simon.tables.sources import read_table

pytestmark = pytest.mark.filterwarnings("ignore::simon.CastWarning")

# The separator, the thousands separator, the decimal mark, a date pattern, true and false, money.
LOCALES = [
    (",", ",", ".", "%m/%d/%Y", ("Yes", "No"), "${}"),
    (",", ",", ".", "%d/%m/%Y", ("TRUE", "FALSE"), "£{}"),
    (";", ".", ",", "%d.%m.%Y", ("ja", "nein"), "{} €"),
    (";", "\u202f", ",", "%d/%m/%Y", ("oui", "non"), "{} EUR"),
    ("\t", "'", ".", "%Y-%m-%d", ("true", "false"), "CHF {}"),
    ("|", ".", ",", "%d-%m-%Y", ("Sim", "Não"), "R$ {}"),
]
FAULTS = ["pending", "3,5", "3.5", "007", "1e999", "12%", "¥80", "31/02/2021", "maybe", "(5)", "S"]


def generate_table(seed):
    """The separator, and for each column its cells and their true values."""
    rng = random.Random(seed)
    separator, group, mark, pattern, flags, money = rng.choice(LOCALES)
    row_count = rng.choice([30, 120])

    def format_number(value, decimals):
        return f"{value:,.{decimals}f}".translate({ord(","): group, ord("."): mark})

    def generate(draw_value, format_value):
        values = [None if rng.random() < 0.05 else draw_value() for _ in range(row_count)]
        return ["" if value is None else format_value(value) for value in values], values

    def draw_day():
        return date(2020, 1, 1) + timedelta(rng.randrange(1500))

    return separator, {
        "zip": generate(lambda: f"{rng.randrange(30_000):05}", str),
        "visitors": generate(lambda: rng.randrange(90_000), lambda x: format_number(x, 0)),
        "weight": generate(lambda: rng.randrange(9000) / 1000, lambda x: format_number(x, 3)),
        "price": generate(
            lambda: rng.randrange(10**6) / 100, lambda x: money.format(format_number(x, 2))
        ),
        "discount": generate(lambda: rng.randrange(100) / 100, lambda x: f"{x * 100:.0f}%"),
        "ordered": generate(draw_day, lambda day: day.strftime(pattern)),
        "is_paid": generate(lambda: rng.random() < 0.5, lambda flag: flags[not flag]),
    }


def write_csv(path, separator, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerows([list(columns), *zip(*columns.values())])


def cast_file(path):
    output_path = path.with_suffix(".parquet")
    return None if main(["cast", str(path), "-o", str(output_path)]) else pq.read_table(output_path)


@pytest.mark.parametrize("seed", range(12))
def test_cast_gives_the_true_values_of_a_clean_table(seed, tmp_path):
    separator, columns = generate_table(seed)
    write_csv(tmp_path / "table.csv", separator, {name: x[0] for name, x in columns.items()})
    assert cast_file(tmp_path / "table.csv").to_pydict() == {n: x[1] for n, x in columns.items()}


@pytest.mark.parametrize("seed", range(24))
def test_one_faulty_cell_never_changes_the_value_of_another(seed):
    rng = random.Random(seed)
    columns = generate_table(seed)[1]
    table = {name: list(cells) for name, (cells, _) in columns.items()}
    for cells in table.values():
        cells[7] = rng.choice(FAULTS)
    for name, (_, expected) in columns.items():
        single = {**{other: x[0] for other, x in columns.items()}, name: table[name]}
        try:
            actual = simon.cast(single, misfits="null")[name]
        except simon.CastError:
            continue
        as_text = [cell or None for cell in table[name]]
        assert actual == as_text or actual[:7] + actual[8:] == expected[:7] + expected[8:], name


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_every_path_gives_the_same_types_and_values(seed, tmp_path, monkeypatch):
    polars, dask_dataframe = pytest.importorskip("polars"), pytest.importorskip("dask.dataframe")
    separator, columns = generate_table(seed)
    table = {name: cells for name, (cells, _) in columns.items()}
    row_count = len(table["zip"])
    table["fee"] = ["$5.25"] * (row_count - 1) + ["€5.25"]
    table["change"] = [f"+{index**2 % 83}" for index in range(row_count - 1)] + ["-4"]
    table["stock"] = [str(100 + 7 * index) for index in range(row_count - 1)] + ["007"]
    expected = simon.cast(pa.table(table))
    assert [expected[name][0].as_py() for name in ("fee", "change")] == ["$5.25", 0]

    assert simon.cast(table) == expected.to_pydict()
    assert simon.cast(polars.DataFrame(table)).to_dict(as_series=False) == expected.to_pydict()
    frame = simon.cast(pd.DataFrame(table))
    partitions = dask_dataframe.from_pandas(pd.DataFrame(table), npartitions=4)
    pd.testing.assert_frame_equal(simon.cast(partitions).compute(scheduler="sync"), frame)

    write_csv(tmp_path / "table.csv", separator, table)
    pd.testing.assert_frame_equal(simon.cast(tmp_path / "table.csv"), frame)
    assert cast_file(tmp_path / "table.csv").to_pydict() == expected.to_pydict()
    monkeypatch.setattr(streams, "MAX_IN_MEMORY_BYTES", 0)
    monkeypatch.setattr(streams, "_BATCH_BYTES", 400)
    assert cast_file(tmp_path / "table.csv").to_pydict() == expected.to_pydict()


PIECES = [*"0019.,-+eE%$€() /:[];KM", "inf", "NA", "2021", "9" * 17, "yes", "kg", "１２", "24:00"]
noise = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
BULKS = [
    [str(number) for number in range(5, 900, 23)],
    [f"{number / 1000:.3f}" for number in range(1000, 9000, 201)],
    [f"${number:,}.50" for number in range(900, 9000, 201)],
    [f"{number}%" for number in range(40)],
    ["1.000", "0.000"] * 20,
    ["yes", "no"] * 20,
    [f"{day}/03/21" for day in range(1, 29)],
    [f"2021-03-{day:02} 10:00+01:00" for day in range(1, 29)],
    [f"{hour}:30" for hour in range(24)],
    [f"[{number}, 0.5]" for number in range(30)],
    [],
]


@pytest.mark.slow
@settings(max_examples=250, deadline=None, derandomize=True, database=None)
@given(
    st.sampled_from(BULKS),
    st.lists(noise, min_size=1, max_size=3),
    st.sampled_from([None] * len(BUILTIN_LABELS) + list(BUILTIN_LABELS)),
)
def test_a_cell_is_invalid_in_the_annotation_exactly_when_a_cast_rejects_it(bulk, cells, label):
    table = read_table({"value": [*bulk, *cells]})
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        result = simon.annotate(table, overrides={0: label} if label else None)
        saved = simon.TableAnnotation.from_dict(result.to_dict(show_values=True))
        try:
            findings = cast_table(table, saved, CastOptions("null")).findings
        except simon.CastError as error:  # Only an ambiguity stops such a cast.
            findings = error.findings
    assert saved == result
    rejected = [finding for finding in findings if finding.message.endswith("now null")]
    assert sum(finding.count for finding in rejected) == result[0].misfit_count
    first_rows = sorted(finding.row for finding in rejected)[:1]
    assert first_rows == [cell.row for cell in result[0].misfits[:1]]


def cast_cells(name, cells, **neighbors):
    return simon.cast({name: cells, **neighbors})[name]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("code", ["003.20", "120.5", "007.1", "250.00"]),
        ("section", ["1.1", "1.9", "1.10", "2.20"]),
        ("value", ["2019.10", "2019.11", "2019.12", "2020.01"]),
        ("value", ["10.2020", "11.2020", "12.2020", "1.2021"]),
        ("part", ["25E4", "1180", "9034", "31E2"]),
        ("dialing", ["+44", "+1", "+49", "+351"]),
        ("note", ["(1)", "(2)", "(3)", "(4)"]),
        ("answers", ["1,2", "3", "2,4", "1,3,4", "2", "3,4"]),
        ("season", ["2003/04", "2004/05", "2005/06", "2006/07"]),
        ("day", ["Jun-01", "Jun-02", "Jun-03", "Jun-04"]),
        ("hemisphere", ["S", "N"]),
        ("language", ["no"]),
        ("sex", ["F"]),
        ("element", ["Na", "K", "Fe"]),
        ("surname", ["Null", "Smith", "Nan", "Okafor"]),
        ("consent", ["yes", "no", "unknown"]),
        ("stock", ["in stock", "not available", "low"]),
        ("mass", ["1.5", "2.5e-400"]),
        ("size", ["12 kg", "14 lb", "3 kg"]),
        ("seat", ["12B", "14B", "3B"]),
        ("account_number", ["41120033", "52210877", "63001245"]),
    ],
)
def test_cast_leaves_lookalikes_as_text(name, cells):
    assert cast_cells(name, cells * 8) == cells * 8


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("refund", [" $12.50 ", " $-   ", " $(3.25)"], [12.5, 0, -3.25]),
        ("amount", [" 1,200.50 ", " -   ", " 87.25 "], [1200.5, 0, 87.25]),
        ("amount", ["１２０", "３，４５０", "７８"], [120, 3450, 78]),
        ("revenue", ["$1.2M", "$850K", "$3bn"], [1.2e6, 850e3, 3e9]),
        ("price", ["3.5", "3.50", "12.25"], [3.5, 3.5, 12.25]),
        ("mass", ["0.10000000000000001", "2.5"], [0.1, 2.5]),
        ("balance", ["12345678901234567.25", "1.5"], [Decimal("12345678901234567.25"), 1.5]),
        ("order_date", ["45292", "45323", "45400"], [date(2024, 1, 1), date(2024, 2, 1)]),
        ("order_date", ["45292.5", "45323.25"], [datetime(2024, 1, 1, 12)]),
        ("date", ["25/04/2021", "00/00/0000", "2021-05-03"], [date(2021, 4, 25), None]),
        ("date", ["2021-05-03", "4 March 2021"], [date(2021, 5, 3), date(2021, 3, 4)]),
        ("date", ["2021-03-31 24:00", "2021-03-31 12:00"], [datetime(2021, 4, 1)]),
        ("date", ["25/04/61", "13/05/75", "14/06/02"], [date(1961, 4, 25), date(1975, 5, 13)]),
        ("dob", ["25/04/41", "13/05/55"], [date(1941, 4, 25)]),
        ("expiry", ["25/04/45", "13/05/55"], [date(2045, 4, 25)]),
        ("time_spent", ["1589695540", "1557606605"], [1589695540]),
    ],
)
def test_cast_reads_ordinary_notations_without_an_option(name, cells, expected):
    assert cast_cells(name, cells * 8)[: len(expected)] == expected


def test_a_neighbor_counts_only_when_its_own_format_is_certain():
    prices = ["119.380", "87.200", "4.150"] * 4
    assert cast_cells("price", prices, weight=["1,5", "20,25", "3,75"] * 4)[0] == 119380
    assert cast_cells("price", prices, answers=["1,2", "3", "1,2,4"] * 4)[0] == 119.38
    days = ["03/04/2021", "05/06/2021"] * 6
    assert cast_cells("due", days, sent=["25/03/2021", "01/06/2021"] * 6)[0] == date(2021, 4, 3)
    with pytest.raises(simon.CastError, match="day_first="):
        cast_cells("due", days, sent=days)


def test_an_option_overrides_an_assumed_mark_but_not_the_cells():
    table = {"price": ["1.250", "3.875"] * 6, "weight": ["1.5", "2.25"] * 6}
    result = simon.annotate(table)
    assert (result["price"].assumed, result["weight"].assumed) == (True, False)
    typed = simon.cast(table, result, decimal_mark=",")
    assert (typed["price"][0], typed["weight"][0]) == (1250, 1.5)


def test_the_unit_is_kept_in_the_annotation_and_in_parquet(tmp_path):
    (tmp_path / "table.csv").write_text("price\n12.50 €\n3.25 €\n", encoding="utf-8")
    assert simon.annotate(tmp_path / "table.csv")[0].unit == "€"
    assert cast_file(tmp_path / "table.csv").field(0).metadata[b"simon.unit"] == "€".encode()


@pytest.mark.parametrize(
    "cells", [["Low", "low", "high", "High ", "medium"], ["red", "Red", "blue"], ["1", "1.0", "2"]]
)
def test_the_annotation_and_the_cast_agree_on_the_number_of_levels(cells):
    table = pa.table({"level": cells * 20})
    result = simon.annotate(table, overrides={0: "ordinal"})
    level_count = len(simon.cast(table, result)["level"].chunk(0).dictionary)
    assert f" {level_count} distinct" in result[0].reason


def test_typed_input_passes_through_unchanged(tmp_path):
    stamps = pd.to_datetime(["2021-03-14 10:00", "2021-07-01 12:30"]).tz_localize("Asia/Kolkata")
    frame = pd.DataFrame(
        {
            "wait": pd.to_timedelta([25, 3], unit="h"),
            "price": [Decimal("1.250"), Decimal("860")],
            "seen": pd.Categorical(stamps),
            "point": [[1.5, None], [2.0, 3.0]],
        }
    )
    pd.testing.assert_frame_equal(simon.cast(frame), frame)
    mapping = {name: frame[name].tolist() for name in ("wait", "price", "point")}
    assert simon.cast(mapping) == mapping
    table = pa.table(mapping)
    assert simon.cast(table).equals(table)
    assert simon.schema(table, "arrow").equals(table.schema)
    assert '"wait" INTERVAL,\n    "price" DECIMAL(6, 3)' in simon.schema(table, "sql")

    pq.write_table(table, tmp_path / "table.parquet")
    assert main(["cast", str(tmp_path / "table.parquet"), "-o", str(tmp_path / "out.jsonl")]) == 0
    assert '"price": 1.250, "point": [1.5, null]' in (tmp_path / "out.jsonl").read_text()


@pytest.mark.slow
def test_object_columns_of_a_dask_frame_pass_through_unchanged():
    dask, dask_dataframe = pytest.importorskip("dask"), pytest.importorskip("dask.dataframe")
    frame = pd.DataFrame({"price": [Decimal("1.250"), Decimal("860")], "tags": [["a"], ["b", "c"]]})
    with dask.config.set({"dataframe.convert-string": False}):
        partitions = dask_dataframe.from_pandas(frame, npartitions=2)
    pd.testing.assert_frame_equal(simon.cast(partitions).compute(scheduler="sync"), frame)


@pytest.mark.parametrize("offset", ["+05:30", "-03:30", "+02:00"])
def test_polars_keeps_the_offset_of_a_timestamp(offset):
    polars = pytest.importorskip("polars")
    cell = f"2021-04-03T10:00:00{offset}"
    value = simon.cast(polars.DataFrame({"seen": [cell] * 3}))["seen"][0]
    assert (value if isinstance(value, str) else value.isoformat()) == cell
