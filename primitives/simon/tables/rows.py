"""Opens any table as the `BatchSource` that suits its size."""

from __future__ import annotations

import os
from typing import Any

from simon.tables.frames import is_instance_if_imported
from simon.tables.options import ReadOptions
from simon.tables.partitions import DaskSource
from simon.tables.sources import read_table
from simon.tables.streams import open_file
from simon.tables.table import BatchSource


def open_source(table: Any, options: ReadOptions | None = None) -> BatchSource:
    """As `read_table`, but a large file is streamed and a Dask frame stays on its workers."""
    if isinstance(table, (str, os.PathLike)):
        return open_file(table, options)
    if is_instance_if_imported(table, "dask.dataframe", "DataFrame"):
        return DaskSource(table)
    return read_table(table)
