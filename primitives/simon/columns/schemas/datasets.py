"""A D3M dataset: its datasetDoc.json, and a directory that holds one."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import is_text_type
from simon._utils.files import PathLike, write_atomically
from simon.columns.casting.names import make_names_unique
from simon.columns.casting.plan import match_columns_by_name
from simon.columns.casting.writing import format_as_text, table_writer
from simon.columns.results import ColumnAnnotation, TableAnnotation
from simon.errors import InputError
from simon.tables.datasets import DATASET_DOC

INDEX_NAME = "d3mIndex"
MAIN_RESOURCE = "learningData"


def build_dataset_doc(
    name: str,
    names: Sequence[str],
    types: Sequence[str],
    columns: Sequence[ColumnAnnotation | None],
    targets: Sequence[str] = (),
) -> dict[str, Any]:
    described = [
        {
            "colIndex": index,
            "colName": column_name,
            "colType": column_type,
            "role": _list_roles(column_name, column, targets),
        }
        for index, (column_name, column_type, column) in enumerate(zip(names, types, columns))
    ]
    return {
        "about": {
            "datasetID": f"{name}_dataset",
            "datasetName": name,
            "datasetSchemaVersion": "4.0.0",
            "datasetVersion": "1.0",
        },
        "dataResources": [
            {
                "resID": MAIN_RESOURCE,
                "resPath": f"tables/{MAIN_RESOURCE}.csv",
                "resType": "table",
                "resFormat": {"text/csv": ["csv"]},
                "isCollection": False,
                "columnsCount": len(described),
                "columns": described,
            }
        ],
    }


def write_dataset(
    typed: pa.Table, result: TableAnnotation, directory: PathLike, targets: Sequence[str] = ()
) -> None:
    """Write a cast table as a D3M dataset, with a d3mIndex column if it has none."""
    with write_atomically(directory) as temporary_path:
        resource = write_resource(typed, result, temporary_path, MAIN_RESOURCE, targets)
        doc = {**build_dataset_doc(temporary_path.name, [], [], []), "dataResources": [resource]}
        (temporary_path / DATASET_DOC).write_text(
            json.dumps(doc, indent=2) + "\n", encoding="utf-8"
        )


def write_resource(
    typed: pa.Table,
    result: TableAnnotation,
    directory: Path,
    resource_id: str,
    targets: Sequence[str],
) -> dict[str, Any]:
    """Write a cast table into a dataset's `directory`, and return its entry in datasetDoc.json."""
    names, cells = make_names_unique(typed.column_names), typed.columns
    for target in targets:
        if target not in names:
            raise InputError(f"no column is named {target!r}, so it cannot be a target")
    columns = match_columns_by_name(typed.column_names, result)[0]
    types = [_get_d3m_type(column, array.type) for column, array in zip(columns, cells)]
    cells = [_format_vectors(array) for array in cells]
    if INDEX_NAME not in names and resource_id == MAIN_RESOURCE:
        names, types, columns = [INDEX_NAME, *names], ["integer", *types], [None, *columns]
        cells = [pa.array(np.arange(len(typed))), *cells]
    table = pa.table(cells, names=names)
    path = f"tables/{resource_id}.csv"
    (directory / "tables").mkdir(parents=True, exist_ok=True)
    # D3M reads this file, and would read a formula escape as data.
    with (directory / path).open("wb") as stream, table_writer(
        stream, table.schema, "csv", escape_formulas=False
    ) as append_table:
        append_table(table)
    (resource,) = build_dataset_doc("", names, types, columns, targets)["dataResources"]
    return {**resource, "resID": resource_id, "resPath": path}


def _list_roles(name: str, column: ColumnAnnotation | None, targets: Sequence[str]) -> list[str]:
    if name == INDEX_NAME:
        return ["multiIndex" if column and not column.unique else "index"]
    if name in targets:
        return ["suggestedTarget"]
    if column and column.unique and "identifier" in column.labels:
        return ["attribute", "key"]
    roles = {role for spec in (column.specs if column else ()) for role in spec.roles}
    return ["attribute", *(f"{role}Indicator" for role in ("time", "location") if role in roles)]


def _get_d3m_type(column: ColumnAnnotation | None, typed: pa.DataType) -> str:
    """The annotation's type, unless the cast had to give the column another."""
    if column is None:
        return "unknown"
    if is_text_type(typed) and column.type not in ("json", "unknown", "categorical"):
        return "string"
    if pa.types.is_decimal(typed) and (column.dtype or "").startswith("decimal"):
        return "string"  # D3M would round it to a float.
    if column.type in ("integer", "real"):
        return "integer" if pa.types.is_integer(typed) else "real"
    return column.type


def _format_vectors(cells: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """D3M writes a vector without brackets."""
    if cells.type != pa.list_(pa.float64()):
        return cells
    return pc.replace_substring(
        pc.ascii_trim(format_as_text(cells.combine_chunks()), "[]"), " ", ""
    )
