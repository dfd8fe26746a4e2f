import json
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from simon.cli import main

MARCH_CSV = (
    "day;total;paid\n25.03.2021;1.234,50 €;ja\n26.03.2021;7,25 €;nein\n27.03.2021;9,00 €;ja\n"
)


@pytest.fixture(autouse=True)
def _prepare_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("march.csv").write_text(MARCH_CSV, encoding="utf-8")


def run_command(line):
    return main(line.split())


def test_cast_writes_typed_table_in_each_format():
    for suffix in ("parquet", "csv", "jsonl"):
        assert run_command(f"cast march.csv -o typed.{suffix}") == 0
    assert pq.read_schema("typed.parquet").types == [pa.date32(), pa.float64(), pa.bool_()]
    assert Path("typed.csv").read_text().startswith("day,total,paid\n2021-03-25,1234.5,true\n")
    first = json.loads(Path("typed.jsonl").read_text().splitlines()[0])
    assert first == {"day": "2021-03-25", "total": 1234.5, "paid": True}


def test_cast_applies_saved_annotation_and_reports_every_invalid_column(capfd):
    assert run_command("annotate march.csv --format json -o types.json") == 0
    Path("april.csv").write_text("paid;total;day\nja;1.500;01.04.2021\nnein;2;02.04.2021\n")
    assert run_command("cast april.csv -a types.json") == 0
    assert "true,1500.0,2021-04-01\n" in capfd.readouterr().out

    Path("may.csv").write_text("paid;total;day\nja;offen;01.05.2021\nnein;2;2021-05-02\n")
    assert run_command("cast may.csv -a types.json -o may.parquet") == 1
    stderr = capfd.readouterr().err
    assert "may.csv: column 'total', row 1: 'offen' is not a number" in stderr
    assert "may.csv: column 'day', row 2: '2021-05-02' does not match" in stderr
    assert not Path("may.parquet").exists()
    assert run_command("cast may.csv -a types.json --check --set total=text --set day=text") == 0


@pytest.mark.parametrize(
    "option", ["--day-first", "--date-format date=%d/%m/%Y", "--date-format 0=%d/%m/%Y"]
)
def test_date_options_resolve_ambiguous_day_month(option, capfd):
    Path("dates.csv").write_text("date\n03/04/2021\n05/06/2021\n07/08/2021\n")
    assert run_command("cast dates.csv") == 1
    assert run_command(f"cast dates.csv {option}") == 0
    assert capfd.readouterr().out.startswith("date\n2021-04-03\n")


def test_cast_preserves_parquet_decimals_and_lists():
    table = pa.table({"price": [Decimal("12345678901234.5678")], "tags": [["a", "b"]]})
    pq.write_table(table, "rich.parquet")
    assert (
        run_command("cast rich.parquet -o typed.parquet")
        == run_command("cast rich.parquet -o typed.jsonl")
        == 0
    )
    assert pq.read_table("typed.parquet").to_pylist() == table.to_pylist()
    assert json.loads(Path("typed.jsonl").read_text(), parse_float=Decimal) == table.to_pylist()[0]


def test_cast_escapes_formulas_unless_keep_formulas(capfd):
    Path("notes.csv").write_text("note,change\n=A1+1,-4\nfine,-7\n")
    assert run_command("cast notes.csv --set note=text") == 0
    captured = capfd.readouterr()
    assert "\n'=A1+1,-4\n" in captured.out
    assert "column 'note', row 1" in captured.err
    assert run_command("cast notes.csv --set note=text --keep-formulas") == 0
    assert "\n=A1+1,-4\n" in capfd.readouterr().out


def test_cast_writes_d3m_dataset_that_annotate_reads():
    assert run_command("cast march.csv -o march --to d3m --target paid") == 0
    assert run_command("annotate march") == 0


@pytest.mark.parametrize(
    ("options", "code"), [("-o x.xlsx", 2), ("--to d3m", 2), ("-o march.csv", 1)]
)
def test_cast_rejects_invalid_output_options(options, code):
    assert run_command(f"cast march.csv {options}") == code
    assert Path("march.csv").read_text(encoding="utf-8") == MARCH_CSV
