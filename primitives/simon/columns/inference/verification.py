"""Parses every row under a decided format, and logs the cells that have an issue."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from simon._utils.arrow import Column, iter_text_slices
from simon._utils.hashing import hash_values
from simon.columns.inference.mismatches import match_mismatches
from simon.columns.labels.spec import LabelSpec
from simon.columns.profiling.aggregation import Aggregator
from simon.columns.profiling.value_counts import EMPTY_COUNTS, ValueCounts, count_values
from simon.columns.results import Misfit
from simon.parsing.columns import parse_column
from simon.parsing.formats import ColumnFormat, IssueKind, ParseResult

MAX_LISTED_CELLS = 20

_MAX_EXAMPLE_VALUES = 256


class IssueKey(NamedTuple):
    kind: IssueKind | None
    """None for a mismatch."""
    message: str = ""
    hint: str = ""


MISMATCH = IssueKey(None)


class IssueRows(NamedTuple):
    row_count: int = 0
    first_cells: tuple[Misfit, ...] = ()
    examples: ValueCounts = EMPTY_COUNTS
    """The distinct values with the lowest hashes, which do not depend on the batches."""


@dataclass
class IssueLog:
    """The issues in consecutive rows of one column."""

    row_count: int = 0
    entries: dict[IssueKey, IssueRows] = field(default_factory=dict)

    def add_result(self, cells: pa.Array, result: ParseResult, keep_examples: bool = False) -> None:
        """Log the next rows."""
        for kind, mask, message, hint in result.issues:
            self.add_rows(IssueKey(kind, message, hint), cells, mask, keep_examples)
        self.row_count += len(cells)

    def add_rows(
        self, key: IssueKey, cells: pa.Array, mask: np.ndarray, keep_examples: bool = False
    ) -> None:
        if len(indices := np.flatnonzero(mask)):
            listed = indices[:MAX_LISTED_CELLS]
            first = map(Misfit, (listed + 1).tolist(), cells.take(listed).to_pylist())
            examples = count_values(cells.take(indices)) if keep_examples else EMPTY_COUNTS
            self._append(key, IssueRows(len(indices), tuple(first), examples))

    def merge(self, later: IssueLog) -> None:
        for key, rows in later.entries.items():
            self._append(key, rows)
        self.row_count += later.row_count

    def get_invalid_cells(self) -> IssueRows:
        found = [rows for key, rows in self.entries.items() if key.kind and key.kind.rejects_cell]
        first = sorted((cell for rows in found for cell in rows.first_cells), key=_get_row)
        return IssueRows(sum(rows.row_count for rows in found), tuple(first[:MAX_LISTED_CELLS]))

    def _append(self, key: IssueKey, later: IssueRows) -> None:
        rows = self.entries.get(key, IssueRows())
        listed = later.first_cells[: MAX_LISTED_CELLS - len(rows.first_cells)]
        renumbered = (replace(cell, row=cell.row + self.row_count) for cell in listed)
        values, counts, *_ = examples = rows.examples.merge(later.examples)
        if len(values) > _MAX_EXAMPLE_VALUES:
            kept = np.argpartition(hash_values(values), _MAX_EXAMPLE_VALUES)[:_MAX_EXAMPLE_VALUES]
            examples = ValueCounts(values.take(kept), counts[kept])
        total = rows.row_count + later.row_count
        self.entries[key] = IssueRows(total, (*rows.first_cells, *renumbered), examples)


class CellVerifier(Aggregator):
    """Runs the cast's own parser, so that it finds exactly the cells that a cast rejects."""

    def __init__(
        self,
        column_index: int,
        format: ColumnFormat,
        spec: LabelSpec | None = None,
        keep_examples: bool = False,
    ) -> None:
        self.column_index = column_index
        format = replace(format, is_categorical=False)
        self.map_batch = partial(_verify_cells, format, spec, keep_examples)
        self.log = IssueLog()

    def merge(self, partial_result: IssueLog) -> None:
        self.log.merge(partial_result)


def _verify_cells(
    format: ColumnFormat, spec: LabelSpec | None, keep_examples: bool, column: Column
) -> IssueLog:
    log = IssueLog()
    for cells in iter_text_slices(column):
        result = parse_column(cells, format)
        if spec:
            log.add_rows(MISMATCH, cells, match_mismatches(cells, result.values, spec))
        log.add_result(cells, result, keep_examples)
    return log


def _get_row(cell: Misfit) -> int:
    return cell.row
