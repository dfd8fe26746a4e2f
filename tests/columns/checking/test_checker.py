import json
from dataclasses import replace
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pytest
import simon
from simon.columns.checking.rules import is_rate_higher
from simon.tables import streams
from simon.tables.options import ReadOptions

ROW_COUNT = 300
FIRST_NAMES = ["Anna", "James", "Maria", "David", "Sarah", "Peter", "Laura", "Thomas", "Emily"]
LAST_NAMES = ["Smith", "Miller", "Garcia", "Johnson", "Brown", "Wilson", "Taylor", "Clark"]
STORED = Path(__file__).parents[2] / "stored" / "annotations-1"


def generate_orders(month):
    rng = np.random.default_rng(month)
    ids = range(1000 * month, 1000 * month + ROW_COUNT)
    names = [f"{rng.choice(FIRST_NAMES)} {rng.choice(LAST_NAMES)}" for _ in ids]
    return {
        "order_id": list(map(str, ids)),
        "ordered": [f"2024-{month:02}-{day:02}" for day in rng.integers(1, 29, ROW_COUNT)],
        "customer_name": names,
        "email": [f"{name.replace(' ', '.').lower()}@example.com" for name in names],
        "total": [f"${amount:.2f}" for amount in rng.lognormal(4, 1, ROW_COUNT)],
        "weight": [f"{weight:.1f} kg" for weight in rng.uniform(1, 30, ROW_COUNT)],
        "quantity": list(map(str, rng.integers(0, 60, ROW_COUNT))),
        "ratio": list(map(str, rng.random(ROW_COUNT))),
        "status": rng.choice(["paid", "shipped", "returned"], ROW_COUNT).tolist(),
        "age": list(map(str, rng.integers(18, 90, ROW_COUNT))),
        "zip": [f"{code:05}" for code in rng.integers(1000, 99999, ROW_COUNT)],
    }


def plant_cells(column, cells, start=0):
    table = generate_orders(4)
    table[column][start : start + len(cells)] = cells
    return table


def summarize_violations(result):
    return [(each.column, each.rule, each.count, each.rows) for each in result.violations]


@pytest.fixture(scope="module")
def annotation():
    saved = json.dumps(simon.annotate(generate_orders(3)).to_dict())
    return simon.TableAnnotation.from_dict(json.loads(saved))


@pytest.mark.parametrize("month", [3, 4, 12])
def test_check_passes_as_ids_and_dates_advance(annotation, month):
    result = simon.check(generate_orders(month), annotation)
    assert result.passed
    assert result.violations == ()
    assert result.row_count == ROW_COUNT


PHONES = [f"+1 415 555 {number:04}" for number in range(ROW_COUNT)]
FAULTS = [
    ("quantity", ["many"], 6, "invalid_cell"),
    ("ordered", ["31/04/2024", "soon"], 0, "invalid_cell"),
    ("email", [""] * ROW_COUNT, 0, "empty_column"),
    ("customer_name", ["N/A"] * ROW_COUNT, 0, "empty_column"),
    ("quantity", ["NULL"] * ROW_COUNT, 0, "empty_column"),
    ("order_id", ["4001", "4002"], 200, "duplicate_key"),
    ("total", ["€12.50"] * ROW_COUNT, 0, "changed_unit"),
    ("weight", ["12.5 lb"], 9, "changed_unit"),
    ("total", [f"${1000 * n}.00" for n in range(20, 20 + ROW_COUNT)], 0, "scale_shift"),
    ("total", [f"$0.{n % 80 + 10}" for n in range(ROW_COUNT)], 0, "scale_shift"),
    ("quantity", [str(1000 * n) for n in range(1, 41)], 250, "scale_shift"),
    ("status", ["lost"], 41, "new_level"),
    ("status", ["Paid", "unknown"], 0, "new_level"),
    ("email", PHONES, 0, "changed_meaning"),
    ("email", PHONES[:30], 100, "changed_meaning"),
    ("customer_name", generate_orders(4)["email"], 0, "changed_meaning"),
    ("age", ["323"], 17, "out_of_range"),
    ("quantity", ["-999"], 3, "sentinel"),
    ("quantity", ["9999", "-999"], 3, "sentinel"),
    ("quantity", ["-1"] * 20, 3, "sentinel"),
    ("zip", ["2134", "501"], 11, "lost_leading_zeros"),
]


@pytest.mark.parametrize(("column", "cells", "start", "rule"), FAULTS)
def test_check_reports_rule_count_and_first_rows_of_fault(annotation, column, cells, start, rule):
    result = simon.check(plant_cells(column, cells, start), annotation)
    rows = tuple(range(start + 1, start + 1 + len(cells)))[:5]
    assert not result.passed
    assert summarize_violations(result) == [(column, rule, len(cells), rows)]


def test_check_fails_without_rows(annotation):
    result = simon.check({name: [] for name in generate_orders(4)}, annotation)
    assert summarize_violations(result) == [(None, "no_rows", 0, ())]


@pytest.mark.parametrize("new_name", ["Status", "order_status", "phase", None])
def test_check_suggests_new_name_of_missing_column(annotation, new_name):
    table = {new_name if k == "status" else k: cells for k, cells in generate_orders(4).items()}
    table.pop(None, None)
    (violation,) = simon.check(table, annotation).violations
    assert (violation.column, violation.rule) == ("status", "missing_column")
    assert violation.suggestion == new_name


def test_check_reports_every_column_of_unrelated_table(annotation):
    assert len(simon.check({"x": [1, 2]}, annotation).violations) == len(annotation)


def test_check_allows_new_and_reordered_columns(annotation):
    table = {"note": ["a"] * ROW_COUNT, **dict(reversed(generate_orders(4).items()))}
    result = simon.check(table, annotation)
    assert result.passed
    assert result.new_columns == ("note",)


def test_check_allows_duplicates_in_float_column_that_was_unique(annotation):
    assert annotation["ratio"].unique
    table = plant_cells("ratio", ["0.5", "0.5"])
    assert simon.check(table, annotation).passed
    assert not simon.check(table, annotation.edit("ratio", unique=True)).passed


@pytest.mark.parametrize(
    ("column", "cell"), [("quantity", "many"), ("age", "323"), ("status", "lost"), ("email", "x")]
)
def test_check_allows_fault_at_rate_of_annotated_table(column, cell):
    annotation = simon.annotate({column: plant_cells(column, [cell] * 3)[column]})
    assert simon.check({column: plant_cells(column, [cell] * 5)[column]}, annotation).passed


def test_check_fails_on_higher_rate_of_invalid_cells():
    annotation = simon.annotate(plant_cells("quantity", ["many"] * 3))
    result = simon.check(plant_cells("quantity", ["many"] * 40), annotation)
    assert summarize_violations(result) == [("quantity", "invalid_cell", 40, (1, 2, 3, 4, 5))]


def test_check_allows_sentinel_of_annotated_table():
    table = plant_cells("quantity", ["-999"] * 3)
    assert simon.check(table, simon.annotate(table)).passed


def test_check_allows_rare_but_not_frequent_level_of_open_set():
    annotation = simon.annotate(plant_cells("status", ["held"]))
    assert simon.check(plant_cells("status", ["lost"] * 2), annotation).passed
    assert not simon.check(plant_cells("status", ["lost"] * 30), annotation).passed


def test_check_applies_fields_edited_in_json(annotation):
    saved = annotation.to_dict()
    columns = {column["name"]: column for column in saved["columns"]}
    columns["status"]["levels"].append("lost")
    columns["order_id"]["unique"] = False
    columns["quantity"]["scale"] = [1000, 5000]
    table = plant_cells("status", ["lost"])
    table["order_id"][1] = table["order_id"][0]
    (violation,) = simon.check(table, simon.TableAnnotation.from_dict(saved)).violations
    assert (violation.column, violation.rule) == ("quantity", "scale_shift")


def test_check_applies_hand_written_annotation():
    columns = [
        {"name": "a", "type": "real", "unique": True},
        {"name": "b", "type": "string", "levels": ["x"]},
        {"name": "c", "type": "dateTime"},
    ]
    table = {"a": ["1.5", "1.5", "no"], "b": ["x", "y", ""], "c": ["u", "v", "w"]}
    result = simon.check(table, simon.TableAnnotation.from_dict({"columns": columns}))
    assert [(each.column, each.rule) for each in result.violations] == [
        ("a", "invalid_cell"),
        ("a", "duplicate_key"),
        ("b", "new_level"),
        ("c", "invalid_cell"),
    ]


def test_check_enforces_composite_primary_key():
    table = {"a": ["1", "1", "2", "2"], "b": ["x", "y", "x", "y"]}
    saved = replace(simon.annotate(table), primary_key=("a", "b")).to_dict()
    annotation = simon.TableAnnotation.from_dict(saved)
    assert simon.check(table, annotation).passed
    assert summarize_violations(simon.check({**table, "b": ["x", "x", "", "y"]}, annotation)) == [
        ("a, b", "duplicate_key", 1, (2,)),
        ("b", "missing_value", 1, (3,)),
    ]


def test_check_applies_version_1_annotation():
    annotation = simon.TableAnnotation.load(STORED / "orders.json")
    assert simon.check(STORED / "orders.csv", annotation).passed
    extended = replace(annotation, columns=(*annotation, replace(annotation[0], name="extra")))
    assert simon.check(STORED / "orders.csv", extended).violations[0].rule == "missing_column"


def test_annotation_and_violations_hold_no_personal_cell(annotation):
    emails = ["ann@example.com", "bob@example.com"] * 50
    repeated = simon.annotate({"email": emails})
    assert "example.com" not in json.dumps(repeated.to_dict(show_values=True))
    relabelled = annotation.edit("status", labels=["ethnicity"])
    assert "shipped" not in json.dumps(relabelled.to_dict())
    for result in (
        simon.check({"email": emails}, repeated.edit("email", unique=True)),
        simon.check(plant_cells("quantity", emails[:1]), annotation),
    ):
        assert not result.passed
        assert "example.com" not in str(result) + json.dumps(result.to_dict())


def test_check_applies_saved_read_options(tmp_path):
    path = tmp_path / "cities.csv"
    path.write_bytes(("city,count\n" + "Köln,1\nMünchen,2\n" * 20).encode("cp1252"))
    assert simon.check(path, simon.annotate(path, options=ReadOptions(encoding="cp1252"))).passed


def test_check_reads_typed_frame():
    frame = pd.DataFrame(generate_orders(3)).astype({"order_id": int, "quantity": float})
    frame = frame.astype({"status": "category"}).assign(ordered=pd.to_datetime(frame["ordered"]))
    annotation = simon.annotate(frame)
    assert simon.check(frame, annotation).passed
    changed = frame.assign(quantity=frame["quantity"] * 1000, zip=frame["zip"].astype(float))
    rules = [each.rule for each in simon.check(changed, annotation).violations]
    assert rules == ["scale_shift", "lost_leading_zeros"]


@pytest.mark.parametrize(
    ("column", "value", "rule"),
    [("email", 1.5, "changed_meaning"), ("quantity", [1, 2], "invalid_cell")],
)
def test_check_fails_on_other_stored_type(annotation, column, value, rule):
    result = simon.check(pa.table(plant_cells(column, [value] * ROW_COUNT)), annotation)
    assert summarize_violations(result) == [(column, rule, ROW_COUNT, (1, 2, 3, 4, 5))]


def test_check_passes_typed_table_against_own_annotation():
    values = [Decimal("1.25"), [1.5], {"a": 1}, timedelta(1), date(2024, 3, 1), time(9), b"a", True]
    table = pa.table({f"c{index}": [value, None] * 20 for index, value in enumerate(values)})
    assert simon.check(table, simon.annotate(table)).violations == ()


def test_check_passes_numbers_beyond_range_of_statistics():
    table = pa.table({"mass": np.linspace(1.1e35, 2.3e35, 50)})
    assert simon.check(table, simon.annotate(table)).violations == ()


def generate_faulty_orders():
    table = plant_cells("order_id", ["4001"], 250)
    table["status"][280] = "lost"
    table["quantity"][10] = table["quantity"][290] = "-999"
    return table


EXPECTED_VIOLATIONS = [
    ("order_id", "duplicate_key", 1, (251,)),
    ("quantity", "sentinel", 2, (11, 291)),
    ("status", "new_level", 1, (281,)),
]


def test_check_numbers_rows_across_dask_partitions(annotation):
    dd = pytest.importorskip("dask.dataframe")
    frame = dd.from_pandas(pd.DataFrame(generate_faulty_orders()), npartitions=4)
    assert summarize_violations(simon.check(frame, annotation)) == EXPECTED_VIOLATIONS


def test_check_numbers_rows_across_streamed_batches(annotation, tmp_path, monkeypatch):
    pyarrow.csv.write_csv(pa.table(generate_faulty_orders()), tmp_path / "april.csv")
    monkeypatch.setattr(streams, "MAX_IN_MEMORY_BYTES", 1000)
    monkeypatch.setattr(streams, "_BATCH_BYTES", 4096)
    monkeypatch.setattr(streams, "_MIN_BATCH_ROWS", 1)
    result = simon.check(tmp_path / "april.csv", annotation)
    assert summarize_violations(result) == EXPECTED_VIOLATIONS


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ((2, 300, 0, 300), False),
        ((20, 300, 0, 300), True),
        ((1500, 10**6, 1000, 10**6), False),
        ((0, 300, 50, 300), False),
        ((1, 300, 0, 0), True),
    ],
)
def test_is_rate_higher_needs_significance_and_effect(counts, expected):
    assert is_rate_higher(*counts) is expected


@pytest.mark.parametrize("template", ["{}", " {} ", "+{}", "{}.0", "{}e0", "${}", "{} kg", "{},0"])
def test_annotate_records_same_range_and_scale_for_each_notation(template):
    (column,) = simon.annotate({"amount": [template.format(n) for n in range(40, 60)] * 2})
    assert column.observed_range == (40, 59)
    assert column.scale == (10, 240)
