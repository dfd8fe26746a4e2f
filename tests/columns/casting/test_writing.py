import csv
import io
import json
from datetime import datetime, timezone

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simon.columns.casting.writing import table_writer

quick = settings(max_examples=50, deadline=None, derandomize=True, database=None)
texts = st.text(st.sampled_from('a ,"\\\n\r\t\x1bé\u2028'), min_size=1, max_size=5)


def write_to_bytes(format, *tables, **options):
    stream = io.BytesIO()
    with table_writer(stream, tables[0].schema, format, **options) as write:
        for table in tables:
            write(table)
    return stream.getvalue()


@quick
@given(texts, st.lists(st.tuples(st.none() | texts, st.floats(allow_nan=False)), min_size=1))
def test_table_writer_round_trips_text_and_numbers_in_jsonl_and_csv(name, rows):
    table = pa.table({name: pa.array([x for x, _ in rows], pa.string()), "n": [n for _, n in rows]})
    assert list(map(json.loads, write_to_bytes("jsonl", table).splitlines())) == table.to_pylist()
    header, *lines = csv.reader(io.StringIO(write_to_bytes("csv", table).decode(), newline=""))
    assert header == [name, "n"]
    assert [(text or None, float(number)) for text, number in lines] == rows


@pytest.mark.parametrize(
    ("zone", "microsecond", "text"),
    [
        (None, 0, "2021-04-03T10:00:00"),
        ("UTC", 5, "2021-04-03T10:00:00.000005Z"),
        ("-03:30", 0, "2021-04-03T06:30:00-03:30"),
    ],
)
def test_table_writer_formats_timestamps_as_iso_8601(zone, microsecond, text):
    timestamp = datetime(2021, 4, 3, 10, 0, 0, microsecond, timezone.utc)
    table = pa.table({"at": pa.array([timestamp, None], pa.timestamp("us", zone))})
    assert write_to_bytes("csv", table).decode() == f'at\n{text}\n""\n'


def test_table_writer_merges_batches_with_different_levels_in_parquet():
    batches = [pa.table({"x": pa.array(x).dictionary_encode()}) for x in (["a"], ["b", "a"])]
    table = pq.read_table(pa.BufferReader(write_to_bytes("parquet", *batches)))
    assert table["x"].to_pylist() == ["a", "b", "a"]


def test_table_writer_escapes_formulas_but_not_numbers():
    table = pa.table({"=x": ["=1+1", "+49 30 123", "-cmd|a"], "n": [-1, 2, 3]})
    text = write_to_bytes("csv", table).decode()
    assert text == "'=x,n\n'=1+1,-1\n+49 30 123,2\n'-cmd|a,3\n"
