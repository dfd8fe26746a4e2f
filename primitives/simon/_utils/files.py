"""Atomic writes that never replace an input."""

from __future__ import annotations

import os
import stat
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Iterable, Iterator, Union

from simon.errors import InputError

PathLike = Union[str, "os.PathLike[str]"]

STANDARD_STREAM = "-"
"""The path that means standard input, or standard output."""


@contextmanager
def write_atomically(target: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a temporary path that replaces `target` if the block succeeds.

    An existing `target` keeps its permissions. Raises `InputError` if it is one of `inputs`.
    """
    path = Path(target).resolve()
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError(f"{target}: cannot be written: it is a device or a pipe")
    check_not_input(target, inputs)
    try:
        previous_status = path.stat() if path.exists() else None
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".simon-") as temporary_directory:
            temporary_path = Path(temporary_directory, path.name)
            yield temporary_path
            if previous_status:
                copy_permissions(previous_status, temporary_path)
            os.replace(temporary_path, path)
    except OSError as error:
        raise InputError(f"{target}: cannot be written: {error.strerror or error}") from error


def check_not_input(target: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raise `InputError` if `target` is one of `inputs` by any name, or standard input's file."""
    for path in inputs if os.path.isfile(target) else ():
        with suppress(OSError, ValueError):  # A missing input, or a stream with no descriptor.
            is_stream = os.fspath(path) == STANDARD_STREAM
            status = os.fstat(sys.stdin.fileno()) if is_stream else os.stat(path)
            if os.path.samestat(status, os.stat(target)):
                break
    else:
        return
    raise InputError(f"{target}: the output would replace its own input")


def copy_permissions(status: os.stat_result, path: Path) -> None:
    """Give `path` the mode of `status`, and its owner and group where the process may."""
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
        with suppress(PermissionError):
            os.chown(path, owner, group)
    path.chmod(stat.S_IMODE(status.st_mode))
