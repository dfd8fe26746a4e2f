"""Finds the main table of a D3M dataset. Its manual column types are never read."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from simon._utils.files import STANDARD_STREAM, PathLike
from simon.errors import InputError

DATASET_DOC = "datasetDoc.json"


def find_learning_data(dataset: Path) -> Path:
    """The main table of a dataset, given its directory or its datasetDoc.json."""
    doc = _find_dataset_doc(dataset) if dataset.is_dir() else dataset
    content = doc.read_bytes()
    try:
        tables = [
            Path(resource["resPath"])
            for resource in json.loads(content)["dataResources"]
            if resource["resID"] == "learningData"
            or Path(resource["resPath"]).name.startswith("learningData.")
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{DATASET_DOC} is not a D3M dataset's description: {error!r}") from error
    if not tables:
        raise InputError("the dataset has no learningData table")
    if not (doc.parent / tables[0]).is_file():
        raise InputError(f"the dataset's table {tables[0]} is missing")
    return doc.parent / tables[0]


def get_table_name(path: str) -> str:
    """The file's name without its suffixes."""
    stem = re.sub(r"(\.\w+)?(\.gz)?$", "", Path(path).name, count=1)
    return "data" if stem in ("", STANDARD_STREAM) else stem


def is_dataset(path: PathLike) -> bool:
    name = os.fspath(path)
    return name != STANDARD_STREAM and (os.path.isdir(name) or Path(name).name == DATASET_DOC)


def list_input_files(*paths: PathLike | None) -> list[PathLike]:
    """`paths`, with each dataset's datasetDoc.json and the resources that it lists."""
    files = [path for path in paths if path]
    for dataset in [Path(path) for path in files if is_dataset(path)]:
        with suppress(OSError, ValueError, KeyError, TypeError):  # The reader reports these.
            files.append(doc := _find_dataset_doc(dataset) if dataset.is_dir() else dataset)
            resources = json.loads(doc.read_bytes())["dataResources"]
            files += [doc.parent / resource["resPath"] for resource in resources]
    return files


def _find_dataset_doc(directory: Path) -> Path:
    # D3M's collections keep each dataset in NAME/NAME_dataset, beside its problem.
    docs = [*directory.glob(DATASET_DOC)] or [*directory.glob(f"*_dataset/{DATASET_DOC}")]
    if len(docs) != 1:
        raise InputError(
            f"this is a directory, not a table or one D3M dataset with a {DATASET_DOC}"
        )
    return docs[0]
