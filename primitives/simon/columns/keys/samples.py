"""A bounded summary of each table, from which the candidates for keys are chosen."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import (
    TEXT,
    Column,
    cast_to_text,
    get_byte_lengths,
    get_string_buffers,
    match_pattern,
    set_nulls,
    to_numpy_mask,
)
from simon._utils.hashing import hash_values
from simon.columns.keys.names import ColumnName, TableName, compare_to_own_table, parse_column_name
from simon.columns.results import ColumnAnnotation, TableAnnotation
from simon.tables.databases.constraints import TableConstraints
from simon.tables.table import BatchSource, Table

SAMPLE_ROWS = 2**12
"""A longer table is sampled in evenly spaced blocks of rows. Adjacent rows often share a value."""

BLOCK_ROWS = 32
_MAX_SKETCH_VALUES = 256
_MAX_KEY_BYTES = 80
_STRUCTURED_TYPES = ("json", "realVector")


@dataclass(eq=False)
class ColumnSample:
    """The sampled values of one column that may be part of a key."""

    table: TableSample = field(repr=False)
    index: int
    annotation: ColumnAnnotation
    name: ColumnName
    has_zero_fraction: bool
    """Whether integers are written as `7.0`, as pandas writes those of a column with a null."""
    codes: np.ndarray
    """For each sampled row, the number of its value."""
    distinct_count: int
    has_missing: bool
    hashes: np.ndarray
    """Of a random subset of the distinct values, in order."""
    counts: np.ndarray
    """The sampled rows of each of `hashes`."""
    integers: np.ndarray | None
    """The distinct values in order, if all are integers. Zero padding is allowed."""
    probes: np.ndarray
    """The hashes of the few values that say most about which key holds the column's values."""
    mean_length: float
    has_spaces: bool

    @property
    def is_unique(self) -> bool:
        return self.distinct_count == len(self.codes)

    @property
    def is_date(self) -> bool:
        return self.annotation.type == "dateTime" and self.integers is None

    @cached_property
    def own_similarity(self) -> float:
        return compare_to_own_table(self.name, self.table.parsed_name)

    def read_values(self, column: Column) -> pa.Array:
        """The cells of a batch as keys are compared: trimmed text, with blanks for missing."""
        values = _normalize_keys(column, self.annotation)
        return _strip_zero_fractions(values) if self.has_zero_fraction else values


@dataclass(eq=False)
class TableSample:
    index: int
    name: str
    parsed_name: TableName
    source: BatchSource
    annotation: TableAnnotation
    declared: TableConstraints
    columns: dict[str, ColumnSample] = field(default_factory=dict)

    @property
    def is_complete(self) -> bool:
        """Whether the sample has every row."""
        return self.annotation.rows <= SAMPLE_ROWS

    def iter_batches(self) -> Iterator[Table]:
        return self.source.map_batches(_get_batch)


def sample_columns(table: TableSample, declared_columns: set[str]) -> None:
    """Fill `table.columns`, in one pass. A column that no key can name or hold is left out."""
    name_counts = Counter(column.name for column in table.annotation)
    names = {
        index: parse_column_name(column.name, table.parsed_name)
        for index, column in enumerate(table.annotation)
        if column.name and name_counts[column.name] == 1
    }
    indices = [
        index
        for index, name in names.items()
        if table.annotation[index].name in declared_columns or _may_be_key(table, index, name)
    ]
    for index, column in zip(indices, _sample_rows(table, indices)):
        annotation = table.annotation[index]
        is_declared = annotation.name in declared_columns
        if sample := _summarize_column(table, index, names[index], column, is_declared):
            table.columns[annotation.name] = sample


def _may_be_key(table: TableSample, index: int, name: ColumnName) -> bool:
    column_type = table.annotation[index].type
    is_quantity = name.is_quantity and column_type in ("integer", "real") and index > 0
    return not is_quantity and column_type not in _STRUCTURED_TYPES


def _sample_rows(table: TableSample, indices: list[int]) -> list[Column]:
    rows = np.arange(table.annotation.rows if table.is_complete else SAMPLE_ROWS)
    if not table.is_complete:
        last_start = table.annotation.rows - BLOCK_ROWS
        starts = np.linspace(0, last_start, SAMPLE_ROWS // BLOCK_ROWS).astype(np.int64)
        rows = np.repeat(starts, BLOCK_ROWS) + rows % BLOCK_ROWS
    parts: list[list[pa.Array]] = [[] for _ in indices]
    offset = 0
    for batch in table.iter_batches():
        selected = rows[(rows >= offset) & (rows < offset + batch.rows)] - offset
        offset += batch.rows
        for part, index in zip(parts, indices):
            column = batch.columns[index]
            part.append(cast_to_text(column if table.is_complete else _take_rows(column, selected)))
    return [part[0] if len(part) == 1 else pa.chunked_array(part, TEXT) for part in parts]


def _get_batch(batch: Table) -> Table:
    return batch


def _take_rows(column: Column, rows: np.ndarray) -> Column:
    """Arrow's `take` would first copy the chunks of a text column into one."""
    if not isinstance(column, pa.ChunkedArray) or not column.num_chunks:
        return column.take(rows)
    offsets = np.cumsum([0, *map(len, column.chunks)])
    groups = np.split(rows, np.searchsorted(rows, offsets[1:-1]))
    chunks = zip(column.chunks, groups, offsets)
    return pa.chunked_array([chunk.take(group - offset) for chunk, group, offset in chunks])


def _summarize_column(
    table: TableSample, index: int, name: ColumnName, column: Column, is_declared: bool
) -> ColumnSample | None:
    annotation = table.annotation[index]
    values = _normalize_keys(column, annotation)
    lengths = get_byte_lengths(values)
    mean_length = float(lengths.sum()) / max(int(np.count_nonzero(lengths)), 1)
    if mean_length > _MAX_KEY_BYTES and not is_declared:
        return None
    encoded = values.dictionary_encode()
    distinct, codes = encoded.dictionary, encoded.indices.to_numpy()
    is_present = get_byte_lengths(distinct) > 0
    counts = np.bincount(codes, minlength=len(distinct))[is_present]
    has_missing = not is_present.all()
    distinct = distinct.filter(is_present) if has_missing else distinct

    integers, has_zero_fraction = None, False
    if _are_integers(distinct):
        has_zero_fraction = _has_character(distinct, ".")
        distinct = _strip_zero_fractions(distinct) if has_zero_fraction else distinct
        integers = distinct.cast(pa.int64()).to_numpy()
    elif annotation.type == "real" and not (name.key_strength or is_declared):
        return None
    hashes = hash_values(distinct)
    sketch = np.argsort(hashes)[:_MAX_SKETCH_VALUES]
    # Few keys reach a column's largest integers. The others are probed in case those are orphans.
    probes = sketch[:3]
    if integers is not None:
        order = np.argsort(integers)
        probes, integers = order[[-1, len(order) * 9 // 10, len(order) * 3 // 4]], integers[order]
    return ColumnSample(
        table=table,
        index=index,
        annotation=annotation,
        name=name,
        has_zero_fraction=has_zero_fraction,
        codes=codes.astype(np.uint16),
        distinct_count=len(distinct),
        has_missing=has_missing,
        hashes=hashes[sketch],
        counts=counts[sketch],
        integers=integers,
        probes=hashes[probes],
        mean_length=mean_length,
        has_spaces=_has_character(distinct, " "),
    )


def _has_character(values: pa.Array, character: str) -> bool:
    return bool(len(values)) and ord(character) in get_string_buffers(values)[0]


def _are_integers(values: pa.Array) -> bool:
    """Whether there are values, and all are like `7`, `007`, `-7` or `7.0`."""
    if not len(values):
        return False
    # Compiling a pattern costs more than all the rest of a short column's summary.
    data = get_string_buffers(values)[0]
    if data.min() < ord("-") or data.max() > ord("9"):
        return False
    if data.min() >= ord("0"):
        return bool(get_byte_lengths(values).max() <= 18)
    return bool(match_pattern(values, r"-?\d{1,18}(\.0+)?").all())


def _normalize_keys(column: Column, annotation: ColumnAnnotation) -> pa.Array:
    """Case is kept, since a database tells `aB` from `Ab`."""
    values = pc.ascii_trim_whitespace(cast_to_text(column))
    if annotation.missing:
        markers = pa.array([marker.lower() for marker in annotation.missing], TEXT)
        is_missing = pc.is_in(pc.utf8_lower(values), markers)
        values = cast_to_text(set_nulls(values, to_numpy_mask(is_missing)))
    return values


def _strip_zero_fractions(values: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(values, r"^(-?\d+)\.0+$", r"\1")
