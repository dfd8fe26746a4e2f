"""Opens a file, a gzipped file or a pipe any number of times."""

from __future__ import annotations

import gzip
import io
import os
import re
import shutil
import sys
import weakref
import zlib
from contextlib import contextmanager
from tempfile import NamedTemporaryFile
from typing import Any, BinaryIO, Iterator

import pyarrow as pa

from simon._utils.files import STANDARD_STREAM, PathLike
from simon.errors import EmptyFileError, InputError

_HEAD_BYTES = 2**22
_MAY_HAVE_PASSWORD = re.compile(r"(?s)\w\w:/.*[:@]|password\s*=")


class InputFile:
    """The decompressed bytes of `path`. A pipe is first copied to a temporary file."""

    def __init__(self, path: PathLike) -> None:
        self.name = self._path = os.fspath(path)
        if self.name == STANDARD_STREAM:
            self._copy_to_temporary_file(sys.stdin.buffer)
        elif not os.path.exists(path):
            hint = "; SIMON reads local files only" if "://" in self.name else ""
            raise InputError(f"no such file{hint}")
        elif not os.path.isfile(path):
            with open(path, "rb") as pipe:
                self._copy_to_temporary_file(pipe)
        with open(self._path, "rb") as file:
            self._is_gzipped = file.read(2) == b"\x1f\x8b"
        self.is_small = False
        """Whether `head` is the whole file."""
        with self.open() as file:
            self.head: bytes = file.read(_HEAD_BYTES)
        self.is_small = len(self.head) < _HEAD_BYTES

    def open(self) -> Any:
        if self.is_small:
            return io.BytesIO(self.head)
        return gzip.open(self._path) if self._is_gzipped else open(self._path, "rb")

    def open_for_arrow(self) -> pa.NativeFile:
        """A native file, which Arrow's threads read without the GIL."""
        if self._is_gzipped or self.is_small:
            return pa.BufferReader(self.read())
        return pa.OSFile(os.fsencode(self._path))

    def read(self) -> bytes:
        with self.open() as file:
            return bytes(file.read())

    def _copy_to_temporary_file(self, pipe: BinaryIO) -> None:
        copy = NamedTemporaryFile(prefix="simon-")  # noqa: SIM115
        weakref.finalize(self, copy.close)
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        self._path = copy.name


@contextmanager
def wrap_read_errors(path: PathLike) -> Iterator[None]:
    """Turn each read failure in the block into a one-line `InputError` that starts with `path`."""
    name = "standard input" if path == STANDARD_STREAM else os.fspath(path)
    if _MAY_HAVE_PASSWORD.search(name) and not os.path.exists(path):
        name = "the URL"
    try:
        yield
    except InputError as error:
        error_type = EmptyFileError if isinstance(error, EmptyFileError) else InputError
        raise error_type(" ".join(f"{name}: {error}".splitlines())) from error.__cause__
    except UnicodeError as error:
        raise InputError(f"{name}: is not in the expected encoding: {error}") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name}: the gzip data is truncated or damaged: {error}") from error
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror or error}") from error
