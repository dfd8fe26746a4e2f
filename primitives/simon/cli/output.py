"""Results go to standard output or a file; all else goes to standard error."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Iterator, Sequence, TextIO

from simon._utils.files import PathLike, write_atomically
from simon._utils.printing import escape_control_characters
from simon.cli.flags import format_flag
from simon.errors import translate_options

FAILED = 1
INTERRUPTED = 130
CLOSED_PIPE = 141


def print_note(message: object) -> None:
    """Print `message` to standard error, with Python options restated as flags."""
    print(escape_control_characters(translate_options(str(message), format_flag)), file=sys.stderr)


def print_error(error: object) -> None:
    print_note(f"simon: {error}")


def is_replaceable(path: PathLike | None) -> bool:
    """Whether `path` is a regular or new file, rather than stdout, a pipe or a device."""
    return (
        path is not None and str(path) != "-" and (os.path.isfile(path) or not os.path.exists(path))
    )


class TerminalWriter:
    """Writes UTF-8 lines to a terminal, with their control characters escaped."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, data: bytes) -> None:
        self._stream.write(
            "\n".join(map(escape_control_characters, str(data, "utf-8").split("\n")))
        )


@contextmanager
def open_output(path: PathLike | None, inputs: Sequence[PathLike] = ()) -> Iterator[TextIO]:
    """Open standard output if `path` is None or "-", and otherwise a file, atomically."""
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    target = write_atomically(path, inputs) if is_replaceable(path) else nullcontext(Path(path))
    with target as output_path, output_path.open("w", encoding="utf-8") as stream:
        yield stream
