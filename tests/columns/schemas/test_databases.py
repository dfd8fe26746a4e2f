import json
import sqlite3
from contextlib import closing

import pyarrow as pa
import pytest
import simon
from pyarrow import csv
from simon.errors import InputError

COMPANY = {
    "Work Log": {
        "employee_id": [1, 1, 2, 3],
        "day": ["2024-01-13", "2024-01-14", "2024-01-13", "2024-01-13"],
        "country_code": ["NO", "PT", "PT", "NO"],
    },
    "employees": {"id": [1, 2, 3], "manager_id": [None, 1, 1], "team_id": [10, 10, 20]},
    "teams": {"id": [10, 20], "lead_employee_id": [1, 3]},
    "countries": {"id": [5, 6, 7], "code": ["NO", "PT", "SE"]},
    "badges": {"id": range(20), "employee_id": [1, 2, 3] * 6 + [3, 99]},
}


@pytest.fixture(scope="module")
def annotations():
    return simon.annotate_database(COMPANY)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, columns in COMPANY.items():
        csv.write_csv(pa.table({key: list(cells) for key, cells in columns.items()}), f"{name}.csv")
    return [f"{name}.csv" for name in COMPANY]


def test_sql_script_declares_the_keys_that_the_rows_satisfy(annotations):
    script = simon.schema(COMPANY, "sql", annotations)
    assert script.count("-- Left out, as it closes a cycle") == 1
    assert '-- Left out, as it has orphans (1): FOREIGN KEY ("employee_id")' in script
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        for name, columns in COMPANY.items():
            insert = f'INSERT INTO "{name}" VALUES ({", ".join("?" * len(columns))})'
            connection.executemany(insert, zip(*columns.values()))
        assert not connection.execute("PRAGMA foreign_key_check").fetchall()
        columns = connection.execute("SELECT \"notnull\", pk FROM pragma_table_info('Work Log')")
        assert columns.fetchall() == [(1, 1), (1, 2), (1, 0)]
        keys = connection.execute('PRAGMA foreign_key_list("Work Log")')
        assert {row[2:5] for row in keys} == {
            ("employees", "employee_id", "id"),
            ("countries", "country_code", "code"),
        }


def test_sql_script_runs_in_duckdb(annotations):
    with pytest.importorskip("duckdb").connect() as connection:
        connection.execute(simon.schema(COMPANY, "sql", annotations))
        query = "SELECT count(*) FROM duckdb_constraints() WHERE constraint_type = 'FOREIGN KEY'"
        assert connection.execute(query).fetchone() == (4,)


def test_sql_comment_cannot_be_ended_by_a_name():
    parent = "users\nDROP TABLE x"
    tables = {
        parent: {"user_id": [1001, 2002, 3003]},
        "x": {"user_id": [1001, 2002, 3003] * 9 + [9]},
    }
    script = simon.schema(tables, "sql", simon.annotate_database(tables))
    assert "-- Left out" in script
    assert "\nDROP" not in script


@pytest.mark.slow
def test_frictionless_package_validates_and_detects_a_broken_key(files):
    frictionless = pytest.importorskip("frictionless")
    package = simon.schema(files, "frictionless", simon.annotate_database(files))
    assert package["resources"][0]["schema"]["primaryKey"] == ["employee_id", "day"]
    assert frictionless.Package(package).validate().valid
    with open("employees.csv", "a") as file:
        file.write("4,8,10\n")
    assert frictionless.Package(package).validate().flatten(["type"]) == [["foreign-key"]]


def test_save_dataset_writes_each_table_with_refers_to(annotations, tmp_path):
    simon.save_dataset(COMPANY, tmp_path / "d", annotations, targets="badges.id")
    resources = json.loads((tmp_path / "d" / "datasetDoc.json").read_text())["dataResources"]
    columns = {(r["resID"], c["colName"]): c for r in resources for c in r["columns"]}
    assert columns["learningData", "id"]["role"] == ["suggestedTarget"]
    assert columns["employees", "id"]["role"] == ["index"]
    assert columns["Work_Log", "country_code"]["refersTo"] == {
        "resID": "countries",
        "resObject": {"columnName": "code"},
    }
    for resource in resources:
        table = csv.read_csv(tmp_path / "d" / resource["resPath"])
        assert table.column_names == [column["colName"] for column in resource["columns"]]
    with pytest.raises(InputError, match="4 tables have the targets"):
        simon.save_dataset(COMPANY, tmp_path / "e", annotations, targets="id")


def test_d3m_loads_the_saved_dataset_with_its_relations(annotations, tmp_path):
    pytest.importorskip("common_primitives")
    from d3m.container import Dataset

    simon.save_dataset(COMPANY, tmp_path / "d", annotations)
    graph = Dataset.load((tmp_path / "d" / "datasetDoc.json").as_uri()).get_relations_graph()
    assert {edge[0] for edge in graph["learningData"] if edge[1]} == {"employees", "countries"}


def test_report_shows_the_keys(annotations):
    page = simon.report(COMPANY, annotations).to_html()
    assert "<h2>Work Log</h2>" in page
    assert "Primary key: employee_id, day." in page
    assert "employee_id -&gt; employees (id), with 1 orphan." in page


def test_sql_script_omits_the_declared_constraints_that_the_cast_rows_violate(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "legacy.db")) as source:
        source.executescript("""
            CREATE TABLE bins (aisle TEXT, shelf TEXT, zone TEXT, PRIMARY KEY (aisle, shelf));
            INSERT INTO bins VALUES ('a', 'x', 'north'), ('b', 'y', 'north');
            CREATE TABLE items (
                sku TEXT PRIMARY KEY, quantity TEXT NOT NULL, aisle TEXT NOT NULL, shelf TEXT,
                zone TEXT REFERENCES bins (zone), FOREIGN KEY (aisle, shelf) REFERENCES bins
            );
            INSERT INTO items VALUES
                ('k1', '12', 'a', 'x', 'north'), (NULL, '', 'a', 'y', 'north'),
                ('k3', '7', 'b', NULL, 'north');
        """)
    tables = simon.annotate_database(path)
    assert {key.columns: key.orphan_count for key in tables["items"].foreign_keys} == {
        ("zone",): 0,
        ("aisle", "shelf"): 1,
    }
    script = simon.schema(path, "sql", tables)
    assert script.count("-- ") == 3
    with closing(sqlite3.connect(":memory:")) as target:
        target.executescript(f"PRAGMA foreign_keys = ON; {script}")
        target.execute("INSERT INTO bins VALUES ('a', 'x', 'north'), ('b', 'y', 'north')")
        target.execute("INSERT INTO items VALUES (NULL, NULL, 'a', 'y', 'north')")
        query = "SELECT name FROM pragma_table_info('items') WHERE \"notnull\""
        assert target.execute(query).fetchall() == [("aisle",), ("zone",)]
