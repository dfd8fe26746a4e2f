"""A model on disk: a directory of weights, and a JSON manifest with their checksums."""

from __future__ import annotations

import hashlib
import io
import json
import os
import shutil
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterator, Mapping
from uuid import uuid4

import numpy as np

from simon._utils.files import PathLike, copy_permissions, write_atomically
from simon.errors import InputError, ModelError

FORMAT_VERSION = 2
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class ModelFolder:
    """The contents of a model directory, in memory. Nothing in it is code."""

    kind: str
    """What the model classifies: `columns` or `text`."""
    settings: Mapping[str, Any]
    files: Mapping[str, bytes] = field(repr=False)

    @classmethod
    def load(cls, directory: PathLike, kind: str) -> ModelFolder:
        """Read the model in `directory` and verify its checksums.

        Raises:
            ModelError: If it is absent, damaged, of a newer format, or not of `kind`.
        """
        path = Path(directory)
        if not os.path.isfile(path / MANIFEST):
            cause = f"it has no {MANIFEST}" if os.path.isdir(path) else "no such directory"
            raise ModelError(f"{directory}: not a model: {cause}")
        with wrap_model_errors(directory):
            manifest = json.loads((path / MANIFEST).read_bytes())
            if manifest["format_version"] > FORMAT_VERSION:
                raise ModelError(
                    f"{directory}: the model has format {manifest['format_version']}, and this "
                    f"SIMON reads up to {FORMAT_VERSION}; upgrade SIMON"
                )
            if manifest["kind"] != kind:
                raise ModelError(
                    f"{directory}: the model is for {manifest['kind']}, not for {kind}"
                )
            files = {name: (path / Path(name).name).read_bytes() for name in manifest["sha256"]}
            for name, checksum in _compute_checksums(files).items():
                if checksum != manifest["sha256"][name]:
                    raise ValueError(f"{name} does not match its checksum")
            return cls(kind, manifest["settings"], files)

    def save(self, directory: PathLike) -> None:
        """Write the model to `directory` atomically, replacing a model and keeping other files.

        Raises:
            InputError: If `directory` is not empty and holds no model.
        """
        path = Path(directory).resolve()
        old_names = list_replaceable_files(directory)
        manifest = {
            "format_version": FORMAT_VERSION,
            "kind": self.kind,
            "settings": self.settings,
            "sha256": _compute_checksums(self.files),
        }
        contents = {**self.files, MANIFEST: (json.dumps(manifest, indent=1) + "\n").encode()}
        backup_path = path.with_name(f".{path.name}-previous-{uuid4().hex[:8]}")
        with write_atomically(directory) as temporary_path:
            if path.exists():
                shutil.copytree(path, temporary_path, symlinks=True)
            temporary_path.mkdir(exist_ok=True)
            for name in {*old_names, *contents}:
                (temporary_path / name).unlink(missing_ok=True)
            for name, content in contents.items():
                (temporary_path / name).write_bytes(content)
                if (path / name).exists():
                    copy_permissions((path / name).stat(), temporary_path / name)
            if path.exists():
                path.rename(backup_path)  # A rename cannot replace a non-empty directory.
        shutil.rmtree(backup_path, ignore_errors=True)

    def load_arrays(self, name: str) -> dict[str, np.ndarray]:
        """Return the arrays of the `.npz` file `name`, without unpickling."""
        with np.load(io.BytesIO(self.files[name]), allow_pickle=False) as archive:
            return dict(archive)


def serialize_npz(arrays: Mapping[str, Any]) -> bytes:
    """Return `arrays` as the bytes of an `.npz` file."""
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def list_replaceable_files(directory: PathLike) -> list[str]:
    """Return the names of the files of the model in `directory`, or [] if it is absent or empty.

    Raises:
        InputError: If `directory` is not empty and holds no model.
    """
    path = Path(directory)
    try:
        if not path.exists() or not any(path.iterdir()):
            return []
        return [Path(name).name for name in json.loads((path / MANIFEST).read_bytes())["sha256"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{directory}: exists and is not a model; choose a new directory"
        ) from error


def list_model_files(directory: PathLike | None) -> list[Path]:
    """Return the paths of the files of the model in `directory`, if there is one."""
    with suppress(InputError):  # Loading the model reports this.
        if directory:
            return [
                Path(directory, name) for name in (MANIFEST, *list_replaceable_files(directory))
            ]
    return []


@contextmanager
def wrap_model_errors(directory: PathLike) -> Iterator[None]:
    """Convert any exception in the block to a `ModelError` that names `directory`."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # ONNX Runtime's errors have no narrower base.
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise ModelError(f"{directory}: the model is damaged: {' '.join(cause.split())}") from error


def _compute_checksums(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
