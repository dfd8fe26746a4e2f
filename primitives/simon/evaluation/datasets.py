"""The D3M datasets in a directory and their manual column types, read without d3m."""

from __future__ import annotations

import csv
import json
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from simon._utils.files import PathLike
from simon.errors import InputError
from simon.tables.datasets import DATASET_DOC, find_learning_data
from simon.tables.opening import wrap_read_errors
from simon.tables.sources import read_table
from simon.tables.table import Table
from simon.tables.text import open_text

MANIFEST = "MANIFEST.tsv"
_SPLIT = re.compile("dataset_(TRAIN|TEST|SCORE)")


@dataclass(frozen=True)
class Dataset:
    """One dataset. An annotator may use `csv` or `read`, which give the cells and header alone."""

    name: str
    doc: Path
    paper_score: float | None = None
    """The similarity that the paper's Table 1 gives."""

    @property
    def csv(self) -> Path:
        with wrap_read_errors(self.doc):
            return find_learning_data(self.doc)

    def read(self) -> Table:
        return read_table(self.doc)


def find_datasets(directory: PathLike) -> list[Dataset]:
    """Return the datasets at or below `directory`, sorted by path.

    A TRAIN, TEST or SCORE split is returned only if the unsplit dataset is absent.

    Raises:
        InputError: If `directory` does not exist or holds no dataset.
    """
    root = Path(directory)
    if not root.is_dir():
        raise InputError(f"{directory}: no such directory")
    all_docs = sorted(_find_dataset_docs(root))
    unsplit_roots = {doc.parents[1] for doc in all_docs if not _SPLIT.fullmatch(doc.parent.name)}
    docs = [
        doc
        for doc in all_docs
        if not (_SPLIT.fullmatch(doc.parent.name) and doc.parents[2] in unsplit_roots)
    ]
    if not docs:
        raise InputError(f"{directory}: no D3M dataset: no subdirectory has a {DATASET_DOC}")

    names = [re.sub("_dataset$", "", doc.parent.name) for doc in docs]
    name_counts, scores = Counter(names), _read_paper_scores(root / MANIFEST)
    return [
        Dataset(
            name if name_counts[name] == 1 else os.path.relpath(doc.parent, root),
            doc,
            scores.get(name),
        )
        for name, doc in zip(names, docs)
    ]


def read_manual_types(dataset: Dataset) -> dict[int, tuple[str, str]]:
    """Return the name and `colType` of each typed column of the main table, by column index.

    Raises:
        InputError: If the dataset's description is malformed or has no `colType`.
    """
    table_path = dataset.csv
    with wrap_read_errors(dataset.doc):
        try:
            types = {
                int(column["colIndex"]): (str(column["colName"]), str(column["colType"]))
                for resource in json.loads(dataset.doc.read_bytes())["dataResources"]
                if dataset.doc.parent / resource["resPath"] == table_path
                for column in resource.get("columns", ())
                if "colType" in column
            }
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"a column's description is malformed: {error!r}") from error
        if not types:
            raise InputError("no column has a manual type to compare with")
    return types


def _find_dataset_docs(root: Path) -> list[Path]:
    docs, visited = [], set()
    for directory, subdirectories, files in os.walk(root.absolute(), followlinks=True):
        real_path = os.path.realpath(directory)
        if real_path in visited:
            subdirectories.clear()
        elif DATASET_DOC in files:
            docs.append(Path(directory, DATASET_DOC))
            subdirectories.clear()  # A dataset's subdirectories may hold a million images.
        visited.add(real_path)
        subdirectories.sort()
    return docs


def _read_paper_scores(manifest: Path) -> dict[str, float]:
    if not manifest.is_file():
        return {}
    rows = csv.DictReader(open_text(manifest), delimiter="\t", quoting=csv.QUOTE_NONE)
    try:
        return {
            row["dataset"]: float(row["paper_simon_score"])
            for row in rows
            if row.get("paper_simon_score")
        }
    except (KeyError, ValueError, csv.Error) as error:
        raise InputError(f"{manifest}: the paper's scores cannot be read: {error!r}") from error
