"""Streamed files give the same results as files read into memory, and runs can be resumed."""

import errno
import json
import os
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from simon.cli import main
from simon.tables import streams

ROW_COUNT = 3000
# Column type, cell in the first half, cell in the second half, and other annotation fields.
SECOND_HALF_CHANGES = {
    "none": ("integer", "12", "13", {}),
    "leading zero": ("integer", "12", "007", {}),
    "invalid cell": ("integer", "12", "many", {}),
    "leading nulls": ("categorical", "", "3", {}),
    "trailing nulls": ("categorical", "3", "", {}),
    "word among codes": ("categorical", "3", "other", {}),
    "decimal comma": ("real", "1.234", "7,25", {}),
    "currency": ("real", "$5.50", "€5.50", {"labels": ["money", "float"], "decimal_mark": "."}),
    "nanoseconds": ("dateTime", "10:00:00.5", "10:00:00.123456789", {"format": "%H:%M:%S.%f"}),
    "offset": (
        *("dateTime", "2021-03-01 10:00+01:00", "2021-07-01 10:00+02:00"),
        {"format": "%Y-%m-%d %H:%M%z"},
    ),
}

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def force_streaming(monkeypatch):
    monkeypatch.setattr(streams, "MAX_IN_MEMORY_BYTES", 0)
    monkeypatch.setattr(streams, "_BATCH_BYTES", 500)


def write_table(change):
    column_type, first_cell, second_cell, fields = SECOND_HALF_CHANGES[change]
    lines = (
        f"r{row};{first_cell if row < ROW_COUNT // 2 else second_cell}\n"
        for row in range(ROW_COUNT)
    )
    Path("t.csv").write_text("row;x\n" + "".join(lines), encoding="utf-8")
    columns = [{"name": "row", "type": "string"}, {"name": "x", "type": column_type, **fields}]
    Path("t.json").write_text(json.dumps({"columns": columns}))


def run_cast(output, *options):
    return main(["cast", "t.csv", "-a", "t.json", "-o", output, *options])


@pytest.mark.parametrize("misfits", ["null", "keep"])
@pytest.mark.parametrize("change", SECOND_HALF_CHANGES)
def test_streaming_cast_matches_in_memory_cast_when_later_rows_differ(
    change, misfits, monkeypatch, capfd
):
    write_table(change)
    assert run_cast("in_memory.parquet", "--misfits", misfits) == 0
    in_memory_stderr = capfd.readouterr().err
    force_streaming(monkeypatch)
    assert run_cast("streamed.parquet", "--misfits", misfits) == 0
    in_memory, streamed = pq.read_table("in_memory.parquet"), pq.read_table("streamed.parquet")
    assert pq.ParquetFile("streamed.parquet").num_row_groups > 1
    assert (streamed.schema, streamed.to_pydict()) == (in_memory.schema, in_memory.to_pydict())
    streamed_stderr = capfd.readouterr().err
    assert streamed_stderr == in_memory_stderr or (
        change in ("currency", "offset") and change in streamed_stderr
    )


def test_streaming_cast_reports_row_of_invalid_cell_and_writes_nothing(monkeypatch, capfd):
    write_table("invalid cell")
    force_streaming(monkeypatch)
    assert run_cast("t.parquet") == run_cast("-") == 1
    captured = capfd.readouterr()
    assert "row 1501 and 1,499 more: 'many'" in captured.err
    assert (captured.out, sorted(os.listdir())) == ("", ["t.csv", "t.json"])


@pytest.mark.parametrize("command", ["cast", "annotate", "annotate --format sql"])
def test_streaming_output_matches_in_memory_output(command, monkeypatch, capfd):
    write_table("leading zero")
    assert main([*command.split(), "t.csv"]) == 0
    in_memory = capfd.readouterr()
    force_streaming(monkeypatch)
    assert main([*command.split(), "t.csv"]) == 0
    assert capfd.readouterr() == in_memory


@pytest.mark.parametrize(
    ("error", "code"), [(KeyboardInterrupt(), 130), (OSError(errno.ENOSPC, "disk full"), 1)]
)
def test_cast_keeps_existing_output_on_interrupt_or_full_disk(error, code, monkeypatch):
    write_table("none")
    Path("t.parquet").write_text("old")
    force_streaming(monkeypatch)
    write, write_results = pq.ParquetWriter.write_table, []

    def fail_on_third_write(writer, table):
        if len(write_results) == 2:
            raise error
        write_results.append(write(writer, table))

    monkeypatch.setattr(pq.ParquetWriter, "write_table", fail_on_third_write)
    assert run_cast("t.parquet") == code
    assert Path("t.parquet").read_text() == "old"
    assert sorted(os.listdir()) == ["t.csv", "t.json", "t.parquet"]


def test_resume_skips_journaled_files_unless_input_or_options_changed(capfd):
    for name in "abc":
        Path(f"{name}.csv").write_text(f"{name},paid\n1.5,yes\n2.5,no\n")
    command = ["annotate", "a.csv", "b.csv", "c.csv", "-f", "json", "--resume", "journal"]
    assert main(command) == 0
    first_output = capfd.readouterr().out
    first, second, third = Path("journal").read_text().splitlines(keepends=True)
    Path("journal").write_text(first.replace('"rows": 2', '"rows": 99') + second + third[:40])
    assert main(command) == 0
    assert capfd.readouterr().out == first_output.replace('"rows": 2', '"rows": 99', 1)

    Path("a.csv").write_text("a,paid\n1.5,yes\n")
    assert main(command) == 0
    assert json.loads(capfd.readouterr().out.splitlines()[0])["rows"] == 1
    assert len(Path("journal").read_text().splitlines()) == 4
    assert main([*command, "--no-names"]) == 0
    assert len(Path("journal").read_text().splitlines()) == 7


def test_resume_rejects_file_that_is_not_a_journal(capfd):
    write_table("none")
    before = Path("t.csv").read_bytes()
    assert main(["annotate", "t.csv", "--resume", "t.csv"]) == 1
    assert "is not a journal" in capfd.readouterr().err
    assert Path("t.csv").read_bytes() == before
