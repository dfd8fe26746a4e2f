"""Temporary files, telemetry files and terminal output of the command."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="needs POSIX")]

SIMON = [sys.executable, "-m", "simon"]


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_sigterm_removes_temporary_files(tmp_path):
    with subprocess.Popen(
        [*SIMON, "annotate", "-", "-o", tmp_path / "types.json"],
        stdin=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(tmp_path)},
    ) as process:
        wait_until(lambda: any(tmp_path.glob("simon-*")) and any(tmp_path.glob(".simon-*")))
        time.sleep(0.2)  # The files are created just before their cleanup is registered.
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 143
    assert list(tmp_path.iterdir()) == []


def test_annotate_writes_no_telemetry_files(tmp_path):
    # ONNX Runtime also turns its telemetry off when it detects a CI service.
    environment = {key: os.environ[key] for key in ("PATH", "PYTHONPATH") if key in os.environ}
    environment.update(HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path), TMPDIR=str(tmp_path))
    subprocess.run([*SIMON, "annotate", "-"], input=b"a\n1\n2\n", env=environment, check=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("output_format", ["csv", "jsonl"])
def test_cast_escapes_control_characters_at_a_terminal(output_format):
    controller, terminal = os.openpty()
    table = "note\x1b[2J,count\n\x1b]0;title\x07,1\n\x9b31m,2\n".encode()
    subprocess.run([*SIMON, "cast", "-", "--to", output_format], input=table, stdout=terminal)
    os.close(terminal)
    output = b""
    with open(controller, "rb", buffering=0) as screen, suppress(
        OSError
    ):  # Linux raises EIO at EOF.
        while chunk := screen.read(4096):
            output += chunk
    assert "\\x9b31m" in output.decode()
    assert not set(output.decode()) & set("\x1b\x07\x9b")
