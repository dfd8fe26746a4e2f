import os
import sqlite3
import subprocess
import sys
import traceback
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pytest
from simon.errors import InputError
from simon.tables.databases import sqlite
from simon.tables.databases.constraints import ForeignKey, TableConstraints
from simon.tables.databases.opening import is_database, open_database
from simon.tables.table import SchemaChangedError, Table

SHOP = """
CREATE TABLE "Order" ("Id" INTEGER NOT NULL PRIMARY KEY, note TEXT);
CREATE TABLE line (
    n INTEGER NOT NULL, "order" INTEGER NOT NULL REFERENCES "Order", PRIMARY KEY ("order", n));
CREATE TABLE refund (o INTEGER, n INTEGER, FOREIGN KEY (o, n) REFERENCES LINE ("order", N));
CREATE VIEW notes AS SELECT note FROM "Order";
INSERT INTO "Order" VALUES (1, 'é'), (2, NULL);
"""
NUMBERS = """
CREATE TABLE numbers AS
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 400)
SELECT a.n * 400 + b.n AS n FROM r a, r b
"""


def read_cells(source):
    batches = list(source.map_batches(lambda batch: batch))
    return {
        name: [cell for batch in batches for cell in batch.columns[index].to_pylist()]
        for index, name in enumerate(source.empty_table.names)
    }


def read_table(location, name):
    with open_database(location) as database:
        return read_cells(database.open_table(name, 2**30))


def test_open_database_reads_tables_views_and_declared_constraints(create_database, engine):
    location = create_database(engine, SHOP)
    assert is_database(location)
    with open_database(location) as database:
        assert database.constraints == {
            "Order": TableConstraints(("Id",), (), ("Id",)),
            "line": TableConstraints(
                ("order", "n"), (ForeignKey(("order",), "Order", ("Id",)),), ("n", "order")
            ),
            "refund": TableConstraints((), (ForeignKey(("o", "n"), "line", ("order", "n")),)),
        }
        assert sorted(database.select_tables()) == ["Order", "line", "refund"]
        assert database.select_tables(["notes", "notes"]) == ["notes"]
        assert read_cells(database.open_table("Order", 2**20)) == {
            "Id": [1, 2],
            "note": ["é", None],
        }
        assert read_cells(database.open_table("notes", 2**20)) == {"note": ["é", None]}
        assert read_cells(database.open_table("line", 2**20)) == {"n": [], "order": []}
        with pytest.raises(InputError, match="no table is named 'order'; did you mean 'Order'"):
            database.select_tables(["order"])


def test_open_table_quotes_identifiers(create_database, engine):
    script = """CREATE TABLE "a"" b; --" ("x"", $1 %s ?" INTEGER);
    INSERT INTO "a"" b; --" VALUES (7)"""
    with open_database(create_database(engine, script)) as database:
        (name,) = database.select_tables()
        assert read_cells(database.open_table(name, 2**20)) == {'x", $1 %s ?': [7]}


def test_open_table_streams_past_max_bytes_and_survives_an_abandoned_pass(create_database, engine):
    with open_database(create_database(engine, NUMBERS)) as database:
        held, streamed = database.open_table("numbers", 2**30), database.open_table("numbers", 10)
        assert isinstance(held, Table)
        assert not isinstance(streamed, Table)
        assert streamed.empty_table.rows == 0
        next(streamed.map_batches(lambda batch: batch))
        assert read_cells(streamed) == read_cells(held)
        assert held.rows == 160_000


@pytest.mark.parametrize("engine", ["sqlite", "duckdb"])
def test_open_database_leaves_the_file_unchanged(create_database, engine):
    path = Path(create_database(engine, SHOP))
    before = path.read_bytes(), sorted(os.listdir(path.parent))
    with open_database(path) as database, pytest.raises(
        database.driver_errors, match=r"read.?only"
    ):
        database._connection.execute("DROP TABLE refund")
    assert (path.read_bytes(), sorted(os.listdir(path.parent))) == before


def test_is_database_keeps_the_locks_of_an_open_sqlite_connection(create_database):
    path = create_database("sqlite", SHOP)
    write = (
        "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('DROP TABLE refund')"
    )
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        assert is_database(path)
        other = subprocess.run([sys.executable, "-c", write, path], capture_output=True)
    assert b"locked" in other.stderr


def test_sqlite_stream_widens_a_column_of_mixed_types(create_database, monkeypatch):
    monkeypatch.setattr(sqlite, "BATCH_ROWS", 2)
    monkeypatch.setattr(sqlite, "_PROBE_ROWS", 2)
    script = (
        "CREATE TABLE t (a, b); INSERT INTO t VALUES (1, NULL), (2, NULL), ('x', 1), (x'ff', 2.5)"
    )
    with open_database(create_database("sqlite", script)) as database:
        streamed = database.open_table("t", 0)
        with pytest.raises(SchemaChangedError):
            read_cells(streamed)
        expected = {"a": ["1", "2", "x", "0xff"], "b": [None, None, 1.0, 2.5]}
        assert read_cells(streamed) == read_cells(database.open_table("t", 2**20)) == expected


@pytest.mark.parametrize("suffix", ["", "WITHOUT ROWID"])
@pytest.mark.parametrize(
    ("usual", "odd", "expected"),
    [
        ("1", "1.5", 1.5),
        ("1", "9223372036854775807", 2**63 - 1),
        ("0.5", "0.1 + 0.2", 0.1 + 0.2),
        ("'a'", "'\"\\é' || char(10, 1, 128512)", '"\\é\n\x01😀'),
        ("'a'", "x'fffe'", "0xfffe"),
        ("'2020-01-01'", "NULL", None),
        ("NULL", "7", 7),
    ],
)
def test_sqlite_reads_an_odd_cell_of_a_long_table_exactly(
    create_database, suffix, usual, odd, expected
):
    script = f"""CREATE TABLE t (n INTEGER PRIMARY KEY, cell) {suffix};
    WITH RECURSIVE r(n) AS (SELECT -5 UNION ALL SELECT n + 1 FROM r WHERE n < 999)
    INSERT INTO t SELECT n, CASE n WHEN 999 THEN {odd} ELSE {usual} END FROM r"""
    cells = read_table(create_database("sqlite", script), "t")
    assert cells["n"] == [*range(-5, 1000)]
    assert cells["cell"][-1] == expected


def test_sqlite_skips_internal_tables_and_dangling_foreign_keys(create_database):
    script = """CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, a REFERENCES gone (id),
        b REFERENCES t (gone)); CREATE VIRTUAL TABLE words USING fts5(word); ANALYZE"""
    with open_database(create_database("sqlite", script)) as database:
        assert database.constraints == {"t": TableConstraints(("id",))}


def test_sqlite_names_the_column_with_invalid_text_and_not_the_cell(create_database):
    script = "CREATE TABLE t (town); INSERT INTO t VALUES (CAST(x'4bf66c6e' AS TEXT))"
    with pytest.raises(InputError, match=r"table 't': .*UTF-8 column 'town'$"):
        read_table(create_database("sqlite", script), "t")


def test_duckdb_view_cannot_read_other_files(create_database, tmp_path):
    (tmp_path / "other.csv").write_text("a\n1\n")
    script = f"CREATE VIEW v AS SELECT * FROM read_csv('{tmp_path / 'other.csv'}')"
    with pytest.raises(InputError, match=r"table 'v': .*disabled"):
        read_table(create_database("duckdb", script), "v")


@pytest.mark.parametrize("engine", ["duckdb", pytest.param("postgresql", marks=pytest.mark.slow)])
def test_open_database_qualifies_tables_of_other_schemas(create_database, engine):
    script = """CREATE SCHEMA s;\nCREATE TABLE s.t (a INTEGER PRIMARY KEY);
    CREATE TABLE s.u (a INTEGER REFERENCES s.t (a));\nCREATE TABLE "s.t" (b INTEGER)"""
    with open_database(create_database(engine, script)) as database:
        assert set(database.constraints) == {"s.t", "s.u", '"s.t"'}
        assert database.constraints["s.u"].foreign_keys[0].table == "s.t"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no such file"),
        (b"a,b\n1,2\n", "not a readable SQLite or DuckDB file"),
        (b"SQLite format 3\0" + bytes(range(200)), "not a database"),
    ],
)
def test_open_database_raises_on_other_files(tmp_path, content, message):
    path = tmp_path / "x.db"
    if content:
        path.write_bytes(content)
    with pytest.raises(InputError, match=rf"x\.db: .*{message}"), open_database(path):
        pass
    assert path.exists() == bool(content)


@pytest.mark.slow
def test_postgresql_reads_every_type_as_a_number_or_readable_text(create_database):
    cases = {
        "numeric(5,3)": ("1.250", 1.25),
        "numeric(9)": ("12", 12),
        "numeric": ("123456789012345678901.5", "123456789012345678901.5"),
        "uuid": ("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",) * 2,
        "date": ("infinity", "infinity"),
        "timestamptz": ("2020-01-02 03:04:05+02", "2020-01-02T01:04:05+00:00"),
        "char(5)": ("ab", "ab"),
        "inet": ("10.0.0.1", "10.0.0.1"),
        "int[]": ("{1,2}", "[1,2]"),
        "mood": ("ok", "ok"),
        "positive": ("3", 3),
        "boolean": ("t", True),
    }
    columns = ", ".join(f"""'{text}'::{name} AS "{name}" """ for name, (text, _) in cases.items())
    script = f"""CREATE TYPE mood AS ENUM ('ok');\nCREATE DOMAIN positive AS integer;
    CREATE TABLE t AS SELECT {columns}"""
    cells = read_table(create_database("postgresql", script), "t")
    assert cells == {name: [expected] for name, (_, expected) in cases.items()}


@pytest.mark.slow
def test_postgresql_lists_a_partitioned_table_once(create_database):
    script = """CREATE TABLE t (a int PRIMARY KEY) PARTITION BY RANGE (a);
    CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (9);\nINSERT INTO t VALUES (1);
    CREATE TABLE u (a int REFERENCES t)"""
    with open_database(create_database("postgresql", script)) as database:
        assert database.select_tables() == ["t", "u"]
        assert database.constraints["u"].foreign_keys == (ForeignKey(("a",), "t", ("a",)),)
        assert database.open_table("t", 2**20).columns[0].equals(pa.array([1], pa.int32()))


@pytest.mark.slow
def test_postgresql_session_is_read_only(create_database):
    script = "CREATE SEQUENCE s;\nCREATE VIEW v AS SELECT nextval('s')"
    # The driver's last release for Python 3.8 does not pass on the server's message.
    with pytest.raises(InputError, match=r"table 'v': .*(read-only|PGCOPY)"):
        read_table(create_database("postgresql", script), "v")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("postgresql://simon:hunter2@{host}/postgres", "authentication failed"),
        ("postgres+psycopg://simon@{host}/postgres?password=hunter2", "authentication failed"),
        ("postgresql://simon@{host}/postgres?password=a&hunter2", "percent-encode"),
        ("postgresql://simon@{host}/postgres?password=a&hunter2=b", "percent-encode"),
        ("postgresql://simon@{host}/postgres?password=%zzhunter2", "percent-encode"),
        ("postgresql://simon:%zzhunter2@{host}/postgres", "authentication failed"),
        ("postgresql://simon:a@hunter2@{host}/postgres", "percent-encode"),
        ("postgresql://simon:hunter2/a@{host}/postgres", "percent-encode"),
        ("postgresql://simon:hunter2", "percent-encode"),
        ("mysql://simon:hunter2@{host}/shop", "postgresql:// URL"),
        ("user=simon password=hunter2", "postgresql:// URL"),
    ],
)
def test_open_database_keeps_the_password_out_of_errors(postgresql_url, template, message):
    url = template.format(host=postgresql_url.rpartition("@")[2])
    with pytest.raises(InputError, match=message) as caught, open_database(url):
        pass
    assert "hunter2" not in "".join(
        traceback.format_exception(caught.type, caught.value, caught.tb)
    )
    assert caught.value.__context__ is None
