"""Tables as a D3M dataset and problem on disk."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Mapping

import pandas as pd
from d3m.container import Dataset
from d3m.metadata.base import NO_VALUE
from d3m.metadata.problem import Problem

MAIN_TABLE = "learningData"
_VERSION = "4.0.0"


def write_problem(
    directory: Path,
    tables: Mapping[str, pd.DataFrame],
    target: str,
    task: str,
    metric: Mapping[str, str],
    columns: Mapping[str, Mapping[str, Any]] | None = None,
) -> None:
    """Write `datasetDoc.json`, `problemDoc.json` and the tables into `directory`.

    The main table has a `d3mIndex`. Its other columns have no type, but for those that `columns`
    describes by name.
    """
    names = list(tables[MAIN_TABLE].columns)
    column_specs = {"d3mIndex": {"colType": "integer", "role": ["index"]}, **(columns or {})}
    (directory / "tables").mkdir(parents=True, exist_ok=True)
    resources = {}
    for name, table in tables.items():
        table.to_csv(directory / "tables" / f"{name}.csv", index=False)
        resources[name] = {
            "resID": name,
            "resPath": f"tables/{name}.csv",
            "resType": "table",
            "resFormat": {"text/csv": ["csv"]},
            "isCollection": False,
        }
    resources[MAIN_TABLE]["columns"] = [
        {**column_specs[name], "colIndex": column_index, "colName": name}
        for column_index, name in enumerate(names)
        if name in column_specs
    ]
    dataset = {
        "about": {
            "datasetID": directory.name,
            "datasetName": directory.name,
            "datasetSchemaVersion": _VERSION,
            "datasetVersion": "1.0",
        },
        "dataResources": list(resources.values()),
    }
    location = {"resID": MAIN_TABLE, "colIndex": names.index(target), "colName": target}
    problem = {
        "about": {
            "problemID": f"{directory.name}_problem",
            "problemName": directory.name,
            "problemSchemaVersion": _VERSION,
            "problemVersion": "1.0",
            "taskKeywords": [task, "multiClass" if task == "classification" else "univariate"],
        },
        "inputs": {
            "data": [{"datasetID": directory.name, "targets": [{"targetIndex": 0, **location}]}],
            "performanceMetrics": [metric],
        },
    }
    for name, document in (("datasetDoc.json", dataset), ("problemDoc.json", problem)):
        (directory / name).write_text(json.dumps(document, indent=2) + "\n")


def load_problem(directory: Path) -> tuple[Dataset, Problem]:
    base_uri = directory.resolve().as_uri()
    dataset = Dataset.load(f"{base_uri}/datasetDoc.json")
    # The record of a run would repeat this path.
    dataset.metadata = dataset.metadata.update((), {"location_uris": NO_VALUE})
    return dataset, Problem.load(f"{base_uri}/problemDoc.json")
