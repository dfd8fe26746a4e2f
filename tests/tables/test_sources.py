import gzip
import io
import json
import os
import sys
import threading
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from simon.errors import InputError
from simon.tables.batches import concat_batches
from simon.tables.options import ReadOptions
from simon.tables.reading import describe
from simon.tables.sources import TableStream, read_table
from simon.tables.streams import StreamingFileSource
from simon.tables.table import SchemaChangedError

RECORDS = [
    {
        "id": index,
        "price": index + 0.5,
        "day": "2024-01-15",
        "note": f"é{index}" if index % 3 else None,
    }
    for index in range(3000)
]
FRAME = pd.DataFrame(RECORDS)


def encode_json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def encode_parquet(table):
    sink = io.BytesIO()
    pq.write_table(table, sink, row_group_size=1000)
    return sink.getvalue()


def encode_workbook(**sheets):
    book = pytest.importorskip("openpyxl").Workbook()
    for name, list_rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in list_rows:
            sheet.append(row)
    sink = io.BytesIO()
    book.save(sink)
    return sink.getvalue()


FILES = {
    "t.csv": lambda: FRAME.to_csv(index=False),
    "t.tsv.gz": lambda: gzip.compress(FRAME.to_csv(index=False, sep="\t").encode()),
    "t.parquet": lambda: encode_parquet(pa.Table.from_pylist(RECORDS)),
    "t.jsonl": lambda: encode_json_lines(RECORDS),
    "t.jsonl.gz": lambda: gzip.compress(encode_json_lines(RECORDS).encode()),
    "t.json": lambda: json.dumps(RECORDS, indent=1),
    "t.xlsx": lambda: encode_workbook(s=[list(FRAME), *(list(row.values()) for row in RECORDS)]),
}


def format_columns(table):
    return [column.cast(pa.string()).fill_null("").to_pylist() for column in table.columns]


@pytest.mark.parametrize("name", FILES)
def test_cells_are_independent_of_format_and_file_name(read_content, name):
    content = FILES[name]()
    for table in read_content(content, name), read_content(content, "export.dat"):
        assert table.names == list(FRAME)
        assert format_columns(table) == format_columns(read_table(FRAME))


@pytest.mark.parametrize("name", ["t.csv", "t.tsv.gz", "t.parquet", "t.jsonl", "t.jsonl.gz"])
def test_table_stream_is_reiterable(write_file, list_rows, name, monkeypatch):
    monkeypatch.setattr("simon.tables.opening._HEAD_BYTES", 1000)
    path = write_file(FILES[name](), name)
    stream = TableStream(path, batch_bytes=20_000)
    for _ in range(2):
        batches = list(stream)
        assert len(batches) > 2
        assert {batch.source for batch in batches} == {str(path)}
        assert [row for batch in batches for row in list_rows(batch)[1:]] == list_rows(
            read_table(path)
        )[1:]


def test_second_pass_has_final_schema(write_file, list_rows):
    records = [{"n": 1, "big": 2**60 + 1, "late": None, "mixed": 1}] * 5
    records += [{"n": 0.5, "big": 0.5, "late": True, "mixed": "x", "new": 1}]
    path = write_file(encode_json_lines(records), "t.jsonl")
    stream = TableStream(path, batch_bytes=100)
    assert [len(batch.names) for batch in stream][:2] == [4, 4]
    first, whole = next(iter(stream)), read_table(path)
    assert list_rows(first)[:2] == list_rows(whole)[:2]
    assert list_rows(first)[1] == [1.0, str(2**60 + 1), None, "1", None]
    assert [column.type for column in first.columns] == [column.type for column in whole.columns]


def test_numbers_among_text_are_spelled_alike_in_any_batch(write_file):
    path = write_file(
        encode_json_lines({"a": cell} for cell in [1.0, 2, 1e-7] * 9 + ["x"]), "t.jsonl"
    )
    stream = TableStream(path, batch_bytes=50)
    list(stream)
    cells = [cell for batch in stream for cell in batch.columns[0].to_pylist()]
    assert cells == read_table(path).columns[0].to_pylist() == ["1", "2", "1e-7"] * 9 + ["x"]


def test_read_table_concatenates_different_batches(write_file, list_rows, monkeypatch):
    monkeypatch.setattr(TableStream.__init__, "__defaults__", (None, 16))
    table = read_table(write_file("a,b\n" + "x,1\n" * 50 + "y,2,3\n"), ReadOptions(footer_rows=0))
    assert list_rows(table) == [["a", "b", ""], *[["x", "1", ""]] * 50, ["y", "2", "3"]]
    sizes = pa.DictionaryArray.from_arrays([1, 0, 1, 1, 0], ["S", "M"], ordered=True)
    assert read_table(write_file(encode_parquet(pa.table({"size": sizes})))).columns[
        0
    ].to_pylist() == [*"MSMMS"]


def test_standard_input_can_be_streamed_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"a,b\nx,2\n"))))
    stream = TableStream("-")
    assert [batch.rows for _ in range(2) for batch in stream] == [1, 1]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_read_table_reads_named_pipe(tmp_path, list_rows):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["a,b\nx,2\n"], daemon=True).start()
    assert list_rows(read_table(pipe)) == [["a", "b"], ["x", "2"]]


def test_d3m_dataset_layout_is_not_guessed(tmp_path, write_file):
    write_file("d3mIndex,firm,staff\n0,Oak,1\n0,Elm,2\n0,Total,3\n", "learningData.csv")
    resource = {"resID": "learningData", "resPath": "learningData.csv"}
    doc = write_file(json.dumps({"dataResources": [resource]}), "datasetDoc.json")
    assert read_table(tmp_path).rows == read_table(doc).rows == 3


def test_sheet_has_layout_detection_and_keeps_types(read_content, list_rows):
    day = date(2024, 1, 15)
    data = [["shop", "opened", "sales"], ["Oak", day, 2], ["Elm", day, 3]]
    sheet = [["Sales in 2024"], [], *data[:2], [], data[2], ["Total", None, 5]]
    content = encode_workbook(
        About=[["Exported by the tills"]], Sales=sheet, Staff=[["name"], ["Ann"]]
    )
    table = read_content(content, "t.xlsx")
    assert list_rows(table) == data
    assert "'Staff'" in describe(table.reading)[0]
    assert (
        read_content(content, sheet="Staff").names
        == read_content(content, sheet="4").names
        == ["name"]
    )
    with pytest.raises(InputError, match=r"no sheet 'Pay'.*'Sales', 'Staff'"):
        read_content(content, sheet="Pay")


def test_json_values_of_late_types_are_kept(read_content):
    odd = {"id": 2**70, "price": 2**53 + 1, "day": ["a", 1], "note": 7}
    table = read_content(encode_json_lines([*RECORDS, odd]), "t.jsonl")
    last = [column[-1].as_py() for column in table.columns]
    assert last == [str(2**70), str(2**53 + 1), '["a", 1]', "7"]


def test_read_table_reads_parquet_with_many_pages(write_file):
    path = write_file(b"", "t.parquet")
    numbers = pa.table({"n": np.random.default_rng(0).integers(0, 10**6, 10**6)})
    pq.write_table(numbers, path)
    assert np.array_equal(read_table(path).columns[0], numbers["n"])


def test_parquet_keeps_empty_schema_and_omits_integer_index(read_content, list_rows):
    assert list_rows(read_content(encode_parquet(pa.table({"a": pa.array([], pa.int8())})))) == [
        ["a"]
    ]
    assert read_content(encode_parquet(pa.Table.from_pandas(FRAME.iloc[[5, 1, 2]]))).names == list(
        FRAME
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.parquet", b"PAR1\x15 and no more", "Parquet file is truncated"),
        ("t.xlsx", b"PK\x03\x04 and no more", "workbook is truncated"),
        ("t.jsonl", '{"a": 1}\n{"a":', "line 2 is truncated"),
        ("t.jsonl", '{"a": 1}\n' * 300 + "null\n", "line 301 is not a JSON object"),
        ("t.jsonl", "\n", "empty"),
        ("t.json", "[1, 2]", "item 1 is not a JSON object"),
        ("datasetDoc.json", "{}", "not a D3M dataset"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_file_error_names_file_and_cause(read_content, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_content(content, name)


def test_read_table_rejects_missing_path_and_directory(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: no such file"):
        read_table(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="directory"):
        read_table(tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        {"format": "xml"},
        {"long_rows": "drop"},
        {"separator": "ab"},
        {"skip_rows": -1},
        {"encoding": "hex"},
    ],
    ids=str,
)
def test_read_options_rejects_invalid_value(options):
    with pytest.raises(InputError, match=repr(*options.values())):
        ReadOptions(**options)


def test_parquet_from_standard_input_keeps_typed_columns_in_every_batch(monkeypatch):
    prices = [Decimal(n).scaleb(-20) for n in range(3000)]
    days = pa.array([0] * 2999 + [2**31 - 1], pa.date32())
    content = encode_parquet(pa.table({"price": prices, "day": days}))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    source = StreamingFileSource(TableStream("-", batch_bytes=4000))
    with pytest.raises(SchemaChangedError):
        list(source.map_batches(id))
    assert set(source.empty_table.typed_columns) == {0, 1}
    table = concat_batches(list(source))
    assert table.typed_columns[0].to_pylist() == prices
    assert table.typed_columns[1].equals(pa.chunked_array([days]))


@pytest.mark.parametrize(
    ("values", "is_typed"),
    [
        ([None, [], [1, None], [1.5, None]], True),
        ([{"a": 1, "b": None}, {"b": "x", "a": 2}], True),
        ([{"a": 1}, {"b": 2}], False),
        ([[2**60 + 1], [0.5]], False),
        ([[1], "text"], False),
    ],
)
@pytest.mark.parametrize("batch_bytes", [8, 10_000])
def test_nested_json_is_typed_if_one_type_is_exact(write_file, values, is_typed, batch_bytes):
    path = write_file(encode_json_lines({"a": value} for value in values * 2), "t.jsonl")
    table = concat_batches(list(TableStream(path, batch_bytes=batch_bytes)))
    originals = [column.to_pylist() for column in table.typed_columns.values()]
    assert originals == ([values * 2] if is_typed else [])


@pytest.mark.parametrize(
    ("index", "name"),
    [
        (pd.to_datetime(["2024-01-15", "2024-01-16"]), "index"),
        (pd.Index(["x", "y"]), "index"),
        (pd.RangeIndex(2020, 2022, name="year"), "year"),
    ],
)
def test_parquet_index_with_meaning_is_column(read_content, index, name):
    table = read_content(encode_parquet(pa.Table.from_pandas(pd.DataFrame({"a": [1, 2]}, index))))
    assert (table.names, table.columns[1].to_pylist()) == (["a", name], list(index))
