import json

import pytest
import simon
from simon.cli import main

SHOP = """
CREATE TABLE customers (id TEXT, joined TIMESTAMP);
CREATE TABLE orders (id TEXT, customer_id TEXT, total NUMERIC(6, 3) NOT NULL);
CREATE TABLE lines (o TEXT, n INTEGER, PRIMARY KEY (o, n));
CREATE TABLE refunds (o TEXT, n INTEGER, FOREIGN KEY (o, n) REFERENCES lines (o, n));
INSERT INTO customers VALUES ('1', '2024-01-13 10:00:00'), ('2', '2024-02-14 11:30:00');
INSERT INTO orders VALUES ('7', '1', 1.25), ('8', '2', 2.125), ('9', '2', 3.5);
"""


def test_annotate_prints_a_json_line_for_each_table(create_database, engine, capsys):
    location = create_database(engine, SHOP)
    assert main(["annotate", location, "--format", "json"]) == 0
    output = capsys.readouterr().out
    tables = {saved["table"]: saved for saved in map(json.loads, output.splitlines())}
    assert "s3cr" not in output
    assert tables["orders"]["primary_key"] == ["id"]
    assert tables["orders"]["not_null"] == ["id", "customer_id", "total"]
    assert tables["orders"]["foreign_keys"] == [
        {"column": "customer_id", "table": "customers", "references": "id"}
    ]
    assert [column["type"] for column in tables["orders"]["columns"]] == [
        "integer",
        "integer",
        "real",
    ]
    assert tables["customers"]["columns"][1]["type"] == "dateTime"
    assert [key["group"] for key in tables["refunds"]["foreign_keys"]] == [1, 1]
    loaded = {name: simon.TableAnnotation.from_dict(saved) for name, saved in tables.items()}
    assert loaded == simon.annotate_database(location)


@pytest.mark.parametrize("format", ["table", "html", "sql", "d3m", "frictionless", "arrow"])
def test_annotate_writes_each_format_without_the_password(create_database, engine, format, capsys):
    arguments = ["--table", "orders", "--table", "customers", "--format", format]
    assert main(["annotate", create_database(engine, SHOP), *arguments]) == 0
    output = "".join(capsys.readouterr())
    assert "customer_id" in output
    assert "refunds" not in output
    assert "s3cr" not in output


def test_sql_schema_recreates_the_declared_keys(create_database, engine):
    original = simon.annotate_database(location := create_database(engine, SHOP))
    copy = simon.annotate_database(
        create_database(
            engine if engine != "postgresql" else "sqlite", simon.schema(location, "sql")
        )
    )
    for name, annotation in original.items():
        assert copy[name].primary_key == annotation.primary_key
        assert copy[name].foreign_keys == annotation.foreign_keys


@pytest.mark.parametrize("engine", ["duckdb", pytest.param("postgresql", marks=pytest.mark.slow)])
def test_save_dataset_keeps_the_values_of_native_types(create_database, engine, tmp_path):
    uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1"
    script = f"""CREATE TYPE mood AS ENUM ('ok', 'sad');
    CREATE TABLE t (id UUID, moment TIMESTAMPTZ, amount NUMERIC(20, 3),
        m mood, ids INTEGER[], b BYTEA);
    CREATE TABLE u (t_id UUID, span INTERVAL);
    INSERT INTO t VALUES ('{uuid}1', '2024-01-02 03:04:05.25+00', 1.250, 'ok', ARRAY[1, 2], 'a'),
        ('{uuid}2', '2024-01-02 03:04:06+00', 2.125, 'sad', ARRAY[3, 4], NULL);
    INSERT INTO u VALUES ('{uuid}1', '1 day'), ('{uuid}1', '2 hours')"""
    location = create_database(engine, script)
    tables = simon.annotate_database(location)
    assert [column.type for column in tables["t"]][:3] == ["string", "dateTime", "real"]
    assert not any(column.misfit_count for table in tables.values() for column in table)
    assert tables["u"].foreign_keys[0].table == "t"
    simon.save_dataset(location, tmp_path / "dataset")
    row = (tmp_path / "dataset" / "tables" / "t.csv").read_text().splitlines()[1].split(",")
    assert float(row[2].strip('"')) == 1.25


def test_annotate_with_keys_joins_files(tmp_path, capsys):
    (tmp_path / "users.csv").write_text("id,name\n1,Ana\n2,Ben\n")
    (tmp_path / "posts.csv").write_text("id,user_id\n1,2\n2,2\n3,1\n")
    assert main(["annotate", *map(str, tmp_path.iterdir()), "--keys"]) == 0
    assert "Foreign key: user_id -> users (id)." in capsys.readouterr().out


def test_annotate_does_not_overwrite_the_database(create_database, capsys):
    path = create_database("sqlite", SHOP)
    assert main(["annotate", path, "-o", path]) == 1
    assert len(simon.annotate_database(path)) == 4


def test_annotate_rejects_a_database_among_files(create_database, capsys):
    assert main(["annotate", create_database("sqlite", SHOP), "other.csv", "--keys"]) == 2
    assert "one database" in capsys.readouterr().err


def test_annotate_of_one_table_points_to_annotate_database(create_database):
    with pytest.raises(simon.SimonError, match=r"is a database.*annotate_database"):
        simon.annotate(create_database("sqlite", SHOP))


@pytest.mark.parametrize("command", [["cast"], ["cast", "-o", "x.csv"], ["annotate", "x.csv"]])
@pytest.mark.parametrize(
    "url", ["postgresql://ana:hunter2@localhost/x", "user=ana password=hunter2"]
)
def test_commands_that_take_files_do_not_print_a_password(
    command, url, capsys, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    assert main([*command, url])
    assert "hunter2" not in "".join(capsys.readouterr())
