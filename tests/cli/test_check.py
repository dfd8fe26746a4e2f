import json
from pathlib import Path

import pytest
from simon.cli import main

HEADER = "order_id,total,status\n"
ROWS = "".join(f"{100 + n},${20 + n}.50,{'paid' if n % 2 else 'open'}\n" for n in range(100))


def run_command(line):
    return main(line.split())


@pytest.fixture(autouse=True)
def _annotate_march(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("march.csv").write_text(HEADER + ROWS)
    assert run_command("annotate march.csv -o orders.json") == 0


def test_check_exits_0_if_file_conforms(capfd):
    assert run_command("check march.csv -a orders.json") == 0
    assert capfd.readouterr().out == "march.csv: conforms (100 rows)\n"
    assert run_command("cast march.csv -a orders.json --check") == 0


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("", "no_rows"),
        (HEADER, "no_rows"),
        (HEADER.replace("total", "amount") + ROWS, "missing_column"),
        (HEADER + ROWS + "100,$20.50,paid\n", "duplicate_key"),
        (HEADER + ROWS.replace("$", "€"), "changed_unit"),
        (HEADER + ROWS.replace(".50", "500"), "scale_shift"),
        (HEADER + ROWS + "200,$1,250.00,paid\n" + "201,$20.50,paid\n", "malformed_rows"),
    ],
)
def test_check_and_cast_check_exit_1_on_violation(text, rule, capfd):
    Path("april.csv").write_text(text, encoding="utf-8")
    assert run_command("check april.csv -a orders.json --format json") == 1
    result = json.loads(capfd.readouterr().out)
    assert not result["passed"]
    assert [each["rule"] for each in result["violations"]] == [rule]
    assert run_command("cast april.csv -a orders.json --check") == 1


def test_check_prints_rule_count_rows_and_escaped_cells(capfd):
    Path("april.csv").write_text(HEADER + ROWS + "200,$20.50,\x1b[31m\n")
    assert run_command("check april.csv -a orders.json") == 1
    assert capfd.readouterr().out == (
        "column 'status': new_level: values are not among the annotation's levels; "
        "1 row (101): '\\x1b[31m'\napril.csv: 1 violation (101 rows)\n"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        "march.csv",
        "absent.csv -a orders.json",
        "march.csv -a absent.json",
        "march.csv -a march.csv",
    ],
)
def test_check_exits_2_on_bad_usage(arguments):
    assert run_command(f"check {arguments}") == 2


def test_cast_check_applies_misfits_option():
    Path("april.csv").write_text(HEADER + ROWS + "200,pending,paid\n")
    assert run_command("cast april.csv -a orders.json --check") == 1
    assert run_command("cast april.csv -a orders.json --check --misfits null") == 0
