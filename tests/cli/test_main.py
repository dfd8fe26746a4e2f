"""Process-level behaviour of the command: streams, signals, exit codes and imports."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import simon
from simon.cli import COMMANDS, main

SHOPS = str(Path(__file__).parents[2] / "examples" / "shops.csv")
SIMON = [sys.executable, "-m", "simon"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def test_version_prints_package_name_and_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"simon {simon.__version__}\n"


def test_help_lists_every_command_and_the_exit_codes(capsys):
    assert main(["--help"]) == 0
    output = capsys.readouterr().out
    assert all(word in output for word in [*COMMANDS, "Examples:", "Exit codes:"])


@pytest.mark.parametrize("command", ["annotate", "evaluate"])
def test_command_help_has_examples(command, capsys):
    assert main([command, "-h"]) == 0
    assert "Examples:" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments",
    [["anotate"], ["annotate"], ["annotate", SHOPS, "-f", "pdf"], ["annotate", SHOPS, "--set=x"]],
)
def test_usage_error_exits_with_2(arguments, capsys):
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert (out, "Usage" in err) == ("", True)


def test_usage_error_escapes_control_characters(capsys):
    assert main(["annotate", "--\x1b]0;title\x07.csv"]) == 2
    assert "\x1b]" not in capsys.readouterr().err


def test_annotate_does_not_import_unneeded_modules(tmp_path):
    timestamps = pa.array([1, 10**18 + 1], pa.timestamp("ns"))
    typed = pa.table({"at": timestamps, "took": timestamps.cast("int64").cast(pa.duration("ns"))})
    pq.write_table(typed, tmp_path / "typed.parquet")
    script = "import sys; from simon.cli import main; main(); print(*sys.modules, file=sys.stderr)"
    arguments = ["annotate", SHOPS, str(tmp_path / "typed.parquet"), "-f", "json"]
    completed = subprocess.run([sys.executable, "-c", script, *arguments], text=True, **PIPES)

    unneeded = {"tensorflow", "d3m", "sklearn", "rich.console", "simon.cli.evaluate"}
    if sys.version_info >= (3, 9):  # Arrow 17, the last for Python 3.8, always imports pandas.
        unneeded.add("pandas")
    assert not unneeded & set(completed.stderr.split())
    expected = [simon.annotate(file).to_dict() for file in arguments[1:3]]
    assert list(map(json.loads, completed.stdout.splitlines())) == expected


@posix_only
def test_closed_pipe_exits_with_141_and_no_message():
    reader, writer = os.pipe()
    os.close(reader)
    completed = subprocess.run([*SIMON, "annotate", SHOPS], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (completed.returncode, completed.stderr) == (141, b"")


@posix_only
def test_sigint_exits_with_130_and_no_message():
    with subprocess.Popen(
        [*SIMON, "annotate", SHOPS, "-", "-f", "json"],
        stdin=subprocess.PIPE,
        # A background test run ignores SIGINT, and the child would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **PIPES,
    ) as process:
        process.stdout.readline()  # After the first file, the process blocks on stdin.
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate()
    assert (process.returncode, stderr) == (130, b"")


@posix_only
def test_terminal_output_has_color_and_progress_and_escapes_data(tmp_path):
    pty = pytest.importorskip("pty")
    (tmp_path / "codes.csv").write_text("\x1b]0;title[/b],größe\n1,2\n3,4\n", encoding="utf-8")
    controller, terminal = pty.openpty()
    process = subprocess.Popen(
        [*SIMON, "annotate", "codes.csv", "[/red]\x1b]0;gone.csv"],
        cwd=tmp_path,
        env={**os.environ, "TERM": "xterm", "NO_COLOR": "", "PYTHONIOENCODING": "ascii"},
        stdout=terminal,
        stderr=terminal,
    )
    os.close(terminal)
    output = b""
    with open(controller, "rb", buffering=0) as screen, suppress(
        OSError
    ):  # Linux raises EIO at EOF.
        while chunk := screen.read(4096):
            output += chunk

    assert process.wait() == 1
    assert b"\x1b]" not in output
    assert b"\x1b[1m\\x1b]0;title[/b]" in output
    assert b"[/red]\\x1b]0;gone.csv: no such file" in output
    assert b"gr\\xf6\\xdfe" in output
    assert b"Annotating" in output


def test_closed_standard_streams_are_treated_as_empty(capsys):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.stdin", None)
        patch.setattr("sys.stdout", None)
        assert main(["annotate", SHOPS, "-"]) == 1
    assert capsys.readouterr().err == "simon: standard input: the file is empty\n"
