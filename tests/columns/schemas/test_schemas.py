import io
import json
import sqlite3

import pandas as pd
import pyarrow as pa
import pytest
import simon
from hypothesis import given, settings
from hypothesis import strategies as st
from simon.columns.casting.names import make_names_unique

pytestmark = pytest.mark.filterwarnings("ignore::simon.CastWarning")

# For each column: its label, its cells, and its expected Frictionless type.
COLUMNS = {
    "count": ("int", ["1", "N/A", "3"], "integer"),
    "views": ("int", ["1,250", "860", "2,400,315"], "number"),
    "weight": ("float", ["1.234,50", "7,25", ""], "number"),
    "total": ("money", ["$1,480.25", "$6.40", "$-2.00"], "number"),
    "net": ("float", ["(58.00)", "4.10", "1.00"], "string"),
    "paid": ("boolean", ["Yes", "NO", "yes"], "boolean"),
    "day": ("datetime", ["25/04/2021", "3/4/2021", ""], "date"),
    "jour": ("datetime", ["3 mars 2021", "4 juin 2021", ""], "string"),
    "at": ("datetime", ["2021-04-03T10:00:00+02:00"] * 3, "datetime"),
    "opens": ("time", ["09:30", "10:00", "17:45"], "time"),
    "zip": ("postal_code", ["00501", "60614", "04619"], "string"),
    "size": ("ordinal", ["low", "high", "medium"], "string"),
    "mixed": ("int", ["1", "2", "many"], "string"),
    "point": ("vector", ["[1, 2]", "[3, 4.5]", ""], "string"),
}
SPECIAL_NAMES = ['a"); DROP TABLE t; --', "select", "Total", "total", "", "", "a\0b", "名 前"]


@pytest.fixture(scope="module")
def annotated_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("schemas") / "orders.csv"
    pd.DataFrame({name: cells for name, (_, cells, _) in COLUMNS.items()}).to_csv(path, index=False)
    return path, simon.annotate(path, overrides={name: x[0] for name, x in COLUMNS.items()})


def cast_to_arrow(path, result):
    frame = pd.read_csv(path, dtype=str, na_filter=False)
    return simon.cast(pa.Table.from_pandas(frame), result, misfits="null")


def test_frictionless_schema_validates_file_and_reads_same_values_as_cast(annotated_file):
    frictionless = pytest.importorskip("frictionless")
    path, result = annotated_file
    schema = simon.schema(path, "frictionless", result)
    assert [field["type"] for field in schema["fields"]] == [x[2] for x in COLUMNS.values()]
    resource = frictionless.Resource(
        path.name, basepath=str(path.parent), schema=frictionless.Schema.from_descriptor(schema)
    )
    assert resource.validate().flatten(["type", "note"]) == []
    typed = cast_to_arrow(path, result)
    for name in ("count", "views", "weight", "total", "paid", "day", "at", "opens"):
        values = [row[name] for row in resource.read_rows()]
        actual = [float(x) if hasattr(x, "quantize") else x for x in values]
        assert actual == typed[name].to_pylist()


def test_arrow_schema_equals_cast_table_schema(annotated_file):
    schema = simon.schema(annotated_file[0], "arrow", annotated_file[1])
    assert schema.equals(cast_to_arrow(*annotated_file).schema)
    assert json.loads(schema.field("zip").metadata[b"simon.labels"]) == ["postal_code"]


def test_sql_schema_accepts_cast_table_in_duckdb(annotated_file):
    duckdb = pytest.importorskip("duckdb")
    database = duckdb.connect()
    database.execute(simon.schema(annotated_file[0], "sql", annotated_file[1]))
    database.register("typed", cast_to_arrow(*annotated_file))
    database.execute("INSERT INTO orders SELECT * FROM typed")
    query = "SELECT sum(views), max(year(day)), min(zip) FROM orders"
    assert database.execute(query).fetchall() == [(2402425, 2021, "00501")]


def test_sql_schema_keeps_leading_zeros_in_sqlite(annotated_file):
    database = sqlite3.connect(":memory:")
    database.execute(simon.schema(annotated_file[0], "sql", annotated_file[1], name="t"))
    database.execute("INSERT INTO t (zip, count) VALUES ('00501', '3')")
    assert database.execute("SELECT zip, count FROM t").fetchall() == [("00501", 3)]


@pytest.mark.parametrize("engine", ["sqlite3", "duckdb"])
def test_sql_schema_quotes_special_names(engine):
    database = pytest.importorskip(engine).connect(":memory:")
    table = pa.table([["1"]] * len(SPECIAL_NAMES), names=SPECIAL_NAMES)
    database.execute(simon.schema(table, "sql", name='my "t"'))
    names = [entry[0] for entry in database.execute('SELECT * FROM "my ""t"""').description]
    assert names[:4] == [*SPECIAL_NAMES[:3], "total.1"]
    assert len(names) == len(SPECIAL_NAMES)


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(["a", "a.1", "a.2", "b", "", "a.1.1"]), min_size=2, max_size=6))
def test_make_names_unique_keeps_first_occurrence(names):
    unique = make_names_unique(names)
    assert len(set(unique)) == len(names)
    assert all(unique[names.index(name)] == name for name in names if name)


def load_dataset(directory):
    dataset = pytest.importorskip("d3m.container").Dataset
    return dataset.load((directory / "datasetDoc.json").as_uri())


def test_d3m_schema_loads_with_unmodified_csv(tmp_path):
    path = tmp_path / "tables" / "learningData.csv"
    path.parent.mkdir()
    path.write_text("price,price,,name\n" + "1.5,2.5,3.5,Ann\n2.25,3.75,1.25,Bo\n" * 3)
    (tmp_path / "datasetDoc.json").write_text(json.dumps(simon.schema(path, "d3m")))
    dataset = load_dataset(tmp_path)
    column = dataset.metadata.query_column(1, at=("learningData",))
    assert "http://schema.org/Float" in column["semantic_types"]


def test_save_dataset_writes_loadable_d3m_dataset(annotated_file, tmp_path):
    path, result = annotated_file
    simon.save_dataset(path, tmp_path / "orders", result, targets="paid", misfits="keep")
    csv_text = (tmp_path / "orders/tables/learningData.csv").read_text()
    first = pd.read_csv(io.StringIO(csv_text), dtype=str).iloc[0]
    assert first[["d3mIndex", "weight", "zip", "point"]].tolist() == [
        "0",
        "1234.5",
        "00501",
        "1.0,2.0",
    ]
    with pytest.raises(simon.SimonError, match="cannot be written"):
        simon.save_dataset(path, tmp_path / "orders", result, misfits="keep")

    metadata = load_dataset(tmp_path / "orders").metadata
    for semantic_type, indices in (("PrimaryKey", [0]), ("SuggestedTarget", [6])):
        uri = f"https://metadata.datadrivendiscovery.org/types/{semantic_type}"
        assert metadata.list_columns_with_semantic_types([uri], at=("learningData",)) == indices


def test_d3m_schema_declares_only_types_that_common_parser_reads(annotated_file):
    path, result = annotated_file
    columns = simon.schema(path, "d3m", result)["dataResources"][0]["columns"]
    types = {column["colName"]: column["colType"] for column in columns}
    assert (types["count"], types["at"]) == ("integer", "dateTime")
    assert {types[name] for name in ("views", "weight", "total", "day", "mixed")} == {"string"}


def test_frictionless_schema_lists_raw_category_values():
    table = {"risk": ["low", "High", "Low", "high", "medium"] * 4}
    result = simon.annotate(table, overrides={"risk": "ordinal"})
    (field,) = simon.schema(table, "frictionless", result)["fields"]
    assert field["categories"] == ["Low", "low", "medium", "High", "high"]
