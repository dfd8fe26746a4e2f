"""Annotation jobs, which run locally or on a worker, and the journal for resuming a run."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from threading import Lock
from typing import BinaryIO, Iterable, Iterator

from simon import __version__
from simon.columns.classifier import ColumnClassifier
from simon.columns.inference.grouping import AnnotatedSource, annotate_in_groups
from simon.columns.inference.model import DEFAULT_MODEL_DIRECTORY
from simon.columns.inference.overrides import Overrides
from simon.columns.labels.declared import load_declarations, serialize_declarations
from simon.columns.results import TableAnnotation
from simon.errors import InputError, ModelError
from simon.models.folder import MANIFEST
from simon.parsing.declarations import Declaration
from simon.tables.datasets import DATASET_DOC
from simon.tables.options import ReadOptions
from simon.tables.streams import open_file

_MODEL_LOCK = Lock()
_LINE_START = b'{"key": "'
_KEY_END = len(_LINE_START) + 64


@dataclass(frozen=True)
class Job:
    """Everything that a file's annotation depends on, except the file."""

    model: Path | None
    model_digest: str
    use_names: bool
    overrides: Overrides
    statistical: bool
    options: ReadOptions
    declarations: tuple[Declaration, ...] = ()
    show_values: bool = False

    def load_model(self) -> ColumnClassifier:
        with _MODEL_LOCK:
            return _load_declared_model(self.model, self.model_digest, self.declarations)

    def annotate_files(self, files: Iterable[str]) -> Iterator[AnnotatedSource | InputError]:
        """The outcome for each file, in order. Earlier files do not wait for a pipe to be read."""
        for _, run in groupby(files, key=lambda file: os.path.isfile(file) or object()):
            yield from annotate_in_groups(
                self.load_model(),
                run,
                partial(open_file, options=self.options),
                use_names=self.use_names,
                overrides=self.overrides,
                statistical=self.statistical,
            )


def load_model_digest(directory: Path | None) -> str:
    """Load the model and return its manifest's hash. Raises `ModelError` if it is corrupt."""
    _load_model(directory, digest := _compute_digest(directory))
    return digest


def read_declarations(directory: Path | None, path: Path | None) -> tuple[Declaration, ...]:
    """The labels in the file `path`. A job holds them, since workers may lack the file."""
    registry = _load_model(directory, _compute_digest(directory)).declared_registry
    return () if path is None else load_declarations(path, registry)


class Journal:
    """A line of JSON for each finished file. A truncated last line is discarded."""

    def __init__(self, lines: BinaryIO, job: Job) -> None:
        self._lines, self._job = lines, job
        self._offsets: dict[bytes, int] = {}
        self._keys: dict[str, bytes | None] = {}
        offset = lines.seek(0)
        for line in lines:
            if line[: len(_LINE_START)] != _LINE_START[: len(line)]:
                raise InputError(f"{lines.name}: is not a journal of simon annotate")
            if line.endswith(b"\n"):
                self._offsets[line[len(_LINE_START) : _KEY_END]] = offset
                offset += len(line)
        lines.truncate(offset)

    def __contains__(self, file: str) -> bool:
        return self._get_key(file) in self._offsets

    def __getitem__(self, file: str) -> TableAnnotation:
        self._lines.seek(self._offsets[self._get_key(file) or b""])
        try:
            return TableAnnotation.from_dict(json.loads(self._lines.readline())["result"])
        except (ValueError, KeyError) as error:
            raise InputError(f"{self._lines.name}: the line for {file} is damaged") from error

    def add(self, file: str, result: TableAnnotation) -> None:
        if key := self._get_key(file):
            saved = result.to_dict(show_values=self._job.show_values)
            line = json.dumps({"key": key.decode(), "result": saved})
            self._lines.write(f"{line}\n".encode())
            self._lines.flush()

    def _get_key(self, file: str) -> bytes | None:
        """The cached journal key of `file`, or None if its size and mtime cannot detect changes."""
        if file not in self._keys:
            self._keys[file] = None
            with suppress(OSError):
                if os.path.isfile(file) and os.path.basename(file) != DATASET_DOC:
                    state = os.stat(file)
                    identity = file, os.path.abspath(file), state.st_size, state.st_mtime_ns
                    text = ascii((__version__, self._job, identity))
                    self._keys[file] = hashlib.sha256(text.encode()).hexdigest().encode()
        return self._keys[file]


@contextmanager
def open_journal(path: Path, job: Job) -> Iterator[Journal]:
    with path.open("a+b") as lines:
        yield Journal(lines, job)


@lru_cache(maxsize=2)
def _load_model(directory: Path | None, digest: str) -> ColumnClassifier:
    model = ColumnClassifier.load(directory)
    if _compute_digest(directory) != digest:
        raise ModelError(f"{directory or 'the default model'}: differs between the machines")
    return model


@lru_cache(maxsize=2)
def _load_declared_model(
    directory: Path | None, digest: str, declarations: tuple[Declaration, ...]
) -> ColumnClassifier:
    return _load_model(directory, digest).declare(serialize_declarations(declarations))


def _compute_digest(directory: Path | None) -> str:
    """Hash the manifest, which has the other files' checksums. Empty if it is unreadable."""
    try:
        return hashlib.sha256(
            ((directory or DEFAULT_MODEL_DIRECTORY) / MANIFEST).read_bytes()
        ).hexdigest()
    except OSError:
        return ""
