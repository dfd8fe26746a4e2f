import dataclasses
import io
import json
import os
import shutil
import sqlite3
from pathlib import Path

import pytest
import simon
from simon.cli import main
from simon.cli.formats import Format
from simon.cli.options import with_read_options
from simon.columns.inference.model import DEFAULT_MODEL_DIRECTORY
from simon.columns.schemas import SCHEMA_FORMATS
from simon.tables.options import ReadOptions

SHOPS = Path(__file__).parents[2] / "examples" / "shops.csv"
FORMATS = [format.value for format in Format]


@pytest.fixture
def run_annotate(capsys, tmp_path, monkeypatch):
    """Return a function that runs `simon annotate` in a directory with shops.csv."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(SHOPS, tmp_path)
    return lambda *arguments: (main(["annotate", *arguments]), *capsys.readouterr())


def parse_columns(out):
    return {column["name"]: column for column in json.loads(out)["columns"]}


def test_annotate_prints_same_table_as_python_api(run_annotate):
    assert run_annotate("shops.csv") == (0, f"{simon.annotate('shops.csv')}\n", "")


def test_annotate_writes_one_json_line_per_file(run_annotate):
    Path("two.csv").write_text("a,b\n1,x\n2,y\n")
    code, out, _ = run_annotate("shops.csv", "two.csv", "--format", "json")
    expected = [simon.annotate(file).to_dict() for file in ("shops.csv", "two.csv")]
    assert (code, list(map(json.loads, out.splitlines()))) == (0, expected)


def test_annotate_reads_stdin_for_dash(run_annotate, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SHOPS.read_bytes())))
    assert run_annotate("-")[1] == run_annotate("shops.csv")[1].replace(
        "shops.csv", "standard input"
    )


@pytest.mark.parametrize(
    ("name", "start"), [("a.json", '{"'), ("a.HTML", "<!doctype"), ("a.txt", "shops.csv: ")]
)
def test_annotate_infers_format_from_output_suffix(run_annotate, name, start):
    assert run_annotate("shops.csv", "-o", name) == (0, "", "")
    assert Path(name).read_text(encoding="utf-8").startswith(start)


def test_formats_include_every_schema_format():
    assert set(FORMATS) == {"table", "json", "html", *SCHEMA_FORMATS}


def test_annotate_writes_executable_sql_and_sends_notices_to_stderr(run_annotate):
    Path("two.csv").write_text("a;b\n1;x\n2;y\n")
    code, _, err = run_annotate("shops.csv", "two.csv", "-o", "tables.sql")
    database = sqlite3.connect(":memory:")
    database.executescript(Path("tables.sql").read_text())
    tables = database.execute("SELECT name FROM sqlite_master").fetchall()
    database.close()
    assert (code, tables) == (0, [("shops",), ("two",)])
    assert 'shops.csv: revenue has 1 invalid cell: "pending" in row 18' in err
    assert "two.csv: Cells are separated by semicolons." in err


def test_annotate_writes_one_html_page_for_several_files(run_annotate):
    _, out, _ = run_annotate("shops.csv", "shops.csv", "-f", "html")
    assert (out.count("<html"), out.count("<section>")) == (1, 2)


@pytest.mark.parametrize(
    "content", [None, b"", bytes(range(256)) * 8], ids=["missing", "empty", "binary"]
)
def test_annotate_reports_unreadable_file_and_continues(run_annotate, content):
    if content is not None:
        Path("bad.csv").write_bytes(content)
    code, out, err = run_annotate("bad.csv", "shops.csv", "-f", "json")
    assert (code, json.loads(out)["source"]) == (1, "shops.csv")
    assert err.startswith("simon: bad.csv: ")
    assert err.count("\n") == 1


def test_annotate_reports_corrupt_model_once(run_annotate):
    shutil.copytree(DEFAULT_MODEL_DIRECTORY, "corrupt")
    Path("corrupt/network.onnx").write_bytes(b"damaged")
    code, out, err = run_annotate("shops.csv", "shops.csv", "--model", "corrupt")
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert err.startswith("simon: corrupt")


def test_annotate_keeps_existing_output_when_all_inputs_fail(run_annotate):
    Path("out.html").write_text("earlier")
    assert run_annotate("missing.csv", "-o", "out.html")[0] == 1
    assert Path("out.html").read_text() == "earlier"


def test_annotate_refuses_to_overwrite_input(run_annotate):
    code, _, err = run_annotate("shops.csv", "-o", "./shops.csv")
    assert (code, "its own input" in err) == (1, True)
    assert Path("shops.csv").read_bytes() == SHOPS.read_bytes()


def test_annotate_reports_unwritable_output_path(run_annotate):
    code, _, err = run_annotate("shops.csv", "-o", "shops.csv/out.json")
    assert (code, err.startswith("simon: shops.csv/out.json: cannot be written")) == (1, True)


def test_set_option_accepts_names_indices_and_multiple_labels(run_annotate):
    Path("t.csv").write_text("a=b,c,2020\n1,2,3\n4,5,6\n")
    settings = ["--set", "a=b=text", "--set", "1=city,categorical", "--set", "2020=year"]
    _, out, _ = run_annotate("t.csv", "--header-rows", "1", "-f", "json", *settings)
    labels = [column["labels"] for column in parse_columns(out).values()]
    assert labels == [["text"], ["city", "categorical"], ["year", "int"]]


def test_set_option_suggests_closest_column_name(run_annotate):
    code, _, err = run_annotate("shops.csv", "--set", "zipp=text")
    assert (code, "did you mean 'zip'" in err) == (1, True)


def test_no_names_option_matches_use_names_false(run_annotate):
    expected = simon.annotate("shops.csv", use_names=False).to_dict()
    assert json.loads(run_annotate("shops.csv", "--no-names", "-f", "json")[1]) == expected


def test_statistical_option_labels_low_cardinality_floats_categorical(run_annotate):
    Path("t.csv").write_text("weight_kg\n" + "12.25\n71.5\n30.125\n" * 100)
    _, out, _ = run_annotate("t.csv", "--statistical", "-f", "json")
    assert "categorical" in parse_columns(out)["weight_kg"]["labels"]


def test_annotate_applies_and_reports_read_options(run_annotate):
    Path("t.csv").write_bytes("x;y\nGröße;b\n1;2\n3;4\n".encode("cp1252"))
    _, out, _ = run_annotate(
        "t.csv", "--skip-rows", "1", "--encoding", "cp1252", "--separator", ";"
    )
    assert out.startswith("t.csv: 2 rows, 2 columns")
    assert "Read as cp1252 text." in out
    assert "Skipped 1 row" in out
    assert "\nGröße " in out


def test_every_read_option_has_a_flag():
    parameters = with_read_options(lambda options: None).__annotations__
    assert set(parameters) == {f"read_{field.name}" for field in dataclasses.fields(ReadOptions)}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "content",
    ["a,b\n", "a,b\n1,x\n", "a,a\n,\n,NA\n", "a\n" + "x" * 10**5],
    ids=["no rows", "one row", "all missing", "long cell"],
)
def test_annotate_output_is_bounded_for_degenerate_tables(run_annotate, format, content):
    Path("t.csv").write_text(content)
    code, out, _ = run_annotate("t.csv", "-f", format)
    assert code == 0
    assert 0 < len(out) < 20_000


@pytest.mark.parametrize("format", FORMATS)
def test_annotate_escapes_control_characters(run_annotate, format):
    control_text = "\x1b[2J\x9b\u202e[bold]"
    cells = "".join(f"{number}.5,{control_text}\n" for number in range(50))
    Path(f"{control_text}.csv").write_text(
        f"a,{control_text}\n{cells}{control_text},x\n", encoding="utf-8"
    )
    code, out, err = run_annotate(
        f"{control_text}.csv", f"missing{control_text}", "-f", format, "--set", "a=float"
    )
    assert code == 1
    assert not set(out + err) & set("\x1b\x9b")
    # SQL identifiers have no escapes, so a bidirectional override stays in the identifier.
    assert "\u202e" not in (err if format == "sql" else out + err)
    assert "[bold]" in out
    assert "[bold]" in err


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes")
def test_annotate_writes_to_named_pipe_without_replacing_it(run_annotate):
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        assert run_annotate("shops.csv", "-o", "pipe") == (0, "", "")
        assert reader.read().startswith("shops.csv: 40 rows")
