"""Finds duplicate keys by their 64-bit hashes, which spill to disk for a long table."""

from __future__ import annotations

from functools import partial
from typing import Mapping, Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import cast_to_text, concat_text, to_numpy_mask
from simon._utils.hashing import hash_values
from simon.columns.casting.plan import ColumnCast
from simon.columns.checking.violations import MAX_LISTED_ROWS
from simon.columns.inference.contracts import is_likely_key
from simon.columns.inference.verification import IssueRows
from simon.columns.profiling.distinct import DistinctCounter
from simon.columns.results import ColumnAnnotation, Misfit, TableAnnotation
from simon.tables.table import BatchSource, Table

_SEPARATOR = "\x1f"


def select_keys(
    annotation: TableAnnotation, columns: Mapping[int, ColumnAnnotation]
) -> list[tuple[int, ...]]:
    """Return the column indices of each key. `columns` are the table's annotations by index."""
    references = {name for key in annotation.foreign_keys for name in key.columns}
    keys: list[tuple[int, ...]] = [
        (index,)
        for index, column in columns.items()
        if column.unique and column.name not in references and _is_key(column, annotation.rows)
    ]
    indices = {column.name: index for index, column in columns.items()}
    if annotation.primary_key and indices.keys() >= set(annotation.primary_key):
        keys.append(tuple(indices[name] for name in annotation.primary_key))
    return list(dict.fromkeys(keys))


def hash_keys(batch: Table, casts: Sequence[ColumnCast], key: Sequence[int]) -> np.ndarray:
    """Return the sorted hashes of the rows of `batch` that have a value in each column of `key`."""
    hashes = hash_values(_join_key_cells(batch, key))
    is_valid = np.logical_and.reduce([to_numpy_mask(casts[i].values.is_valid()) for i in key])
    return np.sort(hashes[is_valid])


def find_duplicates(
    source: BatchSource, key: Sequence[int], counter: DistinctCounter, row_count: int
) -> IssueRows:
    """Return the rows that repeat an earlier key. If there are any, `source` is read again."""
    ranges = counter.iter_ranges(row_count)
    repeats = np.concatenate([hashes[1:][hashes[1:] == hashes[:-1]] for hashes in ranges])
    if not len(repeats):
        return IssueRows()
    repeated = np.unique(repeats)
    is_seen = np.zeros(len(repeated), bool)
    first: list[Misfit] = []
    offset = 0
    for size, rows, indices, cells in source.map_batches(partial(_locate_hashes, key, repeated)):
        is_duplicate = np.ones(len(rows), bool)
        distinct, first_positions = np.unique(indices, return_index=True)
        is_duplicate[first_positions] = is_seen[distinct]
        is_seen[distinct] = True
        for position in np.flatnonzero(is_duplicate)[:MAX_LISTED_ROWS].tolist():
            cell = cells[position].as_py().replace(_SEPARATOR, ", ")
            first.append(Misfit(offset + int(rows[position]) + 1, cell))
        if len(first) >= min(MAX_LISTED_ROWS, len(repeats)):
            break
        offset += size
    return IssueRows(len(repeats), tuple(first))


def _is_key(column: ColumnAnnotation, row_count: int) -> bool:
    if column.unique_by_chance is not None:
        return not column.unique_by_chance
    # The annotation is hand-written, or of format version 1.
    return not column.reason or is_likely_key(column.name, column.type, column.specs, row_count)


def _join_key_cells(batch: Table, key: Sequence[int]) -> pa.Array:
    first, *others = (cast_to_text(batch.columns[index]) for index in key)
    for cells in others:
        first = concat_text(first, _SEPARATOR, cells)
    return first


def _locate_hashes(
    key: Sequence[int], repeated: np.ndarray, batch: Table
) -> tuple[int, np.ndarray, np.ndarray, pa.Array]:
    cells = _join_key_cells(batch, key)
    hashes = hash_values(cells)
    indices = repeated.searchsorted(hashes)
    rows = np.flatnonzero(repeated.take(indices, mode="clip") == hashes)
    return len(cells), rows, indices[rows], cells.take(rows)
